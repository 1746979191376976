/* Waste-free splitting (Dau and Chopin 2022). A level's sample is made by short Markov chains that
 * start from sets of the level before and may not fall back below it. The share of the sample above
 * the next level, times the probability so far, is that level's probability. */
#include "roma/split.h"

#include "base/threads.h"
#include "numeric/order.h"
#include "roma/swaps.h"

#include <math.h>

/* Chains are run in a fixed number of groups, each with its own random numbers. */
enum { GROUPS = 8, CHAIN_LENGTH = 16 };

enum { USUAL_DRAWS = 1000, MOST_EFFORT = 100 };

/* Small sets have the roughest tails, and cost least. More draws ask for more precision. */
static size_t chains_for(size_t size, size_t draws)
{
    size_t per_group = size <= 16 ? 30 : size <= 31 ? 20 : size <= 61 ? 10 : 6;
    return GROUPS * per_group * size_min(size_max(draws / USUAL_DRAWS, 1), MOST_EFFORT);
}

typedef struct {
    Recipe recipe;
    size_t size, chains;
    Statistic statistic;
    uint64_t stream;
    size_t depth;
    bool stuck;
    double threshold, probability; /* of exceeding it */
    uint32_t *starts;              /* a set for each chain */
    double *start_values;
    SwapSizes swap_sizes[GROUPS];
} Ascent;

struct Splitter {
    const TrialData *data;
    size_t seed;
    Swapper swapper;
    Trial **trials; /* by thread */
    size_t largest_set;
    Names keys;
    Ascent *ascents;
    size_t capacity;
};

typedef struct {
    uint32_t *sets;
    double *values;
    double *weights; /* that undo the chains' preference for some sets */
    size_t count;
} Sample;

Splitter *splitter_new(const TrialData *data, size_t seed)
{
    Splitter *splitter = NEW(Splitter, 1);
    *splitter = (Splitter){data, seed, swapper_new(data), NEW(Trial *, threads_count())};
    return splitter;
}

static void make_trials(Splitter *splitter, size_t largest_set)
{
    for (size_t i = 0; i < threads_count(); i++) {
        if (splitter->trials[i])
            trial_free(splitter->trials[i]);
        splitter->trials[i] = largest_set ? trial_new(splitter->data, largest_set) : NULL;
    }
    splitter->largest_set = largest_set;
}

void splitter_free(Splitter *splitter)
{
    make_trials(splitter, 0);
    for (size_t i = 0; i < splitter->keys.count; i++) {
        recipe_free(&splitter->ascents[i].recipe);
        free(splitter->ascents[i].starts);
        free(splitter->ascents[i].start_values);
    }
    swapper_free(&splitter->swapper);
    names_free(&splitter->keys);
    free(splitter->trials);
    free(splitter->ascents);
    free(splitter);
}

static Ascent *ascent_of(Splitter *splitter, const Null *null, Statistic statistic)
{
    const uint64_t key[] = {null->size, null->weighting.opposed, null->weighting.hash, statistic};
    size_t known = splitter->keys.count, chains = chains_for(null->size, null->count);
    size_t at = names_add(&splitter->keys, (Text){(const char *)key, sizeof key});
    if (at == known) {
        RESERVE(splitter->ascents, splitter->capacity, at + 1);
        /* The weights' hash stays out of the stream, so that negating them changes nothing. */
        splitter->ascents[at] = (Ascent){recipe_new(null, splitter->data->strata),
                                         null->size,
                                         chains,
                                         statistic,
                                         hash_mix(null->size * STATISTICS + statistic),
                                         .probability = 1,
                                         .starts = NEW(uint32_t, chains * null->size),
                                         .start_values = NEW(double, chains)};
    }
    return &splitter->ascents[at];
}

static double evaluate(const Ascent *ascent, Trial *trial, const uint32_t *genes)
{
    trial_take(trial, genes, ascent->size);
    trial_fit(trial, &ascent->recipe);
    return trial_statistic(trial, &ascent->recipe, ascent->statistic);
}

static void draw_afresh(const Ascent *ascent, Trial *trial, Random *random, Sample *sample,
                        size_t chain)
{
    for (size_t i = chain * CHAIN_LENGTH; i < (chain + 1) * CHAIN_LENGTH; i++) {
        uint32_t *genes = sample->sets + i * ascent->size;
        trial_pick(trial, random, ascent->recipe.strata, genes, ascent->size);
        sample->values[i] = evaluate(ascent, trial, genes);
        sample->weights[i] = 1;
    }
}

static void run_chain(const Swapper *swapper, const Ascent *ascent, SwapSizes *sizes, Trial *trial,
                      Random *random, Sample *sample, size_t chain)
{
    size_t size = ascent->size;
    const uint32_t *current = ascent->starts + chain * size;
    double value = ascent->start_values[chain];
    /* What this chain learns serves only later ones, or it would no longer be a Markov chain. */
    const SwapSizes fixed = *sizes;
    for (size_t i = chain * CHAIN_LENGTH; i < (chain + 1) * CHAIN_LENGTH; i++) {
        uint32_t *next = sample->sets + i * size;
        SwapKind kind =
            swapper_propose(swapper, &fixed, random, ascent->recipe.strata, current, next, size);
        double proposed = kind == SWAP_NONE ? 0 : evaluate(ascent, trial, next);
        bool accepted = kind != SWAP_NONE && proposed > ascent->threshold;
        swapper_learn(sizes, kind, accepted, size);
        if (accepted)
            value = proposed;
        else
            memcpy(next, current, size * sizeof *next);
        current = next;
        sample->values[i] = value;
        sample->weights[i] = 1 / swapper_preference(swapper, next, size);
    }
}

static Sample take_sample(Splitter *splitter, Ascent *ascent)
{
    size_t count = ascent->chains * CHAIN_LENGTH, per_group = ascent->chains / GROUPS;
    Sample sample = {NEW(uint32_t, count * ascent->size), NEW(double, count), NEW(double, count),
                     count};
#pragma omp parallel for schedule(dynamic)
    for (size_t group = 0; group < GROUPS; group++) {
        Trial *trial = splitter->trials[threads_index()];
        Random random =
            random_stream(splitter->seed, ascent->stream + ascent->depth * GROUPS + group);
        SwapSizes sizes = ascent->swap_sizes[group];
        trial_begin(trial);
        for (size_t chain = group * per_group; chain < (group + 1) * per_group; chain++)
            if (ascent->depth == 0)
                draw_afresh(ascent, trial, &random, &sample, chain);
            else
                run_chain(&splitter->swapper, ascent, &sizes, trial, &random, &sample, chain);
        ascent->swap_sizes[group] = sizes;
    }
    return sample;
}

/* Systematic resampling of the sets above the threshold, in the proportions that chains prefer. */
static void choose_starts(const Swapper *swapper, Ascent *ascent, const Sample *sample,
                          const Ranked *above, size_t count)
{
    size_t size = ascent->size;
    double *running = NEW(double, count), total = 0;
    for (size_t i = 0; i < count; i++)
        running[i] = total +=
            sample->weights[above[i].index] *
            swapper_preference(swapper, sample->sets + above[i].index * size, size);
    for (size_t chain = 0, i = 0; chain < ascent->chains; chain++) {
        while (running[i] < ((double)chain + 0.5) / (double)ascent->chains * total)
            i++;
        /* Dealt round the groups, so that each tunes its swaps on sets of every kind. */
        size_t place = chain % GROUPS * (ascent->chains / GROUPS) + chain / GROUPS;
        memcpy(ascent->starts + place * size, sample->sets + above[i].index * size,
               size * sizeof(uint32_t));
        ascent->start_values[place] = above[i].value;
    }
    free(running);
}

static void rise(Splitter *splitter, Ascent *ascent)
{
    Sample sample = take_sample(splitter, ascent);
    Ranked *sorted = order_of(sample.values, sample.count);
    double total = 0, above = 0;
    for (size_t i = 0; i < sample.count; i++)
        total += sample.weights[i];
    double wanted = total * tail_probability(ascent->depth) / ascent->probability;
    size_t cut = sample.count - 1;
    while (cut > 0 && (above += sample.weights[sorted[cut].index]) < wanted)
        cut--;
    /* A chain that stood still repeats its value, and such ties all stay below. */
    ascent->threshold = sorted[cut].value;
    while (cut < sample.count && sorted[cut].value <= ascent->threshold)
        cut++;
    above = 0;
    for (size_t i = cut; i < sample.count; i++)
        above += sample.weights[sorted[i].index];
    ascent->stuck = cut == sample.count;
    ascent->probability *= above / total;
    ascent->depth++;
    if (!ascent->stuck)
        choose_starts(&splitter->swapper, ascent, &sample, sorted + cut, sample.count - cut);
    free(sorted);
    free(sample.sets);
    free(sample.values);
    free(sample.weights);
}

bool splitter_deepen(Splitter *splitter, Null *null, Statistic statistic)
{
    Tail *tail = &null->tails[statistic];
    Ascent *ascent = ascent_of(splitter, null, statistic);
    if (null->size > splitter->largest_set)
        make_trials(splitter, null->size);
    /* A loaded tail has levels but no chains, which must climb to them again. */
    while (!ascent->stuck && ascent->depth <= tail->depth)
        rise(splitter, ascent);
    if (ascent->stuck)
        return false;
    tail->levels[tail->depth++] = ascent->threshold;
    return true;
}
