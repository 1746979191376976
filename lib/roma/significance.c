#include "roma/significance.h"

#include "roma/draw.h"
#include "roma/saved.h"

#include <math.h>

typedef struct {
    Blend blend;
    Anchors anchors[STATISTICS];
} Comparison;

typedef struct {
    const NullRequest *request;
    const Observed *observed;
    const Pool *pool;
    Collection *collection; /* or NULL */
    Model model;
    Sizes sizes;
    Nulls nulls;
    Comparison *comparisons; /* by row */
} Testing;

static void choose_sizes(Testing *testing)
{
    const NullRequest *request = testing->request;
    const Observed *observed = testing->observed;
    testing->model = observed->model;
    testing->model.members = 0;
    testing->model.sizes = request->sizes;
    testing->model.match = request->match;
    testing->model.seed = request->seed;
    testing->model.draws = request->draws;
    testing->model.min_p = request->min_p;
    testing->sizes = (Sizes){request->sizes, testing->pool->size};
    size_t smallest = SIZE_MAX, largest = 0;
    for (size_t row = 0; row < observed->count; row++) {
        smallest = size_min(smallest, observed->sizes[row]);
        largest = size_max(largest, observed->sizes[row]);
    }
    if (request->sizes == SIZES_GRID && observed->count)
        sizes_make_grid(&testing->sizes, smallest, largest, request->grid);
}

static void load_nulls(Testing *testing)
{
    const StringList *paths = &testing->request->load;
    const char *file = input_name_of(paths->items[0]);
    testing->model = saved_read(paths->items, paths->count, &testing->nulls);
    if (testing->observed->count && !model_same_fit(&testing->model, &testing->observed->model))
        fail("%s: these draws are of another matrix or other options than the scores; draw anew "
             "with --matrix",
             file);
    if (testing->model.match != MATCH_NONE && !testing->collection)
        fail_usage("%s holds matched draws, which need --matrix and --sets too", file);
    if (testing->model.partial && testing->model.min_p > 0 && !testing->pool)
        fail_usage("%s is a shard, which holds no tails; give --matrix too, to follow them", file);
    testing->model.partial = false;
    testing->sizes = sizes_of_nulls(testing->model.sizes, &testing->nulls);
    if (testing->pool)
        testing->sizes.pool_size = testing->pool->size;
}

static Blend blend_of_row(Testing *testing, size_t row)
{
    const Observed *observed = testing->observed;
    bool matched = testing->model.match != MATCH_NONE, loaded = testing->request->load.count > 0;
    Weighting weighting = observed->models[row].weighting;
    bool needed = matched || (observed->models[row].members &&
                              (!loaded || (testing->pool && testing->model.min_p > 0)));
    const GeneSet *set = observed_find_set(observed, row, testing->collection, needed);
    if (matched)
        weighting = (Weighting){.hash = model_hash_set(set, &testing->pool->ids)};
    Blend blend = sizes_blend(&testing->sizes, observed->sizes[row], weighting, &testing->nulls);
    if (blend.below->weighting.hash)
        blend.below->set = set;
    if (loaded && (!blend.below->count || blend.below->count != blend.above->count))
        fail_at(table_place(&observed->table, row, NOT_FOUND),
                "the saved draws do not cover this set's size (%zu) and weights; draw anew with "
                "--matrix",
                observed->sizes[row]);
    return blend;
}

static void plan_comparisons(Testing *testing)
{
    const Observed *observed = testing->observed;
    for (size_t row = 0; row < observed->count; row++) {
        Comparison *comparison = &testing->comparisons[row];
        comparison->blend = blend_of_row(testing, row);
        for (Statistic s = 0; testing->model.min_p > 0 && s < STATISTICS; s++)
            comparison->anchors[s] =
                tail_anchors(&testing->sizes, observed->sizes[row], observed->models[row].weighting,
                             comparison->blend, s, &testing->nulls);
    }
}

static void judge(const Testing *testing, const TrialData *data, Verdict *verdicts)
{
    const Observed *observed = testing->observed;
    double min_p = testing->model.min_p;
    Splitter *splitter =
        data && min_p > 0 ? splitter_new(data, testing->nulls.count, testing->model.seed) : NULL;
    for (size_t row = 0; row < observed->count; row++) {
        const Comparison *comparison = &testing->comparisons[row];
        if (splitter)
            message_progress("following tails", row, observed->count);
        verdicts[row].z_l1 =
            blend_z(comparison->blend, STATISTIC_L1, observed->values[STATISTIC_L1][row]);
        for (Statistic s = 0; s < STATISTICS; s++)
            verdicts[row].p[s] = isnan(observed->values[s][row])
                                     ? (PValue){NAN}
                                     : tail_p_value(comparison->blend, &comparison->anchors[s], s,
                                                    observed->values[s][row], min_p, splitter);
    }
    if (splitter)
        splitter_free(splitter);
}

static Significance compare(Testing *testing, const TrialData *data, Output *save)
{
    const NullRequest *request = testing->request;
    Model *model = &testing->model;
    ShardRange range = shard_range(request->shard, model->draws);
    if (!request->load.count)
        draw_nulls(data, &testing->nulls, model->seed, range.first, range.count);
    Significance result = {NEW(Verdict, testing->observed->count), testing->nulls.count,
                           testing->nulls.count ? testing->nulls.items[0]->count : 0, model->min_p};
    model->partial = request->shard.count > 0;
    if (save && result.draws > model->draws)
        fail_usage("runs with different seeds cannot be saved as one; keep their files");
    if (save)
        saved_write_draws(&testing->nulls, *model, range.first, save);
    if (!model->partial) {
        nulls_sort(&testing->nulls);
        judge(testing, data, result.verdicts);
    }
    if (save)
        saved_write_tails(&testing->nulls, *model, save);
    return result;
}

Significance significance_test(const NullRequest *request, const Observed *observed,
                               const Pool *pool, Output *save)
{
    Testing testing = {request, observed, pool, .comparisons = NEW(Comparison, observed->count)};
    Universe universe = {0};
    Collection collection = {0};
    if (pool)
        observed_check_pool(observed, pool);
    if (request->sets) {
        collection = pool_read_sets(pool, request->sets, observed->model.ignore_case, &universe);
        testing.collection = &collection;
    }
    if (pool && !request->load.count)
        choose_sizes(&testing);
    else
        load_nulls(&testing);
    plan_comparisons(&testing);

    TrialData data = {0};
    if (pool)
        data = trial_data_new(pool, testing.model.rule, testing.model.match);
    Significance result = compare(&testing, pool ? &data : NULL, save);

    trial_data_free(&data);
    free(testing.comparisons);
    free(testing.sizes.grid);
    nulls_free(&testing.nulls);
    collection_free(&collection);
    match_free(&universe);
    return result;
}
