#include "stats/scatter.h"

#include "stats/blas.h"
#include "stats/kernels.h"

#include <string.h>

/* Centring is done by subtraction from the Gram matrix, which leaves nothing but rounding error
 * when less than this share of the trace remains. */
#define LEAST_CENTRED_SHARE ((Real)(IS_EXACT ? 1e-10 : 1e-4))

/* Rows that held more of the trace than this would leave too few digits if subtracted. */
#define MOST_SUBTRACTED_SHARE ((Real)0.9)

Scatter scatter_new(Source source, size_t most_rows, bool own_center)
{
    size_t side = scatter_side(source, most_rows);
    /* An odd number of vectors in a row spreads the rows over the cache's sets. */
    size_t stride = (real_padded(side) / LANES | 1) * LANES;
    return (Scatter){source,
                     own_center,
                     .genes = NEW(uint32_t, most_rows),
                     .places = NEW(uint32_t, most_rows),
                     .rows = real_new(most_rows + ROW_BLOCK, source.samples),
                     .gram = real_new(real_padded(side), stride),
                     .gram_stride = stride,
                     .norms = real_new(1, most_rows),
                     .weights = real_new(1, most_rows),
                     .roots = real_new(1, most_rows),
                     .mean = real_new(1, side),
                     .along_mean = real_new(1, most_rows),
                     .absent = NEW(uint32_t, most_rows),
                     .scratch = {real_new(1, most_rows), real_new(1, most_rows)}};
}

void scatter_free(Scatter *scatter)
{
    free(scatter->genes);
    free(scatter->places);
    free(scatter->rows);
    free(scatter->gram);
    free(scatter->norms);
    free(scatter->weights);
    free(scatter->roots);
    free(scatter->mean);
    free(scatter->along_mean);
    free(scatter->absent);
    free(scatter->scratch[0]);
    free(scatter->scratch[1]);
}

INLINED Rows rows_of(const Scatter *scatter)
{
    size_t samples = scatter->source.samples;
    return (Rows){scatter->rows, scatter->count, samples, real_padded(samples)};
}

INLINED Rows gram_of(const Scatter *scatter)
{
    size_t side = scatter->by_gene ? scatter->count : scatter->source.samples;
    return (Rows){scatter->gram, side, side, scatter->gram_stride};
}

/* Random rows are seldom in a near cache. The hardware takes over on a longer row. */
INLINED void prefetch_row(const Source *source, uint32_t gene)
{
    enum { LINE = 64 / sizeof(Real), MOST_LINES = 20 };
    for (size_t j = 0; j < size_min(source->samples, MOST_LINES * LINE); j += LINE)
        __builtin_prefetch(source->values + gene * source->stride + j);
}

INLINED const Real *copy_row(Scatter *scatter, size_t i, uint32_t gene)
{
    Rows rows = rows_of(scatter);
    Real *row = scatter->rows + i * rows.stride;
    scatter->genes[i] = gene;
    const Real *source = scatter->source.values + gene * scatter->source.stride;
    if (IS_EXACT)
        memcpy(row, source, rows.length * sizeof *row);
    else
        kernel_copy(row, source, rows.length);
    scatter->norms[i] = kernel_dot(row, row, rows.length);
    return row;
}

VECTORISED static void copy_rows(Scatter *scatter, const uint32_t *genes, size_t from)
{
    for (size_t i = from; i < scatter->count; i++) {
        if (i + 1 < scatter->count)
            prefetch_row(&scatter->source, genes[i + 1]);
        copy_row(scatter, i, genes[i]);
    }
}

/* Puts the products of each of these rows with the others into the lower triangle. With
 * `changed` NULL they are the last rows. A large table is in no cache, so each
 * product is asked for some time before it is read. */
static void look_up_rows(Scatter *scatter, const uint32_t *genes, const uint32_t *changed,
                         size_t first, size_t end)
{
    enum { AHEAD = 64 };
    const Products products = *scatter->source.products;
    const Real *sources[AHEAD];
    Real *targets[AHEAD];
    uint32_t *places = scatter->places;
    size_t asked = 0, stride = scatter->gram_stride;
    for (size_t k = first; k < end; k++) {
        size_t i = changed ? changed[k] : k;
        places[i] = products.places[scatter->genes[i] = genes[i]];
    }
    for (size_t k = first; k < end; k++)
        for (size_t i = changed ? changed[k] : k, j = 0; j < (changed ? scatter->count : i + 1);
             j++) {
            size_t at = asked++ % AHEAD;
            if (asked > AHEAD)
                *targets[at] = *sources[at];
            __builtin_prefetch(sources[at] = products_at(&products, places[i], places[j]));
            targets[at] = scatter->gram + size_max(i, j) * stride + size_min(i, j);
        }
    for (size_t at = 0; at < size_min(asked, AHEAD); at++)
        *targets[at] = *sources[at];
    for (size_t i = 0; i < scatter->count; i++)
        scatter->norms[i] = scatter->gram[i * stride + i];
}

/* As look_up_rows(), from the rows themselves. It takes three by four at a time, where the BLAS
 * would spend as long in packing them. */
VECTORISED static void multiply_rows(Scatter *scatter, const uint32_t *changed, size_t end)
{
    enum { TALL = 3 };
    Rows rows = rows_of(scatter);
    for (size_t k = 0; k < end; k += TALL) {
        size_t own[TALL];
        for (size_t a = 0; a < TALL; a++)
            own[a] = changed ? changed[size_min(k + a, end - 1)] : size_min(k + a, end - 1);
        for (size_t j = 0; j < (changed ? rows.count : own[TALL - 1] + 1); j += ROW_BLOCK) {
            Vector sums[TALL][ROW_BLOCK] = {{{0}}};
            for (size_t at = 0; at < rows.length; at += LANES)
                for (size_t b = 0; b < ROW_BLOCK; b++)
                    for (size_t a = 0; a < TALL; a++)
                        sums[a][b] += VECTOR_AT(rows.values + own[a] * rows.stride + at) *
                                      VECTOR_AT(rows.values + (j + b) * rows.stride + at);
            for (size_t a = 0; a < TALL; a++)
                for (size_t b = 0; b < ROW_BLOCK; b++)
                    if (j + b < rows.count)
                        scatter->gram[size_max(own[a], j + b) * scatter->gram_stride +
                                      size_min(own[a], j + b)] = kernel_total(&sums[a][b]);
        }
    }
}

void scatter_grow(Scatter *scatter, const uint32_t *genes, size_t count)
{
    size_t from = scatter->count;
    bool was_by_gene = from == 0 || scatter->by_gene;
    scatter->count = count;
    size_t length = scatter->source.samples;
    scatter->has_gram =
        !scatter->rough || scatter->source.products ||
        (count > length ? length <= MOST_GRAM_BY_SAMPLE
                        : count <= MOST_GRAM_BY_GENE || length > MOST_SAMPLES_PER_ROW * count);
    scatter->by_gene =
        scatter->source.products || (scatter->has_gram && count <= scatter->source.samples);
    if (scatter->source.products) {
        look_up_rows(scatter, genes, NULL, from, count);
        return;
    }
    copy_rows(scatter, genes, from);
    if (scatter->rough && scatter->by_gene)
        multiply_rows(scatter, NULL, count);
    if (scatter->rough && (scatter->by_gene || !scatter->has_gram))
        return;

    Rows rows = rows_of(scatter);
    int samples = (int)rows.length, stride = (int)rows.stride;
    int gram_stride = (int)scatter->gram_stride;
    if (!scatter->by_gene && was_by_gene)
        from = 0;
    const Real *added = rows.values + from * rows.stride;
    int added_count = (int)(count - from);
    if (!scatter->by_gene) {
        cblas_syrk(CblasRowMajor, CblasLower, CblasTrans, samples, added_count, 1, added, stride,
                   from ? 1 : 0, scatter->gram, gram_stride);
        return;
    }
    Real *panel = scatter->gram + from * scatter->gram_stride;
    if (from)
        cblas_gemm(CblasRowMajor, CblasNoTrans, CblasTrans, added_count, (int)from, samples, 1,
                   added, stride, rows.values, stride, 0, panel, gram_stride);
    cblas_syrk(CblasRowMajor, CblasLower, CblasNoTrans, added_count, samples, 1, added, stride, 0,
               panel + from, gram_stride);
}

VECTORISED static void replace_rows(Scatter *scatter, const uint32_t *genes,
                                    const uint32_t *changed, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        prefetch_row(&scatter->source, genes[changed[size_min(k + 1, count - 1)]]);
        copy_row(scatter, changed[k], genes[changed[k]]);
    }
}

void scatter_change(Scatter *scatter, const uint32_t *genes, size_t count)
{
    uint32_t *changed = scatter->absent;
    size_t changes = 0;
    for (size_t i = 0; i < count; i++)
        if (scatter->genes[i] != genes[i])
            changed[changes++] = (uint32_t)i;
    if (count != scatter->count ||
        (scatter->has_gram && (!scatter->by_gene || 2 * changes > count))) {
        scatter->count = 0;
        scatter_grow(scatter, genes, count);
    } else if (scatter->source.products) {
        look_up_rows(scatter, genes, changed, 0, changes);
    } else {
        replace_rows(scatter, genes, changed, changes);
        if (scatter->has_gram)
            multiply_rows(scatter, changed, changes);
    }
}

/* The combination of rows that `x` stands for: weighted, and less their weighted mean. */
INLINED void weigh_and_center(const Scatter *scatter, const Real *x, Real *combination)
{
    size_t count = scatter->count;
    Real along = scatter->own_center ? kernel_dot(scatter->roots, x, count) : 0;
    kernel_multiply(combination, scatter->roots, x, count);
    if (scatter->own_center)
        kernel_add(combination, -along / scatter->total_weight, scatter->weights, count);
}

VECTORISED static void multiply_by_gene(const void *context, const Real *x, Real *product)
{
    const Scatter *scatter = context;
    size_t count = scatter->count;
    weigh_and_center(scatter, x, scatter->scratch[0]);
    kernel_symmetric(gram_of(scatter), scatter->scratch[0], product, scatter->scratch[1]);
    Real along = scatter->own_center ? kernel_dot(scatter->weights, product, count) : 0;
    kernel_multiply(product, scatter->roots, product, count);
    if (scatter->own_center)
        kernel_add(product, -along / scatter->total_weight, scatter->roots, count);
}

VECTORISED static void multiply_by_sample(const void *context, const Real *x, Real *product)
{
    const Scatter *scatter = context;
    Rows rows = rows_of(scatter);
    if (scatter->from_gram) {
        kernel_symmetric(gram_of(scatter), x, product, scatter->scratch[0]);
        for (size_t i = 0; i < scatter->absent_count; i++) {
            const Real *row = rows.values + scatter->absent[i] * rows.stride;
            kernel_add(product, -kernel_dot(row, x, rows.length), row, rows.length);
        }
    } else if (scatter->rough) {
        /* A few rows at a time, which are then still in the first cache for their second use. */
        kernel_clear(product, rows.length);
        for (size_t i = 0; i < rows.count; i += ROW_BLOCK) {
            Rows few = {rows.values + i * rows.stride, size_min(ROW_BLOCK, rows.count - i),
                        rows.length, rows.stride};
            Real dots[ROW_BLOCK];
            kernel_dots(few, x, dots);
            for (size_t r = 0; r < few.count; r++)
                dots[r] *= scatter->weights[i + r];
            kernel_combine(few, 1, dots, product);
        }
    } else {
        kernel_dots(rows, x, scatter->scratch[0]);
        kernel_multiply(scatter->scratch[0], scatter->weights, scatter->scratch[0], rows.count);
        kernel_clear(product, rows.length);
        kernel_combine(rows, 1, scatter->scratch[0], product);
    }
    if (scatter->own_center)
        kernel_add(product, -scatter->total_weight * kernel_dot(scatter->mean, x, rows.length),
                   scatter->mean, rows.length);
}

VECTORISED static void project(const Scatter *scatter, const Real *component, Real *projections)
{
    if (scatter->by_gene)
        kernel_symmetric(gram_of(scatter), component, projections, scatter->scratch[1]);
    else
        kernel_dots(rows_of(scatter), component, projections);
}

void scatter_project(const Scatter *scatter, const Real *component, Real *projections)
{
    project(scatter, component, projections);
}

void scatter_row_products(const Scatter *scatter, size_t row, Real *products)
{
    Rows rows = rows_of(scatter);
    for (size_t j = 0; j < scatter->count; j++)
        products[j] =
            scatter->by_gene
                ? scatter->gram[size_max(row, j) * scatter->gram_stride + size_min(row, j)]
                : kernel_dot(rows.values + row * rows.stride, rows.values + j * rows.stride,
                             rows.length);
}

INLINED void find_mean(Scatter *scatter)
{
    Real *shares = scatter->scratch[0];
    kernel_scale(shares, 1 / scatter->total_weight, scatter->weights, scatter->count);
    if (!scatter->by_gene) {
        kernel_clear(scatter->mean, scatter->source.samples);
        kernel_combine(rows_of(scatter), 1, shares, scatter->mean);
    }
    scatter_project(scatter, scatter->by_gene ? shares : scatter->mean, scatter->along_mean);
    scatter->mean_norm = kernel_dot(shares, scatter->along_mean, scatter->count);
}

VECTORISED static Real set_weights(Scatter *scatter, const Real *weights, const bool *left_out)
{
    size_t count = scatter->count;
    for (size_t i = 0; i < count; i++)
        scatter->weights[i] = weights ? weights[i] : 1;
    for (size_t i = count; i < real_padded(count); i++)
        scatter->weights[i] = 0;
    Real absent_norms = 0;
    scatter->absent_count = 0;
    for (const bool *mark = left_out;
         mark && (mark = memchr(mark, true, (size_t)(left_out + count - mark))); mark++) {
        scatter->absent[scatter->absent_count++] = (uint32_t)(mark - left_out);
        scatter->weights[mark - left_out] = 0;
        absent_norms += scatter->norms[mark - left_out];
    }
    for (size_t i = 0; i < real_padded(count); i++)
        scatter->roots[i] = real_sqrt(scatter->weights[i]);
    scatter->total_weight = kernel_dot(scatter->roots, scatter->roots, count);

    Real raw = kernel_dot(scatter->weights, scatter->norms, count), trace = raw;
    scatter->from_gram = scatter->has_gram && !weights &&
                         absent_norms <= MOST_SUBTRACTED_SHARE * (raw + absent_norms);
    if (scatter->own_center) {
        find_mean(scatter);
        trace -= scatter->total_weight * scatter->mean_norm;
    }
    bool varies =
        trace > LEAST_CENTRED_SHARE * raw && trace > scatter->source.noise * scatter->total_weight;
    return varies ? trace : 0;
}

Operator scatter_weigh(Scatter *scatter, const Real *weights, const bool *left_out)
{
    return (Operator){scatter->by_gene ? multiply_by_gene : multiply_by_sample, scatter,
                      gram_of(scatter).count, set_weights(scatter, weights, left_out)};
}

VECTORISED static void to_coefficients(const Scatter *scatter, Real *vector, Real eigenvalue)
{
    weigh_and_center(scatter, vector, vector);
    kernel_scale(vector, 1 / real_sqrt(eigenvalue), vector, scatter->count);
}

void scatter_coefficients(const Scatter *scatter, Real *vector, Real eigenvalue)
{
    to_coefficients(scatter, vector, eigenvalue);
}
