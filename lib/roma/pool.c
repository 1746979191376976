#include "roma/pool.h"

#include "base/hash.h"
#include "format/gmt.h"
#include "numeric/blas.h"
#include "numeric/center.h"
#include "roma/counts.h"

#include <math.h>

enum { FEWEST_SAMPLES = 3, CELLS_WORTH_THREADS = 100000 };

/* Subtracting the global centre leaves errors of about 1e-16 of its length. */
static const double NOISE_TO_CENTER = 1e-12;

/* Zeros add nothing, so a sparse row has the fingerprint of the dense one. */
static uint64_t fingerprint_row(Text id, const double *values, size_t count)
{
    uint64_t sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += hash_number(j * 0x9E3779B97F4A7C15, values[j]) * (values[j] != 0);
    return hash_mix(hash_text(id) + sum);
}

static void survey_rows(Pool *pool, const Matrix *matrix, bool as_is)
{
    double largest = 0;
    uint64_t fingerprint = matrix->columns;
#pragma omp parallel for reduction(max : largest) reduction(+ : fingerprint)                       \
    if (matrix->rows * matrix->columns > CELLS_WORTH_THREADS)
    for (size_t i = 0; i < matrix->rows; i++) {
        Extent extent = center_extent(matrix_row(matrix, i), matrix->columns);
        pool->varies[i] = center_varies(extent);
        pool->means[i] = extent.mean;
        fingerprint += fingerprint_row(matrix->row_ids[i], matrix_row(matrix, i), matrix->columns);
        if (!isfinite(extent.mean))
            largest = INFINITY;
        if (pool->varies[i])
            largest =
                fmax(largest, as_is ? fmax(extent.high, -extent.low) : extent.high - extent.low);
    }
    if (largest == 0)
        fail("%s: none of its %zu rows varies between samples; check the matrix", pool->file,
             matrix->rows);
    if (largest > 1e300 || largest < 1e-300)
        fail("%s: its values are too %s to compute with; rescale them", pool->file,
             largest > 1 ? "large" : "small");
    pool->fingerprint = fingerprint;
    pool->unit = ldexp(1, ilogb(largest));
}

static int compare_ids(const void *a, const void *b, void *ids)
{
    return strcmp(names_at(ids, *(const uint32_t *)a), names_at(ids, *(const uint32_t *)b));
}

/* In the order of their ids, so that random sets do not depend on the order of the file. */
static void list_members(Pool *pool)
{
    for (size_t i = 0; i < pool->ids.count; i++)
        if (pool->varies[i])
            pool->members[pool->size++] = (uint32_t)i;
    qsort_r(pool->members, pool->size, sizeof *pool->members, compare_ids, &pool->ids);
}

static void center_rows(Pool *pool, bool as_is)
{
    size_t rows = pool->ids.count, samples = pool->samples.count;
    double scale = 1 / pool->unit;
#pragma omp parallel for if (rows * samples > CELLS_WORTH_THREADS)
    for (size_t i = 0; i < rows; i++) {
        double *row = pool->values + i * samples, mean = pool->means[i], squares = 0;
        double origin = as_is ? 0 : mean, factor = pool->varies[i] ? scale : 0;
#pragma omp simd reduction(+ : squares)
        for (size_t j = 0; j < samples; j++) {
            double deviation = (row[j] - mean) * factor;
            squares += deviation * deviation;
            row[j] = (row[j] - origin) * factor;
        }
        pool->variances[i] = squares / (double)(samples - 1);
    }
}

static void subtract_center(Pool *pool)
{
    size_t samples = pool->samples.count;
    double *center = pool->center, squares = 0;
    for (size_t i = 0; i < pool->size; i++)
        for (size_t j = 0; j < samples; j++)
            center[j] += pool->values[pool->members[i] * samples + j];
    for (size_t j = 0; j < samples; j++) {
        center[j] /= (double)pool->size;
        squares += center[j] * center[j];
    }
    pool->noise = squares * NOISE_TO_CENTER * NOISE_TO_CENTER;
#pragma omp parallel for if (pool->size * samples > CELLS_WORTH_THREADS)
    for (size_t i = 0; i < pool->ids.count; i++)
        for (size_t j = 0; j < (pool->varies[i] ? samples : 0); j++)
            pool->values[i * samples + j] -= center[j];
}

Pool pool_of(Matrix matrix, bool as_is)
{
    blas_prepare();
    matrix_require_samples(&matrix, FEWEST_SAMPLES, "ROMA");
    Pool pool = {matrix.file,
                 matrix.ids,
                 matrix.samples,
                 .varies = NEW(bool, matrix.rows),
                 .members = NEW(uint32_t, matrix.rows),
                 .means = NEW(double, matrix.rows),
                 .variances = NEW(double, matrix.rows),
                 .center = NEW(double, matrix.columns),
                 .values = matrix.values};
    survey_rows(&pool, &matrix, as_is);
    list_members(&pool);
    pool.looks_like_counts = counts_suspected(pool.values, matrix.columns, pool.members, pool.size);
    center_rows(&pool, as_is);
    subtract_center(&pool);
    matrix.ids = matrix.samples = (Names){0};
    matrix.values = NULL;
    matrix_free(&matrix);
    return pool;
}

Pool pool_read(const char *path, bool as_is)
{
    return pool_of(matrix_read(path, MATRIX_COMPLETE), as_is);
}

void pool_free(Pool *pool)
{
    names_free(&pool->ids);
    names_free(&pool->samples);
    free(pool->varies);
    free(pool->members);
    free(pool->means);
    free(pool->variances);
    free(pool->center);
    free(pool->values);
}

Collection pool_read_sets(const Pool *pool, const char *path, bool ignore_case, Universe *universe)
{
    *universe = (Universe){pool->file, &pool->ids, &pool->samples};
    if (ignore_case)
        match_ignore_case(universe);
    Collection collection = gmt_read(path, universe);
    collection_keep_genes(&collection, pool->varies);
    return collection;
}

Ranked *pool_order(const Pool *pool, const double *by_row)
{
    enum { KEPT_BITS = 20 };
    Ranked *rows = NEW(Ranked, 2 * pool->size);
    for (size_t i = 0; i < pool->size; i++) {
        int exponent = 0;
        double kept = round(ldexp(frexp(by_row[pool->members[i]], &exponent), KEPT_BITS));
        rows[i] = (Ranked){ldexp(kept, exponent - KEPT_BITS), pool->members[i]};
    }
    order_sort(rows, rows + pool->size, pool->size);
    return rows;
}

void pool_project(const Pool *pool, const double *direction, double *projections)
{
    int samples = (int)pool->samples.count;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)pool->ids.count, samples, pool->unit,
                pool->values, samples, direction, 1, 0, projections, 1);
}

void pool_combine(const Pool *pool, const uint32_t *genes, const double *factors, size_t count,
                  double *sum)
{
    size_t samples = pool->samples.count;
    memset(sum, 0, samples * sizeof *sum);
    for (size_t i = 0; i < count; i++)
        cblas_daxpy((int)samples, factors[i], pool->values + genes[i] * samples, 1, sum, 1);
}
