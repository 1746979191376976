/* What the products between the genes of random sets are taken from, in single precision: their
 * rows, or a table of them all, or both. */
#ifndef STATS_GRAM_SOURCE_H
#define STATS_GRAM_SOURCE_H

#include "stats/implicit.h"
#include "stats/quantised.h"

typedef struct {
    Quantised rows;            /* without values if there are none */
    struct Products *products; /* or nullptr */
    float *norms;              /* squared */
    float *rests;              /* what the rows lack of them, if they are a sketch; or nullptr */
} GramSource;

/* Gene i is the matrix's row rows[i]. */
void gram_source_tabulate(GramSource *source, const Implicit *matrix, const uint32_t *rows,
                          size_t count);
void gram_source_free(GramSource *source);

/* One gene's product with each of these, from the rows if there are any. */
void gram_source_products(const GramSource *source, uint32_t gene, const uint32_t *others,
                          size_t count, float *products);

#endif
