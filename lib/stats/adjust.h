/* Adjustment of p-values for multiple testing. */
#ifndef STATS_ADJUST_H
#define STATS_ADJUST_H

#include <stddef.h>

typedef enum { ADJUST_BH, ADJUST_BY, ADJUST_HOLM, ADJUST_BONFERRONI } AdjustMethod;

/* Adjusts in place, and returns the number of tests. A NaN stays and is not counted. */
size_t adjust_p_values(double *p, size_t count, AdjustMethod method);

#endif
