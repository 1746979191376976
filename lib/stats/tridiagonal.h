/* Eigenpairs of symmetric tridiagonal matrices whose eigenvalues are between 0 and 1. */
#ifndef STATS_TRIDIAGONAL_H
#define STATS_TRIDIAGONAL_H

#include "stats/batch.h"

#define tridiagonal_top_two IN_PRECISION(tridiagonal_top_two)
#define tridiagonal_vector IN_PRECISION(tridiagonal_vector)
#define tridiagonal_diagonalise IN_PRECISION(tridiagonal_diagonalise)

typedef struct {
    Batch *diagonal;
    Batch *beside; /* beside[i] joins i and i + 1; it has room for `size` */
    size_t size;
} Tridiagonal;

void tridiagonal_top_two(const Tridiagonal *matrix, Batch values[2]);

/* The unit eigenvector of a known eigenvalue. `scratch` has room for twice the size. */
void tridiagonal_vector(const Tridiagonal *matrix, const Batch *value, Batch *vector,
                        Batch *scratch);

/* Leaves the eigenvalues on the diagonal, so many of the largest first, and rotates the rows to
 * match. */
void tridiagonal_diagonalise(Tridiagonal *matrix, size_t sorted, BatchRows rows);

#endif
