#include "impute/sweep.h"

#include "base/memory.h"
#include "numeric/blas.h"
#include "numeric/simd.h"

#include <math.h>
#include <string.h>

/* A block stays in cache between its two products. Parts are summed in a fixed order. */
enum { BLOCK_ROWS = 64, MOST_PARTS = 16, PARALLEL_CELLS = 100000, LANES = 4 };

/* A row's equations are solved until their squared residual has fallen by this factor. */
static const double ROW_TOLERANCE = 1e-6;

/* The directions in use, laid out by sample and padded with zeros to whole vectors. */
typedef struct {
    double *by_sample, *weights;
    size_t length;
} Loadings;

typedef struct {
    double *rows, *scores;           /* of a block */
    double *residual, *step, *image; /* one per gap of a row */
    double *weighted;                /* one per direction */
    double *by_column;               /* the fills' squared changes */
} Workspace;

INLINED double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

INLINED void add_multiple(double *restrict sum, double factor, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * values[i];
}

/* image = step - V S V' step, where V has the loadings of the gaps' samples and S the weights. */
INLINED void apply_equations(Loadings loadings, const uint32_t *at, size_t count, Workspace work)
{
    size_t length = loadings.length / LANES * LANES;
    for (size_t k = 0; k < length; k += LANES) {
        double sums[LANES] = {0};
        for (size_t g = 0; g < count; g++)
#pragma omp simd
            for (size_t lane = 0; lane < LANES; lane++)
                sums[lane] += work.step[g] * loadings.by_sample[at[g] * length + k + lane];
        for (size_t lane = 0; lane < LANES; lane++)
            work.weighted[k + lane] = sums[lane] * loadings.weights[k + lane];
    }
    for (size_t g = 0; g < count; g++)
        work.image[g] =
            work.step[g] - dot(loadings.by_sample + at[g] * length, work.weighted, length);
}

/* A ridge fit to the observed cells predicts the very fills that the shrunken projection of the
 * whole row leaves unchanged. Conjugate gradients find them from the gaps' loadings alone, in a few
 * steps, and with no matrix to factorise. work.weighted holds the row's weighted scores. */
VECTORISED static void refill_row(double *row, Loadings loadings, const uint32_t *at, size_t count,
                                  Workspace work)
{
    for (size_t g = 0; g < count; g++)
        work.step[g] = work.residual[g] =
            dot(loadings.by_sample + at[g] * loadings.length, work.weighted, loadings.length) -
            row[at[g]];
    double size = dot(work.residual, work.residual, count), enough = ROW_TOLERANCE * size;
    for (size_t left = size_min(count, loadings.length + 1); left > 0 && size > enough; left--) {
        apply_equations(loadings, at, count, work);
        double curvature = dot(work.step, work.image, count), earlier = size;
        if (!(curvature > 0))
            break;
        for (size_t g = 0; g < count; g++)
            row[at[g]] += size / curvature * work.step[g];
        add_multiple(work.residual, -size / curvature, work.image, count);
        size = dot(work.residual, work.residual, count);
        for (size_t g = 0; g < count; g++)
            work.step[g] = work.residual[g] + size / earlier * work.step[g];
    }
}

typedef struct {
    Gaps *gaps;
    Directions directions;
    Loadings loadings;
    double *transposed; /* the whole basis, by sample */
} Sweep;

VECTORISED static void update_row(const Sweep *sweep, size_t i, double *row, double *scores,
                                  const Workspace *work, SweepSums *sums)
{
    Gaps *gaps = sweep->gaps;
    size_t first = gaps->starts[i], count = gaps->starts[i + 1] - first;
    size_t width = sweep->directions.width, used = sweep->directions.used;
    const uint32_t *at = gaps->at + first;
    for (size_t k = 0; k < sweep->loadings.length; k++)
        work->weighted[k] = k < used ? scores[k] * sweep->loadings.weights[k] : 0;
    if (used > 0)
        refill_row(row, sweep->loadings, at, count, *work);
    double in_row = 0;
    for (size_t g = 0; g < count; g++) {
        double change = row[at[g]] - gaps->fills[first + g];
        gaps->fills[first + g] = row[at[g]];
        in_row += change * change;
        work->by_column[at[g]] += change * change;
        add_multiple(scores, change, sweep->transposed + at[g] * width, width);
    }
    sums->most_in_row = fmax(sums->most_in_row, in_row);
    sums->squares += dot(row, row, gaps->columns) - scores[0] * scores[0];
}

/* `product` has one more row, for the changes by column. */
static SweepSums sweep_part(const Sweep *sweep, size_t first, size_t end, double *product)
{
    size_t columns = sweep->gaps->columns, width = sweep->directions.width;
    size_t most = sweep->gaps->most_in_row;
    Workspace work = {NEW(double, BLOCK_ROWS *columns),
                      NEW(double, BLOCK_ROWS *width),
                      NEW(double, most),
                      NEW(double, most),
                      NEW(double, most),
                      NEW(double, sweep->loadings.length),
                      product + width * columns};
    SweepSums sums = {0};
    for (; first < end; first += BLOCK_ROWS) {
        size_t count = size_min(BLOCK_ROWS, end - first);
        for (size_t i = 0; i < count; i++)
            gaps_load_row(sweep->gaps, first + i, work.rows + i * columns);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, (int)width, (int)columns,
                    1, work.rows, (int)columns, sweep->transposed, (int)width, 0, work.scores,
                    (int)width);
        for (size_t i = 0; i < count; i++)
            update_row(sweep, first + i, work.rows + i * columns, work.scores + i * width, &work,
                       &sums);
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)width, (int)columns, (int)count,
                    1, work.scores, (int)width, work.rows, (int)columns, 1, product, (int)columns);
    }
    free(work.rows);
    free(work.scores);
    free(work.residual);
    free(work.step);
    free(work.image);
    free(work.weighted);
    return sums;
}

/* The first `count` directions, by sample, in rows of `length`. */
static double *transpose(const double *basis, size_t columns, size_t count, size_t length)
{
    double *by_sample = memory_new_aligned(columns * length, sizeof(double));
    for (size_t k = 0; k < count; k++)
        for (size_t j = 0; j < columns; j++)
            by_sample[j * length + k] = basis[k * columns + j];
    return by_sample;
}

SweepSums sweep_rows(Gaps *gaps, Directions directions, double *product)
{
    size_t columns = gaps->columns, size = (directions.width + 1) * columns;
    size_t length = size_round_up(directions.used, LANES);
    Sweep sweep = {
        gaps,
        directions,
        {transpose(directions.basis, columns, directions.used, length), NEW(double, length),
         length},
        transpose(directions.basis, columns, directions.width, directions.width),
    };
    for (size_t k = 0; k < directions.used; k++)
        sweep.loadings.weights[k] = directions.weights[k];

    size_t parts = size_min(MOST_PARTS, (gaps->count + BLOCK_ROWS - 1) / BLOCK_ROWS);
    double *products = NEW(double, parts *size);
    SweepSums sums[MOST_PARTS], total = {0};
#pragma omp parallel for schedule(dynamic) if (gaps->count * columns > PARALLEL_CELLS)
    for (size_t part = 0; part < parts; part++)
        sums[part] = sweep_part(&sweep, gaps->count * part / parts,
                                gaps->count * (part + 1) / parts, products + part * size);

    for (size_t part = 0; part < parts; part++) {
        if (part > 0)
            add_multiple(products, 1, products + part * size, size);
        total.squares += sums[part].squares;
        total.most_in_row = fmax(total.most_in_row, sums[part].most_in_row);
    }
    memcpy(product, products, (size - columns) * sizeof *product);
    for (size_t j = size - columns; j < size; j++) {
        total.change += products[j];
        total.most_in_column = fmax(total.most_in_column, products[j]);
    }
    free(products);
    free(sweep.loadings.by_sample);
    free(sweep.loadings.weights);
    free(sweep.transposed);
    return total;
}
