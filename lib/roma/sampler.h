/* Draws random sets like an observed one, a batch at a time, and finds their statistics. */
#ifndef ROMA_SAMPLER_H
#define ROMA_SAMPLER_H

#include "roma/loud.h"

/* Draws that many sets share are worth precise fits. The last kind is of the sketch. */
typedef enum { FIT_PRECISE, FIT_QUICK, FIT_SKETCHED } FitQuality;

/* One per thread. */
typedef struct Sampler Sampler;
Sampler *sampler_new(const Population *population, size_t largest_set, FitQuality quality);
void sampler_free(Sampler *sampler);

/* Gives one set of the batch distinct genes, each uniform in its place's stratum. A longer list
 * begins with the shorter. */
void sampler_pick(Sampler *sampler, const Template *template, Random *random, GeneBatch *genes,
                  size_t set);

/* The same, given that it holds one of a list of pairs. False if it holds an earlier one too. */
bool sampler_pick_with(Sampler *sampler, const Template *template, Random *random,
                       const GenePair *pairs, size_t chosen, GeneBatch *genes, size_t set);

typedef struct {
    double of[RANDOM_BATCH];
} BatchValues;

/* Sets the values of the statistics in `tests`, and maybe others. The first `known` places have the
 * same genes as in the last call. */
void sampler_evaluate(Sampler *sampler, const Template *template, const GeneBatch *genes,
                      size_t known, Tests tests, BatchValues values[STATISTICS]);

/* Markov chains over the sets whose statistic is above a level. They visit each in proportion to
 * its loud_preference(). */
typedef struct {
    const Template *template;
    const Loud *loud;
    Statistic statistic;
    double level;
    GeneBatch *genes;
    BatchValues values, preferences;
} Chains;

/* Once the chains have their first sets. */
void sampler_start(Sampler *sampler, const Chains *chains);

/* Draws the genes at `swaps` random places anew, as in a Gibbs sampler. A chain that falls to the
 * level goes back. Returns how many did not. */
size_t sampler_move(Sampler *sampler, Chains *chains, Random *random, size_t swaps);

#endif
