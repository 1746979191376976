#include "view/report.h"

#include "view/sections.h"

/* report.css and report.js, which assets.mk compiles in. */
extern const unsigned char report_css[], report_js[];

static void add_head(Buffer *out, const char *title)
{
    buffer_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<link rel=\"icon\" href=\"data:,\">\n");
    markup_element(out, "title", title);
    buffer_printf(out, "\n<style>\n%s</style>\n</head>\n<body>\n", (const char *)report_css);
    markup_element(out, "h1", title);
    buffer_add(out, "\n<nav><a href=\"#found\">Results</a> <a href=\"#leading\">Leading sets</a> "
                    "<a href=\"#all\">All sets</a> <a href=\"#meaning\">Reading the p-values</a> "
                    "<a href=\"#dropped\">Left out</a> <a href=\"#run\">Commands</a> "
                    "<a href=\"#cite\">Citations</a></nav>\n");
}

static void add_heading(Buffer *out, const char *id, const char *text)
{
    buffer_printf(out, "<h2 id=\"%s\">%s</h2>\n", id, text);
}

static void add_overview(Buffer *out, Analysis *analysis)
{
    const Results *results = analysis_results(analysis);
    const Sources *sources = &analysis->sources;
    if (results->count == 0)
        return;
    FigureOptions options = {.top = 20, .one_per_cluster = true};
    report_add_figure(out, figure_top, analysis, options, NULL);
    if (results->kind == RESULTS_ROMA && sources->activity) {
        options.top = 30;
        options.sort_by_group =
            report_can_group(analysis) && analysis_activity(analysis)->columns > 48;
        report_add_figure(out, figure_heatmap, analysis, options,
                          "Sets whose rows look alike may be showing one process.");
    }
    options.top = 6;
    if (results->kind == RESULTS_ROMA && sources->null)
        report_add_figure(out, figure_null, analysis, options,
                          "Small sets have a high L1 by chance, so each set is judged against "
                          "random sets of its own size.");
    if (results->patterns)
        report_add_figure(out, figure_patterns, analysis, options,
                          "A log odds ratio above 0 says that the higher a gene's measurement, the "
                          "likelier it is to be in the set.");
}

/* The values under one key of run.tsv, a line each. */
static void add_entries(Buffer *out, const Record *run, const char *key, const char *heading)
{
    bool is_open = false;
    for (const RecordRow *entry = run->rows; entry < run->rows + run->count; entry++) {
        if (strcmp(entry->key, key) != 0)
            continue;
        if (!is_open)
            buffer_printf(out, "<h3>%s</h3>\n<pre>", heading);
        is_open = true;
        Buffer line = {0};
        record_add_without_folders(&line, run, entry->value);
        markup_add(out, buffer_text(&line));
        buffer_free(&line);
        buffer_add_char(out, '\n');
    }
    buffer_add(out, is_open ? "</pre>\n" : "");
}

static void add_run(Buffer *out, const Record *run)
{
    if (run->count == 0)
        buffer_add(out, "<p>The folder has no run.tsv, so the commands are not known.</p>\n");
    add_entries(out, run, "invocation", "The command");
    add_entries(out, run, "command", "What it ran");
    add_entries(out, run, "message", "What the tools said");
    add_entries(out, run, "version", "Version");
    buffer_add(out,
               "<p>This page was written by gsa-report, of gsatools " GSATOOLS_VERSION ".</p>\n");
}

void report_add(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const Results *results = analysis_results(analysis);
    add_head(out,
             figure_title(options, results->kind == RESULTS_ROMA ? "Gene set activity, by ROMA"
                                                                 : "Gene set patterns, by MD-GSA"));
    add_heading(out, "found", "What was found");
    report_add_findings(out, analysis);
    add_overview(out, analysis);
    add_heading(out, "leading", "The leading sets");
    RowList top_rows = results_top(results, options.top, options.one_per_cluster);
    report_add_cards(out, analysis, top_rows);
    free(top_rows.rows);
    add_heading(out, "all", "All sets");
    report_add_results(out, analysis);
    add_heading(out, "meaning", "What a p-value does and does not mean here");
    report_add_meaning(out, analysis);
    add_heading(out, "dropped", "What was dropped, and why");
    report_add_dropped(out, analysis->sources.dropped);
    add_heading(out, "run", "Commands and versions");
    add_run(out, &analysis->record);
    add_heading(out, "cite", "Citations");
    report_add_citations(out, analysis);
    buffer_printf(out, "<script>\n%s</script>\n</body>\n</html>\n", (const char *)report_js);
}
