#include "base/limits.h"
#include "base/options.h"
#include "io/extend.h"
#include "roma/significance.h"

constexpr double DEFAULT_MIN_P = 1e-6;

typedef struct {
    NullRequest request;
    const char *matrix, *save;
    bool exact, replace;
} NullSettings;

static void check_options(const NullSettings *settings)
{
    const NullRequest *request = &settings->request;
    if (!settings->matrix && !request->load.count)
        fail_usage("--matrix FILE is required, unless --load gives saved draws");
    if (request->grid && (settings->exact || (request->has_match && request->match != MATCH_NONE) ||
                          request->min_p > 0))
        fail_usage("--grid is the paper's plain procedure; leave out --exact, --match and --min-p");
    if (request->shard.count && request->load.count)
        fail_usage("--shard makes draws and --load merges them; give one");
}

static Invocation read_options(NullSettings *settings, int argc, char **argv)
{
    *settings = (NullSettings){};
    NullRequest *request = &settings->request;
    const char *shard = nullptr, *tests = nullptr;
    int match = -1;
    const Option options[] = {
        {"matrix", "FILE", "the matrix that pc1-score read", .input = &settings->matrix},
        {"sets", "GMT", "the sets that it read; needed only if they have weights; may be repeated",
         .inputs = &request->sets, .needs = "matrix"},
        {"match", "none|mean|variance|both",
         "draw genes that are like the set's own in this (default: both; none with --grid)",
         .choice = &match},
        {"tests", "A,B", "test only these of concordance, L1, gap and shift (default: all)",
         .text = &tests},
        {"draws", "N", "use exactly N random sets (default: as many as each set needs)",
         .count = &request->draws, .min = 1, .max = LIMIT_DRAWS},
        {"min-p", "P", "estimate small p-values down to P (default: 1e-6, unless --draws is given)",
         .real = &request->min_p, .min = LEAST_MIN_P, .max = 0.01},
        {"exact", nullptr, "without matching, draw every size in place of a ladder of sizes",
         .flag = &settings->exact},
        {"grid", "N", "use the nearest of N sizes, as the paper does", .count = &request->grid,
         .min = 1, .max = LIMIT_SET_SIZE},
        {"save", "FILE", "write the null", .output = &settings->save},
        {"load", "FILE", "use a saved null; repeat it to merge shards or pool runs",
         .inputs = &request->load},
        {"shard", "I/N", "make only part I of N of the null, and write it in place of the table",
         .text = &shard},
        EXTEND_REPLACE_OPTION(&settings->replace),
        {0},
    };
    const Command command = {
        .name = "null-grid",
        .purpose =
            "Test pc1-score's sets against random sets of like genes, with the same weights.",
        .example = "pc1-score --sets sets.gmt expr.tsv | null-grid --matrix expr.tsv | bh-adjust",
        .options = options,
        .uses = USES_DIGITS | USES_SEED | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    request->sizes = settings->exact ? SIZES_EXACT : request->grid ? SIZES_GRID : SIZES_LADDER;
    request->has_match = match >= 0;
    request->match = request->has_match ? (MatchRule)match
                     : request->grid    ? MATCH_NONE
                                        : MATCH_BOTH;
    if (tests && !(request->tests = tests_parse(text_of(tests))))
        fail_usage("--tests takes concordance, L1, gap and shift, between commas, not '%s'", tests);
    request->seed = invocation.seed;
    request->shard = shard_parse(shard);
    if (request->min_p == 0 && !request->draws && !request->grid)
        request->min_p = DEFAULT_MIN_P;
    check_options(settings);
    return invocation;
}

/* The added columns, which are there if their statistic is tested. */
typedef enum { COLUMN_Z, COLUMN_P, COLUMN_BOUND } AddedKind;
static const struct {
    AddedKind kind;
    Statistic statistic;
} ADDED[] = {
    {COLUMN_Z, STATISTIC_L1},         {COLUMN_P, STATISTIC_L1}, {COLUMN_P, STATISTIC_GAP},
    {COLUMN_P, STATISTIC_SHIFT},      {COLUMN_BOUND},           {COLUMN_Z, STATISTIC_CONCORDANCE},
    {COLUMN_P, STATISTIC_CONCORDANCE}};

static void add_names(Buffer *out, Tests tests)
{
    for (size_t i = 0; i < COUNT_OF(ADDED); i++)
        if (ADDED[i].kind == COLUMN_BOUND)
            buffer_cell(out, "bound");
        else if (tests & test_of(ADDED[i].statistic))
            buffer_printf(out, "\t%c_%s", ADDED[i].kind == COLUMN_Z ? 'z' : 'p',
                          statistic_name(ADDED[i].statistic));
}

typedef struct {
    const Significance *result;
    int digits;
} VerdictPrinting;

static void add_bounds(Buffer *out, const Verdict *verdict, Tests tests)
{
    size_t bounds = 0;
    for (Statistic s = 0; s < STATISTICS; s++)
        if (verdict->p[s].is_bound && tests & test_of(s))
            buffer_printf(out, "%c%s", bounds++ ? ',' : '\t', statistic_name(s));
    if (bounds == 0)
        buffer_cell(out, "none");
}

static void add_cells(Buffer *out, size_t row, const void *context)
{
    const VerdictPrinting *printing = context;
    const Verdict *verdict = &printing->result->verdicts[row];
    Tests tests = printing->result->model.tests;
    for (size_t i = 0; i < COUNT_OF(ADDED); i++) {
        Statistic s = ADDED[i].statistic;
        if (ADDED[i].kind == COLUMN_BOUND)
            add_bounds(out, verdict, tests);
        else if (tests & test_of(s) && ADDED[i].kind == COLUMN_Z)
            buffer_cell_number(out, verdict->z[s], printing->digits);
        else if (tests & test_of(s))
            buffer_cell_probability(out, verdict->p[s].p, printing->digits);
    }
}

static void summarise(const NullRequest *request, size_t sets, const Significance *result)
{
    static const char *const MATCHED[] = {"", "mean", "variance", "mean and variance"};
    const Model *model = &result->model;
    const char *saved = request->load.count ? "saved " : "";
    Buffer text = {};
    if (model->match == MATCH_NONE)
        buffer_printf(&text, "%zu unmatched null%s of %zu %sdraws", result->nulls,
                      plural(result->nulls), result->draws, saved);
    else if (model->min_p > 0)
        buffer_printf(&text, "%sdraws matched by %s", saved, MATCHED[model->match]);
    else
        buffer_printf(&text, "%zu %sdraws matched by %s", result->draws, saved,
                      MATCHED[model->match]);
    if (request->shard.count)
        message_summary("%zu set%s in; shard %zu of %zu out, with %s", sets, plural(sets),
                        request->shard.number, request->shard.count, buffer_string(&text));
    else if (model->min_p > 0)
        message_summary("%zu set%s in and out, against %s, with p down to %g", sets, plural(sets),
                        buffer_string(&text), model->min_p);
    else
        message_summary("%zu set%s in and out, against %s", sets, plural(sets),
                        buffer_string(&text));
    buffer_free(&text);
}

/* These depend on each other, and on any null that was loaded. */
static void record_defaults(const Model *model)
{
    static const char *const MATCHES[] = {"none", "mean", "variance", "both"};
    options_record("null-grid", "match", MATCHES[model->match]);
    Buffer value = {};
    for (Statistic s = 0; s < STATISTICS; s++)
        if (model->tests & test_of(s))
            buffer_printf(&value, "%s%s", value.length ? "," : "", statistic_name(s));
    options_record("null-grid", "tests", buffer_string(&value));
    value.length = 0;
    if (model->min_p > 0)
        buffer_printf(&value, "%.15g", model->min_p);
    options_record("null-grid", "min-p", buffer_string(&value));
    buffer_free(&value);
}

int main(int argc, char **argv)
{
    NullSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    const NullRequest *request = &settings.request;
    Output *output = output_open(invocation.output), *save = output_open(settings.save);

    /* The scores come first: an earlier stage of the pipe may still be writing the matrix. */
    Observed observed = observed_read(invocation.input);
    Significance result;
    Buffer names = {};
    add_names(&names, request->tests ? request->tests : observed.tests);
    Extension extension = {buffer_string(&names) + 1, add_cells,
                           &(VerdictPrinting){&result, invocation.digits}, settings.replace};
    extend_check(&observed.table, &extension);
    Pool pool = settings.matrix ? pool_read(settings.matrix, observed.model.as_is) : (Pool){};

    result = significance_test(request, &observed, settings.matrix ? &pool : nullptr,
                               request->shard.count && !save ? output : save);

    record_defaults(&result.model);

    /* A saved null may hold fewer tests. */
    names.length = 0;
    add_names(&names, result.model.tests);
    extension.names = buffer_string(&names) + 1;
    if (!request->shard.count)
        extend_write(&observed.table, &extension, output);
    output_finish(output);
    summarise(request, observed.count, &result);
    buffer_free(&names);
    free(result.verdicts);
    free((void *)request->load.items);
    free((void *)request->sets.items);
    pool_free(&pool);
    observed_free(&observed);
    return EXIT_SUCCESS;
}
