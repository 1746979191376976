/* The references count, by brute force, how many values lie below and at each one. */
#include "stats/order.h"

#include "check.h"

enum { LONGEST = 70 };

TEST(sorting_ranks_and_medians_agree_with_counting)
{
    Random random = random_stream(4, 0);
    for (size_t trial = 0; trial < 20 * LONGEST; trial++) {
        size_t count = 1 + trial % LONGEST, kinds = 1 + random_below(&random, 2 * count);
        double values[LONGEST], ranks[LONGEST], sorted[LONGEST];
        Ranked scratch[2 * LONGEST];
        for (size_t i = 0; i < count; i++)
            ranks[i] = values[i] = (double)random_below(&random, kinds);
        Ranked *order = order_of(values, count);
        order_rank(ranks, count, scratch);
        for (size_t i = 0; i < count; i++) {
            size_t below = 0, equal = 0, equal_before = 0;
            for (size_t j = 0; j < count; j++) {
                below += values[j] < values[i];
                equal += values[j] == values[i];
                equal_before += values[j] == values[i] && j < i;
            }
            assert_int_equal(order[below + equal_before].index, i);
            assert_near(ranks[i], (double)below + (double)(equal + 1) / 2, 0);
            sorted[below + equal_before] = values[i];
        }
        assert_near(order_median(values, count), (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                    0);
        free(order);
    }
}

TEST(a_sort_on_several_threads_is_stable)
{
    enum { COUNT = 200001 };
    Random random = random_stream(5, 0);
    double *values = NEW(double, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = (double)random_below(&random, 1000);
    Ranked *order = order_of(values, COUNT);
    for (size_t i = 1; i < COUNT; i++)
        assert_true(order[i - 1].value < order[i].value ||
                    (order[i - 1].value == order[i].value && order[i - 1].index < order[i].index));
    free(order);
    free(values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_ranks_and_medians_agree_with_counting),
        cmocka_unit_test(a_sort_on_several_threads_is_stable),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
