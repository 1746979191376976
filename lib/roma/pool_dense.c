#include "roma/pool_parts.h"
#include "stats/center.h"

#include <math.h>

enum { CELLS_WORTH_THREADS = 100000 };

static void survey_rows(Pool *pool, bool as_is)
{
    size_t rows = pool->ids.count, samples = pool->samples.count;
    double largest = 0;
    uint64_t fingerprint = samples;
#pragma omp parallel for reduction(max : largest) reduction(+ : fingerprint)                       \
    if (rows * samples > CELLS_WORTH_THREADS)
    for (size_t i = 0; i < rows; i++) {
        const double *row = pool->values + i * samples;
        Extent extent = center_extent(row, samples);
        pool->varies[i] = center_varies(extent);
        pool->means[i] = extent.mean;
        uint64_t sum = hash_text(pool->ids.texts[i]);
        for (size_t j = 0; j < samples; j++)
            sum += pool_fingerprint_value(j, row[j]);
        fingerprint += hash_mix(sum);
        largest = fmax(largest, pool_reach(extent, pool->varies[i], as_is));
    }
    pool->fingerprint = fingerprint;
    pool_choose_members(pool, largest);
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
    double *center = pool->center;
    for (size_t i = 0; i < pool->size; i++)
        for (size_t j = 0; j < samples; j++)
            center[j] += pool->values[pool->members[i] * samples + j];
    pool_finish_center(pool);
#pragma omp parallel for if (pool->size * samples > CELLS_WORTH_THREADS)
    for (size_t i = 0; i < pool->ids.count; i++)
        for (size_t j = 0; j < (pool->varies[i] ? samples : 0); j++)
            pool->values[i * samples + j] -= center[j];
}

Pool pool_of(Matrix matrix, bool as_is)
{
    if (matrix_is_sparse(&matrix))
        return pool_of_sparse(matrix, as_is);
    Pool pool = pool_begin(matrix.file, &matrix.ids, &matrix.samples);
    pool.values = matrix.values;
    matrix.values = NULL;
    matrix_free(&matrix);
    survey_rows(&pool, as_is);
    center_rows(&pool, as_is);
    subtract_center(&pool);
    return pool;
}
