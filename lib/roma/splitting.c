#include "roma/splitting.h"

#include <math.h>

enum { CHAIN_LENGTH = 30, FEWEST_MOVES = 64, MOST_LEVELS = 50 };

/* The share of the sets that passes each level. */
constexpr double LEVEL_SHARE = 0.15;
constexpr double LEARNING_RATE = 0.3;

/* For a light tail and a heavy one: the share of the moves that should be accepted, and about the
 * variance of the logarithm of a level's share, times its number of moves. */
constexpr double GOOD_ACCEPTANCE[] = {0.5, 0.4};
constexpr double LEVEL_VARIANCE[] = {70, 90};

/* From this chance on, a set that even a power law would not reach is plainly extreme. */
constexpr double FORECAST_P = 5e-3;

/* Past TRUSTED_P, that law also bounds the last levels: so many times the least chance. */
constexpr double FORECAST_SPAN = 200;

/* A normal tail's Hill index near 1e-3. A smaller one may only be the flat part of a step. */
constexpr double LEAST_INDEX = 0.1;

/* The work for a p that seems to be below DEEP_P. */
constexpr double DEPTH_OF_BOUND = 1.5;

void set_sample_resize(SetSample *sample, size_t batches, size_t size)
{
    RESIZE(sample->genes, batches * size);
    RESIZE(sample->values, batches);
    RESIZE(sample->weights, batches * RANDOM_BATCH);
    RESIZE(sample->sorted, 2 * batches * RANDOM_BATCH);
}

void set_sample_sort(SetSample *sample, Statistic statistic, size_t count)
{
    for (size_t at = 0; at < count; at++)
        sample->sorted[at] = (Ranked){set_sample_value(sample, statistic, at), at};
    order_sort(sample->sorted, sample->sorted + count, count);
    sample->count = count;
}

void set_sample_free(SetSample *sample)
{
    free(sample->genes);
    free(sample->values);
    free(sample->sorted);
    free(sample->weights);
}

/* The part of a sorted sample that is beyond a value. */
typedef struct {
    const Ranked *sets;
    size_t count;
    double share; /* of the weight */
} SampleTop;

static SampleTop top_of(const SetSample *sample, double value)
{
    SampleTop top = {sample->sorted};
    double total = 0;
    for (const Ranked *set = sample->sorted; set < sample->sorted + sample->count; set++) {
        total += sample->weights[set->index];
        top.share += set->value > value ? sample->weights[set->index] : 0;
        top.count += set->value > value;
    }
    return (SampleTop){top.sets + sample->count - top.count, top.count, top.share / total};
}

/* The value that LEVEL_SHARE of a sorted sample exceeds. A chain that stood still repeats its
 * value, so if the top is all ties, it is the next below. */
static double next_level(const SetSample *sample)
{
    size_t at = (size_t)((1 - LEVEL_SHARE) * (double)sample->count);
    while (at > 0 && sample->sorted[at].value == sample->sorted[sample->count - 1].value)
        at--;
    return sample->sorted[at].value;
}

/* Picks so many batches of seeds from the top by systematic resampling: in the proportions that the
 * chains prefer, or else in those of plain draws. */
static void resample(Splitting *run, SampleTop top, size_t batches, bool for_chains)
{
    const SetSample *last = run->last;
    SetSample *seeds = &run->seeds;
    size_t size = run->chains.template->size, count = batches * RANDOM_BATCH;
    double *ends = NEW(double, 2 * top.count), *preferences = ends + top.count;
    double total = 0, offset = random_uniform(&run->random);
    for (size_t i = 0; i < top.count; i++) {
        size_t at = top.sets[i].index;
        const GeneBatch *genes = last->genes + at / RANDOM_BATCH * size;
        preferences[i] =
            for_chains ? loud_preference(run->chains.loud, genes, size, at % RANDOM_BATCH) : 1;
        ends[i] = total += last->weights[at] * preferences[i];
    }
    set_sample_resize(seeds, batches, size);
    for (size_t seed = 0, i = 0; seed < count; seed++) {
        while (i + 1 < top.count && ends[i] < ((double)seed + offset) / (double)count * total)
            i++;
        size_t at = top.sets[i].index, batch = seed / RANDOM_BATCH, set = seed % RANDOM_BATCH;
        for (size_t place = 0; place < size; place++)
            seeds->genes[batch * size + place].of[set] =
                last->genes[at / RANDOM_BATCH * size + place].of[at % RANDOM_BATCH];
        seeds->values[batch][run->chains.statistic].of[set] = top.sets[i].value;
        seeds->weights[seed] = 1 / preferences[i];
    }
    run->chance *= top.share;
    free(ends);
}

/* Records where one batch of seeds goes, and steers the moves towards a good rate of acceptance. */
static void run_batch(Splitting *run, size_t batch, size_t length)
{
    Chains *chains = &run->chains;
    SetSample *visited = &run->visited;
    size_t size = chains->template->size;
    chains->genes = run->seeds.genes + batch * size;
    chains->values = run->seeds.values[batch][chains->statistic];
    for (size_t set = 0; set < RANDOM_BATCH; set++)
        chains->preferences.of[set] = 1 / run->seeds.weights[batch * RANDOM_BATCH + set];
    sampler_start(run->sampler, chains);
    for (size_t at = batch * length; at < (batch + 1) * length; at++) {
        run->swaps = fmin(fmax(run->swaps, 1), (double)size);
        size_t swaps = (size_t)(1.5 + (run->swaps - 1) * 2 * random_uniform(&run->random));
        size_t moved = sampler_move(run->sampler, chains, &run->random, size_min(swaps, size));
        run->swaps *=
            exp(LEARNING_RATE * ((double)moved / RANDOM_BATCH - GOOD_ACCEPTANCE[run->is_heavy]));
        memcpy(visited->genes + at * size, chains->genes, size * sizeof(GeneBatch));
        visited->values[at][chains->statistic] = chains->values;
        for (size_t set = 0; set < RANDOM_BATCH; set++)
            visited->weights[at * RANDOM_BATCH + set] = 1 / chains->preferences.of[set];
    }
}

static void run_chains(Splitting *run, SampleTop top, double moves)
{
    size_t batches = (size_t)ceil(moves / RANDOM_BATCH / CHAIN_LENGTH);
    size_t length = (size_t)ceil(moves / RANDOM_BATCH / (double)batches);
    resample(run, top, batches, true);
    set_sample_resize(&run->visited, batches * length, run->chains.template->size);
    for (size_t batch = 0; batch < batches; batch++)
        run_batch(run, batch, length);
    set_sample_sort(&run->visited, run->chains.statistic, batches * RANDOM_BATCH * length);
    run->last = &run->visited;
}

/* The chance of the threshold if the tail beyond the level went on exponentially, and if it went on
 * by a power law (Hill 1975), which lighter tails stay below. */
typedef struct {
    double likely, at_most;
} Forecast;

static Forecast forecast(SampleTop top, double chance, double middle, double level,
                         double threshold)
{
    double index = 0, ratio = (threshold - middle) / (level - middle);
    for (size_t i = 0; i < top.count; i++)
        index += log((top.sets[i].value - middle) / (level - middle)) / (double)top.count;
    if (level <= middle || !isfinite(index))
        return (Forecast){chance, chance};
    index = fmax(index, LEAST_INDEX);
    return (Forecast){chance * exp((1 - ratio) / index), chance * pow(ratio, -1 / index)};
}

/* Errors add up over the levels, so a deeper p gets more moves at each. */
static double depth_for(Splitting *run, Forecast ahead)
{
    bool seems_deep = run->may_guess && (run->is_heavy ? ahead.at_most : ahead.likely) < DEEP_P;
    run->guessed |= seems_deep;
    return seems_deep ? DEPTH_OF_BOUND : -log(fmax(ahead.likely, TRUSTED_P)) - 2;
}

PValue splitting_climb(Splitting *run, double threshold, double middle, double moves)
{
    double deepest = fmax(run->least, fmin(TRUSTED_P / 3, FORECAST_SPAN * run->least));
    for (size_t stage = 0; stage < MOST_LEVELS; stage++) {
        double level = next_level(run->last);
        SampleTop top = top_of(run->last, level),
                  hits = top_of(run->last, nextafter(threshold, -INFINITY));
        if (hits.count > 0 && 2 * hits.count >= top.count)
            return (PValue){run->chance * hits.share};
        if (top.count == 0)
            break;
        double chance = run->chance * top.share;
        Forecast ahead = forecast(top, chance, middle, level, threshold);
        if (chance < (ahead.at_most < run->least ? FORECAST_P : deepest))
            return (PValue){ahead.at_most, true};
        double count = fmax(moves * depth_for(run, ahead), FEWEST_MOVES);
        /* A product of shares is right on average, but more often too small than too large. Half
         * the variance of its logarithm puts the median right. The first chains start from
         * independent sets, and need none of that. */
        run->chance *=
            run->chance == 1 ? 1 : exp(fmin(LEVEL_VARIANCE[run->is_heavy] / count, 1) / 2);
        run->chains.level = level;
        run_chains(run, top, count);
    }
    return (PValue){run->chance, true};
}

void splitting_hand_over(Splitting *run, Sampler *sampler, double chance, size_t batches)
{
    const SetSample *last = run->last;
    const Template *template = run->chains.template;
    size_t at = last->count;
    double weight = 0;
    for (size_t i = 0; i < last->count; i++)
        weight += last->weights[i] * chance / run->chance;
    while (at > 0 && weight > 0)
        weight -= last->weights[last->sorted[--at].index];
    resample(run, top_of(last, nextafter(last->sorted[at].value, -INFINITY)), batches, false);
    SetSample refitted = run->seeds;
    for (size_t batch = 0; batch < batches; batch++)
        sampler_evaluate(sampler, template, refitted.genes + batch * template->size, 0,
                         test_of(run->chains.statistic), refitted.values[batch]);
    set_sample_sort(&refitted, run->chains.statistic, batches * RANDOM_BATCH);
    run->seeds = run->visited;
    run->visited = refitted;
    run->last = &run->visited;
    run->sampler = sampler;
}

void splitting_free(Splitting *run)
{
    set_sample_free(&run->seeds);
    set_sample_free(&run->visited);
}
