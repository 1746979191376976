#include "io/samples.h"

#include "base/number.h"
#include "io/guess.h"

#include <ctype.h>
#include <math.h>

enum { NAMES_LISTED = 20 };

void samples_add_list(Buffer *out, const Names *names)
{
    for (size_t i = 0; i < size_min(names->count, NAMES_LISTED); i++)
        buffer_printf(out, "%s'%.*s'", i ? ", " : "", TEXT_SHOWN(names->texts[i]));
    if (names->count > NAMES_LISTED)
        buffer_printf(out, " and %zu more", names->count - NAMES_LISTED);
}

/* Frees the names. */
static void warn_of_absent(Names *absent, const char *file, const char *other_file)
{
    Buffer list = {};
    samples_add_list(&list, absent);
    if (absent->count)
        message_warning("%zu sample%s of %s %s not in %s: %s", absent->count, plural(absent->count),
                        file, absent->count == 1 ? "is" : "are", other_file, buffer_string(&list));
    buffer_free(&list);
    names_free(absent);
}

SampleSheet samples_read(const char *path, const Names *samples, const char *matrix_file)
{
    SampleSheet sheet = {table_read(path), samples, NEW(size_t, samples->count)};
    const Table *table = &sheet.table;
    size_t column = sheet.name_column =
        guess_name_column(&table->layout, (Lines){table->rows, table->count}, samples, matrix_file);
    sheet.kinds = NEW(uint8_t, table->layout.width);
    for (size_t i = 0; i < samples->count; i++)
        sheet.rows[i] = NOT_FOUND;

    Names only_in_sheet = {}, only_in_matrix = {};
    for (size_t row = 0; row < table->count; row++) {
        Text name = table_cell(table, row, column);
        size_t sample = names_find(samples, name);
        if (sample == NOT_FOUND)
            names_add(&only_in_sheet, name);
        else if (sheet.rows[sample] == NOT_FOUND)
            sheet.rows[sample] = row;
        else
            fail_at(table_place(table, row, column),
                    "sample '%.*s' is also on line %zu; keep one row for each sample",
                    TEXT_SHOWN(name), table->rows[sheet.rows[sample]].number);
    }
    for (size_t i = 0; i < samples->count; i++)
        if (sheet.rows[i] == NOT_FOUND)
            names_add(&only_in_matrix, samples->texts[i]);
    warn_of_absent(&only_in_matrix, matrix_file, table->layout.file);
    warn_of_absent(&only_in_sheet, table->layout.file, matrix_file);
    return sheet;
}

void samples_free(SampleSheet *sheet)
{
    table_free(&sheet->table);
    free(sheet->rows);
    free(sheet->kinds);
    *sheet = (SampleSheet){};
}

size_t samples_column(const SampleSheet *sheet, const char *name, const char *option)
{
    Buffer advice = {};
    buffer_printf(&advice, "check %s", option);
    size_t column = layout_require(&sheet->table.layout, text_of(name), buffer_string(&advice));
    buffer_free(&advice);
    return column;
}

Text samples_cell(const SampleSheet *sheet, size_t sample, size_t column)
{
    size_t row = sheet->rows[sample];
    return row == NOT_FOUND ? text_of("") : table_cell(&sheet->table, row, column);
}

bool samples_are_numbers(const SampleSheet *sheet, size_t column)
{
    enum { UNKNOWN, TEXT, NUMBERS };
    uint8_t *kind = &sheet->kinds[column];
    if (*kind != UNKNOWN)
        return *kind == NUMBERS;
    *kind = TEXT;
    bool any = false;
    for (size_t i = 0; i < sheet->samples->count; i++) {
        double value = 0;
        if (!number_parse_cell(samples_cell(sheet, i, column), &value) || isinf(value))
            return false;
        any |= !isnan(value);
    }
    *kind = any ? NUMBERS : TEXT;
    return any;
}

/* Among words, null is a genotype and Na is sodium. */
bool samples_has_value(const SampleSheet *sheet, size_t sample, size_t column)
{
    Text cell = samples_cell(sheet, sample, column);
    double value = 0;
    if (text_is_any_case(cell, "null") || text_is(cell, "Na"))
        return !samples_are_numbers(sheet, column);
    return !number_parse_cell(cell, &value) || !isnan(value);
}

double *samples_numbers(const SampleSheet *sheet, size_t column)
{
    double *values = NEW(double, sheet->samples->count);
    for (size_t i = 0; i < sheet->samples->count; i++) {
        Text cell = samples_cell(sheet, i, column);
        if (!number_parse_cell(cell, &values[i]) || isinf(values[i]))
            layout_fail_number(table_place(&sheet->table, sheet->rows[i], column), cell);
    }
    return values;
}

typedef struct {
    double value;
    size_t appearance, sample;
} Labelled;

static int compare_labelled(const void *first, const void *second)
{
    const Labelled *a = first, *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->appearance > b->appearance) - (a->appearance < b->appearance);
}

void samples_refuse_near_twins(Place place, const Names *labels)
{
    Names folded = {};
    for (size_t i = 0; i < labels->count; i++) {
        char *label = text_copy(labels->texts[i]);
        for (char *c = label; *c; c++)
            *c = (char)(*c == ' ' ? '_' : tolower((unsigned char)*c));
        size_t twin =
            names_add(&folded, (Text){label, strlen(label) - text_ends_with(text_of(label), ".")});
        free(label);
        if (twin != i)
            fail_at(place,
                    "'%.*s' and '%.*s' may be one group or two; spell them alike, or give them "
                    "names that differ in more than case, spacing or a last point",
                    TEXT_SHOWN(labels->texts[twin]), TEXT_SHOWN(labels->texts[i]));
    }
    names_free(&folded);
}

Groups samples_groups(const SampleSheet *sheet, size_t column)
{
    size_t count = sheet->samples->count, found = 0;
    Groups groups = {.of = NEW(size_t, count), .sizes = NEW(size_t, count)};
    Labelled *labelled = NEW(Labelled, count);
    double *values =
        samples_are_numbers(sheet, column) ? samples_numbers(sheet, column) : NEW(double, count);
    /* Over all rows, so that a sample which the matrix lacks cannot turn a contrast around. */
    Names labels = {};
    for (size_t row = 0; row < sheet->table.count; row++)
        names_add(&labels, table_cell(&sheet->table, row, column));
    for (size_t i = 0; i < count; i++) {
        Text label = samples_cell(sheet, i, column);
        groups.of[i] = NOT_FOUND;
        if (samples_has_value(sheet, i, column))
            labelled[found++] = (Labelled){values[i], names_find(&labels, label), i};
    }
    qsort(labelled, found, sizeof *labelled, compare_labelled);
    for (const Labelled *one = labelled; one < labelled + found; one++) {
        groups.of[one->sample] = names_add(&groups.names, samples_cell(sheet, one->sample, column));
        groups.sizes[groups.of[one->sample]]++;
    }
    samples_refuse_near_twins(layout_place(&sheet->table.layout, 0, column), &groups.names);
    names_free(&labels);
    free(labelled);
    free(values);
    return groups;
}

/* The pairs that occur, in the order of the first and then of the second. Frees both. */
static Groups cross(Groups first, Groups second, size_t count)
{
    Groups crossed = {.of = NEW(size_t, count), .sizes = NEW(size_t, count)};
    Labelled *labelled = NEW(Labelled, count);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        crossed.of[i] = NOT_FOUND;
        if (first.of[i] != NOT_FOUND && second.of[i] != NOT_FOUND)
            labelled[found++] = (Labelled){(double)first.of[i], second.of[i], i};
    }
    qsort(labelled, found, sizeof *labelled, compare_labelled);
    Buffer name = {};
    for (const Labelled *one = labelled; one < labelled + found; one++, name.length = 0) {
        buffer_printf(&name, "%s:%s", names_at(&first.names, first.of[one->sample]),
                      names_at(&second.names, one->appearance));
        crossed.sizes[crossed.of[one->sample] = names_add(&crossed.names, buffer_text(&name))]++;
    }
    buffer_free(&name);
    free(labelled);
    samples_free_groups(&first);
    samples_free_groups(&second);
    return crossed;
}

Columns samples_by_columns(const SampleSheet *sheet, const char *by)
{
    const Layout *layout = &sheet->table.layout;
    Text rest = text_of(by), name;
    char separator = layout_find(layout, rest) == NOT_FOUND ? ':' : '\0';
    Columns found = {NEW(size_t, text_count(rest, ':') + 1), 0};
    while (text_split(&rest, separator, &name))
        found.columns[found.count++] = layout_require(layout, name, "check --by");
    return found;
}

Groups samples_groups_by(const SampleSheet *sheet, const char *by)
{
    Columns parts = samples_by_columns(sheet, by);
    Groups groups = samples_groups(sheet, parts.columns[0]);
    for (size_t i = 1; i < parts.count; i++)
        groups = cross(groups, samples_groups(sheet, parts.columns[i]), sheet->samples->count);
    free(parts.columns);
    return groups;
}

void samples_free_groups(Groups *groups)
{
    names_free(&groups->names);
    free(groups->of);
    free(groups->sizes);
    *groups = (Groups){};
}
