/* The leading eigenpairs of a positive semidefinite matrix that is known by its products. */
#ifndef STATS_LANCZOS_H
#define STATS_LANCZOS_H

#include "stats/real.h"

#include <stdbool.h>

#define lanczos_new IN_PRECISION(lanczos_new)
#define lanczos_free IN_PRECISION(lanczos_free)
#define lanczos_run IN_PRECISION(lanczos_run)
#define lanczos_leading_vector IN_PRECISION(lanczos_leading_vector)
#define lanczos_diagonalise IN_PRECISION(lanczos_diagonalise)

typedef struct {
    void (*multiply)(const void *context, const Real *x, Real *product);
    const void *context;
    size_t size;
    Real trace;
} Operator;

typedef struct {
    Real *diagonal;
    Real *beside; /* beside[i] joins i and i + 1; it has room for `size` */
    size_t size;
} Tridiagonal;

/* Eigenvalues are shares of the trace. */
typedef struct {
    Tridiagonal projected;
    Real *basis; /* projected.size rows */
    size_t length, stride;
    Real values[2];
    size_t rows[2]; /* of the two leading eigenvectors, after lanczos_diagonalise() */

    /* Set by the caller, in single precision. */
    bool rough;        /* three digits will do, and the next two count */
    bool only_first;   /* the second pair need not converge */
    const Real *guess; /* a vector of about unit length near the leading ones, or NULL */

    Real *start, *scratch, *leading;
} Lanczos;

Lanczos lanczos_new(size_t largest_size);
void lanczos_free(Lanczos *lanczos);

/* Builds a basis in which the two leading eigenpairs have residuals below `tolerance` of their
 * values. A tolerance of 0 spans the matrix's whole range. Its size is at least 2. */
void lanczos_run(Lanczos *lanczos, const Operator *matrix, Real tolerance);

/* After a run, either of these sets `values`. The second turns every row of the basis into an
 * eigenvector, or the best guess at one, with its value on the diagonal of `projected`. */
void lanczos_leading_vector(Lanczos *lanczos, Real *vector);
void lanczos_diagonalise(Lanczos *lanczos);

#endif
