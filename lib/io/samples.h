/* A sample sheet, joined by name to the samples of a matrix. Arrays follow the matrix's order. */
#ifndef IO_SAMPLES_H
#define IO_SAMPLES_H

#include "io/table.h"

typedef struct {
    Table table;
    const Names *samples; /* the matrix's */
    size_t *rows;         /* each sample's row in the table, or NOT_FOUND */
    size_t name_column;
    uint8_t *kinds; /* by column, what samples_are_numbers() has found */
} SampleSheet;

/* The names are taken from the column that holds most of them. Warns of samples that either side
 * lacks, and fails if none match. `samples` must outlive the sheet. */
SampleSheet samples_read(const char *path, const Names *samples, const char *matrix_file);
void samples_free(SampleSheet *sheet);

/* The column that was named with `option`, such as "--by". */
size_t samples_column(const SampleSheet *sheet, const char *name, const char *option);

/* Empty if the sample has no row. */
Text samples_cell(const SampleSheet *sheet, size_t sample, size_t column);

/* False if the sample has no row, or its cell is empty or NA. */
bool samples_has_value(const SampleSheet *sheet, size_t sample, size_t column);

/* Whether the samples have numbers in this column, and no text. */
bool samples_are_numbers(const SampleSheet *sheet, size_t column);

/* One per sample, NaN where missing, for the caller to free. Fails on text or an infinity. */
double *samples_numbers(const SampleSheet *sheet, size_t column);

typedef struct {
    Names names;   /* by value if all are numbers, else as they first appear in the sheet */
    size_t *of;    /* each sample's group; NOT_FOUND if it has no row, or its cell is empty or NA */
    size_t *sizes; /* by group */
} Groups;

/* Control and control may be a slip, but Aa and aa are two genotypes, so both are refused. */
void samples_refuse_near_twins(Place place, const Names *labels);

/* Fails on such labels. */
Groups samples_groups(const SampleSheet *sheet, size_t column);

/* For the value of --by: a column, or several joined by colons, whose groups are named as ko:drug.
 */
Columns samples_by_columns(const SampleSheet *sheet, const char *by);
Groups samples_groups_by(const SampleSheet *sheet, const char *by);
void samples_free_groups(Groups *groups);

/* Adds "'a', 'b' and 7 more". */
void samples_add_list(Buffer *out, const Names *names);

#endif
