/* The competitive test of gene sets: members' moderated statistics against those of the other
 * genes, allowing for the noise that they share. set-compare(1) states the method. */
#ifndef STATS_COMPETITIVE_H
#define STATS_COMPETITIVE_H

#include "stats/compare.h"

typedef enum { DIRECTION_NONE, DIRECTION_UP, DIRECTION_DOWN, DIRECTION_MIXED } SetDirection;

typedef struct {
    double stat, p_direction; /* NaN for an F test */
    double z_change, p_change, p;
    SetDirection direction;
} CompetitiveTest;

/* One for each set, for the caller to free. The comparison must have its noise, and every member a
 * statistic. Genes are binned by their mean or, if `rows_are_centred`, by their residual sd. */
CompetitiveTest *competitive_tests(const Comparison *comparison, bool directed,
                                   bool rows_are_centred, const SignedSet *sets, size_t count);

/* Sets `p` and `direction` from the rest. */
void competitive_conclude(CompetitiveTest *test);

/* Replaces each value by qnorm((rank - 1/2) / count), with tied ranks averaged. None may be NaN. */
void competitive_normal_scores(double *values, size_t count);

#endif
