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
typedef struct {
    uint32_t *places; /* by row of the matrix */
    Real **panels;
    size_t panel_count;
} Products;

double products_bytes(size_t count);
Products products_new(const Implicit *matrix, const uint32_t *rows, size_t count);
void products_free(Products *products);

static inline Real products_at(const Products *products, uint32_t a, uint32_t b)
{
    size_t first = size_min(products->places[a], products->places[b]);
    size_t later = size_max(products->places[a], products->places[b]);
    return products->panels[first / PANEL][(later - first / PANEL * PANEL) * PANEL + first % PANEL];
}

#endif
