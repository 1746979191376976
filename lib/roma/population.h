/* The genes that random sets are drawn from, and what such a set must be like. */
#ifndef ROMA_POPULATION_H
#define ROMA_POPULATION_H

#include "roma/model.h"
#include "stats/gram_source.h"

/* Genes are numbered by stratum, and within one by id. */
typedef struct {
    const Pool *pool;
    FitRule rule;
    size_t starts[STRATA_JOINT + 1]; /* of the strata; without matching there is one */
    uint8_t *strata;                 /* by gene */
    GramSource source;

    /* From population_prepare_tails(). */
    uint32_t *by_norm;     /* the genes by falling norm */
    uint32_t *by_loudness; /* and by that times the size of their products with other genes */
    GramSource sketch;     /* without rows where it would save nothing */
} Population;

Population population_new(const Pool *pool, FitRule rule, const Strata *strata, MatchRule match,
                          Tests tests);
void population_free(Population *population);

/* Smaller sets cost little without a sketch. */
enum { LEAST_SKETCHED = 40 };

void population_prepare_tails(Population *population, size_t largest_set);

static inline size_t population_in(const Population *population, size_t stratum)
{
    return population->starts[stratum + 1] - population->starts[stratum];
}

/* The stratum and the weight of each place in a random set. */
typedef struct {
    size_t size;
    uint8_t *strata;           /* rising */
    float *magnitudes, *signs; /* the largest magnitude is 1 */
    float *factors;            /* sign x sqrt(magnitude) */
    size_t *places;            /* how many each stratum has */
    bool uneven;               /* the magnitudes differ */
} Template;

/* Either array may be nullptr, for one stratum or for ones. The result depends neither on the
 * members' order nor on negating all the weights. */
Template template_new(size_t size, const uint8_t *strata, const double *weights);
void template_free(Template *template);

#endif
