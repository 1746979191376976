/* A sparse matrix that stands for a dense one: each value times its row's scale, less the row's
 * mean in the column's batch, and less the column's own centre. It owns none of its arrays. */
#ifndef STATS_IMPLICIT_H
#define STATS_IMPLICIT_H

#include "stats/sparse.h"

typedef struct {
    size_t rows, columns;
    const Sparse *entries;
    double *scales; /* by row: a power of two, or 0 */

    size_t batch_count;
    uint32_t *batches;    /* by column; nullptr for one batch */
    double *means;        /* a row of batch_count for each row: the true means, or all zeros */
    const double *center; /* by column; it sums to zero in a batch that is centred */
} Implicit;

static inline size_t implicit_batch(const Implicit *matrix, size_t column)
{
    return matrix->batches ? matrix->batches[column] : 0;
}

static inline double *implicit_means(const Implicit *matrix, size_t row)
{
    return matrix->means + row * matrix->batch_count;
}

/* The sum of these rows, each times its factor; or with `factors` nullptr, times 1. */
void implicit_combine(const Implicit *matrix, const uint32_t *rows, const double *factors,
                      size_t count, double *sum);

/* The product of each of these rows with a vector. With `rows` nullptr, they are the first `count`.
 */
void implicit_multiply(const Implicit *matrix, const uint32_t *rows, size_t count,
                       const double *vector, double *products);

#endif
