/* One set in words: the same text for the leading sets and for any set that is opened. */
#include "view/sections.h"

#include <ctype.h>
#include <math.h>

enum { MOST_CONTRASTS = 3, MOST_OUTLIERS = 10, LONGEST_DESCRIPTION_EMS = 300 };

const RomaClaim ROMA_CLAIMS[] = {
    {"concordance", "concordant", "the genes rise and fall together more than random genes do"},
    {"L1", "overdispersed", "one pattern explains more of the genes' variance than in random sets"},
    {"gap", "coordinated", "the main pattern stands further above the next than in random sets"},
    {"shift", "shifted", "the genes move mostly one way along their main pattern"},
    {0},
};

void card_add_link(Buffer *out, const Results *results, size_t row)
{
    svg_open_link(out, results_name(results, row));
    markup_format(out, "%s</a>", results->labels[row]);
}

static bool is_group(const Results *comparison, Text name)
{
    Buffer column = {};
    buffer_add(&column, "mean_");
    buffer_add_text(&column, name);
    bool is_found = names_find(&comparison->columns, buffer_text(&column)) != NOT_FOUND;
    buffer_free(&column);
    return is_found;
}

void card_add_direction(Buffer *out, const Results *comparison, size_t contrast,
                        const char *direction)
{
    static const char *const DIRECTIONS[] = {"up", "down", "mixed", "changed", "", nullptr};
    static const char *const BETWEEN[] = {"up in", "down in", "mixed in", "", "no clear change in"};
    static const char *const ALONG[] = {"rising with", "falling with", "mixed along",
                                        "changing with", "no clear change with"};
    size_t way = text_find_word(text_of(direction), DIRECTIONS);
    Text name = comparison->contrasts.texts[contrast], other = {};
    const char *words = BETWEEN[way];
    if (text_starts_with(name, "trend(") || text_starts_with(name, "any(")) {
        words = ALONG[way];
        name = text_between(strchr(name.start, '(') + 1, text_end(name) - 1);
    }
    for (const char *dash = name.start;
         words == BETWEEN[way] && !other.start && (dash = strchr(dash, '-')); dash++)
        if (is_group(comparison, text_between(name.start, dash)) &&
            (is_group(comparison, text_of(dash + 1)) || strcmp(dash + 1, "rest") == 0)) {
            other = text_of(is_group(comparison, text_of(dash + 1)) ? dash + 1 : "the rest");
            name = text_between(name.start, dash);
        }
    buffer_printf(out, "%s <i>", words);
    markup_add(out, name);
    if (other.start)
        markup_format(out, "</i> against <i>%s", other.start);
    buffer_add(out, "</i>");
}

static void add_q(Buffer *out, const Results *results, size_t row, const ResultsTest *test)
{
    Buffer text = {};
    results_add_q(&text, results, row, test);
    markup_add(out, buffer_text(&text));
    buffer_free(&text);
}

/* Begins the next claim of the verdict, and counts it. */
static void start_claim(Buffer *out, size_t *claims)
{
    buffer_add(out, (*claims)++ ? "; " : "");
}

static void add_claims(Buffer *out, Analysis *analysis, const char *set, size_t *claims)
{
    const Results *groups = analysis_main_results(analysis), *results = analysis->results;
    size_t unlisted = 0;
    for (size_t row = groups->kind == RESULTS_GROUPS ? results_find(groups, set) : NOT_FOUND;
         row != NOT_FOUND && groups->significant[row]; row = groups->next_row[row]) {
        if (*claims == MOST_CONTRASTS) {
            unlisted++;
            continue;
        }
        start_claim(out, claims);
        card_add_direction(out, groups, groups->contrast_of[row], results_direction(groups, row));
        buffer_add(out, " (");
        add_q(out, groups, row, groups->tests);
        buffer_add_char(out, ')');
    }
    if (unlisted)
        buffer_printf(out, "; different in %zu more contrast%s", unlisted, plural(unlisted));
    size_t row = results_find(results, set);
    if (row == NOT_FOUND || !results->significant[row] || results->kind == RESULTS_GROUPS)
        return;
    if (results->patterns) {
        start_claim(out, claims);
        markup_format(out, "pattern %s: %s", results->patterns[row], results->meanings[row]);
    }
    for (const RomaClaim *claim = ROMA_CLAIMS; !results->patterns && claim->test; claim++) {
        const ResultsTest *test = results_test(results, claim->test);
        if (!test || !(test->q[row] < results->alpha))
            continue;
        start_claim(out, claims);
        markup_format(out, "%s (", claim->adjective);
        add_q(out, results, row, test);
        buffer_add_char(out, ')');
    }
}

static void add_verdict(Buffer *out, Analysis *analysis, const char *set)
{
    buffer_add(out, "<p class=\"verdict\">");
    size_t start = out->length, claims = 0;
    add_claims(out, analysis, set, &claims);
    if (claims == 0)
        buffer_add(out, analysis->results->has_q || analysis->results->patterns ? "not significant"
                                                                                : "not tested");
    out->bytes[start] = (char)toupper((unsigned char)out->bytes[start]);
    buffer_add(out, ".</p>\n");
}

static void add_groups(Buffer *out, Analysis *analysis, const char *set)
{
    const Results *groups = analysis_comparison(analysis);
    size_t row = results_find(groups, set);
    if (row == NOT_FOUND)
        return;
    GroupMean high = analysis_highest_group(analysis, set, 1),
              low = analysis_highest_group(analysis, set, -1);
    buffer_add(out, "<p>");
    if (high.group)
        markup_format(out,
                      "Its mean %s is highest in <i>%s</i> (%g) and lowest in <i>%s</i> (%g). ",
                      groups->kind == RESULTS_GROUPS ? "level" : "activity", high.group, high.mean,
                      low.group, low.mean);
    if (groups->kind != RESULTS_GROUPS || !groups->significant[row]) {
        buffer_add(out, groups->kind == RESULTS_GROUPS ? "Between the groups, "
                                                       : "For its activity between the groups, ");
        add_q(out, groups, row, groups->tests);
        buffer_add(out, groups->contrasts.count > 1 ? " at best." : ".");
    } else if (strcmp(results_direction(groups, row), "mixed") == 0) {
        buffer_add(out,
                   "Its genes change, but not all one way, so its level shows only part of that.");
    }
    buffer_add(out, "</p>\n");
}

static void add_statistics(Buffer *out, const Results *results, size_t row)
{
    bool is_mdgsa = results->kind == RESULTS_MDGSA;
    buffer_add(out, "<p class=\"aside\">");
    for (const ResultsTest *test = results->tests; test < results->tests + results->test_count;
         test++) {
        bool is_alone = is_mdgsa && text_starts_with(text_of(test->name), "alone_");
        const char *name = is_alone ? test->name + strlen("alone_") : test->name;
        double effect = results_number(results, row,
                                       is_alone   ? "mean_"
                                       : is_mdgsa ? "lor_"
                                                  : "",
                                       name);
        if (!isnan(effect))
            markup_format(out, "%s<i>%s</i> = %g, ",
                          is_alone   ? "Mean of "
                          : is_mdgsa ? "Log odds ratio for "
                                     : "",
                          name, effect);
        else if (is_mdgsa && strcmp(name, "joint") == 0)
            buffer_add(out, "All terms together, ");
        else
            continue;
        add_q(out, results, row, test);
        buffer_add(out, ". ");
    }
    if (text_is(results_cell(results, row, "new"), "yes"))
        buffer_add(out, "No single measurement would have found it.");
    buffer_add(out, "</p>\n");
}

bool card_has_caution(const Results *results, size_t row, const char *caution)
{
    if (!results_have(results, "caution")) /* 0.1.1's tables tell only of a contrast */
        return strcmp(caution, "contrast") == 0 &&
               results_number(results, row, "", "agreement") < 0.5;
    for (Text rest = results_cell(results, row, "caution"), word; text_split(&rest, ',', &word);)
        if (text_is(word, caution))
            return true;
    return false;
}

static void add_cautions(Buffer *out, const Analysis *analysis, size_t row)
{
    const Results *results = analysis->results;
    Buffer text = {};
    if (card_has_caution(results, row, "contrast"))
        buffer_add(&text, "Its activity is a contrast within the set: some members rise as others "
                          "fall, so high does not mean on. ");
    if (card_has_caution(results, row, "one-gene")) {
        buffer_add(&text, "Its activity rests on one gene, ");
        markup_add(&text, results_cell(results, row, "top_gene"));
        buffer_printf(&text, ", which has %.0f%% of it. ",
                      100 * results_number(results, row, "", "top_share"));
    }
    if (card_has_caution(results, row, "one-sample")) {
        buffer_add(&text, "Its activity rests on one sample, ");
        markup_add(&text, results_cell(results, row, "top_sample"));
        buffer_add(&text, ". ");
    }
    if (text.length)
        buffer_printf(out, "<p class=\"caution\">%s%s</p>\n", buffer_string(&text),
                      analysis->sources.level ? "Go by its level, as the figures do." : "");
    buffer_free(&text);
}

/* The page's script makes a link of each <var>. */
static void add_genes(Buffer *out, Analysis *analysis, const char *set)
{
    GeneRows members = analysis_members_of(analysis, set);
    Text leading = analysis_leading_genes(analysis, set);
    Buffer lists[2] = {};
    size_t outliers = 0;
    for (Text rest = leading, name; leading.length && text_split(&rest, ',', &name);) {
        buffer_add(&lists[0], " <var>");
        markup_add(&lists[0], name);
        buffer_add(&lists[0], "</var>");
    }
    for (const GeneRow *row = members.rows; row < members.rows + members.count; row++)
        if (row->outlier ? outliers++ < MOST_OUTLIERS : row->is_driver && !leading.length)
            markup_format(&lists[row->outlier], " <var>%s</var>%s",
                          names_at(&analysis->members->genes, row->gene),
                          !row->outlier && row->pc1 < 0 ? "\u2193" : "");
    const Results *main = analysis_main_results(analysis);
    if (leading.length && main->contrasts.count > 1)
        markup_format(&lists[0], " <small>(for %s)</small>",
                      names_at(&main->contrasts, main->contrast_of[results_find(main, set)]));
    if (lists[0].length)
        buffer_printf(
            out, "<p class=\"genes\"><b>Leading genes%s:</b>%s%s</p>\n",
            !leading.length && analysis->results->kind == RESULTS_ROMA ? " of its activity" : "",
            buffer_string(&lists[0]),
            strstr(buffer_string(&lists[0]), "</var>\u2193")
                ? " <small>(\u2193 falls as it rises)</small>"
                : "");
    if (outliers > MOST_OUTLIERS)
        buffer_printf(&lists[1], " and %zu more", outliers - MOST_OUTLIERS);
    if (outliers)
        buffer_printf(out, "<p class=\"genes aside\">Outliers, left out of the activity:%s</p>\n",
                      buffer_string(&lists[1]));
    buffer_free(&lists[0]);
    buffer_free(&lists[1]);
}

void card_add(Buffer *out, Analysis *analysis, const char *set)
{
    const Results *results = analysis->results, *named = results;
    size_t row = results_find(results, set), named_row = row;
    if (row == NOT_FOUND)
        named_row = results_find(named = analysis_main_results(analysis), set);
    markup_format(out, "<h3>%s", named->labels[named_row]);
    if (results_have(named, "n"))
        buffer_printf(out, " <small>%.0f genes</small>", results_number(named, named_row, "", "n"));
    buffer_add(out, "</h3>\n");
    Text about = results_description(named, named_row);
    if (about.length) {
        buffer_add(out, "<p class=\"aside\">");
        markup_add_within(out, about, LONGEST_DESCRIPTION_EMS);
        buffer_add(out, "</p>\n");
    }
    add_verdict(out, analysis, set);
    add_groups(out, analysis, set);
    if (row != NOT_FOUND && results->kind == RESULTS_ROMA)
        add_cautions(out, analysis, row);
    add_genes(out, analysis, set);
    if (row != NOT_FOUND && results->kind != RESULTS_GROUPS)
        add_statistics(out, results, row);
}
