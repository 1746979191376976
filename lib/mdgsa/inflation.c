#include "mdgsa/inflation.h"

#include "stats/center.h"
#include "stats/simd.h"

#include <math.h>

/* A product of two noises is less correlated between genes than either is. */
constexpr double PRODUCT_SHARE = 0.3;

/* The joint test looks in all directions at once, so it takes the worst. */
static void inflate_joint(const LogitModels *models, SetResult *results, size_t count)
{
    for (SetResult *result = results; result < results + count; result++) {
        Inflation *joint = &result->terms[models->joint].inflation;
        for (size_t t = 0; t < models->joint; t++) {
            joint->factor = fmax(joint->factor, result->terms[t].inflation.factor);
            joint->df = fmin(joint->df, result->terms[t].inflation.df);
        }
    }
}

void inflation_from_errors(const Measurements *measurements, const LogitModels *models,
                           double correlation, const SignedSet *sets, size_t count,
                           SetResult *results)
{
    const double *shares = measurements->noise_shares;
    for (size_t t = 0; t < models->joint; t++) {
        ModelTerm term = models->full.terms[1 + (t < models->alone ? t : t - models->alone)];
        double share = shares[term.variables[0]];
        if (term.count == 2)
            share = PRODUCT_SHARE * (share + shares[term.variables[1]]) / 2;
        for (size_t s = 0; s < count; s++)
            results[s].terms[t].inflation.factor =
                1 + (double)(sets[s].size - 1) * correlation * share;
    }
    inflate_joint(models, results, count);
}

/* A measurement as the model has it. */
typedef struct {
    const Noise *noise;
    double sd;
    double *denoised; /* by gene, shrunk towards the mean */
} NoisyVariable;

/* The slope of x y in x is y. Both being noisy, the plain delta method would count the product of
 * their noises twice, so y is shrunk to leave half of its share. */
static NoisyVariable describe_variable(const double *values, const Noise *noise)
{
    size_t genes = noise->genes;
    double mean = center_extent(values, genes).mean, variance = 0;
    for (size_t g = 0; g < genes; g++)
        variance += pow(values[g] - mean, 2) / (double)genes;
    NoisyVariable variable = {noise, sqrt(variance), NEW(double, genes)};
    double shrinkage = sqrt(1 - fmin(noise->part, 1) / 2);
    for (size_t g = 0; g < genes; g++)
        variable.denoised[g] = mean + shrinkage * (values[g] - mean);
    return variable;
}

/* A term's efficient score is what the other terms leave of it: row t of the inverse Gram matrix,
 * applied to the terms. This adds its slopes in each of the `count` measurements. */
static void add_slopes(const LogitModel *model, size_t t, const NoisyVariable *variables,
                       size_t count, double *slopes)
{
    size_t size = model->size, genes = model->genes;
    const double *own = model->to_terms + t * size;
    for (size_t s = 1; s < size; s++) {
        ModelTerm term = model->terms[s];
        double weight = simd_dot(own, model->to_terms + s * size, size) /
                        (sqrt(simd_dot(own, own, size)) * model->units[s]);
        for (size_t k = 0; k < size_min(term.count, 2) && term.variables[k] < count; k++) {
            size_t v = term.variables[k];
            const double *other =
                term.count == 2 ? variables[term.variables[1 - k]].denoised : nullptr;
            for (size_t g = 0; g < genes; g++)
                slopes[v * genes + g] += weight * variables[v].sd * (other ? other[g] : 1);
        }
    }
}

/* For the caller to free. Negating a member's measurements leaves their product as it is. */
static Inflation *inflate_term(const LogitModel *model, size_t t, const NoisyVariable *variables,
                               size_t used, const SignedSet *sets, size_t count)
{
    double *slopes = NEW(double, (used * model->genes));
    add_slopes(model, t, variables, used, slopes);
    ScoreNoise score = {.count = used};
    for (size_t v = 0; v < used; v++) {
        score.sources[v] = variables[v].noise;
        score.slopes[v] = slopes + v * model->genes;
    }
    Inflation *inflations = noise_inflations(&score, sets, count, model->terms[t].count == 1);
    free(slopes);
    return inflations;
}

void inflation_from_samples(const Measurements *measurements, const LogitModels *models,
                            const Noise *noises, const SignedSet *sets, size_t count,
                            SetResult *results)
{
    size_t all = measurements->formula.measurements;
    NoisyVariable variables[MOST_MEASUREMENTS] = {};
    for (size_t v = 0; v < all; v++)
        variables[v] = describe_variable(measurements_values(measurements, v), &noises[v]);
    for (size_t t = 0; t < models->joint; t++) {
        size_t v = t - models->alone;
        Inflation *inflations =
            t < models->alone || all == 1
                ? inflate_term(&models->full, all == 1 ? 1 : 1 + t, variables, all, sets, count)
                : inflate_term(&models->singles[v], 1, &variables[v], 1, sets, count);
        for (size_t s = 0; s < count; s++)
            results[s].terms[t].inflation = inflations[s];
        free(inflations);
    }
    inflate_joint(models, results, count);
    for (size_t v = 0; v < all; v++)
        free(variables[v].denoised);
}
