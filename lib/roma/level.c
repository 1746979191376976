#include "roma/level.h"

#include "stats/simd.h"

#include <math.h>

void level_relative_weights(const GeneSet *set, double *weights)
{
    double largest = 0;
    for (size_t i = 0; set->weights && i < set->size; i++)
        largest = fmax(largest, fabs(set->weights[i].value));
    for (size_t i = 0; i < set->size; i++)
        weights[i] = set->weights ? set->weights[i].value / largest : 1;
}

static double total_magnitude(const double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += fabs(values[i]);
    return total;
}

void level_weights(const Pool *pool, const GeneSet *set, double *weights, double *scratch)
{
    double *products = NEW(double, set->size);
    level_relative_weights(set, weights);
    for (size_t i = 0; i < set->size; i++) {
        double norm = pool->norms[set->genes[i]];
        weights[i] = norm > pool->noise ? weights[i] / sqrt(sqrt(norm)) : 0;
    }
    pool_combine(pool, set->genes, weights, set->size, scratch);
    pool_multiply(pool, set->genes, set->size, scratch, products);
    double all = simd_dot(scratch, scratch, pool->samples.count);
    for (size_t i = 0; i < set->size; i++) {
        double own = weights[i] * weights[i] * pool->norms[set->genes[i]];
        double with_others = weights[i] * products[i] - own, others = all - 2 * with_others - own;
        weights[i] =
            with_others > 0 && others > 0 ? weights[i] * with_others / sqrt(own * others) : 0;
    }
    free(products);
    /* If no member follows the others, the level is their plain mean. */
    if (total_magnitude(weights, set->size) == 0)
        level_relative_weights(set, weights);
    double total = total_magnitude(weights, set->size);
    for (size_t i = 0; i < set->size; i++)
        weights[i] /= total;
}

void level_compute(const Pool *pool, const GeneSet *set, double *weights, double *level)
{
    level_weights(pool, set, weights, level);
    pool_combine(pool, set->genes, weights, set->size, level);
    for (size_t j = 0; j < pool->samples.count; j++)
        level[j] *= pool->unit;
}

double level_concordance(const Pool *pool, const GeneSet *set, double *factors, double *scratch)
{
    double trace = 0, total = 0;
    level_relative_weights(set, factors);
    for (size_t i = 0; i < set->size; i++) {
        total += fabs(factors[i]);
        trace += fabs(factors[i]) * pool->norms[set->genes[i]];
        factors[i] = copysign(sqrt(fabs(factors[i])), factors[i]);
    }
    if (trace <= pool->noise * total)
        return NAN;
    pool_combine(pool, set->genes, factors, set->size, scratch);
    return (simd_dot(scratch, scratch, pool->samples.count) / trace - 1) / (double)(set->size - 1);
}
