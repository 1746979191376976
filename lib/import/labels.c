#include "import/labels.h"

enum { MOST_COLUMNS = 2000, LONGEST_JOINED = 2000 };

static LabelColumn *find_column(Labels *labels, Text name, Place place)
{
    size_t next = labels->names.count;
    /* The sheet's own first column has this name. */
    size_t at = names_add(&labels->names,
                          text_is_any_case(name, "sample") ? text_of("sample_label") : name);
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

void labels_write(const Labels *labels, const Names *samples, Output *output)
{
    if (!output)
        return;
    Buffer line = {0};
    buffer_add(&line, "sample");
    for (size_t i = 0; i < labels->names.count; i++)
        buffer_cell(&line, names_at(&labels->names, i));
    buffer_add_char(&line, '\n');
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
