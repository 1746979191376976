/* The samples that take part in a comparison, and the sheet's columns as labels or as numbers. */
#ifndef IO_VARIABLES_H
#define IO_VARIABLES_H

#include "io/samples.h"

/* As given to mat-compare's options of the same names. All but `by` may be NULL. */
typedef struct {
    const char *by, *contrast, *adjust, *factors, *numeric;
    int test;
    bool needs_sign;
} Question;

/* A column of the sheet, over the samples that take part. */
typedef struct {
    const char *name;
    size_t column;
    Groups groups;   /* over all of the matrix's samples */
    size_t *level;   /* numbered without gaps, in the groups' order */
    Names levels;    /* those that occur */
    double *numbers; /* NULL for a factor */
} Variable;

typedef struct {
    Variable *items; /* the one that is tested, and then those that are adjusted for */
    size_t count;
    size_t *samples; /* the matrix's columns that have a value in all of them */
    size_t sample_count;
} Variables;

Variables variables_read(const SampleSheet *sheet, const Question *question);

/* Leaves `samples` to the caller. */
void variables_free(Variables *variables);

#endif
