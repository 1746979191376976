/* The sampler and the tails, against counting and closed forms. */
#include "roma/tail.h"

#include "check.h"

#include "roma/level.h"

#include <gsl/gsl_cdf.h>
#include <stdio.h>

enum { GENES = 800, SAMPLES = 6 };

/* Gene i is (-1)^i (1 + spread i / GENES) times one pattern, about a mean that cycles. */
static Pool make_pool(double spread, double noise)
{
    Matrix matrix = {"test", .values = NEW(double, (GENES * (size_t)SAMPLES)), .rows = GENES,
                     .columns = SAMPLES};
    Random random = random_stream(1, 0);
    char name[32];
    for (size_t i = 0; i < GENES; i++) {
        snprintf(name, sizeof name, "g%04zu", i);
        names_add(&matrix.ids, text_of(name));
        if (i < SAMPLES)
            names_add(&matrix.samples, text_of(name));
        for (size_t j = 0; j < SAMPLES; j++)
            matrix_row(&matrix, i)[j] = (double)(i % 7) + noise * random_normal(&random) +
                                        ((i + j) % 2 ? -1 : 1) * (1 + spread * (double)i / GENES);
    }
    return pool_of(matrix, false);
}

TEST(a_token_holds_the_strata_of_the_members)
{
    Pool pool = make_pool(5, 0.1);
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

/* Without matching, the population's genes are the pool's rows, and the last are the loudest. */
TEST(weights_undo_the_preference_for_loud_genes)
{
    enum { SIZE = 10, MOVES = 15000 };
    Pool pool = make_pool(5, 0);
    Population population = population_new(&pool, (FitRule){}, nullptr, MATCH_NONE, ALL_TESTS);
    Sampler *sampler = sampler_new(&population, SIZE, false);
    Template template = template_new(SIZE, nullptr, nullptr);
    Loud loud = loud_new(&population, &template);
    Random random = random_stream(2, 0);
    GeneBatch genes[SIZE];
    Chains chains = {&template, &loud, STATISTIC_CONCORDANCE, -INFINITY, genes};
    for (size_t set = 0; set < RANDOM_BATCH; set++) {
        sampler_pick(sampler, &template, &random, genes, set);
        chains.preferences.of[set] = loud_preference(&loud, genes, SIZE, set);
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
    loud_free(&loud);
    template_free(&template);
    sampler_free(sampler);
    population_free(&population);
    pool_free(&pool);
}

/* The pairs among the eight loudest genes are all listed. */
TEST(weights_undo_the_choice_of_a_pair)
{
    enum { SIZE = 60, DRAWS = 20000 };
    Pool pool = make_pool(5, 0);
    Population population = population_new(&pool, (FitRule){}, nullptr, MATCH_NONE, ALL_TESTS);
    Sampler *sampler = sampler_new(&population, SIZE, false);
    Template template = template_new(SIZE, nullptr, nullptr);
    Loud loud = loud_new(&population, &template);
    loud_rank_pairs(&loud, &population, &template);
    Random random = random_stream(4, 0);
    GeneBatch genes[SIZE];
    double found = 0;
    for (size_t draw = 0; draw < DRAWS; draw++) {
        double share = 0;
        const GenePair *pair = loud_pair_at(&loud, random_uniform(&random), &share);
        bool is_best = sampler_pick_with(sampler, &template, &random, &loud, pair, genes, 0);
        size_t held = 0;
        for (size_t i = 0; i < SIZE; i++)
            held += genes[i].of[0] >= GENES - 8;
        found += is_best && held >= 2 ? pair->chance / share / DRAWS : 0;
    }
    assert_near(found / gsl_cdf_hypergeometric_Q(1, 8, GENES - 8, SIZE), 1, 0.05);
    loud_free(&loud);
    template_free(&template);
    sampler_free(sampler);
    population_free(&population);
    pool_free(&pool);
}

TEST(a_chains_concordance_is_that_of_its_genes)
{
    enum { SIZE = 30 };
    Pool pool = make_pool(5, 1);
    Population population = population_new(&pool, (FitRule){}, nullptr, MATCH_NONE, ALL_TESTS);
    Sampler *sampler = sampler_new(&population, SIZE, false);
    Random random = random_stream(3, 0);
    double weights[SIZE], scratch[SAMPLES];
    for (size_t i = 0; i < SIZE; i++)
        weights[i] = random_normal(&random);
    Template template = template_new(SIZE, nullptr, weights);
    Loud loud = loud_new(&population, &template);
    Weight written[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        written[i] = (Weight){template.signs[i] * template.magnitudes[i]};
    GeneBatch batch[SIZE];
    Chains chains = {&template, &loud, STATISTIC_CONCORDANCE, -INFINITY, batch};
    for (size_t set = 0; set < RANDOM_BATCH; set++)
        sampler_pick(sampler, &template, &random, batch, set);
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
            assert_near(chains.values.of[set], level_concordance(&pool, &held, weights, scratch),
                        2e-5);
        }
    }
    assert_in_range(moved, SIZE * RANDOM_BATCH / 4, SIZE * RANDOM_BATCH * 9 / 10);
    loud_free(&loud);
    template_free(&template);
    sampler_free(sampler);
    population_free(&population);
    pool_free(&pool);
}

/* With rows of v and -v alone, k genes of one kind give the concordance ((2k - n)^2 / n - 1) / (n -
 * 1), and k is hypergeometric. */
TEST(tails_meet_a_closed_form)
{
    enum { SIZE = 24, SEEDS = 20 };
    Pool pool = make_pool(0, 0.02);
    Population population = population_new(&pool, (FitRule){}, nullptr, MATCH_NONE, ALL_TESTS);
    Sampler *sampler = sampler_new(&population, SIZE, false);
    Template template = template_new(SIZE, nullptr, nullptr);
    for (unsigned k = 16; k <= 23; k++) {
        double wanted = 2 * gsl_cdf_hypergeometric_Q(k - 1, GENES / 2, GENES / 2, SIZE), near = 0;
        double observed[] = {NAN, NAN, NAN, (pow(2 * k - 1 - SIZE, 2) / SIZE - 1) / (SIZE - 1)};
        for (size_t seed = 0; seed < SEEDS; seed++) {
            Verdict verdict = verdict_unknown();
            tail_test(&(TailPlan){&population, seed, .min_p = 1e-8}, sampler, &template, observed,
                      &verdict);
            PValue got = verdict.p[STATISTIC_CONCORDANCE];
            near +=
                got.p > wanted / (wanted > 1e-4 ? 2 : 3) && (got.p < 2 * wanted || got.is_bound);
        }
        assert_true(near >= 0.8 * SEEDS);
    }
    template_free(&template);
    sampler_free(sampler);
    population_free(&population);
    pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_token_holds_the_strata_of_the_members),
        cmocka_unit_test(weights_undo_the_preference_for_loud_genes),
        cmocka_unit_test(weights_undo_the_choice_of_a_pair),
        cmocka_unit_test(a_chains_concordance_is_that_of_its_genes),
        cmocka_unit_test(tails_meet_a_closed_form),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
