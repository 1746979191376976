#include "roma/significance.h"

#include "roma/draw.h"
#include "roma/saved.h"
#include "roma/sizes.h"

#include <math.h>

enum { DEFAULT_DRAWS = 1000 };

typedef struct {
    const NullRequest *request;
    const Observed *observed;
    Pool pool;
    Universe universe;
    Collection collection;
    Model model;
    Sizes sizes;
    Nulls nulls;
    Blend *blends; /* by row */
} Testing;

static void choose_sizes(Testing *testing)
{
    const NullRequest *request = testing->request;
    const Observed *observed = testing->observed;
    testing->model = observed->model;
    testing->model.sizes = request->sizes;
    testing->model.seed = request->seed;
    testing->model.draws = request->draws ? request->draws : DEFAULT_DRAWS;
    testing->sizes = (Sizes){request->sizes, testing->pool.size};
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
    testing->model = saved_read(paths->items, paths->count, &testing->nulls);
    if (testing->observed->count && !model_same_fit(&testing->model, &testing->observed->model))
        fail("%s: these draws are of another matrix or other options than the scores; draw anew "
             "with --matrix",
             input_name_of(paths->items[0]));
    testing->sizes = sizes_of_nulls(testing->model.sizes, &testing->nulls);
}

static void assign_nulls(Testing *testing)
{
    const NullRequest *request = testing->request;
    const Observed *observed = testing->observed;
    for (size_t row = 0; row < observed->count; row++) {
        Weighting weighting = observed->weightings[row];
        const GeneSet *set =
            observed_find_set(observed, row, request->sets ? &testing->collection : NULL,
                              weighting.hash && !request->load.count);
        Blend blend =
            sizes_blend(&testing->sizes, observed->sizes[row], weighting, &testing->nulls);
        if (blend.below->weighting.hash)
            blend.below->set = set;
        if (request->load.count &&
            (!blend.below->count || blend.below->count != blend.above->count))
            fail_at(
                table_place(&observed->table, row, NOT_FOUND),
                "the saved draws do not cover this set's size (%zu) and weights; draw anew with "
                "--matrix",
                observed->sizes[row]);
        testing->blends[row] = blend;
    }
}

static Verdict judge(const Testing *testing, size_t row)
{
    Blend blend = testing->blends[row];
    Verdict verdict = {blend_z_of_l1(blend, testing->observed->values[STATISTIC_L1][row])};
    for (Statistic s = 0; s < STATISTICS; s++) {
        double value = testing->observed->values[s][row];
        size_t as_large = blend_count_at_least(blend, s, value);
        verdict.p[s] =
            isnan(value) ? NAN : (double)(1 + as_large) / (double)(1 + blend.below->count);
    }
    return verdict;
}

Significance significance_test(const NullRequest *request, const Observed *observed, Matrix matrix,
                               Output *save)
{
    Testing testing = {request, observed, .blends = NEW(Blend, observed->count)};
    if (request->matrix) {
        testing.pool = pool_of(matrix, observed->model.as_is);
        observed_check_pool(observed, &testing.pool);
    }
    if (request->sets)
        testing.collection = pool_read_sets(&testing.pool, request->sets,
                                            observed->model.ignore_case, &testing.universe);
    if (request->load.count)
        load_nulls(&testing);
    else
        choose_sizes(&testing);
    assign_nulls(&testing);
    if (!request->load.count) {
        TrialData data = trial_data_new(&testing.pool, testing.model.rule);
        draw_nulls(&data, &testing.nulls, testing.model.seed, 0, testing.model.draws);
        trial_data_free(&data);
    }
    if (save)
        saved_write(&testing.nulls, testing.model, 0, save);

    nulls_sort(&testing.nulls);
    Significance result = {NEW(Verdict, observed->count), testing.nulls.count,
                           testing.nulls.count ? testing.nulls.items[0]->count : 0};
    for (size_t row = 0; row < observed->count; row++)
        result.verdicts[row] = judge(&testing, row);
    free(testing.blends);
    free(testing.sizes.grid);
    nulls_free(&testing.nulls);
    collection_free(&testing.collection);
    match_free(&testing.universe);
    pool_free(&testing.pool);
    return result;
}
