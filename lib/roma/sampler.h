/* Draws random sets like an observed one, and finds their statistics in single precision. */
#ifndef ROMA_SAMPLER_H
#define ROMA_SAMPLER_H

#include "roma/model.h"
#include "stats/random.h"

/* The genes that random sets are drawn from, numbered by stratum and within one by id. */
typedef struct {
    const Pool *pool;
    FitRule rule;
    size_t starts[STRATA_JOINT + 1]; /* of the strata; without matching there is one */
    float *norms;                    /* squared */
    uint32_t *by_norm;               /* the genes by falling norm */
    uint8_t *strata;                 /* by gene */
    float *values;                   /* row by row; or NULL if the pool is sparse, and then */
    struct GeneProducts *products;
} Population;

Population population_new(const Pool *pool, FitRule rule, const Strata *strata, MatchRule match);
void population_free(Population *population);

/* The stratum and the weight of each place in a random set. */
typedef struct {
    size_t size;
    uint8_t *strata;           /* rising */
    float *magnitudes, *signs; /* the largest magnitude is 1 */
    float *factors;            /* sign x sqrt(magnitude) */
    bool uneven;               /* the magnitudes differ */
} Template;

/* Either array may be NULL, for one stratum or for ones. The result depends neither on the members'
 * order nor on negating all the weights. */
Template template_new(size_t size, const uint8_t *strata, const double *weights);
void template_free(Template *template);

/* One per thread. */
typedef struct Sampler Sampler;
Sampler *sampler_new(const Population *population, size_t largest_set);
void sampler_free(Sampler *sampler);

/* Distinct genes, each uniform in its place's stratum. A longer list begins with the shorter. */
void sampler_pick(Sampler *sampler, const Template *template, Random *random, uint32_t *genes);

/* Extreme sets often hinge on two or three genes of the largest variance, which
 * hide one another from outlier removal. This makes swaps favour those, by their rarity to a power.
 * A set is then visited sampler_preference() times as often as in plain draws. */
void sampler_prefer_rare(Sampler *sampler, const Template *template);
double sampler_preference(const Sampler *sampler, const uint32_t *genes, size_t count);

/* After sampler_prefer_rare(): a set whose two loudest genes are rare ones, and the rest plain.
 * Returns its weight in importance sampling, or 0 for no set. */
double sampler_pick_rare_pair(Sampler *sampler, const Template *template, Random *random,
                              uint32_t *genes);

/* Draws the genes at `count` random places anew: so many steps of a Gibbs sampler. */
void sampler_swap(Sampler *sampler, const Template *template, Random *random, size_t count,
                  uint32_t *genes);

/* Sets the values of the statistics in `tests`, and maybe others. Only genes that differ from the
 * last set's cost work, so the rounding depends on the sets since sampler_forget(). */
void sampler_evaluate(Sampler *sampler, const Template *template, const uint32_t *genes,
                      Tests tests, double values[STATISTICS]);
void sampler_forget(Sampler *sampler);

/* The next size of the ladder: every one to 16, then steps of 1.25. */
size_t ladder_next(size_t rung);

/* As sampler_evaluate(), for ever more of one list. It adds the genes rung by rung, so that each
 * sum is rounded the same way whichever other sizes are drawn. */
void sampler_climb(Sampler *sampler, const Template *template, const uint32_t *genes, Tests tests,
                   double values[STATISTICS]);

#endif
