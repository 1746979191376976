#define SINGLE_PRECISION
#include "stats/gram_source.h"

#include "base/limits.h"
#include "stats/products.h"

void gram_source_tabulate(GramSource *source, const Implicit *matrix, const uint32_t *rows,
                          size_t count)
{
    memory_require(products_bytes(count), "the table of products between genes");
    Products *table = source->products = NEW(Products, 1);
    *table = products_new(matrix, rows, count);
    uint32_t *by_row = table->places;
    table->places = NEW(uint32_t, count);
    for (size_t gene = 0; gene < count; gene++)
        table->places[gene] = by_row[rows[gene]];
    free(by_row);
}

void gram_source_free(GramSource *source)
{
    if (source->products)
        products_free(source->products);
    free(source->products);
    quantised_free(&source->rows);
    free(source->norms);
    free(source->rests);
}

void gram_source_products(const GramSource *source, uint32_t gene, const uint32_t *others,
                          size_t count, float *products)
{
    enum { AT_ONCE = 16 * QUANTISED_BLOCK };
    const Products *table = source->products;
    bool has_rows = source->rows.values;
    for (size_t i = 0; !has_rows && i < count; i++)
        products[i] = *products_at(table, table->places[gene], table->places[others[i]]);
    for (size_t first = 0; has_rows && first < count; first += AT_ONCE) {
        const int16_t *rows[AT_ONCE], *own = quantised_row(&source->rows, gene);
        int32_t dots[AT_ONCE];
        size_t taken = size_min(AT_ONCE, count - first);
        for (size_t i = 0; i < AT_ONCE; i++)
            rows[i] = i < taken ? quantised_row(&source->rows, others[first + i]) : own;
        quantised_dots(rows, taken, own, own, source->rows.stride, (int32_t *[]){dots, dots});
        for (size_t i = 0; i < taken; i++)
            products[first + i] =
                (float)dots[i] * source->rows.scales[gene] * source->rows.scales[others[first + i]];
    }
}
