#include "import/entries.h"

#include "base/limits.h"

#include <malloc.h>
#include <math.h>

enum { ENTRIES_WORTH_TRIMMING = 10000 };

_Static_assert(LIMIT_COLUMNS < 1 << ENTRIES_COLUMN_BITS, "a key must hold any column");

void entries_check_shape(const char *file, double rows, double columns)
{
    if (!(rows >= 1 && rows <= LIMIT_ROWS && columns >= 1 && columns <= LIMIT_COLUMNS))
        fail("%s: it declares %.0f genes x %.0f cells, but the limits are 1 to %d genes and 1 to "
             "%d cells; check the file, or split it",
             file, rows, columns, LIMIT_ROWS, LIMIT_COLUMNS);
}

void entries_require(const char *file, double count)
{
    Buffer job = {0};
    buffer_printf(&job, "a matrix of %.0f entries", count);
    matrix_require_entries(file, count + count / 8, buffer_string(&job));
    buffer_free(&job);
}

Entries entries_start(Matrix *sparse)
{
    entries_check_shape(sparse->file, fmax((double)sparse->rows, 1), (double)sparse->columns);
    return (Entries){sparse, NEW(EntryBand, sparse->rows / ENTRIES_BAND_ROWS + 1)};
}

void entries_grow(EntryBand *band)
{
    RESIZE(band->keys, band->capacity += band->capacity / 8 + ENTRIES_BAND_ROWS);
    RESIZE(band->values, band->capacity);
}

/* A stable counting sort, so that columns which came in order stay so. */
static void place_band(Matrix *sparse, size_t first_row, const EntryBand *band)
{
    size_t next[ENTRIES_BAND_ROWS] = {0}, *starts = sparse->starts + first_row;
    for (size_t i = 0; i < band->count; i++)
        next[band->keys[i] >> ENTRIES_COLUMN_BITS]++;
    for (size_t row = 0; row < size_min(ENTRIES_BAND_ROWS, sparse->rows - first_row); row++) {
        starts[row + 1] = starts[row] + next[row];
        next[row] = starts[row];
    }
    RESIZE(sparse->indexes, starts[0] + band->count);
    RESIZE(sparse->values, starts[0] + band->count);
    for (size_t i = 0; i < band->count; i++) {
        size_t at = next[band->keys[i] >> ENTRIES_COLUMN_BITS]++;
        sparse->indexes[at] = band->keys[i] & ((1U << ENTRIES_COLUMN_BITS) - 1);
        sparse->values[at] = band->values[i];
    }
}

static bool columns_rise(const uint32_t *indexes, size_t count)
{
    bool falls = false;
    for (size_t i = 1; i < count; i++)
        falls |= indexes[i] <= indexes[i - 1];
    return !falls;
}

static int compare_columns(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* Returns how many entries are left. `sums` has a zero for each column, before and after. */
static size_t sort_row(uint32_t *indexes, double *values, size_t count, double *sums,
                       const char *file)
{
    for (size_t i = 0; i < count; i++)
        if (isinf(sums[indexes[i]] += values[i]))
            fail("%s: repeated entries of cell %u add up to infinity; check the file", file,
                 indexes[i] + 1);
    qsort(indexes, count, sizeof *indexes, compare_columns);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t column = indexes[kept] = indexes[i];
        values[kept] = sums[column];
        kept += sums[column] != 0;
        sums[column] = 0;
    }
    return kept;
}

static void sort_rows(Matrix *sparse)
{
    double *sums = NEW(double, sparse->columns);
    for (size_t row = 0, from = 0; row < sparse->rows; row++) {
        size_t to = sparse->starts[row], count = sparse->starts[row + 1] - from;
        if (to < from) {
            memmove(sparse->indexes + to, sparse->indexes + from, count * sizeof(uint32_t));
            memmove(sparse->values + to, sparse->values + from, count * sizeof(double));
        }
        from += count;
        if (!columns_rise(sparse->indexes + to, count))
            count = sort_row(sparse->indexes + to, sparse->values + to, count, sums, sparse->file);
        sparse->starts[row + 1] = to + count;
    }
    free(sums);
}

void entries_finish(Entries *entries)
{
    Matrix *sparse = entries->sparse;
    matrix_make_sparse(sparse);
    for (size_t row = 0; row < sparse->rows; row += ENTRIES_BAND_ROWS) {
        EntryBand *band = &entries->bands[row / ENTRIES_BAND_ROWS];
        place_band(sparse, row, band);
        free(band->keys);
        free(band->values);
#ifdef __GLIBC__
        /* Or the heap would keep the bands' pages, and the matrix take twice its memory. */
        if (band->count > ENTRIES_WORTH_TRIMMING)
            malloc_trim(0);
#endif
    }
    free(entries->bands);
    sort_rows(sparse);
}
