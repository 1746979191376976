#include "io/experiment.h"

#include "base/hash.h"
#include "stats/linear.h"

enum { MOST_COLUMNS = 1000 };

typedef struct {
    const char *file; /* the sheet */
    const Question *question;
    const Variable *variables;
    size_t count;
    Design *design;
} Plan;

/* A group's own name may hold a comma. */
static void find_contrast(const Plan *plan, size_t *a, size_t *b)
{
    const Variable *by = plan->variables;
    const char *contrast = plan->question->contrast;
    for (const char *comma = strchr(contrast, ','); comma; comma = strchr(comma + 1, ',')) {
        *b = names_find(&by->levels, text_trim(text_between(contrast, comma)));
        *a = names_find(&by->levels, text_trim(text_of(comma + 1)));
        if (*a != NOT_FOUND && *b != NOT_FOUND && *a != *b)
            return;
    }
    Buffer list = {0};
    samples_add_list(&list, &by->levels);
    fail("%s: --contrast '%s' does not name two groups of column '%s'; write B,A with two of %s",
         plan->file, contrast, by->name, buffer_string(&list));
}

static void assign_sides(const Plan *plan, Buffer *description)
{
    const Variable *by = plan->variables;
    Design *design = plan->design;
    size_t a = 0, b = 1, sizes[2] = {0};
    if (plan->question->contrast)
        find_contrast(plan, &a, &b);
    design->groups = by->numbers ? 1 : by->levels.count;
    design->sides = plan->question->contrast ? 2 : design->groups;
    design->group = NEW(size_t, design->count);
    design->side = NEW(size_t, design->count);
    for (size_t i = 0; i < design->count && !by->numbers; i++) {
        size_t group = design->group[i] = by->level[i];
        design->side[i] = design->sides > 2 ? group : group == a ? 0 : group == b ? 1 : NOT_FOUND;
        if (design->side[i] < 2)
            sizes[design->side[i]]++;
    }
    if (by->numbers)
        buffer_printf(description, "the trend with %s", by->name);
    else if (design->sides > 2)
        buffer_printf(description, "the %zu groups of %s", design->sides, by->name);
    else
        buffer_printf(description, "%s (n = %zu) minus %s (n = %zu)", names_at(&by->levels, b),
                      sizes[1], names_at(&by->levels, a), sizes[0]);
}

static double *add_column(const Plan *plan, const Variable *variable)
{
    Design *design = plan->design;
    if (design->width == MOST_COLUMNS)
        fail("%s: column '%s' takes the model past the limit of %d terms; use fewer groups",
             plan->file, variable->name, MOST_COLUMNS);
    RESIZE(design->columns, ++design->width * design->count);
    return design->columns + (design->width - 1) * design->count;
}

static void add_indicator(const Plan *plan, const Variable *variable, size_t level)
{
    double *column = add_column(plan, variable);
    for (size_t i = 0; i < plan->design->count; i++)
        column[i] = variable->level[i] == level;
}

static void add_variable(const Plan *plan, const Variable *variable)
{
    double *column = variable->numbers ? add_column(plan, variable) : NULL;
    for (size_t i = 0; column && i < plan->design->count; i++)
        column[i] = variable->numbers[i] - variable->numbers[0];
    for (size_t level = 1; !column && level < variable->levels.count; level++)
        add_indicator(plan, variable, level);
}

static void split_blocks(Design *design, const Variable *factor)
{
    Names blocks = {0};
    for (size_t i = 0; i < design->count; i++) {
        size_t pair[] = {design->block[i], factor->level[i]};
        design->block[i] = names_add(&blocks, (Text){(const char *)pair, sizeof pair});
    }
    design->blocks = blocks.count;
    names_free(&blocks);
}

static void add_adjustments(const Plan *plan, Buffer *description)
{
    Design *design = plan->design;
    const Variable *first = plan->variables + 1, *end = plan->variables + plan->count;
    const Variable *widest = NULL;
    design->block = NEW(size_t, design->count);
    design->level = NEW(size_t, design->count);
    design->blocks = design->levels = 1;
    for (const Variable *v = first; v < end; v++) {
        buffer_printf(description, "%s %s ", v == first ? ", adjusted for" : " and", v->name);
        buffer_printf(description, v->numbers ? "(as a number)" : "(%zu levels)", v->levels.count);
        if (v->numbers)
            continue;
        split_blocks(design, v);
        if (v->levels.count > design->levels) {
            widest = v;
            design->levels = v->levels.count;
            memcpy(design->level, v->level, design->count * sizeof *design->level);
        }
    }
    for (const Variable *v = first; v < end; v++)
        if (!v->numbers && v != widest)
            add_variable(plan, v);
    design->factors_end = design->width;
    for (const Variable *v = first; v < end; v++)
        if (v->numbers)
            add_variable(plan, v);
    design->covariates_end = design->tested_start = design->width;
}

/* A has no column, and B's is the last: its coefficient is then B minus A. */
static void add_tested(const Plan *plan)
{
    Design *design = plan->design;
    const Variable *by = plan->variables;
    if (design->sides != 2) {
        add_variable(plan, by);
        return;
    }
    size_t a = 0, b = 0;
    for (size_t i = 0; i < design->count; i++) {
        a = design->side[i] == 0 ? design->group[i] : a;
        b = design->side[i] == 1 ? design->group[i] : b;
    }
    for (size_t group = 0; group < design->groups; group++)
        if (group != a && group != b)
            add_indicator(plan, by, group);
    design->tested_start = design->width;
    add_indicator(plan, by, b);
}

static void check_test(const Plan *plan)
{
    const Design *design = plan->design;
    const Variable *by = plan->variables;
    if (design->test != TEST_MODERATED && by->numbers)
        fail_usage("column '%s' holds numbers, and only --test moderated fits a trend; to compare "
                   "groups, give --contrast B,A or --factors %s",
                   by->name, by->name);
    if (!design_is_directed(design) && (design->test == TEST_KS || design->signed_ranks))
        fail_usage("column '%s' has %zu groups, but %s needs two; choose them, as in --contrast "
                   "%s,%s",
                   by->name, design->groups,
                   design->test == TEST_KS ? "--test ks" : "a statistic with a sign",
                   names_at(&by->levels, 1), names_at(&by->levels, 0));
    size_t *sizes = NEW(size_t, design->groups);
    for (size_t i = 0; i < design->count; i++)
        sizes[design->group[i]] += design->side[i] != NOT_FOUND;
    for (size_t group = 0; design->test == TEST_WELCH && group < design->groups; group++)
        if (sizes[group] == 1)
            fail("%s: group '%s' has one sample, and --test welch needs two; use --test moderated",
                 plan->file, names_at(&by->levels, group));
    free(sizes);
}

static void check_estimable(const Plan *plan)
{
    const char *file = plan->file, *by = plan->variables->name;
    Basis basis = linear_new_basis(plan->design);
    if (basis.tested == 0)
        fail("%s: the effect of '%s' cannot be told from that of '%s'; adjust only for what "
             "differs among the samples of a group, and is shared between groups",
             file, by, plan->question->adjust ? plan->question->adjust : "a constant");
    if (basis.residual_df == 0)
        fail("%s: with column '%s', no replicates are left among the %zu samples to estimate a "
             "variance; use fewer groups, or more samples",
             file, by, plan->design->count);
    linear_free_basis(&basis);
}

Experiment experiment_plan(const SampleSheet *sheet, const Question *question)
{
    Variables variables = variables_read(sheet, question);
    Experiment experiment = {{.test = (CompareTest)question->test,
                              .signed_ranks = question->needs_sign,
                              .count = variables.sample_count,
                              .samples = variables.samples,
                              .identity = NEW(uint64_t, variables.sample_count)}};
    for (size_t i = 0; i < variables.sample_count; i++)
        experiment.design.identity[i] = hash_text(sheet->samples->texts[variables.samples[i]]);
    Plan plan = {sheet->table.layout.file, question, variables.items, variables.count,
                 &experiment.design};
    const Variable *by = plan.variables;
    if (by->levels.count < 2)
        fail("%s: column '%s' has %s among the samples; choose a --by that tells them apart",
             plan.file, by->name, by->levels.count ? "one value" : "no values");
    assign_sides(&plan, &experiment.description);
    check_test(&plan);
    add_adjustments(&plan, &experiment.description);
    add_tested(&plan);
    check_estimable(&plan);

    for (size_t group = 0; !by->numbers && group < by->levels.count; group++)
        names_add(&experiment.groups, by->levels.texts[group]);
    variables_free(&variables);
    return experiment;
}

void experiment_free(Experiment *experiment)
{
    Design *design = &experiment->design;
    free(design->samples);
    free(design->group);
    free(design->side);
    free(design->level);
    free(design->columns);
    free(design->block);
    free(design->identity);
    names_free(&experiment->groups);
    buffer_free(&experiment->description);
}
