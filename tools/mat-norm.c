#include "base/options.h"
#include "base/size_limits.h"
#include "format/matrix.h"
#include "format/samples.h"
#include "numeric/depth.h"

#include <math.h>

enum { BY_TMM, BY_RATIO, BY_CPM };
enum { USUAL_GROUP = 3, MANY_SAMPLES = 1000, EXACT_DIGITS = 15 };

/* No log2 of an expression value is this large, and no sequencer gives the second. */
static const double LARGEST_LOG = 30, LARGEST_COUNT = 1e15;

typedef struct {
    int method;
    double min_count, prior;
    size_t group_size;
    const char *samples, *by, *factors;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.method = BY_TMM, .min_count = 10};
    const Option options[] = {
        {"method", "tmm|ratio|cpm", "edgeR's TMM, DESeq2's median of ratios, or totals alone",
         .choice = &settings->method},
        {"min-count", "N", "keep genes with this count throughout a group; 0 keeps all",
         .real = &settings->min_count},
        {"group-size", "N", "samples in the smallest group (default: 3, or half of fewer than 6)",
         .count = &settings->group_size, .min = 1, .max = LIMIT_COLUMNS},
        {"samples", "FILE", "a sample sheet, from which --by finds the smallest group",
         .input = &settings->samples},
        {"by", "COLUMN", "the sheet's column of groups", .text = &settings->by},
        {"prior", "N", "the count added before logs are taken (default: 2, or 1 with ratio)",
         .real = &settings->prior, .min = 1e-6, .max = 1e6},
        {"factors", "FILE", "write each sample's total and factor", .output = &settings->factors},
        {0},
    };
    const Command command = {
        .name = "mat-norm",
        .purpose = "Drop the genes with low counts, normalise for sequencing depth, and take log2.",
        .example = "mat-norm --samples samples.tsv --by group counts.tsv > expr.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (!settings->samples != !settings->by)
        fail_usage("--samples and --by go together; give both or neither");
    if (settings->samples && settings->group_size)
        fail_usage("--samples and --group-size both set the smallest group; give one");
    if (settings->prior == 0)
        settings->prior = settings->method == BY_RATIO ? 1 : 2;
    return invocation;
}

static Counts counts_of(const Matrix *matrix)
{
    return (Counts){matrix->values, matrix->rows, matrix->columns};
}

static void require_counts(const Matrix *matrix)
{
    if (matrix->columns > MANY_SAMPLES && matrix->columns > 10 * matrix->rows)
        message_warning("%s: %zu rows but %zu columns; if the samples are in rows, turn it with "
                        "mat-import --transpose",
                        matrix->file, matrix->rows, matrix->columns);
    size_t cells = matrix->rows * matrix->columns, fractions = 0, positive = 0;
    double largest = 0;
    for (size_t i = 0; i < cells; i++) {
        double value = matrix->values[i];
        if (value < 0 || value > LARGEST_COUNT)
            fail("%s: gene '%.60s' has %g in sample '%.60s', which is no count; give raw counts, "
                 "or skip mat-norm if these are normalised",
                 matrix->file, matrix->row_ids[i / matrix->columns].start, value,
                 names_at(&matrix->samples, i % matrix->columns));
        largest = value > largest ? value : largest;
        positive += value > 0;
        fractions += value != (double)(int64_t)value;
    }
    if (largest < LARGEST_LOG && 2 * fractions > positive)
        fail("%s: these are fractions no larger than %g, so they look like logs; give raw counts, "
             "or skip mat-norm",
             matrix->file, largest);
}

/* Frees `keep`, and returns the number of rows that went. */
static size_t keep_rows(Matrix *matrix, bool *keep)
{
    size_t before = matrix->rows;
    matrix->rows = 0;
    for (size_t row = 0; row < before; row++) {
        if (!keep[row])
            continue;
        memmove(matrix_row(matrix, matrix->rows), matrix_row(matrix, row),
                matrix->columns * sizeof(double));
        matrix->row_ids[matrix->rows++] = matrix->row_ids[row];
    }
    free(keep);
    return before - matrix->rows;
}

/* htseq-count and STAR list the reads that belong to no gene as if they were genes. */
static size_t drop_tallies(Matrix *matrix)
{
    static const char *const TALLIES[] = {"__no_feature",  "__ambiguous", "__too_low_aQual",
                                          "__not_aligned", "N_unmapped",  "N_multimapping",
                                          "N_noFeature",   "N_ambiguous", "__alignment_not_unique"};
    bool *keep = memset(NEW(bool, matrix->rows), true, matrix->rows);
    for (size_t i = 0; i < COUNT_OF(TALLIES); i++) {
        size_t row = names_find(&matrix->ids, text_of(TALLIES[i]));
        if (row != NOT_FOUND)
            keep[row] = false;
    }
    return keep_rows(matrix, keep);
}

static size_t smallest_group(const Matrix *matrix, const Settings *settings)
{
    if (settings->group_size > matrix->columns)
        fail_usage("--group-size %zu is more than the %zu samples; lower it", settings->group_size,
                   matrix->columns);
    if (!settings->samples)
        return settings->group_size ? settings->group_size
                                    : size_min(USUAL_GROUP, size_max(matrix->columns / 2, 1));
    SampleSheet sheet = samples_read(settings->samples, &matrix->samples, matrix->file);
    Groups groups = samples_groups(&sheet, samples_column(&sheet, settings->by, "--by"));
    if (groups.names.count == 0)
        fail("%s: no sample has a group in column '%.60s'; check --by", sheet.table.layout.file,
             settings->by);
    size_t *sizes = NEW(size_t, groups.names.count), smallest = matrix->columns;
    for (size_t i = 0; i < matrix->columns; i++)
        if (groups.of[i] != NOT_FOUND)
            sizes[groups.of[i]]++;
    for (size_t i = 0; i < groups.names.count; i++) {
        if (sizes[i] == 1 && smallest > 1 && groups.names.count < matrix->columns)
            message_warning("%s: group '%.60s' has one sample, so a gene needs counts in only one; "
                            "check its spelling",
                            sheet.table.layout.file, names_at(&groups.names, i));
        smallest = size_min(smallest, sizes[i]);
    }
    free(sizes);
    samples_free_groups(&groups);
    samples_free(&sheet);
    return smallest;
}

static double *totals_of(const Matrix *matrix, const char *where)
{
    if (matrix->rows == 0)
        fail("%s: no gene is left; give raw counts, or lower --min-count", matrix->file);
    double *totals = depth_totals(counts_of(matrix));
    for (size_t i = 0; i < matrix->columns; i++)
        if (totals[i] == 0)
            fail("%s: sample '%.60s' has no counts%s; remove it with mat-import --drop",
                 matrix->file, names_at(&matrix->samples, i), where);
    return totals;
}

/* Returns each sample's factor. */
static double *normalise(Matrix *matrix, const double *totals, const Settings *settings)
{
    Counts counts = counts_of(matrix);
    if (settings->method == BY_RATIO) {
        double *factors = depth_ratio_factors(counts);
        if (!factors)
            fail("%s: every gene has a zero in some sample, so there is no median of ratios; use "
                 "--method tmm",
                 matrix->file);
        depth_log_scaled(counts, factors, settings->prior);
        return factors;
    }
    bool by_tmm = settings->method == BY_TMM;
    double *factors = by_tmm ? depth_tmm_factors(counts, totals) : NEW(double, counts.columns);
    double *depths = NEW(double, counts.columns);
    for (size_t i = 0; i < counts.columns; i++) {
        factors[i] = by_tmm ? factors[i] : 1;
        depths[i] = totals[i] * factors[i];
    }
    depth_log_cpm(counts, depths, settings->prior);
    free(depths);
    return factors;
}

static void write_factors(const Names *samples, const double *totals, const double *factors,
                          int digits, Output *output)
{
    if (!output)
        return;
    Buffer text = {0};
    buffer_add(&text, "sample\ttotal\tfactor\n");
    for (size_t i = 0; i < samples->count; i++) {
        buffer_add(&text, names_at(samples, i));
        buffer_cell_number(&text, totals[i], EXACT_DIGITS);
        buffer_cell_number(&text, factors[i], digits);
        buffer_add_char(&text, '\n');
    }
    output_write(output, &text);
    output_close(output);
    buffer_free(&text);
}

int main(int argc, char **argv)
{
    static const char *const RESULTS[] = {"log2 CPM after TMM", "log2 counts by median of ratios",
                                          "log2 CPM"};
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *side = output_open(settings.factors);
    Matrix matrix = matrix_read(invocation.input, MATRIX_COMPLETE);
    require_counts(&matrix);
    size_t rows_in = matrix.rows, group = smallest_group(&matrix, &settings);

    size_t tallies = drop_tallies(&matrix);
    double *totals = totals_of(&matrix, "");
    size_t low =
        keep_rows(&matrix, depth_filter(counts_of(&matrix), totals, settings.min_count, group));
    free(totals);
    totals = totals_of(&matrix, " in the genes that are kept");
    double *factors = normalise(&matrix, totals, &settings);

    write_factors(&matrix.samples, totals, factors, invocation.digits, side);
    matrix_write(&matrix, invocation.digits, output);
    output_finish(output);
    Buffer more = {0};
    if (tallies)
        buffer_printf(&more, ", and %zu that tally unassigned reads", tallies);
    message_summary("%zu row%s x %zu sample%s in, %zu out as %s; dropped %zu without a count of %g "
                    "in a group of %zu%s",
                    rows_in, plural(rows_in), matrix.columns, plural(matrix.columns), matrix.rows,
                    RESULTS[settings.method], low, settings.min_count, group, buffer_string(&more));
    buffer_free(&more);
    free(totals);
    free(factors);
    matrix_free(&matrix);
    return EXIT_SUCCESS;
}
