#include "base/options.h"
#include "view/report.h"

static Invocation read_options(Sources *sources, FigureOptions *request, int argc, char **argv)
{
    const Option options[] = {
        SOURCES_OPTIONS(sources),
        {"top", "N", "sets to show on the page itself; the others open from the table",
         .count = &request->top, .max = REPORT_MOST_CARDS},
        {"title", "TEXT", "the page's heading", .text = &request->title},
        {0},
    };
    const Command command = {
        .name = "gsa-report",
        .operands = "DIR",
        .purpose = "Write one self-contained HTML page on the results of roma or md-gsa in DIR. "
                   "The files that they read add figures.",
        .example = "gsa-report results --samples samples.tsv --by hours > report.html",
        .options = options,
        .uses = USES_THREADS,
        .file_is_optional = true,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (invocation.operand_count == 0)
        fail_usage("name the folder of results; see 'gsa-report --help'");
    return invocation;
}

int main(int argc, char **argv)
{
    Analysis analysis = {};
    FigureOptions request = {.top = 10, .one_per_cluster = true};
    Invocation invocation = read_options(&analysis.sources, &request, argc, argv);
    analysis_open(&analysis, invocation.input, invocation.output);
    const Results *results = analysis_results(&analysis);
    if (results->kind == RESULTS_ROWS)
        fail("%s has neither L1 nor lor_* columns; give the --out folder of roma or md-gsa",
             analysis.sources.scores);
    Output *output = output_open(invocation.output);

    Buffer page = {};
    report_add(&page, &analysis, request);
    size_t bytes = page.length;
    output_write(output, &page);
    output_finish(output);
    results = analysis_main_results(&analysis);
    message_summary("%zu row%s in, %zu significant; %zu kB of HTML out", results->count,
                    plural(results->count), results->significant_count, (bytes + 999) / 1000);

    buffer_free(&page);
    analysis_free(&analysis);
    return EXIT_SUCCESS;
}
