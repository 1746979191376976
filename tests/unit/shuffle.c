#include "stats/permute.h"

#include "check.h"

enum { SAMPLES = 6, DRAWS = 48000, ARRANGEMENTS = 4 * 3 * 2 * 2 };

/* Blocks of four and two samples, whose 48 arrangements must be equally likely. */
TEST(permutations_are_uniform_and_stay_within_blocks)
{
    size_t block[SAMPLES] = {0, 1, 0, 0, 1, 0}, donors[SAMPLES];
    uint64_t identity[SAMPLES] = {11, 12, 13, 14, 15, 16};
    Design design = {.count = SAMPLES, .block = block, .blocks = 2, .identity = identity};
    Names seen = {};
    double counts[ARRANGEMENTS] = {}, chi_squared = 0, wanted = (double)DRAWS / ARRANGEMENTS;
    for (size_t draw = 0; draw < DRAWS; draw++) {
        shuffle_draw(&design, 1, draw, donors);
        for (size_t i = 0; i < SAMPLES; i++)
            assert_int_equal(block[donors[i]], block[i]);
        size_t arrangement = names_add(&seen, (Text){(const char *)donors, sizeof donors});
        assert_in_range(arrangement, 0, ARRANGEMENTS - 1);
        counts[arrangement]++;
    }
    for (size_t i = 0; i < ARRANGEMENTS; i++)
        chi_squared += (counts[i] - wanted) * (counts[i] - wanted) / wanted;
    assert_true(chi_squared < 82.7); /* the 99.9% point on 47 degrees of freedom */
    names_free(&seen);
}

TEST(an_absent_sample_changes_only_the_one_that_took_its_labels)
{
    size_t block[SAMPLES] = {}, all[SAMPLES], fewer[SAMPLES], absent = SAMPLES - 1;
    uint64_t identity[SAMPLES] = {11, 12, 13, 14, 15, 16};
    Design design = {.block = block, .blocks = 1, .identity = identity};
    for (size_t draw = 0; draw < 100; draw++) {
        design.count = SAMPLES;
        shuffle_draw(&design, 1, draw, all);
        design.count = absent;
        shuffle_draw(&design, 1, draw, fewer);
        for (size_t i = 0; i < absent; i++)
            assert_int_equal(fewer[i], all[i] == absent ? all[absent] : all[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(permutations_are_uniform_and_stay_within_blocks),
        cmocka_unit_test(an_absent_sample_changes_only_the_one_that_took_its_labels),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
