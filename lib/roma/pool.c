#include "roma/pool.h"

#include "base/hash.h"
#include "base/limits.h"
#include "io/gmt.h"
#include "stats/blas.h"
#include "stats/center.h"
#include "stats/simd.h"

#include <math.h>

enum { FEWEST_SAMPLES = 3, CELLS_WORTH_THREADS = 100000 };

/* With this few samples and many more genes, a sparse matrix's rows in full take less memory than
 * their products with one another would. */
enum { MOST_SAMPLES_IN_FULL = 1000, GENES_PER_SAMPLE_IN_FULL = 6 };

/* Subtracting the global centre leaves errors of about 1e-16 of its length. */
constexpr double NOISE_TO_CENTER = 1e-12;

static bool is_large(const Matrix *matrix)
{
    return matrix_held_count(matrix) > CELLS_WORTH_THREADS;
}

/* Zeros add nothing, so sparse and dense rows agree. */
static uint64_t hash_cell(size_t column, double value)
{
    return hash_number(column * 0x9E3779B97F4A7C15, value) * (value != 0);
}

static uint64_t fingerprint_of(const Matrix *matrix)
{
    uint64_t fingerprint = matrix->columns;
#pragma omp parallel for schedule(dynamic, 64) reduction(+ : fingerprint) if (is_large(matrix))
    for (size_t i = 0; i < matrix->rows; i++) {
        uint64_t sum = hash_text(matrix->ids.texts[i]);
        SparseRun held = matrix_held(matrix, i);
        for (size_t at = 0; at < held.count; at++)
            sum += hash_cell(matrix_column_at(held, at), held.values[at]);
        fingerprint += hash_mix(sum);
    }
    for (size_t j = 0; matrix->batches && j < matrix->columns; j++)
        fingerprint += hash_cell(j, matrix->batches[j] + 1);
    return fingerprint;
}

static Pool begin(const Matrix *matrix)
{
    size_t rows = matrix->rows, batches = matrix_batch_count(matrix);
    Pool pool = {matrix->file,
                 matrix->ids,
                 matrix->samples,
                 .varies = NEW(bool, rows),
                 .members = NEW(uint32_t, rows),
                 .means = NEW(double, rows),
                 .variances = NEW(double, rows),
                 .center = NEW(double, matrix->columns),
                 .norms = NEW(double, rows),
                 .along_center = NEW(double, rows)};
    if (!matrix_is_sparse(matrix)) {
        pool.values = matrix->values;
        return pool;
    }
    memory_require((double)rows * (double)batches * sizeof(double), "centring by batch");
    pool.sparse = (Implicit){rows,
                             matrix->columns,
                             matrix->sparse,
                             NEW(double, rows),
                             batches,
                             matrix->batches,
                             NEW(double, (rows * batches)),
                             pool.center};
    return pool;
}

/* A sparse row's extent in each batch, zeros included, and then in all of them. */
static Extent measure_sparse(Pool *pool, size_t row, const double *sizes, Extent *extents)
{
    const Implicit *matrix = &pool->sparse;
    for (size_t b = 0; b < matrix->batch_count; b++)
        extents[b] = (Extent){INFINITY, -INFINITY};
    SparseRun run = sparse_row(matrix->entries, row);
    for (size_t at = 0; at < run.count; at++) {
        Extent *extent = &extents[implicit_batch(matrix, run.indexes[at])];
        double value = run.values[at];
        *extent = (Extent){value < extent->low ? value : extent->low,
                           value > extent->high ? value : extent->high, extent->mean + value,
                           extent->count + 1};
    }
    Extent whole = {INFINITY, -INFINITY, 0, matrix->columns};
    for (size_t b = 0; b < matrix->batch_count; b++) {
        Extent extent = extents[b];
        if ((double)extent.count < sizes[b])
            extent = (Extent){fmin(extent.low, 0), fmax(extent.high, 0), extent.mean};
        pool->varies[row] |= center_varies(extent);
        whole = (Extent){fmin(whole.low, extent.low), fmax(whole.high, extent.high),
                         whole.mean + extent.mean / (double)matrix->columns, matrix->columns};
        implicit_means(matrix, row)[b] = extent.mean / sizes[b];
    }
    return whole;
}

/* Sets `varies` and the means. Returns about the largest magnitude that a centred row will have. */
static double measure_rows(Pool *pool, const Matrix *matrix, const double *batch_sizes, bool as_is)
{
    double largest = 0;
#pragma omp parallel reduction(max : largest) if (is_large(matrix))
    {
        Extent *extents = NEW(Extent, pool->sparse.batch_count);
#pragma omp for schedule(dynamic, 64)
        for (size_t i = 0; i < matrix->rows; i++) {
            bool is_sparse = pool->sparse.entries;
            Extent extent = is_sparse ? measure_sparse(pool, i, batch_sizes, extents)
                                      : center_extent(matrix_row(matrix, i), matrix->columns);
            pool->varies[i] |= !is_sparse && center_varies(extent);
            pool->means[i] = extent.mean;
            if (extent.count && !isfinite(extent.mean))
                largest = INFINITY;
            else if (pool->varies[i])
                largest = fmax(largest,
                               as_is ? fmax(extent.high, -extent.low) : extent.high - extent.low);
        }
        free(extents);
    }
    return largest;
}

/* Both put a row into the pool's units, and return its squared deviations. */
VECTORISED static double center_dense(double *row, size_t count, double mean, double origin,
                                      double factor)
{
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t j = 0; j < count; j++) {
        double deviation = (row[j] - mean) * factor;
        squares += isnan(deviation) ? 0 : deviation * deviation;
        row[j] = (row[j] - origin) * factor;
    }
    return squares;
}

static double center_sparse(Pool *pool, size_t row, const double *sizes, bool as_is, double factor)
{
    const Implicit *matrix = &pool->sparse;
    double squares = 0;
    SparseRun run = sparse_row(matrix->entries, row);
    matrix->scales[row] = factor;
    for (size_t at = 0; at < run.count; at++)
        squares += (factor * run.values[at]) * (factor * run.values[at]);
    pool->norms[row] = squares;
    for (size_t b = 0; b < matrix->batch_count; b++) {
        double *mean = &implicit_means(matrix, row)[b], scaled = *mean * factor;
        squares -= sizes[b] * scaled * scaled;
        *mean = as_is ? 0 : scaled;
    }
    if (!as_is)
        pool->norms[row] = squares;
    return fmax(squares, 0);
}

static int compare_ids(const void *a, const void *b, void *ids)
{
    return strcmp(names_at(ids, *(const uint32_t *)a), names_at(ids, *(const uint32_t *)b));
}

static void list_members(Pool *pool, bool by_id)
{
    for (size_t i = 0; i < pool->ids.count; i++)
        if (pool->varies[i])
            pool->members[pool->size++] = (uint32_t)i;
    if (by_id)
        qsort_r(pool->members, pool->size, sizeof *pool->members, compare_ids, &pool->ids);
}

VECTORISED static void find_dense_center(const Pool *pool, double *sum, double *present)
{
    size_t samples = pool->samples.count;
    for (size_t i = 0; i < pool->size; i++) {
        const double *row = pool->values + pool->members[i] * samples;
        for (size_t j = 0; j < samples; j++) {
            sum[j] += isnan(row[j]) ? 0 : row[j];
            present[j] += isnan(row[j]) ? 0 : 1;
        }
    }
}

VECTORISED static void subtract_from_row(Pool *pool, size_t i)
{
    size_t samples = pool->samples.count;
    double *row = pool->values + i * samples;
    bool varies = pool->varies[i];
    for (size_t j = 0; j < samples; j++)
        row[j] = isnan(row[j]) || !varies ? 0 : row[j] - pool->center[j];
    pool->norms[i] = simd_dot(row, row, samples);
    pool->along_center[i] = simd_dot(row, pool->center, samples);
}

static void subtract_center(Pool *pool, const Matrix *matrix)
{
    size_t samples = matrix->columns;
    double *sum = NEW(double, 2 * samples), *present = sum + samples;
    if (pool->values)
        find_dense_center(pool, sum, present);
    else
        implicit_combine(&pool->sparse, pool->members, nullptr, pool->size, sum);
    for (size_t j = 0; j < samples; j++) {
        pool->center[j] = sum[j] / (pool->values ? fmax(present[j], 1) : (double)pool->size);
        pool->noise += pow(NOISE_TO_CENTER * pool->center[j], 2);
    }
    free(sum);
    if (pool->values) {
#pragma omp parallel for if (is_large(matrix))
        for (size_t i = 0; i < matrix->rows; i++)
            subtract_from_row(pool, i);
    }
}

/* |Y|^2 = |Y + c|^2 - 2 Y.c - |c|^2, of which center_sparse() has left the first term. */
static void finish_sparse_norms(Pool *pool)
{
    double center_norm = simd_dot(pool->center, pool->center, pool->samples.count);
    implicit_multiply(&pool->sparse, nullptr, pool->ids.count, pool->center, pool->along_center);
    for (size_t i = 0; i < pool->ids.count; i++)
        pool->norms[i] = fmax(pool->norms[i] - 2 * pool->along_center[i] - center_norm, 0);
}

static Pool center(Matrix *matrix, bool as_is, bool by_id)
{
    matrix_require_samples(matrix, FEWEST_SAMPLES, "ROMA");
    as_is &= !matrix->batches;
    Pool pool = begin(matrix);
    pool.as_is = as_is;
    double *batch_sizes = matrix_batch_sizes(matrix);
    double largest = measure_rows(&pool, matrix, batch_sizes, as_is);
    if (largest == 0)
        fail("%s: none of its %zu rows varies between samples; check the matrix", pool.file,
             matrix->rows);
    if (largest > 1e300 || largest < 1e-300)
        fail("%s: its values are too %s to compute with; rescale them", pool.file,
             largest > 1 ? "large" : "small");
    pool.unit = ldexp(1, ilogb(largest));
    list_members(&pool, by_id);
#pragma omp parallel for schedule(dynamic, 64) if (is_large(matrix))
    for (size_t i = 0; i < matrix->rows; i++) {
        double factor = pool.varies[i] ? 1 / pool.unit : 0, mean = pool.means[i];
        double squares = pool.values ? center_dense(matrix_row(matrix, i), matrix->columns, mean,
                                                    as_is ? 0 : mean, factor)
                                     : center_sparse(&pool, i, batch_sizes, as_is, factor);
        pool.variances[i] = squares / (double)(matrix->columns - 1);
    }
    free(batch_sizes);
    subtract_center(&pool, matrix);
    if (!pool.values)
        finish_sparse_norms(&pool);
    return pool;
}

Pool pool_center(Matrix *matrix, bool as_is)
{
    return center(matrix, as_is, false);
}

Pool pool_center_on(Matrix *matrix, const double *means)
{
    Pool pool = begin(matrix);
    double *batch_sizes = matrix_batch_sizes(matrix);
    measure_rows(&pool, matrix, batch_sizes, false);
    free(batch_sizes);
    for (size_t i = 0; i < matrix->rows; i++) {
        pool.varies[i] = !isnan(means[i]);
        if (pool.values)
            center_dense(matrix_row(matrix, i), matrix->columns, 0, means[i], 1);
        else
            pool.sparse.scales[i] = 1;
        if (!pool.values && !matrix->batches) /* or else it is centred already */
            *implicit_means(&pool.sparse, i) = means[i];
    }
    pool.unit = 1;
    list_members(&pool, true);
    subtract_center(&pool, matrix);
    return pool;
}

static void write_in_full(Pool *pool)
{
    Matrix *matrix = &pool->matrix;
    pool->values = NEW(double, (matrix->rows * matrix->columns));
#pragma omp parallel for
    for (size_t i = 0; i < pool->size; i++)
        implicit_combine(&pool->sparse, &pool->members[i], nullptr, 1,
                         pool->values + pool->members[i] * matrix->columns);
    sparse_free(matrix->sparse);
    pool->sparse.entries = matrix->sparse = nullptr;
    matrix->values = pool->values;
}

Pool pool_of(Matrix matrix, bool as_is)
{
    blas_prepare();
    uint64_t fingerprint = fingerprint_of(&matrix);
    Pool pool = center(&matrix, as_is, true);
    pool.fingerprint = fingerprint;
    pool.matrix = matrix;
    if (!pool.values &&
        matrix.columns <= size_min(MOST_SAMPLES_IN_FULL, pool.size / GENES_PER_SAMPLE_IN_FULL))
        write_in_full(&pool);
    return pool;
}

Pool pool_read(const char *path, bool as_is)
{
    return pool_of(matrix_read(path, MATRIX_MAY_BE_SPARSE), as_is);
}

void pool_free(Pool *pool)
{
    free(pool->varies);
    free(pool->members);
    free(pool->means);
    free(pool->variances);
    free(pool->center);
    free(pool->norms);
    free(pool->along_center);
    free(pool->sparse.scales);
    free(pool->sparse.means);
    matrix_free(&pool->matrix);
}

Collection pool_read_sets(const Pool *pool, StringList paths, bool ignore_case, Universe *universe)
{
    *universe = (Universe){pool->file, &pool->ids, &pool->samples};
    if (ignore_case)
        match_ignore_case(universe);
    Collection collection = gmt_read(paths, universe, REPEATS_REFUSE);
    collection_keep_genes(&collection, pool->varies);
    return collection;
}

VECTORISED static void multiply_dense(const Pool *pool, const uint32_t *genes, size_t count,
                                      const double *vector, double *products)
{
    size_t samples = pool->samples.count;
    for (size_t i = 0; i < count; i++)
        products[i] = simd_dot(pool->values + (genes ? genes[i] : i) * samples, vector, samples);
}

void pool_multiply(const Pool *pool, const uint32_t *genes, size_t count, const double *vector,
                   double *products)
{
    if (pool->values)
        multiply_dense(pool, genes, count, vector, products);
    else
        implicit_multiply(&pool->sparse, genes, count, vector, products);
}

void pool_project(const Pool *pool, const double *direction, double *projections)
{
    pool_multiply(pool, nullptr, pool->ids.count, direction, projections);
    for (size_t i = 0; i < pool->ids.count; i++)
        projections[i] *= pool->unit;
}

VECTORISED static void combine_dense(const Pool *pool, const uint32_t *genes, const double *factors,
                                     size_t count, double *restrict sum)
{
    size_t samples = pool->samples.count;
    memset(sum, 0, samples * sizeof *sum);
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const double *a = pool->values + genes[i] * samples,
                     *b = pool->values + genes[i + 1] * samples;
        const double *c = pool->values + genes[i + 2] * samples,
                     *d = pool->values + genes[i + 3] * samples;
        for (size_t j = 0; j < samples; j++)
            sum[j] += (factors[i] * a[j] + factors[i + 1] * b[j]) +
                      (factors[i + 2] * c[j] + factors[i + 3] * d[j]);
    }
    for (; i < count; i++)
        for (size_t j = 0; j < samples; j++)
            sum[j] += factors[i] * pool->values[genes[i] * samples + j];
}

void pool_combine(const Pool *pool, const uint32_t *genes, const double *factors, size_t count,
                  double *sum)
{
    if (pool->values)
        combine_dense(pool, genes, factors, count, sum);
    else
        implicit_combine(&pool->sparse, genes, factors, count, sum);
}
