/* The Gram matrix of one observed set, in double precision. */
#ifndef STATS_GRAM_H
#define STATS_GRAM_H

#include "stats/fitter.h"
#include "stats/products.h"

/* Start from gram_store_new(). It holds the last matrix made in it. */
typedef struct {
    BatchRows rows, lower;
    Batch *norms, *squares, *by_sample;
} GramStore;

/* With 0 samples, it is for gram_of_products() alone. */
GramStore gram_store_new(size_t most_rows, size_t samples);
void gram_store_free(GramStore *store);

/* `values` is a matrix, row by row. */
Gram gram_of_rows(GramStore *store, const double *values, const uint32_t *genes, size_t count);
Gram gram_of_products(GramStore *store, const Products *products, const uint32_t *genes,
                      size_t count);

/* Adds the diagonal of its square to the last matrix, where that saves work. */
void gram_add_squares(GramStore *store, Gram *gram);

#endif
