/* Centring within batches of columns, for a matrix stored row by row. NaN is skipped and stays. */
#ifndef STATS_WITHIN_H
#define STATS_WITHIN_H

#include <stddef.h>

/* `batch_of` is by column. Where a row does not vary within a batch, it becomes exact zeros. */
void within_center(double *values, size_t rows, size_t columns, const size_t *batch_of,
                   size_t batches);

#endif
