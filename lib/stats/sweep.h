/* One pass over the rows: each is refitted to the present directions, and its gaps refilled. */
#ifndef STATS_SWEEP_H
#define STATS_SWEEP_H

#include "stats/gaps.h"

typedef struct {
    const double *basis;   /* width x columns, orthonormal rows; the first is constant */
    const double *weights; /* the share, from 0 to 1, of each direction that the model keeps */
    size_t width;
    size_t used; /* the weights after this many are 0; if it is 0 itself, no fill moves */
} Directions;

/* Of the refilled matrix Z. */
typedef struct {
    double squares;                     /* the sum of squares about the rows' means */
    double change;                      /* the sum of squared changes of the fills */
    double most_in_row, most_in_column; /* the largest parts of that sum */
} SweepSums;

/* Also writes basis Z'Z, width x columns, to `product`. The same bits for any number of threads. */
SweepSums sweep_rows(Gaps *gaps, Directions directions, double *product);

#endif
