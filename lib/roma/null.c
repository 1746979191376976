#include "roma/null.h"

#include "stats/order.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Draws are made in single precision, so one that is this close to the observed value is a tie. */
static const double TIE = 1e-6;

const char *statistic_name(Statistic statistic)
{
    static const char *const NAMES[STATISTICS] = {"L1", "gap", "shift"};
    return NAMES[statistic];
}

double tail_probability(size_t level)
{
    return pow(10, -1 - (double)level / 2);
}

Null *nulls_get(Nulls *nulls, size_t size, Weighting weighting)
{
    const uint64_t key[] = {size, weighting.opposed, weighting.hash};
    size_t at = names_add(&nulls->keys, (Text){(const char *)key, sizeof key});
    if (at == nulls->count) {
        if (at == nulls->capacity)
            nulls->items =
                memory_resize(nulls->items, nulls->capacity = 2 * at + 1, sizeof(Null *));
        nulls->items[nulls->count++] = NEW(Null, 1);
        *nulls->items[at] = (Null){size, weighting, at};
    }
    return nulls->items[at];
}

void nulls_free(Nulls *nulls)
{
    for (size_t i = 0; i < nulls->count; i++) {
        for (size_t s = 0; s < STATISTICS; s++)
            free(nulls->items[i]->draws[s]);
        free(nulls->items[i]);
    }
    free(nulls->items);
    names_free(&nulls->keys);
    *nulls = (Nulls){0};
}

void null_resize(Null *null, size_t count)
{
    for (size_t s = 0; s < STATISTICS; s++)
        RESIZE(null->draws[s], count);
    null->count = count;
}

/* In units of the mean, as a shift's square may overflow. */
static double spread_of(const double *values, size_t count, double mean)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] / mean - 1) * (values[i] / mean - 1);
    return mean * sqrt(squares / (double)(count - 1));
}

static void sort_null(Null *null)
{
    for (size_t s = 0; s < STATISTICS; s++) {
        Ranked *sorted = order_of(null->draws[s], null->count);
        for (size_t i = 0; i < null->count; i++)
            null->draws[s][i] = sorted[i].value;
        free(sorted);
        null->means[s] = gsl_stats_mean(null->draws[s], 1, null->count);
        null->sds[s] = spread_of(null->draws[s], null->count, null->means[s]);
    }
}

void nulls_sort(Nulls *nulls)
{
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < nulls->count; i++)
        if (nulls->items[i]->count)
            sort_null(nulls->items[i]);
}

double blend_between(Blend blend, double below, double above)
{
    return blend.share == 0 ? below : pow(below, 1 - blend.share) * pow(above, blend.share);
}

size_t blend_count_at_least(Blend blend, Statistic statistic, double observed)
{
    const double *below = blend.below->draws[statistic], *above = blend.above->draws[statistic];
    size_t low = 0, high = blend.below->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (blend_between(blend, below[middle], above[middle]) >= observed * (1 - TIE))
            high = middle;
        else
            low = middle + 1;
    }
    return blend.below->count - low;
}

double blend_mean(Blend blend, Statistic statistic)
{
    return blend_between(blend, blend.below->means[statistic], blend.above->means[statistic]);
}

double blend_sd(Blend blend, Statistic statistic)
{
    return blend_between(blend, blend.below->sds[statistic], blend.above->sds[statistic]);
}

double blend_z(Blend blend, Statistic statistic, double value)
{
    double mean = blend_mean(blend, statistic), sd = blend_sd(blend, statistic);
    return sd > TIE * mean ? (value - mean) / sd : NAN;
}
