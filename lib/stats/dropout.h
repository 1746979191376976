/* Gaps that go with low values, as below the detection limit of a mass spectrometer. */
#ifndef STATS_DROPOUT_H
#define STATS_DROPOUT_H

#include <stdbool.h>
#include <stddef.h>

/* `values` is stored row by row, with NaN where missing; no row is all NaN. */
typedef struct {
    const double *values;
    size_t rows, columns;
} GappyMatrix;

/* Whether the rows with low means have far more gaps than those with high ones. */
bool dropout_is_evident(GappyMatrix matrix);

/* Lowers the fills, one per gap in the matrix's order, that were made as if the gaps were random
 * and have an error of `sd`. Returns the number of gaps in which the row is probably absent. */
size_t dropout_lower_fills(GappyMatrix matrix, double sd, double *fills);

/* The maximum-likelihood share of the first of two classes, from each item's likelihood ratio. */
double dropout_mixing_weight(const double *ratios, size_t count);

#endif
