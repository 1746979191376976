/* One set's p-values, from random sets of its own.
 *
 * Plain draws go on until enough of them are as extreme as the set (Besag and Clifford 1991). If
 * that does not happen soon, multilevel splitting takes over (subset simulation: Au and Beck 2001;
 * Dau and Chopin 2022). Markov chains start from the most extreme 15% of the sets, swap genes,
 * and may not fall back below those; and so on, level by level, up to the observed value. */
#ifndef ROMA_TAIL_H
#define ROMA_TAIL_H

#include "roma/null.h"

typedef struct {
    const Population *population;
    size_t seed;
    size_t draws;  /* exactly so many plain ones, or 0 to stop early */
    size_t effort; /* the tails get one share of work for each 1,000 of this */
    double min_p;  /* 0 for plain draws alone */
} TailPlan;

/* Fills in the verdict for each statistic whose observed value is not NaN. It depends on nothing
 * but the arguments, and one statistic's does not depend on which others are asked for. */
void tail_test(const TailPlan *plan, Sampler *sampler, const Template *template,
               const double observed[STATISTICS], Verdict *verdict);

#endif
