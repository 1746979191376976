#include "base/limits.h"
#include "base/options.h"
#include "import/counts.h"
#include "io/samples.h"
#include "stats/depth.h"
#include "stats/order.h"

#include <math.h>

enum { BY_TMM, BY_RATIO, BY_CPM, BY_LOG1P, BY_LOG, BY_AUTO };
enum { USUAL_COUNT = 10, USUAL_GENES = 200, USUAL_CELLS = 3, USUAL_TOTAL = 10000 };
enum { USUAL_GROUP = 3, EXACT_DIGITS = 15 };

constexpr double USUAL_DEPTH = 0.01;

typedef struct {
    int method;
    double min_count, min_depth, prior;
    size_t group_size;
    const char *samples, *by, *factors;
    CellRules cells;
    double total;
} NormSettings;

static Invocation read_options(NormSettings *settings, int argc, char **argv)
{
    *settings = (NormSettings){BY_AUTO, NAN, USUAL_DEPTH, .cells = {SIZE_MAX, USUAL_CELLS, 100},
                               .total = USUAL_TOTAL};
    const Option options[] = {
        {"method", "tmm|ratio|cpm|log1p|log|auto",
         "for counts, edgeR's TMM, DESeq2's median of ratios or totals alone; log1p for single "
         "cells; log for TPM, FPKM and intensities; auto judges by the values",
         .choice = &settings->method},
        {"min-count", "N",
         "keep genes with this much throughout a group; 0 keeps all (default: 10, or with log the "
         "prior)",
         .real = &settings->min_count},
        {"min-depth", "SHARE", "refuse a sample whose counts are under this share of the median's",
         .real = &settings->min_depth, .max = 1},
        {"group-size", "N", "samples in the smallest group (default: 3, or half of fewer than 6)",
         .count = &settings->group_size, .min = 1, .max = LIMIT_COLUMNS},
        {"samples", "FILE", "a sample sheet, from which --by finds the smallest group",
         .input = &settings->samples, .needs = "by"},
        {"by", "COLUMN", "the sheet's column of groups", .text = &settings->by, .needs = "samples"},
        {"prior", "N",
         "the count added before logs are taken (default: 2, or 1 with ratio and log)",
         .real = &settings->prior, .min = 1e-6, .max = 1e6},
        {"min-genes", "N",
         "log1p: keep cells with counts of this many genes (default: 200, or 1% of under 20,000)",
         .count = &settings->cells.min_genes, .max = LIMIT_ROWS},
        {"min-cells", "N", "log1p: keep genes with counts in this many cells",
         .count = &settings->cells.min_cells},
        {"max-mito", "PERCENT",
         "log1p: keep cells with at most this much of their counts in MT- genes",
         .real = &settings->cells.max_mito, .max = 100},
        {"total", "N", "log1p: scale every cell's counts to this total", .real = &settings->total,
         .min = 1, .max = 1e12},
        {"factors", "FILE", "write each sample's total and factor", .output = &settings->factors},
        {0},
    };
    const Command command = {
        .name = "mat-norm",
        .purpose = "Drop the genes with low counts, normalise for sequencing depth, and take logs; "
                   "or take the logs of TPM, FPKM or intensities.",
        .example = "mat-norm --samples samples.tsv --by group counts.tsv > expr.tsv\n"
                   "mat-import filtered_feature_bc_matrix | mat-norm --max-mito 10 > expr.sparse",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (settings->samples && settings->group_size)
        fail_usage("--samples and --group-size both set the smallest group; give one");
    return invocation;
}

static void choose_method(NormSettings *settings, const Matrix *matrix, ValueKind kind)
{
    bool for_bulk = !isnan(settings->min_count) || settings->prior != 0 || settings->group_size ||
                    settings->samples;
    if (settings->method == BY_AUTO) {
        bool is_cells = kind == VALUES_CELLS && (matrix_is_sparse(matrix) || !for_bulk);
        settings->method = is_cells ? BY_LOG1P : kind >= VALUES_ABUNDANCES ? BY_LOG : BY_TMM;
        if (settings->method != BY_TMM && !matrix_is_sparse(matrix))
            message_note("the values look like %s, so --method is %s",
                         is_cells                    ? "single cells' counts"
                         : kind == VALUES_ABUNDANCES ? "TPM or FPKM"
                                                     : "intensities",
                         is_cells ? "log1p" : "log");
    }
    if (matrix_is_sparse(matrix) && settings->method != BY_LOG1P)
        fail("%s: only log1p keeps a sparse matrix's zeros; use it, or first make a table with "
             "mat-import --sum-by or --to dense",
             matrix->file);
    bool for_cells = settings->cells.min_genes != SIZE_MAX || settings->total != USUAL_TOTAL ||
                     settings->cells.min_cells != USUAL_CELLS || settings->cells.max_mito < 100;
    if (settings->method == BY_LOG1P && for_bulk)
        fail_usage("--min-count, --group-size, --samples and --prior do not apply to log1p; filter "
                   "with --min-genes and --min-cells");
    if (settings->method != BY_LOG1P && for_cells)
        fail_usage("--min-genes, --min-cells, --max-mito and --total are for single cells; add "
                   "--method log1p");
}

static Counts counts_of(const Matrix *matrix)
{
    return (Counts){matrix->values, matrix->rows, matrix->columns};
}

/* Frees `keep`, and returns the number of rows that went. */
static size_t keep_rows(Matrix *matrix, bool *keep)
{
    size_t before = matrix->rows;
    matrix_keep(matrix, keep, nullptr);
    free(keep);
    return before - matrix->rows;
}

static size_t smallest_group(const Matrix *matrix, const NormSettings *settings)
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
    size_t smallest = matrix->columns;
    for (size_t i = 0; i < groups.names.count; i++) {
        if (groups.sizes[i] == 1 && smallest > 1 && groups.names.count < matrix->columns)
            message_warning("%s: group '%.60s' has one sample, so a gene needs counts in only one; "
                            "check its spelling",
                            sheet.table.layout.file, names_at(&groups.names, i));
        smallest = size_min(smallest, groups.sizes[i]);
    }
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

/* The logs of a failed library are noise, and would decide every first component. */
static void refuse_shallow(const Matrix *matrix, const double *totals, double least_share)
{
    double *sorted = memcpy(NEW(double, matrix->columns), totals, matrix->columns * sizeof *totals);
    double median = order_median(sorted, matrix->columns);
    free(sorted);
    for (size_t i = 0; i < matrix->columns; i++)
        if (totals[i] < least_share * median)
            fail("%s: sample '%.60s' has %.0f counts, where the median is %.0f; remove it with "
                 "mat-import --drop, or lower --min-depth",
                 matrix->file, names_at(&matrix->samples, i), totals[i], median);
}

/* Returns each sample's factor. */
static double *normalise(Matrix *matrix, const double *totals, const NormSettings *settings)
{
    Counts counts = counts_of(matrix);
    double prior = settings->prior != 0 ? settings->prior : settings->method == BY_RATIO ? 1 : 2;
    if (settings->method == BY_RATIO) {
        double *factors = depth_ratio_factors(counts);
        if (!factors)
            fail("%s: every gene has a zero in some sample, so there is no median of ratios; use "
                 "--method tmm",
                 matrix->file);
        depth_log_scaled(counts, factors, prior);
        return factors;
    }
    bool by_tmm = settings->method == BY_TMM;
    double *factors = by_tmm ? depth_tmm_factors(counts, totals) : NEW(double, counts.columns);
    double *depths = NEW(double, counts.columns);
    for (size_t i = 0; i < counts.columns; i++) {
        factors[i] = by_tmm ? factors[i] : 1;
        depths[i] = totals[i] * factors[i];
    }
    depth_log_cpm(counts, depths, prior);
    free(depths);
    return factors;
}

static void write_factors(const Names *samples, const double *totals, const double *factors,
                          int digits, Output *output)
{
    if (!output)
        return;
    Buffer text = {};
    buffer_add(&text, "sample\ttotal\tfactor\n");
    for (size_t i = 0; i < samples->count; i++) {
        buffer_add(&text, names_at(samples, i));
        buffer_cell_number(&text, totals[i], EXACT_DIGITS);
        buffer_cell_number(&text, factors ? factors[i] : 1, digits);
        buffer_add_char(&text, '\n');
    }
    output_write(output, &text);
    output_close(output);
    buffer_free(&text);
}

/* Each of the next three takes the matrix over. */
static void take_logs(Matrix matrix, bool zero_is_missing, const NormSettings *settings, int digits,
                      Output *output, Output *side)
{
    double prior = settings->prior != 0 ? settings->prior
                   : zero_is_missing    ? 0
                                        : counts_usual_prior(&matrix);
    double least = isnan(settings->min_count) ? prior : settings->min_count;
    size_t rows_in = matrix.rows, group = smallest_group(&matrix, settings), gaps = 0;
    double *totals = counts_totals(&matrix);
    bool *keep = NEW(bool, matrix.rows);
#pragma omp parallel for reduction(+ : gaps)
    for (size_t row = 0; row < matrix.rows; row++) {
        double *values = matrix_row(&matrix, row);
        size_t found = 0, missing = 0;
        for (size_t j = 0; j < matrix.columns; j++) {
            bool is_gap = isnan(values[j]) || (zero_is_missing && values[j] <= 0);
            missing += is_gap;
            found += !is_gap && values[j] >= least;
            values[j] = is_gap ? NAN : log2(fmax(values[j], 0) + prior);
        }
        keep[row] = found >= group || settings->min_count == 0;
        gaps += keep[row] ? missing : 0;
    }
    size_t low = keep_rows(&matrix, keep);
    if (matrix.rows == 0)
        fail("%s: no gene is left; lower --min-count", matrix.file);
    write_factors(&matrix.samples, totals, nullptr, digits, side);
    matrix_write(&matrix, digits, output);
    output_finish(output);
    if (gaps)
        message_note("%zu missing values%s are NA, which mat-impute can fill", gaps,
                     zero_is_missing ? " and zeros" : "");
    Buffer work = {};
    buffer_printf(&work, prior > 0 ? "log2(x + %g)" : "log2(x)", prior);
    buffer_printf(
        &work, least > 0 ? "; dropped %zu without a value of %g" : "; dropped %zu without values",
        low, least);
    message_summary("%zu row%s x %zu sample%s in, %zu out as %s in a group of %zu", rows_in,
                    plural(rows_in), matrix.columns, plural(matrix.columns), matrix.rows,
                    buffer_string(&work), group);
    buffer_free(&work);
    free(totals);
    matrix_free(&matrix);
}

static void normalise_bulk(Matrix matrix, const NormSettings *settings, int digits, Output *output,
                           Output *side)
{
    static const char *const RESULTS[] = {"log2 CPM after TMM", "log2 counts by median of ratios",
                                          "log2 CPM"};
    counts_require(&matrix);
    double min_count = isnan(settings->min_count) ? USUAL_COUNT : settings->min_count;
    size_t rows_in = matrix.rows, group = smallest_group(&matrix, settings);

    size_t tallies = keep_rows(&matrix, counts_find_genes(&matrix));
    double *totals = totals_of(&matrix, "");
    refuse_shallow(&matrix, totals, settings->min_depth);
    size_t low = keep_rows(&matrix, depth_filter(counts_of(&matrix), totals, min_count, group));
    free(totals);
    totals = totals_of(&matrix, " in the genes that are kept");
    double *factors = normalise(&matrix, totals, settings);

    write_factors(&matrix.samples, totals, factors, digits, side);
    matrix_write(&matrix, digits, output);
    output_finish(output);
    Buffer more = {};
    if (tallies)
        buffer_printf(&more, ", and %zu that tally unassigned reads", tallies);
    message_summary("%zu row%s x %zu sample%s in, %zu out as %s; dropped %zu without a count of %g "
                    "in a group of %zu%s",
                    rows_in, plural(rows_in), matrix.columns, plural(matrix.columns), matrix.rows,
                    RESULTS[settings->method], low, min_count, group, buffer_string(&more));
    buffer_free(&more);
    free(totals);
    free(factors);
    matrix_free(&matrix);
}

static CellsDropped filter_cells(Matrix *counts, CellRules rules)
{
    size_t cells = counts->columns, mitochondrial = 0;
    for (size_t row = 0; row < counts->rows; row++)
        mitochondrial += counts_is_mitochondrial(counts->row_ids[row]);
    if (rules.max_mito < 100 && mitochondrial == 0)
        fail("%s: no gene is named MT-...; name the genes by symbol, or leave out --max-mito",
             counts->file);
    bool *genes = counts_find_genes(counts);
    CellsDropped dropped = counts_filter_cells(counts, genes, rules);
    free(genes);
    if (counts->columns == 0)
        fail(
            "%s: no cell or no gene is left; lower --min-genes or --min-cells, or raise --max-mito",
            counts->file);
    if (2 * counts->columns < cells)
        message_warning("%s: only %zu of %zu cells are kept; unless the rest are empty droplets, "
                        "lower --min-genes or raise --max-mito",
                        counts->file, counts->columns, cells);
    return dropped;
}

static void normalise_cells(Matrix counts, const NormSettings *settings, int digits, Output *output,
                            Output *side)
{
    counts_require(&counts);
    bool is_sparse = matrix_is_sparse(&counts);
    if (!is_sparse)
        matrix_make_sparse(&counts);
    size_t rows_in = counts.rows, cells_in = counts.columns;
    CellRules rules = settings->cells;
    if (rules.min_genes == SIZE_MAX)
        rules.min_genes = size_min(USUAL_GENES, counts.rows / 100);
    CellsDropped dropped = filter_cells(&counts, rules);
    double *totals = counts_log1p(&counts, settings->total), *factors = NEW(double, counts.columns);
    for (size_t j = 0; j < counts.columns; j++)
        factors[j] = totals[j] / settings->total;

    write_factors(&counts.samples, totals, factors, digits, side);
    (is_sparse ? matrix_write : matrix_write_dense)(&counts, digits, output);
    output_finish(output);
    Buffer more = {};
    if (rules.max_mito < 100)
        buffer_printf(&more, ", %zu over %g%% mitochondrial", dropped.much_mito, rules.max_mito);
    if (dropped.empty)
        buffer_printf(&more, ", %zu left without counts", dropped.empty);
    message_summary(
        "%zu row%s x %zu cell%s in, %zu x %zu out as ln(1 + counts per %g); dropped %zu "
        "gene%s found in under %zu cells, and %zu cell%s with under %zu genes%s",
        rows_in, plural(rows_in), cells_in, plural(cells_in), counts.rows, counts.columns,
        settings->total, dropped.genes, plural(dropped.genes), rules.min_cells, dropped.few_genes,
        plural(dropped.few_genes), rules.min_genes, buffer_string(&more));
    buffer_free(&more);
    free(totals);
    free(factors);
    matrix_free(&counts);
}

int main(int argc, char **argv)
{
    NormSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *side = output_open(settings.factors);
    Matrix matrix = matrix_read(invocation.input, MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE);
    ValueKind kind = counts_classify(&matrix);
    choose_method(&settings, &matrix, kind);
    if (settings.method == BY_LOG1P)
        normalise_cells(matrix, &settings, invocation.digits, output, side);
    else if (settings.method == BY_LOG)
        take_logs(matrix, kind == VALUES_INTENSITIES, &settings, invocation.digits, output, side);
    else
        normalise_bulk(matrix, &settings, invocation.digits, output, side);
    return EXIT_SUCCESS;
}
