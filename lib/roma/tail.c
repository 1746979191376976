#include "roma/tail.h"

#include "stats/order.h"

#include <math.h>

/* The work for a fit of USUAL_SIZE genes: plain draws, at least and at most, the hits at which they
 * stop, and moves at each level for each factor of e that p has to fall. Sizes between the next two
 * get less as they cost more; the concordance is cheap, and gets more. */
enum { FEWEST_DRAWS = 32, MOST_DRAWS = 800, ENOUGH_HITS = 10, MOVES_PER_DEPTH = 240 };
enum { USUAL_SIZE = 20, MOST_EFFORT_SIZE = 14, LEAST_EFFORT_SIZE = 400 };
constexpr double EFFORT_POWER = 0.8;
constexpr double CHEAP_EFFORT = 1.5;
constexpr double CHEAP_EFFORT_POWER = 0.65;

/* Each further USUAL_DRAWS that the user asks for add as many moves again. */
enum { USUAL_DRAWS = 1000, MOST_EFFORT = 100, MOST_KEPT = 4000 };

enum { CHAIN_LENGTH = 30, FEWEST_MOVES = 64, MOST_LEVELS = 50 };

/* The share of the sets that passes each level, and of the moves that should be accepted. */
constexpr double LEVEL_SHARE = 0.15;
constexpr double GOOD_ACCEPTANCE = 0.4;
constexpr double LEARNING_RATE = 0.3;

/* About the variance of the logarithm of a level's share, times its number of moves. */
constexpr double LEVEL_VARIANCE = 70;

/* From this depth on, a set that even a power law would not reach is plainly extreme. */
constexpr double FORECAST_P = 5e-3;

/* A normal tail's Hill index near 1e-3. A smaller one may only be the flat part of a step. */
constexpr double LEAST_INDEX = 0.1;

/* A p below this is checked against so many sets with a pair of loud genes. */
constexpr double CHECKED_P = 2e-3;
constexpr double PAIR_DRAWS = 400;

/* Below this p, an estimate is raised by a margin that grows with its depth, and is a bound. Its
 * levels get the work of this depth; or of 1 for the concordance, whose tail is smoother. */
constexpr double TRUSTED_P = 1e-4;
constexpr double MARGIN_POWER = 0.65;
constexpr double DEPTH_OF_BOUND = 2.5;

/* Random sets with their statistics, in whole batches. */
typedef struct {
    GeneBatch *genes;
    BatchValues (*values)[STATISTICS];
    Ranked *sorted;
    double *weights; /* that undo the chains' preference for loud genes */
    size_t count;
} SetSample;

static void make_room(SetSample *sample, size_t batches, size_t size)
{
    RESIZE(sample->genes, batches * size);
    RESIZE(sample->values, batches);
    RESIZE(sample->weights, batches * RANDOM_BATCH);
    RESIZE(sample->sorted, 2 * batches * RANDOM_BATCH);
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
        sample->sorted[at] =
            (Ranked){sample->values[at / RANDOM_BATCH][statistic].of[at % RANDOM_BATCH], at};
    order_sort(sample->sorted, sample->sorted + count, count);
    sample->count = count;
}

/* The test of one statistic. */
typedef struct {
    const TailPlan *plan;
    Sampler *sampler;
    const Template *template;
    Loud *loud; /* made when a statistic first needs it */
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
    bool is_cheap = test.statistic == STATISTIC_CONCORDANCE;
    size_t size = size_min(size_max(test.template->size, MOST_EFFORT_SIZE), LEAST_EFFORT_SIZE);
    size_t more = is_cheap ? 2 : 1;
    test.threshold = null_threshold(observed);
    test.unit = test.statistic == STATISTIC_SHIFT ? plan->population->pool->unit : 1;
    test.effort = is_cheap ? CHEAP_EFFORT * pow(USUAL_SIZE / (double)size, CHEAP_EFFORT_POWER)
                           : pow(USUAL_SIZE / (double)size, EFFORT_POWER);
    test.fewest_draws = plan->draws ? plan->draws : more * FEWEST_DRAWS;
    test.most_draws =
        plan->draws ? plan->draws : size_round_up((size_t)(MOST_DRAWS * test.effort), RANDOM_BATCH);
    test.enough_hits = plan->draws ? NULL_ENOUGH_HITS : more * ENOUGH_HITS;
    test.effort *= (double)size_min(size_max(plan->effort / USUAL_DRAWS, 1), MOST_EFFORT);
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
    size_t most = size_max(tests[STATISTIC_L1].most_draws, tests[STATISTIC_CONCORDANCE].most_draws);
    make_room(sample, size_min(most, MOST_KEPT) / RANDOM_BATCH + 1, template->size);
    for (size_t batch = 0; open; batch++) {
        size_t at = size_min(batch, MOST_KEPT / RANDOM_BATCH);
        GeneBatch *genes = sample->genes + at * template->size;
        for (size_t set = 0; set < RANDOM_BATCH; set++) {
            sampler_pick(tests->sampler, template, &random, genes, set);
            sample->weights[at * RANDOM_BATCH + set] = 1;
        }
        sampler_evaluate(tests->sampler, template, genes, 0, open, sample->values[at]);
        for (Statistic s = 0; s < STATISTICS; s++)
            for (size_t set = 0; set < RANDOM_BATCH && open & test_of(s); set++)
                if (!tally(&tests[s], sample->values[at][s].of[set]))
                    open &= ~test_of(s);
    }
}

typedef struct {
    const SetTest *test;
    Random random;
    Chains chains;
    double swaps; /* the mean number of genes that a move draws anew */
} Walk;

/* Writes the batches that the chains visit from `at` on, and steers the moves towards a good rate
 * of acceptance. */
static void run_batch(Walk *walk, SetSample *sample, size_t at, size_t length)
{
    Chains *chains = &walk->chains;
    size_t size = chains->template->size;
    sampler_start(walk->test->sampler, chains);
    for (size_t end = at + length; at < end; at++) {
        size_t swaps = (size_t)(1.5 + (walk->swaps - 1) * 2 * random_uniform(&walk->random));
        size_t moved =
            sampler_move(walk->test->sampler, chains, &walk->random, size_min(swaps, size));
        memcpy(sample->genes + at * size, chains->genes, size * sizeof(GeneBatch));
        sample->values[at][chains->statistic] = chains->values;
        for (size_t set = 0; set < RANDOM_BATCH; set++)
            sample->weights[at * RANDOM_BATCH + set] = 1 / chains->preferences.of[set];
        walk->swaps *= exp(LEARNING_RATE * ((double)moved / RANDOM_BATCH - GOOD_ACCEPTANCE));
        walk->swaps = fmin(fmax(walk->swaps, 1), (double)size);
    }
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
static void run_chains(Walk *walk, const SetSample *last, SampleTop top, double moves,
                       SetSample *next)
{
    Chains *chains = &walk->chains;
    size_t size = chains->template->size,
           batches = (size_t)ceil(moves / RANDOM_BATCH / CHAIN_LENGTH);
    size_t length = (size_t)ceil(moves / RANDOM_BATCH / (double)batches),
           count = batches * RANDOM_BATCH;
    double *ends = NEW(double, 2 * top.count), *preferences = ends + top.count;
    double total = 0, offset = random_uniform(&walk->random);
    for (size_t i = 0; i < top.count; i++) {
        size_t at = top.sets[i].index;
        preferences[i] = loud_preference(chains->loud, last->genes + at / RANDOM_BATCH * size, size,
                                         at % RANDOM_BATCH);
        ends[i] = total += last->weights[at] * preferences[i];
    }
    make_room(next, batches * length, size);
    for (size_t chain = 0, i = 0; chain < count; chain++) {
        while (i + 1 < top.count && ends[i] < ((double)chain + offset) / (double)count * total)
            i++;
        size_t at = top.sets[i].index, set = chain % RANDOM_BATCH;
        for (size_t place = 0; place < size; place++)
            chains->genes[place].of[set] =
                last->genes[at / RANDOM_BATCH * size + place].of[at % RANDOM_BATCH];
        chains->values.of[set] = top.sets[i].value;
        chains->preferences.of[set] = preferences[i];
        if (set + 1 == RANDOM_BATCH)
            run_batch(walk, next, chain / RANDOM_BATCH * length, length);
    }
    sort_sample(next, chains->statistic, count * length);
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

/* Errors add up over the levels, so a deeper p gets more moves at each. Only a few go to one that
 * will be reported as a bound; `guessed` is set if that is no more than a forecast. */
static double moves_for(const SetTest *test, double likely, double chance, bool may_guess,
                        bool *guessed)
{
    bool is_deep = chance < TRUSTED_P / 3, seems_deep = may_guess && likely < TRUSTED_P / 300;
    *guessed |= seems_deep && !is_deep;
    double least = test->statistic == STATISTIC_CONCORDANCE ? 1 : DEPTH_OF_BOUND;
    double depth = is_deep || seems_deep ? least : -log(fmax(likely, TRUSTED_P)) - 2;
    return fmax(MOVES_PER_DEPTH * depth * test->effort, FEWEST_MOVES);
}

static PValue split(const SetTest *test, const SetSample *plain, bool may_guess, bool *guessed)
{
    Walk walk = {
        test,
        stream_of(test->plan, test->template, 2 * STATISTICS + 2 * test->statistic + may_guess),
        {test->template, test->loud, test->statistic,
         .genes = NEW(GeneBatch, test->template->size)},
        (double)test->template->size / 3};
    SetSample samples[2] = {};
    const SetSample *last = plain;
    double middle = plain->sorted[plain->count / 2].value;
    double min_p = test->plan->min_p;
    double least = fmin(min_p, TRUSTED_P * pow(min_p / TRUSTED_P, 1 / MARGIN_POWER));
    PValue found = {1, true};
    for (size_t stage = 0; found.p > least && stage < MOST_LEVELS; stage++) {
        walk.chains.level = next_level(last);
        SampleTop top = top_of(last, walk.chains.level),
                  hits = top_of(last, nextafter(test->threshold, -INFINITY));
        if (hits.count > 0 && 2 * hits.count >= top.count)
            found = (PValue){found.p * hits.share};
        if (!found.is_bound || top.count == 0)
            break;
        found.p *= top.share;
        Forecast ahead = forecast(top, found.p, middle, walk.chains.level, test->threshold);
        if (found.p < FORECAST_P && ahead.at_most < least / 10) {
            found.p = 0;
            break;
        }
        double moves = moves_for(test, ahead.likely, found.p, may_guess, guessed);
        run_chains(&walk, last, top, moves, &samples[stage % 2]);
        last = &samples[stage % 2];
        /* A product of shares is right on average, but more often too small than too large. Half
         * the variance of its logarithm puts the median right. The first chains start from
         * independent sets, and need none of that. */
        found.p *= stage == 0 ? 1 : exp(fmin(LEVEL_VARIANCE / moves, 1) / 2);
    }
    free(walk.chains.genes);
    free_sample(&samples[0]);
    free_sample(&samples[1]);
    return found;
}

/* Chains cannot find a pair of genes that is extreme only together, since nothing leads up to it.
 * This is about the least that such pairs give, as the largest weight counts only a third. */
static double chance_by_pairs(const SetTest *test)
{
    Random random = stream_of(test->plan, test->template, STATISTICS + 1);
    GeneBatch *genes = NEW(GeneBatch, test->template->size);
    double sum = 0, largest = 0, weights[RANDOM_BATCH];
    size_t draws = size_round_up((size_t)(PAIR_DRAWS * test->effort), RANDOM_BATCH);
    loud_rank_pairs(test->loud, test->plan->population, test->template);
    for (size_t draw = 0; test->loud->pair_count && draw < draws;) {
        BatchValues values[STATISTICS];
        for (size_t set = 0; set < RANDOM_BATCH; set++) {
            double share = 0, point = ((double)draw++ + random_uniform(&random)) / (double)draws;
            const GenePair *pair = loud_pair_at(test->loud, point, &share);
            bool is_best = sampler_pick_with(test->sampler, test->template, &random, test->loud,
                                             pair, genes, set);
            weights[set] = is_best ? pair->chance / share : 0;
        }
        sampler_evaluate(test->sampler, test->template, genes, 0, test_of(test->statistic), values);
        for (size_t set = 0; set < RANDOM_BATCH; set++) {
            double weight = values[test->statistic].of[set] >= test->threshold ? weights[set] : 0;
            sum += weight;
            largest = fmax(largest, weight);
        }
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
        drawn = i && template->strata[i] == template->strata[i - 1] ? drawn + 1 : 0;
        alike = drawn && template->factors[i] == template->factors[i - 1] ? alike + 1 : 1;
        chance *= (double)alike /
                  (double)(population_in(test->plan->population, template->strata[i]) - drawn);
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
    if (!test->loud->odds)
        *test->loud = loud_new(test->plan->population, test->template);
    PValue found = split(test, plain, true, &guessed);
    if (guessed && found.p > TRUSTED_P / 10)
        found = split(test, plain, false, &guessed);
    if (found.p < CHECKED_P)
        found.p = fmax(found.p, chance_by_pairs(test));
    if (found.p < TRUSTED_P)
        found = (PValue){TRUSTED_P * pow(found.p / TRUSTED_P, MARGIN_POWER), true};
    found.p = fmax(found.p, least_chance(test));
    return found.p <= min_p ? (PValue){min_p, true} : found;
}

void tail_test(const TailPlan *plan, Sampler *sampler, const Template *template,
               const double observed[STATISTICS], Verdict *verdict)
{
    SetTest tests[STATISTICS];
    Loud loud = {};
    Tests wanted = 0;
    for (Statistic s = 0; s < STATISTICS; s++) {
        tests[s] = begin_test((SetTest){plan, sampler, template, &loud, s}, observed[s]);
        wanted |= isnan(observed[s]) ? 0 : test_of(s);
    }
    SetSample plain = {};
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
    loud_free(&loud);
    free_sample(&plain);
}
