/* Tests every row of a matrix. */
#ifndef STATS_COMPARE_H
#define STATS_COMPARE_H

#include "stats/center.h"
#include "stats/linear.h"
#include "stats/noise.h"

typedef struct {
    double effect, stat, p;
    double mean, sd; /* over the observations; the sd is of the moderated test's residuals */
    bool varies;
} Outcome;

typedef struct {
    Outcome *outcomes;
    double *means; /* one per group, row by row */
    Prior prior;   /* of the moderated test */
    size_t tested; /* the numerator's degrees of freedom in a complete row */
    size_t constant;
    size_t unsafe_row; /* the first whose squares would overflow or vanish, or NOT_FOUND */

    /* If asked for: shares of the moderated t, or of the root of `tested` x F. */
    Noise noise;
    size_t *noise_column; /* by observation; NOT_FOUND if it has no share in any row */
} Comparison;

typedef struct {
    bool skip_constant; /* a constant row gets NaN, and is no part of the prior */
    bool skip_p;
    size_t noise_columns; /* 0 for no noise; more observations than this share columns */
    bool skip_means;      /* of the groups, unless the effect needs them; `means` is then nullptr */
} CompareOptions;

Comparison compare_rows(const Design *design, const RowSource *rows, CompareOptions options);
void compare_free(Comparison *comparison);

/* Frees the means and the noise, which are large, and keeps the outcomes. */
void compare_trim(Comparison *comparison);

/* The sd of the statistics that are not NaN, with their number as the divisor. */
double compare_spread(const Outcome *outcomes, size_t count);

/* Turns a row's replicates into its observations, in place, and returns their extent. A row whose
 * variation is only rounding noise then becomes zeros. `scratch` has room for twice the number. */
Extent compare_observe(const Design *design, double *values, double *scratch);

#endif
