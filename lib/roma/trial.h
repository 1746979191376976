/* Puts random sets through the same steps as the observed ones, in single precision. */
#ifndef ROMA_TRIAL_H
#define ROMA_TRIAL_H

#include "numeric/random.h"
#include "roma/null.h"

/* What all threads share. */
typedef struct {
    const Pool *pool;
    FitRule rule;
    float *values;
} TrialData;

TrialData trial_data_new(const Pool *pool, FitRule rule);
void trial_data_free(TrialData *data);

/* A null's weights, position by position. Either may be NULL, for equal ones or no negative ones.
 * They depend only on how many of each weight there are, and not on negating them all. */
typedef struct {
    float *magnitudes, *signs;
} TrialWeights;

TrialWeights trial_weights_new(const Null *null);
void trial_weights_free(TrialWeights *weights);

/* One per thread. */
typedef struct Trial Trial;
Trial *trial_new(const TrialData *data, size_t largest_set);
void trial_free(Trial *trial);

/* Fills `genes` with distinct rows of the pool. A longer list begins with the shorter one. */
void trial_pick(Trial *trial, Random *random, uint32_t *genes, size_t count);

/* After trial_begin(), takes ever more of one list of genes as the set, and finds its outliers.
 * Only the added genes cost work. trial_climb() adds them rung by rung, so that each sum is rounded
 * the same way whichever other sizes are drawn. */
void trial_begin(Trial *trial);
void trial_take(Trial *trial, const uint32_t *genes, size_t count);
void trial_climb(Trial *trial, const uint32_t *genes, size_t count);

void trial_fit(Trial *trial, const TrialWeights *weights, double statistics[STATISTICS]);

#endif
