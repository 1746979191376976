/* What the p-values mean, how they were made, and whom to cite. */
#include "view/sections.h"

static const char GROUPS_MEANING[] =
    "<li>A set <b>differs</b> when its genes change more than the other genes do, after allowing "
    "for the noise that they share. Up and down are against those other genes.</li>\n";

static const char ROMA_MEANING[] =
    "<li>A set <b>stands out</b> when few random sets of its size, from the same matrix, score as "
    "high. That does not say that it differs between your groups, that a pathway is on, or that "
    "other samples would give the same: batch, cell type and depth make genes vary together too. "
    "One passed test is enough, and each test is adjusted on its own.</li>\n"
    "<li>The p-values against random sets come from draws, so the smallest are rough, and one "
    "marked &lt; is an upper bound. z is a set's distance from random sets, in their standard "
    "deviations.</li>\n"
    "<li>The <b>activity</b> is the set's first principal component. It compares samples within "
    "one "
    "set, and its sign means little when the members move both ways.</li>\n";

static const char LEVEL_MEANING[] =
    "<li>The <b>level</b> is a weighted mean of the set's genes, signs applied, in the matrix's "
    "units, with 0 for an average sample. High always means that the genes are high.</li>\n";

static const char UNMATCHED_NULL[] =
    "<li>Unless they are matched to a set's genes, random sets mix all genes. A set of unusually "
    "variable, or of barely expressed, genes can then beat them for that reason alone.</li>\n";

static const char MDGSA_MEANING[] =
    "<li>Each term asks whether a gene's measurement helps to tell <b>the set's genes from all "
    "other genes</b>, given the other terms. So a pattern means higher or lower than other genes: "
    "if every gene falls, a set that falls less is higher.</li>\n"
    "<li>When two measurements are strongly correlated, a set that is merely spread out in one of "
    "them also looks like b13 or b24. Look at its genes before you believe it.</li>\n";

static const char *const NOISE_MEANINGS[] = {
    [NOISE_SAMPLES] =
        "<li>The p-values allow for <b>the noise that a set's genes share</b>, as the "
        "samples show it. They do not rule out a batch that coincides with the groups.</li>\n",
    [NOISE_SHUFFLES] =
        "<li>The p-values come from <b>shuffled sample labels</b>, which allows for genes "
        "that move together. They do not rule out a batch that coincides with the groups, "
        "and few samples limit how small they can be.</li>\n",
    [NOISE_ERRORS] =
        "<li>The p-values allow for genes that move together only roughly, from <b>standard "
        "errors and an assumed correlation</b>. <code>md-gsa --matrix</code> measures it.</li>\n",
    [NOISE_NONE] =
        "<li>The p-values treat <b>genes as independent</b>. The genes of a set often move "
        "together, so they overstate the evidence. <code>md-gsa --matrix</code> allows for "
        "that.</li>\n",
    [NOISE_UNKNOWN] =
        "<li>Unless they came from shuffled sample labels, the p-values treat <b>genes as "
        "independent</b>, and describe this ranking only.</li>\n",
};

NoiseSource methods_noise(const Analysis *analysis)
{
    static const char *const NAMES[] = {"samples", "shuffles", "se", "none", nullptr};
    const Results *results = analysis->results;
    size_t found =
        results->count ? text_find_word(results_cell(results, 0, "noise"), NAMES) : NOT_FOUND;
    if (found != NOT_FOUND)
        return (NoiseSource)found;
    /* In 0.1.1 only a run from samples, which writes its ranks, shuffled labels by itself. */
    const Record *record = &analysis->record;
    return record_value(record, "logit-gsa.permuted")                    ? NOISE_SHUFFLES
           : record->count && !record_has(record, "result", "ranks.tsv") ? NOISE_NONE
                                                                         : NOISE_UNKNOWN;
}

void methods_add_meaning(Buffer *out, Analysis *analysis)
{
    buffer_add(out, "<ul>\n");
    buffer_add(out, analysis_main_results(analysis)->kind == RESULTS_GROUPS ? GROUPS_MEANING : "");
    buffer_add(out, analysis->sources.level ? LEVEL_MEANING : "");
    if (analysis->results->kind == RESULTS_ROMA) {
        buffer_add(out, ROMA_MEANING);
        /* 0.1.1, which had no concordance, did not match by default. */
        const char *match = record_value(&analysis->record, "null-grid.match");
        bool may_be_unmatched =
            match ? strcmp(match, "none") == 0 : !results_have(analysis->results, "concordance");
        buffer_add(out, may_be_unmatched ? UNMATCHED_NULL : "");
    } else if (analysis->results->kind == RESULTS_MDGSA) {
        buffer_add(out, MDGSA_MEANING);
        buffer_add(out, NOISE_MEANINGS[methods_noise(analysis)]);
    }
    buffer_add(out,
               "<li>A q-value is a p-value adjusted for the number of sets tested. Neither is the "
               "probability that one finding is wrong, or a measure of its size.</li>\n"
               "<li>Sets overlap, so several significant sets may be one finding.</li>\n</ul>\n");
}

static void add_without_folders(Buffer *out, const Record *record, const char *text)
{
    Buffer line = {};
    record_add_without_folders(&line, record, text);
    markup_add(out, buffer_text(&line));
    buffer_free(&line);
}

/* The values under one key, a line each. */
static void add_values(Buffer *out, const Record *record, const char *key, const char *heading)
{
    if (!record_value(record, key))
        return;
    buffer_printf(out, "<h3>%s</h3>\n<pre>", heading);
    for (const RecordRow *row = record->rows; row < record->rows + record->count; row++)
        if (strcmp(row->key, key) == 0) {
            add_without_folders(out, record, row->value);
            buffer_add_char(out, '\n');
        }
    buffer_add(out, "</pre>\n");
}

/* A line for each tool, from the keys TOOL.OPTION. Every tool's name has a hyphen. */
static void add_settings(Buffer *out, const Record *record)
{
    Text last = text_of("");
    for (const RecordRow *row = record->rows; row < record->rows + record->count; row++) {
        Text tool = {row->key, strcspn(row->key, ".")};
        if (!row->key[tool.length] || !text_count(tool, '-') || text_is(tool, "gsa-report"))
            continue;
        if (text_equals(tool, last)) {
            buffer_add_char(out, ',');
        } else {
            buffer_add(out, last.length ? "\n" : "<h3>Settings, defaults included</h3>\n<pre>");
            markup_add(out, last = tool);
            buffer_add_char(out, ':');
        }
        markup_format(out, " %s ", text_end(tool) + 1);
        add_without_folders(out, record, row->value);
    }
    buffer_add(out, last.length ? "</pre>\n" : "");
}

void methods_add_run(Buffer *out, const Record *record)
{
    if (record->count == 0)
        buffer_add(out, "<p>The folder has no run.tsv, so the commands are not known.</p>\n");
    add_values(out, record, "invocation", "The command");
    add_values(out, record, "message", "What the tools said");
    add_values(out, record, "command", "What it ran");
    add_settings(out, record);
    buffer_add(out, "<p>");
    if (record_value(record, "version"))
        markup_format(out, "The results are from version %s. ", record_value(record, "version"));
    buffer_add(out, "This page was written by gsa-report, of gsatools " GSATOOLS_VERSION ".</p>\n");
}

void methods_add_citations(Buffer *out, Analysis *analysis)
{
    buffer_add(out, "<ul>\n");
    if (analysis->results->kind == RESULTS_ROMA)
        buffer_add(out,
                   "<li>Martignetti L, Calzone L, Bonnet E, Barillot E, Zinovyev A (2016). ROMA: "
                   "representation and quantification of module activity from target "
                   "expression data. <i>Frontiers in Genetics</i> 7:18. "
                   "doi:10.3389/fgene.2016.00018</li>\n"
                   "<li>For the shift: Najm M et al. (2024). Representation and quantification "
                   "of module activity from omics data with rROMA. <i>npj Systems Biology and "
                   "Applications</i> 10:8.</li>\n");
    if (analysis->results->kind == RESULTS_MDGSA)
        buffer_add(out, "<li>Montaner D, Dopazo J (2010). Multidimensional gene set analysis of "
                        "genomic data. <i>PLoS ONE</i> 5(4):e10348. "
                        "doi:10.1371/journal.pone.0010348</li>\n");
    if (record_has(&analysis->record, "bh-adjust.method", "bh"))
        buffer_add(
            out, "<li>For the false discovery rate: Benjamini Y, Hochberg Y (1995). <i>Journal of "
                 "the Royal Statistical Society B</i> 57:289.</li>\n");
    buffer_add(out, "<li>gsatools " GSATOOLS_VERSION
                    ", and the source of your gene sets.</li>\n</ul>\n");
}
