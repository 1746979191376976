/* With Y = X - (batch means) - c, each Y_h sums to zero within a batch, so that
 *     Y_g . Y_h = X_g . Y_h - c . Y_h.
 * A panel of the denser rows is written out in full for a tile of columns, and each entry of a
 * sparser row then costs one vector operation for every few products. */
#include "stats/products.h"

#include "stats/kernels.h"
#include "stats/order.h"

/* Columns at a time: a panel then fits the second cache. */
enum { TILE = SPARSE_RUN, PANEL_VECTORS = PANEL / LANES };

/* The table is in no cache, so its rows are asked for this many ahead. */
enum { AHEAD = 16 };

/* The rows' entries within a range of columns, packed so that they are read in one stream. */
typedef struct {
    const Implicit *matrix;
    uint32_t *rows; /* by place */
    size_t count;
    size_t first_column, columns;
    SparseCursor *cursors;
    size_t *starts;
    uint16_t *indexes;
    Real *values;
    size_t capacity;
} Tile;

double products_bytes(size_t count)
{
    return ((double)count + PANEL) * ((double)count + PANEL) / 2 * sizeof(Real);
}

static void pack_next(Tile *tile)
{
    const Implicit *matrix = tile->matrix;
    tile->first_column += tile->columns;
    tile->columns = size_min(TILE, matrix->columns - tile->first_column);
    SparseBuffer buffer;
    for (size_t i = 0; i < tile->count; i++) {
        SparseRun run = sparse_next(matrix->entries, &tile->cursors[i],
                                    tile->first_column + tile->columns, &buffer);
        size_t start = tile->starts[i], end = tile->starts[i + 1] = start + run.count;
        if (end > tile->capacity) {
            RESERVE(tile->indexes, tile->capacity, end);
            RESIZE(tile->values, tile->capacity);
        }
        double scale = matrix->scales[tile->rows[i]];
        for (size_t at = 0; at < run.count; at++) {
            tile->indexes[start + at] = (uint16_t)(run.indexes[at] - tile->first_column);
            tile->values[start + at] = (Real)(scale * run.values[at]);
        }
    }
}

/* Writes the panel's centred rows, column by column, and their products with the global centre. */
INLINED void write_out(const Tile *tile, size_t first, Real *means, Real *dense, Real *along_center)
{
    const Implicit *matrix = tile->matrix;
    size_t width = size_min(PANEL, tile->count - first);
    for (size_t b = 0; b < matrix->batch_count; b++)
        for (size_t k = 0; k < width; k++)
            means[b * PANEL + k] = (Real)implicit_means(matrix, tile->rows[first + k])[b];
    for (size_t j = 0; j < tile->columns; j++) {
        const Real *own = means + implicit_batch(matrix, tile->first_column + j) * PANEL;
        Real center = (Real)matrix->center[tile->first_column + j];
        for (size_t k = 0; k < PANEL; k += LANES)
            VECTOR_AT(dense + j * PANEL + k) = -center - VECTOR_AT(own + k);
    }
    for (size_t k = 0; k < width; k++)
        for (size_t at = tile->starts[first + k]; at < tile->starts[first + k + 1]; at++)
            dense[tile->indexes[at] * PANEL + k] += tile->values[at];
    kernel_clear(along_center, PANEL);
    for (size_t j = 0; j < tile->columns; j++)
        kernel_add(along_center, (Real)matrix->center[tile->first_column + j], dense + j * PANEL,
                   PANEL);
}

VECTORISED static void add_tile(const Tile *tile, size_t first, Real *scratch, Real *panel)
{
    Real *along_center = scratch, *dense = scratch + PANEL;
    write_out(tile, first, dense + TILE * PANEL, dense, along_center);
    for (size_t i = first; i < tile->count; i++, panel += PANEL) {
        Vector sums[PANEL_VECTORS];
        for (size_t v = 0; i + AHEAD < tile->count && v < PANEL_VECTORS; v += 2)
            __builtin_prefetch(panel + (size_t)AHEAD * PANEL + v * LANES, 1);
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sums[v] = -VECTOR_AT(along_center + v * LANES);
        for (size_t at = tile->starts[i]; at < tile->starts[i + 1]; at++) {
            const Real *column = dense + tile->indexes[at] * PANEL;
            for (size_t v = 0; v < PANEL_VECTORS; v++)
                sums[v] += tile->values[at] * VECTOR_AT(column + v * LANES);
        }
        for (size_t v = 0; tile->first_column && v < PANEL_VECTORS; v++)
            sums[v] += VECTOR_AT(panel + v * LANES);
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            VECTOR_AT(panel + v * LANES) = sums[v];
    }
}

static Tile order_rows(const Implicit *matrix, const uint32_t *rows, size_t count, uint32_t *places)
{
    Tile tile = {matrix,
                 NEW(uint32_t, count),
                 count,
                 .cursors = NEW(SparseCursor, count),
                 .starts = NEW(size_t, count + 1),
                 NEW(uint16_t, count),
                 NEW(Real, count),
                 count};
    double *rarities = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        rarities[i] = -(double)sparse_count(matrix->entries, rows[i]);
    Ranked *sorted = order_of(rarities, count);
    for (uint32_t place = 0; place < count; place++) {
        tile.rows[place] = rows[sorted[place].index];
        tile.cursors[place].row = tile.rows[place];
        places[tile.rows[place]] = place;
    }
    free(sorted);
    free(rarities);
    return tile;
}

Products products_new(const Implicit *matrix, const uint32_t *rows, size_t count)
{
    Products products = {NEW(uint32_t, matrix->rows), count};
    products.values = memory_unset_huge((size_t)products_bytes(count));
    Tile tile = order_rows(matrix, rows, count, products.places);
#pragma omp parallel
    {
        Real *scratch = real_new(1 + TILE + matrix->batch_count, PANEL);
        for (size_t done = 0; done < matrix->columns; done += TILE) {
#pragma omp single
            pack_next(&tile);
#pragma omp for schedule(dynamic)
            for (size_t first = 0; first < count; first += PANEL)
                add_tile(&tile, first, scratch, (Real *)products_at(&products, first, first));
        }
        free(scratch);
    }
    free(tile.rows);
    free(tile.cursors);
    free(tile.starts);
    free(tile.indexes);
    free(tile.values);
    return products;
}

void products_free(Products *products)
{
    free(products->values);
    free(products->places);
}
