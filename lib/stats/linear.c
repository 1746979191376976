#include "stats/linear.h"

#include "stats/simd.h"

#include <math.h>

/* A column is redundant when less than this share of its length is new, as in R's lm. */
static const double LEAST_NEW_SHARE = 1e-7;

VECTORISED static double dot(const double *a, const double *b, size_t count)
{
    return simd_dot(a, b, count);
}

/* Removes one vector from the values, and returns how much of it they held. */
static double remove_vector(const Basis *basis, size_t column, double *values)
{
    size_t count = basis->design->count;
    const double *vector = basis->vectors + column * count;
    double product = dot(vector, values, count);
    for (size_t i = 0; i < count; i++)
        values[i] -= product * vector[i];
    return product;
}

/* A factor needs no columns this way, so that a thousand pairs cost no more than two batches. */
static void remove_level_means(Basis *basis, double *values)
{
    const Design *design = basis->design;
    memset(basis->means, 0, design->levels * sizeof *basis->means);
    for (size_t i = 0; i < design->count; i++)
        basis->means[design->level[i]] += basis->present[i] != 0 ? values[i] : 0;
    for (size_t level = 0; level < design->levels; level++)
        basis->means[level] /= basis->level_sizes[level];
    for (size_t i = 0; i < design->count; i++)
        values[i] = basis->present[i] != 0 ? values[i] - basis->means[design->level[i]] : 0;
}

double linear_remove(Basis *basis, size_t columns, double *values)
{
    remove_level_means(basis, values);
    for (size_t column = 0; column < columns; column++)
        remove_vector(basis, column, values);
    return dot(values, values, basis->design->count);
}

/* Modified Gram-Schmidt. */
void linear_adapt(Basis *basis, const double *values)
{
    const Design *design = basis->design;
    size_t count = design->count;
    memset(basis->level_sizes, 0, design->levels * sizeof *basis->level_sizes);
    basis->residual_df = basis->tested = 0;
    for (size_t i = 0; i < count; i++) {
        basis->present[i] = !isnan(values[i]);
        if (!isnan(values[i]))
            basis->residual_df += basis->level_sizes[design->level[i]]++ > 0;
    }
    memcpy(basis->vectors, design->columns, design->width * count * sizeof *basis->vectors);
    for (size_t column = 0; column < design->width; column++) {
        double *vector = basis->vectors + column * count;
        double whole_length = sqrt(dot(vector, vector, count));
        basis->last_length = sqrt(linear_remove(basis, column, vector));
        bool is_new = basis->residual_df && basis->last_length > LEAST_NEW_SHARE * whole_length;
        double scale = is_new ? 1 / basis->last_length : 0;
        for (size_t i = 0; i < count; i++)
            vector[i] *= scale;
        basis->residual_df -= is_new;
        basis->tested += is_new && column >= design->tested_start;
    }
}

Basis linear_new_basis(const Design *design)
{
    Basis basis = {design, NEW(double, design->width * design->count), NEW(double, design->count),
                   NEW(double, design->levels), NEW(double, design->levels)};
    double *complete = NEW(double, design->count);
    linear_adapt(&basis, complete);
    free(complete);
    return basis;
}

void linear_free_basis(Basis *basis)
{
    free(basis->vectors);
    free(basis->present);
    free(basis->level_sizes);
    free(basis->means);
}

static LinearFit summarise(const Basis *basis, double last, double explained, double squares)
{
    double df = (double)basis->residual_df;
    double signal = design_is_directed(basis->design) ? last : explained / (double)basis->tested;
    return (LinearFit){basis->tested ? signal : NAN, df > 0 && squares > 0 ? squares / df : 0, df};
}

LinearFit linear_fit(Basis *basis, double *values)
{
    const Design *design = basis->design;
    double last = 0, explained = 0;
    linear_remove(basis, design->tested_start, values);
    for (size_t column = design->tested_start; column < design->width; column++) {
        last = remove_vector(basis, column, values);
        explained += last * last;
    }
    return summarise(basis, last, explained, dot(values, values, design->count));
}

LinearFit linear_fit_products(const Basis *basis, const double *products, size_t count,
                              double squares)
{
    size_t untested = count - (basis->design->width - basis->design->tested_start);
    double explained = 0;
    for (size_t i = 0; i < count; i++) {
        squares -= products[i] * products[i];
        explained += i < untested ? 0 : products[i] * products[i];
    }
    return summarise(basis, products[count - 1], explained, squares);
}
