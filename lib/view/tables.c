/* The table of all sets is plain HTML inside <noscript>. With scripts on, a browser keeps that as
 * text, and the script shows a part of it at a time: laying out ten thousand rows takes seconds.
 *
 * A heading's data-filter names its menu, and data-claim says what a bold cell of its column means.
 * With several contrasts a row shows the strongest, and its data-contrasts has a line for each:
 * the cells of the columns marked data-varies, with the contrast as a number and * for bold. */
#include "view/sections.h"

#include <math.h>

enum { MOST_COLUMNS = 96, LONGEST_CELL_EMS = 150, PORTRAIT_COLUMNS = 16 };

typedef enum {
    CELL_TEXT,
    CELL_NUMBER,
    CELL_Q,
    CELL_PATTERN,
    CELL_DIRECTION,
    CELL_CONTRAST,
    CELL_HIGHEST
} CellKind;

typedef struct {
    CellKind kind;
    const char *heading;
    const Results *results;
    const char *name; /* of the results' column, or of the test */
    const char *filter, *claim;
} ReportColumn;

typedef struct {
    Analysis *analysis;
    const Results *main;
    ReportColumn columns[MOST_COLUMNS];
    size_t count;
    size_t *ranks; /* by row of the main results */
    Arena arena;
} ReportTable;

static const char *join(ReportTable *table, const char *first, const char *second)
{
    char *text = arena_new(&table->arena, strlen(first) + strlen(second) + 1);
    stpcpy(stpcpy(text, first), second);
    return text;
}

/* Unless the results lack it. */
static void add_column(ReportTable *table, ReportColumn column)
{
    bool exists = column.kind == CELL_Q ? results_test(column.results, column.name) != nullptr
                                        : !column.name || results_have(column.results, column.name);
    if (exists && table->count < MOST_COLUMNS)
        table->columns[table->count++] = column;
}

static void add_q_column(ReportTable *table, const Results *results, const char *test,
                         const char *heading, const char *claim)
{
    add_column(table, (ReportColumn){CELL_Q, join(table, results->has_q ? "q " : "p ", heading),
                                     results, test, .claim = claim});
}

static void choose_group_columns(ReportTable *table, const Results *groups)
{
    if (groups->kind == RESULTS_GROUPS) {
        if (groups->contrasts.count > 1)
            add_column(table,
                       (ReportColumn){CELL_CONTRAST, "contrast", groups, nullptr, "contrast"});
        add_column(table,
                   (ReportColumn){CELL_DIRECTION, "direction", groups, "direction", "direction"});
        add_column(table, (ReportColumn){CELL_NUMBER, "effect", groups, "effect"});
    }
    add_q_column(table, groups, "", "groups",
                 groups->kind == RESULTS_GROUPS ? "different between groups" : nullptr);
    if (groups->count && analysis_highest_group(table->analysis, results_name(groups, 0), 1).group)
        add_column(table, (ReportColumn){CELL_HIGHEST, "highest in", groups, nullptr, "highest"});
}

static void choose_roma_columns(ReportTable *table, const Results *results)
{
    const char *lead = results_have(results, "z_concordance") ? "concordance" : "L1";
    add_column(table, (ReportColumn){CELL_NUMBER, lead, results, lead});
    add_column(table, (ReportColumn){CELL_NUMBER, "z", results, join(table, "z_", lead)});
    for (const RomaClaim *claim = ROMA_CLAIMS; claim->test; claim++)
        add_q_column(table, results, claim->test, claim->test, claim->adjective);
    add_column(table, (ReportColumn){CELL_TEXT, "caution on activity", results, "caution"});
}

static void choose_mdgsa_columns(ReportTable *table, const Results *results)
{
    const Layout *layout = &results->table.layout;
    const Names *measurements = &table->analysis->measurements;
    if (results->patterns)
        add_column(table, (ReportColumn){CELL_PATTERN, "pattern", results, nullptr, "pattern",
                                         "with a pattern"});
    for (size_t i = 0; i < layout->width; i++)
        if (text_starts_with(text_of(layout->names[i]), "pattern_") &&
            table->analysis->sources.alpha == 0) {
            const char *heading = join(table, "pattern ", layout->names[i] + strlen("pattern_"));
            add_column(table,
                       (ReportColumn){CELL_TEXT, heading, results, layout->names[i], heading});
        }
    add_column(table, (ReportColumn){CELL_TEXT, "new", results, "new"});
    add_q_column(table, results, "joint", "joint", nullptr);
    for (size_t i = 0; i < measurements->count; i++) {
        const char *name = names_at(measurements, i);
        add_column(table, (ReportColumn){CELL_NUMBER, join(table, "mean ", name), results,
                                         join(table, "mean_", name)});
        if (measurements->count > 1)
            add_q_column(table, results, join(table, "alone_", name), join(table, name, " alone"),
                         nullptr);
    }
    for (size_t i = 0; i < layout->width; i++) {
        if (strncasecmp(layout->names[i], "lor_", 4) != 0)
            continue;
        const char *term = layout->names[i] + 4;
        if (measurements->count < 3 || !results_have(results, "p_joint"))
            add_column(table, (ReportColumn){CELL_NUMBER, join(table, "lor ", term), results,
                                             layout->names[i]});
        add_q_column(table, results, term, term, nullptr);
    }
}

static bool varies(const ReportTable *table, const ReportColumn *column)
{
    return column->results == table->main && table->main->contrasts.count > 1 &&
           column->kind != CELL_HIGHEST;
}

static bool is_text(const ReportColumn *column)
{
    return column->kind != CELL_NUMBER && column->kind != CELL_Q;
}

/* Only a significant set has bold cells, and only the tests that decide. */
static bool is_bold(const ReportColumn *column, size_t row)
{
    const Results *results = column->results;
    if (row == NOT_FOUND || !results->significant[row] || results->kind == RESULTS_ROWS)
        return false;
    return column->kind == CELL_PATTERN ||
           (column->kind == CELL_Q && results_test(results, column->name)->q[row] < results->alpha);
}

static void add_cell(Buffer *out, const ReportTable *table, const ReportColumn *column, size_t row)
{
    const Results *results = column->results;
    if (row == NOT_FOUND) {
        buffer_add(out, "NA");
    } else if (column->kind == CELL_NUMBER) {
        buffer_add_number(out, results_number(results, row, "", column->name), 3);
    } else if (column->kind == CELL_Q) {
        const ResultsTest *test = results_test(results, column->name);
        buffer_add(out, results_is_bound(results, row, test) ? "&lt;" : "");
        buffer_add_number(out, (results->has_q ? test->q : test->p)[row], 2);
    } else if (column->kind == CELL_PATTERN) {
        markup_add(out, text_of(results->patterns[row]));
    } else if (column->kind == CELL_DIRECTION) {
        buffer_add(out, results_direction(results, row));
    } else if (column->kind == CELL_CONTRAST) {
        markup_add(out, results->contrasts.texts[results->contrast_of[row]]);
    } else if (column->kind == CELL_HIGHEST) {
        const char *group =
            analysis_highest_group(table->analysis, results_name(results, row), 1).group;
        markup_add(out, text_of(group ? group : "NA"));
    } else if (results->significant[row] || results->kind == RESULTS_ROMA) {
        Text cell = results_cell(results, row, column->name);
        markup_add(out, text_is(cell, "none") || text_is(cell, "NA") ? text_of("") : cell);
    }
}

static void add_headings(Buffer *out, const ReportTable *table)
{
    buffer_printf(out, "<table%s><thead><tr><th%s>rank<th class=\"text\">set<th>genes",
                  table->count + 3 > PORTRAIT_COLUMNS ? " class=\"wide\"" : "",
                  table->main->contrasts.count > 1 ? " data-varies" : "");
    for (const ReportColumn *column = table->columns; column < table->columns + table->count;
         column++) {
        buffer_printf(out, "<th%s%s", is_text(column) ? " class=\"text\"" : "",
                      varies(table, column) ? " data-varies" : "");
        if (column->filter)
            markup_format(out, " data-filter=\"%s\"", column->filter);
        if (column->claim)
            markup_format(out, " data-claim=\"%s\"", column->claim);
        const Names *contrasts = &table->main->contrasts;
        for (size_t i = 0; column->kind == CELL_CONTRAST && i < contrasts->count; i++)
            markup_format(out, i ? "\t%s" : " data-names=\"%s", names_at(contrasts, i));
        markup_format(out, column->kind == CELL_CONTRAST ? "\">%s" : ">%s", column->heading);
    }
    buffer_add(out, "<tbody>\n");
}

static void add_contrasts(Buffer *out, const ReportTable *table, size_t first)
{
    const Results *main = table->main;
    for (size_t row = first; row != NOT_FOUND; row = main->next_row[row]) {
        buffer_printf(out, "%s%zu", row == first ? " data-contrasts=\"" : "\n", table->ranks[row]);
        for (const ReportColumn *column = table->columns; column < table->columns + table->count;
             column++) {
            if (!varies(table, column))
                continue;
            buffer_add_char(out, '\t');
            if (column->kind == CELL_CONTRAST)
                buffer_add_number(out, (double)main->contrast_of[row], 15);
            else
                add_cell(out, table, column, row);
            buffer_add(out, is_bold(column, row) ? "*" : "");
        }
    }
    buffer_add_char(out, '"');
}

static void add_row(Buffer *out, const ReportTable *table, const char *set)
{
    size_t main_row = results_find(table->main, set);
    const Results *named = main_row == NOT_FOUND ? table->analysis->results : table->main;
    size_t row = results_find(named, set);
    buffer_add(out, "<tr");
    if (strcmp(named->labels[row], set) != 0)
        markup_format(out, " data-name=\"%s\"", set);
    if (table->main->contrasts.count > 1 && main_row != NOT_FOUND)
        add_contrasts(out, table, main_row);
    buffer_add(out, "><td>");
    buffer_add_number(out, main_row == NOT_FOUND ? NAN : (double)table->ranks[main_row], 15);
    markup_format(out, "<th>%s", named->labels[row]);
    Text about = results_description(named, row);
    buffer_add(out, about.length ? "<small>" : "");
    markup_add_within(out, about, LONGEST_CELL_EMS);
    buffer_add(out, about.length ? "</small><td>" : "<td>");
    buffer_add_number(out, results_number(named, row, "", "n"), 15);
    for (const ReportColumn *column = table->columns; column < table->columns + table->count;
         column++) {
        size_t own = results_find(column->results, set);
        bool bold = is_bold(column, own);
        buffer_add(out, bold ? "<td><b>" : "<td>");
        add_cell(out, table, column, own);
        buffer_add(out, bold ? "</b>" : "");
    }
    buffer_add(out, "</tr>\n");
}

void tables_add_results(Buffer *out, Analysis *analysis, SetList sets)
{
    const Results *results = analysis->results, *main = analysis_main_results(analysis);
    ReportTable table = {analysis, main, .ranks = NEW(size_t, main->count)};
    size_t *places = NEW(size_t, main->contrasts.count);
    for (size_t i = 0; i < main->count; i++)
        table.ranks[main->order[i]] = ++places[main->contrast_of[main->order[i]]];
    if (analysis_comparison(analysis))
        choose_group_columns(&table, analysis_comparison(analysis));
    if (results->kind != RESULTS_GROUPS)
        (results->kind == RESULTS_ROMA ? choose_roma_columns : choose_mdgsa_columns)(&table,
                                                                                     results);
    buffer_printf(
        out,
        "<p class=\"aside\">Bold marks what is significant.%s%s%s</p>\n<div "
        "id=\"table\"></div>\n<noscript id=\"rows\">",
        main->kind == RESULTS_GROUPS ? " The effect is that on the set's level." : "",
        main->contrasts.count > 1
            ? " A row shows its strongest contrast among those chosen, and its rank there."
            : "",
        results->kind == RESULTS_MDGSA
            ? " lor is a log odds ratio; a new set is one that no single measurement finds."
            : "");
    add_headings(out, &table);
    for (size_t i = 0; i < sets.count; i++)
        add_row(out, &table, sets.names[i]);
    buffer_add(out, "</table></noscript>\n");
    free(places);
    free(table.ranks);
    arena_free(&table.arena);
}

static void add_reason(Buffer *out, const Analysis *analysis, Text reason)
{
    const Results *results = analysis->results;
    bool is_small = text_is(reason, "too-small"), is_roma = results->kind == RESULTS_ROMA;
    if (!is_small && !text_is(reason, "too-large")) {
        markup_add(out, text_is(reason, "no-variation") || text_is(reason, "constant-genes")
                            ? text_of("the genes do not vary")
                            : reason);
        return;
    }
    const char *limit =
        record_value(&analysis->record, is_roma    ? is_small ? "pc1-score.min" : "pc1-score.max"
                                        : is_small ? "logit-gsa.min"
                                                   : "logit-gsa.max");
    double extreme = NAN;
    for (size_t row = 0; !limit && row < results->count; row++)
        extreme = (is_small ? fmin : fmax)(extreme, results_number(results, row, "", "n"));
    buffer_printf(out, "too %s genes in the data: ", is_small ? "few" : "many");
    if (limit)
        markup_format(out, "the limit is %s", limit);
    else
        buffer_printf(out, "the %s set tested has %.0f", is_small ? "smallest" : "largest",
                      extreme);
    buffer_add(out, is_small ? " (--min)" : " (--max)");
}

/* A line for each: its name, description, genes found, and the number of its reason. */
static void add_dropped_rows(Buffer *out, Analysis *analysis, const Table *table,
                             const size_t *columns, const Names *reasons)
{
    Collection own = {};
    const Collection *sets = analysis->ranks ? &analysis->ranks->sets : &own;
    if (!analysis->ranks && analysis->sources.sets.count && analysis->sources.genes)
        own = analysis_read_sets(analysis, nullptr);
    buffer_add(out, "<template id=\"dropped-sets\">");
    for (size_t row = 0; row < table->count; row++) {
        Text name = table_cell(table, row, columns[0]);
        size_t found = names_find(&sets->names, name);
        Text about = text_of(found < sets->count ? sets->sets[found].description : "");
        markup_add(out, name);
        buffer_add_char(out, '\t');
        if (about.length > 2 && !text_starts_with(about, "http") && !text_equals(about, name))
            markup_add_within(out, about, 40);
        buffer_add_char(out, '\t');
        markup_add(out, table_cell(table, row, columns[1]));
        buffer_cell_count(out, names_find(reasons, table_cell(table, row, columns[2])));
        buffer_add_char(out, '\n');
    }
    buffer_add(out, "</template>\n");
    collection_free(&own);
}

void tables_add_dropped(Buffer *out, Analysis *analysis)
{
    static const char *const COLUMNS[] = {"set", "n", "reason"};
    if (!analysis->sources.dropped) {
        buffer_add(out, "<p>The folder has no dropped.tsv.</p>\n");
        return;
    }
    Table table = table_read(analysis->sources.dropped);
    size_t columns[COUNT_OF(COLUMNS)], *counts = NEW(size_t, table.count);
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        columns[i] = layout_require(&table.layout, text_of(COLUMNS[i]), "give the --dropped file");
    Names reasons = {};
    for (size_t row = 0; row < table.count; row++)
        counts[names_add(&reasons, table_cell(&table, row, columns[2]))]++;
    buffer_add(out, table.count ? "<ul>\n" : "<p>No set was dropped.</p>\n");
    for (size_t i = 0; i < reasons.count; i++) {
        buffer_printf(out, "<li><b>%zu set%s</b>: <span class=\"reason\">", counts[i],
                      plural(counts[i]));
        add_reason(out, analysis, reasons.texts[i]);
        buffer_add(out, "</span>.</li>\n");
    }
    if (table.count) {
        buffer_add(out, "</ul>\n<p>dropped.tsv lists them, and <a href=\"#show=dropped\">the "
                        "search</a> finds them.</p>\n");
        add_dropped_rows(out, analysis, &table, columns, &reasons);
    }
    free(counts);
    names_free(&reasons);
    table_free(&table);
}
