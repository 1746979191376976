/* The steps of a Markov chain over sets: swaps of a few genes.
 *
 * Extreme sets often hinge on one or two of the most variable genes, which uniform swaps would
 * seldom find. So the chain prefers sets that hold one, by a known factor. */
#ifndef ROMA_SWAPS_H
#define ROMA_SWAPS_H

#include "roma/trial.h"

typedef struct {
    const TrialData *data;
    uint32_t *by_rank; /* rows, the most variable first */
    uint32_t *ranks;   /* by row */
} Swapper;

Swapper swapper_new(const TrialData *data);
void swapper_free(Swapper *swapper);

/* Genes are swapped for any others, or for others of about their variance. */
typedef enum { SWAP_ANY, SWAP_ALIKE, SWAP_NONE } SwapKind;

/* How many genes beyond one each kind swaps at once. Start from {0}. */
typedef struct {
    double extra[SWAP_NONE];
} SwapSizes;

double swapper_preference(const Swapper *swapper, const uint32_t *genes, size_t size);

/* Writes a proposal to `next`, or gives SWAP_NONE if Metropolis and Hastings's rule rejects it. */
SwapKind swapper_propose(const Swapper *swapper, const SwapSizes *sizes, Random *random,
                         const uint8_t *strata, const uint32_t *current, uint32_t *next,
                         size_t size);

/* Steers the sizes towards a good rate of acceptance. */
void swapper_learn(SwapSizes *sizes, SwapKind kind, bool accepted, size_t size);

#endif
