/* Tests every row of a matrix. */
#ifndef STATS_COMPARE_H
#define STATS_COMPARE_H

#include "stats/center.h"
#include "stats/moderate.h"

typedef struct {
    Outcome *outcomes;
    double *means; /* one per group, row by row */
    Prior prior;   /* of the moderated test */
    size_t constant;
    size_t unsafe_row; /* the first whose squares would overflow or vanish, or NOT_FOUND */
} Comparison;

Comparison compare_rows(const Design *design, const RowSource *rows);
void compare_free(Comparison *comparison);

/* Makes zeros of a row whose variation is only rounding noise, and keeps its NaNs. Returns its
 * extent from before that. */
Extent compare_flatten(double *values, size_t count);

#endif
