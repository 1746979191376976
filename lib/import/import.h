/* A matrix taken out of GCT, GEO, featureCounts or an annotated table. Its values are checked but
 * stay text, so that no digit is lost. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "import/labels.h"
#include "io/dialect.h"
#include "io/sparse.h"

typedef struct {
    const char *id;   /* the column of ids, or NULL for the first */
    const char *drop; /* columns to leave out, as "A,B", or NULL */
    bool transposed;  /* rows are samples, and columns of text are their labels */
} ImportRules;

typedef struct {
    const char *file;
    Dialect dialect;
    Names columns;   /* those that hold values */
    Names ids;       /* the distinct ids of the rows */
    Text *rows;      /* an id and the values, separated by tabs */
    size_t count;    /* of the rows */
    Labels labels;   /* of the samples */
    Buffer left_out; /* the names of the annotation columns, for a message */
    Arena *arenas;   /* by thread */
} Imported;

/* Reads from the start of the input, and closes it. */
Imported import_read(Input *input, ImportRules rules);
void import_free(Imported *imported);

void import_write(const Imported *imported, Output *output);
void import_write_transposed(const Imported *imported, Output *output);

/* A copy in the sparse form. Fails on a value that is missing or infinite. */
Sparse import_sparse(const Imported *imported, bool transposed);

#endif
