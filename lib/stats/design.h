/* What is compared with what, as plain arrays over the samples that take part. */
#ifndef STATS_DESIGN_H
#define STATS_DESIGN_H

#include "base/names.h"

typedef enum { TEST_MODERATED, TEST_WELCH, TEST_KS, TEST_WILCOXON } CompareTest;

typedef struct {
    CompareTest test;
    bool signed_ranks; /* Wilcoxon's z for W, and D with a sign */
    size_t count;
    size_t *samples; /* their columns in the matrix */

    size_t *group, groups; /* a trend has one group */
    size_t *side, sides;   /* A is 0, B is 1 and the rest NOT_FOUND; or every group is a side */

    /* The linear model: a mean for each level, and `width` columns of `count` values. Those of
     * further factors come first, then covariates, other groups, and those that are tested. */
    size_t *level, levels;
    double *columns;
    size_t factors_end, covariates_end, tested_start, width;

    size_t *block, blocks; /* samples of one block are alike in every factor that is adjusted for */
    uint64_t *identity;    /* a hash of each sample's name */
} Design;

/* Whether there is one effect with a direction, rather than a difference among several groups. */
static inline bool design_is_directed(const Design *design)
{
    return design->sides <= 2;
}

/* The rows that are tested, however they are stored. Threads call `fetch` at once. */
typedef struct {
    size_t count;
    void (*fetch)(const void *source, size_t row, const Design *design, double *values);
    const void *source;
} RowSource;

typedef struct {
    double effect, stat, p;
} Outcome;

#endif
