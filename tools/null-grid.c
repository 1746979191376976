#include "base/options.h"
#include "base/size_limits.h"
#include "format/extend.h"
#include "roma/significance.h"

typedef struct {
    NullRequest request;
    const char *save;
    bool replace;
} Settings;

static void check_options(const NullRequest *request, bool exact, const char *save)
{
    if (!request->matrix && !request->load.count)
        fail_usage("--matrix FILE is required, unless --load gives saved draws");
    if (exact && request->grid)
        fail_usage("--exact and --grid choose sizes in different ways; give one");
    if (request->sets && !request->matrix)
        fail_usage("--sets needs --matrix, to tell which members were measured");
    if (request->load.count && save)
        fail_usage("--load draws nothing, so there is nothing to --save");
}

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){0};
    NullRequest *request = &settings->request;
    bool exact = false;
    const Option options[] = {
        {"matrix", "FILE", "the matrix that pc1-score read", .input = &request->matrix},
        {"sets", "GMT", "the sets that it read; needed only if they have weights",
         .input = &request->sets},
        {"draws", "N", "random sets of each size (default: 1000)", .count = &request->draws,
         .min = 1, .max = LIMIT_DRAWS},
        {"exact", NULL, "draw every size, in place of a ladder of sizes", .flag = &exact},
        {"grid", "N", "use the nearest of N sizes, as the paper does", .count = &request->grid,
         .min = 1, .max = LIMIT_SET_SIZE},
        {"save", "FILE", "write the draws", .output = &settings->save},
        {"load", "FILE", "use saved draws; repeat it to pool several files",
         .inputs = &request->load},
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
    check_options(request, exact, settings->save);
    request->sizes = exact ? SIZES_EXACT : request->grid ? SIZES_GRID : SIZES_LADDER;
    request->seed = invocation.seed;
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
        buffer_cell_probability(out, verdict->p[s], printing->digits);
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *save = output_open(settings.save);

    /* The matrix comes first, to be read while pc1-score is still at work. */
    Matrix matrix = {0};
    if (settings.request.matrix)
        matrix = matrix_read(settings.request.matrix, MATRIX_COMPLETE);
    Observed observed = observed_read(invocation.input);
    Printing printing = {.digits = invocation.digits};
    Extension extension = {"z_L1\tp_L1\tp_gap\tp_shift", add_cells, &printing, settings.replace};
    extend_check(&observed.table, &extension);

    Significance result = significance_test(&settings.request, &observed, matrix, save);

    printing.verdicts = result.verdicts;
    extend_write(&observed.table, &extension, output);
    output_finish(output);
    message_summary("%zu set%s in and out, against %zu null%s of %zu %sdraws", observed.count,
                    plural(observed.count), result.nulls, plural(result.nulls), result.draws,
                    settings.request.load.count ? "saved " : "");
    free(result.verdicts);
    free((void *)settings.request.load.items);
    observed_free(&observed);
    return EXIT_SUCCESS;
}
