#include "view/sections.h"

#include <math.h>

enum { LEADING_GENES = 15, LISTED_SETS = 8, OPEN_CARDS = 3, LONGEST_DESCRIPTION_EMS = 500 };

bool report_can_group(Analysis *analysis)
{
    return analysis->sources.activity && analysis->sources.by &&
           figure_can_show(analysis_by(analysis));
}

void report_add_figure(Buffer *out, Figure *figure, Analysis *analysis, FigureOptions options,
                       const char *caption)
{
    buffer_add(out, "<figure>\n");
    figure(out, analysis, options);
    if (caption)
        markup_element(out, "figcaption", caption);
    buffer_add(out, "</figure>\n");
}

static void add_q(Buffer *out, const Results *results, size_t row, const ResultsTest *test)
{
    Buffer text = {0};
    results_add_q(&text, results, row, test);
    markup_element(out, test->q[row] < results->alpha ? "b" : "span", buffer_string(&text));
    buffer_free(&text);
}

static void add_statistics(Buffer *out, const Results *results, size_t row)
{
    Text about = results_description(results, row);
    buffer_add(out, "<p>");
    markup_add_within(out, about, LONGEST_DESCRIPTION_EMS);
    buffer_add(out, about.length ? "<br>" : "");
    if (results_have(results, "n"))
        buffer_printf(out, "%.0f genes. ", results_number(results, row, "", "n"));
    for (const ResultsTest *test = results->tests; test < results->tests + results->test_count;
         test++) {
        double effect =
            results_number(results, row, results->kind == RESULTS_MDGSA ? "lor_" : "", test->name);
        if (isnan(effect))
            continue;
        buffer_add(out, results->kind == RESULTS_MDGSA ? "Log odds ratio for " : "");
        markup_element(out, "i", test->name);
        buffer_add(out, " = ");
        buffer_add_number(out, effect, 3);
        buffer_add(out, results->has_p ? " (" : "");
        if (results->has_p)
            add_q(out, results, row, test);
        buffer_add(out, results->has_p ? "). " : ". ");
    }
    if (text_is(results_cell(results, row, "new"), "yes"))
        buffer_add(out, "No single measurement would have found it.");
    buffer_add(out, "</p>\n");
}

/* One of a list, which the first opens. The caller closes it with end_list() if it has any. */
static void add_item(Buffer *out, size_t *count, const char *heading, const char *item)
{
    if ((*count)++ == 0)
        buffer_printf(out, "<p><b>%s:</b> ", heading);
    else
        buffer_add(out, strchr(item, ' ') ? "; " : ", ");
    markup_add(out, text_of(item));
}

static void end_list(Buffer *out, size_t count, size_t unlisted)
{
    if (unlisted)
        buffer_printf(out, " and %zu more", unlisted);
    buffer_add(out, count ? "</p>\n" : "");
}

static void add_cluster(Buffer *out, const Results *results, size_t row)
{
    size_t count = 0, unlisted = 0;
    for (size_t i = 0; i < results->count; i++) {
        size_t other = results->order[i];
        if (other == row || results->representatives[other] != row)
            continue;
        if (count < LISTED_SETS)
            add_item(out, &count, "Similar sets", results->labels[other]);
        else
            unlisted++;
    }
    end_list(out, count, unlisted);
}

static void add_projected_genes(Buffer *out, const GeneTable *genes, size_t set)
{
    static const char *const HEADINGS[] = {"Leading genes that rise with the activity",
                                           "Leading genes that fall as it rises",
                                           "Outliers, left out of the fit"};
    for (size_t list = 0; list < COUNT_OF(HEADINGS); list++) {
        size_t count = 0, kept = 0;
        for (const GeneRow *gene = genes->rows + genes->starts[set];
             gene < genes->rows + genes->starts[set + 1]; gene++) {
            kept += !gene->outlier;
            if (gene->outlier ? list == 2 : kept <= LEADING_GENES && list == (gene->pc1 < 0))
                add_item(out, &count, HEADINGS[list], names_at(&genes->genes, gene->gene));
        }
        end_list(out, count, 0);
    }
}

static void add_roma_details(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const Sources *sources = &analysis->sources;
    if (sources->genes) {
        const GeneTable *genes = analysis_genes(analysis);
        add_projected_genes(out, genes,
                            analysis_choose_set(analysis, options.set, &genes->sets, genes->file));
    }
    buffer_add(out, "<div class=\"figures\">\n");
    if (sources->genes)
        report_add_figure(out, figure_genes, analysis, options, NULL);
    if (report_can_group(analysis))
        report_add_figure(out, figure_groups, analysis, options, NULL);
    buffer_add(out, "</div>\n");
}

static void add_mdgsa_details(Buffer *out, Analysis *analysis, FigureOptions options)
{
    if (!analysis->sources.ranks || !analysis->sources.sets)
        return;
    const RankedGenes *input = analysis_ranks(analysis);
    const GeneSet *set = &input->sets.sets[analysis_choose_set(
        analysis, options.set, &input->sets.names, input->sets.file)];
    Ranked *leading = figure_rank_members(analysis, set);
    size_t count = 0;
    for (size_t i = 0; i < size_min(set->size, LEADING_GENES); i++)
        add_item(out, &count, "Leading genes",
                 names_at(&input->measurements.genes, set->genes[leading[i].index]));
    end_list(out, count, 0);
    free(leading);
    report_add_figure(out, figure_ellipse, analysis, options, NULL);
}

static void add_summary(Buffer *out, const Results *results, size_t row)
{
    buffer_add(out, "<summary>");
    markup_element(out, "b", results->labels[row]);
    Buffer verdict = {0};
    if (!results->significant[row]) {
        buffer_add(&verdict, results->has_q ? "not significant" : "");
    } else if (results->patterns) {
        buffer_printf(&verdict, "%s: %s", results->patterns[row], results->meanings[row]);
    } else {
        buffer_add(&verdict, "significant, ");
        results_add_q(&verdict, results, row, results_best_test(results, row));
    }
    buffer_add_char(out, ' ');
    markup_element(out, "small", buffer_string(&verdict));
    buffer_add(out, "</summary>\n");
    buffer_free(&verdict);
}

void report_add_cards(Buffer *out, Analysis *analysis, RowList top_rows)
{
    const Results *results = analysis_results(analysis);
    const Sources *sources = &analysis->sources;
    if (results->kind == RESULTS_MDGSA && (!sources->ranks || !sources->sets))
        buffer_add(out, "<p class=\"aside\">gsa-report adds each set's genes and figure when it is "
                        "given --ranks and --sets.</p>\n");
    for (size_t i = 0; i < top_rows.count; i++) {
        size_t row = top_rows.rows[i];
        buffer_add(out, i < OPEN_CARDS ? "<details open>\n" : "<details>\n");
        add_summary(out, results, row);
        add_statistics(out, results, row);
        add_cluster(out, results, row);
        (results->kind == RESULTS_ROMA ? add_roma_details : add_mdgsa_details)(
            out, analysis, (FigureOptions){results_name(results, row), .top = 8});
        buffer_add(out, "</details>\n");
    }
}
