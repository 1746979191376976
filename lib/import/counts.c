#include "import/counts.h"

#include "io/scale.h"
#include "stats/order.h"

#include <math.h>

enum { MANY_SAMPLES = 1000, VALUES_WORTH_THREADS = 30000 };

enum { FEWEST_ROWS = 20, FEWEST_CELLS = 20 };

/* No log2 of an expression value is this large, and no sequencer gives the second. */
constexpr double LARGEST_LOG = 30;
constexpr double LARGEST_COUNT = 1e15;

/* Genes' counts start near 1, even after a filter. Intensities start at a detection limit, below
 * which they are zero or missing. */
constexpr double LEAST_INTENSITY = 1000;
constexpr double LARGE_INTENSITY = 1e8;

constexpr double TPM_TOTAL = 1.01e6;
constexpr double FEW_READS = 3e4;

typedef struct {
    size_t positive, fractions, below_one, below_intensities, negative, missing;
    double largest;
} ValueCounts;

static ValueCounts count_values(const Matrix *matrix)
{
    size_t positive = 0, fractions = 0, below_one = 0, below_intensities = 0, negative = 0;
    size_t missing = 0;
    double largest = 0;
#pragma omp parallel for schedule(dynamic, 64) reduction(max : largest)                            \
    reduction(+ : positive, fractions, below_one, below_intensities, negative,                     \
                  missing) if (matrix_held_count(matrix) > VALUES_WORTH_THREADS)
    for (size_t row = 0; row < matrix->rows; row++) {
        SparseRun held = matrix_held(matrix, row);
        for (size_t at = 0; at < held.count; at++) {
            double value = held.values[at];
            positive += value > 0;
            negative += value < 0;
            missing += isnan(value) != 0;
            fractions += value > 0 && value < LARGEST_COUNT && value != (double)(int64_t)value;
            below_one += value > 0 && value < 1;
            below_intensities += value > 0 && value < LEAST_INTENSITY;
            largest = value > largest ? value : largest;
        }
    }
    return (ValueCounts){positive, fractions, below_one, below_intensities,
                         negative, missing,   largest};
}

double *counts_totals(const Matrix *matrix)
{
    double *totals = NEW(double, matrix->columns);
    for (size_t row = 0; row < matrix->rows; row++) {
        SparseRun held = matrix_held(matrix, row);
        for (size_t at = 0; at < held.count; at++)
            totals[matrix_column_at(held, at)] += held.values[at] > 0 ? held.values[at] : 0;
    }
    return totals;
}

/* Among the genes that are found at all, a cell has few, or not many from few reads. */
static bool has_single_cells(const Matrix *matrix, size_t positive, double median_total)
{
    size_t found = 0;
    for (size_t row = 0; matrix->columns >= FEWEST_CELLS && row < matrix->rows; row++)
        found += matrix_row_total(matrix, row) > 0;
    return (median_total < FEW_READS ? 2 : 4) * positive < found * matrix->columns;
}

ValueKind counts_classify(const Matrix *matrix)
{
    if (matrix->batches)
        fail("%s: this matrix is centred, so it holds no counts; run mat-norm before mat-center",
             matrix->file);
    if (matrix->columns > MANY_SAMPLES && matrix->columns > 10 * matrix->rows && !matrix->sparse)
        message_warning("%s: %zu rows but %zu columns; if the samples are in rows, turn it with "
                        "mat-import --transpose",
                        matrix->file, matrix->rows, matrix->columns);
    ValueCounts seen = count_values(matrix);
    bool fractional = 2 * seen.fractions > seen.positive;
    if (fractional && seen.largest < LARGEST_LOG + 10 * (seen.missing > 0) &&
        !scale_is_linear(matrix))
        fail("%s: these are fractions no larger than %g, so they look like logs; give raw counts "
             "(in h5ad, often a --layer or --raw), or skip mat-norm",
             matrix->file, seen.largest);
    if (matrix->sparse)
        return VALUES_CELLS;
    if (matrix->rows < FEWEST_ROWS)
        return VALUES_COUNTS;
    size_t cells = matrix->rows * matrix->columns, zeros = cells - seen.positive - seen.missing;
    bool has_gaps = 100 * (zeros + seen.missing) > cells;
    if (!seen.negative &&
        (100 * seen.below_intensities < seen.positive
             ? has_gaps || seen.largest > LARGE_INTENSITY
             : 100 * seen.missing > cells && 100 * zeros < cells && !seen.below_one))
        return VALUES_INTENSITIES;
    double *totals = counts_totals(matrix), largest = 0;
    for (size_t j = 0; j < matrix->columns; j++)
        largest = fmax(largest, totals[j]);
    double median = order_median(totals, matrix->columns);
    free(totals);
    /* Estimated counts are fractions too, but seldom below 1. */
    if (fractional && !seen.negative &&
        (10 * seen.below_one > seen.positive || (largest < TPM_TOTAL && median > 0.9 * TPM_TOTAL)))
        return VALUES_ABUNDANCES;
    return has_single_cells(matrix, seen.positive, median) ? VALUES_CELLS : VALUES_COUNTS;
}

void counts_require(const Matrix *matrix)
{
    for (size_t row = 0; row < matrix->rows; row++) {
        SparseRun held = matrix_held(matrix, row);
        size_t at = 0;
        while (at < held.count && held.values[at] >= 0 && held.values[at] <= LARGEST_COUNT)
            at++;
        if (at == held.count)
            continue;
        const char *sample = names_at(&matrix->samples, matrix_column_at(held, at));
        if (isnan(held.values[at]))
            fail("%s: gene '%.*s' has no count in sample '%.60s'; write 0 if none was found, or "
                 "use --method log for intensities",
                 matrix->file, TEXT_SHOWN(matrix->row_ids[row]), sample);
        fail("%s: gene '%.*s' has %g in sample '%.60s', which is no count; give raw counts, "
             "use --method log for intensities, or skip mat-norm if these are logs",
             matrix->file, TEXT_SHOWN(matrix->row_ids[row]), held.values[at], sample);
    }
}

double counts_usual_prior(const Matrix *matrix)
{
    enum { JUDGED_VALUES = 200000, ORDINARY_TPM = 16 };
    size_t end = matrix->rows * matrix->columns, negative = 0, positive = 0;
    double *below = NEW(double, JUDGED_VALUES), *above = NEW(double, JUDGED_VALUES);
    for (size_t at = 0; at < end; at += end / JUDGED_VALUES + 1) {
        negative += (below[negative] = -matrix->values[at]) > 0;
        positive += (above[positive] = matrix->values[at]) > 0;
    }
    if (negative > positive * 4 / 5 && negative)
        fail("%s: about half of the values are negative, as after centring; give them as they were "
             "measured, or skip mat-norm if these are logs",
             matrix->file);
    double typical = positive ? order_median(above, positive) : 1;
    double prior = 100 * negative > positive      ? fmax(1, order_median(below, negative))
                   : typical < 1.0 / ORDINARY_TPM ? typical / ORDINARY_TPM
                                                  : 1;
    free(below);
    free(above);
    return prior;
}

bool *counts_find_genes(const Matrix *matrix)
{
    static const char *const TALLIES[] = {
        "__no_feature",   "__ambiguous", "__too_low_aQual", "__not_aligned",          "N_unmapped",
        "N_multimapping", "N_noFeature", "N_ambiguous",     "__alignment_not_unique", nullptr};
    bool *keep = NEW(bool, matrix->rows);
    for (size_t row = 0; row < matrix->rows; row++)
        keep[row] =
            matrix->row_ids[row].start[1] != '_' || !text_is_among(matrix->row_ids[row], TALLIES);
    return keep;
}

bool counts_is_mitochondrial(Text gene)
{
    return text_is_any_case((Text){gene.start, size_min(gene.length, 3)}, "MT-");
}

typedef struct {
    size_t genes;
    double total, mito;
} CellTotals;

static CellTotals *measure_cells(const Matrix *counts, const bool *genes)
{
    CellTotals *cells = NEW(CellTotals, counts->columns);
    for (size_t row = 0; row < counts->rows; row++) {
        bool is_mito = counts_is_mitochondrial(counts->row_ids[row]);
        SparseRun held = genes[row] ? sparse_row(counts->sparse, row) : (SparseRun){};
        for (size_t at = 0; at < held.count; at++) {
            CellTotals *cell = &cells[held.indexes[at]];
            cell->genes += held.values[at] > 0;
            cell->total += held.values[at];
            cell->mito += is_mito ? held.values[at] : 0;
        }
    }
    return cells;
}

/* Takes the genes that it drops off each cell's number of genes. */
static size_t filter_genes(const Matrix *counts, const bool *keep, size_t min_cells, bool *genes,
                           CellTotals *cells)
{
    size_t dropped = 0;
    SparseBuffer buffer;
    for (size_t row = 0; row < counts->rows; row++) {
        size_t found = 0;
        SparseCursor cursor = {row};
        for (SparseRun run; found < min_cells &&
                            (run = sparse_next(counts->sparse, &cursor, SIZE_MAX, &buffer)).count;)
            for (size_t at = 0; at < run.count; at++)
                found += keep[run.indexes[at]] && run.values[at] > 0;
        if (!genes[row] || found >= min_cells)
            continue;
        genes[row] = false;
        dropped++;
        SparseRun held = sparse_row(counts->sparse, row);
        for (size_t at = 0; at < held.count; at++)
            cells[held.indexes[at]].genes -= held.values[at] > 0;
    }
    return dropped;
}

CellsDropped counts_filter_cells(Matrix *counts, bool *genes, CellRules rules)
{
    CellsDropped dropped = {};
    bool *keep = NEW(bool, counts->columns);
    CellTotals *cells = measure_cells(counts, genes);
    for (size_t j = 0; j < counts->columns; j++) {
        if (cells[j].genes < rules.min_genes)
            dropped.few_genes++;
        else if (100 * cells[j].mito > rules.max_mito * cells[j].total)
            dropped.much_mito++;
        else
            keep[j] = true;
    }
    dropped.genes = filter_genes(counts, keep, rules.min_cells, genes, cells);
    for (size_t j = 0; j < counts->columns; j++) {
        dropped.empty += keep[j] && cells[j].genes == 0;
        keep[j] &= cells[j].genes > 0;
    }
    matrix_keep(counts, genes, keep);
    free(cells);
    free(keep);
    return dropped;
}

typedef struct {
    double *totals, *of_one; /* by cell; most counts are 1 */
    double common_total;
} CellScales;

// NOLINTNEXTLINE(readability-non-const-parameter)
static size_t take_logs(size_t, uint32_t *indexes, double *values, size_t count,
                        const void *context)
{
    const CellScales *scales = context;
    for (size_t at = 0; at < count; at++)
        values[at] = values[at] == 1
                         ? scales->of_one[indexes[at]]
                         : log1p(values[at] / scales->totals[indexes[at]] * scales->common_total);
    return count;
}

double *counts_log1p(Matrix *counts, double common_total)
{
    CellScales scales = {counts_totals(counts), NEW(double, counts->columns), common_total};
    for (size_t j = 0; j < counts->columns; j++)
        scales.of_one[j] = log1p(1 / scales.totals[j] * common_total);
    sparse_edit(counts->sparse, counts->rows, counts->columns, take_logs, &scales);
    free(scales.of_one);
    return scales.totals;
}
