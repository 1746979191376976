#define SINGLE_PRECISION
#include "stats/gram_batch.h"

#include "base/limits.h"
#include "stats/products.h"

#include <string.h>

/* What is held of the sets. A product with the matrix costs least through the rows if they are
 * short, and through the source's own if they are too many for the cache. */
typedef enum { HOLDS_TRIANGLE, HOLDS_ROWS, HOLDS_NOTHING } Holding;
enum { MOST_HELD_SAMPLES = 32, MOST_HELD_VALUES = 16000, TRIANGLE_BASE = 60, TRIANGLE_LIMIT = 400 };

struct GramBatch {
    GramSource source;
    Holding holds;
    const GeneBatch *genes;
    size_t count;
    BatchRows lower, rows; /* without the scales */
    Batch *scales, *norms, *scaled, *by_sample;

    uint32_t *order; /* the places, with the changed ones last */
    size_t changes;
    Batch *saved; /* what they held before */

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
    if (samples && samples <= size_min(count, MOST_HELD_SAMPLES) &&
        count * samples <= MOST_HELD_VALUES)
        return HOLDS_ROWS;
    return count <= longest_triangle(source) ? HOLDS_TRIANGLE : HOLDS_NOTHING;
}

GramBatch *gram_batch_new(GramSource source, size_t most_rows)
{
    size_t side = size_min(most_rows, longest_triangle(source)), stride = batch_stride(side);
    size_t samples = source.products ? 0 : source.rows.columns,
           listed = most_rows + QUANTISED_BLOCK;
    size_t held = size_min(most_rows * samples, MOST_HELD_VALUES);
    size_t padded = size_round_up(samples, QUANTISED_LINE);
    memory_require(1.5 * (double)(side * stride * sizeof(Batch)), "testing the largest set");
    GramBatch *gram = memory_new_aligned(1, sizeof *gram);
    *gram = (GramBatch){source,
                        .lower = {batch_new(side + ROW_BLOCK, stride), .stride = stride},
                        .rows = {batch_new(1, held), 0, samples, samples},
                        batch_new(1, most_rows),
                        batch_new(1, most_rows),
                        batch_new(1, most_rows),
                        batch_new(1, size_min(samples, held)),
                        NEW(uint32_t, most_rows),
                        .saved = batch_new(1, size_max(side * side / 2 + side, held)),
                        NEW(const int16_t *, BATCH *listed),
                        listed,
                        {NEW(int32_t, listed), NEW(int32_t, listed)},
                        NEW(float, listed),
                        memory_new_aligned(padded, sizeof(float)),
                        memory_new_aligned(padded, sizeof(int16_t))};
    return gram;
}

void gram_batch_free(GramBatch *gram)
{
    void *arrays[] = {gram->lower.values, gram->rows.values, gram->scales,        gram->norms,
                      gram->scaled,       gram->by_sample,   gram->order,         gram->saved,
                      gram->dots[0],      gram->dots[1],     (void *)gram->lists, gram->factors,
                      gram->sum,          gram->rounded};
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
    batch_multiply(gram->scaled, gram->scales, x, gram->count);
    batch_clear(gram->scaled + gram->count, ROW_BLOCK);
    if (gram->holds == HOLDS_TRIANGLE)
        batch_symmetric(gram->lower, gram->scaled, product);
    else if (gram->holds == HOLDS_ROWS)
        batch_through_rows(gram->rows, gram->scaled, product, gram->by_sample);
    else
        multiply_by_source(gram, gram->scaled, product);
    batch_multiply(product, gram->scales, product, gram->count);
}

INLINED Batch *entry_at(const GramBatch *gram, size_t a, size_t b)
{
    return row_at(gram->lower, size_max(a, b)) + size_min(a, b);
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

/* The next two find each changed row's products with those up to it in the order. */
static void multiply_changed(GramBatch *gram)
{
    const uint32_t *order = gram->order;
    for (size_t s = 0; s < BATCH; s++) {
        const int16_t **rows = list_rows(gram, s, order);
        for (size_t i = gram->count - gram->changes; i < gram->count; i += 2) {
            size_t last = size_min(i + 1, gram->count - 1);
            quantised_dots(rows, last + 1, rows[i], rows[last], gram->source.rows.stride,
                           gram->dots);
            for (size_t k = i; k <= last; k++)
                for (size_t j = 0; j <= k; j++)
                    entry_at(gram, order[k], order[j])->of[s] = (float)gram->dots[k - i][j];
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
    Batch *targets[AHEAD];
    size_t asked = 0;
    for (size_t i = 0; i < gram->count; i++)
        for (size_t s = 0; s < BATCH; s++)
            places[i].of[s] = products.places[gram->genes[gram->order[i]].of[s]];
    for (size_t i = gram->count - gram->changes; i < gram->count; i++)
        for (size_t j = 0; j <= i; j++) {
            size_t at = asked++ % AHEAD;
            for (size_t s = 0; s < BATCH; s++) {
                if (asked > AHEAD)
                    targets[at]->of[s] = *sources[at][s];
                sources[at][s] = products_at(&products, places[i].of[s], places[j].of[s]);
                __builtin_prefetch(sources[at][s]);
            }
            targets[at] = entry_at(gram, gram->order[i], gram->order[j]);
        }
    for (size_t at = 0; at < size_min(asked, AHEAD); at++)
        for (size_t s = 0; s < BATCH; s++)
            targets[at]->of[s] = *sources[at][s];
}

static void measure_changed(GramBatch *gram)
{
    const GramSource *source = &gram->source;
    for (size_t i = gram->count - gram->changes; i < gram->count; i++)
        for (size_t s = 0, place = gram->order[i]; s < BATCH; s++) {
            uint32_t gene = gram->genes[place].of[s];
            gram->norms[place].of[s] = source->norms[gene];
            gram->scales[place].of[s] = source->products ? 1 : source->rows.scales[gene];
        }
    for (size_t s = 0; gram->holds == HOLDS_NOTHING && s < BATCH; s++)
        list_rows(gram, s, nullptr);
}

static Gram update(GramBatch *gram)
{
    measure_changed(gram);
    if (gram->holds == HOLDS_TRIANGLE)
        (gram->source.products ? look_up_changed : multiply_changed)(gram);
    for (size_t i = gram->count - gram->changes; gram->holds == HOLDS_ROWS && i < gram->count; i++)
        for (size_t s = 0, place = gram->order[i]; s < BATCH; s++) {
            const int16_t *row = quantised_row(&gram->source.rows, gram->genes[place].of[s]);
            for (size_t j = 0; j < gram->rows.length; j++)
                row_at(gram->rows, place)[j].of[s] = row[j];
        }
    return (Gram){{multiply, gram, gram->count, gram->holds == HOLDS_NOTHING}, gram->norms};
}

Gram gram_batch_load(GramBatch *gram, const GeneBatch *genes, size_t known, size_t count)
{
    Holding holds = holding_for(gram->source, count);
    gram->changes = holds == gram->holds ? count - known : count;
    gram->holds = holds;
    gram->genes = genes;
    gram->count = gram->lower.count = gram->rows.count = count;
    for (uint32_t i = 0; i < count; i++)
        gram->order[i] = i;
    return update(gram);
}

/* Saves what the changed places hold, or with `marked` puts it back. */
WIDELY_VECTORISED static void exchange(GramBatch *gram, const Batch *marked)
{
    Batch *saved = gram->saved;
    bool by_rows = gram->holds == HOLDS_ROWS;
    for (size_t i = gram->count - gram->changes; i < gram->count; i++)
        for (size_t j = 0; j < (by_rows ? gram->rows.length : i + 1); j++, saved++) {
            Batch *held = by_rows ? row_at(gram->rows, gram->order[i]) + j
                                  : entry_at(gram, gram->order[i], gram->order[j]);
            if (!marked)
                *saved = *held;
            else
                EACH_SET (s) {
                    float before = saved->of[s], now = held->of[s];
                    held->of[s] = marked->of[s] > 0 ? before : now;
                }
        }
}

Gram gram_batch_replace(GramBatch *gram, const uint32_t *order, size_t changes)
{
    memcpy(gram->order, order, gram->count * sizeof *order);
    gram->changes = changes;
    if (gram->holds != HOLDS_NOTHING)
        exchange(gram, nullptr);
    return update(gram);
}

void gram_batch_undo(GramBatch *gram, Batch marked)
{
    if (gram->holds != HOLDS_NOTHING)
        exchange(gram, &marked);
    measure_changed(gram);
}
