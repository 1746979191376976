/* The matrix as ROMA sees it: rows that vary, centred on their own means and then on the global
 * centre. Sets are fitted in it, and random sets are drawn from it. */
#ifndef ROMA_POOL_H
#define ROMA_POOL_H

#include "io/collection.h"
#include "io/matrix.h"
#include "stats/implicit.h"
#include "stats/order.h"

typedef struct {
    const char *file;
    Names ids, samples;
    bool *varies;              /* by row */
    uint32_t *members;         /* the rows that vary, in the order of their ids */
    size_t size;               /* their number */
    double *means, *variances; /* by row, before any centring; the latter in `unit`s squared */
    uint64_t fingerprint;      /* of the ids and values, whatever the order of the rows */

    /* In multiples of `unit`, a power of two that brings the values near 1. */
    double unit;
    double *center;
    double noise;    /* the squared length of a row that is only rounding error */
    double *values;  /* row by row; or NULL, and then */
    Implicit sparse; /* stands for them */
} Pool;

/* Fails on missing values, repeated ids, fewer than 3 samples, or no row that varies. */
Pool pool_read(const char *path, bool as_is);
Pool pool_of(Matrix matrix, bool as_is); /* takes the matrix over */
void pool_free(Pool *pool);

/* The sets of a GMT file, cut down to the rows that vary. They point into the pool and into
 * `universe`, which is filled in here and which the caller ends with match_free(). */
Collection pool_read_sets(const Pool *pool, const char *path, bool ignore_case, Universe *universe);

/* The rows that vary, sorted by a value that each row has, for the caller to free. Rounding does
 * not break ties: the ids do. */
Ranked *pool_order(const Pool *pool, const double *by_row);

/* Every row's projection on a unit vector over the samples, in the data's units. */
void pool_project(const Pool *pool, const double *direction, double *projections);

/* The sum of the rows `genes`, each times its factor. */
void pool_combine(const Pool *pool, const uint32_t *genes, const double *factors, size_t count,
                  double *sum);

#endif
