#include "base/limits.h"
#include "base/options.h"
#include "import/lognorm.h"
#include "import/rawcounts.h"
#include "io/entries.h"
#include "io/samples.h"
#include "stats/depth.h"

#include <math.h>

enum { BY_TMM, BY_RATIO, BY_CPM, BY_LOG1P, BY_AUTO };
enum { USUAL_COUNT = 10, USUAL_GENES = 200, USUAL_CELLS = 3, USUAL_TOTAL = 10000 };
enum { USUAL_GROUP = 3, EXACT_DIGITS = 15 };

typedef struct {
    int method;
    double min_count, prior;
    size_t group_size;
    const char *samples, *by, *factors;
    CellRules cells;
    double total;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){BY_AUTO, USUAL_COUNT, .cells = {SIZE_MAX, USUAL_CELLS, 100},
                           .total = USUAL_TOTAL};
    const Option options[] = {
        {"method", "tmm|ratio|cpm|log1p|auto",
         "edgeR's TMM, DESeq2's median of ratios, totals alone, or log1p for single cells; auto is "
         "log1p for a sparse matrix, else tmm",
         .choice = &settings->method},
        {"min-count", "N", "keep genes with this count throughout a group; 0 keeps all",
         .real = &settings->min_count},
        {"group-size", "N", "samples in the smallest group (default: 3, or half of fewer than 6)",
         .count = &settings->group_size, .min = 1, .max = LIMIT_COLUMNS},
        {"samples", "FILE", "a sample sheet, from which --by finds the smallest group",
         .input = &settings->samples, .needs = "by"},
        {"by", "COLUMN", "the sheet's column of groups", .text = &settings->by, .needs = "samples"},
        {"prior", "N", "the count added before logs are taken (default: 2, or 1 with ratio)",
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
        .purpose = "Drop the genes with low counts, normalise for sequencing depth, and take logs.",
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

static void choose_method(Settings *settings, bool is_sparse, const char *file)
{
    if (settings->method == BY_AUTO)
        settings->method = is_sparse ? BY_LOG1P : BY_TMM;
    if (is_sparse && settings->method != BY_LOG1P)
        fail("%s: only log1p keeps a sparse matrix's zeros; use it, or first make a table with "
             "mat-import --sum-by or --to dense",
             file);
    bool for_bulk = settings->min_count != USUAL_COUNT || settings->prior != 0 ||
                    settings->group_size || settings->samples;
    bool for_cells = settings->cells.min_genes != SIZE_MAX || settings->total != USUAL_TOTAL ||
                     settings->cells.min_cells != USUAL_CELLS || settings->cells.max_mito < 100;
    if (settings->method == BY_LOG1P && for_bulk)
        fail_usage("--min-count, --group-size, --samples and --prior do not apply to log1p; filter "
                   "with --min-genes and --min-cells");
    if (settings->method != BY_LOG1P && for_cells)
        fail_usage("--min-genes, --min-cells, --max-mito and --total are for single cells; add "
                   "--method log1p");
    if (settings->prior == 0)
        settings->prior = settings->method == BY_RATIO ? 1 : 2;
}

static Counts counts_of(const Matrix *matrix)
{
    return (Counts){matrix->values, matrix->rows, matrix->columns};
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

/* Takes the matrix over, as does the next. */
static void normalise_bulk(Matrix matrix, const Settings *settings, int digits, Output *output,
                           Output *side)
{
    static const char *const RESULTS[] = {"log2 CPM after TMM", "log2 counts by median of ratios",
                                          "log2 CPM"};
    rawcounts_require(&matrix);
    size_t rows_in = matrix.rows, group = smallest_group(&matrix, settings);

    size_t tallies = keep_rows(&matrix, rawcounts_find_genes(&matrix.ids));
    double *totals = totals_of(&matrix, "");
    size_t low =
        keep_rows(&matrix, depth_filter(counts_of(&matrix), totals, settings->min_count, group));
    free(totals);
    totals = totals_of(&matrix, " in the genes that are kept");
    double *factors = normalise(&matrix, totals, settings);

    write_factors(&matrix.samples, totals, factors, digits, side);
    matrix_write(&matrix, digits, output);
    output_finish(output);
    Buffer more = {0};
    if (tallies)
        buffer_printf(&more, ", and %zu that tally unassigned reads", tallies);
    message_summary("%zu row%s x %zu sample%s in, %zu out as %s; dropped %zu without a count of %g "
                    "in a group of %zu%s",
                    rows_in, plural(rows_in), matrix.columns, plural(matrix.columns), matrix.rows,
                    RESULTS[settings->method], low, settings->min_count, group,
                    buffer_string(&more));
    buffer_free(&more);
    free(totals);
    free(factors);
    matrix_free(&matrix);
}

static CellsDropped filter_cells(Sparse *counts, CellRules rules)
{
    size_t cells = counts->columns, mitochondrial = 0;
    for (size_t row = 0; row < counts->rows; row++)
        mitochondrial += lognorm_is_mitochondrial(counts->row_ids[row]);
    if (rules.max_mito < 100 && mitochondrial == 0)
        fail("%s: no gene is named MT-...; name the genes by symbol, or leave out --max-mito",
             counts->file);
    bool *genes = rawcounts_find_genes(&counts->ids);
    CellsDropped dropped = lognorm_filter(counts, genes, rules);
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

static void normalise_cells(Sparse counts, bool is_sparse, const Settings *settings, int digits,
                            Output *output, Output *side)
{
    rawcounts_require_sparse(&counts);
    size_t rows_in = counts.rows, cells_in = counts.columns;
    CellRules rules = settings->cells;
    if (rules.min_genes == SIZE_MAX)
        rules.min_genes = size_min(USUAL_GENES, counts.rows / 100);
    CellsDropped dropped = filter_cells(&counts, rules);
    double *totals = lognorm_apply(&counts, settings->total),
           *factors = NEW(double, counts.columns);
    for (size_t j = 0; j < counts.columns; j++)
        factors[j] = totals[j] / settings->total;

    write_factors(&counts.samples, totals, factors, digits, side);
    (is_sparse ? sparse_write : sparse_write_dense)(&counts, digits, output);
    output_finish(output);
    Buffer more = {0};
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
    sparse_free(&counts);
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *side = output_open(settings.factors);
    Input *input = input_open(invocation.input);
    bool is_sparse = sparse_is_next(input);
    choose_method(&settings, is_sparse, input_name(input));
    if (settings.method == BY_LOG1P)
        normalise_cells(is_sparse ? sparse_read(input, MATRIX_COMPLETE)
                                  : entries_of_dense(matrix_read_from(input, MATRIX_COMPLETE)),
                        is_sparse, &settings, invocation.digits, output, side);
    else
        normalise_bulk(matrix_read_from(input, MATRIX_COMPLETE), &settings, invocation.digits,
                       output, side);
    return EXIT_SUCCESS;
}
