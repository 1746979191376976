/* The leading eigenpairs of positive semidefinite matrices that are known by their products. */
#ifndef STATS_LANCZOS_H
#define STATS_LANCZOS_H

#include "stats/tridiagonal.h"

#define lanczos_new IN_PRECISION(lanczos_new)
#define lanczos_free IN_PRECISION(lanczos_free)
#define lanczos_run IN_PRECISION(lanczos_run)
#define lanczos_leading_vectors IN_PRECISION(lanczos_leading_vectors)
#define lanczos_all_vectors IN_PRECISION(lanczos_all_vectors)
#define lanczos_top_vectors IN_PRECISION(lanczos_top_vectors)

typedef struct {
    void (*multiply)(const void *context, const Batch *x, Batch *product);
    const void *context;
    size_t size;
    bool set_by_set; /* so that a vector of zeros costs nothing */
} Operator;

/* When a run stops: once so many leading pairs have residuals below `tolerance` of their values.
 * With no pairs, once its basis spans the matrix's whole range. */
typedef struct {
    size_t pairs;
    Real tolerance;
    const Batch *guess; /* a vector of about unit length near the leading ones, or nullptr */
} Convergence;

typedef struct {
    Tridiagonal projected;
    BatchRows basis;
    size_t most_steps;
    Batch values[2];
    bool has_leading; /* `values`, and `leading` of the projected matrix */
    Real *start;
    Batch *scratch, *leading, *rotation;
} Lanczos;

Lanczos lanczos_new(size_t largest_size, size_t largest_rank);
void lanczos_free(Lanczos *lanczos);

/* Each matrix has a size of at least 2, and its `trace` is 1, or else 0. */
void lanczos_run(Lanczos *lanczos, const Operator *matrix, const Batch *trace, Convergence until);

/* After a run, any of these three sets `values`. This one gives one vector, or for a batch of one,
 * two. The others leave their vectors' eigenvalues on the diagonal of `projected`. */
void lanczos_leading_vectors(Lanczos *lanczos, size_t count, Batch *vectors);

/* Every eigenvector, or the best guess at it (the Ritz vectors), the two leading first. */
BatchRows lanczos_all_vectors(Lanczos *lanczos, Batch *vectors);

/* The two leading ones, and then in order up to `most` in all that have converged. */
BatchRows lanczos_top_vectors(Lanczos *lanczos, size_t most, Batch *vectors);

#endif
