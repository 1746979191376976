/* Sorting and ranks. No value may be NaN. */
#ifndef STATS_ORDER_H
#define STATS_ORDER_H

#include <stddef.h>

typedef struct {
    double value;
    size_t index;
} Ranked;

/* Sorts by rising value, and keeps equal values in their order. `spare` has room for `count`. */
void order_sort(Ranked *items, Ranked *spare, size_t count);

/* The values with their indexes, sorted, for the caller to free. */
Ranked *order_of(const double *values, size_t count);

/* Replaces each value by its rank from 1, with ties averaged. `scratch` has room for 2 x count.
 * Returns the sum of t^3 - t over the groups of t ties. */
double order_rank(double *values, size_t count, Ranked *scratch);

/* Reorders the values. count > 0. */
double order_median(double *values, size_t count);

#endif
