#include "roma/null.h"

#include "base/limits.h"
#include "stats/order.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Draws are made in single precision, so one that is this close to the observed value is a tie. */
constexpr double TIE = 1e-6;

/* The ladder has every size to 16, and then steps of 1.25. */
static size_t ladder_next(size_t rung)
{
    return rung < 16 ? rung + 1 : (5 * rung + 2) / 4;
}

Verdict verdict_unknown(void)
{
    Verdict verdict = {};
    for (Statistic s = 0; s < STATISTICS; s++) {
        verdict.p[s].p = verdict.z[s] = NAN;
        for (size_t q = 0; q < QUANTILES; q++)
            verdict.quantiles[q][s] = NAN;
    }
    return verdict;
}

size_t null_quantile_rank(size_t quantile, size_t count)
{
    return (size_t)((0.05 + 0.45 * (double)quantile) * (double)count);
}

double null_threshold(double observed)
{
    return observed * (1 - copysign(TIE, observed));
}

double null_z(double observed, double mean, double sd)
{
    return sd > TIE * fabs(mean) ? (observed - mean) / sd : NAN;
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
        *nulls->items[at] = (Null){size, weighting};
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
    free(nulls->grid);
    names_free(&nulls->keys);
}

void null_resize(Null *null, size_t count)
{
    for (size_t s = 0; s < STATISTICS; s++)
        RESIZE(null->draws[s], count);
    null->count = count;
}

void nulls_make_grid(Nulls *nulls, size_t smallest, size_t largest, size_t count)
{
    nulls->grid = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        double share = count == 1 ? 0.5 : (double)i / (double)(count - 1);
        nulls->grid[nulls->grid_count++] =
            (size_t)lround((double)smallest * pow((double)largest / (double)smallest, share));
    }
}

void nulls_recover_grid(Nulls *nulls)
{
    nulls->pool_size = SIZE_MAX;
    nulls->grid = NEW(size_t, nulls->count);
    for (size_t i = 0; i < nulls->count; i++) {
        size_t size = nulls->items[i]->size, rung = 1;
        if (nulls->items[i]->weighting.hash)
            continue;
        nulls->grid[nulls->grid_count++] = size;
        while (rung < size)
            rung = ladder_next(rung);
        /* The ladder leaves its rungs only where the pool ends. */
        if (rung != size)
            nulls->pool_size = size;
    }
}

typedef struct {
    Null *null;
    Template template;
} LadderStep;

/* By size, and within a size equal magnitudes first, as they share a fit. */
static int compare_steps(const void *a, const void *b)
{
    const Null *first = ((const LadderStep *)a)->null, *second = ((const LadderStep *)b)->null;
    if (first->size != second->size)
        return first->size < second->size ? -1 : 1;
    return (first->weighting.hash != 0) - (second->weighting.hash != 0);
}

static Template template_of(const Null *null)
{
    double *weights = NEW(double, null->size);
    for (size_t i = 0; i < null->size; i++)
        weights[i] = null->set ? null->set->weights[i].value : i < null->weighting.opposed ? -1 : 1;
    Template template = template_new(null->size, nullptr, weights);
    free(weights);
    return template;
}

/* Keeps those of the batch's draws that the nulls have room for, from `slot` on. That is negative
 * where a shard begins within the batch. */
static void climb(Sampler *sampler, const LadderStep *steps, size_t count, const GeneBatch *genes,
                  Tests tests, ptrdiff_t slot)
{
    for (const LadderStep *step = steps; step < steps + count; step++) {
        BatchValues values[STATISTICS];
        sampler_evaluate(sampler, &step->template, genes, step > steps ? step[-1].null->size : 0,
                         tests, values);
        for (Statistic s = 0; s < STATISTICS; s++)
            for (ptrdiff_t set = slot < 0 ? -slot : 0; set < RANDOM_BATCH; set++)
                if ((size_t)(slot + set) < step->null->count)
                    step->null->draws[s][slot + set] = tests & test_of(s) ? values[s].of[set] : NAN;
    }
}

void nulls_draw(Nulls *nulls, const Population *population, const Model *model, size_t first,
                size_t count)
{
    if (nulls->count == 0)
        return;
    LadderStep *steps = NEW(LadderStep, nulls->count);
    for (size_t i = 0; i < nulls->count; i++) {
        null_resize(nulls->items[i], count);
        steps[i] = (LadderStep){nulls->items[i], template_of(nulls->items[i])};
    }
    qsort(steps, nulls->count, sizeof *steps, compare_steps);
    const Template *largest = &steps[nulls->count - 1].template;
#pragma omp parallel
    {
        Sampler *sampler = sampler_new(population, largest->size, FIT_PRECISE);
        GeneBatch *genes = NEW(GeneBatch, largest->size);
        /* A draw's rounding depends on its batch, so a shard makes whole ones too. */
#pragma omp for schedule(dynamic)
        for (size_t draw = first / RANDOM_BATCH * RANDOM_BATCH; draw < first + count;
             draw += RANDOM_BATCH) {
            for (size_t set = 0; set < RANDOM_BATCH; set++) {
                Random random = random_stream(model->seed, draw + set);
                sampler_pick(sampler, largest, &random, genes, set);
            }
            climb(sampler, steps, nulls->count, genes, model->tests,
                  (ptrdiff_t)draw - (ptrdiff_t)first);
            if (threads_index() == 0)
                message_progress("drawing random sets", draw + RANDOM_BATCH - first,
                                 count + RANDOM_BATCH);
        }
        free(genes);
        sampler_free(sampler);
    }
    for (size_t i = 0; i < nulls->count; i++)
        template_free(&steps[i].template);
    free(steps);
}

static void sort_draws(Null *null, Statistic statistic)
{
    double *draws = null->draws[statistic], squares = 0;
    Ranked *sorted = order_of(draws, null->count);
    for (size_t i = 0; i < null->count; i++)
        draws[i] = sorted[i].value;
    free(sorted);
    /* In units of the mean, as a shift's square may overflow. */
    double mean = gsl_stats_mean(draws, 1, null->count);
    double unit = statistic == STATISTIC_CONCORDANCE ? 1 : mean;
    for (size_t i = 0; i < null->count; i++)
        squares += pow(draws[i] / unit - mean / unit, 2);
    null->means[statistic] = mean;
    null->sds[statistic] = unit * sqrt(squares / (double)(null->count - 1));
}

void nulls_sort(Nulls *nulls, Tests tests)
{
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < nulls->count; i++)
        for (Statistic s = 0; s < STATISTICS; s++)
            if (nulls->items[i]->count && tests & test_of(s))
                sort_draws(nulls->items[i], s);
}

static size_t nearest_on_grid(const Nulls *nulls, size_t size)
{
    size_t nearest = size;
    double least = INFINITY;
    for (size_t i = 0; i < nulls->grid_count; i++) {
        size_t other = nulls->grid[i];
        double ratio = (double)size_max(size, other) / (double)size_min(size, other);
        if (ratio < least || (ratio == least && other < nearest)) {
            least = ratio;
            nearest = other;
        }
    }
    return nearest;
}

/* Signs matter through their proportion, so signed sets share rungs. */
static Null *null_at(Nulls *nulls, size_t rung, double opposed)
{
    size_t count = size_min((size_t)lround(opposed * (double)rung), rung / 2);
    return nulls_get(nulls, rung, (Weighting){count});
}

Blend nulls_blend_of(Nulls *nulls, size_t below, size_t above, size_t size, double opposed)
{
    Blend blend = {null_at(nulls, below, opposed), .size = size};
    blend.above = null_at(nulls, above, opposed);
    if (above > below)
        blend.share = log((double)size / (double)below) / log((double)above / (double)below);
    return blend;
}

Blend nulls_blend(Nulls *nulls, size_t size, Weighting weighting)
{
    if (weighting.hash) {
        Null *own = nulls_get(nulls, size, weighting);
        return (Blend){own, own, 0, size};
    }
    size_t below = nulls->rule == SIZES_GRID ? nearest_on_grid(nulls, size) : size, above = below;
    if (nulls->rule == SIZES_LADDER && size < nulls->pool_size) {
        for (below = above = 1; above < size; above = ladder_next(above))
            below = above;
        below = above == size ? size : below;
        above = size_min(above, nulls->pool_size);
    }
    return nulls_blend_of(nulls, below, above, size, (double)weighting.opposed / (double)size);
}

/* A random set's concordance falls as 1 / (size - 1), and the others as some power of the size. */
double blend_between(Blend blend, Statistic statistic, double below, double above)
{
    if (statistic == STATISTIC_CONCORDANCE)
        return ((1 - blend.share) * below * (double)(blend.below->size - 1) +
                blend.share * above * (double)(blend.above->size - 1)) /
               (double)(blend.size - 1);
    return blend.share == 0 ? below : pow(below, 1 - blend.share) * pow(above, blend.share);
}

size_t blend_hits(Blend blend, Statistic statistic, double observed)
{
    const double *below = blend.below->draws[statistic], *above = blend.above->draws[statistic];
    size_t low = 0, high = blend.below->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (blend_between(blend, statistic, below[middle], above[middle]) >=
            null_threshold(observed))
            high = middle;
        else
            low = middle + 1;
    }
    return blend.below->count - low;
}

double blend_mean(Blend blend, Statistic statistic)
{
    return blend_between(blend, statistic, blend.below->means[statistic],
                         blend.above->means[statistic]);
}

double blend_sd(Blend blend, Statistic statistic)
{
    return blend_between(blend, statistic, blend.below->sds[statistic],
                         blend.above->sds[statistic]);
}
