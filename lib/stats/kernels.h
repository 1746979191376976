/* Matrix-vector loops on padded arrays. At these sizes, a BLAS call costs more than
 * its arithmetic, so these are compiled into their callers. */
#ifndef STATS_KERNELS_H
#define STATS_KERNELS_H

#include "stats/real.h"
#include "stats/simd.h"

typedef Real Vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef Real HalfVector __attribute__((vector_size(VECTOR_BYTES / 2), may_alias));

enum { ROW_BLOCK = 4 };

#define VECTOR_AT(address) (*(Vector *)(address))

INLINED Real kernel_total(const Vector *vector)
{
    const HalfVector *halves = (const HalfVector *)vector;
    HalfVector sum = halves[0] + halves[1];
#ifdef SINGLE_PRECISION
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
#else
    return sum[0] + sum[1];
#endif
}

INLINED Real kernel_dot(const Real *a, const Real *b, size_t length)
{
    Vector even = {}, odd = {};
    size_t j = 0;
    for (; j + LANES < length; j += 2 * LANES) {
        even += VECTOR_AT(a + j) * VECTOR_AT(b + j);
        odd += VECTOR_AT(a + j + LANES) * VECTOR_AT(b + j + LANES);
    }
    if (j < length)
        even += VECTOR_AT(a + j) * VECTOR_AT(b + j);
    even += odd;
    return kernel_total(&even);
}

/* y += factor x */
INLINED void kernel_add(Real *y, Real factor, const Real *x, size_t length)
{
    for (size_t j = 0; j < length; j += LANES)
        VECTOR_AT(y + j) += factor * VECTOR_AT(x + j);
}

/* y = factor x */
INLINED void kernel_scale(Real *y, Real factor, const Real *x, size_t length)
{
    for (size_t j = 0; j < length; j += LANES)
        VECTOR_AT(y + j) = factor * VECTOR_AT(x + j);
}

INLINED void kernel_clear(Real *y, size_t length)
{
    for (size_t j = 0; j < length; j += LANES)
        VECTOR_AT(y + j) = (Vector){};
}

typedef struct {
    const Real *values;
    size_t count, length, stride;
} Rows;

/* dots[i] = row i . x */
INLINED void kernel_dots(Rows rows, const Real *x, Real *dots)
{
    size_t i = 0;
    for (; i + ROW_BLOCK <= rows.count; i += ROW_BLOCK) {
        const Real *row = rows.values + i * rows.stride;
        Vector sums[ROW_BLOCK] = {};
        for (size_t j = 0; j < rows.length; j += LANES)
            for (size_t r = 0; r < ROW_BLOCK; r++)
                sums[r] += VECTOR_AT(row + r * rows.stride + j) * VECTOR_AT(x + j);
        for (size_t r = 0; r < ROW_BLOCK; r++)
            dots[i + r] = kernel_total(&sums[r]);
    }
    for (; i < rows.count; i++)
        dots[i] = kernel_dot(rows.values + i * rows.stride, x, rows.length);
}

/* y += sign x the sum of factors[i] x row i */
INLINED void kernel_combine(Rows rows, Real sign, const Real *factors, Real *y)
{
    size_t i = 0;
    for (; i + ROW_BLOCK <= rows.count; i += ROW_BLOCK) {
        const Real *row = rows.values + i * rows.stride;
        Real a = sign * factors[i], b = sign * factors[i + 1], c = sign * factors[i + 2],
             d = sign * factors[i + 3];
        for (size_t j = 0; j < rows.length; j += LANES)
            VECTOR_AT(y + j) += (a * VECTOR_AT(row + j) + b * VECTOR_AT(row + rows.stride + j)) +
                                (c * VECTOR_AT(row + 2 * rows.stride + j) +
                                 d * VECTOR_AT(row + 3 * rows.stride + j));
    }
    for (; i < rows.count; i++)
        kernel_add(y, sign * factors[i], rows.values + i * rows.stride, rows.length);
}

#endif
