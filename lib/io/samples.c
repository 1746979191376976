#include "io/samples.h"

#include "base/number.h"

#include <math.h>

enum { NAMES_LISTED = 20, COLUMNS_SEARCHED = 1000 };

void samples_add_list(Buffer *out, const Names *names)
{
    for (size_t i = 0; i < size_min(names->count, NAMES_LISTED); i++)
        buffer_printf(out, "%s'%.*s'", i ? ", " : "", TEXT_SHOWN(names->texts[i]));
    if (names->count > NAMES_LISTED)
        buffer_printf(out, " and %zu more", names->count - NAMES_LISTED);
}

static size_t count_matches(const Table *table, size_t column, const Names *samples)
{
    bool *seen = NEW(bool, samples->count);
    size_t distinct = 0;
    for (size_t row = 0; row < table->count; row++) {
        size_t sample = names_find(samples, table_cell(table, row, column));
        if (sample != NOT_FOUND && !seen[sample]) {
            seen[sample] = true;
            distinct++;
        }
    }
    free(seen);
    return distinct;
}

static size_t find_names(const Table *table, const Names *samples, const char *matrix_file)
{
    size_t best = 0, most = 0, width = size_min(table->layout.width, COLUMNS_SEARCHED);
    for (size_t column = 0; column < width && most < samples->count; column++) {
        size_t matches = count_matches(table, column, samples);
        best = matches > most ? column : best;
        most = size_max(matches, most);
    }
    if (most == 0) {
        Text ours = table->count ? table_cell(table, 0, 0) : text_of("");
        Text theirs = samples->count ? samples->texts[0] : text_of("");
        fail("%s: no column holds the sample names of %s, such as '%.*s' (the first row starts "
             "with '%.*s'); spell the names alike in both, with samples in the matrix's columns",
             table->layout.file, matrix_file, TEXT_SHOWN(theirs), TEXT_SHOWN(ours));
    }
    return best;
}

/* Frees the names. */
static void warn_of_absent(Names *absent, const char *file, const char *other_file)
{
    Buffer list = {0};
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
    size_t column = sheet.name_column = find_names(table, samples, matrix_file);
    for (size_t i = 0; i < samples->count; i++)
        sheet.rows[i] = NOT_FOUND;

    Names only_in_sheet = {0}, only_in_matrix = {0};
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
    *sheet = (SampleSheet){0};
}

size_t samples_column(const SampleSheet *sheet, const char *name, const char *option)
{
    Buffer advice = {0};
    buffer_printf(&advice, "check %s", option);
    size_t column = layout_require(&sheet->table.layout, text_of(name), buffer_string(&advice));
    buffer_free(&advice);
    return column;
}

static Text cell_of(const SampleSheet *sheet, size_t sample, size_t column)
{
    size_t row = sheet->rows[sample];
    return row == NOT_FOUND ? text_of("") : table_cell(&sheet->table, row, column);
}

bool samples_has_value(const SampleSheet *sheet, size_t sample, size_t column)
{
    double value = 0;
    return !number_parse_cell(cell_of(sheet, sample, column), &value) || !isnan(value);
}

bool samples_are_numbers(const SampleSheet *sheet, size_t column)
{
    bool any = false;
    for (size_t i = 0; i < sheet->samples->count; i++) {
        double value = 0;
        if (!number_parse_cell(cell_of(sheet, i, column), &value) || isinf(value))
            return false;
        any |= !isnan(value);
    }
    return any;
}

double *samples_numbers(const SampleSheet *sheet, size_t column)
{
    double *values = NEW(double, sheet->samples->count);
    for (size_t i = 0; i < sheet->samples->count; i++) {
        Text cell = cell_of(sheet, i, column);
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

Groups samples_groups(const SampleSheet *sheet, size_t column)
{
    size_t count = sheet->samples->count, found = 0;
    Groups groups = {.of = NEW(size_t, count), .sizes = NEW(size_t, count)};
    Labelled *labelled = NEW(Labelled, count);
    double *values =
        samples_are_numbers(sheet, column) ? samples_numbers(sheet, column) : NEW(double, count);
    /* Over all rows, so that a sample which the matrix lacks cannot turn a contrast around. */
    Names labels = {0};
    for (size_t row = 0; row < sheet->table.count; row++)
        names_add(&labels, table_cell(&sheet->table, row, column));
    for (size_t i = 0; i < count; i++) {
        Text label = cell_of(sheet, i, column);
        groups.of[i] = NOT_FOUND;
        if (samples_has_value(sheet, i, column))
            labelled[found++] = (Labelled){values[i], names_find(&labels, label), i};
    }
    qsort(labelled, found, sizeof *labelled, compare_labelled);
    for (const Labelled *one = labelled; one < labelled + found; one++) {
        groups.of[one->sample] = names_add(&groups.names, cell_of(sheet, one->sample, column));
        groups.sizes[groups.of[one->sample]]++;
    }
    names_free(&labels);
    free(labelled);
    free(values);
    return groups;
}

void samples_free_groups(Groups *groups)
{
    names_free(&groups->names);
    free(groups->of);
    free(groups->sizes);
    *groups = (Groups){0};
}
