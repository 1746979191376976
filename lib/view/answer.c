/* The answer in words: what was compared with what, what was found, and what to try if little was.
 */
#include "stats/order.h"
#include "view/sections.h"

#include <math.h>

enum { NAMED_SETS = 5, NEAREST_SETS = 3, FEW_CONTRASTS = 3, LITTLE = 3, MANY_SETS = 300 };

static void add_threshold(Buffer *out, const Analysis *analysis)
{
    const char *method = record_value(&analysis->record, "bh-adjust.method");
    bool is_fdr = !method || strcmp(method, "bh") == 0 || strcmp(method, "by") == 0;
    if (analysis->has_other_rule)
        buffer_add(out, "by the rule that pattern-call was given");
    else
        buffer_printf(out, "at a %s rate of %g%%", is_fdr ? "false discovery" : "family-wise error",
                      100 * analysis->alpha);
    if (method && strcmp(method, "bh") != 0)
        buffer_printf(out, " (%s)",
                      is_fdr           ? "Benjamini-Yekutieli"
                      : *method == 'h' ? "Holm"
                                       : "Bonferroni");
}

static void add_set(Buffer *out, Analysis *analysis, const Results *results, size_t row)
{
    const char *group = analysis_highest_group(analysis, results_name(results, row), 1).group;
    card_add_link(out, results, row);
    if (group)
        markup_format(out, " (%shighest in <i>%s</i>)",
                      analysis_comparison(analysis)->kind == RESULTS_GROUPS ? "" : "activity ",
                      group);
}

static size_t count_true(const bool *flags, size_t count)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += flags[i];
    return sum;
}

/* Names the first few of the chosen rows, no two from one cluster; or all, if they are hardly more.
 */
static void add_examples(Buffer *out, Analysis *analysis, const Results *results,
                         const bool *chosen, size_t most)
{
    size_t clusters[NAMED_SETS + 1], named = 0, count = count_true(chosen, results->count);
    bool names_all = count <= most + 1;
    for (const size_t *row = results->order; row < results->order + results->count; row++) {
        bool is_new = chosen[*row] && (named < most || names_all);
        for (size_t i = 0; is_new && !names_all && i < named; i++)
            is_new = clusters[i] != results->representatives[*row];
        if (!is_new)
            continue;
        buffer_add(out, named ? "\n<li>" : "<ul class=\"examples\">\n<li>");
        clusters[named++] = results->representatives[*row];
        add_set(out, analysis, results, *row);
    }
    if (count > named)
        buffer_printf(out, "\n<li>and %zu more", count - named);
    buffer_add(out, count ? "</ul>" : "");
}

static size_t count_significant_sets(const Results *results)
{
    size_t count = 0;
    for (size_t set = 0; set < results->sets.count; set++)
        count += results->significant[results->best_row[set]];
    return count;
}

static void add_design(Buffer *out, Analysis *analysis)
{
    enum { LISTED_GROUPS = 12 };
    const SampleColumn *by = analysis_by(analysis);
    const Record *record = &analysis->record;
    if (by && by->numbers)
        markup_format(out, " The samples are compared along <i>%s</i>", by->name);
    for (size_t i = 0; by && !by->numbers && i < by->groups.names.count; i++) {
        if (i == 0)
            markup_format(out, " The groups of <i>%s</i> are", by->name);
        if (i == LISTED_GROUPS)
            buffer_printf(out, " and %zu more", by->groups.names.count - i);
        if (i < LISTED_GROUPS)
            markup_format(out, "%s <i>%s</i> (%zu)",
                          i == 0                           ? ""
                          : i + 1 < by->groups.names.count ? ","
                                                           : " and",
                          names_at(&by->groups.names, i), by->groups.sizes[i]);
    }
    static const char *const OPTIONS[][2] = {{"option.adjust", "allowing for"},
                                             {"option.within", "compared within each"},
                                             {"option.unit", "with one replicate for each"}};
    for (size_t i = 0; by && i < COUNT_OF(OPTIONS); i++) {
        const char *value = record_value(record, OPTIONS[i][0]);
        if (value && strcmp(value, "none") != 0)
            markup_format(out, ", %s <i>%s</i>", OPTIONS[i][1], value);
    }
    buffer_add(out, by ? "." : "");
}

/* Returns whether any of its sets is mixed. Of many contrasts, only one direction has examples. */
static bool add_contrast(Buffer *out, Analysis *analysis, const Results *groups, size_t contrast)
{
    static const char *const DIRECTIONS[] = {"up", "down", "mixed", "changed"};
    bool *chosen = NEW(bool, groups->count), has_mixed = false,
         is_brief = groups->contrasts.count > FEW_CONTRASTS;
    size_t listed = 0;
    for (size_t way = 0; way < COUNT_OF(DIRECTIONS); way++) {
        for (size_t row = 0; row < groups->count; row++)
            chosen[row] = groups->contrast_of[row] == contrast &&
                          strcmp(results_direction(groups, row), DIRECTIONS[way]) == 0;
        size_t count = count_true(chosen, groups->count);
        if (count == 0)
            continue;
        has_mixed |= strcmp(DIRECTIONS[way], "mixed") == 0;
        bool is_aside = listed++ > 0 && is_brief;
        buffer_add(out, !is_aside ? "<li><b>" : listed == 2 ? "Also " : "and ");
        buffer_printf(out, "<a href=\"#direction=%s", DIRECTIONS[way]);
        if (groups->contrasts.count > 1) {
            buffer_add(out, "&amp;contrast=");
            markup_add_uri(out, names_at(&groups->contrasts, contrast));
        }
        if (is_aside) {
            buffer_printf(out, "\">%zu %s</a>\n", count, DIRECTIONS[way]);
            continue;
        }
        buffer_printf(out, "\">%zu %s</a> ", count, count == 1 ? "is" : "are");
        card_add_direction(out, groups, contrast, DIRECTIONS[way]);
        buffer_add(out, "</b>:");
        add_examples(out, analysis, groups, chosen,
                     groups->contrasts.count > 1 ? NEAREST_SETS : NAMED_SETS);
        buffer_add_char(out, '\n');
    }
    if (listed == 0) {
        buffer_add(out, "<li>There is ");
        card_add_direction(out, groups, contrast, "");
        buffer_add(out, ".\n");
    }
    free(chosen);
    return has_mixed;
}

static void add_comparison(Buffer *out, Analysis *analysis, const Results *groups)
{
    size_t called = count_significant_sets(groups);
    buffer_printf(out, "<p><b>%zu of %zu gene sets differ%s</b> more than other genes do, ", called,
                  groups->sets.count, called == 1 ? "s" : "");
    add_threshold(out, analysis);
    buffer_add_char(out, '.');
    add_design(out, analysis);
    buffer_add(out, "</p>\n<ul>\n");
    bool has_mixed = false;
    for (size_t contrast = 0; contrast < groups->contrasts.count; contrast++)
        has_mixed |= add_contrast(out, analysis, groups, contrast);
    buffer_add(out, "</ul>\n");
    if (has_mixed)
        buffer_add(out,
                   "<p class=\"aside\">In a mixed set, some genes go up and others down.</p>\n");
}

static void add_cautions(Buffer *out, Analysis *analysis)
{
    static const char *const CAUTIONS[][2] = {
        {"contrast", "is a contrast between the set's own genes"},
        {"one-gene", "rests on one gene"},
        {"one-sample", "rests on one sample"}};
    const Results *results = analysis->results;
    size_t listed = 0;
    for (size_t i = 0; i < COUNT_OF(CAUTIONS); i++) {
        size_t count = 0;
        for (size_t k = 0; k < results->significant_count; k++)
            count += card_has_caution(results, results->order[k], CAUTIONS[i][0]);
        if (count)
            markup_format(out,
                          listed++ ? "; in %zu it %s"
                                   : "<p class=\"aside\">In %zu of these sets the activity %s",
                          count, CAUTIONS[i][1]);
    }
    if (listed)
        buffer_printf(out, ". Each says so when opened%s.</p>\n",
                      analysis->sources.level
                          ? ", and the figures show the level, which is a mean of the genes"
                          : "");
}

static void add_roma(Buffer *out, Analysis *analysis, bool is_main)
{
    const Results *results = analysis->results, *comparison = analysis_comparison(analysis);
    buffer_printf(out, "<p>%s<b>%zu of %zu gene sets stand%s out from random sets</b>",
                  is_main ? "" : "Whatever the groups, ", results->significant_count,
                  results->count, results->significant_count == 1 ? "s" : "");
    if (analysis_has_scores(analysis))
        buffer_printf(out, " across %zu samples", analysis_scores(analysis)->columns);
    buffer_add(out, ", ");
    add_threshold(out, analysis);
    buffer_add_char(out, '.');
    if (is_main)
        add_design(out, analysis);
    buffer_add(out, "</p>\n<ul>\n");
    bool *chosen = NEW(bool, results->count), is_named = false;
    for (const RomaClaim *claim = ROMA_CLAIMS; claim->test && results->significant_count; claim++) {
        const ResultsTest *test = results_test(results, claim->test);
        if (!test)
            continue;
        for (size_t row = 0; row < results->count; row++)
            chosen[row] = test->q[row] < results->alpha;
        size_t count = count_true(chosen, results->count);
        buffer_printf(out, "<li><b>%zu %s %s</b>%s%s.", count, count == 1 ? "is" : "are",
                      claim->adjective, count ? ": " : "", count ? claim->meaning : "");
        if (!is_named || count <= LITTLE)
            add_examples(out, analysis, results, chosen, is_main ? NAMED_SETS : NEAREST_SETS);
        is_named |= count > LITTLE;
        buffer_add(out, "</li>\n");
    }
    buffer_add(out, "</ul>\n");
    add_cautions(out, analysis);
    if (comparison && is_main && comparison->has_q)
        buffer_printf(out,
                      "<p>The activity of %zu set%s differs between the samples' groups. That test "
                      "does not compare "
                      "them with random sets, many of which would pass it too.</p>\n",
                      count_significant_sets(comparison),
                      plural(count_significant_sets(comparison)));
    free(chosen);
}

static void add_measurements(Buffer *out, Analysis *analysis, bool *chosen)
{
    const Results *results = analysis->results;
    buffer_add(out, "<ul>\n");
    for (size_t i = 0; i < 2 * analysis->measurements.count; i++) {
        const char *name = names_at(&analysis->measurements, i / 2);
        for (size_t row = 0; row < results->count; row++)
            chosen[row] = results->significant[row] &&
                          results_number(results, row, "q_alone_", name) < results->alpha &&
                          (results_number(results, row, "mean_", name) < 0) == i % 2;
        size_t count = count_true(chosen, results->count);
        markup_format(out, "<li><b>%zu %s %s in <i>%s</i></b> than other genes%s", count,
                      count == 1 ? "is" : "are", i % 2 ? "lower" : "higher", name,
                      count ? ":" : ".");
        add_examples(out, analysis, results, chosen, NEAREST_SETS);
        buffer_add(out, "</li>\n");
    }
    buffer_add(out, "</ul>\n");
}

/* A pattern's words may differ between its sets, so they are those of the one that is named. */
static void add_pattern_table(Buffer *out, const Results *results)
{
    Names patterns = {};
    double *counts = NEW(double, results->significant_count);
    size_t *first = NEW(size_t, results->significant_count);
    for (size_t i = 0; i < results->significant_count; i++) {
        size_t number = names_add(&patterns, text_of(results->patterns[results->order[i]]));
        first[number] = counts[number]-- == 0 ? results->order[i] : first[number];
    }
    Ranked *commonest = order_of(counts, patterns.count);
    buffer_add(out, "<table class=\"counts\"><thead><tr><th>Sets<th class=\"text\">Pattern<th "
                    "class=\"text\">Its leading set<tbody>\n");
    for (const Ranked *at = commonest; at < commonest + patterns.count; at++) {
        const char *name = names_at(&patterns, at->index);
        buffer_printf(out, "<tr><td>%.0f<td class=\"text\"><a href=\"#pattern=", -at->value);
        markup_add_uri(out, name);
        markup_format(out, "\">%s</a><td class=\"text\">", name);
        card_add_link(out, results, first[at->index]);
        markup_format(out, ": %s\n", results->meanings[first[at->index]]);
    }
    buffer_add(out, "</table>\n");
    free(commonest);
    free(counts);
    free(first);
    names_free(&patterns);
}

static void add_mdgsa(Buffer *out, Analysis *analysis)
{
    const Results *results = analysis->results;
    size_t count = analysis->measurements.count, fresh = 0;
    buffer_printf(out, "<p><b>%zu of %zu gene sets %s a pattern</b> against all other genes in",
                  results->significant_count, results->count,
                  results->significant_count == 1 ? "has" : "have");
    for (size_t i = 0; i < count; i++)
        markup_format(out, "%s <i>%s</i>",
                      i == 0          ? ""
                      : i + 1 < count ? ","
                                      : " and",
                      names_at(&analysis->measurements, i));
    buffer_add(out, ", ");
    add_threshold(out, analysis);
    buffer_add_char(out, '.');
    for (size_t row = 0; row < results->count; row++)
        fresh += results->significant[row] && text_is(results_cell(results, row, "new"), "yes");
    if (fresh)
        buffer_printf(out, " No measurement alone would have found %zu of them.", fresh);
    add_design(out, analysis);
    buffer_add(out, "</p>\n");
    if (methods_noise(analysis) == NOISE_NONE)
        buffer_add(out, "<p class=\"caution\">These tests take the genes as independent, and know "
                        "nothing of the samples. "
                        "They describe this ranking only, and do not show that new samples would "
                        "give the same.</p>\n");
    if (results->significant_count == 0)
        return;
    bool *chosen = NEW(bool, results->count);
    if (results_have(results, "q_joint") && count > 1)
        add_measurements(out, analysis, chosen);
    free(chosen);
    add_pattern_table(out, results);
}

static void add_nearest(Buffer *out, Analysis *analysis, const Results *results)
{
    size_t end = size_min(results->significant_count + NEAREST_SETS, results->count);
    for (size_t i = results->significant_count; i < end && results->test_count; i++) {
        buffer_add(out, i == results->significant_count
                            ? " The nearest misses, which may be chance:"
                            : ";");
        buffer_add_char(out, ' ');
        add_set(out, analysis, results, results->order[i]);
        Buffer q = {};
        results_add_q(&q, results, results->order[i],
                      results_best_test(results, results->order[i]));
        markup_format(out, ", %s%s", buffer_string(&q), i + 1 == end ? "." : "");
        buffer_free(&q);
    }
}

static void add_advice(Buffer *out, Analysis *analysis, const Results *results)
{
    const Record *record = &analysis->record;
    buffer_printf(out, "<p>%s",
                  results->significant_count        ? "That is few sets."
                  : results->kind == RESULTS_GROUPS ? "No set differs clearly between the groups."
                                                    : "No set is significant.");
    add_nearest(out, analysis, results);
    buffer_add(out, "</p>\n<p>What to try:</p>\n<ul>\n");
    if (analysis->sources.matrix || analysis_has_scores(analysis))
        buffer_add(out, "<li>Look at <a href=\"#samples\">the samples</a>: an odd one, or a batch, "
                        "can hide a real signal.</li>\n");
    if (analysis->sources.by && !record_value(record, "option.adjust"))
        buffer_add(out, "<li>If the samples are paired or come in batches, name that column with "
                        "<code>--adjust</code>.</li>\n");
    if (results->kind == RESULTS_GROUPS && results->count &&
        text_starts_with(results->contrasts.texts[0], "any("))
        buffer_add(out,
                   "<li>Test the two groups that matter with <code>--contrast B,A</code>.</li>\n");
    if (results->kind == RESULTS_ROMA && !analysis->sources.by)
        buffer_add(out, "<li>If the samples have groups, compare them with <code>--samples</code> "
                        "and <code>--by</code>.</li>\n");
    if (record_value(record, "option.draws") || record_value(record, "option.permute"))
        buffer_add(out, "<li>Leave out <code>--draws</code> or <code>--permute</code>, which limit "
                        "how small a p-value can be.</li>\n");
    buffer_add(
        out, results->sets.count > MANY_SETS
                 ? "<li>Use a smaller collection, chosen beforehand, such as the 50 hallmark sets: "
                   "fewer tests cost less.</li>\n"
                 : "<li>Use a collection that covers more biology, such as Reactome or GO.</li>\n");
    buffer_add(out, "<li>Check under <a href=\"#run\">Commands</a> that most of the sets' genes "
                    "were found in the data.</li>\n</ul>\n");
}

void answer_add(Buffer *out, Analysis *analysis)
{
    const Results *results = analysis->results, *main = analysis_main_results(analysis);
    if (main->kind == RESULTS_GROUPS && main->has_q)
        add_comparison(out, analysis, main);
    if (results->kind == RESULTS_MDGSA && results->patterns)
        add_mdgsa(out, analysis);
    else if (results->kind == RESULTS_ROMA && results->has_q)
        add_roma(out, analysis, main == results);
    else if (!results->has_q)
        buffer_printf(out,
                      "<p class=\"caution\">%zu gene set%s analysed. The table has no q-values, so "
                      "no set can be "
                      "called significant. bh-adjust adds them.</p>\n",
                      results->sets.count, results->sets.count == 1 ? " was" : "s were");
    Buffer odd = {};
    if ((analysis->sources.matrix || analysis_has_scores(analysis)) &&
        figure_describe_odd_samples(&odd, analysis))
        markup_format(out,
                      "<p class=\"caution\">Check <a href=\"#samples\">the samples</a>: %s</p>\n",
                      buffer_string(&odd));
    buffer_free(&odd);
    if (main->has_q && main->count && main->significant_count < size_min(LITTLE, main->count))
        add_advice(out, analysis, main);
}
