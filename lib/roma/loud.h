/* Extreme sets often hinge on two or three loud genes: those that vary most, and with many others.
 * They agree, or hide one another from outlier removal. Uniform draws meet them too seldom. */
#ifndef ROMA_LOUD_H
#define ROMA_LOUD_H

#include "roma/population.h"
#include "stats/random.h"

typedef struct {
    uint32_t genes[2];
    double chance; /* that a plain draw has both */
} GenePair;

typedef struct {
    float *odds; /* by gene, at least 1: by how much swaps favour it */
    float most_odds[STRATA_JOINT];
    GenePair *pairs; /* from loud_rank_pairs() */
    size_t pair_count;
} Loud;

Loud loud_new(const Population *population, const Template *template);
void loud_free(Loud *loud);

/* The product of one set's odds. */
double loud_preference(const Loud *loud, const GeneBatch *genes, size_t size, size_t set);

/* Lists the pairs that are most likely to make a set extreme, the best first, unless it has. */
void loud_rank_pairs(Loud *loud, const Population *population, const Template *template);

/* The pair at a point between 0 and 1, of which each has a `share` that falls with its rank. */
const GenePair *loud_pair_at(const Loud *loud, double point, double *share);

#endif
