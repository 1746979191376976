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
        Buffer counts = {0};
        for (size_t i = 0; i < size; i++)
            genes[i] = (uint32_t)((size + 37 * i) % GENES);
        strata_add_counts(&counts, &strata, &(GeneSet){.size = size, genes});
        for (MatchRule match = MATCH_MEAN; match <= MATCH_BOTH; match++) {
            uint8_t parsed[GENES];
            int left[STRATA_JOINT] = {0};
            assert_true(strata_parse_counts(buffer_text(&counts), match, size, parsed));
            for (size_t i = 0; i < size; i++) {
                left[parsed[i]]++;
                left[strata_of_row(&strata, match, genes[i])]--;
            }
            assert_memory_equal(left, (int[STRATA_JOINT]){0}, sizeof left);
            assert_false(strata_parse_counts(buffer_text(&counts), match, size - 1, parsed));
        }
        buffer_free(&counts);
    }
    strata_free(&strata);
    pool_free(&pool);
}

/* Without matching, the population's genes are the pool's rows, and the last are the loudest. */
TEST(weights_undo_the_preference_for_rare_genes)
{
    enum { SIZE = 10, DRAWS = 200000 };
    Pool pool = make_pool(5, 0);
    Population population = population_new(&pool, (FitRule){0}, NULL, MATCH_NONE);
    Sampler *sampler = sampler_new(&population, SIZE);
    Template template = template_new(SIZE, NULL, NULL);
    Random random = random_stream(2, 0);
    uint32_t walker[SIZE], pair[SIZE];
    double total = 0, by_chain = 0, by_pairs = 0;
    sampler_prefer_rare(sampler, &template);
    sampler_pick(sampler, &template, &random, walker);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        sampler_swap(sampler, &template, &random, SIZE, walker);
        double chain_weight = 1 / sampler_preference(sampler, walker, SIZE);
        double pair_weight = sampler_pick_rare_pair(sampler, &template, &random, pair);
        size_t in_walker = 0, in_pair = 0;
        for (size_t i = 0; i < SIZE; i++) {
            in_walker += walker[i] >= GENES - 20;
            in_pair += pair[i] >= GENES - 20;
        }
        total += chain_weight;
        by_chain += in_walker >= 2 ? chain_weight : 0;
        by_pairs += in_pair >= 2 ? pair_weight : 0;
    }
    double wanted = gsl_cdf_hypergeometric_Q(1, 20, GENES - 20, SIZE);
    assert_near(by_chain / total / wanted, 1, 0.05);
    assert_near(by_pairs / DRAWS / wanted, 1, 0.05);
    template_free(&template);
    sampler_free(sampler);
    population_free(&population);
    pool_free(&pool);
}

TEST(a_chains_concordance_is_that_of_its_genes)
{
    enum { SIZE = 30 };
    Pool pool = make_pool(5, 1);
    Population population = population_new(&pool, (FitRule){0}, NULL, MATCH_NONE);
    Sampler *sampler = sampler_new(&population, SIZE);
    Random random = random_stream(3, 0);
    double weights[SIZE], values[STATISTICS], scratch[SAMPLES];
    for (size_t i = 0; i < SIZE; i++)
        weights[i] = random_normal(&random);
    Template template = template_new(SIZE, NULL, weights);
    Weight written[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        written[i] = (Weight){template.signs[i] * template.magnitudes[i]};
    uint32_t genes[SIZE];
    sampler_prefer_rare(sampler, &template);
    sampler_pick(sampler, &template, &random, genes);
    for (size_t move = 0; move < 50; move++) {
        sampler_swap(sampler, &template, &random, move, genes);
        sampler_evaluate(sampler, &template, genes, test_of(STATISTIC_CONCORDANCE), values);
        assert_near(
            values[STATISTIC_CONCORDANCE],
            level_concordance(&pool, &(GeneSet){.size = SIZE, genes, written}, weights, scratch),
            1e-5);
    }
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
    Population population = population_new(&pool, (FitRule){0}, NULL, MATCH_NONE);
    Sampler *sampler = sampler_new(&population, SIZE);
    Template template = template_new(SIZE, NULL, NULL);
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
        cmocka_unit_test(weights_undo_the_preference_for_rare_genes),
        cmocka_unit_test(a_chains_concordance_is_that_of_its_genes),
        cmocka_unit_test(tails_meet_a_closed_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
