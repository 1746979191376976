#include "roma/chains.h"

#include <math.h>

static const double SHARE_OF_TOP_SWAPS = 0.2;

/* The number of genes swapped at once is steered towards this rate of acceptance. */
static const double GOOD_ACCEPTANCE = 0.45, LEARNING_RATE = 0.05;

/* A chain's sets are much alike, so this many tell as much as one independent set. */
static const double SETS_PER_INDEPENDENT = 4;

Chains chains_new(const Sampler *sampler, Statistic statistic, size_t count)
{
    Chains chains = {statistic, count, .starts = sample_new(count, sampler->family.size)};
    for (size_t group = 0; group < SAMPLE_GROUPS; group++)
        chains.swap_sizes[group] = 1;
    return chains;
}

/* Chains visit a set this many times more often than uniform ones would. */
static double preference_for(const Sampler *sampler, const uint32_t *genes)
{
    double product = 1;
    for (size_t i = 0; i < sampler->family.size; i++)
        product *= tilt_factor(&sampler->preference, &sampler->family, genes[i]);
    return product;
}

/* Systematic resampling, in the proportions that chains prefer. */
void chains_restart(Chains *chains, const Sampler *sampler, const Sample *sample,
                    const Ranked *beyond, size_t count)
{
    size_t size = sampler->family.size;
    Ranked *shares = NEW(Ranked, count);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = beyond[i].index;
        shares[i] =
            (Ranked){sample->weights[at] * preference_for(sampler, sample->sets + at * size), at};
        total += shares[i].value;
    }
    double passed = 0;
    for (size_t chain = 0, i = 0; chain < chains->count; chain++) {
        while (passed + shares[i].value < ((double)chain + 0.5) / (double)chains->count * total)
            passed += shares[i++].value;
        /* Dealt round the groups, so that each tunes its swaps on sets of every kind. */
        size_t place =
            chain % SAMPLE_GROUPS * (chains->count / SAMPLE_GROUPS) + chain / SAMPLE_GROUPS;
        memcpy(chains->starts.sets + place * size, sample->sets + shares[i].index * size,
               size * sizeof(uint32_t));
        chains->starts.values[chains->statistic][place] = beyond[i].value;
    }
    chains->replacements = tilt_learn(&sampler->preference, &sampler->family, sample->sets, shares,
                                      count, SETS_PER_INDEPENDENT);
    free(shares);
}

/* Both kinds of swap return Hastings's ratio: the chance of the way back over that of the way
 * there. */
static double swap_some(const Tilt *tilt, const Family *family, Random *random, double how_many,
                        uint32_t *genes)
{
    double ratio = 1;
    for (size_t left = (size_t)(how_many + random_uniform(random)); left > 0; left--) {
        size_t at = random_below(random, family->size);
        uint32_t gene = 0;
        if (tilt_draw_gene(tilt, family, random, at, genes, family->size, &gene)) {
            ratio *= tilt_factor(tilt, family, genes[at]) / tilt_factor(tilt, family, gene);
            genes[at] = gene;
        }
    }
    return ratio;
}

/* One very variable gene for another. In a large set, other swaps would seldom touch it. */
static double swap_top(const Tilt *top, const Family *family, Random *random, uint32_t *genes)
{
    double total = 0;
    for (size_t i = 0; i < family->size; i++)
        total += tilt_factor(top, family, genes[i]);
    size_t at = 0;
    double point = random_uniform(random) * total;
    while (at + 1 < family->size && (point -= tilt_factor(top, family, genes[at])) > 0)
        at++;
    uint32_t gene = 0;
    if (!tilt_draw_gene(top, family, random, at, genes, family->size, &gene))
        return 0;
    double change = tilt_factor(top, family, gene) - tilt_factor(top, family, genes[at]);
    genes[at] = gene;
    return total / (total + change);
}

typedef struct {
    const Chains *chains;
    const Sampler *sampler;
    const Tilt *top;
    Trial *trial;
    Random random;
    double swap_size;
} Group;

static double evaluate(Group *group, const uint32_t *genes)
{
    const Family *family = &group->sampler->family;
    trial_take(group->trial, genes, family->size);
    trial_fit(group->trial, &family->recipe);
    return trial_statistic(group->trial, &family->recipe, group->chains->statistic);
}

static void learn_swap_size(Group *group, bool accepted)
{
    double size = group->swap_size * (1 + LEARNING_RATE * (accepted - GOOD_ACCEPTANCE));
    group->swap_size = fmin(fmax(size, 1), 2 * (double)group->sampler->family.size);
}

static void run_chain(Group *group, size_t chain, Sample *sample)
{
    const Chains *chains = group->chains;
    const Family *family = &group->sampler->family;
    const uint32_t *current = chains->starts.sets + chain * family->size;
    double value = chains->starts.values[chains->statistic][chain];
    double preference = preference_for(group->sampler, current);
    /* What this chain learns serves only later ones, or it would no longer be a Markov chain. */
    const double swap_size = group->swap_size;
    for (size_t i = chain * CHAIN_LENGTH; i < (chain + 1) * CHAIN_LENGTH; i++) {
        uint32_t *next = sample->sets + i * family->size;
        memcpy(next, current, family->size * sizeof *next);
        bool top = random_uniform(&group->random) < SHARE_OF_TOP_SWAPS;
        double ratio =
            top ? swap_top(group->top, family, &group->random, next)
                : swap_some(&chains->replacements, family, &group->random, swap_size, next);
        double next_preference = preference_for(group->sampler, next);
        bool tried = random_uniform(&group->random) * preference < ratio * next_preference;
        double proposed = tried ? evaluate(group, next) : -INFINITY;
        if (tried && !top)
            learn_swap_size(group, proposed > chains->threshold);
        if (proposed > chains->threshold) {
            value = proposed;
            preference = next_preference;
        } else {
            memcpy(next, current, family->size * sizeof *next);
        }
        current = next;
        sample->values[chains->statistic][i] = value;
        sample->weights[i] = 1 / preference;
    }
}

Sample chains_run(Chains *chains, const Sampler *sampler, size_t stage)
{
    Sample sample = sample_new(chains->count * CHAIN_LENGTH, sampler->family.size);
    size_t per_group = chains->count / SAMPLE_GROUPS;
    const Tilt top = tilt_to_top(&sampler->family);
#pragma omp parallel for schedule(dynamic)
    for (size_t g = 0; g < SAMPLE_GROUPS; g++) {
        Group group = {chains, sampler, &top, .swap_size = chains->swap_sizes[g]};
        group.trial = sampler_begin_group(sampler, stage, g, &group.random);
        for (size_t chain = g * per_group; chain < (g + 1) * per_group; chain++)
            run_chain(&group, chain, &sample);
        chains->swap_sizes[g] = group.swap_size;
    }
    return sample;
}
