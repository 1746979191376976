/* Linear algebra on several sets of one size at once, each in its own lane of the processor's
 * vectors. Random sets go 16 at a time, as one alone is too small to keep those busy; an observed
 * set is a batch of one. At these sizes a BLAS call would cost more than its arithmetic. */
#ifndef STATS_BATCH_H
#define STATS_BATCH_H

#include "stats/random.h"
#include "stats/real.h"
#include "stats/simd.h"

enum { BATCH = IS_EXACT ? 1 : RANDOM_BATCH, WIDTH = 64 / sizeof(Real), ROW_BLOCK = 4 };

/* One number for each set. An array of them is aligned, and padded with zeros to whole lines. */
typedef struct {
    Real of[BATCH];
} Batch;

/* A cache line of such an array: one element of every set, or several of the only one. */
typedef struct __attribute__((may_alias)) {
    Real at[WIDTH];
} CacheLine;

#define ACROSS(w) _Pragma("omp simd") for (size_t w = 0; (w) < WIDTH; (w)++)
#if IS_EXACT
#define EACH_SET(s) for (size_t s = 0; (s) < BATCH; (s)++)
#else
#define EACH_SET(s) ACROSS (s)
#endif

static inline size_t batch_lines(size_t length)
{
    return (length * BATCH + WIDTH - 1) / WIDTH;
}

static inline size_t batch_padded(size_t length)
{
    return batch_lines(length) * WIDTH / BATCH;
}

/* With room for a block of rows to run over the end. */
static inline Batch *batch_new(size_t rows, size_t length)
{
    return memory_new_aligned(rows * batch_padded(length) + batch_padded(ROW_BLOCK), sizeof(Batch));
}

INLINED Batch batch_of(Real value)
{
    Batch batch;
    EACH_SET (s)
        batch.of[s] = value;
    return batch;
}

INLINED Batch batch_negated(Batch batch)
{
    EACH_SET (s)
        batch.of[s] = -batch.of[s];
    return batch;
}

/* 0 where it is not positive. */
INLINED Batch batch_inverse(Batch batch)
{
    EACH_SET (s)
        batch.of[s] = batch.of[s] > 0 ? 1 / batch.of[s] : 0;
    return batch;
}

/* Whether any is positive. */
INLINED bool line_any(const CacheLine *line)
{
    int any = 0;
#pragma omp simd reduction(| : any)
    for (size_t w = 0; w < WIDTH; w++)
        any |= line->at[w] > 0;
    return any;
}

INLINED bool batch_any(Batch batch)
{
    return IS_EXACT ? batch.of[0] > 0 : line_any((const CacheLine *)&batch);
}

INLINED Batch line_total(CacheLine sums)
{
    for (size_t half = WIDTH / 2; half >= BATCH; half /= 2)
        for (size_t w = 0; w < half; w++)
            sums.at[w] += sums.at[half + w];
    Batch total;
    EACH_SET (s)
        total.of[s] = sums.at[s];
    return total;
}

#define LINES(array) ((CacheLine *)(array))
#define SPREAD(batch, w) ((batch).of[BATCH > 1 ? (w) : 0])

INLINED Batch batch_dot(const Batch *a, const Batch *b, size_t length)
{
    CacheLine even = {}, odd = {};
    size_t j = 0, lines = batch_lines(length);
    for (; j + 1 < lines; j += 2)
        ACROSS (w) {
            even.at[w] += LINES(a)[j].at[w] * LINES(b)[j].at[w];
            odd.at[w] += LINES(a)[j + 1].at[w] * LINES(b)[j + 1].at[w];
        }
    if (j < lines)
        ACROSS (w)
            even.at[w] += LINES(a)[j].at[w] * LINES(b)[j].at[w];
    ACROSS (w)
        even.at[w] += odd.at[w];
    return line_total(even);
}

INLINED Batch batch_norm(const Batch *x, size_t length)
{
    Batch norm = batch_dot(x, x, length);
    EACH_SET (s)
        norm.of[s] = real_sqrt(norm.of[s]);
    return norm;
}

/* y += factor x */
INLINED void batch_add(Batch *y, Batch factor, const Batch *x, size_t length)
{
    for (size_t j = 0; j < batch_lines(length); j++)
        ACROSS (w)
            LINES(y)[j].at[w] += SPREAD(factor, w) * LINES(x)[j].at[w];
}

/* y = factor x */
INLINED void batch_scale(Batch *y, Batch factor, const Batch *x, size_t length)
{
    for (size_t j = 0; j < batch_lines(length); j++)
        ACROSS (w)
            LINES(y)[j].at[w] = SPREAD(factor, w) * LINES(x)[j].at[w];
}

/* y = a x, element by element */
INLINED void batch_multiply(Batch *y, const Batch *a, const Batch *x, size_t length)
{
    for (size_t j = 0; j < batch_lines(length); j++)
        ACROSS (w)
            LINES(y)[j].at[w] = LINES(a)[j].at[w] * LINES(x)[j].at[w];
}

INLINED void batch_clear(Batch *y, size_t length)
{
    for (size_t j = 0; j < batch_lines(length); j++)
        LINES(y)[j] = (CacheLine){};
}

/* Keeps the padding zero after a longer use of the array. */
INLINED void batch_pad(Batch *y, size_t length)
{
    for (size_t i = length; i < batch_padded(length); i++)
        y[i] = batch_of(0);
}

typedef struct {
    Batch *values;
    size_t count, length, stride;
} BatchRows;

INLINED Batch *row_at(BatchRows rows, size_t i)
{
    return rows.values + i * rows.stride;
}

/* dots[i] = row i . x */
INLINED void batch_dots(BatchRows rows, const Batch *x, Batch *dots)
{
    size_t i = 0;
    for (; i + ROW_BLOCK <= rows.count; i += ROW_BLOCK) {
        CacheLine sums[ROW_BLOCK] = {{}};
        for (size_t j = 0; j < batch_lines(rows.length); j++)
            for (size_t r = 0; r < ROW_BLOCK; r++)
                ACROSS (w)
                    sums[r].at[w] += LINES(row_at(rows, i + r))[j].at[w] * LINES(x)[j].at[w];
        for (size_t r = 0; r < ROW_BLOCK; r++)
            dots[i + r] = line_total(sums[r]);
    }
    for (; i < rows.count; i++)
        dots[i] = batch_dot(row_at(rows, i), x, rows.length);
}

/* y += the sum of factors[i] x row i */
INLINED void batch_combine(BatchRows rows, const Batch *factors, Batch *y)
{
    size_t i = 0;
    for (; i + ROW_BLOCK <= rows.count; i += ROW_BLOCK) {
        const Batch a = factors[i], b = factors[i + 1], c = factors[i + 2], d = factors[i + 3];
        for (size_t j = 0; j < batch_lines(rows.length); j++)
            ACROSS (w)
                LINES(y)
        [j].at[w] = LINES(y)[j].at[w] + SPREAD(a, w) * LINES(row_at(rows, i))[j].at[w] +
                    SPREAD(b, w) * LINES(row_at(rows, i + 1))[j].at[w] +
                    SPREAD(c, w) * LINES(row_at(rows, i + 2))[j].at[w] +
                    SPREAD(d, w) * LINES(row_at(rows, i + 3))[j].at[w];
    }
    for (; i < rows.count; i++)
        batch_add(y, factors[i], row_at(rows, i), rows.length);
}

/* y = A A' x. `scratch` is as long as a row. */
INLINED void batch_through_rows(BatchRows rows, const Batch *x, Batch *y, Batch *scratch)
{
    batch_clear(scratch, rows.length);
    batch_combine(rows, x, scratch);
    batch_dots(rows, scratch, y);
    batch_pad(y, rows.count);
}

/* The distance between rows: an odd number of lines spreads them over the cache's sets. */
static inline size_t batch_stride(size_t length)
{
    return (batch_lines(length + ROW_BLOCK) | 1) * WIDTH / BATCH;
}

/* y = A x for a symmetric A, of which `lower` holds the lower triangle with zeros above it. Each
 * element is loaded once for both its uses. Up to the next multiple of four, the rows must be
 * finite and x zero. */
INLINED void batch_symmetric(BatchRows lower, const Batch *x, Batch *y)
{
    batch_clear(y, size_round_up(lower.count, ROW_BLOCK));
    for (size_t i = 0; i < lower.count; i += ROW_BLOCK) {
        const Batch factors[ROW_BLOCK] = {x[i], x[i + 1], x[i + 2], x[i + 3]};
        const CacheLine *a = LINES(row_at(lower, i)), *b = LINES(row_at(lower, i + 1)),
                        *c = LINES(row_at(lower, i + 2)), *d = LINES(row_at(lower, i + 3));
        CacheLine sums[ROW_BLOCK] = {{}};
        for (size_t j = 0; j < batch_lines(i + ROW_BLOCK); j++)
            ACROSS (w) {
                Real along = LINES(x)[j].at[w];
                sums[0].at[w] += a[j].at[w] * along;
                sums[1].at[w] += b[j].at[w] * along;
                sums[2].at[w] += c[j].at[w] * along;
                sums[3].at[w] += d[j].at[w] * along;
                LINES(y)
                [j].at[w] = LINES(y)[j].at[w] + a[j].at[w] * SPREAD(factors[0], w) +
                            b[j].at[w] * SPREAD(factors[1], w) +
                            c[j].at[w] * SPREAD(factors[2], w) + d[j].at[w] * SPREAD(factors[3], w);
            }
        for (size_t r = 0; r < ROW_BLOCK && i + r < lower.count; r++) {
            Batch total = line_total(sums[r]);
            EACH_SET (s)
                y[i + r].of[s] += total.of[s] - row_at(lower, i + r)[i + r].of[s] * x[i + r].of[s];
        }
    }
}

#endif
