/* Replaces a sum of a smooth function over many points by a weighted sum over a few.
 *
 * The outermost points stay as they are. Inside the box that holds the rest, the function is taken
 * to be its interpolant on a grid, whose sum is a weighted sum of the grid's values. The grid has
 * the Gauss-Jacobi nodes for the weight 1 - x^2, which is nearer to a bell than Chebyshev's. */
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

/* The points, along the axes of the boxes. */
typedef struct {
    size_t count, dimensions;
    double *positions; /* a row for each axis, with the outermost points first */
    double *means;     /* a point is means + axes x position */
    double *axes;
} CubatureFrame;

/* For cubatures that keep at most `most_outer` points. */
CubatureFrame cubature_frame_new(Points points, size_t most_outer);
void cubature_frame_free(CubatureFrame *frame);

/* `degree` grid points along each axis, and the `outer` outermost points. */
Cubature cubature_new(const CubatureFrame *frame, size_t degree, size_t outer);
void cubature_free(Cubature *cubature);

#endif
