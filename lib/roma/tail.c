#include "roma/tail.h"

#include "roma/splitting.h"

#include <math.h>

/* Work is stated for USUAL_SIZE genes, and falls by a power of the size between these limits. */
enum { USUAL_SIZE = 20, MOST_EFFORT_SIZE = 14, LEAST_EFFORT_SIZE = 400 };
constexpr double DRAWS_POWER = 0.8;

/* L1 and the gap hinge on loud genes, and follow the sketch even where it fits loosely. The other
 * two depend on the bulk of the genes. The concordance is cheap, and gets more plain draws. */
static const struct {
    size_t fewest_draws, enough_hits;
    double most_draws;
    double moves, moves_power; /* as splitting_climb() takes them */
    double loud_power;
    double misfit; /* the share of the variance that the sketch may leave unexplained */
    bool is_heavy;
} TUNING[] = {
    [STATISTIC_L1] = {32, 10, 500, 240, 0.3, 0.55, 0.6, true},
    [STATISTIC_GAP] = {32, 10, 500, 240, 0.3, 0.55, 0.6, true},
    [STATISTIC_SHIFT] = {32, 10, 500, 240, 0.35, 0.2, 0.1},
    [STATISTIC_CONCORDANCE] = {64, 20, 1000, 150, 0, 0.2, 0.1},
};

/* Each further USUAL_DRAWS that the user asks for add as much work again to the tails. */
enum { USUAL_DRAWS = 1000, MOST_EFFORT = 100, MOST_KEPT = 4000 };

/* Refits come from a wider tail of the sketch, so as to take in the sets that it underrates. */
enum { SKETCH_DRAWS = 256, REFITS = 80, WIDENING = 5 };

/* A p below this is checked against sets with a pair of loud genes. */
constexpr double CHECKED_P = 2e-3;
enum { PAIR_DRAWS = 300, DRAWS_PER_PAIR = 4 };

/* Below TRUSTED_P, an estimate is raised by a margin that grows with its depth, and is a bound. */
constexpr double MARGIN_POWER = 0.68;

Tails tails_new(TailPlan plan, size_t largest_set)
{
    const Population *population = plan.population;
    return (Tails){plan, sampler_new(population, largest_set, FIT_QUICK),
                   population->sketch.rests ? sampler_new(population, largest_set, FIT_SKETCHED)
                                            : nullptr};
}

void tails_free(Tails *tails)
{
    sampler_free(tails->exact);
    if (tails->sketch)
        sampler_free(tails->sketch);
}

/* What the tests of one set share. */
typedef struct {
    const Tails *tails;
    const Template *template;
    SetSample plain, sketched; /* the same sets, as far as both go */
    Tests sketched_tests;      /* whose values the latter has */
    GenePair pairs[MOST_PAIRS];
    size_t pair_count;
} SetNull;

/* The test of one statistic. */
typedef struct {
    SetNull *null;
    Statistic statistic;
    double threshold;

    size_t fewest_draws, most_draws, enough_hits; /* plain ones */
    size_t draws, hits;
    double unit, mean, squares; /* as in Welford's method, in units that cannot overflow */
} SetTest;

static double for_size(const SetNull *null, double usual, double power)
{
    size_t size = size_min(size_max(null->template->size, MOST_EFFORT_SIZE), LEAST_EFFORT_SIZE);
    return usual * pow(USUAL_SIZE / (double)size, power);
}

static double effort_of(const SetNull *null)
{
    return (double)size_min(size_max(null->tails->plan.effort / USUAL_DRAWS, 1), MOST_EFFORT);
}

static size_t batches_of(double draws)
{
    return (size_t)ceil(draws / RANDOM_BATCH);
}

static SetTest begin_test(SetNull *null, Statistic statistic, double observed)
{
    const TailPlan *plan = &null->tails->plan;
    double most = for_size(null, TUNING[statistic].most_draws, DRAWS_POWER);
    return (SetTest){null,
                     statistic,
                     null_threshold(observed),
                     plan->draws ? plan->draws : TUNING[statistic].fewest_draws,
                     plan->draws ? plan->draws : RANDOM_BATCH * batches_of(most),
                     plan->draws ? NULL_ENOUGH_HITS : TUNING[statistic].enough_hits,
                     .unit = statistic == STATISTIC_SHIFT ? plan->population->pool->unit : 1};
}

/* The weights stay out of the stream, so that their scale changes nothing. */
static Random stream_of(const SetNull *null, uint64_t purpose)
{
    Text strata = {(const char *)null->template->strata, null->template->size};
    return random_stream(null->tails->plan.seed, hash_more(purpose, strata));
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

static void draw_batch(Sampler *sampler, const Template *template, Random *random, Tests tests,
                       SetSample *sample, size_t at)
{
    GeneBatch *genes = sample->genes + at * template->size;
    for (size_t set = 0; set < RANDOM_BATCH; set++) {
        sampler_pick(sampler, template, random, genes, set);
        sample->weights[at * RANDOM_BATCH + set] = 1;
    }
    sampler_evaluate(sampler, template, genes, 0, tests, sample->values[at]);
}

/* Keeps the first MOST_KEPT. */
static void draw_plainly(SetNull *null, SetTest tests[STATISTICS], Tests open)
{
    Random random = stream_of(null, STATISTICS);
    size_t most = size_max(tests[STATISTIC_L1].most_draws, tests[STATISTIC_CONCORDANCE].most_draws);
    set_sample_resize(&null->plain, size_min(most, MOST_KEPT) / RANDOM_BATCH + 1,
                      null->template->size);
    for (size_t batch = 0; open; batch++) {
        size_t at = size_min(batch, MOST_KEPT / RANDOM_BATCH);
        draw_batch(null->tails->exact, null->template, &random, open, &null->plain, at);
        for (Statistic s = 0; s < STATISTICS; s++)
            for (size_t set = 0; set < RANDOM_BATCH && open & test_of(s); set++)
                if (!tally(&tests[s], null->plain.values[at][s].of[set]))
                    open &= ~test_of(s);
    }
}

/* Makes the plain draws again in the sketch. Returns by how much it overrates the statistic, or NaN
 * if it will not serve. */
static double try_sketch(const SetTest *test)
{
    SetNull *null = test->null;
    Statistic statistic = test->statistic;
    if (!null->tails->sketch || null->template->size < LEAST_SKETCHED)
        return NAN;
    size_t batches = batches_of(SKETCH_DRAWS * effort_of(null));
    Tests tests = test_of(statistic) & FIT_TESTS ? FIT_TESTS : test_of(statistic);
    Random random = stream_of(null, STATISTICS);
    set_sample_resize(&null->sketched, batches, null->template->size);
    for (size_t at = 0; tests & ~null->sketched_tests && at < batches; at++)
        draw_batch(null->tails->sketch, null->template, &random, tests, &null->sketched, at);
    null->sketched_tests |= tests;
    set_sample_sort(&null->sketched, statistic, batches * RANDOM_BATCH);

    size_t count = size_min(null->plain.count, null->sketched.count);
    double mean = 0, mean_square = 0;
    for (size_t at = 0; at < count; at++) {
        double error = set_sample_value(&null->sketched, statistic, at) / test->unit -
                       set_sample_value(&null->plain, statistic, at) / test->unit;
        mean += error / (double)count;
        mean_square += error * error / (double)count;
    }
    double allowed = TUNING[statistic].misfit * test->squares / (double)test->draws;
    return mean_square - mean * mean < allowed ? mean * test->unit : NAN;
}

static double middle_of(const SetSample *sample)
{
    return sample->sorted[sample->count / 2].value;
}

/* `guessed` says whether the last run spared work on a forecast; this one then may not. */
static PValue split(const SetTest *test, const Loud *loud, double overrating, bool *guessed)
{
    const SetNull *null = test->null;
    const Tails *tails = null->tails;
    bool is_sketched = !isnan(overrating);
    double min_p = tails->plan.min_p, effort = effort_of(null);
    double moves =
        effort * for_size(null, TUNING[test->statistic].moves, TUNING[test->statistic].moves_power);
    Splitting run = {is_sketched ? tails->sketch : tails->exact,
                     stream_of(null, 2 * STATISTICS + 2 * test->statistic + !*guessed),
                     {null->template, loud, test->statistic},
                     fmin(min_p, TRUSTED_P * pow(min_p / TRUSTED_P, 1 / MARGIN_POWER)),
                     is_sketched ? &null->sketched : &null->plain,
                     .chance = 1,
                     .may_guess = !*guessed,
                     .is_heavy = TUNING[test->statistic].is_heavy,
                     .swaps = (double)null->template->size / 3};
    PValue found = {};
    if (is_sketched)
        found = splitting_climb(&run, test->threshold + overrating, middle_of(run.last), moves);
    if (is_sketched && !found.is_bound)
        splitting_hand_over(&run, tails->exact, WIDENING * found.p, batches_of(effort * REFITS));
    /* After a hand-over, at most a level or two are left. */
    if (!found.is_bound)
        found = splitting_climb(&run, test->threshold, middle_of(&null->plain),
                                is_sketched ? moves / 4 : moves);
    splitting_free(&run);
    *guessed = run.guessed;
    return found;
}

static PValue chance_by_splitting(const SetTest *test)
{
    Loud loud = loud_new(test->null->tails->plan.population, test->null->template,
                         TUNING[test->statistic].loud_power);
    double overrating = try_sketch(test);
    bool guessed = false;
    PValue found = split(test, &loud, overrating, &guessed);
    if (guessed && found.p > 2 * DEEP_P)
        found = split(test, &loud, overrating, &guessed);
    loud_free(&loud);
    return found;
}

/* Chains cannot find a pair of genes that is extreme only together, since nothing leads up to it.
 * This is about the least that such pairs give, as the largest weight counts only half. */
static double chance_by_pairs(const SetTest *test)
{
    SetNull *null = test->null;
    const Template *template = null->template;
    if (!null->pair_count)
        null->pair_count = loud_pairs(null->tails->plan.population, template, null->pairs);
    size_t draws =
        RANDOM_BATCH * batches_of(effort_of(null) * for_size(null, PAIR_DRAWS, DRAWS_POWER));
    size_t each = size_max(DRAWS_PER_PAIR, draws / size_max(null->pair_count, 1));
    Random random = stream_of(null, STATISTICS + 1);
    GeneBatch *genes = NEW(GeneBatch, template->size);
    double sum = 0, largest = 0, weights[RANDOM_BATCH];
    for (size_t draw = 0; draw < size_min(draws, each * null->pair_count);) {
        BatchValues values[STATISTICS];
        for (size_t set = 0; set < RANDOM_BATCH; set++, draw++) {
            size_t pair = size_min(draw / each, null->pair_count - 1);
            bool is_first = sampler_pick_with(null->tails->exact, template, &random, null->pairs,
                                              pair, genes, set);
            weights[set] = is_first && pair == draw / each ? null->pairs[pair].chance : 0;
        }
        sampler_evaluate(null->tails->exact, template, genes, 0, test_of(test->statistic), values);
        for (size_t set = 0; set < RANDOM_BATCH; set++) {
            double weight = values[test->statistic].of[set] >= test->threshold ? weights[set] : 0;
            sum += weight;
            largest = fmax(largest, weight);
        }
    }
    free(genes);
    return (sum - largest / 2) / (double)each;
}

/* The chance of one particular set, which the observed one is. */
static double least_chance(const Population *population, const Template *template)
{
    double chance = 1;
    for (size_t i = 0, drawn = 0, alike = 0; i < template->size; i++) {
        drawn = i && template->strata[i] == template->strata[i - 1] ? drawn + 1 : 0;
        alike = drawn && template->factors[i] == template->factors[i - 1] ? alike + 1 : 1;
        chance *= (double)alike / (double)(population_in(population, template->strata[i]) - drawn);
    }
    return chance;
}

static PValue estimate(const SetTest *test)
{
    const TailPlan *plan = &test->null->tails->plan;
    const Template *template = test->null->template;
    double hits = (double)test->hits, draws = (double)test->draws;
    if (test->draws > test->fewest_draws && test->hits == test->enough_hits)
        return (PValue){hits / draws};
    if (test->hits >= test->enough_hits || plan->min_p == 0)
        return (PValue){(1 + hits) / (1 + draws), hits == 0};
    PValue found = chance_by_splitting(test);
    if (found.p < CHECKED_P)
        found.p = fmax(found.p, chance_by_pairs(test));
    if (found.p < TRUSTED_P)
        found = (PValue){TRUSTED_P * pow(found.p / TRUSTED_P, MARGIN_POWER), true};
    found.p = fmax(found.p, least_chance(plan->population, template));
    return found.p <= plan->min_p ? (PValue){plan->min_p, true} : found;
}

void tails_test(const Tails *tails, const Template *template, const double observed[STATISTICS],
                Verdict *verdict)
{
    SetNull null = {tails, template};
    SetTest tests[STATISTICS];
    Tests wanted = 0;
    for (Statistic s = 0; s < STATISTICS; s++) {
        tests[s] = begin_test(&null, s, observed[s]);
        wanted |= isnan(observed[s]) ? 0 : test_of(s);
    }
    draw_plainly(&null, tests, wanted);
    for (const SetTest *test = tests; test < tests + STATISTICS; test++) {
        Statistic s = test->statistic;
        if (test->draws == 0)
            continue;
        set_sample_sort(&null.plain, s, size_min(test->draws, MOST_KEPT));
        for (size_t q = 0; q < QUANTILES; q++)
            verdict->quantiles[q][s] =
                null.plain.sorted[null_quantile_rank(q, null.plain.count)].value;
        verdict->z[s] = null_z(observed[s] / test->unit, test->mean,
                               sqrt(test->squares / (double)(test->draws - 1)));
        verdict->p[s] = estimate(test);
    }
    set_sample_free(&null.plain);
    set_sample_free(&null.sketched);
}
