#include "view/findings.h"

#include "mdgsa/pattern.h"
#include "stats/order.h"

#include <ctype.h>
#include <math.h>

bool findings_have(const Findings *findings, const char *column)
{
    return layout_find(&findings->table.layout, text_of(column)) != NOT_FOUND;
}

Text findings_cell(const Findings *findings, size_t row, const char *column)
{
    size_t found = layout_find(&findings->table.layout, text_of(column));
    return found == NOT_FOUND ? text_of("") : table_cell(&findings->table, row, found);
}

static double *numbers_in(const Table *table, const char *prefix, const char *name,
                          double *(*convert)(const Table *, size_t))
{
    Buffer whole = {0};
    buffer_printf(&whole, "%s%s", prefix, name);
    size_t column = layout_find(&table->layout, buffer_text(&whole));
    buffer_free(&whole);
    if (column != NOT_FOUND)
        return convert(table, column);
    double *missing = NEW(double, table->count);
    for (size_t i = 0; i < table->count; i++)
        missing[i] = NAN;
    return missing;
}

static void add_test(Findings *findings, const char *effect_prefix, const char *name)
{
    const Table *table = &findings->table;
    Test test = {name, numbers_in(table, effect_prefix, name, table_numbers),
                 numbers_in(table, *name ? "p_" : "p", name, table_probabilities),
                 numbers_in(table, *name ? "q_" : "q", name, table_probabilities)};
    for (size_t i = 0; i < table->count; i++) {
        findings->has_p |= !isnan(test.p[i]);
        findings->has_q |= !isnan(test.q[i]);
    }
    findings->tests[findings->test_count++] = test;
}

static void find_tests(Findings *findings, const char *columns)
{
    const Layout *layout = &findings->table.layout;
    if (terms_exist(layout)) {
        findings->method = METHOD_MDGSA;
        Terms terms = terms_find(layout, columns);
        for (size_t i = 0; i < terms.count; i++)
            add_test(findings, "lor_", terms.names[i]);
    } else if (findings_have(findings, "L1")) {
        findings->method = METHOD_ROMA;
        add_test(findings, "", "L1");
        add_test(findings, "", "gap");
        add_test(findings, "", "shift");
    } else if (findings_have(findings, "stat") && findings_have(findings, "p")) {
        findings->method = METHOD_COMPARE;
        add_test(findings, "stat", "");
    } else {
        fail_at((Place){layout->file, layout->header_line},
                "no column is named L1, lor_* or stat; give a table from pc1-score, logit-gsa or "
                "mat-compare");
    }
}

/* As GO:0006915, R-HSA-109581 and hsa04210 are. */
static bool is_accession(Text name)
{
    size_t digits = 0;
    while (digits < name.length && isdigit((unsigned char)name.start[name.length - 1 - digits]))
        digits++;
    return digits >= 3 && name.length - digits <= 6;
}

/* Empty for the links and placeholders that GMT files often have instead. */
static Text description_of(const Findings *findings, size_t row)
{
    Text about = findings_cell(findings, row, "description");
    bool is_idle = about.length < 3 || text_starts_with(about, "http") ||
                   text_equals(about, findings->names.texts[row]);
    return is_idle ? text_of("") : about;
}

Text findings_further_description(const Findings *findings, size_t row)
{
    return is_accession(findings->names.texts[row]) ? text_of("") : description_of(findings, row);
}

static void make_labels(Findings *findings)
{
    Buffer label = {0};
    findings->labels = NEW(const char *, findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        Text name = findings->names.texts[i], about = description_of(findings, i);
        findings->labels[i] = name.start;
        if (!is_accession(name) || about.length == 0)
            continue;
        label.length = 0;
        buffer_add_text(&label, about);
        buffer_printf(&label, " (%s)", name.start);
        findings->labels[i] = text_keep(buffer_text(&label), &findings->arena);
    }
    buffer_free(&label);
}

static const char *called_pattern(const Findings *findings, size_t row)
{
    double signs[PLANE_TERMS] = {0};
    for (size_t i = 0; i < findings->test_count; i++)
        signs[i] = pattern_sign(findings->tests[i].effect[row], findings->tests[i].q[row],
                                findings->alpha);
    return pattern_name(signs);
}

/* Whether pattern-call had the measurements in our order, as far as its `meaning` column tells. */
static bool has_own_patterns(const Findings *findings)
{
    bool agrees = findings_have(findings, "pattern");
    Buffer pattern = {0}, meaning = {0};
    for (size_t i = 0; agrees && findings->has_q && i < findings->count; i++) {
        pattern.length = meaning.length = 0;
        buffer_add_text(&pattern, findings_cell(findings, i, "pattern"));
        Text written = findings_cell(findings, i, "meaning");
        if (written.length && pattern_is_found(buffer_string(&pattern))) {
            findings_add_meaning(&meaning, findings, buffer_string(&pattern));
            agrees = text_equals(written, buffer_text(&meaning));
        }
    }
    buffer_free(&pattern);
    buffer_free(&meaning);
    return agrees;
}

static void find_patterns(Findings *findings, bool call_again)
{
    bool is_written = !(call_again && findings->has_q) && has_own_patterns(findings);
    if (!is_written && !findings->has_q && findings->count)
        return;
    findings->patterns = NEW(const char *, findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        const char *called = called_pattern(findings, i);
        findings->patterns[i] =
            is_written ? text_keep(findings_cell(findings, i, "pattern"), &findings->arena)
                       : called;
        findings->has_other_rule |= strcmp(findings->patterns[i], called) != 0;
    }
}

static void find_significant(Findings *findings)
{
    findings->significant = NEW(bool, findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        findings->significant[i] = findings->patterns ? pattern_is_found(findings->patterns[i])
                                                      : findings->tests[0].q[i] < findings->alpha;
        findings->significant_count += findings->significant[i];
    }
}

/* The q-value, or the p-value in a table without; infinite if missing. */
static double chance_of(const Findings *findings, const Test *test, size_t row)
{
    double chance = (findings->has_q ? test->q : test->p)[row];
    return isnan(chance) ? INFINITY : chance;
}

/* The p-values of ROMA's best sets tie at the limit of the draws, so those are ranked by z. */
static double weakness(const Findings *findings, size_t row)
{
    const Test *test = findings_main_test(findings, row);
    double value = !isnan(findings->z[row]) ? -findings->z[row]
                   : findings->has_p        ? test->p[row]
                                            : -fabs(test->effect[row]);
    return isnan(value) ? INFINITY : value;
}

static void rank_rows(Findings *findings)
{
    double *keys = NEW(double, findings->count);
    for (size_t i = 0; i < findings->count; i++)
        keys[i] = weakness(findings, i);
    Ranked *ranked = order_of(keys, findings->count);
    if (findings->method == METHOD_MDGSA && findings->has_q) { /* p only breaks ties */
        Ranked *spare = NEW(Ranked, findings->count);
        for (Ranked *item = ranked; item < ranked + findings->count; item++)
            item->value =
                chance_of(findings, findings_main_test(findings, item->index), item->index);
        order_sort(ranked, spare, findings->count);
        free(spare);
    }
    findings->order = NEW(size_t, findings->count);
    size_t ahead = 0, behind = findings->significant_count;
    for (size_t i = 0; i < findings->count; i++)
        findings->order[findings->significant[ranked[i].index] ? ahead++ : behind++] =
            ranked[i].index;
    free(ranked);
    free(keys);
}

/* A cluster's representative speaks for it, unless that is not significant as it is meant here (it
 * may be only shifted, say): then the cluster's strongest set does. */
static void find_speakers(Findings *findings)
{
    size_t *chosen = NEW(size_t, findings->count); /* by representative: a row + 1 */
    findings->speakers = NEW(size_t, findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        size_t row = findings->order[i];
        size_t named = names_find(&findings->names, findings_cell(findings, row, "representative"));
        if (named != NOT_FOUND && !chosen[named])
            chosen[named] = 1 + (findings->significant[named] ? named : row);
        findings->speakers[row] = named == NOT_FOUND ? row : chosen[named] - 1;
    }
    free(chosen);
}

Findings findings_read(const char *path, const char *columns, double alpha, bool call_again)
{
    Findings findings = {.table = table_read(path), .alpha = alpha};
    findings.count = findings.table.count;
    find_tests(&findings, columns);
    size_t set = layout_find(&findings.table.layout, text_of("set"));
    findings.names = table_ids(&findings.table, set == NOT_FOUND ? 0 : set);
    findings.sizes = numbers_in(&findings.table, "", "n", table_numbers);
    findings.z = numbers_in(&findings.table, "", "z_L1", table_numbers);
    make_labels(&findings);
    if (findings.method == METHOD_MDGSA)
        find_patterns(&findings, call_again);
    find_significant(&findings);
    rank_rows(&findings);
    find_speakers(&findings);
    return findings;
}

void findings_free(Findings *findings)
{
    for (Test *test = findings->tests; test < findings->tests + findings->test_count; test++) {
        free(test->effect);
        free(test->p);
        free(test->q);
    }
    free(findings->labels);
    free(findings->patterns);
    free(findings->sizes);
    free(findings->z);
    free(findings->significant);
    free(findings->order);
    free(findings->speakers);
    names_free(&findings->names);
    arena_free(&findings->arena);
    table_free(&findings->table);
}

const Test *findings_main_test(const Findings *findings, size_t row)
{
    const Test *best = findings->tests;
    for (size_t i = 1; findings->method == METHOD_MDGSA && i < findings->test_count; i++)
        if (chance_of(findings, &findings->tests[i], row) < chance_of(findings, best, row))
            best = &findings->tests[i];
    return best;
}

bool findings_is_bound(const Findings *findings, size_t row, const Test *test)
{
    for (Text rest = findings_cell(findings, row, "bound"), name; text_split(&rest, ',', &name);)
        if (name.length && text_is(name, test->name))
            return true;
    return false;
}

void findings_add_q(Buffer *out, const Findings *findings, size_t row, const Test *test)
{
    buffer_add(out, findings->has_q ? "q" : "p");
    buffer_add(out, findings_is_bound(findings, row, test) ? " < " : " = ");
    buffer_add_number(out, (findings->has_q ? test->q : test->p)[row], 2);
}

void findings_add_meaning(Buffer *out, const Findings *findings, const char *pattern)
{
    const char *x = findings->tests[TERM_X].name;
    pattern_add_meaning(out, pattern, x,
                        findings->test_count > 1 ? findings->tests[TERM_Y].name : x);
}

Leaders findings_leaders(const Findings *findings, size_t most, bool one_per_cluster)
{
    Leaders leaders = {NEW(size_t, size_min(most, findings->count)), 0};
    for (size_t i = 0; i < findings->count && leaders.count < most; i++)
        if (!one_per_cluster || findings->speakers[findings->order[i]] == findings->order[i])
            leaders.rows[leaders.count++] = findings->order[i];
    return leaders;
}
