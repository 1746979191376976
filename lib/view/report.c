#include "view/report.h"

#include "view/sections.h"

enum { PAGE_WIDTH = 860, MOST_CHARTS = 6, CARD_DOTS = 400, LISTED_SETS = 6 };

static const unsigned char STYLE[] = {
#embed "report.css" suffix(, 0)
};

static const unsigned char SCRIPT[] = {
#embed "report-data.js" suffix(, )
#embed "report-table.js" suffix(, )
#embed "report-set.js" suffix(, 0)
};

/* The name of an input, as the run had it or as it was given now; nullptr for a pipe. */
static const char *file_name(const Analysis *analysis, const char *key, const char *path)
{
    const char *recorded = record_value(&analysis->record, key);
    path = recorded ? recorded : path;
    return !path || strcmp(path, "-") == 0 || strncmp(path, "/dev/", 5) == 0 ? nullptr
                                                                             : basename(path);
}

static void add_title(Buffer *out, Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    const char *data = file_name(analysis, "option.matrix", sources->matrix);
    const char *sets =
        file_name(analysis, "option.sets", sources->sets.count ? sources->sets.items[0] : nullptr);
    if (!data && !record_value(&analysis->record, "option.matrix"))
        data = file_name(analysis, "option.ranks", sources->ranks);
    if (!data && !record_value(&analysis->record, "option.sets") &&
        !strchr(".", *basename(sources->folder)))
        data = basename(sources->folder);
    const Names *measurements = &analysis->measurements;
    for (size_t i = 0; i < measurements->count; i++)
        buffer_printf(out, "%s%s",
                      i == 0                        ? ""
                      : i + 1 < measurements->count ? ", "
                                                    : " and ",
                      names_at(measurements, i));
    if (data || !measurements->count)
        buffer_printf(out, "%s%s", measurements->count ? " in " : "", data ? data : "Gene sets");
    if (sources->by && !measurements->count)
        buffer_printf(out, " by %s", sources->by);
    if (sets)
        buffer_printf(out, ", with %s%s", sets, sources->sets.count > 1 ? " and other sets" : "");
}

static void add_head(Buffer *out, Analysis *analysis, const char *given_title)
{
    static const char *const METHODS[] = {
        [RESULTS_ROMA] = "ROMA", [RESULTS_MDGSA] = "MD-GSA", [RESULTS_GROUPS] = "set-compare"};
    Buffer own = {};
    add_title(&own, analysis);
    const char *title = given_title ? given_title : buffer_string(&own);
    buffer_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<link rel=\"icon\" href=\"data:,\">\n");
    markup_element(out, "title", title);
    buffer_printf(out, "\n<style>\n%s</style>\n</head>\n<body>\n", (const char *)STYLE);
    markup_format(out, "<header>\n<h1>%s</h1>\n<p class=\"aside\">Gene set analysis by %s</p>\n",
                  title, METHODS[analysis->results->kind]);
    buffer_add(out, "<nav><a href=\"#found\">Answer</a> <a href=\"#leading\">Leading sets</a> "
                    "<a href=\"#all\">All sets</a> ");
    buffer_add(out, analysis->sources.matrix || analysis_has_scores(analysis)
                        ? "<a href=\"#samples\">Samples</a> "
                        : "");
    buffer_add(out,
               "<a href=\"#meaning\">Reading the results</a> <a href=\"#dropped\">Left out</a> "
               "<a href=\"#run\">Commands</a></nav>\n</header>\n<article id=\"opened\" "
               "hidden></article>\n<main>\n");
    buffer_free(&own);
}

static void add_heading(Buffer *out, const char *id, const char *text)
{
    buffer_printf(out, "<h2 id=\"%s\">%s</h2>\n", id, text);
}

/* Drawn for a page and again for a phone. The style sheet shows one. */
static void add_figure(Buffer *out, Figure *figure, Analysis *analysis, FigureOptions options)
{
    options.has_links = true;
    options.one_per_cluster = figure != figure_map;
    buffer_add(out, "<figure class=\"two-widths\">\n");
    figure(out, analysis, options);
    options.width = FIGURE_PHONE_WIDTH;
    options.top = figure == figure_map ? options.top / 2 : options.top;
    figure(out, analysis, options);
    buffer_add(out, "</figure>\n");
}

static void add_top_sets(SetList *sets, const Results *results, size_t most, bool only_significant)
{
    RowList top = results_top(results, NOT_FOUND, SIZE_MAX, true);
    for (const size_t *row = top.rows; row < top.rows + top.count && sets->count < most; row++) {
        bool is_new = results->significant[*row] || !only_significant;
        for (size_t i = 0; is_new && i < sets->count; i++)
            is_new = strcmp(sets->names[i], results_name(results, *row)) != 0;
        if (is_new)
            sets->names[sets->count++] = results_name(results, *row);
    }
    free(top.rows);
}

/* Those that differ between groups come first, but leave a third of the places to those that stand
 * out from random sets. Sets that are not significant fill the list up to `fewest`. */
static SetList leading_sets(Analysis *analysis, size_t fewest, size_t most)
{
    const Results *main = analysis_main_results(analysis);
    SetList sets = {NEW(const char *, most), 0};
    add_top_sets(&sets, main, most - most / 3, true);
    add_top_sets(&sets, analysis->results, most, true);
    add_top_sets(&sets, main, most, true);
    add_top_sets(&sets, main, fewest, false);
    return sets;
}

static void add_overview(Buffer *out, Analysis *analysis)
{
    const Results *results = analysis->results, *main = analysis_main_results(analysis);
    size_t charts = main->contrasts.count;
    FigureOptions options = {.results = main, .top = charts > 1 ? 10 : 20, .width = PAGE_WIDTH};
    for (size_t i = 0; i < charts && charts <= MOST_CHARTS; i++) {
        options.contrast = names_at(&main->contrasts, i);
        add_figure(out, figure_top, analysis, options);
    }
    if (main != results)
        add_figure(out, figure_top, analysis, (FigureOptions){.top = 10, .width = PAGE_WIDTH});
    if (analysis_has_scores(analysis)) {
        bool is_sorted = figure_has_groups(analysis) && analysis_scores(analysis)->columns > 48;
        SetList rows = leading_sets(analysis, 10, 30);
        add_figure(out, figure_heatmap, analysis,
                   (FigureOptions){.sets = rows.names,
                                   .top = rows.count,
                                   .width = PAGE_WIDTH,
                                   .sort_by_group = is_sorted});
        free(rows.names);
    }
    options = (FigureOptions){.top = 6};
    for (size_t i = 0; results->patterns && data_choose_pair(analysis, i, &options); i++)
        add_figure(out, figure_patterns, analysis, options);
    if (main->significant_count > 2 &&
        (analysis_has_members(analysis) || analysis_has_scores(analysis)))
        add_figure(out, figure_map, analysis,
                   (FigureOptions){.results = main, .top = 60, .width = PAGE_WIDTH});
}

static void add_cluster(Buffer *out, const Results *results, size_t row)
{
    size_t count = 0;
    for (const size_t *other = results->order; other < results->order + results->significant_count;
         other++) {
        if (*other == row || row == NOT_FOUND ||
            results->representatives[*other] != results->representatives[row] ||
            ++count > LISTED_SETS)
            continue;
        buffer_add(out, count == 1 ? "<p><b>Similar sets:</b> " : "; ");
        card_add_link(out, results, *other);
    }
    if (count > LISTED_SETS)
        buffer_printf(out, "; and %zu more", count - LISTED_SETS);
    buffer_add(out, count ? "</p>\n" : "");
}

static void add_card_figure(Buffer *out, Figure *figure, Analysis *analysis, FigureOptions options)
{
    buffer_add(out, "<figure>\n");
    figure(out, analysis, options);
    buffer_add(out, "</figure>\n");
}

static void add_card(Buffer *out, Analysis *analysis, const char *set)
{
    const Results *main = analysis_main_results(analysis);
    size_t row = results_find(main, set);
    if (row == NOT_FOUND || !main->significant[row])
        row = results_find(main = analysis->results, set);
    markup_format(out, "<section class=\"card\" id=\"set=%s\">\n", set);
    card_add(out, analysis, set);
    add_cluster(out, main, row);
    buffer_add(out, "<div class=\"figures\">\n");
    FigureOptions options = {set, .top = 8, .most_dots = CARD_DOTS, .width = FIGURE_CARD_WIDTH};
    bool has_scores = analysis_has_scores(analysis) &&
                      names_find(&analysis_scores(analysis)->ids, text_of(set)) != NOT_FOUND;
    if (has_scores && figure_has_groups(analysis))
        add_card_figure(out, figure_groups, analysis, options);
    options.most_dots = 3 * CARD_DOTS;
    if (has_scores && figure_has_cells(analysis))
        add_card_figure(out, figure_cells, analysis, options);
    GeneRows members = analysis_members_of(analysis, set);
    if (members.count && analysis->results->kind == RESULTS_ROMA && analysis->sources.genes &&
        members.rows->score > 0)
        add_card_figure(out, figure_genes, analysis, options);
    for (size_t i = 0; members.count && analysis->ranks && data_choose_pair(analysis, i, &options);
         i++)
        add_card_figure(out, figure_ellipse, analysis, options);
    buffer_add(out, "</div>\n</section>\n");
}

static void add_cards(Buffer *out, Analysis *analysis, size_t most)
{
    const Results *main = analysis_main_results(analysis);
    if (main->kind == RESULTS_MDGSA && !analysis->ranks)
        buffer_add(out, "<p class=\"aside\">gsa-report adds each set's genes and figure when it is "
                        "given --ranks and --sets.</p>\n");
    SetList sets = leading_sets(analysis, most, most);
    for (size_t i = 0; i < sets.count; i++)
        add_card(out, analysis, sets.names[i]);
    free(sets.names);
}

static SetList list_sets(Analysis *analysis)
{
    const Results *results = analysis->results, *main = analysis_main_results(analysis);
    SetList sets = {NEW(const char *, main->sets.count + results->sets.count), 0};
    for (const size_t *row = main->order; row < main->order + main->count; row++)
        if (main->best_row[main->set_of[*row]] == *row)
            sets.names[sets.count++] = results_name(main, *row);
    for (size_t set = 0; set < results->sets.count; set++)
        if (results_find(main, names_at(&results->sets, set)) == NOT_FOUND)
            sets.names[sets.count++] = names_at(&results->sets, set);
    return sets;
}

void report_add(Buffer *out, Analysis *analysis, FigureOptions options)
{
    if (analysis_has_members(analysis))
        analysis_members(analysis);
    analysis_cluster(analysis);
    SetList sets = list_sets(analysis);
    add_head(out, analysis, options.title);
    add_heading(out, "found", "The answer");
    answer_add(out, analysis);
    if (sets.count)
        add_overview(out, analysis);
    if (analysis->sources.matrix || analysis_has_scores(analysis)) {
        add_heading(out, "samples", "The samples");
        add_figure(out, figure_samples, analysis, (FigureOptions){});
    }
    add_heading(out, "leading", "The leading sets");
    add_cards(out, analysis, options.top);
    add_heading(out, "all", "All sets");
    tables_add_results(out, analysis, sets);
    add_heading(out, "meaning", "Reading the results");
    methods_add_meaning(out, analysis);
    if (sets.count && analysis->results->kind == RESULTS_ROMA && analysis->sources.null)
        add_figure(out, figure_null, analysis, (FigureOptions){.top = 6});
    add_heading(out, "dropped", "Sets that were left out");
    tables_add_dropped(out, analysis);
    add_heading(out, "run", "Commands and versions");
    methods_add_run(out, &analysis->record);
    add_heading(out, "cite", "Citations");
    methods_add_citations(out, analysis);
    buffer_add(out, "</main>\n");
    data_add(out, analysis, sets);
    buffer_printf(out, "<script>\n%s</script>\n</body>\n</html>\n", (const char *)SCRIPT);
    free(sets.names);
}
