#define SINGLE_PRECISION
#include "stats/gram_batch.h"

#include "base/limits.h"
#include "stats/products.h"

#include <string.h>

/* What is held of the sets. A product with the matrix costs least through the rows if they are
 * short, and through the source's own if they are too many for the cache. */
typedef enum { HOLDS_TRIANGLE, HOLDS_COLUMNS, HOLDS_NOTHING } Holding;
enum { MOST_HELD_SAMPLES = 32, TRIANGLE_BASE = 60, TRIANGLE_LIMIT = 400 };

struct GramBatch {
    GramSource source;
    Holding holds;
    const GeneBatch *genes;
    size_t count;
    BatchRows lower;   /* without the scales */
    BatchRows columns; /* a vector over the places for each sample, with the scales */
    Batch *scales, *rests, *norms, *scaled, *by_sample;

    uint32_t *order; /* the places, with the changed ones last */
    size_t changes;
    Batch **changed, *saved; /* the entries that depend on them, and what those held before */
    size_t changed_count;

    /* For one set at a time. */
    const int16_t **lists;
    size_t list_stride;
    int32_t *dots[2];
    float *factors, *sum;
    int16_t *rounded;
};

static size_t longest_triangle(GramSource source)
{
    return source.products ? SIZE_MAX
                           : size_min(TRIANGLE_BASE + source.rows.columns / 3, TRIANGLE_LIMIT);
}

static Holding holding_for(GramSource source, size_t count)
{
    size_t samples = source.products ? 0 : source.rows.columns;
    if (samples && samples <= size_min(count, MOST_HELD_SAMPLES))
        return HOLDS_COLUMNS;
    return count <= longest_triangle(source) ? HOLDS_TRIANGLE : HOLDS_NOTHING;
}

GramBatch *gram_batch_new(GramSource source, size_t most_rows)
{
    size_t side = size_min(most_rows, longest_triangle(source)), stride = batch_stride(side);
    size_t samples = source.products ? 0 : source.rows.columns,
           listed = most_rows + QUANTISED_BLOCK;
    size_t width = samples <= MOST_HELD_SAMPLES ? size_round_up(samples, 2) : 0;
    size_t held = (most_rows | 1) * width;
    size_t entries = size_max(side * side / 2 + side, held);
    size_t padded = size_round_up(samples, QUANTISED_LINE);
    memory_require(1.6 * (double)(side * stride * sizeof(Batch)), "testing the largest set");
    GramBatch *gram = memory_new_aligned(1, sizeof *gram);
    *gram = (GramBatch){source,
                        .lower = {batch_new(side + ROW_BLOCK, stride), .stride = stride},
                        .columns = {batch_new(1, held), width},
                        batch_new(1, most_rows),
                        batch_new(1, most_rows),
                        batch_new(1, most_rows),
                        batch_new(1, most_rows),
                        batch_new(1, width),
                        NEW(uint32_t, most_rows),
                        .changed = NEW(Batch *, entries),
                        batch_new(1, entries),
                        .lists = NEW(const int16_t *, BATCH *listed),
                        listed,
                        {NEW(int32_t, listed), NEW(int32_t, listed)},
                        NEW(float, listed),
                        memory_new_aligned(padded, sizeof(float)),
                        memory_new_aligned(padded, sizeof(int16_t))};
    return gram;
}

void gram_batch_free(GramBatch *gram)
{
    void *arrays[] = {gram->lower.values,  gram->columns.values, gram->scales,    gram->rests,
                      gram->norms,         gram->scaled,         gram->by_sample, gram->order,
                      gram->saved,         gram->changed,        gram->dots[0],   gram->dots[1],
                      (void *)gram->lists, gram->factors,        gram->sum,       gram->rounded};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(gram);
}

/* Skips the sets that have converged. */
INLINED void multiply_by_source(const GramBatch *gram, const Batch *x, Batch *product)
{
    size_t count = gram->count, stride = gram->source.rows.stride;
    Batch norms = batch_dot(x, x, count);
    batch_clear(product, count);
    for (size_t s = 0; s < BATCH; s++) {
        const int16_t *const *rows = gram->lists + s * gram->list_stride;
        if (norms.of[s] == 0)
            continue;
        for (size_t i = 0; i < count; i++)
            gram->factors[i] = x[i].of[s];
        memset(gram->factors + count, 0, QUANTISED_BLOCK * sizeof(float));
        memset(gram->sum, 0, stride * sizeof(float));
        quantised_combine(rows, gram->factors, count, stride, gram->sum);
        float scale = quantised_round(gram->sum, stride, gram->rounded);
        quantised_dots(rows, count, gram->rounded, gram->rounded, stride, (int32_t **)gram->dots);
        for (size_t i = 0; i < count; i++)
            product[i].of[s] = scale * (float)gram->dots[0][i];
    }
}

WIDELY_VECTORISED static void multiply(const void *context, const Batch *x, Batch *product)
{
    const GramBatch *gram = context;
    if (gram->holds == HOLDS_COLUMNS) {
        batch_dots(gram->columns, x, gram->by_sample);
        batch_multiply(product, gram->rests, x, gram->count);
        batch_combine(gram->columns, gram->by_sample, product);
        return;
    }
    batch_multiply(gram->scaled, gram->scales, x, gram->count);
    batch_clear(gram->scaled + gram->count, ROW_BLOCK);
    if (gram->holds == HOLDS_TRIANGLE)
        batch_symmetric(gram->lower, gram->scaled, product);
    else
        multiply_by_source(gram, gram->scaled, product);
    batch_multiply(product, gram->scales, product, gram->count);
}

/* For a triangle, these are each changed row's products with those up to it in the order. */
static void list_changed(GramBatch *gram)
{
    const uint32_t *order = gram->order;
    Batch **entry = gram->changed;
    for (size_t i = gram->count - gram->changes; i < gram->count; i++) {
        for (size_t j = 0; gram->holds == HOLDS_TRIANGLE && j <= i; j++)
            *entry++ =
                row_at(gram->lower, size_max(order[i], order[j])) + size_min(order[i], order[j]);
        for (size_t j = 0; gram->holds == HOLDS_COLUMNS && j < gram->columns.count; j++)
            *entry++ = row_at(gram->columns, j) + order[i];
    }
    gram->changed_count = (size_t)(entry - gram->changed);
}

/* Lists one set's rows, in `order` if there is one. */
static const int16_t **list_rows(const GramBatch *gram, size_t s, const uint32_t *order)
{
    const int16_t **rows = gram->lists + s * gram->list_stride;
    for (size_t i = 0; i < gram->count + QUANTISED_BLOCK; i++) {
        size_t place = i >= gram->count ? 0 : order ? order[i] : i;
        rows[i] = quantised_row(&gram->source.rows, gram->genes[place].of[s]);
    }
    return rows;
}

static void multiply_changed(GramBatch *gram)
{
    for (size_t s = 0; s < BATCH; s++) {
        const int16_t **rows = list_rows(gram, s, gram->order);
        Batch *const *entry = gram->changed;
        for (size_t i = gram->count - gram->changes; i < gram->count; i += 2) {
            size_t last = size_min(i + 1, gram->count - 1);
            quantised_dots(rows, last + 1, rows[i], rows[last], gram->source.rows.stride,
                           gram->dots);
            for (size_t k = i; k <= last; k++)
                for (size_t j = 0; j <= k; j++)
                    (*entry++)->of[s] = (float)gram->dots[k - i][j];
        }
    }
}

/* A large table is in no cache, so each product is asked for some time before it is read. */
static void look_up_changed(GramBatch *gram)
{
    enum { AHEAD = 4 };
    const Products products = *gram->source.products;
    GeneBatch *places = (GeneBatch *)gram->scaled;
    const float *sources[AHEAD][BATCH];
    size_t asked = 0;
    for (size_t i = 0; i < gram->count; i++)
        for (size_t s = 0; s < BATCH; s++)
            places[i].of[s] = products.places[gram->genes[gram->order[i]].of[s]];
    for (size_t i = gram->count - gram->changes; i < gram->count; i++)
        for (size_t j = 0; j <= i; j++) {
            size_t at = asked++ % AHEAD;
            for (size_t s = 0; s < BATCH; s++) {
                if (asked > AHEAD)
                    gram->changed[asked - 1 - AHEAD]->of[s] = *sources[at][s];
                sources[at][s] = products_at(&products, places[i].of[s], places[j].of[s]);
                __builtin_prefetch(sources[at][s]);
            }
        }
    for (size_t at = asked - size_min(asked, AHEAD); at < asked; at++)
        for (size_t s = 0; s < BATCH; s++)
            gram->changed[at]->of[s] = *sources[at % AHEAD][s];
}

INLINED Batch gather(const float *by_gene, GeneBatch genes, float otherwise)
{
    Batch values = batch_of(otherwise);
    if (by_gene)
        EACH_SET (s)
            values.of[s] = by_gene[genes.of[s]];
    return values;
}

WIDELY_VECTORISED static void measure_changed(GramBatch *gram)
{
    const GramSource source = gram->source;
    for (size_t i = gram->count - gram->changes; i < gram->count; i++) {
        size_t place = gram->order[i];
        const GeneBatch genes = gram->genes[place];
        gram->norms[place] = gather(source.norms, genes, 0);
        gram->rests[place] = gather(source.rests, genes, 0);
        gram->scales[place] = gather(source.products ? nullptr : source.rows.scales, genes, 1);
    }
    for (size_t s = 0; gram->holds == HOLDS_NOTHING && s < BATCH; s++)
        list_rows(gram, s, nullptr);
}

WIDELY_VECTORISED static void copy_changed(GramBatch *gram)
{
    const BatchRows columns = gram->columns;
    for (size_t i = gram->count - gram->changes; i < gram->count; i++) {
        size_t place = gram->order[i];
        const QuantisedPair *rows[BATCH];
        Batch scales = gram->scales[place];
        for (size_t s = 0; s < BATCH; s++) {
            rows[s] = (QuantisedPair *)quantised_row(&gram->source.rows, gram->genes[place].of[s]);
            scales.of[s] *= QUANTISED_STEP;
        }
        for (size_t j = 0; j < columns.count / 2; j++) {
            Batch *low = row_at(columns, 2 * j) + place, *high = row_at(columns, 2 * j + 1) + place;
            EACH_SET (s) {
                QuantisedPair pair = rows[s][j];
                low->of[s] = scales.of[s] * quantised_low(pair);
                high->of[s] = scales.of[s] * quantised_high(pair);
            }
        }
    }
}

static Gram update(GramBatch *gram)
{
    measure_changed(gram);
    if (gram->holds == HOLDS_TRIANGLE)
        (gram->source.products ? look_up_changed : multiply_changed)(gram);
    if (gram->holds == HOLDS_COLUMNS)
        copy_changed(gram);
    return (Gram){{multiply, gram, gram->count, gram->holds == HOLDS_NOTHING}, gram->norms};
}

Gram gram_batch_load(GramBatch *gram, const GeneBatch *genes, size_t known, size_t count)
{
    Holding holds = holding_for(gram->source, count);
    /* Columns move with their length, so none is kept. */
    gram->changes = holds == HOLDS_TRIANGLE && holds == gram->holds ? count - known : count;
    gram->holds = holds;
    gram->genes = genes;
    gram->count = gram->lower.count = gram->columns.length = count;
    gram->columns.stride = count | 1;
    for (uint32_t i = 0; i < count; i++)
        gram->order[i] = i;
    list_changed(gram);
    return update(gram);
}

Gram gram_batch_replace(GramBatch *gram, const uint32_t *order, size_t changes)
{
    memcpy(gram->order, order, gram->count * sizeof *order);
    gram->changes = changes;
    list_changed(gram);
    for (size_t i = 0; i < gram->changed_count; i++)
        gram->saved[i] = *gram->changed[i];
    return update(gram);
}

WIDELY_VECTORISED static void restore(GramBatch *gram, const Batch *marked)
{
    for (size_t i = 0; i < gram->changed_count; i++) {
        Batch *entry = gram->changed[i];
        const Batch before = gram->saved[i];
        EACH_SET (s) {
            float now = entry->of[s];
            entry->of[s] = marked->of[s] > 0 ? before.of[s] : now;
        }
    }
}

void gram_batch_undo(GramBatch *gram, Batch marked)
{
    restore(gram, &marked);
    measure_changed(gram);
}
