/* Tells a plain table from the other forms that a matrix comes in. */
#ifndef IO_DIALECT_H
#define IO_DIALECT_H

#include "io/input.h"

typedef enum {
    DIALECT_PLAIN,
    DIALECT_GCT,
    DIALECT_GEO,
    DIALECT_FEATURECOUNTS,
    DIALECT_SPARSE
} Dialect;

#define DIALECT_SPARSE_MARK "sparse:"

/* From a file's first lines. */
Dialect dialect_of(Lines lines);

/* "a GCT file" */
const char *dialect_name(Dialect dialect);

/* The line's first cell, whatever separates it from the next. */
Text dialect_first_word(Text line);

#endif
