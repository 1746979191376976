/* One comparison, as plain arrays. A replicate is a column of the matrix, or the mean of several.
 */
#ifndef STATS_DESIGN_H
#define STATS_DESIGN_H

#include "base/names.h"

typedef enum { TEST_MODERATED, TEST_WELCH, TEST_KS, TEST_WILCOXON } CompareTest;

/* A mean for each level of one factor, and `width` columns of `count` values. That factor is
 * absorbed: it needs no columns, so that a thousand pairs cost no more than two batches. */
typedef struct {
    size_t count;
    size_t *level, levels;
    double *columns;
    size_t width;
} LinearModel;

/* Weighted means of `from` values, which become `count`. */
typedef struct {
    size_t from, count;
    size_t *into; /* nullptr if the values stay as they are */
    double *weights;
} Averaging;

typedef struct {
    CompareTest test;
    bool signed_ranks;     /* Wilcoxon's z for W, and D with a sign */
    size_t *group, groups; /* by replicate; a trend has one group */

    /* The rest is by observation: a replicate, or a summary of one unit's repeated measures. */
    Averaging summary;
    size_t count;
    size_t *side, sides; /* A is 0, B is 1 and the rest NOT_FOUND; or every group is a side */

    /* The reduced model has only what is adjusted for: the columns of factors, then covariates. In
     * a design that is to be shuffled, the full one is the same with more columns. */
    LinearModel full, reduced;
    size_t factor_columns;
    double
        *contrast; /* a weight for each of the full model's levels and columns; nullptr for an F */

    size_t *block, blocks; /* those of one block are alike in every factor that is adjusted for */
    uint64_t *identity;    /* a hash of each one's name */
} Design;

/* The rows that are tested, by replicate, however they are stored. Threads call `fetch` at once. */
typedef struct {
    size_t count;
    void (*fetch)(const void *source, size_t row, double *values);
    const void *source;
} RowSource;

#endif
