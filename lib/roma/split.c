/* The first levels are read from scouted sets, for as far as enough of them reach. Each further one
 * comes from waste-free splitting (Dau and Chopin 2022): chains start beyond the last level and may
 * not fall back, and the share of their sets beyond the next one multiplies the probability. */
#include "roma/split.h"

#include "base/limits.h"
#include "roma/chains.h"
#include "roma/scout.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>

enum { USUAL_DRAWS = 1000, MOST_EFFORT = 100, SCOUTED_PER_CHAIN_AND_STATISTIC = 38 };

static const double PREFERENCE_POWER = 0.3;

/* A level is read from scouted sets if those beyond it are worth this many per chain. */
static const double ENOUGH_PER_CHAIN = 0.6;

/* A larger set costs more to fit, so it gets fewer. More draws ask for more precision. */
static size_t chains_for(size_t size, size_t draws)
{
    size_t per_group = size <= 16 ? 30 : size <= 25 ? 20 : size_max(448 / size, 4);
    return SAMPLE_GROUPS * per_group * size_min(size_max(draws / USUAL_DRAWS, 1), MOST_EFFORT);
}

/* The way up one statistic's tail. */
typedef struct {
    Chains chains;
    Tail tail;
    double probability; /* of exceeding the chains' threshold */
    bool stuck;
} Ascent;

typedef struct {
    Sampler sampler;
    Ascent ascents[STATISTICS];
} Expedition;

struct Splitter {
    const TrialData *data;
    size_t seed;
    Bands bands;
    Trial **trials; /* by thread */
    size_t largest_set;
    Expedition *expeditions; /* by the index of the null, once it is scouted */
    size_t count;
};

Splitter *splitter_new(const TrialData *data, size_t null_count, size_t seed)
{
    Splitter *splitter = NEW(Splitter, 1);
    *splitter = (Splitter){data,
                           seed,
                           bands_new(data),
                           NEW(Trial *, threads_count()),
                           .expeditions = NEW(Expedition, null_count),
                           null_count};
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
    for (size_t i = 0; i < splitter->count; i++) {
        recipe_free(&splitter->expeditions[i].sampler.family.recipe);
        for (size_t s = 0; s < STATISTICS; s++)
            sample_free(&splitter->expeditions[i].ascents[s].chains.starts);
    }
    bands_free(&splitter->bands);
    free(splitter->trials);
    free(splitter->expeditions);
    free(splitter);
}

/* The top of a sorted sample. */
typedef struct {
    size_t first;
    double weight, worth; /* the latter in sets of equal weight */
} Top;

/* The most that weighs less than `wanted`. A chain that stood still repeats its value, and such
 * ties all stay below. */
static Top top_of(const Sample *sample, const Ranked *sorted, double wanted)
{
    size_t last_below = sample->count - 1;
    double weight = 0, squares = 0;
    while (last_below > 0 && (weight += sample->weights[sorted[last_below].index]) < wanted)
        last_below--;
    Top top = {last_below};
    while (top.first < sample->count && sorted[top.first].value <= sorted[last_below].value)
        top.first++;
    for (size_t i = top.first; i < sample->count; i++) {
        weight = sample->weights[sorted[i].index];
        top.weight += weight;
        squares += weight * weight;
    }
    top.worth = squares > 0 ? top.weight * top.weight / squares : 0;
    return top;
}

/* Adds one level, and more while the sets beyond them are worth `enough`. */
static void rise(Ascent *ascent, const Sampler *sampler, const Sample *sample, double enough)
{
    Tail *tail = &ascent->tail;
    Ranked *sorted = order_of(sample->values[ascent->chains.statistic], sample->count);
    double total = 0;
    for (size_t i = 0; i < sample->count; i++)
        total += sample->weights[i];
    double per_probability = total / ascent->probability;
    Top top = {0};
    while (tail->depth < TAIL_LEVELS) {
        Top next = top_of(sample, sorted, tail_probability(tail->depth) * per_probability);
        if (next.worth == 0 || (top.worth > 0 && next.worth < enough))
            break;
        top = next;
        ascent->chains.threshold = tail->levels[tail->depth++] = sorted[top.first - 1].value;
    }
    ascent->stuck = top.worth == 0;
    ascent->probability = top.weight / per_probability;
    if (!ascent->stuck)
        chains_restart(&ascent->chains, sampler, sample, sorted + top.first,
                       sample->count - top.first);
    free(sorted);
}

static void set_out(Splitter *splitter, Expedition *expedition, const Null *null)
{
    if (null->size > splitter->largest_set)
        make_trials(splitter, null->size);
    Family family = {&splitter->bands, recipe_new(null, splitter->data->strata), null->size};
    Sampler *sampler = &expedition->sampler;
    *sampler = (Sampler){family, tilt_to_rare(&family, PREFERENCE_POWER), splitter->trials,
                         splitter->seed};
    /* Signs change only the shift, so the other tails are those of the unsigned null. */
    Statistic first = null->weighting.opposed ? STATISTIC_SHIFT : STATISTIC_L1;
    size_t chains = chains_for(null->size, null->count);
    Sample sample = scout_tails(sampler, first,
                                chains * SCOUTED_PER_CHAIN_AND_STATISTIC * (STATISTICS - first));
    for (Statistic s = first; s < STATISTICS; s++) {
        expedition->ascents[s] = (Ascent){chains_new(sampler, s, chains), .probability = 1};
        rise(&expedition->ascents[s], sampler, &sample, ENOUGH_PER_CHAIN * (double)chains);
    }
    sample_free(&sample);
}

bool splitter_deepen(Splitter *splitter, Null *null, Statistic statistic)
{
    Tail *tail = &null->tails[statistic];
    /* Beyond the chance of a single set, levels would differ only by rounding. */
    double log_sets = gsl_sf_lnchoose((unsigned)splitter->bands.count, (unsigned)null->size);
    if (log(tail_probability(tail->depth)) + log_sets < 0)
        return false;
    Expedition *expedition = &splitter->expeditions[null->index];
    if (!expedition->sampler.trials)
        set_out(splitter, expedition, null);
    Ascent *ascent = &expedition->ascents[statistic];
    /* A loaded tail has levels but no chains, which must climb to them again. */
    while (!ascent->stuck && ascent->tail.depth <= tail->depth) {
        Sample sample = chains_run(&ascent->chains, &expedition->sampler,
                                   SCOUT_STAGES + ascent->tail.depth * STATISTICS + statistic);
        rise(ascent, &expedition->sampler, &sample, INFINITY);
        sample_free(&sample);
    }
    if (ascent->tail.depth <= tail->depth)
        return false;
    /* Loaded levels may be another version's, and must still rise. */
    double level = ascent->tail.levels[tail->depth];
    tail->levels[tail->depth] = tail->depth ? fmax(level, tail->levels[tail->depth - 1]) : level;
    tail->depth++;
    return true;
}
