#include "roma/pool_parts.h"

#include "io/gmt.h"
#include "stats/blas.h"

#include <math.h>

enum { FEWEST_SAMPLES = 3 };

/* Subtracting the global centre leaves errors of about 1e-16 of its length. */
static const double NOISE_TO_CENTER = 1e-12;

Pool pool_begin(const char *file, Names *ids, Names *samples)
{
    blas_prepare();
    matrix_require_samples(&(Matrix){file, .columns = samples->count}, FEWEST_SAMPLES, "ROMA");
    Pool pool = {file,
                 *ids,
                 *samples,
                 .varies = NEW(bool, ids->count),
                 .members = NEW(uint32_t, ids->count),
                 .means = NEW(double, ids->count),
                 .variances = NEW(double, ids->count),
                 .center = NEW(double, samples->count)};
    *ids = *samples = (Names){0};
    return pool;
}

double pool_reach(Extent extent, bool varies, bool as_is)
{
    if (!isfinite(extent.mean))
        return INFINITY;
    return !varies ? 0 : as_is ? fmax(extent.high, -extent.low) : extent.high - extent.low;
}

static int compare_ids(const void *a, const void *b, void *ids)
{
    return strcmp(names_at(ids, *(const uint32_t *)a), names_at(ids, *(const uint32_t *)b));
}

void pool_choose_members(Pool *pool, double largest)
{
    if (largest == 0)
        fail("%s: none of its %zu rows varies between samples; check the matrix", pool->file,
             pool->ids.count);
    if (largest > 1e300 || largest < 1e-300)
        fail("%s: its values are too %s to compute with; rescale them", pool->file,
             largest > 1 ? "large" : "small");
    pool->unit = ldexp(1, ilogb(largest));
    for (size_t i = 0; i < pool->ids.count; i++)
        if (pool->varies[i])
            pool->members[pool->size++] = (uint32_t)i;
    /* In the order of their ids, so that random sets do not depend on the order of the file. */
    qsort_r(pool->members, pool->size, sizeof *pool->members, compare_ids, &pool->ids);
}

void pool_finish_center(Pool *pool)
{
    for (size_t j = 0; j < pool->samples.count; j++) {
        pool->center[j] /= (double)pool->size;
        pool->noise += pow(NOISE_TO_CENTER * pool->center[j], 2);
    }
}

Pool pool_read(const char *path, bool as_is)
{
    return pool_of(matrix_read(path, MATRIX_MAY_BE_SPARSE), as_is);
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
    implicit_free(&pool->sparse);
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
    if (!pool->values) {
        implicit_multiply(&pool->sparse, pool->unit, direction, projections);
        return;
    }
    int samples = (int)pool->samples.count;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)pool->ids.count, samples, pool->unit,
                pool->values, samples, direction, 1, 0, projections, 1);
}

void pool_combine(const Pool *pool, const uint32_t *genes, const double *factors, size_t count,
                  double *sum)
{
    if (!pool->values) {
        implicit_combine(&pool->sparse, genes, factors, count, sum);
        return;
    }
    size_t samples = pool->samples.count;
    memset(sum, 0, samples * sizeof *sum);
    for (size_t i = 0; i < count; i++)
        cblas_daxpy((int)samples, factors[i], pool->values + genes[i] * samples, 1, sum, 1);
}
