/* Every inner product among some rows of a sparse matrix that is centred only implicitly. A set's
 * Gram matrix is then a look-up, whatever the number of samples. */
#ifndef STATS_PRODUCTS_H
#define STATS_PRODUCTS_H

#include "stats/implicit.h"
#include "stats/real.h"

#define products_bytes IN_PRECISION(products_bytes)
#define products_new IN_PRECISION(products_new)
#define products_free IN_PRECISION(products_free)

enum { PANEL = 8 * LANES };

/* The rows are put in order of falling density and cut into panels. Each panel holds its products
 * with itself and with all the later rows. */
typedef struct Products {
    uint32_t *places; /* by row of the matrix */
    size_t count;     /* of places */
    Real *values;
} Products;

double products_bytes(size_t count);
Products products_new(const Implicit *matrix, const uint32_t *rows, size_t count);
void products_free(Products *products);

/* Where the product of two places is: in the earlier's panel, at the later's row. */
static inline const Real *products_at(const Products *products, size_t a, size_t b)
{
    size_t first = size_min(a, b), later = size_max(a, b), start = first / PANEL * PANEL;
    return products->values + start * (2 * products->count - start - PANEL) / 2 + later * PANEL +
           first % PANEL;
}

#endif
