/* Matrices of known rank and noise are the reference. */
#include "stats/impute.h"

#include "check.h"

typedef struct {
    size_t rows, columns, rank;
    double missing, noise, scale;
} Shape;

typedef struct {
    double error; /* root mean square over the hidden cells, over the scale */
    Imputed imputed;
} Trial;

static double *normal_values(Random *random, size_t count)
{
    double *values = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = random_normal(random);
    return values;
}

static Trial hide_and_impute(Shape shape, size_t rank)
{
    Random random = random_stream(1, shape.rows);
    size_t cells = shape.rows * shape.columns;
    double *scores = normal_values(&random, shape.rows * shape.rank);
    double *loadings = normal_values(&random, shape.columns * shape.rank);
    double *truth = normal_values(&random, cells), *values = NEW(double, cells);
    uint64_t *keys = NEW(uint64_t, shape.rows + shape.columns);
    for (size_t i = 0; i < shape.rows + shape.columns; i++)
        keys[i] = hash_mix(i + 1);
    for (size_t cell = 0; cell < cells; cell++) {
        size_t i = cell / shape.columns, j = cell % shape.columns;
        double value = (double)(i % 7) + shape.noise * truth[cell];
        for (size_t k = 0; k < shape.rank; k++)
            value += scores[i * shape.rank + k] * loadings[j * shape.rank + k];
        /* A run of cells is spared, so that every row determines its scores. */
        bool spared = (i + j) % shape.columns <= shape.rank;
        truth[cell] = value;
        values[cell] =
            !spared && random_uniform(&random) < shape.missing ? NAN : value * shape.scale;
    }

    Imputed imputed = impute_matrix(
        &(ImputeJob){values, shape.rows, shape.columns, rank, keys, keys + shape.rows, 1});
    double squares = 0;
    size_t count = 0;
    for (size_t cell = 0; cell < cells; cell++)
        if (isnan(values[cell]))
            squares += pow(imputed.fills[count++] / shape.scale - truth[cell], 2);
    assert_true(imputed.settled);
    free(imputed.fills);
    free(scores);
    free(loadings);
    free(truth);
    free(values);
    free(keys);
    return (Trial){sqrt(squares / (double)count), imputed};
}

TEST(exact_ranks_are_recovered_at_any_shape_and_scale)
{
    const Shape shapes[] = {
        {300, 30, 3, 0.1, 0, 1},      {300, 30, 3, 0.5, 0, 1}, {100, 20, 2, 0.1, 0, 1e150},
        {100, 20, 2, 0.1, 0, 1e-150}, {200, 3, 1, 0.2, 0, 1},  {25, 400, 3, 0.1, 0, 1},
        {400, 60, 12, 0.2, 0, 1},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        assert_near(hide_and_impute(shapes[i], shapes[i].rank).error, 0, 1e-5);
        assert_near(hide_and_impute(shapes[i], shapes[i].rank + 4).error, 0, 1e-5);
        assert_near(hide_and_impute(shapes[i], IMPUTE_AUTO).error, 0, 1e-5);
    }
}

TEST(the_chosen_rank_reaches_the_noise_and_says_so)
{
    Trial trial = hide_and_impute((Shape){600, 80, 4, 0.1, 0.5, 1e3}, IMPUTE_AUTO);
    assert_in_range(trial.imputed.rank, 4, 6);
    assert_near(trial.error, 0.5, 0.04);
    assert_near(trial.imputed.holdout_error / 1e3, trial.error, 0.03);
}

TEST(shrinkage_keeps_a_high_rank_from_fitting_noise)
{
    assert_near(hide_and_impute((Shape){600, 80, 1, 0.1, 1, 1}, 20).error, 1, 0.06);
}

TEST(a_mostly_missing_matrix_is_still_fitted)
{
    /* Row means alone would leave an error of 2. */
    assert_near(hide_and_impute((Shape){500, 100, 3, 0.8, 1, 1}, IMPUTE_AUTO).error, 1, 0.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_ranks_are_recovered_at_any_shape_and_scale),
        cmocka_unit_test(the_chosen_rank_reaches_the_noise_and_says_so),
        cmocka_unit_test(shrinkage_keeps_a_high_rank_from_fitting_noise),
        cmocka_unit_test(a_mostly_missing_matrix_is_still_fitted),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
