#include "io/variables.h"

#include "base/number.h"

#include <math.h>

static void find_columns(Variables *all, const SampleSheet *sheet, const Question *question)
{
    const Table *table = &sheet->table;
    Columns adjust = table_columns(table, question->adjust, "--adjust");
    size_t by = samples_column(sheet, question->by, "--by");
    all->count = adjust.count + 1;
    all->items = NEW(Variable, all->count);
    for (size_t v = 0; v < all->count; v++) {
        size_t column = v ? adjust.columns[v - 1] : by;
        if (v && column == by)
            fail_usage("'%s' is in both --by and --adjust; take it out of one", question->by);
        all->items[v] =
            (Variable){table->layout.names[column], column, samples_groups(sheet, column)};
    }
    free(adjust.columns);
}

static void choose_samples(Variables *all, const SampleSheet *sheet)
{
    const Names *samples = sheet->samples;
    all->samples = NEW(size_t, samples->count);
    Names left_out = {0};
    for (size_t sample = 0; sample < samples->count; sample++) {
        bool labelled = true;
        for (size_t v = 0; v < all->count; v++)
            labelled &= all->items[v].groups.of[sample] != NOT_FOUND;
        if (labelled)
            all->samples[all->sample_count++] = sample;
        else if (sheet->rows[sample] != NOT_FOUND)
            names_add(&left_out, samples->texts[sample]);
    }
    Buffer list = {0};
    samples_add_list(&list, &left_out);
    if (left_out.count && all->sample_count)
        message_warning("%s: left out %zu sample%s with no value for --by or --adjust: %s",
                        sheet->table.layout.file, left_out.count, plural(left_out.count),
                        buffer_string(&list));
    buffer_free(&list);
    names_free(&left_out);
}

/* Returns the number of samples that have a level to themselves. */
static size_t number_levels(const Variables *all, Variable *variable)
{
    const Groups *groups = &variable->groups;
    size_t *sizes = NEW(size_t, groups->names.count), alone = 0;
    for (size_t i = 0; i < all->sample_count; i++)
        sizes[groups->of[all->samples[i]]]++;
    for (size_t g = 0; g < groups->names.count; g++) {
        alone += sizes[g] == 1;
        if (sizes[g])
            names_add(&variable->levels, groups->names.texts[g]);
    }
    variable->level = NEW(size_t, all->sample_count);
    for (size_t i = 0; i < all->sample_count; i++)
        variable->level[i] =
            names_find(&variable->levels, groups->names.texts[groups->of[all->samples[i]]]);
    free(sizes);
    return alone;
}

static bool is_listed(const SampleSheet *sheet, const char *list, const char *option, size_t column)
{
    Columns listed = table_columns(&sheet->table, list, option);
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

static void classify(const Variables *all, Variable *variable, const SampleSheet *sheet,
                     const Question *question)
{
    bool is_tested = variable == all->items;
    size_t alone = number_levels(all, variable);
    bool factor = is_listed(sheet, question->factors, "--factors", variable->column) ||
                  (is_tested && question->contrast);
    bool numeric = is_listed(sheet, question->numeric, "--numeric", variable->column);
    if (factor && numeric)
        fail_usage("'%s' cannot be both groups and numbers; check --numeric", variable->name);
    if (!numeric && (factor || !is_mostly_numbers(&variable->levels)))
        return;
    double *numbers = samples_numbers(sheet, variable->column);
    for (size_t i = 0; i < all->sample_count; i++)
        numbers[i] = numbers[all->samples[i]];
    if (numeric || is_tested || !looks_like_labels(numbers, all->sample_count, alone))
        variable->numbers = numbers;
    else
        free(numbers);
}

Variables variables_read(const SampleSheet *sheet, const Question *question)
{
    Variables all = {0};
    find_columns(&all, sheet, question);
    choose_samples(&all, sheet);
    for (size_t v = 0; v < all.count; v++)
        classify(&all, &all.items[v], sheet, question);
    return all;
}

void variables_free(Variables *variables)
{
    for (Variable *v = variables->items; v < variables->items + variables->count; v++) {
        samples_free_groups(&v->groups);
        names_free(&v->levels);
        free(v->level);
        free(v->numbers);
    }
    free(variables->items);
}
