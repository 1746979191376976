/* Labels gathered for the samples of a matrix, to be written as a sample sheet. Start from {0}. */
#ifndef IMPORT_LABELS_H
#define IMPORT_LABELS_H

#include "base/names.h"
#include "base/output.h"

typedef struct {
    const char **values; /* by sample; NULL where there is none */
    size_t count, capacity;
} LabelColumn;

typedef struct {
    Names names; /* of the columns */
    LabelColumn *columns;
    size_t capacity;
    Arena arena;
} Labels;

/* Ignores an empty value. A second value for the same sample and name is joined to the first. */
void labels_set(Labels *labels, Text name, size_t sample, Text value, Place place);

/* The column of that name, in any letter case if none matches exactly; or NOT_FOUND. The names
 * `sample` and `sample_label` stand for each other. */
size_t labels_find(const Labels *labels, Text name);

/* Empties a column, so that it can be set anew. NOT_FOUND does nothing. */
void labels_clear(Labels *labels, size_t column);

/* Writes `sample` and the columns, and closes the output, which may be NULL. A label called
 * `sample` is written as `sample_label`. */
void labels_write(const Labels *labels, const Names *samples, Output *output);

void labels_free(Labels *labels);

#endif
