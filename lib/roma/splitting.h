/* Multilevel splitting (subset simulation: Au and Beck 2001; Dau and Chopin 2022). Markov chains
 * start from the most extreme sets of a sample, swap genes, and may not fall back below those; and
 * so on, level by level. The chance of the last level is the product of the shares that passed. */
#ifndef ROMA_SPLITTING_H
#define ROMA_SPLITTING_H

#include "roma/null.h"
#include "stats/order.h"

/* Estimates are meant to be within a factor of 2 down to here. */
constexpr double TRUSTED_P = 1e-4;

/* So far beyond it that a rough estimate will do. */
constexpr double DEEP_P = 1e-5;

/* Random sets with their statistics, in whole batches. Start from {}. */
typedef struct {
    GeneBatch *genes;
    BatchValues (*values)[STATISTICS];
    double *weights; /* that undo the chains' preference for loud genes */
    Ranked *sorted;  /* from set_sample_sort(), with their count */
    size_t count;
} SetSample;

void set_sample_resize(SetSample *sample, size_t batches, size_t size);
void set_sample_sort(SetSample *sample, Statistic statistic, size_t count);
void set_sample_free(SetSample *sample);

static inline double set_sample_value(const SetSample *sample, Statistic statistic, size_t at)
{
    return sample->values[at / RANDOM_BATCH][statistic].of[at % RANDOM_BATCH];
}

/* One run, as far as it has come. */
typedef struct {
    Sampler *sampler;
    Random random;
    Chains chains;
    double least;          /* a smaller chance need not be told from it */
    const SetSample *last; /* sorted, of the sets beyond the last level; at first, plain draws */
    double chance;         /* that a plain draw is beyond that level */

    bool is_heavy; /* the tail may hinge on a few genes, and is then far from exponential */

    /* Whether to spare work, and whether it was spared, on the mere forecast of a very small p. */
    bool may_guess, guessed;

    double swaps; /* the mean number of genes that a move draws anew */
    SetSample seeds, visited;
} Splitting;

/* Climbs until enough of the last sample reaches the threshold, and returns the chance of that; or
 * else a bound. `middle` is the median of plain draws, and `moves` are made at each level for each
 * factor of e that p has to fall. */
PValue splitting_climb(Splitting *run, double threshold, double middle, double moves);

/* Goes on with another sampler, whose values are near those so far. It refits a few of the most
 * extreme sets: of those that together have about this chance. */
void splitting_hand_over(Splitting *run, Sampler *sampler, double chance, size_t batches);

void splitting_free(Splitting *run);

#endif
