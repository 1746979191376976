#include "import/entries.h"

#include "base/limits.h"

#include <math.h>

/* Of counts, with the room that growing rows leave unused. */
constexpr double BYTES_PER_ENTRY = 3;

void entries_check_shape(const char *file, double rows, double columns)
{
    if (!(rows >= 1 && rows <= LIMIT_ROWS && columns >= 1 && columns <= LIMIT_COLUMNS))
        fail("%s: it declares %.0f genes x %.0f cells, but the limits are 1 to %d genes and 1 to "
             "%d cells; check the file, or split it",
             file, rows, columns, LIMIT_ROWS, LIMIT_COLUMNS);
}

void entries_require(const char *file, double count)
{
    Buffer job = {};
    buffer_printf(&job, "a matrix of %.0f entries", count);
    matrix_require_bytes(file, BYTES_PER_ENTRY * count, buffer_string(&job));
    buffer_free(&job);
}

void entries_start(Matrix *matrix)
{
    entries_check_shape(matrix->file, fmax((double)matrix->rows, 1), (double)matrix->columns);
    matrix->sparse = sparse_new(matrix->rows, matrix->columns);
}

static int compare_columns(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* `sums` has a zero for each column, before and after. */
static void sort_row(Matrix *matrix, size_t row, double *sums)
{
    SparseRun held = sparse_row(matrix->sparse, row);
    uint32_t *indexes = NEW(uint32_t, held.count);
    double *values = NEW(double, held.count);
    for (size_t i = 0; i < held.count; i++)
        if (isinf(sums[indexes[i] = held.indexes[i]] += held.values[i]))
            fail("%s: repeated entries of cell %u add up to infinity; check the file", matrix->file,
                 indexes[i] + 1);
    qsort(indexes, held.count, sizeof *indexes, compare_columns);
    size_t kept = 0;
    for (size_t i = 0; i < held.count; i++) {
        uint32_t column = indexes[kept] = indexes[i];
        values[kept] = sums[column];
        kept += sums[column] != 0;
        sums[column] = 0;
    }
    sparse_store(matrix->sparse, row, (SparseRun){kept, indexes, values});
    free(indexes);
    free(values);
}

void entries_finish(Matrix *matrix)
{
    matrix->expanded = NEW(double, threads_count() * matrix->columns);
    for (size_t row = 0; row < matrix->rows; row++)
        if (!sparse_rises(matrix->sparse, row))
            sort_row(matrix, row, matrix->expanded);
}
