#include "stats/quantised.h"

#include "base/memory.h"
#include "stats/simd.h"

#include <math.h>

/* Every row has about this length, so that no product overflows 32 bits. */
constexpr float LENGTH = 32000;

/* Random rows are seldom in a near cache. The hardware takes over on a longer one. */
enum { AHEAD = QUANTISED_BLOCK, PREFETCHED = 10 * QUANTISED_LINE };

Quantised quantised_new(size_t rows, size_t columns)
{
    size_t stride = size_round_up(columns, QUANTISED_LINE);
    return (Quantised){columns, stride, memory_new_huge(rows * stride * sizeof(int16_t)),
                       NEW(float, rows)};
}

void quantised_free(Quantised *matrix)
{
    free(matrix->values);
    free(matrix->scales);
}

/* Tells the compiler that no loop has a remainder. */
INLINED size_t whole_lines(size_t stride)
{
    return stride / QUANTISED_LINE * QUANTISED_LINE;
}

INLINED float squares_of(const float *vector, size_t stride)
{
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t j = 0; j < whole_lines(stride); j++)
        squares += vector[j] * vector[j];
    return squares;
}

INLINED int32_t nearest(float value)
{
    return (int32_t)(value + copysignf(0.5F, value));
}

/* The scale keeps the length, not the elements, exact. */
WIDELY_VECTORISED static float round_vector(const float *vector, size_t stride,
                                            int16_t *restrict rounded)
{
    float squares = squares_of(vector, stride);
    int32_t rounded_squares = 0;
    float factor = squares > 1e-36F ? LENGTH / sqrtf(squares) : 0;
    size_t half = whole_lines(stride) / 2;
    for (size_t j = 0; j < half; j++) {
        int32_t low = nearest(vector[j] * factor), high = nearest(vector[half + j] * factor);
        ((QuantisedPair *)rounded)[j] = high * 0x10000 | (low & 0xFFFF);
        rounded_squares += low * low + high * high;
    }
    return rounded_squares ? sqrtf(squares) / sqrtf((float)rounded_squares) : 0;
}

float quantised_round(const float *vector, size_t stride, int16_t *rounded)
{
    return round_vector(vector, stride, rounded);
}

void quantised_set_row(Quantised *matrix, size_t row, const double *values)
{
    float *vector = NEW(float, matrix->stride);
    for (size_t j = 0; j < matrix->columns; j++)
        vector[j / 2 + j % 2 * (matrix->stride / 2)] = (float)values[j];
    matrix->scales[row] = round_vector(vector, matrix->stride, quantised_row(matrix, row));
    free(vector);
}

WIDELY_VECTORISED static float combine(const int16_t *const *rows, const float *factors,
                                       size_t count, size_t stride, float *restrict sum)
{
    size_t half = whole_lines(stride) / 2;
    for (size_t i = 0; i < count; i += QUANTISED_BLOCK) {
        for (size_t k = i + AHEAD; k < size_min(i + AHEAD + QUANTISED_BLOCK, count); k++)
            for (size_t j = 0; j < size_min(stride, PREFETCHED); j += QUANTISED_LINE)
                __builtin_prefetch(rows[k] + j);
#pragma omp simd
        for (size_t j = 0; j < half; j++) {
            float low = sum[j], high = sum[half + j];
            for (size_t r = 0; r < QUANTISED_BLOCK; r++) {
                QuantisedPair pair = ((const QuantisedPair *)rows[i + r])[j];
                low += QUANTISED_STEP * factors[i + r] * quantised_low(pair);
                high += QUANTISED_STEP * factors[i + r] * quantised_high(pair);
            }
            sum[j] = low;
            sum[half + j] = high;
        }
    }
    return squares_of(sum, stride);
}

float quantised_combine(const int16_t *const *rows, const float *factors, size_t count,
                        size_t stride, float *sum)
{
    return combine(rows, factors, count, stride, sum);
}

INLINED void dot_block(const int16_t *const *rows, const int16_t *const *vectors, size_t how_many,
                       size_t stride, int32_t sums[2][QUANTISED_BLOCK])
{
    for (size_t j = 0; j < whole_lines(stride); j++)
        for (size_t v = 0; v < how_many; v++)
            for (size_t r = 0; r < QUANTISED_BLOCK; r++)
                sums[v][r] += vectors[v][j] * rows[r][j];
}

WIDELY_VECTORISED static void find_dots(const int16_t *const *rows, size_t count,
                                        const int16_t *const *vectors, size_t stride,
                                        int32_t *dots[2])
{
    for (size_t i = 0; i < count; i += QUANTISED_BLOCK) {
        int32_t sums[2][QUANTISED_BLOCK] = {};
        if (vectors[0] == vectors[1])
            dot_block(rows + i, vectors, 1, stride, sums);
        else
            dot_block(rows + i, vectors, 2, stride, sums);
        for (size_t r = 0; r < QUANTISED_BLOCK; r++) {
            dots[1][i + r] = sums[1][r];
            dots[0][i + r] = sums[0][r];
        }
    }
}

void quantised_dots(const int16_t *const *rows, size_t count, const int16_t *first,
                    const int16_t *second, size_t stride, int32_t *dots[2])
{
    find_dots(rows, count, (const int16_t *[]){first, second}, stride, dots);
}
