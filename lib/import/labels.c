#include "import/labels.h"

#include "base/number.h"

#include <stdio.h>

enum { MOST_COLUMNS = 2000, LONGEST_JOINED = 2000 };

static LabelColumn *find_column(Labels *labels, Text name, Place place)
{
    size_t next = labels->names.count, at = names_add(&labels->names, name);
    if (at >= MOST_COLUMNS)
        fail_at(place, "more kinds of sample label than the limit of %d; remove some",
                MOST_COLUMNS);
    if (at == next) {
        RESERVE(labels->columns, labels->capacity, next + 1);
        labels->columns[at] = (LabelColumn){0};
    }
    return &labels->columns[at];
}

void labels_set(Labels *labels, Text name, size_t sample, Text value, Place place)
{
    if (value.length == 0)
        return;
    LabelColumn *column = find_column(labels, name, place);
    if (!column->values || sample >= column->capacity)
        RESIZE(column->values, column->capacity = 2 * sample + 1);
    while (column->count <= sample)
        column->values[column->count++] = NULL;
    Buffer joined = {0};
    const char *earlier = column->values[sample];
    if (earlier) {
        if (strlen(earlier) > LONGEST_JOINED)
            fail_at(place, "label '%.*s' is repeated too often; remove its lines",
                    TEXT_SHOWN(name));
        buffer_printf(&joined, "%s; ", earlier);
    }
    buffer_add_text(&joined, value);
    column->values[sample] = text_keep(buffer_text(&joined), &labels->arena);
    buffer_free(&joined);
}

static size_t find_any_case(const Labels *labels, Text name)
{
    size_t found = names_find(&labels->names, name);
    for (size_t i = 0; found == NOT_FOUND && i < labels->names.count; i++)
        if (text_is_any_case(name, names_at(&labels->names, i)))
            found = i;
    return found;
}

size_t labels_find(const Labels *labels, Text name)
{
    static const char *const ALIKE[] = {"sample", "sample_label", NULL};
    size_t found = find_any_case(labels, name), alike = text_find_word(name, ALIKE);
    return found == NOT_FOUND && alike != NOT_FOUND ? find_any_case(labels, text_of(ALIKE[!alike]))
                                                    : found;
}

void labels_clear(Labels *labels, size_t column)
{
    if (column != NOT_FOUND)
        labels->columns[column].count = 0;
}

static void add_header(Buffer *out, const Names *names)
{
    char other[sizeof "sample_label_" + NUMBER_BYTES] = "sample_label";
    buffer_add(out, "sample");
    for (size_t i = 0, number = 1; i < names->count; i++) {
        bool is_taken = text_is_any_case(names->texts[i], "sample");
        while (names_find(names, text_of(other)) != NOT_FOUND)
            snprintf(other, sizeof other, "sample_label_%zu", ++number);
        buffer_cell(out, is_taken ? other : names_at(names, i));
        if (is_taken)
            snprintf(other, sizeof other, "sample_label_%zu", ++number);
    }
    buffer_add_char(out, '\n');
}

void labels_write(const Labels *labels, const Names *samples, Output *output)
{
    if (!output)
        return;
    Buffer line = {0};
    add_header(&line, &labels->names);
    output_write(output, &line);
    for (size_t sample = 0; sample < samples->count; sample++) {
        buffer_add(&line, names_at(samples, sample));
        for (size_t i = 0; i < labels->names.count; i++) {
            const LabelColumn *column = &labels->columns[i];
            const char *value = sample < column->count ? column->values[sample] : NULL;
            buffer_cell(&line, value ? value : "NA");
        }
        buffer_add_char(&line, '\n');
        output_write(output, &line);
    }
    buffer_free(&line);
    output_close(output);
}

void labels_free(Labels *labels)
{
    for (size_t i = 0; i < labels->names.count; i++)
        free(labels->columns[i].values);
    free(labels->columns);
    names_free(&labels->names);
    arena_free(&labels->arena);
    *labels = (Labels){0};
}
