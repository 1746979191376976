/* The tests that look at one row alone: Welch's, Wilcoxon's or Kruskal and Wallis's, and the
 * Kolmogorov-Smirnov test, each as R computes it by default. */
#ifndef STATS_CLASSIC_H
#define STATS_CLASSIC_H

#include "stats/design.h"

/* One per thread. */
typedef struct Classic Classic;
Classic *classic_new(const Design *design);
void classic_free(Classic *classic);

/* Takes in a row, which can then be tested under any labels without being sorted again. */
void classic_load(Classic *classic, const double *values);

/* Returns the statistic for these sides, one per sample. `p` may be nullptr. */
double classic_test(Classic *classic, const size_t *side, double *p);

#endif
