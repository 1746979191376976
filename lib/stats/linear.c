#include "stats/linear.h"

#include "stats/order.h"
#include "stats/simd.h"
#include "stats/tails.h"

#include <gsl/gsl_sf_psi.h>
#include <math.h>

/* A column is redundant when less than this share of its length is new, as in R's lm. */
constexpr double LEAST_NEW_SHARE = 1e-7;

VECTORISED static double dot(const double *a, const double *b, size_t count)
{
    /* Two halves at once, since one chain of additions would leave the adders idle. */
    size_t half = count / 2;
    double first = 0, second = count % 2 ? a[count - 1] * b[count - 1] : 0;
#pragma omp simd reduction(+ : first, second)
    for (size_t i = 0; i < half; i++) {
        first += a[i] * b[i];
        second += a[half + i] * b[half + i];
    }
    return first + second;
}

VECTORISED static void add_multiple(double *sum, double factor, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * values[i];
}

VECTORISED static double sum_of(const double *values, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void zero_missing(const Basis *basis, double *values)
{
    for (size_t i = 0; !basis->is_complete && i < basis->model->count; i++)
        values[i] = basis->present[i] != 0 ? values[i] : 0;
}

/* Where neighbours share a level, a sum in a register is the faster. */
static void average_levels(Basis *basis, double *values)
{
    enum { SHORTEST_MEAN_RUN = 12 };
    zero_missing(basis, values);
    const LinearModel *model = basis->model;
    memset(basis->means, 0, model->levels * sizeof *basis->means);
    if (basis->runs * SHORTEST_MEAN_RUN > model->count)
        for (size_t i = 0; i < model->count; i++)
            basis->means[model->level[i]] += values[i];
    else
        for (const size_t *start = basis->run_starts; *start < model->count; start++)
            basis->means[model->level[*start]] += sum_of(values + *start, start[1] - *start);
    for (size_t level = 0; level < model->levels; level++)
        basis->means[level] /= basis->level_sizes[level];
}

/* Takes out the levels' means and the first `columns` vectors. */
static double project_out(Basis *basis, size_t columns, double *values)
{
    size_t count = basis->model->count;
    const size_t *level = basis->model->level;
    average_levels(basis, values);
    for (size_t i = 0; i < count; i++)
        values[i] -= basis->means[level[i]];
    zero_missing(basis, values);
    for (const double *vector = basis->vectors; columns-- > 0; vector += count)
        add_multiple(values, -dot(vector, values, count), vector, count);
    return dot(values, values, count);
}

double linear_residuals(Basis *basis, double *values)
{
    return project_out(basis, basis->model->width, values);
}

/* Modified Gram-Schmidt. */
void linear_adapt_basis(Basis *basis, const double *values)
{
    const LinearModel *model = basis->model;
    size_t count = model->count;
    memset(basis->level_sizes, 0, model->levels * sizeof *basis->level_sizes);
    basis->residual_df = 0;
    basis->is_complete = true;
    for (size_t i = 0; i < count; i++) {
        basis->present[i] = !values || !isnan(values[i]);
        if (basis->present[i] != 0)
            basis->residual_df += basis->level_sizes[model->level[i]]++ > 0;
        else
            basis->is_complete = false;
    }
    for (size_t column = 0; column < model->width; column++) {
        double *vector = memcpy(basis->vectors + column * count, model->columns + column * count,
                                count * sizeof *vector);
        double whole = sqrt(dot(vector, vector, count));
        double length = sqrt(project_out(basis, column, vector));
        bool is_new = basis->residual_df && length > LEAST_NEW_SHARE * whole;
        double scale = is_new ? 1 / length : 0;
        for (size_t i = 0; i < count; i++)
            vector[i] *= scale;
        basis->lengths[column] = is_new ? length : 0;
        basis->residual_df -= is_new;
    }
}

Basis linear_new_basis(const LinearModel *model)
{
    Basis basis = {model,
                   NEW(double, model->width * model->count),
                   NEW(double, model->width),
                   NEW(double, model->count),
                   NEW(double, model->levels),
                   NEW(double, model->levels)};
    basis.run_starts = NEW(size_t, model->count + 1);
    for (size_t i = 1; i <= model->count; i++)
        if (i == model->count || model->level[i] != model->level[i - 1])
            basis.run_starts[++basis.runs] = i;
    linear_adapt_basis(&basis, nullptr);
    return basis;
}

void linear_free_basis(Basis *basis)
{
    free(basis->vectors);
    free(basis->lengths);
    free(basis->present);
    free(basis->level_sizes);
    free(basis->means);
    free(basis->run_starts);
}

/* Back substitution. */
void linear_adjusted_means(Basis *basis, double *values)
{
    size_t count = basis->model->count;
    zero_missing(basis, values);
    for (size_t c = basis->model->width; c-- > 0;)
        if (basis->lengths[c] > 0)
            add_multiple(values,
                         -dot(basis->vectors + c * count, values, count) / basis->lengths[c],
                         basis->model->columns + c * count, count);
    average_levels(basis, values);
}

void linear_leverages(const Basis *basis, double *leverages)
{
    const LinearModel *model = basis->model;
    for (size_t i = 0; i < model->count; i++)
        leverages[i] = basis->present[i] != 0 ? 1 / basis->level_sizes[model->level[i]] : 1;
    for (size_t c = 0; c < model->width; c++)
        for (size_t i = 0, at = c * model->count; i < model->count; i++, at++)
            leverages[i] += basis->vectors[at] * basis->vectors[at];
}

/* tr(B)^2 / tr(B B) for B = D (I - Q Q'), where D holds the squared factors and Q is the basis with
 * the levels' indicators. The sum of squares of Q' D Q spares a matrix of count x count. */
double linear_robust_df(const Basis *basis, const double *factors)
{
    const LinearModel *model = basis->model;
    size_t count = model->count;
    double *scratch = NEW(double, count), *sums = NEW(double, model->levels);
    double trace = 0, squares = 0;
    linear_leverages(basis, scratch);
    for (size_t i = 0; i < count; i++) {
        double d = factors[i] * factors[i];
        trace += d * (1 - scratch[i]);
        squares += d * d * (1 - 2 * scratch[i]);
        sums[model->level[i]] += d / basis->level_sizes[model->level[i]];
    }
    squares += dot(sums, sums, model->levels);
    for (size_t c = 0; c < model->width; c++) {
        memset(sums, 0, model->levels * sizeof *sums);
        for (size_t i = 0; i < count; i++) {
            scratch[i] = factors[i] * factors[i] * basis->vectors[c * count + i];
            sums[model->level[i]] += scratch[i] / sqrt(basis->level_sizes[model->level[i]]);
        }
        squares += 2 * dot(sums, sums, model->levels);
        for (size_t other = 0; other < model->width; other++)
            squares += pow(dot(scratch, basis->vectors + other * count, count), 2);
    }
    free(scratch);
    free(sums);
    return trace * trace / squares;
}

/* The shortest w with X' w = contrast, by forward substitution. False if it is not estimable. */
static bool find_weights(const Basis *basis, const double *contrast, double *weights)
{
    const LinearModel *model = basis->model;
    size_t count = model->count;
    bool estimable = true;
    for (size_t level = 0; level < model->levels; level++)
        estimable &= contrast[level] == 0 || basis->level_sizes[level] > 0;
    for (size_t i = 0; i < count; i++)
        weights[i] = basis->present[i] != 0
                         ? contrast[model->level[i]] / basis->level_sizes[model->level[i]]
                         : 0;
    for (size_t c = 0; c < model->width; c++) {
        const double *column = model->columns + c * count;
        double lacking = contrast[model->levels + c] - dot(column, weights, count);
        if (basis->lengths[c] > 0)
            add_multiple(weights, lacking / basis->lengths[c], basis->vectors + c * count, count);
        else
            estimable &= fabs(lacking) <= LEAST_NEW_SHARE * sqrt(dot(column, column, count) *
                                                                 dot(weights, weights, count));
    }
    return estimable;
}

static void prepare_test(LinearTest *test)
{
    const Design *design = test->design;
    if (!design->contrast) {
        test->tested = test->reduced.residual_df - test->full.residual_df;
        return;
    }
    test->tested = find_weights(&test->full, design->contrast, test->direction);
    test->length = sqrt(dot(test->direction, test->direction, design->count));
}

LinearTest linear_new_test(const Design *design)
{
    LinearTest test = {design, linear_new_basis(&design->full),
                       .direction = NEW(double, design->count)};
    if (!design->contrast)
        test.reduced = linear_new_basis(&design->reduced);
    prepare_test(&test);
    return test;
}

void linear_adapt_test(LinearTest *test, const double *values)
{
    linear_adapt_basis(&test->full, values);
    if (!test->design->contrast)
        linear_adapt_basis(&test->reduced, values);
    prepare_test(test);
}

void linear_free_test(LinearTest *test)
{
    linear_free_basis(&test->full);
    linear_free_basis(&test->reduced);
    free(test->direction);
}

LinearFit linear_fit(LinearTest *test, double *values)
{
    size_t count = test->design->count;
    double signal = 0, squares = 0, df = (double)test->full.residual_df;
    if (test->design->contrast) {
        zero_missing(&test->full, values);
        signal = dot(test->direction, values, count) / test->length;
        squares = linear_residuals(&test->full, values);
    } else {
        linear_residuals(&test->reduced, values);
        memcpy(test->direction, values, count * sizeof *values);
        squares = linear_residuals(&test->full, values);
        add_multiple(test->direction, -1, values, count);
        double explained = dot(test->direction, test->direction, count);
        test->length = sqrt(explained);
        signal = explained / (double)test->tested;
    }
    return (LinearFit){test->tested ? signal : NAN, df > 0 ? squares / df : 0, df};
}

enum { MOST_STEPS = 50 };

constexpr double STEP_TOLERANCE = 1e-10;

/* Newton's method on 1 / trigamma, which is nearly straight (Smyth's appendix). */
static double inverse_trigamma(double x)
{
    double y = 0.5 + 1 / x;
    for (int i = 0; i < MOST_STEPS; i++) {
        double trigamma = gsl_sf_psi_1(y);
        double step = trigamma * (1 - trigamma / x) / gsl_sf_psi_n(2, y);
        y += step;
        if (!(fabs(step) > STEP_TOLERANCE * y))
            break;
    }
    return y;
}

/* The mean of log(s^2 / sigma^2). */
static double log_bias(double df)
{
    return gsl_sf_psi(df / 2) - log(df / 2);
}

/* Matches the mean and variance of the log variances to those of a scaled F distribution. */
static void match_moments(Prior *prior, const LinearFit *fits, size_t count, double least,
                          double *logs)
{
    double df = 0, bias = 0, noise = 0, all_noise = 0, sum = 0, log_sum = 0, spread = 0;
    size_t used = 0;
    for (const LinearFit *fit = fits; fit < fits + count; fit++) {
        if (fit->df == 0)
            continue;
        if (fit->df != df) {
            df = fit->df;
            bias = log_bias(df);
            noise = gsl_sf_psi_1(df / 2);
        }
        double variance = fit->variance > least ? fit->variance : least;
        sum += variance;
        log_sum += logs[used++] = log(variance) - bias;
        all_noise += noise;
    }
    double n = (double)used, mean = log_sum / n;
    for (size_t i = 0; i < used; i++)
        spread += (logs[i] - mean) * (logs[i] - mean);
    double excess = spread / (n - 1) - all_noise / n;
    prior->df = excess > 0 ? 2 * inverse_trigamma(excess) : INFINITY;
    prior->variance = excess > 0 ? exp(mean + log_bias(prior->df)) : sum / n;
}

Prior moderate_prior(const LinearFit *fits, size_t count, double least_share, double *scratch)
{
    Prior prior = {};
    size_t used = 0;
    for (const LinearFit *fit = fits; fit < fits + count; fit++) {
        prior.pooled_df += fit->df;
        if (fit->df > 0)
            scratch[used++] = fit->variance;
    }
    if (used < 2)
        return prior;
    double median = order_median(scratch, used);
    prior.mostly_zero = median == 0;
    match_moments(&prior, fits, count, least_share * (median > 0 ? median : 1), scratch);
    return prior;
}

double moderate_variance(Prior prior, LinearFit fit)
{
    if (isinf(prior.df))
        return prior.variance;
    return (prior.df * prior.variance + fit.df * fit.variance) / (prior.df + fit.df);
}

double moderate_stat(Prior prior, LinearFit fit, bool directed)
{
    double variance = moderate_variance(prior, fit);
    return variance > 0 ? fit.signal / (directed ? sqrt(variance) : variance) : NAN;
}

double moderate_p(Prior prior, LinearFit fit, bool directed, size_t tested)
{
    double stat = moderate_stat(prior, fit, directed), df = prior.df + fit.df;
    /* limma caps the degrees of freedom of t, but not those of F. */
    return directed ? tails_f(stat * stat, 1, fmin(df, prior.pooled_df))
                    : tails_f(stat, (double)tested, df);
}
