/* A matrix in either form, for tools that need one whole row at a time. */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include "io/sparse.h"

typedef struct {
    Matrix matrix; /* without values if the input is sparse */
    Sparse sparse;
    double *expanded; /* a row for each thread */
} Rows;

Rows rows_read(const char *path, unsigned allowed);
void rows_free(Rows *rows);

/* Valid until the same thread next asks. */
const double *rows_at(const Rows *rows, size_t row);

#endif
