/* Gathers the entries of a sparse matrix in any order, in little more memory than the result. */
#ifndef IMPORT_ENTRIES_H
#define IMPORT_ENTRIES_H

#include "io/matrix.h"

/* A key holds a column, and above it the row's place in its band. */
enum { ENTRIES_COLUMN_BITS = 24, ENTRIES_BAND_ROWS = 256 };

typedef struct {
    uint32_t *keys;
    double *values;
    size_t count, capacity;
} EntryBand;

typedef struct {
    Matrix *sparse;
    EntryBand *bands;
} Entries;

/* Fails on dimensions, as a file declares them, that are past the limits. */
void entries_check_shape(const char *file, double rows, double columns);

/* Fails if a matrix of so many entries cannot fit in memory. */
void entries_require(const char *file, double count);

/* For a matrix whose `rows` and `columns` are set, and that has no entries yet. */
Entries entries_start(Matrix *sparse);

void entries_grow(EntryBand *band);

static inline void entries_add(Entries *entries, size_t row, size_t column, double value)
{
    EntryBand *band = &entries->bands[row / ENTRIES_BAND_ROWS];
    if (band->count == band->capacity)
        entries_grow(band);
    band->keys[band->count] = (uint32_t)(row % ENTRIES_BAND_ROWS << ENTRIES_COLUMN_BITS | column);
    band->values[band->count] = value;
    band->count += value != 0;
}

/* Moves them into the matrix. Entries in one place are summed, as SciPy and R's Matrix do. */
void entries_finish(Entries *entries);

#endif
