/* The scatter of a weighted set of rows, as an operator on the smaller of its two Gram matrices.
 *
 * With no more rows than samples it acts on one number per row ("by gene"); otherwise on one per
 * sample. Weights and the set's own centre are applied on the fly, so the Gram matrix is never
 * copied, and it grows in place when rows are added. */
#ifndef STATS_SCATTER_H
#define STATS_SCATTER_H

#include "stats/lanczos.h"
#include "stats/products.h"

#include <stdbool.h>
#include <stdint.h>

#define scatter_new IN_PRECISION(scatter_new)
#define scatter_free IN_PRECISION(scatter_free)
#define scatter_grow IN_PRECISION(scatter_grow)
#define scatter_change IN_PRECISION(scatter_change)
#define scatter_weigh IN_PRECISION(scatter_weigh)
#define scatter_coefficients IN_PRECISION(scatter_coefficients)
#define scatter_project IN_PRECISION(scatter_project)
#define scatter_row_products IN_PRECISION(scatter_row_products)

/* The rows that sets are taken from, or else (with 0 samples) only their products. */
typedef struct {
    const Real *values; /* row by row; in single precision, aligned and padded */
    size_t samples, stride;
    Real noise; /* a row whose squared length is below this is only rounding error */
    const Products *products;
} Source;

/* A rough fit's few products through the rows cost less than a Gram matrix past these sides, by
 * gene and by sample; unless the samples are many times the rows. */
enum { MOST_GRAM_BY_GENE = 150, MOST_GRAM_BY_SAMPLE = 64, MOST_SAMPLES_PER_ROW = 2 };

/* The longest vectors that a set may need. */
static inline size_t scatter_side(Source source, size_t most_rows)
{
    return source.products
               ? most_rows
               : size_min((IS_EXACT ? 1 : MOST_SAMPLES_PER_ROW) * most_rows, source.samples);
}

typedef struct {
    Source source;
    bool own_center;
    size_t count; /* of rows; set it to 0 to begin another set */
    bool by_gene;
    bool rough;    /* set by the caller: the rounding may depend on how the set came about */
    bool has_gram; /* or else products go through the rows */
    uint32_t *genes, *places; /* the latter in the table of products */
    Real *rows, *gram, *norms;
    size_t gram_stride;

    /* From scatter_weigh(). */
    Real *weights, *roots, total_weight;
    Real *mean, *along_mean, mean_norm; /* with `own_center` */
    bool from_gram; /* by sample: all weights are 1 but for a few zeros, those of `absent` */
    uint32_t *absent;
    size_t absent_count;

    Real *scratch[2];
} Scatter;

Scatter scatter_new(Source source, size_t most_rows, bool own_center);
void scatter_free(Scatter *scatter);

/* Adds genes[scatter->count] to genes[count - 1]. */
void scatter_grow(Scatter *scatter, const uint32_t *genes, size_t count);

/* Makes it the set `genes`, at the cost of the changed rows alone if there are few. */
void scatter_change(Scatter *scatter, const uint32_t *genes, size_t count);

/* `weights` are not negative and NULL stands for ones; rows marked in `left_out`, which may be
 * NULL, get none. The operator's trace is 0 if the rows do not vary. */
Operator scatter_weigh(Scatter *scatter, const Real *weights, const bool *left_out);

/* By gene: turns an eigenvector into the combination of rows that is its unit component. */
void scatter_coefficients(const Scatter *scatter, Real *vector, Real eigenvalue);

/* Each row's projection on a component, given by sample or as a combination of rows. */
void scatter_project(const Scatter *scatter, const Real *component, Real *projections);

/* One row's product with each. */
void scatter_row_products(const Scatter *scatter, size_t row, Real *products);

#endif
