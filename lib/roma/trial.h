/* Puts random sets through the same steps as the observed ones, in single precision. */
#ifndef ROMA_TRIAL_H
#define ROMA_TRIAL_H

#include "roma/recipe.h"
#include "stats/random.h"

/* What all threads share. */
typedef struct {
    const Pool *pool;
    FitRule rule;
    uint8_t *strata; /* by row, when random genes must match a set's own; else NULL */
    float *values;   /* the pool's; or NULL if it is sparse, and then */
    struct TrialProducts *products;
} TrialData;

TrialData trial_data_new(const Pool *pool, FitRule rule, MatchRule match);
void trial_data_free(TrialData *data);

/* One per thread. */
typedef struct Trial Trial;
Trial *trial_new(const TrialData *data, size_t largest_set);
void trial_free(Trial *trial);

/* Fills `genes` with distinct rows of the pool, each from its stratum unless `strata` is NULL. A
 * longer list begins with the shorter one. */
void trial_pick(Trial *trial, Random *random, const uint8_t *strata, uint32_t *genes, size_t count);

/* Forgets the last set, whose sums the next call would otherwise build on. */
void trial_begin(Trial *trial);

/* Both take a set and find its outliers, and only the genes that differ from the last set cost
 * work. trial_climb() takes ever more of one list, and adds them rung by rung so that each sum is
 * rounded the same way whichever other sizes are drawn. */
void trial_take(Trial *trial, const uint32_t *genes, size_t count);
void trial_climb(Trial *trial, const uint32_t *genes, size_t count);

/* Fits the set with the recipe's weights, of which only the last call's may be asked about. */
void trial_fit(Trial *trial, const Recipe *recipe);
double trial_statistic(Trial *trial, const Recipe *recipe, Statistic statistic);

#endif
