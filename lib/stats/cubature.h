/* Replaces a sum of a smooth function over many points by a weighted sum over a few.
 *
 * The outermost points stay as they are. Inside the box that holds the rest, the function is taken
 * to be its interpolant on a Chebyshev grid, whose sum is a weighted sum of the grid's values. */
#ifndef STATS_CUBATURE_H
#define STATS_CUBATURE_H

#include <stddef.h>

enum { CUBATURE_CHECKS = 2, CUBATURE_MOST_DEGREE = 40 };

typedef struct {
    const double *values; /* a row of `count` for each dimension; no row is constant */
    size_t count, dimensions;
} Points;

typedef struct {
    double *nodes; /* a row of `count` for each dimension */
    size_t count;
    /* A row of weights, and then the checks: weights that give the part of the sum that is due to
     * each of the two highest degrees, which is more than all higher ones would add. */
    double *weights;
} Cubature;

/* The points' indexes, outermost first, for the caller to free. */
size_t *cubature_order(Points points);

/* `degree` grid points along each dimension, and the first `outer` points of `order`. */
Cubature cubature_new(Points points, const size_t *order, size_t degree, size_t outer);
void cubature_free(Cubature *cubature);

#endif
