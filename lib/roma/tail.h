/* One set's p-values, from random sets of its own.
 *
 * Plain draws go on until enough of them are as extreme as the set (Besag and Clifford 1991). If
 * that does not happen soon, multilevel splitting takes over. For a large set it climbs most of the
 * way in the population's sketch, if the plain draws show that to be faithful. */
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

/* One per thread. With a `min_p`, call population_prepare_tails() first. */
typedef struct {
    TailPlan plan;
    Sampler *exact, *sketch; /* the latter may be nullptr */
} Tails;

Tails tails_new(TailPlan plan, size_t largest_set);
void tails_free(Tails *tails);

/* Fills in the verdict for each statistic whose observed value is not NaN. It depends on nothing
 * but the arguments, and one statistic's does not depend on which others are asked for. */
void tails_test(const Tails *tails, const Template *template, const double observed[STATISTICS],
                Verdict *verdict);

#endif
