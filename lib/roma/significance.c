#include "roma/significance.h"

#include "base/limits.h"
#include "roma/saved.h"
#include "roma/tail.h"
#include "stats/order.h"

#include <math.h>

enum { SHARED_DRAWS = 1000 };

/* A row that needs random sets of its own. */
typedef struct {
    size_t row;
    Tests tests; /* for which it needs them */
    Template template;
    Verdict verdict;
} OwnNull;

typedef struct {
    const NullRequest *request;
    const Observed *observed;
    const Pool *pool;
    Collection *collection; /* or nullptr */
    Saved saved;            /* its model and nulls are those drawn, unless they are loaded */
    Strata strata;
    Population population;
    Verdict *verdicts; /* by row */
    OwnNull *own;
    size_t own_count;
    Buffer saved_verdicts;
    Names saved_keys;
} NullTest;

static void plan_null(NullTest *test)
{
    const NullRequest *request = test->request;
    const Observed *observed = test->observed;
    const Model *scored = &observed->model;
    Model *model = &test->saved.model;
    *model = (Model){scored->rule,
                     scored->as_is,
                     scored->ignore_case,
                     scored->data,
                     .sizes = request->sizes,
                     request->match,
                     request->tests ? request->tests : observed->tests,
                     request->seed,
                     request->draws ? request->draws : SHARED_DRAWS,
                     .partial = request->shard.count > 0,
                     request->min_p};
    /* A table of 0.1.1 gets the null that it got then. */
    if (!observed->has_strata && !request->has_match)
        model->match = MATCH_NONE;
    if (model->match == MATCH_NONE && request->shard.count > model->draws)
        fail_usage("%zu draws cannot be split into %zu shards", model->draws, request->shard.count);
    test->saved.runs = 1;
    test->saved.nulls = (Nulls){request->sizes, test->pool->size};
    size_t smallest = SIZE_MAX, largest = 0;
    for (size_t row = 0; row < observed->count; row++) {
        smallest = size_min(smallest, observed->sizes[row]);
        largest = size_max(largest, observed->sizes[row]);
    }
    if (request->sizes == SIZES_GRID && observed->count)
        nulls_make_grid(&test->saved.nulls, smallest, largest, request->grid);
}

static void load_null(NullTest *test, bool saving)
{
    const NullRequest *request = test->request;
    const char *file = input_name_of(request->load.items[0]);
    Saved *saved = &test->saved;
    *saved = saved_read(request->load.items, request->load.count);
    Model *model = &saved->model;
    if (test->observed->count && !model_same_fit(model, &test->observed->model))
        fail("%s: these draws are of another matrix or other options than the scores; draw anew "
             "with --matrix",
             file);
    if (test->observed->count && request->tests & ~model->tests)
        fail("%s does not hold all of those --tests; draw anew with --matrix", file);
    if (saved->is_old && model->match != MATCH_NONE && !test->collection)
        fail_usage("%s holds matched draws, which need --matrix and --sets too", file);
    if (model->partial && model->min_p > 0 && saved->nulls.count && !test->pool)
        fail_usage("%s is a shard, which holds no tails; give --matrix too, to follow them", file);
    if (saving &&
        (saved->runs > 1 || (saved->is_old && (!model->partial || model->match != MATCH_NONE))))
        fail_usage(
            "runs with different seeds, or of 0.1.1, cannot be saved anew; keep their files");
    model->partial = false;
    model->tests = (model->tests ? model->tests : ALL_TESTS) &
                   (request->tests ? request->tests : test->observed->tests);
    if (test->pool)
        saved->nulls.pool_size = test->pool->size;
}

static void read_values(const NullTest *test, size_t row, Tests tests, double values[STATISTICS])
{
    for (Statistic s = 0; s < STATISTICS; s++)
        values[s] = tests & test_of(s) ? test->observed->values[s][row] : NAN;
}

/* Stands for all that a row's verdict depends on, beside the null's model. */
static uint64_t key_of(const NullTest *test, size_t row)
{
    const Observed *observed = test->observed;
    const Model *model = &observed->models[row];
    uint64_t key = hash_more(observed->sizes[row] ^ model->members,
                             model->strata.start ? model->strata : text_of(""));
    for (Statistic s = 0; s < STATISTICS; s++)
        if (observed->values[s] && !isnan(observed->values[s][row]))
            key = hash_number(key, observed->values[s][row]);
    return model_shorten(key);
}

[[noreturn]] static void fail_uncovered(const NullTest *test, size_t row)
{
    fail_at(table_place(&test->observed->table, row, NOT_FOUND),
            test->saved.nulls.count
                ? "the saved draws do not cover this set's size (%zu) and weights; draw anew with "
                  "--matrix"
                : "the saved null does not cover this set of %zu genes, and matched draws serve "
                  "only the "
                  "scores that they were made for; load every shard, or draw anew with --matrix",
            test->observed->sizes[row]);
}

static Template template_of_row(const NullTest *test, size_t row)
{
    const Observed *observed = test->observed;
    const Model *model = &observed->models[row];
    MatchRule match = test->saved.model.match;
    size_t size = observed->sizes[row];
    bool needs_members = model->members || (match != MATCH_NONE && !model->strata.length);
    const GeneSet *set = observed_find_set(observed, row, test->collection, needs_members);
    uint8_t *strata = NEW(uint8_t, size);
    double *weights = NEW(double, size);
    for (size_t i = 0; i < size; i++) {
        weights[i] = model->members ? set->weights[i].value : 1;
        strata[i] = needs_members ? (uint8_t)strata_of_row(&test->strata, match, set->genes[i]) : 0;
    }
    bool valid = needs_members || match == MATCH_NONE ||
                 strata_parse_counts(model->strata, match, size, strata);
    Template template = template_new(size, strata, weights);
    for (size_t s = 0; s < STRATA_JOINT; s++)
        valid &= template.places[s] <= population_in(&test->population, s);
    if (!valid)
        fail_at(
            table_place(&observed->table, row, observed->model_column),
            "the strata in this model are not those of %zu genes of the matrix; rerun pc1-score",
            size);
    free(strata);
    free(weights);
    return template;
}

static void prepare_population(NullTest *test)
{
    const Model *model = &test->saved.model;
    if (test->population.pool)
        return;
    if (model->match != MATCH_NONE)
        test->strata = strata_new(test->pool);
    if (model->match == MATCH_MEAN && test->strata.centred)
        fail("%s: its rows are centred, so their means are lost; score the matrix as it was before "
             "mat-center, or use --match both",
             test->pool->file);
    test->population =
        population_new(test->pool, model->rule, &test->strata, model->match, model->tests);
}

static void keep_verdict(NullTest *test, size_t row, const Verdict *verdict)
{
    Model model = test->saved.model;
    model.set = key_of(test, row);
    size_t known = test->saved_keys.count;
    if (names_add(&test->saved_keys, (Text){(const char *)&model.set, sizeof model.set}) == known)
        saved_add_verdict(&test->saved_verdicts, &model, test->observed->sizes[row], verdict);
}

static void draw_own_nulls(NullTest *test)
{
    const Model *model = &test->saved.model;
    prepare_population(test);
    double *sizes = NEW(double, test->own_count);
    for (size_t i = 0; i < test->own_count; i++) {
        test->own[i].template = template_of_row(test, test->own[i].row);
        sizes[i] = -(double)test->own[i].template.size;
    }
    /* The largest go first, so that no thread is left with one at the end. */
    Ranked *queue = order_of(sizes, test->own_count);
    size_t largest = (size_t)-queue->value;
    if (model->min_p > 0)
        population_prepare_tails(&test->population, largest);
    bool shared = model->match == MATCH_NONE;
    TailPlan plan = {&test->population, model->seed, shared ? 0 : test->request->draws,
                     model->draws, model->min_p};
#pragma omp parallel
    {
        Tails tails = tails_new(plan, largest);
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < test->own_count; i++) {
            OwnNull *own = &test->own[queue[i].index];
            double values[STATISTICS];
            read_values(test, own->row, own->tests, values);
            tails_test(&tails, &own->template, values, &own->verdict);
            template_free(&own->template);
            if (threads_index() == 0)
                message_progress("testing sets", i, test->own_count);
        }
        tails_free(&tails);
    }
    free(queue);
    free(sizes);
}

static void test_matched(NullTest *test)
{
    Shard shard = test->request->shard;
    for (size_t row = 0; row < test->observed->count; row++) {
        const Verdict *saved = saved_find(&test->saved, key_of(test, row));
        if (saved)
            keep_verdict(test, row, memcpy(&test->verdicts[row], saved, sizeof *saved));
        else if (test->request->load.count)
            fail_uncovered(test, row);
        else if (!shard.count || hash_mix(key_of(test, row)) % shard.count == shard.number - 1)
            test->own[test->own_count++] =
                (OwnNull){row, test->saved.model.tests, .verdict = verdict_unknown()};
    }
    if (test->own_count)
        draw_own_nulls(test);
    for (const OwnNull *own = test->own; own < test->own + test->own_count; own++) {
        test->verdicts[own->row] = own->verdict;
        keep_verdict(test, own->row, &own->verdict);
    }
}

static Blend blend_of_row(NullTest *test, size_t row)
{
    const Observed *observed = test->observed;
    bool matched = test->saved.model.match != MATCH_NONE, loaded = test->request->load.count > 0;
    Weighting weighting = observed->models[row].weighting;
    const GeneSet *set = observed_find_set(observed, row, test->collection,
                                           matched || (observed->models[row].members && !loaded));
    if (matched) /* as 0.1.1 saved them */
        weighting = (Weighting){.hash = model_hash_set(set, &test->pool->ids)};
    Blend blend = nulls_blend(&test->saved.nulls, observed->sizes[row], weighting);
    if (weighting.hash)
        blend.below->set = set;
    if (loaded && (!blend.below->count || blend.below->count != blend.above->count))
        fail_uncovered(test, row);
    return blend;
}

/* Goes by the tail, unless that only gives a bound which the count betters. A larger statistic
 * must not get the larger p where counting ends. */
static PValue join_tail(PValue counted, PValue tail, size_t draws, double min_p)
{
    if (tail.p < min_p)
        tail = (PValue){min_p, true};
    if (tail.is_bound && tail.p >= counted.p)
        return (PValue){counted.p, true};
    return (PValue){fmin(tail.p, (1 + NULL_ENOUGH_HITS) / (1 + (double)draws)), tail.is_bound};
}

/* Returns the tests whose tails are yet to be estimated. */
static Tests count_shared(NullTest *test, size_t row, Blend blend)
{
    const Model *model = &test->saved.model;
    const Verdict *saved = saved_find(&test->saved, key_of(test, row));
    Verdict *verdict = &test->verdicts[row];
    double values[STATISTICS];
    Tests wanted = 0;
    read_values(test, row, model->tests, values);
    for (Statistic s = 0; s < STATISTICS; s++) {
        if (isnan(values[s]))
            continue;
        size_t hits = blend_hits(blend, s, values[s]), draws = blend.below->count;
        verdict->z[s] = null_z(values[s], blend_mean(blend, s), blend_sd(blend, s));
        verdict->p[s] = (PValue){(double)(1 + hits) / (double)(1 + draws), hits == 0};
        if (model->min_p == 0 || hits >= NULL_ENOUGH_HITS)
            continue;
        PValue tail = saved ? saved->p[s] : (PValue){NAN}, deepest = {1, true};
        if (test->saved.is_old)
            tail = saved_follow_levels(&test->saved, blend, test->observed->models[row].weighting,
                                       s, values[s], &deepest);
        if (isnan(tail.p) && test->pool && model->match == MATCH_NONE)
            wanted |= test_of(s);
        else
            verdict->p[s] =
                join_tail(verdict->p[s], isnan(tail.p) ? deepest : tail, draws, model->min_p);
    }
    if (saved && !wanted)
        keep_verdict(test, row, saved);
    return wanted;
}

static void test_shared(NullTest *test, Output *save)
{
    Saved *saved = &test->saved;
    Blend *blends = NEW(Blend, test->observed->count);
    for (size_t row = 0; row < test->observed->count; row++)
        blends[row] = blend_of_row(test, row);
    ShardRange range = shard_range(test->request->shard, saved->model.draws);
    if (!test->request->load.count) {
        prepare_population(test);
        nulls_draw(&saved->nulls, &test->population, &saved->model, range.first, range.count);
    }
    if (save)
        saved_write_draws(&saved->nulls, saved->model, range.first, save);
    nulls_sort(&saved->nulls, saved->model.tests);
    for (size_t row = 0; !saved->model.partial && row < test->observed->count; row++) {
        Tests wanted = count_shared(test, row, blends[row]);
        if (wanted)
            test->own[test->own_count++] = (OwnNull){row, wanted, .verdict = verdict_unknown()};
    }
    if (test->own_count)
        draw_own_nulls(test);
    for (const OwnNull *own = test->own; own < test->own + test->own_count; own++) {
        PValue *p = test->verdicts[own->row].p;
        for (Statistic s = 0; s < STATISTICS; s++)
            if (own->tests & test_of(s))
                p[s] = join_tail(p[s], own->verdict.p[s], blends[own->row].below->count,
                                 saved->model.min_p);
        keep_verdict(test, own->row, &own->verdict);
    }
    free(blends);
}

Significance significance_test(const NullRequest *request, const Observed *observed,
                               const Pool *pool, Output *save)
{
    NullTest test = {request, observed, pool, .verdicts = NEW(Verdict, observed->count),
                     NEW(OwnNull, observed->count)};
    Universe universe = {};
    Collection collection = {};
    for (Statistic s = 0; s < STATISTICS; s++)
        if (request->tests & test_of(s) & ~observed->tests)
            fail("%s has no values of %s to test; rerun pc1-score", observed->table.layout.file,
                 statistic_name(s));
    if (pool)
        observed_check_pool(observed, pool);
    if (request->sets.count) {
        collection = pool_read_sets(pool, request->sets, observed->model.ignore_case, &universe);
        test.collection = &collection;
    }
    if (pool && !request->load.count)
        plan_null(&test);
    else
        load_null(&test, save);
    for (size_t row = 0; row < observed->count; row++)
        test.verdicts[row] = verdict_unknown();

    const Saved *saved = &test.saved;
    if (saved->model.match == MATCH_NONE || saved->is_old) {
        test_shared(&test, save);
    } else {
        test_matched(&test);
        if (save)
            saved_write_draws(&saved->nulls, saved->model, 0, save);
    }
    if (save)
        output_write(save, &test.saved_verdicts);
    output_close(save);
    Significance result = {test.verdicts, saved->model, saved->nulls.count,
                           saved->nulls.count ? saved->nulls.items[0]->count
                                              : saved->runs * saved->model.draws};

    buffer_free(&test.saved_verdicts);
    names_free(&test.saved_keys);
    free(test.own);
    population_free(&test.population);
    strata_free(&test.strata);
    saved_free(&test.saved);
    collection_free(&collection);
    match_free(&universe);
    return result;
}
