
#include "base/limits.h"
#include "roma/pool_parts.h"

#include <math.h>

/* With this few samples and many more genes, the rows in full take less memory than their products
 * with one another would. */
enum { MOST_SAMPLES_IN_FULL = 1000, GENES_PER_SAMPLE_IN_FULL = 6 };

typedef struct {
    const double *sizes;
    Extent *extents;
    size_t count;
} Batches;

/* The row's extent in each batch, zeros included, and then in all of them. */
static Extent measure_row(const Implicit *matrix, size_t row, Batches batches, bool *varies)
{
    for (size_t b = 0; b < batches.count; b++)
        batches.extents[b] = (Extent){INFINITY, -INFINITY};
    for (size_t at = matrix->starts[row]; at < matrix->starts[row + 1]; at++) {
        Extent *extent = &batches.extents[implicit_batch(matrix, matrix->indexes[at])];
        double value = matrix->values[at];
        *extent = (Extent){value < extent->low ? value : extent->low,
                           value > extent->high ? value : extent->high, extent->mean + value,
                           extent->count + 1};
    }
    Extent whole = {INFINITY, -INFINITY, 0, matrix->columns};
    for (size_t b = 0; b < batches.count; b++) {
        Extent *extent = &batches.extents[b];
        if ((double)extent->count < batches.sizes[b])
            *extent = (Extent){fmin(extent->low, 0), fmax(extent->high, 0), extent->mean};
        *varies |= center_varies(*extent);
        whole = (Extent){fmin(whole.low, extent->low), fmax(whole.high, extent->high),
                         whole.mean + extent->mean / (double)matrix->columns, matrix->columns};
        implicit_means(matrix, row)[b] = extent->mean / batches.sizes[b];
    }
    return whole;
}

static void survey_rows(Pool *pool, const double *batch_sizes, bool as_is)
{
    const Implicit *matrix = &pool->sparse;
    double largest = 0;
    uint64_t fingerprint = matrix->columns;
#pragma omp parallel reduction(max : largest) reduction(+ : fingerprint)
    {
        Batches batches = {batch_sizes, NEW(Extent, matrix->batch_count), matrix->batch_count};
#pragma omp for schedule(dynamic, 64)
        for (size_t i = 0; i < matrix->rows; i++) {
            Extent extent = measure_row(matrix, i, batches, &pool->varies[i]);
            pool->means[i] = extent.mean;
            uint64_t sum = hash_text(pool->ids.texts[i]);
            for (size_t at = matrix->starts[i]; at < matrix->starts[i + 1]; at++)
                sum += pool_fingerprint_value(matrix->indexes[at], matrix->values[at]);
            fingerprint += hash_mix(sum);
            largest = fmax(largest, pool_reach(extent, pool->varies[i], as_is));
        }
        free(batches.extents);
    }
    for (size_t j = 0; matrix->batches && j < matrix->columns; j++)
        fingerprint += pool_fingerprint_value(j, matrix->batches[j] + 1);
    pool->fingerprint = fingerprint;
    pool_choose_members(pool, largest);
}

static void rescale_rows(Pool *pool, const double *batch_sizes, bool as_is)
{
    const Implicit *matrix = &pool->sparse;
#pragma omp parallel for schedule(dynamic, 64)
    for (size_t i = 0; i < matrix->rows; i++) {
        double factor = pool->varies[i] ? 1 / pool->unit : 0, squares = 0;
        for (size_t at = matrix->starts[i]; at < matrix->starts[i + 1]; at++) {
            matrix->values[at] *= factor;
            squares += matrix->values[at] * matrix->values[at];
        }
        for (size_t b = 0; b < matrix->batch_count; b++) {
            double *mean = &implicit_means(matrix, i)[b], scaled = *mean * factor;
            squares -= batch_sizes[b] * scaled * scaled;
            *mean = as_is ? 0 : scaled;
        }
        pool->variances[i] = fmax(squares, 0) / (double)(matrix->columns - 1);
    }
}

static void write_in_full(Pool *pool)
{
    size_t samples = pool->samples.count;
    pool->values = NEW(double, (pool->ids.count * samples));
#pragma omp parallel for
    for (size_t i = 0; i < pool->size; i++)
        implicit_combine(&pool->sparse, &pool->members[i], NULL, 1,
                         pool->values + pool->members[i] * samples);
    implicit_free(&pool->sparse);
    pool->sparse = (Implicit){0};
}

Pool pool_of_sparse(Matrix sparse, bool as_is)
{
    size_t batch_count = matrix_batch_count(&sparse);
    double *batch_sizes = matrix_batch_sizes(&sparse);
    as_is &= !sparse.batches;
    memory_require((double)sparse.rows * (double)batch_count * sizeof(double), "centring by batch");
    Pool pool = pool_begin(sparse.file, &sparse.ids, &sparse.samples);
    pool.sparse = (Implicit){
        sparse.rows,   sparse.columns, sparse.starts,  sparse.indexes,
        sparse.values, batch_count,    sparse.batches, NEW(double, (sparse.rows * batch_count)),
        pool.center};
    matrix_free(&(Matrix){.corner = sparse.corner,
                          .expanded = sparse.expanded,
                          .row_ids = sparse.row_ids,
                          .batch_names = sparse.batch_names});

    survey_rows(&pool, batch_sizes, as_is);
    rescale_rows(&pool, batch_sizes, as_is);
    double *sum = NEW(double, sparse.columns);
    implicit_combine(&pool.sparse, pool.members, NULL, pool.size, sum);
    memcpy(pool.center, sum, sparse.columns * sizeof *sum);
    pool_finish_center(&pool);
    if (sparse.columns <= size_min(MOST_SAMPLES_IN_FULL, pool.size / GENES_PER_SAMPLE_IN_FULL))
        write_in_full(&pool);
    free(sum);
    free(batch_sizes);
    return pool;
}
