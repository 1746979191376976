/* A table's rows go into the page as tab-separated text, of which report.js shows a part at a time:
 * a browser takes seconds to lay out ten thousand rows. */
#include "view/sections.h"

#include <math.h>

/* The results stop when the page has reached one size, and the dropped sets may add another. That
 * keeps it under 10 MB. */
enum { PAGE_BYTES = 8500000, DROPPED_BYTES = 1000000, LONGEST_CELL_EMS = 150 };

static void open_table(Buffer *out, const char *id)
{
    buffer_printf(out,
                  "<div class=\"browse\" id=\"%s\">\n<noscript><p class=\"caution\">This table "
                  "needs JavaScript.</p></noscript>\n<pre hidden>",
                  id);
}

static void close_table(Buffer *out, size_t shown, size_t count)
{
    buffer_add(out, "</pre>\n</div>\n");
    if (shown < count)
        buffer_printf(out,
                      "<p class=\"caution\">The page has room for the first %zu of %zu rows. "
                      "The folder's tables hold them all.</p>\n",
                      shown, count);
}

static void add_text_cell(Buffer *out, Text text)
{
    buffer_add_char(out, '\t');
    markup_add_within(out, text, LONGEST_CELL_EMS);
}

/* A heading starts with its column's kind: # for numbers, or a space for text. A * follows a
 * significant q-value. Each of these adds the heading when `row` is NOT_FOUND. */
static void add_heading(Buffer *out, const char *kind_and_prefix, const char *name)
{
    buffer_cell(out, kind_and_prefix);
    markup_add(out, text_of(name));
}

static void add_numbers(Buffer *out, const char *prefix, const char *name, const Results *results,
                        const char *column_prefix, const char *column, size_t row)
{
    double value = row == NOT_FOUND ? NAN : results_number(results, row, column_prefix, column);
    if (row == NOT_FOUND)
        add_heading(out, prefix, name);
    else
        buffer_cell_number(out, value, value == rint(value) ? 7 : 3);
}

static void add_chances(Buffer *out, const Results *results, const ResultsTest *test, size_t row)
{
    for (int is_q = 0; is_q < 2; is_q++) {
        if (!(is_q ? results->has_q : results->has_p))
            continue;
        if (row == NOT_FOUND) {
            add_heading(out, is_q ? "#q " : "#p ", test->name);
            continue;
        }
        double value = (is_q ? test->q : test->p)[row];
        buffer_cell(out, results_is_bound(results, row, test) ? "&lt;" : "");
        buffer_add_number(out, value, 2);
        buffer_add(out, is_q && value < results->alpha ? "*" : "");
    }
}

static void add_optional(Buffer *out, const Results *results, const char *heading, size_t row)
{
    size_t column = layout_find(&results->table.layout, text_of(heading + 1));
    if (column != NOT_FOUND && row == NOT_FOUND)
        buffer_cell(out, heading);
    else if (column != NOT_FOUND)
        add_text_cell(out, table_cell(&results->table, row, column));
}

static void add_comparison(Buffer *out, const Results *comparison, const Results *results,
                           size_t row)
{
    if (row == NOT_FOUND) {
        buffer_cell(out, "#q groups");
        return;
    }
    size_t found = results_find(comparison, results_name(results, row));
    buffer_cell_number(out, found == NOT_FOUND ? NAN : comparison->tests[0].q[found], 2);
    buffer_add(out, found != NOT_FOUND && comparison->significant[found] ? "*" : "");
}

/* Columns that are shown only if some row has something to say in them. */
typedef struct {
    bool status, description;
} Extras;

static void add_row(Buffer *out, Analysis *analysis, size_t row, Extras extras)
{
    const Results *results = analysis_results(analysis),
                  *comparison = analysis_comparison(analysis);
    if (row == NOT_FOUND)
        buffer_cell(out, " set");
    else
        add_text_cell(out, text_of(results->labels[row]));
    if (results_have(results, "n"))
        add_numbers(out, "#", "genes", results, "", "n", row);
    add_optional(out, results, " pattern", row);
    add_optional(out, results, " new", row);
    if (results_have(results, "z_L1"))
        add_numbers(out, "#", "z", results, "", "z_L1", row);
    for (const ResultsTest *test = results->tests; test < results->tests + results->test_count;
         test++) {
        add_numbers(out, results->kind == RESULTS_MDGSA ? "#lor " : "#", test->name, results,
                    results->kind == RESULTS_MDGSA ? "lor_" : "", test->name, row);
        add_chances(out, results, test, row);
    }
    if (comparison && comparison->has_q)
        add_comparison(out, comparison, results, row);
    add_optional(out, results, "#cluster", row);
    if (extras.status)
        add_optional(out, results, " status", row);
    if (extras.description && row == NOT_FOUND)
        buffer_cell(out, " description");
    else if (extras.description)
        add_text_cell(out, results_description(results, row));
}

void report_add_results(Buffer *out, Analysis *analysis)
{
    const Results *results = analysis_results(analysis);
    Extras extras = {0};
    for (size_t row = 0; row < results->count; row++) {
        extras.status |= !text_is(results_cell(results, row, "status"), "ok");
        extras.description |= results_description(results, row).length > 0;
    }
    buffer_printf(
        out, "<p class=\"aside\">Click a heading to sort. q-values below %g are bold. %s</p>\n",
        results->alpha,
        results->kind == RESULTS_ROMA
            ? "L1 measures overdispersion, gap coordination, and shift a common direction."
            : "lor is the log odds ratio; a new set is one that no single measurement finds.");
    open_table(out, "results");
    buffer_add(out, "#rank");
    add_row(out, analysis, NOT_FOUND, extras);
    size_t shown = 0;
    while (shown < results->count && out->length < PAGE_BYTES) {
        buffer_printf(out, "\n%zu", shown + 1);
        add_row(out, analysis, results->order[shown++], extras);
    }
    close_table(out, shown, results->count);
}

static void add_reasons(Buffer *out, const Table *table, size_t column)
{
    static const char *const EXPLAINED[][2] = {
        {"too-small", "too few of the genes are in the data (see --min)"},
        {"too-large", "too many of the genes are in the data (see --max)"},
        {"no-variation", "the genes do not vary about their centre"},
        {"by-name", "excluded by name"},
    };
    Names reasons = {0};
    size_t *counts = NEW(size_t, table->count);
    for (size_t row = 0; row < table->count; row++)
        counts[names_add(&reasons, table_cell(table, row, column))]++;
    buffer_add(out, "<ul>\n");
    for (size_t i = 0; i < reasons.count; i++) {
        buffer_printf(out, "<li><b>%zu set%s</b>, ", counts[i], plural(counts[i]));
        markup_add(out, reasons.texts[i]);
        for (size_t k = 0; k < COUNT_OF(EXPLAINED); k++)
            if (text_is(reasons.texts[i], EXPLAINED[k][0]))
                buffer_printf(out, ": %s", EXPLAINED[k][1]);
        buffer_add(out, ".</li>\n");
    }
    buffer_add(out, "</ul>\n");
    free(counts);
    names_free(&reasons);
}

void report_add_dropped(Buffer *out, const char *path)
{
    static const char *const COLUMNS[] = {"set", "n", "reason"};
    if (!path) {
        buffer_add(out, "<p>The folder has no dropped.tsv.</p>\n");
        return;
    }
    Table table = table_read(path);
    size_t columns[COUNT_OF(COLUMNS)], shown = 0;
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        columns[i] = layout_require(&table.layout, text_of(COLUMNS[i]), "give the --dropped file");
    if (table.count == 0) {
        buffer_add(out, "<p>No set was dropped.</p>\n");
    } else {
        add_reasons(out, &table, columns[2]);
        buffer_add(out, "<details>\n<summary>List them</summary>\n");
        open_table(out, "left-out");
        buffer_add(out, "#row\t set\t#genes found\t reason");
        for (size_t end = out->length + DROPPED_BYTES; shown < table.count && out->length < end;
             shown++) {
            buffer_printf(out, "\n%zu", shown + 1);
            for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
                add_text_cell(out, table_cell(&table, shown, columns[i]));
        }
        close_table(out, shown, table.count);
        buffer_add(out, "</details>\n");
    }
    buffer_add(out, "<p>The tools' own messages, below, count the genes and samples that were left "
                    "out.</p>\n");
    table_free(&table);
}
