#include "io/experiment.h"

#include "base/hash.h"
#include "io/predictor.h"

#include <math.h>

/* Samples to a replicate, for an effect to be estimated within them. */
enum { ENOUGH_WITHIN = 3 };

/* More values of a quantity than this in each unit are not repeated measures, but cells. */
enum { MANY_STEPS = 20 };

/* With more groups, an F test goes without a test for each, whose cost grows with their square. */
enum { MANY_GROUPS = 50 };

/* The variables over some observations, in the order of Variables. */
typedef struct {
    size_t count;
    Predictor *items;
    size_t predictors;
    const char **names;
} Frame;

typedef struct {
    const DesignOptions *options;
    const char *file; /* the sheet */
    Variables variables;
    Frame replicates;
    size_t *group; /* by replicate */
    bool is_within_units;
    Arena *arena;
} Planner;

/* Numbers the distinct pairs as they come, in place of the first. Returns how many there are. */
static size_t number_pairs(size_t *first, const size_t *second, size_t count)
{
    Names pairs = {};
    for (size_t i = 0; i < count; i++) {
        size_t pair[] = {first[i], second[i]};
        first[i] = names_add(&pairs, (Text){(const char *)pair, sizeof pair});
    }
    size_t distinct = pairs.count;
    names_free(&pairs);
    return distinct;
}

/* Adds the predictor to the model of the samples, if all of its effect shows within replicates. */
static bool adjust_within_replicates(const Planner *planner, LinearModel *pooling,
                                     const Predictor *predictor)
{
    if (pooling->count < ENOUGH_WITHIN * pooling->levels)
        return false;
    LinearModel wider = *pooling;
    predictor_add_to(&wider, predictor, planner->arena);
    Basis basis = linear_new_basis(&wider);
    bool estimable = basis.residual_df == wider.count - wider.levels - wider.width;
    linear_free_basis(&basis);
    *pooling = estimable ? wider : *pooling;
    return estimable;
}

/* So that the replicates' adjusted means are those of a typical sample. */
static void center_columns(LinearModel *model)
{
    for (size_t c = 0; c < model->width; c++) {
        double *column = model->columns + c * model->count;
        double mean = center_extent(column, model->count).mean;
        for (size_t i = 0; i < model->count; i++)
            column[i] -= mean;
    }
}

/* A replicate is a unit's samples in one group. What varies within replicates, such as the cells'
 * type, is adjusted for there. */
static void pool_samples(Planner *planner, Experiment *experiment)
{
    const Variables *all = &planner->variables;
    const Variable *by = &all->items[VARIABLE_BY], *unit = &all->items[VARIABLE_UNIT];
    size_t count = all->sample_count, *replicate = ARENA_NEW(planner->arena, size_t, count);
    Averaging how = {count, 0, replicate, ARENA_NEW(planner->arena, double, count)};
    for (size_t i = 0; i < count; how.weights[i++] = 1)
        replicate[i] = unit->name ? unit->level[i] : i;
    how.count = unit->name ? number_pairs(replicate, by->level, count) : count;
    experiment->pooling = (LinearModel){count, replicate, how.count};

    Frame *frame = &planner->replicates;
    *frame = (Frame){how.count, ARENA_NEW(planner->arena, Predictor, all->count), 0,
                     ARENA_NEW(planner->arena, const char *, how.count)};
    for (const Variable *v = all->items; v < all->items + all->count; v++) {
        Predictor whole = predictor_of(v, count, planner->arena), pooled = whole;
        bool varies = false;
        if (v->name && how.count < count)
            pooled = predictor_average(&whole, how, &varies, planner->arena);
        if (v > unit && unit->name && v->column == unit->column)
            planner->is_within_units |= v->is_within;
        else if (!varies || !adjust_within_replicates(planner, &experiment->pooling, &whole))
            frame->items[frame->predictors++] = pooled;
    }
    center_columns(&experiment->pooling);

    planner->group = ARENA_NEW(planner->arena, size_t, how.count);
    Buffer name = {};
    for (size_t i = 0; i < count; i++, name.length = 0) {
        if (frame->names[replicate[i]])
            continue;
        if (how.count == count)
            buffer_add_text(&name, experiment->samples.texts[i]);
        else
            buffer_printf(&name, "%s:%s", names_at(&unit->levels, unit->level[i]),
                          names_at(&by->levels, by->level[i]));
        frame->names[replicate[i]] = text_keep(buffer_text(&name), planner->arena);
        planner->group[replicate[i]] = by->numbers ? 0 : by->level[i];
    }
    buffer_free(&name);
}

static void build_models(const Planner *planner, const Frame *frame, size_t first, Design *design,
                         const Contrast *contrast)
{
    const Predictor *by = &frame->items[VARIABLE_BY];
    LinearModel *full = &design->full;
    design->factor_columns = predictors_model(frame->items + first, frame->predictors - first,
                                              frame->count, &design->reduced, planner->arena);
    *full = design->reduced;
    bool absorbed = by->level && by->levels > full->levels && !planner->options->is_shuffled;
    if (absorbed) {
        Predictor widest = {by->name, frame->count, full->level, full->levels};
        full->level = by->level;
        full->levels = by->levels;
        predictor_add_to(full, &widest, planner->arena);
    } else {
        predictor_add_to(full, by, planner->arena);
    }
    if (contrast->kind == CONTRAST_ANY)
        return;
    size_t size = full->levels + full->width;
    design->contrast = ARENA_NEW(planner->arena, double, size);
    if (contrast->kind == CONTRAST_TREND)
        design->contrast[size - 1] = 1;
    for (size_t g = !absorbed; contrast->weights && g < by->levels; g++)
        design->contrast[absorbed ? g : size - by->levels + g] = contrast->weights[g];
}

static size_t side_of(const Contrast *contrast, size_t group)
{
    if (!contrast->weights)
        return group;
    return contrast->weights[group] == 0 ? NOT_FOUND : contrast->weights[group] > 0;
}

/* The predictors from `first` on are adjusted for. */
static PlannedTest plan_on(const Planner *planner, const Frame *frame, size_t first,
                           Averaging summary, Contrast contrast)
{
    const Predictor *by = &frame->items[VARIABLE_BY];
    size_t count = frame->count, groups = contrast.kind == CONTRAST_TREND ? 1 : by->levels;
    Design design = {(CompareTest)planner->options->test,
                     planner->options->needs_sign,
                     planner->group,
                     groups,
                     summary,
                     count,
                     ARENA_NEW(planner->arena, size_t, count),
                     contrast.weights ? 2 : groups,
                     .block = ARENA_NEW(planner->arena, size_t, count),
                     .blocks = 1,
                     .identity = ARENA_NEW(planner->arena, uint64_t, count)};
    build_models(planner, frame, first, &design, &contrast);
    for (size_t i = 0; i < count; i++) {
        design.side[i] = by->level ? side_of(&contrast, by->level[i]) : NOT_FOUND;
        design.identity[i] = hash_text(text_of(frame->names[i]));
    }
    for (size_t p = first; planner->options->is_shuffled && p < frame->predictors; p++)
        if (frame->items[p].level)
            design.blocks = number_pairs(design.block, frame->items[p].level, count);
    return (PlannedTest){contrast, design, frame->names};
}

/* One observation for each unit: its mean over the contrast's groups, or else its first replicate.
 * This is the method of summary measures (Matthews et al. 1990). */
static PlannedTest plan_between_units(const Planner *planner, Contrast contrast)
{
    const Frame *from = &planner->replicates;
    const Predictor *unit = &from->items[VARIABLE_UNIT];
    Averaging how = {from->count, unit->levels, unit->level,
                     ARENA_NEW(planner->arena, double, from->count)};
    Frame frame = {how.count, ARENA_NEW(planner->arena, Predictor, from->predictors),
                   from->predictors, ARENA_NEW(planner->arena, const char *, how.count)};
    bool *counted = ARENA_NEW(planner->arena, bool, how.count), varies = false;
    for (size_t i = 0; i < how.from; i++) {
        how.weights[i] = contrast.weights ? fabs(contrast.weights[planner->group[i]]) : 1;
        counted[how.into[i]] |= how.weights[i] > 0;
    }
    for (size_t i = 0; i < how.from; counted[how.into[i++]] = true)
        how.weights[i] += !counted[how.into[i]];
    /* One that is a single replicate keeps its name, by which the noise of contrasts is joined. */
    for (size_t i = 0; i < how.from; i++) {
        const char **name = &frame.names[how.into[i]];
        Text own = planner->variables.items[VARIABLE_UNIT].levels.texts[how.into[i]];
        if (how.weights[i] > 0)
            *name = *name ? text_keep(own, planner->arena) : from->names[i];
    }
    for (size_t p = 0; p < frame.predictors; p++)
        frame.items[p] = predictor_average(&from->items[p], how, &varies, planner->arena);
    return plan_on(planner, &frame, VARIABLE_ADJUSTED, how, contrast);
}

typedef enum { DESIGN_CONFOUNDED, DESIGN_UNREPLICATED, DESIGN_SOUND } Soundness;

static Soundness judge(const Design *design)
{
    LinearTest test = linear_new_test(design);
    Soundness soundness = test.tested == 0             ? DESIGN_CONFOUNDED
                          : test.full.residual_df == 0 ? DESIGN_UNREPLICATED
                                                       : DESIGN_SOUND;
    linear_free_test(&test);
    return soundness;
}

/* Whether most of the contrast's units are measured in more than one of its groups. */
static bool is_mostly_repeated(const Planner *planner, const Contrast *contrast)
{
    const Predictor *unit = &planner->replicates.items[VARIABLE_UNIT];
    size_t *measures = NEW(size_t, unit->levels), units = 0, repeated = 0;
    for (size_t i = 0; i < unit->count; i++)
        if (side_of(contrast, planner->group[i]) != NOT_FOUND) {
            units += ++measures[unit->level[i]] == 1;
            repeated += measures[unit->level[i]] == 2;
        }
    free(measures);
    return 2 * repeated > units;
}

/* With repeated measures, a contrast is tested within the units if it can be, or between them. */
static PlannedTest plan_test(const Planner *planner, Contrast contrast)
{
    const Frame *frame = &planner->replicates;
    const Predictor *unit = &frame->items[VARIABLE_UNIT];
    Averaging none = {frame->count, frame->count};
    if (planner->is_within_units)
        return plan_on(planner, frame, VARIABLE_UNIT, none, contrast);
    if (!unit->name || unit->levels == frame->count)
        return plan_on(planner, frame, VARIABLE_ADJUSTED, none, contrast);
    if (planner->options->test != TEST_MODERATED)
        fail_usage(
            "only --test moderated can allow for one '%s' in several groups; use it, or give "
            "--unit none",
            unit->name);
    PlannedTest within = plan_on(planner, frame, VARIABLE_UNIT, none, contrast);
    Soundness soundness = judge(&within.design);
    if (soundness == DESIGN_SOUND && is_mostly_repeated(planner, &contrast))
        return within;
    PlannedTest between = plan_between_units(planner, contrast);
    return judge(&between.design) >= soundness ? between : within;
}

static void check_test(const Planner *planner, const PlannedTest *test)
{
    const Design *design = &test->design;
    const Variable *by = &planner->variables.items[VARIABLE_BY];
    bool moderated = design->test == TEST_MODERATED;
    if (!moderated && planner->variables.count > VARIABLE_ADJUSTED)
        fail_usage("only --test moderated can allow for '%s'; use it",
                   planner->variables.items[VARIABLE_ADJUSTED].name);
    if (!moderated && test->contrast.kind == CONTRAST_ARITHMETIC)
        fail_usage("only --test moderated takes arithmetic on groups; use it, or --contrast B,A");
    if (!moderated && by->numbers)
        fail_usage("column '%s' holds numbers, and only --test moderated fits a trend; to compare "
                   "groups, give --contrast B,A or --factors %s",
                   by->name, by->name);
    if (!design->contrast && (design->test == TEST_KS || design->signed_ranks))
        fail_usage("column '%s' has %zu groups, but %s needs two; choose them, as in --contrast "
                   "%s,%s, or give --each",
                   by->name, design->groups,
                   design->test == TEST_KS ? "--test ks" : "a statistic with a sign",
                   names_at(&by->levels, 1), names_at(&by->levels, 0));
    size_t *sizes = NEW(size_t, design->sides);
    for (size_t i = 0; design->test == TEST_WELCH && i < design->count; i++)
        if (design->side[i] != NOT_FOUND)
            sizes[design->side[i]]++;
    for (size_t i = 0; design->test == TEST_WELCH && i < design->count; i++)
        if (design->side[i] != NOT_FOUND && sizes[design->side[i]] == 1)
            fail("%s: group '%s' has one sample, and --test welch needs two; use --test moderated",
                 planner->file, names_at(&by->levels, design->group[i]));
    free(sizes);
}

static void check_estimable(const Planner *planner, const PlannedTest *test)
{
    const Variables *all = &planner->variables;
    const char *by = all->items[VARIABLE_BY].name, *unit = all->items[VARIABLE_UNIT].name;
    Soundness soundness = judge(&test->design);
    if (soundness == DESIGN_CONFOUNDED) {
        Buffer others = {};
        bool adjusts_for_unit = unit && all->count == VARIABLE_ADJUSTED;
        for (size_t v = VARIABLE_UNIT + !adjusts_for_unit; v < all->count; v++)
            buffer_printf(&others, "%s%s", others.length ? "," : "", all->items[v].name);
        fail(
            "%s: the effect of '%s' cannot be told from that of '%s', which would erase %s; adjust "
            "for, or centre within, only what differs within a group and is shared between groups",
            planner->file, by, others.length ? buffer_string(&others) : "a constant",
            test->contrast.label);
    }
    if (soundness == DESIGN_UNREPLICATED && unit)
        fail(
            "%s: with '%s' as the replicate, none are left to estimate a variance for column '%s'; "
            "--unit none counts every column of the matrix, and then speaks of these samples only",
            planner->file, unit, by);
    if (soundness == DESIGN_UNREPLICATED)
        fail("%s: with column '%s', no replicates are left among the %zu samples to estimate a "
             "variance; use fewer groups, or more samples",
             planner->file, by, test->design.count);
}

static void describe_test(Buffer *out, const Planner *planner, const PlannedTest *test)
{
    const Variable *by = &planner->variables.items[VARIABLE_BY];
    const char *unit = planner->variables.items[VARIABLE_UNIT].name;
    const Contrast *contrast = &test->contrast;
    size_t sizes[2] = {};
    for (size_t i = 0; i < planner->replicates.count; i++) {
        sizes[0] += planner->group[i] == contrast->a;
        sizes[1] += planner->group[i] == contrast->b;
    }
    if (contrast->kind == CONTRAST_PAIR)
        buffer_printf(out, "%s (n = %zu) minus %s (n = %zu)", names_at(&by->levels, contrast->b),
                      sizes[1], names_at(&by->levels, contrast->a), sizes[0]);
    else if (contrast->kind == CONTRAST_ARITHMETIC)
        buffer_add(out, contrast->label);
    else if (contrast->kind == CONTRAST_TREND)
        buffer_printf(out, "the trend with %s", by->name);
    else
        buffer_printf(out, "%s %zu groups of %s%s", contrast->weights ? "each of" : "the",
                      by->levels.count, by->name, contrast->weights ? " minus the rest" : "");
    size_t units = planner->variables.items[VARIABLE_UNIT].levels.count;
    if (unit && by->numbers && test->design.count > MANY_STEPS * units)
        message_warning("'%s' varies within each '%s', so its trend counts the cells and speaks of "
                        "these %zu only; to count them instead, cut it into a few groups",
                        by->name, unit, units);
    if (unit && units < planner->replicates.count)
        buffer_printf(out, test->design.summary.into ? " between the units of %s" : " within %s",
                      unit);
}

static void describe(const Planner *planner, Experiment *experiment)
{
    const Variables *all = &planner->variables;
    Buffer *out = &experiment->description;
    for (const PlannedTest *t = experiment->tests; t < experiment->tests + experiment->count; t++)
        if (t->contrast.kind != CONTRAST_REST || t->contrast.b == 0) {
            buffer_add(out, out->length ? " and " : "");
            describe_test(out, planner, t);
        }
    for (size_t i = VARIABLE_ADJUSTED; i < all->count; i++) {
        const Variable *v = &all->items[i];
        buffer_printf(out, "%s %s ", i == VARIABLE_ADJUSTED ? ", adjusted for" : " and", v->name);
        buffer_printf(out, v->numbers ? "(as a number)" : "(%zu levels)", v->levels.count);
    }
    if (planner->replicates.count < all->sample_count)
        buffer_printf(out, ", on %zu means by %s and %s", planner->replicates.count,
                      all->items[VARIABLE_UNIT].name, all->items[VARIABLE_BY].name);
}

static void plan_rest(const Planner *planner, Experiment *experiment)
{
    DesignOptions options = *planner->options;
    options.each = true;
    size_t count = 0;
    Contrast *contrasts =
        contrasts_read(&options, &planner->variables, planner->file, planner->arena, &count);
    experiment->rest = ARENA_NEW(planner->arena, PlannedTest, count);
    for (size_t c = 0; c < count; c++) {
        PlannedTest *test = &experiment->rest[experiment->rest_count];
        *test = plan_test(planner, contrasts[c]);
        experiment->rest_count += judge(&test->design) == DESIGN_SOUND;
    }
}

Experiment experiment_plan(const DesignOptions *options, const Matrix *matrix)
{
    Experiment experiment = {};
    SampleSheet sheet = samples_read(options->samples, &matrix->samples, matrix->file);
    Planner planner = {options, sheet.table.layout.file, variables_read(&sheet, options, matrix),
                       .arena = &experiment.arena};
    const Variables *all = &planner.variables;
    const Variable *by = &all->items[VARIABLE_BY];
    Contrast *contrasts =
        contrasts_read(options, all, planner.file, planner.arena, &experiment.count);
    for (size_t i = 0; i < all->sample_count; i++)
        names_add(&experiment.samples, matrix->samples.texts[all->samples[i]]);
    for (size_t group = 0; !by->numbers && group < by->levels.count; group++)
        names_add(&experiment.groups, by->levels.texts[group]);
    experiment.rows_are_centred = all->rows_are_centred;
    pool_samples(&planner, &experiment);
    experiment.tests = ARENA_NEW(planner.arena, PlannedTest, experiment.count);
    for (size_t c = 0; c < experiment.count; c++) {
        experiment.tests[c] = plan_test(&planner, contrasts[c]);
        check_test(&planner, &experiment.tests[c]);
        check_estimable(&planner, &experiment.tests[c]);
    }
    if (options->plans_rest && contrasts->kind == CONTRAST_ANY && by->levels.count <= MANY_GROUPS)
        plan_rest(&planner, &experiment);
    describe(&planner, &experiment);
    variables_free(&planner.variables);
    samples_free(&sheet);
    return experiment;
}

void experiment_free(Experiment *experiment)
{
    names_free(&experiment->groups);
    names_free(&experiment->samples);
    buffer_free(&experiment->description);
    arena_free(&experiment->arena);
}

void experiment_add_mean_headings(Buffer *out, const Experiment *experiment)
{
    buffer_add(out, experiment->groups.count ? "" : "\tmean");
    for (size_t i = 0; i < experiment->groups.count; i++)
        buffer_printf(out, "\tmean_%s", names_at(&experiment->groups, i));
}
