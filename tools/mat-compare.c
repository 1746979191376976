#include "base/options.h"
#include "io/experiment.h"
#include "io/scale.h"
#include "stats/compare.h"
#include "stats/permute.h"
#include "stats/shuffle.h"

#include <math.h>

enum { MOST_SHUFFLES = 100000, FEW_LABELLINGS = 100 };

/* 16 GB of statistics, which are all held until the rows can be written. */
static const double MOST_STATISTICS = 2e9;

typedef struct {
    const char *samples;
    Question question;
    size_t shuffles;
    bool allow_counts;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.question.test = TEST_MODERATED};
    Question *question = &settings->question;
    const Option options[] = {
        {"samples", "FILE", "the sample sheet", .input = &settings->samples, .required = true},
        {"by", "COLUMN", "the sheet's column of groups, or of numbers for a trend",
         .text = &question->by, .required = true},
        {"contrast", "B,A", "test group B minus group A", .text = &question->contrast},
        {"test", "moderated|welch|ks|wilcoxon", "the test of the groups",
         .choice = &question->test},
        {"adjust", "A,B", "allow for these columns: batches, pairs or covariates",
         .text = &question->adjust},
        {"factors", "A,B", "take the numbers in these columns as names of groups",
         .text = &question->factors},
        {"numeric", "A,B", "take the numbers in these columns as quantities",
         .text = &question->numeric},
        {"signed", NULL, "give a stat whose sign is the direction, whatever the test",
         .flag = &question->needs_sign},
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
    if (question->adjust && question->test != TEST_MODERATED)
        fail_usage("only --test moderated can allow for other columns; use it, or drop --adjust");
    return invocation;
}

static void fetch_row(const void *source, size_t row, const Design *design, double *values)
{
    const double *all = matrix_expand(source, row);
    for (size_t i = 0; i < design->count; i++)
        values[i] = all[design->samples[i]];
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
    Comparison comparison;
    size_t groups;
    double *shuffled;
    size_t shuffles;
    int digits;
} Results;

static void add_row(Buffer *out, size_t row, const void *context)
{
    const Results *results = context;
    const Outcome *outcome = &results->comparison.outcomes[row];
    int digits = results->digits;
    buffer_add_text(out, results->ids[row]);
    if (results->shuffles) {
        buffer_cell_number(out, outcome->stat, digits);
        buffer_cell_numbers(out, results->shuffled + row * results->shuffles, results->shuffles,
                            digits);
    } else {
        buffer_cell_numbers(out, results->comparison.means + row * results->groups, results->groups,
                            digits);
        buffer_cell_number(out, outcome->effect, digits);
        buffer_cell_number(out, outcome->stat, digits);
        buffer_cell_probability(out, outcome->p, digits);
    }
    buffer_add_char(out, '\n');
}

static void write_header(const char *corner, const Names *groups, size_t shuffles, Output *output)
{
    Buffer header = {0};
    buffer_add(&header, corner);
    buffer_add(&header, shuffles ? "\tstat" : groups->count ? "" : "\tmean");
    for (size_t i = 0; i < shuffles; i++)
        buffer_printf(&header, "\tperm%zu", i + 1);
    for (size_t i = 0; !shuffles && i < groups->count; i++)
        buffer_printf(&header, "\tmean_%s", names_at(groups, i));
    buffer_add(&header, shuffles ? "\n" : "\teffect\tstat\tp\n");
    output_write(output, &header);
    buffer_free(&header);
}

static void summarise(Experiment *experiment, const Results *results, size_t rows)
{
    static const char *const TESTS[][2] = {{"moderated F", "moderated t"},
                                           {"Welch's F", "Welch's t"},
                                           {"", "Kolmogorov-Smirnov test"},
                                           {"Kruskal-Wallis test", "Wilcoxon test"}};
    const Design *design = &experiment->design;
    size_t untested = 0;
    for (size_t row = 0; row < rows; row++)
        untested += isnan(results->comparison.outcomes[row].p) != 0;
    if (results->shuffles)
        buffer_printf(&experiment->description, "; %zu shuffle%s", results->shuffles,
                      plural(results->shuffles));
    message_summary("%zu row%s x %zu samples; %s of %s; %zu constant, %zu with no p", rows,
                    plural(rows), design->count, TESTS[design->test][design_is_directed(design)],
                    buffer_string(&experiment->description), results->comparison.constant,
                    untested);
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output);
    Matrix input = matrix_read(invocation.input, MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE);
    const Matrix *matrix = &input;
    SampleSheet sheet = samples_read(settings.samples, &matrix->samples, matrix->file);
    if (!settings.allow_counts)
        scale_require_logs(matrix);
    Experiment experiment = experiment_plan(&sheet, &settings.question);
    const Design *design = &experiment.design;
    if (settings.shuffles)
        check_shuffles(design, matrix->rows, settings.shuffles);

    RowSource rows = {matrix->rows, fetch_row, &input};
    Results results = {matrix->row_ids, compare_rows(design, &rows), design->groups,
                       .shuffles = settings.shuffles, .digits = invocation.digits};
    if (results.comparison.unsafe_row != NOT_FOUND)
        fail("%s: row '%.*s' is beyond 1e100 or below 1e-100 in size; rescale it, or take logs",
             matrix->file, TEXT_SHOWN(matrix->row_ids[results.comparison.unsafe_row]));
    if (results.comparison.prior.mostly_zero)
        message_warning("%s: over half of the rows have no variance within groups, which makes "
                        "the moderation unreliable; remove the constant rows",
                        matrix->file);
    if (settings.shuffles)
        results.shuffled = permute_rows(
            design, &rows, (Shuffles){settings.shuffles, invocation.seed, message_progress});

    write_header(matrix->corner, &experiment.groups, settings.shuffles, output);
    output_rows(output, matrix->rows, add_row, &results);
    output_finish(output);
    summarise(&experiment, &results, matrix->rows);

    free(results.shuffled);
    compare_free(&results.comparison);
    experiment_free(&experiment);
    samples_free(&sheet);
    matrix_free(&input);
    return EXIT_SUCCESS;
}
