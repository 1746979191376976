/* Each stage draws from tilts that are fitted to the most extreme sets so far. A set's weight is
 * the inverse of its chance under all the tilts together (Cornuet, Marin, Mira and Robert 2012). */
#include "roma/scout.h"

/* The first stage draws half its sets uniformly, and half with this power of rarity. */
static const double BOLD_POWER = 0.7;

/* Of all the sets: those of each stage, and those that a tilt is fitted to. */
static const double STAGE_SHARES[SCOUT_STAGES] = {0.25, 0.25, 0.5}, EXTREME_SHARE = 0.02;

/* Of a later stage, in case the fitted tilts miss a kind of set. */
static const double CAUTIOUS_SHARE = 0.15;

enum { MOST_TILTS = SCOUT_STAGES * (STATISTICS + 1) };

typedef struct {
    Tilt tilts[MOST_TILTS];
    size_t starts[MOST_TILTS + 1]; /* of each one's sets in the sample */
    size_t count;
} Mixture;

static void add_tilt(Mixture *mixture, Tilt tilt, double sets)
{
    mixture->tilts[mixture->count++] = tilt;
    mixture->starts[mixture->count] = mixture->starts[mixture->count - 1] + (size_t)sets;
}

static Tilt fit_to_extremes(const Sampler *sampler, const Sample *sample, Statistic statistic,
                            size_t count)
{
    Ranked *sorted = order_of(sample->values[statistic], sample->count);
    Ranked *extremes = sorted + sample->count - count;
    for (size_t i = 0; i < count; i++)
        extremes[i].value = sample->weights[extremes[i].index];
    Tilt tilt =
        tilt_learn(&sampler->preference, &sampler->family, sample->sets, extremes, count, 1);
    free(sorted);
    return tilt;
}

static void draw_stage(const Sampler *sampler, const Mixture *mixture, size_t stage, Sample *sample)
{
    const Family *family = &sampler->family;
    size_t first = sample->count;
    sample->count = mixture->starts[mixture->count];
#pragma omp parallel for schedule(dynamic)
    for (size_t group = 0; group < SAMPLE_GROUPS; group++) {
        Random random;
        Trial *trial = sampler_begin_group(sampler, stage, group, &random);
        size_t added = sample->count - first, end = first + added * (group + 1) / SAMPLE_GROUPS;
        for (size_t i = first + added * group / SAMPLE_GROUPS, tilt = 0; i < end; i++) {
            uint32_t *genes = sample->sets + i * family->size;
            while (i >= mixture->starts[tilt + 1])
                tilt++;
            tilt_draw_set(&mixture->tilts[tilt], family, &random, genes);
            trial_take(trial, genes, family->size);
            trial_fit(trial, &family->recipe);
            for (Statistic s = 0; s < STATISTICS; s++)
                sample->values[s][i] = trial_statistic(trial, &family->recipe, s);
        }
    }
}

/* The sets of the first `known` tilts already have their weights under those. */
static void weigh(const Family *family, const Mixture *mixture, size_t known, Sample *sample)
{
#pragma omp parallel for schedule(dynamic, 256)
    for (size_t i = 0; i < sample->count; i++) {
        bool weighed = i < mixture->starts[known];
        double chance = weighed ? 1 / sample->weights[i] : 0;
        for (size_t t = weighed ? known : 0; t < mixture->count; t++)
            chance += (double)(mixture->starts[t + 1] - mixture->starts[t]) *
                      tilt_ratio(&mixture->tilts[t], family, sample->sets + i * family->size);
        sample->weights[i] = 1 / chance;
    }
}

Sample scout_tails(const Sampler *sampler, Statistic first, size_t count)
{
    const Family *family = &sampler->family;
    Sample sample = sample_new(count, family->size);
    Mixture *mixture = NEW(Mixture, 1);
    sample.count = 0;
    for (size_t stage = 0; stage < SCOUT_STAGES; stage++) {
        size_t known = mixture->count, extremes = (size_t)(EXTREME_SHARE * (double)count);
        double sets = STAGE_SHARES[stage] * (double)count;
        if (stage == 0) {
            add_tilt(mixture, tilt_to_rare(family, 0), sets / 2);
            add_tilt(mixture, tilt_to_rare(family, BOLD_POWER), sets / 2);
        } else {
            add_tilt(mixture, sampler->preference, sets * CAUTIOUS_SHARE);
            for (Statistic s = first; s < STATISTICS; s++)
                add_tilt(mixture, fit_to_extremes(sampler, &sample, s, extremes),
                         sets * (1 - CAUTIOUS_SHARE) / (STATISTICS - first));
        }
        draw_stage(sampler, mixture, stage, &sample);
        weigh(family, mixture, known, &sample);
    }
    free(mixture);
    return sample;
}
