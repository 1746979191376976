/* The sampler and the tails, against counting and closed forms. */
#include "roma/tail.h"

#include "check.h"

#include "roma/level.h"

#include <gsl/gsl_cdf.h>
#include <stdio.h>

enum { GENES = 800, SAMPLES = 6, MANY_SAMPLES = 100 };

/* Gene i is (-1)^i (1 + spread i / GENES) times one pattern, about a mean that cycles. */
static Matrix make_matrix(size_t samples, double spread, double noise)
{
    Matrix matrix = {"test", .values = NEW(double, (GENES * samples)), .rows = GENES,
                     .columns = samples};
    Random random = random_stream(1, 0);
    char name[32];
    for (size_t i = 0; i < GENES; i++) {
        snprintf(name, sizeof name, "g%04zu", i);
        names_add(&matrix.ids, text_of(name));
        if (i < samples)
            names_add(&matrix.samples, text_of(name));
        for (size_t j = 0; j < samples; j++)
            matrix_row(&matrix, i)[j] = (double)(i % 7) + noise * random_normal(&random) +
                                        ((i + j) % 2 ? -1 : 1) * (1 + spread * (double)i / GENES);
    }
    return matrix;
}

static Pool make_pool(size_t samples, double spread, double noise)
{
    return pool_of(make_matrix(samples, spread, noise), false);
}

TEST(a_token_holds_the_strata_of_the_members)
{
    Pool pool = make_pool(SAMPLES, 5, 0.1);
    Strata strata = strata_new(&pool);
    uint32_t genes[GENES];
    for (size_t size = 3; size <= GENES; size = 3 * size - 1) {
        Buffer counts = {};
        for (size_t i = 0; i < size; i++)
            genes[i] = (uint32_t)((size + 37 * i) % GENES);
        strata_add_counts(&counts, &strata, &(GeneSet){.size = size, genes});
        for (MatchRule match = MATCH_MEAN; match <= MATCH_BOTH; match++) {
            uint8_t parsed[GENES];
            int left[STRATA_JOINT] = {};
            assert_true(strata_parse_counts(buffer_text(&counts), match, size, parsed));
            for (size_t i = 0; i < size; i++) {
                left[parsed[i]]++;
                left[strata_of_row(&strata, match, genes[i])]--;
            }
            assert_memory_equal(left, (int[STRATA_JOINT]){}, sizeof left);
            assert_false(strata_parse_counts(buffer_text(&counts), match, size - 1, parsed));
        }
        buffer_free(&counts);
    }
    strata_free(&strata);
    pool_free(&pool);
}

/* Unmatched draws of one template. The population's genes are then the pool's rows. */
typedef struct {
    Pool pool;
    Population population;
    Template template;
    Loud loud;
    Tails tails;
} Fixture;

static Fixture *fixture_new(Pool pool, FitRule rule, size_t size, const double *weights)
{
    Fixture *made = NEW(Fixture, 1);
    made->pool = pool;
    made->population = population_new(&made->pool, rule, nullptr, MATCH_NONE, ALL_TESTS);
    population_prepare_tails(&made->population, size);
    made->template = template_new(size, nullptr, weights);
    made->loud = loud_new(&made->population, &made->template, 0.55);
    made->tails = tails_new((TailPlan){&made->population, .min_p = 1e-8}, size);
    return made;
}

static void fixture_free(Fixture *made)
{
    tails_free(&made->tails);
    loud_free(&made->loud);
    template_free(&made->template);
    population_free(&made->population);
    pool_free(&made->pool);
    free(made);
}

/* The last genes are the loudest. */
TEST(weights_undo_the_preference_for_loud_genes)
{
    enum { SIZE = 10, MOVES = 15000 };
    Fixture *made = fixture_new(make_pool(SAMPLES, 5, 0), (FitRule){}, SIZE, nullptr);
    Sampler *sampler = made->tails.exact;
    Random random = random_stream(2, 0);
    GeneBatch genes[SIZE];
    Chains chains = {&made->template, &made->loud, STATISTIC_CONCORDANCE, -INFINITY, genes};
    for (size_t set = 0; set < RANDOM_BATCH; set++) {
        sampler_pick(sampler, &made->template, &random, genes, set);
        chains.preferences.of[set] = loud_preference(&made->loud, genes, SIZE, set);
    }
    sampler_start(sampler, &chains);
    double total = 0, found = 0;
    for (size_t move = 0; move < MOVES; move++) {
        sampler_move(sampler, &chains, &random, SIZE);
        for (size_t set = 0; set < RANDOM_BATCH; set++) {
            size_t held = 0;
            for (size_t i = 0; i < SIZE; i++)
                held += genes[i].of[set] >= GENES - 20;
            total += 1 / chains.preferences.of[set];
            found += held >= 2 ? 1 / chains.preferences.of[set] : 0;
        }
    }
    assert_near(found / total / gsl_cdf_hypergeometric_Q(1, 20, GENES - 20, SIZE), 1, 0.05);
    fixture_free(made);
}

/* The pairs among the eight loudest genes are all listed. */
TEST(weights_undo_the_choice_of_a_pair)
{
    enum { SIZE = 30, EACH = 200 };
    Fixture *made = fixture_new(make_pool(SAMPLES, 5, 0), (FitRule){}, SIZE, nullptr);
    GenePair pairs[MOST_PAIRS];
    size_t count = loud_pairs(&made->population, &made->template, pairs);
    Random random = random_stream(4, 0);
    GeneBatch genes[SIZE];
    double found = 0;
    for (size_t draw = 0; draw < count * EACH; draw++) {
        size_t pair = draw / EACH, held = 0;
        bool is_first =
            sampler_pick_with(made->tails.exact, &made->template, &random, pairs, pair, genes, 0);
        for (size_t i = 0; i < SIZE; i++)
            held += genes[i].of[0] >= GENES - 8;
        found += is_first && held >= 2 ? pairs[pair].chance / EACH : 0;
    }
    assert_near(found / gsl_cdf_hypergeometric_Q(1, 8, GENES - 8, SIZE), 1, 0.05);
    fixture_free(made);
}

/* Hundreds of other pairs agree better, but only these can hide each other from outlier removal. */
TEST(the_loudest_pair_comes_first_though_unrelated)
{
    static const double ROWS[2][SAMPLES] = {{20, 20, -20, -20, 0, 0}, {6, 6, 6, 6, -12, -12}};
    Matrix matrix = make_matrix(SAMPLES, 5, 0);
    memcpy(matrix.values, ROWS, sizeof ROWS);
    Fixture *made = fixture_new(pool_of(matrix, false), (FitRule){}, 30, nullptr);
    GenePair pairs[MOST_PAIRS];
    loud_pairs(&made->population, &made->template, pairs);
    assert_int_equal(pairs->genes[0] + pairs->genes[1], 1);
    assert_near(pairs->chance * GENES * (GENES - 1), 30 * 29, 1e-12);
    fixture_free(made);
}

TEST(a_chains_concordance_is_that_of_its_genes)
{
    enum { SIZE = 30 };
    Random random = random_stream(3, 0);
    double weights[SIZE], scratch[SAMPLES];
    for (size_t i = 0; i < SIZE; i++)
        weights[i] = random_normal(&random);
    Fixture *made = fixture_new(make_pool(SAMPLES, 5, 1), (FitRule){}, SIZE, weights);
    Sampler *sampler = made->tails.exact;
    Weight written[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        written[i] = (Weight){made->template.signs[i] * made->template.magnitudes[i]};
    GeneBatch batch[SIZE];
    Chains chains = {&made->template, &made->loud, STATISTIC_CONCORDANCE, -INFINITY, batch};
    for (size_t set = 0; set < RANDOM_BATCH; set++)
        sampler_pick(sampler, &made->template, &random, batch, set);
    sampler_start(sampler, &chains);
    size_t moved = 0;
    for (size_t move = 0; move < SIZE; move++) {
        moved += sampler_move(sampler, &chains, &random, move + 1);
        chains.level = -0.02;
        for (size_t set = 0; set < RANDOM_BATCH; set++) {
            uint32_t genes[SIZE];
            for (size_t i = 0; i < SIZE; i++)
                genes[i] = batch[i].of[set];
            GeneSet held = {.size = SIZE, genes, written};
            assert_near(chains.values.of[set],
                        level_concordance(&made->pool, &held, weights, scratch), 2e-5);
        }
    }
    assert_in_range(moved, SIZE * RANDOM_BATCH / 4, SIZE * RANDOM_BATCH * 9 / 10);
    fixture_free(made);
}

/* With rows of v and -v alone, k genes of one kind give the concordance
 * ((2k - n)^2 / n - 1) / (n - 1), and k is hypergeometric. */
static void check_closed_form(size_t samples, unsigned size, unsigned first, unsigned last,
                              unsigned step)
{
    enum { SEEDS = 20 };
    Fixture *made = fixture_new(make_pool(samples, 0, 0.02), (FitRule){}, size, nullptr);
    assert_true(!made->tails.sketch == (samples == SAMPLES));
    for (unsigned k = first; k <= last; k += step) {
        double wanted = 2 * gsl_cdf_hypergeometric_Q(k - 1, GENES / 2, GENES / 2, size), near = 0;
        double observed[] = {NAN, NAN, NAN, (pow(2 * k - 1 - size, 2) / size - 1) / (size - 1)};
        for (size_t seed = 0; seed < SEEDS; seed++) {
            Verdict verdict = verdict_unknown();
            made->tails.plan.seed = seed;
            tails_test(&made->tails, &made->template, observed, &verdict);
            PValue got = verdict.p[STATISTIC_CONCORDANCE];
            near +=
                got.p > wanted / (wanted > 1e-4 ? 2 : 3) && (got.p < 2 * wanted || got.is_bound);
        }
        assert_true(near >= 0.8 * SEEDS);
    }
    fixture_free(made);
}

TEST(tails_meet_a_closed_form)
{
    check_closed_form(SAMPLES, 24, 16, 23, 1);
}

TEST(tails_by_way_of_the_sketch_meet_a_closed_form)
{
    check_closed_form(MANY_SAMPLES, 100, 63, 75, 3);
}

/* One factor and independent noise are all but a factor model. */
TEST(the_sketch_of_a_factor_model_gives_the_true_statistics)
{
    enum { SIZE = 60 };
    Fixture *made =
        fixture_new(make_pool(MANY_SAMPLES, 2, 2), (FitRule){.z_max = 3}, SIZE, nullptr);
    Random random = random_stream(5, 0);
    GeneBatch genes[SIZE];
    BatchValues exact[STATISTICS], rough[STATISTICS];
    for (size_t set = 0; set < RANDOM_BATCH; set++)
        sampler_pick(made->tails.exact, &made->template, &random, genes, set);
    sampler_evaluate(made->tails.exact, &made->template, genes, 0, ALL_TESTS, exact);
    sampler_evaluate(made->tails.sketch, &made->template, genes, 0, ALL_TESTS, rough);
    for (size_t set = 0; set < RANDOM_BATCH; set++) {
        assert_near(rough[STATISTIC_L1].of[set], exact[STATISTIC_L1].of[set], 0.01);
        assert_near(rough[STATISTIC_CONCORDANCE].of[set], exact[STATISTIC_CONCORDANCE].of[set],
                    0.005);
    }
    fixture_free(made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_token_holds_the_strata_of_the_members),
        cmocka_unit_test(weights_undo_the_preference_for_loud_genes),
        cmocka_unit_test(weights_undo_the_choice_of_a_pair),
        cmocka_unit_test(the_loudest_pair_comes_first_though_unrelated),
        cmocka_unit_test(a_chains_concordance_is_that_of_its_genes),
        cmocka_unit_test(tails_meet_a_closed_form),
        cmocka_unit_test(tails_by_way_of_the_sketch_meet_a_closed_form),
        cmocka_unit_test(the_sketch_of_a_factor_model_gives_the_true_statistics),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
