#include "mdgsa/likelihood.h"

#include "fit/kernels.h"
#include "numeric/cubature.h"

#include <string.h>

/* Nodes at a time, so that their working arrays stay in the first cache. */
enum { BLOCK = 256 };

typedef struct {
    _Alignas(VECTOR_BYTES) double at[BLOCK];
} Block;

/* exp(x) to 1e-14, in a form that vectorises: 2^k times a Taylor series of what is left. */
INLINED double exponential(double x)
{
    const double shifter = 0x1.8p52 + 1023;
    x = real_min(real_max(x, -700), 700);
    double shifted = x * M_LOG2E + shifter, r = x - (shifted - shifter) * M_LN2;
    double r2 = r * r, r4 = r2 * r2;
    double low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
    double middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
    double high = (1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800 + r * (1. / 39916800));
    uint64_t bits = 0;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= DBL_MANT_DIG - 1;
    memcpy(&shifted, &bits, sizeof bits);
    return (low + r4 * (middle + r4 * high)) * shifted;
}

/* log((1 + s) / (1 - s)) to 1e-13, for s in [0, 1/3]. */
INLINED double log_ratio(double s)
{
    double t = s * s, t2 = t * t, t4 = t2 * t2;
    double low = (2 + t * (2. / 3)) + t2 * (2. / 5 + t * (2. / 7));
    double middle = (2. / 9 + t * (2. / 11)) + t2 * (2. / 13 + t * (2. / 15));
    double high = (2. / 17 + t * (2. / 19)) + t2 * (2. / 21 + t * (2. / 21));
    return s * (low + t4 * (middle + t4 * high));
}

INLINED Rows columns_of(const Level *level, size_t size, size_t from)
{
    return (Rows){level->columns + from, size, size_min(BLOCK, level->count - from), level->count};
}

INLINED void predict(Rows columns, const double *coefficients, double *logits)
{
    kernel_clear(logits, columns.length);
    kernel_combine(columns, 1, coefficients, logits);
}

VECTORISED static void evaluate(const Level *level, size_t size, const double *coefficients,
                                Cumulant *cumulant)
{
    Block logits, small, chances, slopes, scaled;
    double checks[CUBATURE_CHECKS] = {0}, sums[MOST_TERMS], value = 0;
    for (size_t from = 0; from < level->count; from += BLOCK) {
        Rows columns = columns_of(level, size, from);
        const double *weights = level->weights + from;
        size_t count = columns.length;
        predict(columns, coefficients, logits.at);
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            small.at[i] = exponential(-fabs(logits.at[i]));
#pragma omp simd reduction(+ : value)
        for (size_t i = 0; i < count; i++) {
            /* One division serves both 1 / (1 + e) and e / (2 + e). */
            double e = small.at[i], both = 1 / ((1 + e) * (2 + e)), larger = both * (2 + e);
            chances.at[i] = logits.at[i] > 0 ? larger : e * larger;
            slopes.at[i] = weights[i] * e * larger * larger;
            value += weights[i] * (real_max(logits.at[i], 0) + log_ratio(e * (1 + e) * both));
        }
        for (size_t c = 0; c < CUBATURE_CHECKS; c++)
            checks[c] += kernel_dot(weights + (1 + c) * level->count, chances.at, count);
        kernel_multiply(scaled.at, weights, chances.at, count);
        kernel_dots(columns, scaled.at, sums);
        for (size_t t = 0; t < size; t++)
            cumulant->gradient[t] += sums[t];
        for (size_t t = 0; t < size; t++) {
            columns.count = t + 1;
            kernel_multiply(scaled.at, slopes.at, columns.values + t * columns.stride, count);
            kernel_dots(columns, scaled.at, sums);
            for (size_t k = 0; k <= t; k++)
                cumulant->hessian[t * size + k] += sums[k];
        }
    }
    cumulant->value = value;
    cumulant->doubt = fabs(checks[0]) + fabs(checks[1]);
}

void likelihood_evaluate(const Level *level, size_t size, const double *coefficients,
                         Cumulant *cumulant)
{
    memset(cumulant->gradient, 0, size * sizeof(double));
    memset(cumulant->hessian, 0, size * size * sizeof(double));
    evaluate(level, size, coefficients, cumulant);
}

/* A gene adds its odds of membership, or a member their inverse. */
VECTORISED static double sum_odds(const Level *genes, size_t size, const double *coefficients,
                                  const uint32_t *members, size_t count)
{
    Block logits;
    double sum = 0;
    for (size_t from = 0; from < genes->count; from += BLOCK) {
        Rows columns = columns_of(genes, size, from);
        predict(columns, coefficients, logits.at);
        for (size_t m = 0; m < count; m++)
            if (members[m] - from < BLOCK)
                logits.at[members[m] - from] *= -1;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < columns.length; i++)
            sum += genes->weights[from + i] * exponential(logits.at[i]);
    }
    return sum;
}

double likelihood_pearson(const Design *design, const double *coefficients, const uint32_t *members,
                          size_t count)
{
    return sum_odds(&design->levels[design->level_count - 1], design->size, coefficients, members,
                    count);
}
