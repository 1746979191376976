/* Eigenpairs of the small tridiagonal matrices that Lanczos makes. Their eigenvalues lie in [0, 1].
 */
#ifndef ROMA_TRIDIAGONAL_H
#define ROMA_TRIDIAGONAL_H

#include "stats/real.h"

#define tridiagonal_top_two IN_PRECISION(tridiagonal_top_two)
#define tridiagonal_vector IN_PRECISION(tridiagonal_vector)
#define tridiagonal_diagonalise IN_PRECISION(tridiagonal_diagonalise)

typedef struct {
    Real *diagonal;
    Real *beside; /* beside[i] joins i and i + 1; it has room for `size` */
    size_t size;
} Tridiagonal;

void tridiagonal_top_two(const Tridiagonal *matrix, Real values[2]);

/* The unit eigenvector of a known eigenvalue. `scratch` has room for 2 x size. */
void tridiagonal_vector(const Tridiagonal *matrix, Real value, Real *vector, Real *scratch);

/* Leaves the eigenvalues on the diagonal, unsorted, and rotates `size` rows to match. */
void tridiagonal_diagonalise(Tridiagonal *matrix, Real *rows, size_t length, size_t stride);

#endif
