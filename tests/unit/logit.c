#include "mdgsa/logit.h"

#include "base/memory.h"
#include "check.h"
#include "stats/blas.h"

enum { GENES = 6000, SETS = 60 };

constexpr double COEFFICIENT_TOLERANCE = 1e-6;
constexpr double STATISTIC_TOLERANCE = 1e-5;
constexpr double ROUGH_TOLERANCE = 1e-2;

/* A 2 x 2 table has a log odds ratio, its error and the G statistic in closed form. */
TEST(a_yes_or_no_column_gives_the_odds_ratio)
{
    const double cells[4] = {30, 10, 970, 4990}; /* members high and low, then other genes */
    double *x = NEW(double, GENES), g = 0, variance = 0;
    uint32_t genes[40];
    for (uint32_t i = 0; i < GENES; i++)
        x[i] = i < 1000;
    for (uint32_t i = 0; i < COUNT_OF(genes); i++)
        genes[i] = 970 + i;
    for (int i = 0; i < 4; i++) {
        double expected = (cells[i] + cells[i ^ 1]) * (cells[i] + cells[i ^ 2]) / GENES;
        g += 2 * cells[i] * log(cells[i] / expected);
        variance += 1 / cells[i];
    }
    LogitModels model = logit_models_new((Formula){1}, x, GENES);
    SetResult *result = logit_fit_sets(&model, TEST_LR, FIT_PRECISELY,
                                       &(SignedSet){genes, nullptr, COUNT_OF(genes)}, 1);
    assert_near(result->intercept, log(cells[1] / cells[3]), COEFFICIENT_TOLERANCE);
    assert_near(result->terms->coefficient, log(cells[0] * cells[3] / cells[1] / cells[2]),
                COEFFICIENT_TOLERANCE);
    assert_near(result->terms->error, sqrt(variance), COEFFICIENT_TOLERANCE);
    assert_near(result->terms->z, sqrt(g), STATISTIC_TOLERANCE);
    free(result);
    logit_models_free(&model);
    free(x);
}

typedef enum { NORMAL, HEAVY_TAILED, SKEWED, FAR_FROM_ZERO, KINDS } Kind;

static double distort(double z, Kind kind)
{
    return kind == NORMAL         ? z
           : kind == HEAVY_TAILED ? sinh(1.5 * z)
           : kind == SKEWED       ? exp(z)
                                  : 50 + z;
}

/* Members are drawn from a logistic model with effects from none to very strong. */
static SignedSet plant_set(const double *x, const double *y, Random *random, Arena *arena)
{
    uint32_t *genes = arena_new(arena, GENES * sizeof *genes);
    SignedSet set = {genes};
    double strength = pow(random_uniform(random), 2), base = -6 + 3 * random_uniform(random);
    double a = strength * random_normal(random), b = strength * random_normal(random);
    double g = strength * random_normal(random) / 2;
    for (uint32_t i = 0; i < GENES; i++)
        if (i < 3 ||
            random_uniform(random) < 1 / (1 + exp(-base - a * x[i] - (b + g * x[i]) * y[i])))
            genes[set.size++] = i;
    return set;
}

static void compare_with_every_gene(const LogitModels *models, const SignedSet *sets)
{
    LogitModels exact = *models;
    for (size_t i = 0; i <= models->full.measurements; i++) {
        LogitModel *model = i ? &exact.singles[i - 1] : &exact.full;
        assert_true(model->rule_count > 2);
        model->rules[0] = model->rules[model->rule_count - 1];
        model->rule_count = 1;
    }
    SetResult *got = logit_fit_sets(models, TEST_LR, FIT_PRECISELY, sets, SETS);
    SetResult *wanted = logit_fit_sets(&exact, TEST_LR, FIT_PRECISELY, sets, SETS);
    SetResult *rough = logit_fit_sets(models, TEST_LR, FIT_ROUGHLY, sets, SETS);
    for (size_t s = 0; s < SETS; s++) {
        assert_int_equal(got[s].status, FIT_OK);
        for (size_t t = 0; t < models->joint; t++) {
            const TermResult *a = &got[s].terms[t], *b = &wanted[s].terms[t];
            assert_near(a->coefficient, b->coefficient, COEFFICIENT_TOLERANCE);
            assert_near(a->error, b->error, COEFFICIENT_TOLERANCE);
            assert_near(a->z, b->z, STATISTIC_TOLERANCE);
            assert_near(pow(rough[s].terms[t].z, 2), b->z * b->z, ROUGH_TOLERANCE);
        }
    }
    free(rough);
    free(got);
    free(wanted);
}

TEST(compressed_sums_give_the_fits_of_the_whole_sums)
{
    Random random = random_stream(3, 0);
    double *normal = NEW(double, 2 * GENES), *values = NEW(double, 2 * GENES);
    for (Kind kind = 0; kind < KINDS; kind++) {
        for (size_t i = 0; i < GENES; i++) {
            values[i] = distort(normal[i] = random_normal(&random), kind);
            normal[GENES + i] = 0.6 * normal[i] + 0.8 * random_normal(&random);
            values[GENES + i] = distort(normal[GENES + i], kind);
        }
        Arena arena = {};
        SignedSet sets[SETS];
        for (size_t s = 0; s < SETS; s++)
            sets[s] = plant_set(normal, normal + GENES, &random, &arena);
        LogitModels model = logit_models_new((Formula){2}, values, GENES);
        compare_with_every_gene(&model, sets);
        logit_models_free(&model);
        arena_free(&arena);
    }
    free(normal);
    free(values);
}

TEST(so_do_those_of_three_correlated_measurements_with_signed_members)
{
    Random random = random_stream(4, 0);
    double *values = NEW(double, 3 * GENES);
    float *signs = NEW(float, GENES);
    for (size_t i = 0; i < GENES; i++) {
        double shared = random_normal(&random);
        for (size_t v = 0; v < 3; v++)
            values[v * GENES + i] = shared + 0.6 * random_normal(&random);
        signs[i] = i % 4 ? 1 : -1;
    }
    Arena arena = {};
    SignedSet sets[SETS];
    for (size_t s = 0; s < SETS; s++) {
        do
            sets[s] = plant_set(values, values + GENES, &random, &arena);
        while (sets[s].size < 15);
        sets[s].signs = s % 2 ? signs : nullptr;
    }
    LogitModels models = logit_models_new((Formula){3}, values, GENES);
    compare_with_every_gene(&models, sets);
    logit_models_free(&models);
    arena_free(&arena);
    free(signs);
    free(values);
}

/* The members are among the outermost genes, which even a coarse rule holds exactly. */
TEST(the_few_highest_genes_are_separated_from_many_others)
{
    Random random = random_stream(5, 0);
    double *x = NEW(double, 2 * GENES);
    uint32_t genes[10];
    for (uint32_t i = 0; i < 2 * GENES; i++)
        x[i] = random_normal(&random);
    for (uint32_t i = 0; i < COUNT_OF(genes); i++)
        x[genes[i] = i] = 5 + 0.1 * i;
    for (size_t measurements = 1; measurements <= 2; measurements++) {
        LogitModels models = logit_models_new((Formula){measurements}, x, GENES);
        SetResult *result = logit_fit_sets(&models, TEST_LR, FIT_PRECISELY,
                                           &(SignedSet){genes, nullptr, COUNT_OF(genes)}, 1);
        assert_int_equal(result->status, FIT_SEPARATED);
        free(result);
        logit_models_free(&models);
    }
    free(x);
}

int main(void)
{
    blas_prepare();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_yes_or_no_column_gives_the_odds_ratio),
        cmocka_unit_test(compressed_sums_give_the_fits_of_the_whole_sums),
        cmocka_unit_test(so_do_those_of_three_correlated_measurements_with_signed_members),
        cmocka_unit_test(the_few_highest_genes_are_separated_from_many_others),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
