/* Closed forms and invariances. tests/mat-norm.bats holds the comparisons with edgeR and DESeq2. */
#include "stats/depth.h"

#include "base/memory.h"

#include "check.h"

enum { ROWS = 400, COLUMNS = 3 };

/* Column c is c + 1 times the first, but a tenth of the last column's genes are raised 50-fold. */
static Counts planted(void)
{
    Random random = random_stream(1, 0);
    Counts counts = {NEW(double, (size_t)ROWS *COLUMNS), ROWS, COLUMNS};
    for (size_t row = 0; row < ROWS; row++) {
        double level = (double)(10 + random_below(&random, 5000));
        for (size_t c = 0; c < COLUMNS; c++)
            counts.values[row * COLUMNS + c] = level * (double)(c + 1);
        if (row % 10 == 0)
            counts.values[row * COLUMNS + COLUMNS - 1] *= 50;
    }
    return counts;
}

TEST(both_methods_see_past_a_few_raised_genes)
{
    Counts counts = planted();
    double *totals = depth_totals(counts), *tmm = depth_tmm_factors(counts, totals);
    double *ratio = depth_ratio_factors(counts);
    for (size_t c = 0; c < COLUMNS; c++) {
        assert_near(tmm[c] * totals[c] / (tmm[0] * totals[0]), (double)(c + 1), 1e-9);
        assert_near(ratio[c], (double)(c + 1) / cbrt(6), 1e-9);
    }
    assert_near(tmm[0] * tmm[1] * tmm[2], 1, 1e-12);
    free(totals);
    free(tmm);
    free(ratio);
    free(counts.values);
}

TEST(samples_that_share_no_gene_get_factors_of_one)
{
    double values[] = {5, 0, 0, 7}, totals[] = {5, 7};
    double *factors = depth_tmm_factors((Counts){values, 2, 2}, totals);
    assert_near(factors[0], 1, 0);
    assert_near(factors[1], 1, 0);
    assert_null(depth_ratio_factors((Counts){values, 2, 2}));
    free(factors);
}

TEST(a_zero_has_the_same_log_cpm_at_any_depth)
{
    double values[] = {0, 0}, depths[] = {1e6, 3e6};
    depth_log_cpm((Counts){values, 1, 2}, depths, 2);
    assert_near(values[0], log2(1e6 / (1e6 + 2)), 1e-12);
    assert_near(values[1], values[0], 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_methods_see_past_a_few_raised_genes),
        cmocka_unit_test(samples_that_share_no_gene_get_factors_of_one),
        cmocka_unit_test(a_zero_has_the_same_log_cpm_at_any_depth),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
