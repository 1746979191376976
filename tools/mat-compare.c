#include "io/replicates.h"
#include "io/scale.h"
#include "io/shares.h"
#include "io/table.h"
#include "stats/permute.h"

#include <math.h>

enum { MOST_SHUFFLES = 100000, FEW_LABELLINGS = 100 };

/* 16 GB of statistics, which are all held until the rows can be written. */
constexpr double MOST_STATISTICS = 2e9;

typedef struct {
    DesignOptions design;
    const char *noise;
    size_t shuffles;
    bool skip_constant, allow_counts;
} CompareSettings;

static Invocation read_options(CompareSettings *settings, int argc, char **argv)
{
    *settings = (CompareSettings){.design.test = TEST_MODERATED};
    DesignOptions *design = &settings->design;
    const Option options[] = {
        DESIGN_OPTIONS(design),
        {"test", "moderated|welch|ks|wilcoxon", "the test of the groups", .choice = &design->test},
        {"signed", nullptr, "give a stat whose sign is the direction, whatever the test",
         .flag = &design->needs_sign},
        {"skip-constant", nullptr,
         "give NA to rows that do not vary, and leave them out of the prior",
         .flag = &settings->skip_constant},
        {"noise", "FILE", "write each sample's share of each row's noise, for logit-gsa",
         .output = &settings->noise},
        {"permute", "N", "write instead a matrix of the stat and N more, under shuffled labels",
         .count = &settings->shuffles, .min = 1, .max = MOST_SHUFFLES},
        SCALE_ALLOW_OPTION(&settings->allow_counts),
        {0},
    };
    const Command command = {
        .name = "mat-compare",
        .purpose = "Test every row of a matrix for a difference between groups of samples, or for "
                   "a trend.",
        .example = "mat-compare --samples samples.tsv --by hours --contrast T24,T0 expr.tsv |\n"
                   "    bh-adjust > tests.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_SEED | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (settings->noise && design->test != TEST_MODERATED)
        fail_usage("only --test moderated can tell the noise; use it, or drop --noise");
    if (settings->shuffles && (design->each || design->contrasts.count > 1))
        fail_usage("--permute takes one contrast at a time; runs with one --seed share their "
                   "shuffles");
    if (settings->skip_constant && (settings->shuffles || design->test != TEST_MODERATED))
        fail_usage("--skip-constant is for --test moderated without --permute; drop it");
    design->needs_sign |= settings->noise != nullptr;
    design->is_shuffled = settings->shuffles;
    return invocation;
}

static void check_shuffles(const Design *design, size_t rows, size_t shuffles)
{
    if ((double)rows * (double)shuffles > MOST_STATISTICS)
        fail_usage("%zu shuffles of %zu rows are more than the limit of %.0f statistics; lower "
                   "--permute",
                   shuffles, rows, MOST_STATISTICS);
    double labellings = shuffle_labellings(design);
    if (labellings == 1)
        fail("no label can be shuffled among samples that are alike in all of --adjust; adjust for "
             "fewer columns, or name quantities with --numeric");
    if (labellings < FEW_LABELLINGS)
        message_warning("these samples can be labelled in only %.0f ways, so the shuffles repeat "
                        "and cannot show much",
                        labellings);
}

typedef struct {
    const Text *ids;
    const PlannedTest *test;
    const Outcome *outcomes;
    double *means, *shuffled;
    size_t shuffles;
    int digits;
    char **mean_cells; /* by row, with several contrasts */
} TestedRows;

static void add_row(Buffer *out, size_t row, const void *context)
{
    const TestedRows *rows = context;
    const Outcome *outcome = &rows->outcomes[row];
    size_t groups = rows->test->design.groups;
    int digits = rows->digits;
    buffer_add_text(out, rows->ids[row]);
    if (rows->shuffles) {
        buffer_cell_number(out, outcome->stat, digits);
        buffer_cell_numbers(out, rows->shuffled + row * rows->shuffles, rows->shuffles, digits);
    } else {
        if (rows->mean_cells)
            table_add_repeated(out, &rows->mean_cells[row], rows->means + row * groups, groups,
                               digits);
        else
            buffer_cell_numbers(out, rows->means + row * groups, groups, digits);
        buffer_cell_number(out, outcome->effect, digits);
        buffer_cell_number(out, outcome->stat, digits);
        buffer_cell_probability(out, outcome->p, digits);
        buffer_cell(out, rows->test->contrast.label);
    }
    buffer_add_char(out, '\n');
}

static void write_header(const char *corner, const Experiment *experiment, size_t shuffles,
                         Output *output)
{
    Buffer header = {};
    buffer_add(&header, corner);
    if (!shuffles)
        experiment_add_mean_headings(&header, experiment);
    buffer_add(&header, shuffles ? "\tstat" : "\teffect\tstat\tp\tcontrast");
    for (size_t i = 0; i < shuffles; i++)
        buffer_printf(&header, "\tperm%zu", i + 1);
    buffer_add_char(&header, '\n');
    output_write(output, &header);
    buffer_free(&header);
}

static void summarise(Experiment *experiment, const Comparison *comparisons, const Matrix *matrix,
                      size_t shuffles)
{
    static const char *const TESTS[][2] = {{"moderated F", "moderated t"},
                                           {"Welch's F", "Welch's t"},
                                           {"", "Kolmogorov-Smirnov test"},
                                           {"Kruskal-Wallis test", "Wilcoxon test"}};
    const Design *design = &experiment->tests->design;
    size_t untested = 0, rows = matrix->rows;
    for (size_t c = 0; c < experiment->count; c++)
        for (size_t row = 0; row < rows; row++)
            untested += isnan(comparisons[c].outcomes[row].p) != 0;
    if (comparisons->prior.mostly_zero)
        message_warning("%s: over half of the rows have no variance within groups, which makes "
                        "the moderation unreliable; remove the constant rows",
                        matrix->file);
    if (shuffles)
        buffer_printf(&experiment->description, "; %zu shuffle%s", shuffles, plural(shuffles));
    message_summary("%zu row%s x %zu samples; %s of %s; %zu constant, %zu with no p", rows,
                    plural(rows), experiment->samples.count,
                    TESTS[design->test][design->contrast != nullptr],
                    buffer_string(&experiment->description), comparisons->constant, untested);
}

int main(int argc, char **argv)
{
    CompareSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *noise = output_open(settings.noise);
    Matrix matrix = matrix_read(invocation.input, MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE);
    if (!settings.allow_counts)
        scale_require_logs(&matrix);
    Experiment experiment = experiment_plan(&settings.design, &matrix);
    const Design *first = &experiment.tests->design;
    if (settings.shuffles)
        check_shuffles(first, matrix.rows, settings.shuffles);

    Replicates replicates = replicates_of(&experiment, &matrix);
    Comparison *comparisons = NEW(Comparison, experiment.count);
    /* The groups' means are the same for every contrast. */
    for (size_t c = 0; c < experiment.count; c++)
        comparisons[c] = replicates_compare(&replicates, &experiment.tests[c].design,
                                            (CompareOptions){settings.skip_constant,
                                                             .noise_columns = noise ? SIZE_MAX : 0,
                                                             .skip_means = c > 0});
    TestedRows rows = {matrix.row_ids, .means = comparisons->means, .shuffles = settings.shuffles,
                       .digits = invocation.digits,
                       .mean_cells = experiment.count > 1 ? NEW(char *, matrix.rows) : nullptr};
    RowSource source = replicates_rows(&replicates);
    if (settings.shuffles)
        rows.shuffled = permute_rows(
            first, &source, (Shuffles){settings.shuffles, invocation.seed, message_progress});

    if (noise)
        shares_write(&experiment, comparisons, &matrix, shares_are_binary(settings.noise), noise);
    write_header(matrix.corner, &experiment, settings.shuffles, output);
    for (size_t c = 0; c < experiment.count; c++) {
        rows.test = &experiment.tests[c];
        rows.outcomes = comparisons[c].outcomes;
        output_rows(output, matrix.rows, add_row, &rows);
    }
    output_finish(output);
    summarise(&experiment, comparisons, &matrix, settings.shuffles);

    for (size_t c = 0; c < experiment.count; c++)
        compare_free(&comparisons[c]);
    free(comparisons);
    for (size_t row = 0; rows.mean_cells && row < matrix.rows; row++)
        free(rows.mean_cells[row]);
    free((void *)rows.mean_cells);
    free(rows.shuffled);
    free((void *)settings.design.contrasts.items);
    replicates_free(&replicates);
    experiment_free(&experiment);
    matrix_free(&matrix);
    return EXIT_SUCCESS;
}
