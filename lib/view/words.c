#include "view/sections.h"

static size_t count_below_alpha(const Results *results, const ResultsTest *test)
{
    size_t count = 0;
    for (size_t row = 0; row < results->count; row++)
        count += test->q[row] < results->alpha;
    return count;
}

static void add_bold_count(Buffer *out, size_t count, const char *one, const char *many)
{
    buffer_printf(out, "<b>%zu %s</b>", count, count == 1 ? one : many);
}

static void add_threshold(Buffer *out, const Analysis *analysis)
{
    const char *method = record_value(&analysis->record, "bh-adjust.method");
    bool is_fdr = !method || strcmp(method, "bh") == 0 || strcmp(method, "by") == 0;
    buffer_printf(out, "At a %s rate of %g%%", is_fdr ? "false discovery" : "family-wise error",
                  100 * analysis->alpha);
}

static void add_roma_findings(Buffer *out, Analysis *analysis)
{
    static const char *const CLAIMS[][4] = {
        {"L1", "is overdispersed", "are overdispersed",
         "one shared pattern across the samples explains more of the genes' variance than it does "
         "in random sets of that size."},
        {"gap", "is coordinated", "are coordinated",
         "the main pattern stands further above the next one than it does in random sets."},
        {"shift", "is shifted", "are shifted",
         "the genes move mostly in one direction along the main pattern."},
    };
    const Results *results = analysis_results(analysis);
    buffer_add(out, "<p>");
    add_threshold(out, analysis);
    buffer_add(out, ":</p>\n<ul>\n");
    for (size_t i = 0; i < COUNT_OF(CLAIMS); i++) {
        const ResultsTest *test = results_test(results, CLAIMS[i][0]);
        if (!test)
            continue;
        buffer_add(out, "<li>");
        add_bold_count(out, count_below_alpha(results, test), CLAIMS[i][1], CLAIMS[i][2]);
        buffer_printf(out, ": %s</li>\n", CLAIMS[i][3]);
    }
    const Results *comparison = analysis_comparison(analysis);
    if (comparison && comparison->has_q) {
        const char *by = analysis->sources.by ? analysis->sources.by
                                              : record_value(&analysis->record, "option.by");
        buffer_add(out, "<li>");
        add_bold_count(out, comparison->significant_count, "varies in activity",
                       "vary in activity");
        buffer_add(out, " with ");
        markup_element(out, by ? "i" : "span", by ? by : "the groups of samples");
        buffer_add(out, ". That is a test of the samples, not against random sets.</li>\n");
    }
    buffer_add(out, "</ul>\n");
}

static void add_pattern_counts(Buffer *out, const Results *results)
{
    Names seen = {0};
    size_t *counts = NEW(size_t, results->significant_count);
    for (size_t i = 0; i < results->significant_count; i++)
        counts[names_add(&seen, text_of(results->patterns[results->order[i]]))]++;
    buffer_add(out,
               "<table class=\"counts\"><tr><th class=\"number\">Sets<th>Pattern<th>Meaning\n");
    for (size_t shown = 0; shown < seen.count; shown++) {
        size_t most = 0;
        for (size_t i = 0; i < seen.count; i++)
            most = counts[i] > counts[most] ? i : most;
        buffer_printf(out, "<tr><td class=\"number\">%zu</td>", counts[most]);
        markup_element(out, "td", names_at(&seen, most));
        size_t row = 0;
        while (strcmp(results->patterns[row], names_at(&seen, most)) != 0)
            row++;
        markup_element(out, "td", results->meanings[row]);
        counts[most] = 0;
    }
    buffer_add(out, "</table>\n");
    free(counts);
    names_free(&seen);
}

static void add_mdgsa_findings(Buffer *out, Analysis *analysis)
{
    const Results *results = analysis_results(analysis);
    buffer_add(out,
               analysis->has_other_rule ? "<p>By the rule that pattern-call was given" : "<p>");
    if (!analysis->has_other_rule)
        add_threshold(out, analysis);
    buffer_add(out, ", ");
    add_bold_count(out, results->significant_count, "has a pattern", "have a pattern");
    size_t fresh = 0;
    for (size_t row = 0; row < results->count; row++)
        fresh += text_is(results_cell(results, row, "new"), "yes");
    if (fresh)
        buffer_printf(out,
                      ", and <b>%zu</b> of those would not have been found with any one "
                      "measurement alone",
                      fresh);
    buffer_add(out, ".</p>\n");
    if (results->significant_count)
        add_pattern_counts(out, results);
}

void report_add_findings(Buffer *out, Analysis *analysis)
{
    const Results *results = analysis_results(analysis);
    buffer_printf(out, "<p>%zu gene set%s analysed", results->count,
                  results->count == 1 ? " was" : "s were");
    if (results->kind == RESULTS_ROMA && analysis->sources.activity)
        buffer_printf(out, " across %zu samples", analysis_activity(analysis)->columns);
    for (size_t i = 0; results->kind == RESULTS_MDGSA && i < size_min(analysis->pair.count, 2);
         i++) {
        buffer_add(out, i ? " and " : " on ");
        markup_element(out, "i", analysis->pair.names[i]);
    }
    buffer_add(out, ".</p>\n");
    if (!results->has_q && !results->patterns) {
        buffer_add(out, "<p class=\"caution\">The table has no q-values, so no set can be called "
                        "significant. bh-adjust adds them.</p>\n");
        return;
    }
    (results->kind == RESULTS_ROMA ? add_roma_findings : add_mdgsa_findings)(out, analysis);

    size_t clusters = 0;
    for (size_t i = 0; i < results->significant_count; i++)
        clusters += results->representatives[results->order[i]] == results->order[i];
    if (results->significant_count == 0)
        buffer_printf(out, "<p class=\"caution\">No set is significant. Those shown below are only "
                           "the highest ranked, and may be there by chance.</p>\n");
    else if (clusters < results->significant_count)
        buffer_printf(out,
                      "<p>Many sets say the same thing, so the figures show one from each "
                      "cluster of similar sets: %zu stand for the %zu %s.</p>\n",
                      clusters, results->significant_count,
                      results->kind == RESULTS_ROMA ? "significant ones" : "with a pattern");
}

static const char ROMA_MEANING[] =
    "<li>A p-value is the share of <b>random sets of the same size, from the same matrix</b>, that "
    "score at least as high. A small one says that these genes vary together more than genes "
    "picked at random.</li>\n"
    "<li>It does <b>not</b> say that the set differs between your groups, that a pathway is "
    "switched on, or that the finding would recur in other samples. Batch, cell type and "
    "sequencing depth "
    "make genes vary together too.</li>\n"
    "<li>p-values are estimated from random draws, so the smallest are rough and may tie. One "
    "marked &lt; is only an upper bound. Sets are ranked by z: how many standard deviations their "
    "L1, the share of variance on the first component, lies above that of random sets.</li>\n"
    "<li>Activity is relative: it compares samples within one set. It rises with the mean of the "
    "set's genes, or with their signs where the set gives them.</li>\n";

static const char UNMATCHED_NULL[] =
    "<li>Random sets mix all genes. A set of unusually variable, or of barely expressed, genes can "
    "beat them for that reason alone.</li>\n";

static const char MDGSA_MEANING[] =
    "<li>Each term asks whether a gene's measurement helps to tell <b>the set's genes from all "
    "other genes</b>, given the other terms. So a pattern means higher or lower than other genes, "
    "never "
    "up or down.</li>\n"
    "<li>When the two measurements are strongly correlated, a set that is merely spread out in one "
    "of them also looks like b13 or b24. Look at its genes before you believe it.</li>\n";

static const char GENES_AS_UNITS[] =
    "<li>The p-values treat <b>genes as independent</b>. The genes of a set often move together, "
    "and then the p-values of the main effects are too small. They do <b>not</b> say that the "
    "finding "
    "would recur in other samples.</li>\n";

static const char SAMPLES_AS_UNITS[] =
    "<li>The p-values come from <b>shuffled sample labels</b>: they say how often labels that mean "
    "nothing give a term as strong. That allows for genes that move together. They do <b>not</b> "
    "rule out a batch that coincides with the groups, and few samples limit how small they can "
    "be.</li>\n";

void report_add_meaning(Buffer *out, Analysis *analysis)
{
    buffer_add(out, "<ul>\n");
    if (analysis_results(analysis)->kind == RESULTS_ROMA) {
        buffer_add(out, ROMA_MEANING);
        const char *match = record_value(&analysis->record, "null-grid.match");
        buffer_add(out, match && strcmp(match, "none") != 0 ? "" : UNMATCHED_NULL);
    } else {
        buffer_add(out, MDGSA_MEANING);
        bool permuted = record_value(&analysis->record, "logit-gsa.permuted") != NULL;
        buffer_add(out, permuted ? SAMPLES_AS_UNITS : GENES_AS_UNITS);
    }
    buffer_add(out,
               "<li>A q-value allows for the number of sets tested: among the sets at or below "
               "it, about that share are expected to be there by chance. Neither p nor q is "
               "the probability that one finding is wrong, or a measure of its size.</li>\n"
               "<li>Sets overlap, so several significant sets may be one finding.</li>\n</ul>\n");
}

void report_add_citations(Buffer *out, Analysis *analysis)
{
    buffer_add(out, "<ul>\n");
    if (analysis_results(analysis)->kind == RESULTS_ROMA)
        buffer_add(out,
                   "<li>Martignetti L, Calzone L, Bonnet E, Barillot E, Zinovyev A (2016). ROMA: "
                   "representation and quantification of module activity from target "
                   "expression data. <i>Frontiers in Genetics</i> 7:18. "
                   "doi:10.3389/fgene.2016.00018</li>\n"
                   "<li>For the shift: Najm M et al. (2024). Representation and quantification "
                   "of module activity from omics data with rROMA. <i>npj Systems Biology and "
                   "Applications</i> 10:8.</li>\n");
    else
        buffer_add(out, "<li>Montaner D, Dopazo J (2010). Multidimensional gene set analysis of "
                        "genomic data. <i>PLoS ONE</i> 5(4):e10348. "
                        "doi:10.1371/journal.pone.0010348</li>\n");
    buffer_add(
        out, "<li>For the false discovery rate: Benjamini Y, Hochberg Y (1995). <i>Journal of "
             "the Royal Statistical Society B</i> 57:289.</li>\n"
             "<li>gsatools " GSATOOLS_VERSION ", and the source of your gene sets.</li>\n</ul>\n");
}
