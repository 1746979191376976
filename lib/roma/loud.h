/* Extreme sets often hinge on two or three loud genes: those that vary most, and with many others.
 * They agree, or hide one another from outlier removal. Uniform draws meet them too seldom. */
#ifndef ROMA_LOUD_H
#define ROMA_LOUD_H

#include "roma/population.h"
#include "stats/random.h"

/* By how much the swaps of a chain favour each gene: by a power of its rarity, which is how few of
 * a random set's genes are as loud. */
typedef struct {
    float *odds; /* by gene, at least 1 */
    float most_odds[STRATA_JOINT];
} Loud;

Loud loud_new(const Population *population, const Template *template, double power);
void loud_free(Loud *loud);

/* The product of one set's odds. */
double loud_preference(const Loud *loud, const GeneBatch *genes, size_t size, size_t set);

enum { MOST_PAIRS = 256 };

typedef struct {
    uint32_t genes[2];
    double chance; /* that a plain draw has both */
} GenePair;

/* Lists the pairs that are most likely to make a set extreme, the best first. Returns how many. */
size_t loud_pairs(const Population *population, const Template *template,
                  GenePair pairs[static MOST_PAIRS]);

#endif
