/* Short Markov chains over the sets beyond a threshold, which move by swapping genes. */
#ifndef ROMA_CHAINS_H
#define ROMA_CHAINS_H

#include "roma/sample.h"

enum { CHAIN_LENGTH = 16 };

typedef struct {
    Statistic statistic;
    size_t count; /* a multiple of SAMPLE_GROUPS */
    double threshold;
    Sample starts;
    Tilt replacements;
    double swap_sizes[SAMPLE_GROUPS];
} Chains;

Chains chains_new(const Sampler *sampler, Statistic statistic, size_t count);

/* Starts them from the sets of a sample that exceed the threshold, which `beyond` lists. */
void chains_restart(Chains *chains, const Sampler *sampler, const Sample *sample,
                    const Ranked *beyond, size_t count);

/* Every set that they visit. */
Sample chains_run(Chains *chains, const Sampler *sampler, size_t stage);

#endif
