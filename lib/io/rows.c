#include "io/rows.h"

#include "base/limits.h"

Rows rows_read(const char *path, unsigned allowed)
{
    Input *input = input_open(path);
    if (!sparse_is_next(input))
        return (Rows){matrix_read_from(input, allowed)};
    Sparse sparse = sparse_read(input, allowed);
    Matrix borrowed = {sparse.file,    sparse.corner, sparse.samples, sparse.ids,
                       sparse.row_ids, NULL,          sparse.rows,    sparse.columns};
    return (Rows){borrowed, sparse, NEW(double, threads_count() * sparse.columns)};
}

void rows_free(Rows *rows)
{
    if (rows->expanded)
        sparse_free(&rows->sparse);
    else
        matrix_free(&rows->matrix);
    free(rows->expanded);
    *rows = (Rows){0};
}

const double *rows_at(const Rows *rows, size_t row)
{
    if (!rows->expanded)
        return matrix_row(&rows->matrix, row);
    double *values = rows->expanded + threads_index() * rows->sparse.columns;
    sparse_expand(&rows->sparse, row, values);
    return values;
}
