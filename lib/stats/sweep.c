#include "stats/gaps.h"

#include "base/memory.h"
#include "stats/blas.h"
#include "stats/center.h"
#include "stats/random.h"
#include "stats/simd.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A block stays in cache between its two products. Parts are summed in a fixed order. */
enum { BLOCK_ROWS = 64, MOST_PARTS = 16, PARALLEL_CELLS = 100000, LANES = 4 };

typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));

/* A row's equations are solved until their squared residual has fallen by this factor. */
constexpr double ROW_TOLERANCE = 1e-4;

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
} SweepWorkspace;

INLINED void add_multiple(double *restrict sum, double factor, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * values[i];
}

/* The next two take a row's gaps four at a time, which keeps four sums in flight. Past the last
 * gap they repeat it, with a step of 0 and a result that nothing reads. */
INLINED const double *loadings_of(Loadings loadings, const uint32_t *at, size_t count, size_t g)
{
    return loadings.by_sample + at[size_min(g, count - 1)] * loadings.length;
}

/* weighted = S V' step, where V has the loadings of the gaps' samples and S the weights. */
INLINED void score_gaps(Loadings loadings, const uint32_t *at, size_t count, const double *step,
                        double *restrict weighted)
{
    size_t length = loadings.length / LANES * LANES;
    for (size_t g = 0; g < count; g += 4) {
        const double *a = loadings_of(loadings, at, count, g);
        const double *b = loadings_of(loadings, at, count, g + 1);
        const double *c = loadings_of(loadings, at, count, g + 2);
        const double *d = loadings_of(loadings, at, count, g + 3);
        double carried = g > 0;
#pragma omp simd
        for (size_t k = 0; k < length; k++)
            weighted[k] = carried * weighted[k] +
                          loadings.weights[k] * (step[g] * a[k] + step[g + 1] * b[k] +
                                                 step[g + 2] * c[k] + step[g + 3] * d[k]);
    }
}

/* predicted = V weighted. */
INLINED void predict_gaps(Loadings loadings, const uint32_t *at, size_t count,
                          const double *weighted, double *restrict predicted)
{
    for (size_t g = 0; g < count; g += 4) {
        Lanes sums[4] = {};
        for (size_t k = 0; k < loadings.length; k += LANES)
            for (size_t i = 0; i < 4; i++)
                sums[i] += *(const Lanes *)(loadings_of(loadings, at, count, g + i) + k) *
                           *(const Lanes *)(weighted + k);
        for (size_t i = 0; i < 4; i++)
            predicted[g + i] = (sums[i][0] + sums[i][2]) + (sums[i][1] + sums[i][3]);
    }
}

/* A ridge fit to the observed cells predicts the very fills that the shrunken projection of the
 * whole row leaves unchanged. Conjugate gradients find them from the gaps' loadings alone, in a few
 * steps, and with no matrix to factorise. work.weighted holds the row's weighted scores. */
VECTORISED static void refill_row(double *row, Loadings loadings, const uint32_t *at, size_t count,
                                  SweepWorkspace work)
{
    predict_gaps(loadings, at, count, work.weighted, work.image);
    for (size_t g = 0; g < size_round_up(count, 4); g++)
        work.step[g] = work.residual[g] = g < count ? work.image[g] - row[at[g]] : 0;
    double size = simd_dot(work.residual, work.residual, count), enough = ROW_TOLERANCE * size;
    for (size_t left = size_min(count, loadings.length + 1); left > 0 && size > enough; left--) {
        score_gaps(loadings, at, count, work.step, work.weighted);
        predict_gaps(loadings, at, count, work.weighted, work.image);
        for (size_t g = 0; g < count; g++)
            work.image[g] = work.step[g] - work.image[g];
        double curvature = simd_dot(work.step, work.image, count), earlier = size;
        if (!(curvature > 0))
            break;
        for (size_t g = 0; g < count; g++)
            row[at[g]] += size / curvature * work.step[g];
        add_multiple(work.residual, -size / curvature, work.image, count);
        size = simd_dot(work.residual, work.residual, count);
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
                                  const SweepWorkspace *work, SweepSums *sums)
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
    sums->squares += simd_dot(row, row, gaps->columns) - scores[0] * scores[0];
}

/* A matrix that has outgrown the cache then costs no more for each row than a small one. */
INLINED void fetch_ahead(const Gaps *gaps, size_t i)
{
    enum { LINE = 64 / sizeof(double), MOST_AHEAD = 512, SECOND_CACHE = 2 };
    const double *values = gaps->values + gaps->varying[i] * gaps->columns;
    for (size_t j = 0; j < size_min(gaps->columns, MOST_AHEAD); j += LINE)
        __builtin_prefetch(values + j, 0, SECOND_CACHE);
}

/* `product` has one more row, for the changes by column. */
static SweepSums sweep_part(const Sweep *sweep, size_t first, size_t end, double *product)
{
    size_t columns = sweep->gaps->columns, width = sweep->directions.width;
    size_t most = size_round_up(sweep->gaps->most_in_row, 4);
    SweepWorkspace work = {NEW(double, (BLOCK_ROWS * columns)),
                           NEW(double, (BLOCK_ROWS * width)),
                           NEW(double, most),
                           NEW(double, most),
                           NEW(double, most),
                           NEW(double, sweep->loadings.length),
                           product + width * columns};
    SweepSums sums = {};
    for (; first < end; first += BLOCK_ROWS) {
        size_t count = size_min(BLOCK_ROWS, end - first);
        for (size_t i = 0; i < count; i++)
            gaps_load_row(sweep->gaps, first + i, work.rows + i * columns);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, (int)width, (int)columns,
                    1, work.rows, (int)columns, sweep->transposed, (int)width, 0, work.scores,
                    (int)width);
        for (size_t i = 0; i < count; i++) {
            if (first + count + i < end)
                fetch_ahead(sweep->gaps, first + count + i);
            update_row(sweep, first + i, work.rows + i * columns, work.scores + i * width, &work,
                       &sums);
        }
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
    double *products = NEW(double, (parts * size));
    SweepSums sums[MOST_PARTS], total = {};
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

/* A row keeps this many cells at least when others are held out. */
enum { FEWEST_KEPT = 2 };

Gaps gaps_new(const double *values, size_t rows, size_t columns)
{
    Gaps gaps = {
        values, rows, columns, NEW(Extent, rows), NEW(double, rows), .varying = NEW(size_t, rows)};
    double widest = DBL_MIN;
#pragma omp parallel for reduction(max : widest) if (rows * columns > PARALLEL_CELLS)
    for (size_t row = 0; row < rows; row++) {
        Extent extent = gaps.extents[row] = center_extent(values + row * columns, columns);
        gaps.centers[row] = center_varies(extent) ? extent.mean : extent.low;
        widest = fmax(widest, center_varies(extent) ? extent.high / 2 - extent.low / 2 : 0);
    }
    for (size_t row = 0; row < rows; row++)
        if (center_varies(gaps.extents[row]))
            gaps.varying[gaps.count++] = row;
    gaps.scale = ldexp(1, -ilogb(widest));
    gaps.starts = NEW(size_t, gaps.count + 1);
    return gaps;
}

void gaps_free(Gaps *gaps)
{
    free(gaps->extents);
    free(gaps->centers);
    free(gaps->varying);
    free(gaps->starts);
    free(gaps->at);
    free(gaps->fills);
}

static size_t list_row(const Gaps *gaps, size_t row, Holdout holdout, uint32_t *at)
{
    const double *values = gaps->values + row * gaps->columns;
    size_t count = 0;
    for (uint32_t j = 0; j < gaps->columns; j++) {
        at[count] = j;
        count += isnan(values[j]) != 0;
    }
    if (holdout.share == 0)
        return count;
    uint64_t key = random_stream(holdout.seed, holdout.row_keys[row]).state;
    for (uint32_t j = 0; j < gaps->columns; j++) {
        Random random = {key + holdout.column_keys[j]};
        if (random_uniform(&random) < holdout.share && !isnan(values[j]) &&
            count + FEWEST_KEPT < gaps->columns)
            at[count++] = j;
    }
    return count;
}

/* Without `at`, it only counts the rows' gaps, into their ends. */
static void list_rows(Gaps *gaps, Holdout holdout, uint32_t *at)
{
#pragma omp parallel if (gaps->count * gaps->columns > PARALLEL_CELLS)
    {
        uint32_t *own = NEW(uint32_t, gaps->columns);
#pragma omp for
        for (size_t i = 0; i < gaps->count; i++) {
            size_t row = gaps->varying[i], count = gaps->columns - gaps->extents[row].count;
            if (at || holdout.share > 0)
                count = list_row(gaps, row, holdout, own);
            if (at)
                memcpy(at + gaps->starts[i], own, count * sizeof *own);
            else
                gaps->starts[i + 1] = count;
        }
        free(own);
    }
}

void gaps_list(Gaps *gaps, Holdout holdout)
{
    list_rows(gaps, holdout, nullptr);
    size_t total = gaps->most_in_row = 0;
    for (size_t i = 1; i <= gaps->count; i++) {
        gaps->most_in_row = size_max(gaps->most_in_row, gaps->starts[i]);
        gaps->starts[i] = total += gaps->starts[i];
    }
    free(gaps->at);
    list_rows(gaps, holdout, gaps->at = NEW(uint32_t, total));
    free(gaps->fills);
    gaps->fills = NEW(double, total);
}

void gaps_load_row(const Gaps *gaps, size_t i, double *out)
{
    const double *values = gaps->values + gaps->varying[i] * gaps->columns;
    double scale = gaps->scale, center = gaps->centers[gaps->varying[i]] * scale;
    for (size_t j = 0; j < gaps->columns; j++)
        out[j] = values[j] * scale - center;
    for (size_t gap = gaps->starts[i]; gap < gaps->starts[i + 1]; gap++)
        out[gaps->at[gap]] = gaps->fills[gap];
}

double gaps_holdout_error(const Gaps *gaps)
{
    double squares = 0, count = 0;
    for (size_t i = 0; i < gaps->count; i++) {
        size_t row = gaps->varying[i];
        /* A row's held-out cells are listed after its missing ones. */
        for (size_t gap = gaps->starts[i + 1]; gap-- > gaps->starts[i];) {
            double truth = gaps->values[row * gaps->columns + gaps->at[gap]];
            if (isnan(truth))
                break;
            double error = (truth - gaps->centers[row]) * gaps->scale - gaps->fills[gap];
            squares += error * error;
            count++;
        }
    }
    return count > 0 ? sqrt(squares / count) : NAN;
}
