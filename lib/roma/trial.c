#include "roma/trial.h"

#define SINGLE_PRECISION
#include "fit/fitter.h"
#include "numeric/order.h"
#include "roma/sizes.h"

enum { FIRST_PANEL = 8 };

TrialData trial_data_new(const Pool *pool, FitRule rule)
{
    size_t cells = pool->ids.count * pool->samples.count;
    TrialData data = {pool, rule, memory_resize(NULL, cells, sizeof(float))};
#pragma omp parallel for
    for (size_t i = 0; i < cells; i++)
        data.values[i] = (float)pool->values[i];
    return data;
}

void trial_data_free(TrialData *data)
{
    free(data->values);
}

/* Sorted, and negated if that makes the list the later of the two in dictionary order. */
static double *canonical_weights(const Null *null)
{
    size_t size = null->size;
    double *weights = NEW(double, size);
    for (size_t i = 0; i < size; i++)
        weights[i] = null->set ? null->set->weights[i].value : i < null->weighting.opposed ? -1 : 1;
    Ranked *sorted = order_of(weights, size);
    size_t first = 0;
    while (first + 1 < size && sorted[first].value == -sorted[size - 1 - first].value)
        first++;
    bool negate = sorted[first].value < -sorted[size - 1 - first].value;
    for (size_t i = 0; i < size; i++)
        weights[i] = negate ? -sorted[size - 1 - i].value : sorted[i].value;
    free(sorted);
    return weights;
}

TrialWeights trial_weights_new(const Null *null)
{
    double *weights = canonical_weights(null), largest = weights[null->size - 1];
    TrialWeights split = {null->set ? NEW(float, null->size) : NULL,
                          weights[0] < 0 ? NEW(float, null->size) : NULL};
    for (size_t i = 0; i < null->size; i++) {
        if (split.magnitudes)
            split.magnitudes[i] = (float)fabs(weights[i] / largest);
        if (split.signs)
            split.signs[i] = weights[i] < 0 ? -1 : 1;
    }
    free(weights);
    return split;
}

void trial_weights_free(TrialWeights *weights)
{
    free(weights->magnitudes);
    free(weights->signs);
}

struct Trial {
    const Pool *pool;
    Fitter *fitter;
    bool *picked;    /* by row */
    bool has_shares; /* the last fit had equal magnitudes, so other signs need no other fit */
    Shares shares;
};

Trial *trial_new(const TrialData *data, size_t largest_set)
{
    const Pool *pool = data->pool;
    Source source = {data->values, pool->samples.count, (float)pool->noise};
    Trial *trial = memory_new_aligned(1, sizeof *trial);
    *trial = (Trial){
        pool,
        fitter_new(source, largest_set, data->rule.center == CENTER_STANDARD, data->rule.z_max),
        NEW(bool, pool->ids.count)};
    return trial;
}

void trial_free(Trial *trial)
{
    fitter_free(trial->fitter);
    free(trial->picked);
    free(trial);
}

void trial_pick(Trial *trial, Random *random, uint32_t *genes, size_t count)
{
    const Pool *pool = trial->pool;
    for (size_t i = 0; i < count;) {
        genes[i] = pool->members[random_below(random, pool->size)];
        bool is_new = !trial->picked[genes[i]];
        trial->picked[genes[i]] = true;
        i += is_new;
    }
    for (size_t i = 0; i < count; i++)
        trial->picked[genes[i]] = false;
}

void trial_begin(Trial *trial)
{
    trial->fitter->scatter.count = 0;
}

void trial_take(Trial *trial, const uint32_t *genes, size_t count)
{
    scatter_grow(&trial->fitter->scatter, genes, count);
    fitter_trim(trial->fitter);
    trial->has_shares = false;
}

void trial_climb(Trial *trial, const uint32_t *genes, size_t count)
{
    Scatter *scatter = &trial->fitter->scatter;
    for (size_t rung = FIRST_PANEL; rung < count; rung = sizes_next_rung(rung))
        if (rung > scatter->count)
            scatter_grow(scatter, genes, rung);
    if (count > scatter->count)
        trial_take(trial, genes, count);
}

void trial_fit(Trial *trial, const TrialWeights *weights, double statistics[STATISTICS])
{
    if (weights->magnitudes || !trial->has_shares)
        trial->shares = fitter_fit(trial->fitter, weights->magnitudes);
    trial->has_shares = !weights->magnitudes;
    /* Genes that do not vary about their centre count as rank 1, which errs on the safe side. */
    bool varies = trial->shares.l1 > 0;
    statistics[STATISTIC_L1] = varies ? trial->shares.l1 : 1;
    statistics[STATISTIC_GAP] = varies ? trial->shares.l1 / trial->shares.l2 : INFINITY;
    statistics[STATISTIC_SHIFT] =
        varies ? trial->pool->unit * fabs(fitter_shift(trial->fitter, weights->signs)) : 0;
}
