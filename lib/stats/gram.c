#include "stats/gram.h"

#include "stats/blas.h"

#include <string.h>

/* Past this, a product costs less through the rows themselves. */
enum { MOST_ROWS_PER_SAMPLE = 4 };

/* Up to this rank, finding every eigenvector costs little. */
enum { MOST_SPANNED_RANK = 40 };

GramStore gram_store_new(size_t most_rows, size_t samples)
{
    size_t side = samples ? size_min(most_rows, MOST_ROWS_PER_SAMPLE * samples) : most_rows;
    return (GramStore){{batch_new(most_rows, samples), 0, samples, batch_padded(samples)},
                       {batch_new(side + ROW_BLOCK, batch_stride(side)), 0, 0, batch_stride(side)},
                       batch_new(1, most_rows),
                       batch_new(1, most_rows),
                       batch_new(1, samples)};
}

void gram_store_free(GramStore *store)
{
    free(store->rows.values);
    free(store->lower.values);
    free(store->norms);
    free(store->squares);
    free(store->by_sample);
}

WIDELY_VECTORISED static void multiply_by_lower(const void *context, const Batch *x, Batch *product)
{
    const GramStore *store = context;
    batch_symmetric(store->lower, x, product);
}

WIDELY_VECTORISED static void multiply_by_rows(const void *context, const Batch *x, Batch *product)
{
    const GramStore *store = context;
    batch_through_rows(store->rows, x, product, store->by_sample);
}

static Gram gram_of_lower(GramStore *store, size_t count)
{
    store->lower.count = count;
    for (size_t i = 0; i < count; i++)
        store->norms[i] = row_at(store->lower, i)[i];
    return (Gram){{multiply_by_lower, store, count}, store->norms};
}

Gram gram_of_rows(GramStore *store, const double *values, const uint32_t *genes, size_t count)
{
    BatchRows rows = store->rows;
    store->rows.count = count;
    for (size_t i = 0; i < count; i++)
        memcpy(row_at(rows, i), values + genes[i] * rows.length, rows.length * sizeof *values);
    if (count <= MOST_ROWS_PER_SAMPLE * rows.length) {
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)count, (int)rows.length, 1,
                    (double *)rows.values, (int)rows.stride, 0, (double *)store->lower.values,
                    (int)store->lower.stride);
        return gram_of_lower(store, count);
    }
    for (size_t i = 0; i < count; i++)
        store->norms[i] = batch_dot(row_at(rows, i), row_at(rows, i), rows.length);
    return (Gram){{multiply_by_rows, store, count}, store->norms};
}

Gram gram_of_products(GramStore *store, const Products *products, const uint32_t *genes,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            row_at(store->lower, i)[j] = batch_of(
                *products_at(products, products->places[genes[i]], products->places[genes[j]]));
    return gram_of_lower(store, count);
}

void gram_add_squares(GramStore *store, Gram *gram)
{
    size_t count = gram->matrix.size, samples = store->rows.length;
    if (gram->matrix.multiply != multiply_by_lower ||
        size_min(count, samples ? samples : count) <= MOST_SPANNED_RANK)
        return;
    double *squares = (double *)store->squares;
    for (size_t i = 0; i < count; i++) {
        const double *row = (const double *)row_at(store->lower, i);
        squares[i] = simd_dot(row, row, i + 1);
        for (size_t j = 0; j < i; j++)
            squares[j] += row[j] * row[j];
    }
    gram->squares = store->squares;
}
