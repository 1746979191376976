#include "roma/trial.h"

#include "base/limits.h"

#define SINGLE_PRECISION
#include "roma/sizes.h"
#include "stats/fitter.h"

enum { FIRST_PANEL = 8 };

struct TrialProducts {
    Products table;
};

TrialData trial_data_new(const Pool *pool, FitRule rule, MatchRule match)
{
    TrialData data = {pool, rule, recipe_strata(pool, match)};
    if (!pool->values) {
        memory_require(products_bytes(pool->size), "the table of products between genes");
        data.products = NEW(struct TrialProducts, 1);
        data.products->table = products_new(&pool->sparse, pool->members, pool->size);
        return data;
    }
    size_t cells = pool->ids.count * pool->samples.count;
    RESIZE(data.values, cells);
#pragma omp parallel for
    for (size_t i = 0; i < cells; i++)
        data.values[i] = (float)pool->values[i];
    return data;
}

void trial_data_free(TrialData *data)
{
    if (data->products)
        products_free(&data->products->table);
    free(data->products);
    free(data->strata);
    free(data->values);
}

struct Trial {
    const TrialData *data;
    Fitter *fitter;
    bool *picked;    /* by row */
    bool has_shares; /* the last fit had equal magnitudes, so other signs need no other fit */
    Shares shares;
};

Trial *trial_new(const TrialData *data, size_t largest_set)
{
    const Pool *pool = data->pool;
    Source source = data->values ? (Source){data->values, pool->samples.count, (float)pool->noise}
                                 : (Source){.noise = (float)pool->noise, &data->products->table};
    Trial *trial = memory_new_aligned(1, sizeof *trial);
    *trial = (Trial){
        data,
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

void trial_pick(Trial *trial, Random *random, const uint8_t *strata, uint32_t *genes, size_t count)
{
    const Pool *pool = trial->data->pool;
    for (size_t i = 0; i < count;) {
        genes[i] = pool->members[random_below(random, pool->size)];
        if (!trial->picked[genes[i]] && (!strata || trial->data->strata[genes[i]] == strata[i]))
            trial->picked[genes[i++]] = true;
    }
    for (size_t i = 0; i < count; i++)
        trial->picked[genes[i]] = false;
}

void trial_begin(Trial *trial)
{
    trial->fitter->scatter.count = 0;
}

static void find_outliers(Trial *trial)
{
    fitter_trim(trial->fitter);
    trial->has_shares = false;
}

void trial_take(Trial *trial, const uint32_t *genes, size_t count)
{
    scatter_change(&trial->fitter->scatter, genes, count);
    find_outliers(trial);
}

void trial_climb(Trial *trial, const uint32_t *genes, size_t count)
{
    Scatter *scatter = &trial->fitter->scatter;
    if (count == scatter->count)
        return;
    for (size_t rung = FIRST_PANEL; rung < count; rung = sizes_next_rung(rung))
        if (rung > scatter->count)
            scatter_grow(scatter, genes, rung);
    scatter_grow(scatter, genes, count);
    find_outliers(trial);
}

void trial_fit(Trial *trial, const Recipe *recipe)
{
    if (recipe->magnitudes || !trial->has_shares)
        trial->shares = fitter_fit(trial->fitter, recipe->magnitudes);
    trial->has_shares = !recipe->magnitudes;
}

double trial_statistic(Trial *trial, const Recipe *recipe, Statistic statistic)
{
    /* Genes that do not vary about their centre count as rank 1, which errs on the safe side. */
    bool varies = trial->shares.l1 > 0;
    if (statistic == STATISTIC_L1)
        return varies ? trial->shares.l1 : 1;
    if (statistic == STATISTIC_GAP)
        return varies ? trial->shares.l1 / trial->shares.l2 : INFINITY;
    return varies ? trial->data->pool->unit * fabs(fitter_shift(trial->fitter, recipe->signs)) : 0;
}
