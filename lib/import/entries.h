/* Gathers the entries of a sparse matrix in any order, in little more memory than the result. */
#ifndef IMPORT_ENTRIES_H
#define IMPORT_ENTRIES_H

#include "io/matrix.h"

/* Fails on dimensions, as a file declares them, that are past the limits. */
void entries_check_shape(const char *file, double rows, double columns);

/* Fails if a matrix of so many entries cannot fit in memory. */
void entries_require(const char *file, double count);

/* For a matrix whose `rows` and `columns` are set, and that has no entries yet. */
void entries_start(Matrix *matrix);

static inline void entries_add(Matrix *matrix, size_t row, size_t column, double value)
{
    if (value != 0)
        sparse_append(matrix->sparse, row, column, value);
}

/* Puts them in order. Entries in one place are summed, as SciPy and R's Matrix do. */
void entries_finish(Matrix *matrix);

#endif
