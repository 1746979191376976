#include "compare/experiment.h"

#include "base/hash.h"
#include "base/number.h"
#include "compare/linear.h"

#include <math.h>

enum { MOST_COLUMNS = 1000 };

/* A column of the sheet, over the samples that take part. */
typedef struct {
    const char *name;
    size_t column;
    Groups groups;   /* over all of the matrix's samples */
    size_t *level;   /* numbered without gaps, in the groups' order */
    Names levels;    /* those that occur */
    double *numbers; /* NULL for a factor */
} Variable;

typedef struct {
    const SampleSheet *sheet;
    const Question *question;
    Variable *variables; /* the one that is tested, and then those that are adjusted for */
    size_t count;
    Design *design;
} Plan;

static void read_variables(Plan *plan)
{
    const Table *table = &plan->sheet->table;
    Columns adjust = table_columns(table, plan->question->adjust, "--adjust");
    size_t by = samples_column(plan->sheet, plan->question->by, "--by");
    plan->count = adjust.count + 1;
    plan->variables = NEW(Variable, plan->count);
    for (size_t v = 0; v < plan->count; v++) {
        size_t column = v ? adjust.columns[v - 1] : by;
        if (v && column == by)
            fail_usage("'%s' is in both --by and --adjust; take it out of one", plan->question->by);
        plan->variables[v] =
            (Variable){table->layout.names[column], column, samples_groups(plan->sheet, column)};
    }
    free(adjust.columns);
}

static void choose_samples(const Plan *plan)
{
    const Names *samples = plan->sheet->samples;
    Design *design = plan->design;
    design->samples = NEW(size_t, samples->count);
    design->identity = NEW(uint64_t, samples->count);
    Names left_out = {0};
    for (size_t sample = 0; sample < samples->count; sample++) {
        bool labelled = true;
        for (size_t v = 0; v < plan->count; v++)
            labelled &= plan->variables[v].groups.of[sample] != NOT_FOUND;
        if (labelled) {
            design->identity[design->count] = hash_text(samples->texts[sample]);
            design->samples[design->count++] = sample;
        } else if (plan->sheet->rows[sample] != NOT_FOUND) {
            names_add(&left_out, samples->texts[sample]);
        }
    }
    Buffer list = {0};
    samples_add_list(&list, &left_out);
    if (left_out.count && design->count)
        message_warning("%s: left out %zu sample%s with no value for --by or --adjust: %s",
                        plan->sheet->table.layout.file, left_out.count, plural(left_out.count),
                        buffer_string(&list));
    buffer_free(&list);
    names_free(&left_out);
}

/* Returns the number of samples that have a level to themselves. */
static size_t number_levels(const Design *design, Variable *variable)
{
    const Groups *groups = &variable->groups;
    size_t *sizes = NEW(size_t, groups->names.count), alone = 0;
    for (size_t i = 0; i < design->count; i++)
        sizes[groups->of[design->samples[i]]]++;
    for (size_t g = 0; g < groups->names.count; g++) {
        alone += sizes[g] == 1;
        if (sizes[g])
            names_add(&variable->levels, groups->names.texts[g]);
    }
    variable->level = NEW(size_t, design->count);
    for (size_t i = 0; i < design->count; i++)
        variable->level[i] =
            names_find(&variable->levels, groups->names.texts[groups->of[design->samples[i]]]);
    free(sizes);
    return alone;
}

static bool is_listed(const Plan *plan, const char *list, const char *option, size_t column)
{
    Columns listed = table_columns(&plan->sheet->table, list, option);
    bool found = false;
    for (size_t i = 0; i < listed.count; i++)
        found |= listed.columns[i] == column;
    free(listed.columns);
    return found;
}

/* Batches and pairs are often numbered, and a line through such numbers would adjust for little. */
static bool looks_like_labels(const double *numbers, size_t count, size_t alone)
{
    for (size_t i = 0; i < count; i++)
        if (numbers[i] != floor(numbers[i]))
            return false;
    return 2 * alone < count;
}

/* One mistyped cell among quantities is an error, and must not turn them into labels. */
static bool is_mostly_numbers(const Names *levels)
{
    size_t numbers = 0;
    for (size_t i = 0; i < levels->count; i++)
        numbers += number_parse(levels->texts[i], &(double){0});
    return levels->count > 2 && 5 * numbers > 4 * levels->count;
}

static void classify(const Plan *plan, Variable *variable, bool is_tested)
{
    const Design *design = plan->design;
    size_t alone = number_levels(design, variable);
    bool factor = is_listed(plan, plan->question->factors, "--factors", variable->column) ||
                  (is_tested && plan->question->contrast);
    bool numeric = is_listed(plan, plan->question->numeric, "--numeric", variable->column);
    if (factor && numeric)
        fail_usage("'%s' cannot be both groups and numbers; check --numeric", variable->name);
    if (!numeric && (factor || !is_mostly_numbers(&variable->levels)))
        return;
    double *numbers = samples_numbers(plan->sheet, variable->column);
    for (size_t i = 0; i < design->count; i++)
        numbers[i] = numbers[design->samples[i]];
    if (numeric || is_tested || !looks_like_labels(numbers, design->count, alone))
        variable->numbers = numbers;
    else
        free(numbers);
}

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
         plan->sheet->table.layout.file, contrast, by->name, buffer_string(&list));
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
             plan->sheet->table.layout.file, variable->name, MOST_COLUMNS);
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
                 plan->sheet->table.layout.file, names_at(&by->levels, group));
    free(sizes);
}

static void check_estimable(const Plan *plan)
{
    const char *file = plan->sheet->table.layout.file, *by = plan->variables->name;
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
    Experiment experiment = {
        {.test = (CompareTest)question->test, .signed_ranks = question->needs_sign}};
    Plan plan = {.sheet = sheet, .question = question, .design = &experiment.design};
    read_variables(&plan);
    choose_samples(&plan);
    for (size_t v = 0; v < plan.count; v++)
        classify(&plan, &plan.variables[v], v == 0);
    const Variable *by = plan.variables;
    if (by->levels.count < 2)
        fail("%s: column '%s' has %s among the samples; choose a --by that tells them apart",
             sheet->table.layout.file, by->name, by->levels.count ? "one value" : "no values");
    assign_sides(&plan, &experiment.description);
    check_test(&plan);
    add_adjustments(&plan, &experiment.description);
    add_tested(&plan);
    check_estimable(&plan);

    for (size_t group = 0; !by->numbers && group < by->levels.count; group++)
        names_add(&experiment.groups, by->levels.texts[group]);
    for (Variable *v = plan.variables; v < plan.variables + plan.count; v++) {
        samples_free_groups(&v->groups);
        names_free(&v->levels);
        free(v->level);
        free(v->numbers);
    }
    free(plan.variables);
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
