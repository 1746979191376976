/* Centring and scaling of a matrix stored row by row. NaN is missing: it is skipped and stays. */
#ifndef STATS_CENTER_H
#define STATS_CENTER_H

#include <stddef.h>

typedef struct {
    double low, high, mean;
    size_t count; /* of the values that are not missing */
} Extent;

Extent center_extent(const double *values, size_t count);

/* False when the range is at most 1e-9 of the largest magnitude, which is rounding noise. */
bool center_varies(Extent extent);

typedef struct {
    bool center_rows, center_columns, scale_rows, scale_columns;
} Centering;

/* Centres and then scales to unit sd. A row that does not vary becomes zeros and has no part in the
 * columns' statistics. Returns the number of such rows. */
size_t center_matrix(double *values, size_t rows, size_t columns, Centering how);

/* `batch_of` is by column. Where a row does not vary within a batch, it becomes exact zeros. */
void center_within(double *values, size_t rows, size_t columns, const size_t *batch_of,
                   size_t batches);

#endif
