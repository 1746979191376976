/* The matrix as ROMA sees it: rows that vary, centred on their own means and then on the global
 * centre. Sets are fitted in it, and random sets are drawn from it. */
#ifndef ROMA_POOL_H
#define ROMA_POOL_H

#include "io/collection.h"
#include "io/matrix.h"
#include "stats/implicit.h"

typedef struct {
    const char *file;
    Names ids, samples;        /* the matrix's */
    bool *varies;              /* by row */
    uint32_t *members;         /* the rows that vary */
    size_t size;               /* their number */
    double *means, *variances; /* by row, before any centring; the latter in `unit`s squared */
    bool as_is;                /* the rows keep their means */

    /* In multiples of `unit`, a power of two that brings the values near 1. */
    double unit;
    double *center;
    double *norms, *along_center; /* each centred row's product with itself, and with `center` */
    double noise;                 /* the squared length of a row that is only rounding error */
    double *values;               /* row by row; or nullptr, and then */
    Implicit sparse;              /* stands for them */

    /* From pool_of() alone. */
    uint64_t fingerprint; /* of the ids and values, whatever the order of the rows */
    Matrix matrix;
} Pool;

/* Centres the matrix in place, and borrows it. A missing cell becomes 0. Fails on fewer than 3
 * samples, or if no row varies. `as_is` leaves the rows' own means in. */
Pool pool_center(Matrix *matrix, bool as_is);

/* The same for new samples, even one, with the rows' means given. A row whose mean is NaN is left
 * out. Only the values are set, for pool_combine(). */
Pool pool_center_on(Matrix *matrix, const double *means);

/* As pool_center(), but takes the matrix over, and lists the members in the order of their ids, so
 * that no result depends on the order of the file. */
Pool pool_of(Matrix matrix, bool as_is);
Pool pool_read(const char *path, bool as_is);

void pool_free(Pool *pool);

/* The sets of GMT files, cut down to the rows that vary. They point into the pool and into
 * `universe`, which is filled in here and which the caller ends with match_free(). */
Collection pool_read_sets(const Pool *pool, StringList paths, bool ignore_case, Universe *universe);

/* Every row's projection on a unit vector over the samples, in the data's units. */
void pool_project(const Pool *pool, const double *direction, double *projections);

/* The product of each of the rows `genes` with a vector over the samples. */
void pool_multiply(const Pool *pool, const uint32_t *genes, size_t count, const double *vector,
                   double *products);

/* The sum of the rows `genes`, each times its factor. */
void pool_combine(const Pool *pool, const uint32_t *genes, const double *factors, size_t count,
                  double *sum);

#endif
