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

/* Writes `sample` and the columns, and closes the output, which may be NULL. */
void labels_write(const Labels *labels, const Names *samples, Output *output);

void labels_free(Labels *labels);

#endif
