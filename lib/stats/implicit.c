#include "stats/implicit.h"

#include "base/memory.h"

#include <string.h>

enum { BAND_ROWS = 512 };

/* Many columns are taken a tile at a time, which then stays in the cache for all the rows. */
static size_t tile_columns(const Implicit *matrix)
{
    return sparse_is_plain(matrix->entries) ? SIZE_MAX : SPARSE_RUN;
}

static void add_entries(const Implicit *matrix, const uint32_t *rows, const double *factors,
                        size_t count, double *sum)
{
    SparseCursor *cursors = NEW(SparseCursor, count);
    SparseBuffer buffer;
    for (size_t i = 0; i < count; i++)
        cursors[i].row = rows[i];
    for (size_t first = 0, tile = tile_columns(matrix); first < matrix->columns; first += tile)
        for (size_t i = 0; i < count; i++) {
            double factor = factors ? factors[i] : 1, scale = matrix->scales[rows[i]];
            if (factor == 0)
                continue;
            SparseRun run = sparse_next(matrix->entries, &cursors[i], first + tile, &buffer);
            for (size_t at = 0; at < run.count; at++)
                sum[run.indexes[at]] += factor * (scale * run.values[at]);
        }
    free(cursors);
}

void implicit_combine(const Implicit *matrix, const uint32_t *rows, const double *factors,
                      size_t count, double *sum)
{
    double *means = NEW(double, matrix->batch_count), total = 0;
    memset(sum, 0, matrix->columns * sizeof *sum);
    add_entries(matrix, rows, factors, count, sum);
    for (size_t i = 0; i < count; i++) {
        double factor = factors ? factors[i] : 1;
        for (size_t b = 0; factor != 0 && b < matrix->batch_count; b++)
            means[b] += factor * implicit_means(matrix, rows[i])[b];
        total += factor;
    }
    for (size_t j = 0; j < matrix->columns; j++)
        sum[j] -= means[implicit_batch(matrix, j)] + total * matrix->center[j];
    free(means);
}

static void multiply_entries(const Implicit *matrix, SparseCursor *cursors, size_t count,
                             const double *vector, double *products)
{
    SparseBuffer buffer;
    for (size_t first = 0, tile = tile_columns(matrix); first < matrix->columns; first += tile)
        for (size_t i = 0; i < count; i++) {
            SparseRun run = sparse_next(matrix->entries, &cursors[i], first + tile, &buffer);
            double product = products[i], scale = matrix->scales[cursors[i].row];
            for (size_t at = 0; at < run.count; at++)
                product += scale * run.values[at] * vector[run.indexes[at]];
            products[i] = product;
        }
}

void implicit_multiply(const Implicit *matrix, const uint32_t *rows, size_t count,
                       const double *vector, double *products)
{
    double *batch_sums = NEW(double, matrix->batch_count), along_center = 0;
    for (size_t j = 0; j < matrix->columns; j++) {
        batch_sums[implicit_batch(matrix, j)] += vector[j];
        along_center += matrix->center[j] * vector[j];
    }
#pragma omp parallel for schedule(dynamic) if (!rows)
    for (size_t first = 0; first < count; first += BAND_ROWS) {
        SparseCursor cursors[BAND_ROWS];
        size_t height = size_min(BAND_ROWS, count - first);
        for (size_t i = 0; i < height; i++) {
            cursors[i] = (SparseCursor){rows ? rows[first + i] : first + i};
            products[first + i] = -along_center;
        }
        multiply_entries(matrix, cursors, height, vector, products + first);
        for (size_t i = 0; i < height; i++)
            for (size_t b = 0; b < matrix->batch_count; b++)
                products[first + i] -= implicit_means(matrix, cursors[i].row)[b] * batch_sums[b];
    }
    free(batch_sums);
}
