#include "mdgsa/likelihood.h"

#include "stats/cubature.h"
#include "stats/kernels.h"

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

/* Sums of the columns, each weighted by the product of two arrays. */
typedef struct {
    const double *first, *second;
    size_t columns;
    double *sums;
} Moments;

/* Two at once and four columns at a time, which gives the adders eight separate chains. */
INLINED void add_moments(Rows columns, Moments a, Moments b)
{
    for (size_t from = 0; from < a.columns; from += ROW_BLOCK) {
        const double *block = columns.values + from * columns.stride;
        Vector a_sums[ROW_BLOCK] = {{0}}, b_sums[ROW_BLOCK] = {{0}};
        for (size_t i = 0; i < columns.length; i += LANES) {
            Vector a_weight = VECTOR_AT(a.first + i) * VECTOR_AT(a.second + i);
            Vector b_weight = VECTOR_AT(b.first + i) * VECTOR_AT(b.second + i);
            for (size_t k = 0; k < ROW_BLOCK; k++) {
                Vector column = VECTOR_AT(block + k * columns.stride + i);
                a_sums[k] += a_weight * column;
                b_sums[k] += b_weight * column;
            }
        }
        for (size_t k = 0; k < ROW_BLOCK; k++) {
            if (from + k < a.columns)
                a.sums[from + k] += kernel_total(&a_sums[k]);
            if (from + k < b.columns)
                b.sums[from + k] += kernel_total(&b_sums[k]);
        }
    }
}

INLINED Moments hessian_row(Rows columns, const double *slopes, size_t t, Cumulant *cumulant)
{
    return (Moments){slopes, columns.values + t * columns.stride, t > 0 ? t + 1 : 0,
                     cumulant->hessian + t * columns.count};
}

VECTORISED static void evaluate(const Level *level, size_t size, const double *coefficients,
                                Cumulant *cumulant)
{
    Block logits, small, chances, slopes;
    Vector value = {0}, checks[CUBATURE_CHECKS] = {{0}}, curvature = {0};
    for (size_t from = 0; from < level->count; from += BLOCK) {
        Rows columns = columns_of(level, size, from);
        const double *weights = level->weights + from;
        predict(columns, coefficients, logits.at);
#pragma omp simd
        for (size_t i = 0; i < columns.length; i++)
            small.at[i] = exponential(-fabs(logits.at[i]));
#pragma omp simd
        for (size_t i = 0; i < columns.length; i++) {
            /* One division serves both 1 / (1 + e) and e / (2 + e). */
            double e = small.at[i], both = 1 / ((1 + e) * (2 + e)), larger = both * (2 + e);
            chances.at[i] = logits.at[i] > 0 ? larger : e * larger;
            slopes.at[i] = weights[i] * e * larger * larger;
            small.at[i] = e * (1 + e) * both;
        }
#pragma omp simd
        for (size_t i = 0; i < columns.length; i++)
            logits.at[i] = real_max(logits.at[i], 0) + log_ratio(small.at[i]);
        for (size_t i = 0; i < columns.length; i += LANES) {
            value += VECTOR_AT(weights + i) * VECTOR_AT(logits.at + i);
            curvature += VECTOR_AT(slopes.at + i);
            for (size_t c = 0; c < CUBATURE_CHECKS; c++)
                checks[c] +=
                    VECTOR_AT(weights + (1 + c) * level->count + i) * VECTOR_AT(chances.at + i);
        }
        add_moments(columns, (Moments){weights, chances.at, size, cumulant->gradient},
                    hessian_row(columns, slopes.at, size - 1, cumulant));
        for (size_t rows = size - 1; rows > 1; rows -= 2)
            add_moments(columns, hessian_row(columns, slopes.at, rows - 1, cumulant),
                        hessian_row(columns, slopes.at, rows - 2, cumulant));
    }
    cumulant->value = kernel_total(&value);
    cumulant->hessian[0] = kernel_total(&curvature); /* the first column is all ones */
    cumulant->doubt = fabs(kernel_total(&checks[0])) + fabs(kernel_total(&checks[1]));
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
