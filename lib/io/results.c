#include "io/results.h"

#include "base/number.h"
#include "stats/order.h"

#include <ctype.h>
#include <math.h>

static const char *const DIRECTIONS[] = {"up", "down", "mixed", nullptr};

static size_t find_column(const Results *results, const char *prefix, const char *name)
{
    Buffer whole = {};
    if (*prefix) {
        buffer_add(&whole, prefix);
        buffer_add(&whole, name);
    }
    Text wanted = *prefix ? buffer_text(&whole) : text_of(name);
    const Layout *layout = &results->table.layout;
    size_t column =
        results->columns.count == layout->width ? names_find(&results->columns, wanted) : NOT_FOUND;
    column = column == NOT_FOUND ? layout_find(layout, wanted) : column;
    buffer_free(&whole);
    return column;
}

bool results_have(const Results *results, const char *column)
{
    return find_column(results, "", column) != NOT_FOUND;
}

Text results_cell(const Results *results, size_t row, const char *column)
{
    size_t found = find_column(results, "", column);
    return found == NOT_FOUND ? text_of("") : table_cell(&results->table, row, found);
}

double results_number(const Results *results, size_t row, const char *prefix, const char *name)
{
    const Table *table = &results->table;
    size_t column = find_column(results, prefix, name);
    double value = NAN;
    if (column != NOT_FOUND && !number_parse_cell(table_cell(table, row, column), &value))
        layout_fail_number(table_place(table, row, column), table_cell(table, row, column));
    return value;
}

static ResultsKind kind_of(const Results *results)
{
    for (size_t i = 0; i < results->table.layout.width; i++)
        if (strncasecmp(results->table.layout.names[i], "lor_", 4) == 0)
            return RESULTS_MDGSA;
    if (results_have(results, "L1"))
        return RESULTS_ROMA;
    if (results_have(results, "z_change"))
        return RESULTS_GROUPS;
    return results_have(results, "stat") && results_have(results, "p") ? RESULTS_ROWS
                                                                       : RESULTS_OTHER;
}

/* "q" or "q_L1", for the letter q. */
static bool is_family(const char *name, char letter)
{
    return tolower((unsigned char)name[0]) == letter && (name[1] == '\0' || name[1] == '_');
}

static double *probabilities(const Results *results, size_t column)
{
    if (column != NOT_FOUND)
        return table_probabilities(&results->table, column);
    double *missing = NEW(double, results->count);
    for (size_t row = 0; row < results->count; row++)
        missing[row] = NAN;
    return missing;
}

static void add_test(Results *results, const char *name, size_t p, size_t q)
{
    ResultsTest test = {name, probabilities(results, p), probabilities(results, q)};
    size_t place = strcmp(name, "concordance") == 0 ? 0 : results->test_count;
    memmove(results->tests + place + 1, results->tests + place,
            (results->test_count++ - place) * sizeof test);
    results->tests[place] = test;
    results->has_p |= p != NOT_FOUND;
    results->has_q |= q != NOT_FOUND;
}

static void add_listed_tests(Results *results, const char *list)
{
    Columns listed = table_columns(&results->table, list, "--columns");
    for (const size_t *q = listed.columns; q < listed.columns + listed.count; q++) {
        const char *name = results->table.layout.names[*q];
        add_test(results, name, is_family(name, 'q') ? find_column(results, "p", name + 1) : *q,
                 *q);
    }
    free(listed.columns);
}

/* Every q, with its p; every p, where there is no q or a pattern decides. set-compare's other
 * p-values are parts of its `p`, or test the activity, which differs for nearly any set. */
static void add_usual_tests(Results *results)
{
    const Layout *layout = &results->table.layout;
    for (const char *letter = "qp"; *letter; letter++) {
        for (size_t i = 0; i < layout->width; i++) {
            const char *name = layout->names[i];
            if (!is_family(name, *letter) || (results->kind == RESULTS_GROUPS && name[1]))
                continue;
            size_t q = find_column(results, "q", name + 1);
            if (*letter == 'q' || q == NOT_FOUND)
                add_test(results, name + (name[1] ? 2 : 1), find_column(results, "p", name + 1), q);
        }
        if (results->has_q && !results->patterns)
            break;
    }
}

static const char **keep_column(Results *results, const char *name)
{
    const char **cells = NEW(const char *, results->count);
    size_t column = find_column(results, "", name);
    for (size_t row = 0; row < results->count; row++)
        cells[row] = column == NOT_FOUND
                         ? ""
                         : text_keep(table_cell(&results->table, row, column), &results->arena);
    return cells;
}

/* As GO:0006915, R-HSA-109581 and hsa04210 are. */
static bool is_accession(const char *name)
{
    size_t length = strlen(name), digits = 0;
    while (digits < length && isdigit((unsigned char)name[length - 1 - digits]))
        digits++;
    return digits >= 3 && length - digits <= 6;
}

/* Empty for the links and placeholders that GMT files often have instead. */
static Text useful_description(const Results *results, size_t row)
{
    Text about = results_cell(results, row, "description");
    bool is_idle = about.length < 3 || text_starts_with(about, "http") ||
                   text_is(about, results_name(results, row));
    return is_idle ? text_of("") : about;
}

Text results_description(const Results *results, size_t row)
{
    return is_accession(results_name(results, row)) ? text_of("")
                                                    : useful_description(results, row);
}

static void read_names(Results *results)
{
    size_t set = find_column(results, "", "set"), contrast = find_column(results, "", "contrast");
    const Table *table = &results->table;
    results->set_of = NEW(size_t, results->count);
    results->contrast_of = NEW(size_t, results->count);
    results->stratum_of = NEW(size_t, results->count);
    results->labels = NEW(const char *, results->count);
    Buffer label = {};
    for (size_t row = 0; row < results->count; row++) {
        results->set_of[row] =
            names_add(&results->sets, table_cell(table, row, set == NOT_FOUND ? 0 : set));
        results->contrast_of[row] =
            names_add(&results->contrasts,
                      contrast == NOT_FOUND ? text_of("") : table_cell(table, row, contrast));
        size_t direction = text_find_word(results_cell(results, row, "direction"), DIRECTIONS);
        results->stratum_of[row] = 3 * results->contrast_of[row] + size_min(direction, 2);
        const char *name = results->labels[row] = results_name(results, row);
        Text about = is_accession(name) ? useful_description(results, row) : text_of("");
        if (about.length == 0)
            continue;
        label.length = 0;
        buffer_add_text(&label, about);
        buffer_printf(&label, " (%s)", name);
        results->labels[row] = text_keep(buffer_text(&label), &results->arena);
    }
    buffer_free(&label);
}

typedef struct {
    size_t row;
    bool significant;
    double p, score;
    const char *name;
} RankKey;

static int compare_keys(const void *first, const void *second)
{
    const RankKey *a = first, *b = second;
    if (a->significant != b->significant)
        return a->significant ? -1 : 1;
    if (a->p != b->p)
        return a->p < b->p ? -1 : 1;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

/* The column whose larger values break ties in p. */
static const char *score_column(const Results *results)
{
    static const char *const NAMES[] = {"z_concordance", "z_L1", "z_change", "concordance", "L1"};
    for (size_t i = 0; i < (results->test_count ? 3 : COUNT_OF(NAMES)); i++)
        if (results_have(results, NAMES[i]))
            return NAMES[i];
    return nullptr;
}

/* Adjustment makes ties, so a q is ranked by the p that it came from. Two tables are ranked by z
 * instead: the most concordant sets' p-values are mere bounds, and set-compare's smallest vary with
 * each set's degrees of freedom. */
static RankKey key_of(const Results *results, size_t row, const char *score)
{
    RankKey key = {row, false, INFINITY, -INFINITY, results_name(results, row)};
    for (const ResultsTest *test = results->tests; test < results->tests + results->test_count;
         test++) {
        key.significant |= test->q[row] < results->alpha;
        key.p = fmin(key.p, isnan(test->p[row]) ? test->q[row] : test->p[row]);
    }
    if (results->patterns) {
        const char *pattern = results->patterns[row];
        key.significant = *pattern && strcmp(pattern, "NS") != 0 && strcmp(pattern, "NA") != 0;
    }
    if (score) {
        key.score = fmax(results_number(results, row, "", score), -INFINITY);
        if (strcmp(score, "z_concordance") == 0 ||
            (key.significant && results->kind == RESULTS_GROUPS))
            key.p = 0;
    }
    return key;
}

/* A set may be called NA, so `cluster` says whether there is a representative. */
static void find_representatives(Results *results)
{
    size_t column = find_column(results, "", "cluster");
    if (column == NOT_FOUND)
        column = find_column(results, "", "representative");
    Names clusters = {};
    size_t *first = NEW(size_t, results->count);
    for (const size_t *row = results->order; row < results->order + results->count; row++) {
        Text cell = column == NOT_FOUND ? text_of("") : table_cell(&results->table, *row, column);
        results->representatives[*row] = *row;
        if (cell.length == 0 || text_is(cell, "NA"))
            continue;
        size_t known = clusters.count, cluster = names_add(&clusters, cell);
        if (cluster == known)
            first[cluster] = *row;
        results->representatives[*row] = first[cluster];
    }
    names_free(&clusters);
    free(first);
}

void results_rank(Results *results)
{
    const char *score = score_column(results);
    RankKey *keys = NEW(RankKey, results->count);
    for (size_t row = 0; row < results->count; row++)
        keys[row] = key_of(results, row, score);
    qsort(keys, results->count, sizeof *keys, compare_keys);
    results->significant_count = 0;
    for (size_t set = 0; set < results->sets.count; set++)
        results->best_row[set] = NOT_FOUND;
    for (size_t i = results->count; i-- > 0;) {
        size_t row = results->order[i] = keys[i].row;
        results->significant[row] = keys[i].significant;
        results->significant_count += keys[i].significant;
        results->next_row[row] = results->best_row[results->set_of[row]];
        results->best_row[results->set_of[row]] = row;
    }
    free(keys);
    find_representatives(results);
}

Results results_read(const char *path, double alpha, const char *columns)
{
    Results results = {.table = table_read(path), .alpha = alpha};
    results.count = results.table.count;
    for (size_t i = 0; i < results.table.layout.width; i++)
        names_add(&results.columns, text_of(results.table.layout.names[i]));
    results.kind = kind_of(&results);
    read_names(&results);
    if (!columns && results_have(&results, "pattern")) {
        results.patterns = keep_column(&results, "pattern");
        results.meanings = keep_column(&results, "meaning");
    }
    results.tests = NEW(ResultsTest, results.table.layout.width);
    if (columns)
        add_listed_tests(&results, columns);
    else
        add_usual_tests(&results);
    results.significant = NEW(bool, results.count);
    results.order = NEW(size_t, results.count);
    results.representatives = NEW(size_t, results.count);
    results.next_row = NEW(size_t, results.count);
    results.best_row = NEW(size_t, results.sets.count);
    results_rank(&results);
    return results;
}

void results_free(Results *results)
{
    for (size_t i = 0; i < results->test_count; i++) {
        free(results->tests[i].p);
        free(results->tests[i].q);
    }
    void *arrays[] = {results->tests,    results->set_of,          results->contrast_of,
                      results->best_row, results->significant,     results->order,
                      results->labels,   results->representatives, results->patterns,
                      results->meanings, results->stratum_of,      results->next_row};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    names_free(&results->columns);
    names_free(&results->sets);
    names_free(&results->contrasts);
    arena_free(&results->arena);
    table_free(&results->table);
}

size_t results_find(const Results *results, const char *set)
{
    size_t found = results ? names_find(&results->sets, text_of(set)) : NOT_FOUND;
    return found == NOT_FOUND ? NOT_FOUND : results->best_row[found];
}

const char *results_direction(const Results *results, size_t row)
{
    if (results->kind != RESULTS_GROUPS || !results->significant[row])
        return "";
    return text_starts_with(results->contrasts.texts[results->contrast_of[row]], "any(")
               ? "changed"
               : DIRECTIONS[results->stratum_of[row] % 3];
}

const ResultsTest *results_test(const Results *results, const char *name)
{
    for (size_t i = 0; i < results->test_count; i++)
        if (strcmp(results->tests[i].name, name) == 0)
            return &results->tests[i];
    return nullptr;
}

const ResultsTest *results_best_test(const Results *results, size_t row)
{
    const ResultsTest *best = nullptr;
    double least = INFINITY;
    for (const ResultsTest *test = results->tests; test < results->tests + results->test_count;
         test++) {
        double value = (results->has_q ? test->q : test->p)[row];
        if (!best || value < least) {
            best = test;
            least = fmin(value, least);
        }
    }
    return best;
}

bool results_is_bound(const Results *results, size_t row, const ResultsTest *test)
{
    for (Text rest = results_cell(results, row, "bound"), name; text_split(&rest, ',', &name);)
        if (name.length && text_is(name, test->name))
            return true;
    return false;
}

void results_add_q(Buffer *out, const Results *results, size_t row, const ResultsTest *test)
{
    buffer_add(out, results->has_q ? "q" : "p");
    buffer_add(out, results_is_bound(results, row, test) ? " < " : " = ");
    buffer_add_number(out, (results->has_q ? test->q : test->p)[row], 2);
}

RowList results_top(const Results *results, size_t contrast, size_t most, bool one_per_cluster)
{
    /* A row's turn is its place among those of its contrast. */
    Ranked *turns = NEW(Ranked, 2 * results->count);
    size_t *places = NEW(size_t, results->contrasts.count), count = 0;
    for (const size_t *row = results->order; row < results->order + results->count; row++) {
        size_t own = results->contrast_of[*row],
               delay = results->significant[*row] ? 0 : results->count;
        if ((contrast == NOT_FOUND || own == contrast) &&
            (!one_per_cluster || results->representatives[*row] == *row))
            turns[count++] = (Ranked){(double)(delay + places[own]++), *row};
    }
    order_sort(turns, turns + count, count);
    RowList top = {NEW(size_t, size_min(most, count)), 0};
    bool *is_listed = NEW(bool, results->sets.count);
    for (size_t i = 0; i < count && top.count < most; i++) {
        size_t set = results->set_of[turns[i].index];
        if (!is_listed[set])
            top.rows[top.count++] = turns[i].index;
        is_listed[set] = true;
    }
    free(turns);
    free(places);
    free(is_listed);
    return top;
}
