#include "stats/adjust.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

/* Benjamini and Hochberg (1995); Benjamini and Yekutieli (2001) scale it by the harmonic sum. */
static void step_up(const Ranked *sorted, size_t tests, double penalty, double *p)
{
    double least = 1;
    for (size_t rank = tests; rank > 0; rank--) {
        double adjusted = penalty * (double)tests / (double)rank * sorted[rank - 1].value;
        p[sorted[rank - 1].index] = least = adjusted < least ? adjusted : least;
    }
}

/* Holm (1979). Without the steps it is Bonferroni's. */
static void step_down(const Ranked *sorted, size_t tests, size_t step, double *p)
{
    double most = 0;
    for (size_t i = 0; i < tests; i++) {
        double adjusted = (double)(tests - step * i) * sorted[i].value;
        most = adjusted > most ? adjusted : most;
        p[sorted[i].index] = most < 1 ? most : 1;
    }
}

static double harmonic_sum(size_t terms)
{
    double sum = 0;
    for (size_t i = terms; i > 0; i--)
        sum += 1 / (double)i;
    return sum;
}

size_t adjust_p_values(double *p, size_t count, AdjustMethod method)
{
    Ranked *sorted = NEW(Ranked, 2 * count);
    size_t tests = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(p[i]))
            sorted[tests++] = (Ranked){p[i], i};
    order_sort(sorted, sorted + tests, tests);
    if (method == ADJUST_BH || method == ADJUST_BY)
        step_up(sorted, tests, method == ADJUST_BY ? harmonic_sum(tests) : 1, p);
    else
        step_down(sorted, tests, method == ADJUST_HOLM, p);
    free(sorted);
    return tests;
}
