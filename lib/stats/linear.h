/* Least squares for one row, on the samples in which it is not missing. */
#ifndef STATS_LINEAR_H
#define STATS_LINEAR_H

#include "stats/design.h"

/* The design's columns, made orthonormal in order. One that adds nothing becomes zeros. */
typedef struct {
    const Design *design;
    double *vectors;
    double *present;             /* 1 or 0 for each sample */
    double *level_sizes, *means; /* for each level */
    double last_length;          /* of the last column, before it was scaled to 1 */
    size_t tested, residual_df;
} Basis;

typedef struct {
    double signal; /* t or F, were the variance 1; NaN if the row cannot tell the groups apart */
    double variance, df;
} LinearFit;

/* Starts as the basis of a complete row. */
Basis linear_new_basis(const Design *design);
void linear_free_basis(Basis *basis);

/* Rebuilds it for the samples that are not NaN in `values`. */
void linear_adapt(Basis *basis, const double *values);

/* Takes out the levels' means and the first `columns` vectors, and leaves 0 where missing.
 * Returns the sum of squares that remains. */
double linear_remove(Basis *basis, size_t columns, double *values);

/* Overwrites the values. */
LinearFit linear_fit(Basis *basis, double *values);

/* The fit of a row from its products with `count` last vectors, and its sum of squares once the
 * earlier ones are removed. */
LinearFit linear_fit_products(const Basis *basis, const double *products, size_t count,
                              double squares);

#endif
