#include "base/limits.h"
#include "base/options.h"
#include "io/extend.h"
#include "roma/significance.h"

enum { DEFAULT_DRAWS = 1000 };
static const double DEFAULT_MIN_P = 1e-6;

typedef struct {
    NullRequest request;
    const char *matrix, *save;
    bool exact, replace;
} Settings;

static void check_options(const Settings *settings)
{
    const NullRequest *request = &settings->request;
    if (!settings->matrix && !request->load.count)
        fail_usage("--matrix FILE is required, unless --load gives saved draws");
    if (request->match != MATCH_NONE && !request->sets)
        fail_usage("--match needs --sets, to know which genes to match");
    if (request->grid && (settings->exact || request->match != MATCH_NONE || request->min_p > 0))
        fail_usage("--grid is the paper's plain procedure; leave out --exact, --match and --min-p");
    if (request->shard.count && request->load.count)
        fail_usage("--shard makes draws and --load merges them; give one");
    if (request->shard.count > request->draws)
        fail_usage("%zu draws cannot be split into %zu shards", request->draws,
                   request->shard.count);
}

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){0};
    NullRequest *request = &settings->request;
    const char *shard = NULL;
    int match = MATCH_NONE;
    const Option options[] = {
        {"matrix", "FILE", "the matrix that pc1-score read", .input = &settings->matrix},
        {"sets", "GMT", "the sets that it read; needed only for weights or --match",
         .input = &request->sets, .needs = "matrix"},
        {"draws", "N", "use exactly N random sets of each size (default: 1000, then on to --min-p)",
         .count = &request->draws, .min = 1, .max = LIMIT_DRAWS},
        {"min-p", "P", "estimate small p-values down to P (default: 1e-6, unless --draws is given)",
         .real = &request->min_p, .min = LEAST_MIN_P, .max = 0.01},
        {"match", "none|mean|variance", "draw genes that are like the set's own in this",
         .choice = &match},
        {"exact", NULL, "draw every size, in place of a ladder of sizes", .flag = &settings->exact},
        {"grid", "N", "use the nearest of N sizes, as the paper does", .count = &request->grid,
         .min = 1, .max = LIMIT_SET_SIZE},
        {"save", "FILE", "write the draws", .output = &settings->save},
        {"load", "FILE", "use saved draws; repeat it to merge shards or pool runs",
         .inputs = &request->load},
        {"shard", "I/N", "make only part I of N of the draws, and write them in place of the table",
         .text = &shard},
        EXTEND_REPLACE_OPTION(&settings->replace),
        {0},
    };
    const Command command = {
        .name = "null-grid",
        .purpose = "Test pc1-score's sets against random sets of the same size and weights.",
        .example = "pc1-score --sets sets.gmt expr.tsv | null-grid --matrix expr.tsv | bh-adjust",
        .options = options,
        .uses = USES_DIGITS | USES_SEED | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    request->sizes = settings->exact ? SIZES_EXACT : request->grid ? SIZES_GRID : SIZES_LADDER;
    request->match = (MatchRule)match;
    request->seed = invocation.seed;
    request->shard = shard_parse(shard);
    if (request->min_p == 0 && !request->draws && !request->grid)
        request->min_p = DEFAULT_MIN_P;
    if (!request->draws)
        request->draws = DEFAULT_DRAWS;
    check_options(settings);
    return invocation;
}

typedef struct {
    const Verdict *verdicts;
    int digits;
} Printing;

static void add_cells(Buffer *out, size_t row, const void *context)
{
    const Printing *printing = context;
    const Verdict *verdict = &printing->verdicts[row];
    buffer_cell_number(out, verdict->z_l1, printing->digits);
    for (size_t s = 0; s < STATISTICS; s++)
        buffer_cell_probability(out, verdict->p[s].p, printing->digits);
    size_t bounds = 0;
    for (Statistic s = 0; s < STATISTICS; s++)
        if (verdict->p[s].is_bound)
            buffer_printf(out, "%c%s", bounds++ ? ',' : '\t', statistic_name(s));
    if (bounds == 0)
        buffer_cell(out, "none");
}

static void summarise(const NullRequest *request, size_t sets, const Significance *result)
{
    Buffer text = {0};
    buffer_printf(&text, "%zu null%s of %zu %sdraws", result->nulls, plural(result->nulls),
                  result->draws, request->load.count ? "saved " : "");
    if (request->shard.count)
        message_summary("%zu set%s in; shard %zu of %zu out, with %s", sets, plural(sets),
                        request->shard.number, request->shard.count, buffer_string(&text));
    else if (result->min_p > 0)
        message_summary("%zu set%s in and out, against %s and their tails down to %g", sets,
                        plural(sets), buffer_string(&text), result->min_p);
    else
        message_summary("%zu set%s in and out, against %s", sets, plural(sets),
                        buffer_string(&text));
    buffer_free(&text);
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    const NullRequest *request = &settings.request;
    Output *output = output_open(invocation.output), *save = output_open(settings.save);

    /* The scores come first: an earlier stage of the pipe may still be writing the matrix. */
    Observed observed = observed_read(invocation.input);
    Printing printing = {.digits = invocation.digits};
    Extension extension = {"z_L1\tp_L1\tp_gap\tp_shift\tbound", add_cells, &printing,
                           settings.replace};
    extend_check(&observed.table, &extension);
    Pool pool = settings.matrix ? pool_read(settings.matrix, observed.model.as_is) : (Pool){0};

    Significance result = significance_test(request, &observed, settings.matrix ? &pool : NULL,
                                            request->shard.count && !save ? output : save);

    printing.verdicts = result.verdicts;
    if (!request->shard.count)
        extend_write(&observed.table, &extension, output);
    output_finish(output);
    summarise(request, observed.count, &result);
    free(result.verdicts);
    free((void *)request->load.items);
    pool_free(&pool);
    observed_free(&observed);
    return EXIT_SUCCESS;
}
