#include "roma/swaps.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static const double SHARE_OF_ANY = 0.65, SHARE_BY_LOG_RANK = 0.3;
static const double LIKENESS = 0.9; /* between the normal scores of a gene and its replacement */
static const double GOOD_ACCEPTANCE = 0.3, LEARNING_RATE = 0.05;

Swapper swapper_new(const TrialData *data)
{
    const Pool *pool = data->pool;
    Swapper swapper = {data, NEW(uint32_t, pool->size), NEW(uint32_t, pool->ids.count)};
    Ranked *sorted = pool_order(pool, pool->variances);
    for (uint32_t rank = 0; rank < pool->size; rank++) {
        swapper.by_rank[rank] = (uint32_t)sorted[pool->size - 1 - rank].index;
        swapper.ranks[swapper.by_rank[rank]] = rank;
    }
    free(sorted);
    return swapper;
}

void swapper_free(Swapper *swapper)
{
    free(swapper->by_rank);
    free(swapper->ranks);
}

/* The root of how much rarer the set's most variable gene is than a random set's. */
double swapper_preference(const Swapper *swapper, const uint32_t *genes, size_t size)
{
    uint32_t best = UINT32_MAX;
    for (size_t i = 0; i < size; i++)
        best = swapper->ranks[genes[i]] < best ? swapper->ranks[genes[i]] : best;
    double rarity = (double)swapper->data->pool->size / (double)size / (best + 3);
    return rarity > 1 ? sqrt(rarity) : 1;
}

/* Mostly uniform, and otherwise uniform in log rank. */
static uint32_t any_gene(const Swapper *swapper, Random *random)
{
    size_t count = swapper->data->pool->size;
    if (random_uniform(random) >= SHARE_BY_LOG_RANK)
        return swapper->by_rank[random_below(random, count)];
    return swapper
        ->by_rank[size_min((size_t)pow((double)count + 1, random_uniform(random)), count) - 1];
}

static double chance_of_any(const Swapper *swapper, uint32_t gene)
{
    double count = (double)swapper->data->pool->size;
    return (1 - SHARE_BY_LOG_RANK) / count +
           SHARE_BY_LOG_RANK * log1p(1 / (swapper->ranks[gene] + 1.0)) / log1p(count);
}

/* An autoregressive step on the rank's normal score, which leaves the uniform law as it is. */
static uint32_t alike_gene(const Swapper *swapper, Random *random, uint32_t gene)
{
    size_t count = swapper->data->pool->size;
    double score =
        gsl_cdf_ugaussian_Pinv((swapper->ranks[gene] + random_uniform(random)) / (double)count);
    score = LIKENESS * score +
            sqrt(1 - LIKENESS * LIKENESS) * gsl_cdf_ugaussian_Pinv(random_uniform(random));
    return swapper
        ->by_rank[size_min((size_t)(erfc(-score * M_SQRT1_2) / 2 * (double)count), count - 1)];
}

static bool holds(const uint32_t *genes, size_t size, uint32_t gene)
{
    uint32_t found = 0;
    for (size_t i = 0; i < size; i++)
        found |= genes[i] == gene;
    return found;
}

SwapKind swapper_propose(const Swapper *swapper, const SwapSizes *sizes, Random *random,
                         const uint8_t *strata, const uint32_t *current, uint32_t *next,
                         size_t size)
{
    const uint8_t *stratum_of = swapper->data->strata;
    SwapKind kind = random_uniform(random) < SHARE_OF_ANY || strata ? SWAP_ANY : SWAP_ALIKE;
    double ratio = 1 / swapper_preference(swapper, current, size);
    memcpy(next, current, size * sizeof *next);
    for (size_t left = 1 + (size_t)(sizes->extra[kind] + random_uniform(random)); left > 0;
         left--) {
        size_t at = random_below(random, size);
        uint32_t gene = 0;
        do
            gene = kind == SWAP_ANY ? any_gene(swapper, random)
                                    : alike_gene(swapper, random, next[at]);
        while (strata && stratum_of[gene] != strata[at]);
        if (holds(next, size, gene))
            continue;
        if (kind == SWAP_ANY)
            ratio *= chance_of_any(swapper, next[at]) / chance_of_any(swapper, gene);
        next[at] = gene;
    }
    return random_uniform(random) < ratio * swapper_preference(swapper, next, size) ? kind
                                                                                    : SWAP_NONE;
}

void swapper_learn(SwapSizes *sizes, SwapKind kind, bool accepted, size_t size)
{
    if (kind == SWAP_NONE)
        return;
    double swapped = (1 + sizes->extra[kind]) * (1 + LEARNING_RATE * (accepted - GOOD_ACCEPTANCE));
    sizes->extra[kind] = fmin(fmax(swapped - 1, 0), (double)size);
}
