#include "roma/tail.h"

#include "stats/order.h"

#include <math.h>

/* The work for a fit of up to FULL_EFFORT_SIZE genes: plain draws, at least and at most, the hits
 * at which they stop, and chains at each level for each factor of e that p has to fall. A fit of
 * more genes costs more and gets less, down to LEAST_EFFORT_SIZE; the concordance gets twice as
 * much. */
enum { FEWEST_DRAWS = 32, MOST_DRAWS = 400, ENOUGH_HITS = 10, CHAINS_PER_DEPTH = 7 };
enum { FULL_EFFORT_SIZE = 20, LEAST_EFFORT_SIZE = 400, FEWEST_CHAINS = 5, CHAIN_LENGTH = 12 };
enum { MOST_LEVELS = 50 };
static const double EFFORT_POWER = 0.6, DEPTH_OF_BOUND = 1.5;

/* Each further USUAL_DRAWS that the user asks for add as many chains again. */
enum { USUAL_DRAWS = 1000, MOST_EFFORT = 100, MOST_KEPT = 4000 };

/* The share of the sets that passes each level, and of the moves that should be accepted. */
static const double LEVEL_SHARE = 0.15, GOOD_ACCEPTANCE = 0.45, LEARNING_RATE = 0.4;

/* About the variance of the logarithm of a level's share, times its number of chains. */
static const double LEVEL_VARIANCE = 6;

/* From this depth on, a set that even a power law would not reach is plainly extreme. */
static const double FORECAST_P = 5e-3;

/* A normal tail's Hill index near 1e-3. A smaller one may only be the flat part of a step. */
static const double LEAST_INDEX = 0.1;

/* A p below this is checked against so many sets with rare pairs of genes. */
static const double CHECKED_P = 1e-3, PAIR_DRAWS = 128;

/* Below this p, an estimate is raised by a margin that grows with its depth, and is a bound. */
static const double TRUSTED_P = 1e-4, MARGIN_POWER = 0.8;

/* Random sets with their statistics. */
typedef struct {
    uint32_t *genes;
    double (*values)[STATISTICS];
    Ranked *sorted;
    double *weights; /* that undo the chains' preference */
    size_t count;
} SetSample;

static void make_room(SetSample *sample, size_t count, size_t size)
{
    RESIZE(sample->genes, count * size);
    RESIZE(sample->values, count);
    RESIZE(sample->weights, count);
    RESIZE(sample->sorted, 2 * count);
}

static void free_sample(SetSample *sample)
{
    free(sample->genes);
    free(sample->values);
    free(sample->sorted);
    free(sample->weights);
}

static void sort_sample(SetSample *sample, Statistic statistic, size_t count)
{
    for (size_t at = 0; at < count; at++)
        sample->sorted[at] = (Ranked){sample->values[at][statistic], at};
    order_sort(sample->sorted, sample->sorted + count, count);
    sample->count = count;
}

/* The test of one statistic. */
typedef struct {
    const TailPlan *plan;
    Sampler *sampler;
    const Template *template;
    Statistic statistic;
    double threshold;
    double effort; /* 1 for a usual number of draws */

    size_t fewest_draws, most_draws, enough_hits; /* plain ones */
    size_t draws, hits;
    double unit, mean, squares; /* as in Welford's method, in units that cannot overflow */
} SetTest;

static SetTest begin_test(SetTest test, double observed)
{
    const TailPlan *plan = test.plan;
    size_t cheap = test.statistic == STATISTIC_CONCORDANCE ? 2 : 1;
    size_t size = size_min(size_max(test.template->size, FULL_EFFORT_SIZE), LEAST_EFFORT_SIZE);
    test.threshold = null_threshold(observed);
    test.unit = test.statistic == STATISTIC_SHIFT ? plan->population->pool->unit : 1;
    test.effort = (double)cheap * pow(FULL_EFFORT_SIZE / (double)size, EFFORT_POWER);
    test.most_draws = plan->draws ? plan->draws : (size_t)(MOST_DRAWS * test.effort);
    test.fewest_draws = plan->draws ? plan->draws : cheap * FEWEST_DRAWS;
    test.enough_hits = plan->draws ? NULL_ENOUGH_HITS : cheap * ENOUGH_HITS;
    test.effort *= (double)size_min(size_max(plan->effort / USUAL_DRAWS, 1), MOST_EFFORT);
    /* A move's cost to the concordance is small again while the set is. */
    test.effort *= cheap > 1 && size <= 3 * FULL_EFFORT_SIZE ? 2 : 1;
    return test;
}

/* The weights stay out of the stream, so that their scale changes nothing. */
static Random stream_of(const TailPlan *plan, const Template *template, uint64_t purpose)
{
    Text strata = {(const char *)template->strata, template->size};
    return random_stream(plan->seed, hash_more(purpose, strata));
}

/* Returns whether the test needs more. */
static bool tally(SetTest *test, double value)
{
    double step = value / test->unit - test->mean;
    test->mean += step / (double)++test->draws;
    test->squares += step * (value / test->unit - test->mean);
    test->hits += value >= test->threshold;
    return test->draws < test->fewest_draws ||
           (test->draws < test->most_draws && test->hits < test->enough_hits);
}

/* Keeps the first MOST_KEPT. */
static void draw_plainly(SetTest tests[STATISTICS], Tests open, SetSample *sample)
{
    const Template *template = tests->template;
    Random random = stream_of(tests->plan, template, STATISTICS);
    make_room(sample, size_min(tests[STATISTIC_CONCORDANCE].most_draws, MOST_KEPT + 1),
              template->size);
    for (size_t draw = 0; open; draw++) {
        size_t at = size_min(draw, MOST_KEPT);
        uint32_t *genes = sample->genes + at * template->size;
        sampler_pick(tests->sampler, template, &random, genes);
        sampler_forget(tests->sampler);
        /* The fit is as accurate whichever of its statistics are still open. */
        sampler_evaluate(tests->sampler, template, genes,
                         open & FIT_TESTS ? open | FIT_TESTS : open, sample->values[at]);
        sample->weights[at] = 1;
        for (Statistic s = 0; s < STATISTICS; s++)
            if (open & test_of(s) && !tally(&tests[s], sample->values[at][s]))
                open &= ~test_of(s);
    }
}

typedef struct {
    const SetTest *test;
    Random random;
    double level;
    double swaps; /* the mean number of genes that a move draws anew */
} Chains;

/* Writes the sets that one chain visits from `at` on, and steers the later chains' moves towards a
 * good rate of acceptance. */
static void run_chain(Chains *chains, const uint32_t *current, double value, SetSample *sample,
                      size_t at)
{
    const SetTest *test = chains->test;
    size_t size = test->template->size;
    double accepted = 0;
    sampler_forget(test->sampler);
    for (size_t end = at + CHAIN_LENGTH; at < end; at++) {
        uint32_t *genes = memcpy(sample->genes + at * size, current, size * sizeof *genes);
        double *values = sample->values[at];
        size_t swaps = (size_t)(1.5 + (chains->swaps - 1) * 2 * random_uniform(&chains->random));
        sampler_swap(test->sampler, test->template, &chains->random, swaps, genes);
        sampler_evaluate(test->sampler, test->template, genes, test_of(test->statistic), values);
        if (values[test->statistic] > chains->level) {
            current = genes;
            value = values[test->statistic];
            accepted += 1.0 / CHAIN_LENGTH;
        } else {
            memcpy(genes, current, size * sizeof *genes);
            values[test->statistic] = value;
        }
        sample->weights[at] = 1 / sampler_preference(test->sampler, genes, size);
    }
    chains->swaps *= exp(LEARNING_RATE * (accepted - GOOD_ACCEPTANCE));
    chains->swaps = fmin(fmax(chains->swaps, 1), (double)size);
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

/* Starts the chains from the top's sets by systematic resampling, in the proportions that they
 * prefer. */
static void run_chains(Chains *chains, const SetSample *last, SampleTop top, size_t count,
                       SetSample *next)
{
    size_t size = chains->test->template->size;
    double *ends = NEW(double, top.count), total = 0, offset = random_uniform(&chains->random);
    for (size_t i = 0; i < top.count; i++) {
        size_t at = top.sets[i].index;
        ends[i] = total += last->weights[at] *
                           sampler_preference(chains->test->sampler, last->genes + at * size, size);
    }
    make_room(next, count * CHAIN_LENGTH, size);
    for (size_t chain = 0, i = 0; chain < count; chain++) {
        while (i + 1 < top.count && ends[i] < ((double)chain + offset) / (double)count * total)
            i++;
        run_chain(chains, last->genes + top.sets[i].index * size, top.sets[i].value, next,
                  chain * CHAIN_LENGTH);
    }
    sort_sample(next, chains->test->statistic, count * CHAIN_LENGTH);
    free(ends);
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
    if (!isfinite(index))
        return (Forecast){chance, chance};
    index = fmax(index, LEAST_INDEX);
    return (Forecast){chance * exp((1 - ratio) / index), chance * pow(ratio, -1 / index)};
}

/* Errors add up over the levels, so a deeper p gets more chains at each. Only a few go to one that
 * will be reported as a bound; `guessed` is set if that is no more than a forecast. */
static size_t chains_for(const SetTest *test, double likely, double chance, bool may_guess,
                         bool *guessed)
{
    bool is_deep = chance < TRUSTED_P / 3, seems_deep = may_guess && likely < TRUSTED_P / 300;
    *guessed |= seems_deep && !is_deep;
    double depth = is_deep || seems_deep ? DEPTH_OF_BOUND : -log(fmax(likely, TRUSTED_P)) - 2;
    return (size_t)fmax(CHAINS_PER_DEPTH * depth * test->effort, FEWEST_CHAINS);
}

static PValue split(const SetTest *test, const SetSample *plain, bool may_guess, bool *guessed)
{
    Chains chains = {
        test,
        stream_of(test->plan, test->template, 2 * STATISTICS + 2 * test->statistic + may_guess),
        .swaps = (double)test->template->size / 3};
    SetSample samples[2] = {{0}};
    const SetSample *last = plain;
    double middle = plain->sorted[plain->count / 2].value;
    double min_p = test->plan->min_p;
    double least = fmin(min_p, TRUSTED_P * pow(min_p / TRUSTED_P, 1 / MARGIN_POWER));
    PValue found = {1, true};
    sampler_prefer_rare(test->sampler, test->template);
    for (size_t stage = 0; found.p > least && stage < MOST_LEVELS; stage++) {
        chains.level = next_level(last);
        SampleTop top = top_of(last, chains.level),
                  hits = top_of(last, nextafter(test->threshold, -INFINITY));
        if (hits.count > 0 && 2 * hits.count >= top.count)
            found = (PValue){found.p * hits.share};
        if (!found.is_bound || top.count == 0)
            break;
        found.p *= top.share;
        Forecast ahead = forecast(top, found.p, middle, chains.level, test->threshold);
        if (found.p < FORECAST_P && ahead.at_most < least / 10) {
            found.p = 0;
            break;
        }
        size_t count = chains_for(test, ahead.likely, found.p, may_guess, guessed);
        run_chains(&chains, last, top, count, &samples[stage % 2]);
        last = &samples[stage % 2];
        /* A product of shares is right on average, but more often too small than too large. Half
         * the variance of its logarithm puts the median right. The first chains start from
         * independent sets, and need none of that. */
        found.p *= stage == 0 ? 1 : exp(fmin(LEVEL_VARIANCE / (double)count, 1) / 2);
    }
    free_sample(&samples[0]);
    free_sample(&samples[1]);
    return found;
}

/* Chains cannot find a pair of genes that is extreme only together, since nothing leads up to it.
 * This is about the least that such pairs give, as the largest weight counts only a third. */
static double chance_by_rare_pairs(const SetTest *test)
{
    Random random = stream_of(test->plan, test->template, STATISTICS + 1);
    uint32_t *genes = NEW(uint32_t, test->template->size);
    double sum = 0, largest = 0, values[STATISTICS];
    size_t draws = (size_t)(PAIR_DRAWS * sqrt(test->effort));
    for (size_t draw = 0; draw < draws; draw++) {
        double weight = sampler_pick_rare_pair(test->sampler, test->template, &random, genes);
        if (weight == 0)
            continue;
        sampler_forget(test->sampler);
        sampler_evaluate(test->sampler, test->template, genes, test_of(test->statistic), values);
        sum += values[test->statistic] >= test->threshold ? weight : 0;
        largest = values[test->statistic] >= test->threshold ? fmax(largest, weight) : largest;
    }
    free(genes);
    return (sum - 2 * largest / 3) / (double)draws;
}

/* The chance of one particular set, which the observed one is. */
static double least_chance(const SetTest *test)
{
    const Template *template = test->template;
    double chance = 1;
    for (size_t i = 0, drawn = 0, alike = 0; i < template->size; i++) {
        const size_t *start = test->plan->population->starts + template->strata[i];
        drawn = i && template->strata[i] == template->strata[i - 1] ? drawn + 1 : 0;
        alike = drawn && template->factors[i] == template->factors[i - 1] ? alike + 1 : 1;
        chance *= (double)alike / (double)(start[1] - start[0] - drawn);
    }
    return chance;
}

static PValue estimate(const SetTest *test, const SetSample *plain)
{
    double hits = (double)test->hits, draws = (double)test->draws, min_p = test->plan->min_p;
    if (test->draws > test->fewest_draws && test->hits == test->enough_hits)
        return (PValue){hits / draws};
    if (test->hits >= test->enough_hits || min_p == 0)
        return (PValue){(1 + hits) / (1 + draws), hits == 0};
    bool guessed = false;
    PValue found = split(test, plain, true, &guessed);
    if (guessed && found.p > TRUSTED_P / 10)
        found = split(test, plain, false, &guessed);
    if (found.p < CHECKED_P)
        found.p = fmax(found.p, chance_by_rare_pairs(test));
    if (found.p < TRUSTED_P)
        found = (PValue){TRUSTED_P * pow(found.p / TRUSTED_P, MARGIN_POWER), true};
    found.p = fmax(found.p, least_chance(test));
    return found.p <= min_p ? (PValue){min_p, true} : found;
}

void tail_test(const TailPlan *plan, Sampler *sampler, const Template *template,
               const double observed[STATISTICS], Verdict *verdict)
{
    SetTest tests[STATISTICS];
    Tests wanted = 0;
    for (Statistic s = 0; s < STATISTICS; s++) {
        tests[s] = begin_test((SetTest){plan, sampler, template, s}, observed[s]);
        wanted |= isnan(observed[s]) ? 0 : test_of(s);
    }
    SetSample plain = {0};
    draw_plainly(tests, wanted, &plain);
    for (const SetTest *test = tests; test < tests + STATISTICS; test++) {
        Statistic s = test->statistic;
        if (test->draws == 0)
            continue;
        sort_sample(&plain, s, size_min(test->draws, MOST_KEPT));
        for (size_t q = 0; q < QUANTILES; q++)
            verdict->quantiles[q][s] = plain.sorted[null_quantile_rank(q, plain.count)].value;
        verdict->z[s] = null_z(observed[s] / test->unit, test->mean,
                               sqrt(test->squares / (double)(test->draws - 1)));
        verdict->p[s] = estimate(test, &plain);
    }
    free_sample(&plain);
}
