#define SINGLE_PRECISION
#include "mdgsa/divergence.h"

#include "mdgsa/moments.h"
#include "stats/cubature.h"

#include <string.h>

/* Odds and their ratios stop falling at 2^LEAST_POWER, where a gene adds nothing that shows. With
 * log odds or changes outside the limits, that would no longer hold, or digits would be lost. */
enum { LEAST_POWER = -60 };
constexpr float MOST_LOGIT = 15;
constexpr float MOST_CHANGE = 20;
constexpr float LEAST_EXPONENT = -1e4F;

/* Of the terms that cancel in the sum, so that their rounding stays near 1e-5. */
constexpr float MOST_MAGNITUDE = 400;

enum { FRACTION_BITS = FLT_MANT_DIG - 1 };

INLINED int32_t bits_of(float x)
{
    int32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINED float from_bits(uint32_t bits)
{
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* exp(x) is power x (1 + rest), from which exp(x) - 1 follows without cancellation. */
typedef struct {
    float power, rest;
} Exponential;

INLINED Exponential exponential(float x)
{
    const float shifter = 0x1.8p23F + 127;
    float shifted = x * (float)M_LOG2E + shifter, r = x - (shifted - shifter) * (float)M_LN2;
    float r2 = r * r, high = (1.F / 24 + r * (1.F / 120)) + r2 * (1.F / 720 + r * (1.F / 5040));
    int32_t least = bits_of(shifter + LEAST_POWER);
    int32_t power = bits_of(shifted) > least ? bits_of(shifted) : least;
    return (Exponential){from_bits((uint32_t)power << FRACTION_BITS),
                         r + r2 * ((1.F / 2 + r * (1.F / 6)) + r2 * high)};
}

/* log(x), given x - 1 as well: k log 2 plus the series of 2 atanh(f / (2 + f)), x = 2^k (1 + f). */
INLINED float logarithm(float x, float less_one)
{
    int32_t k =
        (int32_t)((uint32_t)bits_of(x) - (uint32_t)bits_of((float)M_SQRT1_2)) >> FRACTION_BITS;
    float scaled = from_bits((uint32_t)bits_of(x) - ((uint32_t)k << FRACTION_BITS));
    float f = k ? scaled - 1 : less_one, s = f / (2 + f), t = s * s;
    float series = (2.F / 3 + t * (2.F / 5)) + t * t * (2.F / 7 + t * (2.F / 9));
    return (float)k * (float)M_LN2 + (f - s * (f - t * series));
}

/* Returns whether all the log odds are in range. */
VECTORISED static bool find_probabilities(const Rule *rule, size_t size, const float *coefficients,
                                          float *restrict p, float *restrict q)
{
    int32_t is_extreme = 0;
    moments_predict((Rows){rule->single_columns, size, rule->count, rule->count}, coefficients, p);
#pragma omp simd reduction(| : is_extreme)
    for (size_t i = 0; i < rule->count; i++) {
        is_extreme |= (p[i] > MOST_LOGIT) | (p[i] < LEAST_EXPONENT);
        Exponential e = exponential(p[i]);
        float odds = e.power + e.power * e.rest;
        q[i] = 1 / (1 + odds);
        p[i] = odds * q[i];
    }
    return !is_extreme;
}

VECTORISED static void fill(float *values, size_t count, float value)
{
    for (size_t i = 0; i < count; i += LANES)
        VECTOR_AT(values + i) = (Vector){} + value;
}

static const float *probabilities_on(ReferenceFit *reference, const Rule *rule, size_t slot)
{
    if (reference->probabilities[slot])
        return reference->probabilities[slot];
    float *p = reference->room, *q = p + rule->count, coefficients[MOST_TERMS] = {};
    reference->room = q + rule->count;
    bool is_constant = true;
    for (size_t t = 0; t < reference->model->size; t++) {
        coefficients[t] = (float)reference->coefficients[t];
        is_constant &= t == 0 || coefficients[t] == 0;
    }
    if (is_constant) {
        double odds = exp(reference->coefficients[0]);
        fill(p, rule->count, (float)(odds / (1 + odds)));
        fill(q, rule->count, (float)(1 / (1 + odds)));
    } else {
        reference->is_extreme |=
            !find_probabilities(rule, reference->model->size, coefficients, p, q);
    }
    return reference->probabilities[slot] = p;
}

/* Where the log odds change by t, 1 + odds grows by the ratio q + p exp(t), and the divergence is
 * log(ratio) - p t. */
VECTORISED static bool add_divergence(const Rule *rule, const float *probabilities, size_t size,
                                      const float *change, bool with_hessian,
                                      LogPartition *partition)
{
    NodeBlock changes, moves, slopes;
    int32_t is_extreme = 0;
    float magnitude = 0;
    Vector checks[CUBATURE_CHECKS] = {};
    for (size_t from = 0; from < rule->count; from += BLOCK) {
        Rows columns = moments_columns(rule->single_columns, rule->count, size, from);
        const float *weights = rule->single_weights + from;
        const float *p = probabilities + from, *q = p + rule->count;
        moments_predict(columns, change, changes.at);
#pragma omp simd reduction(| : is_extreme)
        for (size_t i = 0; i < columns.length; i++) {
            is_extreme |= (changes.at[i] > MOST_CHANGE) | (changes.at[i] < LEAST_EXPONENT);
            Exponential e = exponential(changes.at[i]);
            moves.at[i] = p[i] * (e.power * e.rest + (e.power - 1));
            slopes.at[i] = p[i] * (e.power * e.rest + e.power);
        }
#pragma omp simd reduction(+ : magnitude)
        for (size_t i = 0; i < columns.length; i++) {
            float ratio = q[i] + slopes.at[i], inverse = 1 / ratio, excess = moves.at[i];
            float linear = p[i] * changes.at[i];
            magnitude += fabsf(weights[i] * linear);
            changes.at[i] = logarithm(ratio, excess) - linear;
            moves.at[i] = excess * (q[i] * inverse);
            slopes.at[i] = weights[i] * (slopes.at[i] * inverse) * (q[i] * inverse);
        }
        Vector value = {};
        for (size_t i = 0; i < columns.length; i += LANES) {
            value += VECTOR_AT(weights + i) * VECTOR_AT(changes.at + i);
            for (size_t c = 0; c < CUBATURE_CHECKS; c++)
                checks[c] +=
                    VECTOR_AT(weights + (1 + c) * rule->count + i) * VECTOR_AT(moves.at + i);
            VECTOR_AT(moves.at + i) *= VECTOR_AT(weights + i);
        }
        partition->value += kernel_total(&value);
        if (with_hessian) {
            moments_add(columns, moves.at, slopes.at, partition);
            continue;
        }
        float sums[MOST_TERMS];
        columns.count = size_round_up(size, ROW_BLOCK);
        kernel_dots(columns, moves.at, sums);
        for (size_t t = 0; t < size; t++)
            partition->gradient[t] += sums[t];
    }
    partition->error += fabsf(kernel_total(&checks[0])) + fabsf(kernel_total(&checks[1]));
    return !is_extreme && magnitude < MOST_MAGNITUDE;
}

/* For each gene, the compressed rules together have less than two nodes, and a correction at most
 * two. */
float *divergence_new_room(size_t genes)
{
    enum { NODES_PER_GENE = 1 + 2 + 2 };
    return memory_unset_aligned(real_padded(genes) * NODES_PER_GENE, 2 * sizeof(float));
}

bool divergence_log_partition(ReferenceFit *reference, size_t rule, const double *coefficients,
                              bool with_hessian, LogPartition *partition)
{
    size_t size = reference->model->size;
    float change[MOST_TERMS] = {};
    partition->value = reference->value;
    partition->error = 0;
    for (size_t t = 0; t < size; t++) {
        double difference = coefficients[t] - reference->coefficients[t];
        change[t] = (float)difference;
        partition->value += reference->gradient[t] * difference;
        partition->gradient[t] = reference->gradient[t];
    }
    if (with_hessian)
        memset(partition->hessian, 0, size * size * sizeof(double));
    const Rule *parts[] = {&reference->model->rules[rule], reference->correction};
    for (size_t i = 0; i < (reference->correction->count ? 2 : 1); i++) {
        const float *p = probabilities_on(reference, parts[i], i ? MOST_RULES : rule);
        if (reference->is_extreme ||
            !add_divergence(parts[i], p, size, change, with_hessian, partition))
            return false;
    }
    return true;
}
