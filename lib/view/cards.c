#include "view/extremes.h"
#include "view/parts.h"
#include "view/projections.h"

#include <math.h>

enum { LEADING_GENES = 15, LISTED_SETS = 8, OPEN_CARDS = 3, LONGEST_DESCRIPTION_EMS = 500 };

static void add_q(Buffer *out, const Findings *findings, size_t row, const Test *test)
{
    Buffer text = {0};
    findings_add_q(&text, findings, row, test);
    markup_element(out, test->q[row] < findings->alpha ? "b" : "span", buffer_string(&text));
    buffer_free(&text);
}

static void add_statistics(Buffer *out, const Findings *findings, size_t row)
{
    Text about = findings_further_description(findings, row);
    buffer_add(out, "<p>");
    markup_add_within(out, about, LONGEST_DESCRIPTION_EMS);
    buffer_add(out, about.length ? "<br>" : "");
    if (!isnan(findings->sizes[row]))
        buffer_printf(out, "%.0f genes. ", findings->sizes[row]);
    for (const Test *test = findings->tests; test < findings->tests + findings->test_count;
         test++) {
        if (isnan(test->effect[row]))
            continue;
        buffer_add(out, findings->method == METHOD_MDGSA ? "Log odds ratio for " : "");
        markup_element(out, "i", test->name);
        buffer_add(out, " = ");
        buffer_add_number(out, test->effect[row], 3);
        buffer_add(out, findings->has_p ? " (" : "");
        if (findings->has_p)
            add_q(out, findings, row, test);
        buffer_add(out, findings->has_p ? "). " : ". ");
    }
    if (text_is(findings_cell(findings, row, "new"), "yes"))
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

static void add_cluster(Buffer *out, const Findings *findings, size_t row)
{
    size_t count = 0, unlisted = 0;
    for (size_t i = 0; i < findings->count; i++) {
        size_t other = findings->order[i];
        if (other == row || findings->speakers[other] != row)
            continue;
        if (count < LISTED_SETS)
            add_item(out, &count, "Similar sets", findings->labels[other]);
        else
            unlisted++;
    }
    end_list(out, count, unlisted);
}

static void add_projected_genes(Buffer *out, const Plane *plane)
{
    static const char *const HEADINGS[] = {"Leading genes that rise with the activity",
                                           "Leading genes that fall as it rises",
                                           "Outliers, left out of the fit"};
    for (size_t list = 0; list < COUNT_OF(HEADINGS); list++) {
        size_t count = 0, kept = 0;
        for (const Projected *gene = plane->members; gene < plane->members + plane->count; gene++) {
            kept += !gene->outlier;
            if (gene->outlier ? list == 2 : kept <= LEADING_GENES && list == (gene->pc1 < 0))
                add_item(out, &count, HEADINGS[list], gene->name);
        }
        end_list(out, count, 0);
    }
}

static void add_roma_details(Buffer *out, Analysis *analysis, Request request)
{
    const Sources *sources = &analysis->sources;
    if (sources->genes) {
        Plane plane = projections_listed(analysis, request.set);
        add_projected_genes(out, &plane);
        projections_free_plane(&plane);
    }
    buffer_add(out, "<div class=\"figures\">\n");
    if (sources->genes || sources->matrix)
        report_add_figure(out, figure_genes, analysis, request, NULL);
    if (report_can_annotate(analysis))
        report_add_figure(out, figure_groups, analysis, request, NULL);
    buffer_add(out, "</div>\n");
}

static void add_mdgsa_details(Buffer *out, Analysis *analysis, Request request)
{
    if (!analysis->sources.ranks || !analysis->sources.sets)
        return;
    const MdgsaInput *input = analysis_mdgsa(analysis);
    const GeneSet *set = analysis_choose_members(analysis, request.set, &input->sets);
    Ranked *leading = extremes_of(analysis, set);
    size_t count = 0;
    for (size_t i = 0; i < size_min(set->size, LEADING_GENES); i++)
        add_item(out, &count, "Leading genes",
                 names_at(&input->measurements.genes, set->genes[leading[i].index]));
    end_list(out, count, 0);
    free(leading);
    report_add_figure(out, figure_ellipse, analysis, request, NULL);
}

static void add_summary(Buffer *out, const Findings *findings, size_t row)
{
    buffer_add(out, "<summary>");
    markup_element(out, "b", findings->labels[row]);
    Buffer verdict = {0};
    if (!findings->significant[row]) {
        buffer_add(&verdict, findings->has_q ? "not significant" : "");
    } else if (findings->patterns) {
        buffer_printf(&verdict, "%s: ", findings->patterns[row]);
        findings_add_meaning(&verdict, findings, findings->patterns[row]);
    } else {
        buffer_add(&verdict, "overdispersed, ");
        findings_add_q(&verdict, findings, row, findings->tests);
    }
    buffer_add_char(out, ' ');
    markup_element(out, "small", buffer_string(&verdict));
    buffer_add(out, "</summary>\n");
    buffer_free(&verdict);
}

void report_add_cards(Buffer *out, Analysis *analysis, Leaders leaders)
{
    const Findings *findings = analysis_findings(analysis);
    const Sources *sources = &analysis->sources;
    if (findings->method == METHOD_MDGSA && (!sources->ranks || !sources->sets))
        buffer_add(out, "<p class=\"aside\">gsa-report adds each set's genes and figure when it is "
                        "given --ranks and --sets.</p>\n");
    for (size_t i = 0; i < leaders.count; i++) {
        size_t row = leaders.rows[i];
        buffer_add(out, i < OPEN_CARDS ? "<details open>\n" : "<details>\n");
        add_summary(out, findings, row);
        add_statistics(out, findings, row);
        add_cluster(out, findings, row);
        (findings->method == METHOD_ROMA ? add_roma_details : add_mdgsa_details)(
            out, analysis, (Request){names_at(&findings->names, row), .top = 8});
        buffer_add(out, "</details>\n");
    }
}
