#include "stats/within.h"

#include "base/memory.h"
#include "stats/center.h"

enum { CELLS_WORTH_THREADS = 30000 };

/* `order` lists the columns batch by batch, and `ends` says where each batch ends in it. */
static void center_row(double *row, const size_t *order, const size_t *ends, size_t batches,
                       double *gathered)
{
    for (size_t b = 0, start = 0; b < batches; start = ends[b++]) {
        for (size_t i = start; i < ends[b]; i++)
            gathered[i] = row[order[i]];
        Extent extent = center_extent(gathered + start, ends[b] - start);
        bool varies = center_varies(extent);
        for (size_t i = start; i < ends[b]; i++)
            row[order[i]] -= varies ? extent.mean : gathered[i];
    }
}

void within_center(double *values, size_t rows, size_t columns, const size_t *batch_of,
                   size_t batches)
{
    size_t *ends = NEW(size_t, batches + 1), *order = NEW(size_t, columns);
    for (size_t j = 0; j < columns; j++)
        ends[batch_of[j] + 1]++;
    for (size_t b = 1; b < batches; b++)
        ends[b] += ends[b - 1];
    for (size_t j = 0; j < columns; j++)
        order[ends[batch_of[j]]++] = j;
#pragma omp parallel if (rows * columns > CELLS_WORTH_THREADS)
    {
        double *gathered = NEW(double, columns);
#pragma omp for
        for (size_t i = 0; i < rows; i++)
            center_row(values + i * columns, order, ends, batches, gathered);
        free(gathered);
    }
    free(ends);
    free(order);
}
