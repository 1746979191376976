/* Labels gathered for the samples of a matrix, to be written as a sample sheet. Start from {}. */
#ifndef IMPORT_LABELS_H
#define IMPORT_LABELS_H

#include "base/names.h"
#include "base/output.h"

typedef struct {
    const char **values; /* by sample; nullptr where there is none */
    size_t count, capacity;
} LabelColumn;

typedef struct {
    Names names; /* of the columns */
    LabelColumn *columns;
    size_t capacity;
    Arena arena;
    bool
        are_cells; /* of several samples, so that `sample` is a label and their own column `cell` */
} Labels;

/* Ignores an empty value. A second value for the same sample and name is joined to the first. */
void labels_set(Labels *labels, Text name, size_t sample, Text value, Place place);

/* The column of that name, in any letter case if none matches exactly; or NOT_FOUND. The names
 * `sample` and `sample_label` stand for each other. */
size_t labels_find(const Labels *labels, Text name);

/* Empty where there is none. */
Text labels_at(const Labels *labels, size_t column, size_t sample);

/* Empties a column, so that it can be set anew. NOT_FOUND does nothing. */
void labels_clear(Labels *labels, size_t column);

/* Keeps the marked ones of the first `count` samples. */
void labels_keep(Labels *labels, const bool *kept, size_t count);

/* Writes `sample` and the columns, and closes the output, which may be nullptr. A label called
 * `sample` is written as `sample_label`. */
void labels_write(const Labels *labels, const Names *samples, Output *output);

void labels_free(Labels *labels);

/* CLS, the phenotype labels of GSEA and GenePattern: categorical or #numeric. */

/* GenePattern gives label 0 the first class name; GSEA gives it to the label that comes first.
 * CLS_AGREED refuses a file on which the two differ. */
typedef enum { CLS_AGREED, CLS_BY_NUMBER, CLS_BY_APPEARANCE } ClsOrder;

/* Sets the column `class`, or one for each numeric profile, in place of any of the same name. Fails
 * unless it has `samples` labels. */
void labels_read_cls(const char *path, size_t samples, ClsOrder order, Labels *labels);

#endif
