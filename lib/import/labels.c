#include "import/labels.h"

#include "base/limits.h"
#include "base/number.h"
#include "io/cells.h"

#include <math.h>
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
        labels->columns[at] = (LabelColumn){};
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
        column->values[column->count++] = nullptr;
    Buffer joined = {};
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

static size_t find_any_case(const Names *names, Text name)
{
    size_t found = names_find(names, name);
    for (size_t i = 0; found == NOT_FOUND && i < names->count; i++)
        if (text_is_any_case(name, names_at(names, i)))
            found = i;
    return found;
}

size_t labels_find(const Labels *labels, Text name)
{
    static const char *const ALIKE[] = {"sample", "sample_label", nullptr};
    size_t found = find_any_case(&labels->names, name), alike = text_find_word(name, ALIKE);
    return found == NOT_FOUND && alike != NOT_FOUND
               ? find_any_case(&labels->names, text_of(ALIKE[!alike]))
               : found;
}

Text labels_at(const Labels *labels, size_t column, size_t sample)
{
    const LabelColumn *own = &labels->columns[column];
    return text_of(sample < own->count && own->values[sample] ? own->values[sample] : "");
}

void labels_clear(Labels *labels, size_t column)
{
    if (column != NOT_FOUND)
        labels->columns[column].count = 0;
}

void labels_keep(Labels *labels, const bool *kept, size_t count)
{
    for (size_t c = 0; c < labels->names.count; c++) {
        LabelColumn *column = &labels->columns[c];
        size_t before = size_min(column->count, count);
        column->count = 0;
        for (size_t i = 0; i < before; i++)
            if (kept[i])
                column->values[column->count++] = column->values[i];
    }
}

static void add_header(Buffer *out, const Names *names, const char *key)
{
    char other[sizeof "sample_label_" + NUMBER_BYTES];
    snprintf(other, sizeof other, "%s_label", key);
    buffer_add(out, key);
    for (size_t i = 0, number = 1; i < names->count; i++) {
        bool is_taken = text_is_any_case(names->texts[i], key);
        while (names_find(names, text_of(other)) != NOT_FOUND)
            snprintf(other, sizeof other, "%s_label_%zu", key, ++number);
        buffer_cell(out, is_taken ? other : names_at(names, i));
        if (is_taken)
            snprintf(other, sizeof other, "%s_label_%zu", key, ++number);
    }
    buffer_add_char(out, '\n');
}

void labels_write(const Labels *labels, const Names *samples, Output *output)
{
    if (!output)
        return;
    Buffer line = {};
    add_header(&line, &labels->names, labels->are_cells ? "cell" : "sample");
    output_write(output, &line);
    for (size_t sample = 0; sample < samples->count; sample++) {
        buffer_add(&line, names_at(samples, sample));
        for (size_t i = 0; i < labels->names.count; i++) {
            Text value = labels_at(labels, i, sample);
            buffer_cell(&line, value.length ? value.start : "NA");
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
    *labels = (Labels){};
}

static bool next_word(Text *rest, Text *word)
{
    Text taken = text_take_word(rest);
    *word = cells_bare(taken);
    return taken.length > 0;
}

static Text after_hash(Text line)
{
    line = text_trim(line);
    return text_starts_with(line, "#") ? text_trim((Text){line.start + 1, line.length - 1}) : line;
}

static void check_count(Place place, size_t labels, size_t samples)
{
    if (labels > LIMIT_COLUMNS)
        fail_at(place, "more labels than the limit of %d; check the file", LIMIT_COLUMNS);
    if (labels != samples)
        fail_at(place, "%zu label%s, but the matrix has %zu sample%s; use the CLS file made for it",
                labels, plural(labels), samples, plural(samples));
}

static void read_profiles(Input *input, size_t samples, Labels *labels)
{
    Place place = {.file = input_name(input)};
    char *name = nullptr;
    size_t count = 0;
    for (Line line; count <= LIMIT_COLUMNS && input_line(input, &line);) {
        place.line = line.number;
        if (text_starts_with(line.text, "#")) {
            if (name)
                check_count(place, count, samples);
            free(name);
            name = text_copy(cells_at(after_hash(line.text), 0));
            labels_clear(labels, names_find(&labels->names, text_of(name)));
            count = 0;
            continue;
        }
        double value = 0;
        for (Text word; next_word(&line.text, &word); count++) {
            if (!name || !number_parse_cell(word, &value))
                fail_at(place, "'%.*s' is out of place; write #NAME, then a line of numbers",
                        TEXT_SHOWN(word));
            if (count < samples && !isnan(value))
                labels_set(labels, text_of(name), count, word, place);
        }
    }
    check_count(place, count, samples);
    free(name);
}

/* For each distinct label, in order of appearance, the number of its class. */
static size_t *name_classes(const Names *used, const Names *classes, ClsOrder order, Place place)
{
    size_t *by_name = NEW(size_t, used->count), *by_number = NEW(size_t, used->count);
    size_t named = 0, numbered = 0, in_order = 0, lowest = SIZE_MAX;
    for (size_t i = 0; i < used->count; i++) {
        named += (by_name[i] = find_any_case(classes, used->texts[i])) != NOT_FOUND;
        by_number[i] = SIZE_MAX;
        if (cells_count(used->texts[i], &by_number[i]))
            lowest = size_min(lowest, by_number[i]);
    }
    /* Some writers count from 1. */
    size_t base = lowest == 1 && used->count == classes->count;
    for (size_t i = 0; i < used->count; i++) {
        numbered += (by_number[i] -= base) < classes->count;
        in_order += by_number[i] == i;
    }
    bool has_numbers = numbered == used->count, has_names = named == used->count;
    if ((used->count > classes->count && !has_names) || (named && !has_names && !has_numbers))
        fail_at(place, "the labels do not fit the %zu class names above; correct one or the other",
                classes->count);
    if (!has_names && has_numbers && in_order < used->count && order == CLS_AGREED)
        fail_at(place, "the labels do not first appear in rising order, so GenePattern and GSEA "
                       "would name them differently; choose with --cls-order");
    for (size_t i = 0; i < used->count && !has_names; i++)
        by_name[i] = has_numbers && order == CLS_BY_NUMBER ? by_number[i] : i;
    free(by_number);
    return by_name;
}

static void read_classes(Input *input, size_t samples, ClsOrder order, Labels *labels)
{
    Place place = {.file = input_name(input)};
    Names classes = {}, used = {};
    Line line = {};
    if (!input_line(input, &line) || !text_starts_with(text_trim(line.text), "#"))
        fail("%s: the class names are missing; the second line of CLS is like '# tumour normal'",
             place.file);
    for (Text rest = after_hash(line.text), word; next_word(&rest, &word);)
        names_add(&classes, word);

    size_t *label_of = NEW(size_t, samples), count = 0;
    while (count <= LIMIT_COLUMNS && input_line(input, &line))
        for (Text word; next_word(&line.text, &word); count++)
            if (count < samples)
                label_of[count] = names_add(&used, word);
    place.line = line.number;
    check_count(place, count, samples);
    size_t *class_of = name_classes(&used, &classes, order, place);
    labels_clear(labels, names_find(&labels->names, text_of("class")));
    for (size_t i = 0; i < samples; i++)
        labels_set(labels, text_of("class"), i, classes.texts[class_of[label_of[i]]], place);
    free(class_of);
    free(label_of);
    names_free(&classes);
    names_free(&used);
}

void labels_read_cls(const char *path, size_t samples, ClsOrder order, Labels *labels)
{
    Input *input = input_open(path);
    Line line = {text_of(""), 1};
    Text first;
    size_t declared = 0;
    input_line(input, &line);
    next_word(&line.text, &first);
    Place place = {.file = input_name(input), .line = line.number};
    if (text_is_any_case(first, "#numeric")) {
        read_profiles(input, samples, labels);
    } else if (cells_count(first, &declared)) {
        check_count(place, declared, samples);
        read_classes(input, samples, order, labels);
    } else {
        fail_at(place, "'%.*s' does not start a CLS file; its first line is like '48 2 1'",
                TEXT_SHOWN(first));
    }
    input_close(input);
}
