/* Rows as 16-bit integers, each with a scale of its own. They take half the memory and half the
 * work of single precision, and their cosines are right to about 1e-5. */
#ifndef STATS_QUANTISED_H
#define STATS_QUANTISED_H

#include <stddef.h>
#include <stdint.h>

/* A row is padded with zeros to whole cache lines, and so must any vector over its columns be. */
enum { QUANTISED_LINE = 32, QUANTISED_BLOCK = 4 };

typedef struct {
    size_t columns, stride;
    int16_t *values;
    float *scales;
} Quantised;

Quantised quantised_new(size_t rows, size_t columns);
void quantised_free(Quantised *matrix);

static inline int16_t *quantised_row(const Quantised *matrix, size_t row)
{
    return matrix->values + row * matrix->stride;
}

/* Two neighbours. Each is read in the upper half of 32 bits, in units of QUANTISED_STEP: widening
 * it would take a slow shuffle across a vector's lanes. */
typedef int32_t QuantisedPair [[gnu::may_alias]];
constexpr float QUANTISED_STEP = 0x1p-16F;

static inline float quantised_low(QuantisedPair pair)
{
    return (float)(int32_t)((uint32_t)pair << 16);
}

static inline float quantised_high(QuantisedPair pair)
{
    return (float)(pair & ~0xFFFF);
}

/* Rounds and stores `columns` values. */
void quantised_set_row(Quantised *matrix, size_t row, const double *values);

/* A vector of floats has `stride` values: first those of the pairs' low parts, and then those of
 * the high. This rounds one, and returns its scale. */
float quantised_round(const float *vector, size_t stride, int16_t *rounded);

/* The next two take lists of rows that go on, with any row, to a multiple of QUANTISED_BLOCK. They
 * apply no scales. sum += factors[i] x rows[i], where the further factors are 0. Returns the
 * squared length of the sum. */
float quantised_combine(const int16_t *const *rows, const float *factors, size_t count,
                        size_t stride, float *sum);

/* dots[0][i] = first . rows[i]; and dots[1][i] = second . rows[i], if that is another vector. */
void quantised_dots(const int16_t *const *rows, size_t count, const int16_t *first,
                    const int16_t *second, size_t stride, int32_t *dots[2]);

#endif
