#include "mdgsa/logit.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <string.h>

enum { MOST_STEPS = 200, MOST_HALVINGS = 40, MOST_COARSE_STEPS = 12, MOST_COARSE_HALVINGS = 4 };

/* A step is measured by the largest change in a basis coefficient, and by twice its gain in
 * log-likelihood (Newton's decrement). Steps that stay long while their gain vanishes are heading
 * for infinity: the set is separated from the other genes. */
static const double LONG_STEP = 1e-3, VANISHING_GAIN = 1e-9, SMALL_GAIN = 1e-5, COARSE_GAIN = 3e-2;

/* When to stop, and the error that a rule may leave in a coefficient and in a log-likelihood. The
 * errors that remain are a small fraction of these. */
static const struct {
    double step, gain, coefficient_error, likelihood_error;
} TOLERANCES[] = {
    [FIT_PRECISELY] = {2e-7, 2e-4, 3e-6, 1e-3}, [FIT_ROUGHLY] = {2e-2, 2e-2, 1e-2, 2e-1}};

static const double LEAST_PIVOT = 1e-14, LIKELIHOOD_ROUNDING = 1e-13, LARGEST_SUM = 1e8;

typedef struct {
    const LogitModel *model;
    Precision precision;
    double totals[MOST_TERMS];        /* the members' rows summed; the first is their number */
    double log_odds, null_likelihood; /* of the intercept alone */
} SetStatistics;

/* In the design's basis. */
typedef struct {
    double coefficients[MOST_TERMS];
    size_t rule;
    double log_likelihood;
    double factor[MOST_TERMS * MOST_TERMS]; /* the information matrix's Cholesky factor */
} Estimate;

static inline double dot(const double *a, const double *b, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Stores reciprocals on the diagonal. False if a pivot had to be raised to keep it positive. */
static bool factorise(const double *matrix, size_t size, double *factor)
{
    bool definite = true;
    for (size_t i = 0; i < size; i++) {
        double *row = factor + i * size;
        for (size_t j = 0; j < i; j++)
            row[j] = (matrix[i * size + j] - dot(row, factor + j * size, j)) * factor[j * size + j];
        double pivot = matrix[i * size + i] - dot(row, row, i);
        double least = LEAST_PIVOT * fabs(matrix[i * size + i]) + 1e-200;
        definite &= pivot > least;
        row[i] = 1 / sqrt(pivot > least ? pivot : least);
    }
    return definite;
}

/* Returns the variance of c . coefficients, and writes their covariances with it. */
static double variance_of(const Estimate *estimate, size_t size, const double *c,
                          double *covariances)
{
    const double *factor = estimate->factor;
    double *x = covariances;
    for (size_t i = 0; i < size; i++)
        x[i] = (c[i] - dot(factor + i * size, x, i)) * factor[i * size + i];
    double variance = dot(x, x, size);
    for (size_t i = size; i-- > 0;) {
        x[i] *= factor[i * size + i];
        for (size_t j = 0; j < i; j++)
            x[j] -= factor[i * size + j] * x[i];
    }
    return variance;
}

static void sum_members(SetStatistics *set, const LogitModel *model, const uint32_t *members,
                        size_t count)
{
    size_t size = model->size;
    double inside = (double)count, share = inside / (double)model->genes;
    set->model = model;
    set->null_likelihood = inside * log(share) + (double)(model->genes - count) * log1p(-share);
    set->log_odds = log(share / (1 - share));
    memset(set->totals, 0, size * sizeof(double));
    for (size_t i = 0; i < count; i++)
        for (size_t t = 0; t < size; t++)
            set->totals[t] += model->rows[members[i] * size + t];
}

/* The fit of the intercept alone, on the coarsest rule. */
static void start_estimate(const SetStatistics *set, Estimate *estimate)
{
    memset(estimate->coefficients, 0, set->model->size * sizeof(double));
    estimate->coefficients[0] = set->log_odds;
    estimate->rule = 0;
}

typedef struct {
    const SetStatistics *set;
    const double *constraint;
    Estimate *estimate;
    size_t size;
    LogPartition partition;
    double score[MOST_TERMS], step[MOST_TERMS], tried[MOST_TERMS];
    double gain, length;
} Newton;

static double evaluate(Newton *newton, const double *coefficients)
{
    const Rule *rule = &newton->set->model->rules[newton->estimate->rule];
    model_log_partition(rule, newton->size, coefficients, &newton->partition);
    return dot(coefficients, newton->set->totals, newton->size) - newton->partition.value;
}

static bool choose_step(Newton *newton)
{
    size_t size = newton->size;
    double *score = newton->score, along[MOST_TERMS];
    bool definite = factorise(newton->partition.hessian, size, newton->estimate->factor);
    for (size_t t = 0; t < size; t++)
        score[t] = newton->set->totals[t] - newton->partition.gradient[t];
    variance_of(newton->estimate, size, score, newton->step);
    if (newton->constraint) {
        double variance = variance_of(newton->estimate, size, newton->constraint, along);
        double excess = dot(newton->constraint, newton->step, size) / variance;
        for (size_t t = 0; t < size; t++)
            newton->step[t] -= excess * along[t];
    }
    newton->gain = dot(score, newton->step, size);
    newton->length = 0;
    for (size_t t = 0; t < size; t++)
        newton->length =
            fabs(newton->step[t]) > newton->length ? fabs(newton->step[t]) : newton->length;
    return definite;
}

static void take_whole_step(Newton *newton)
{
    for (size_t t = 0; t < newton->size; t++)
        newton->estimate->coefficients[t] += newton->step[t];
    newton->estimate->log_likelihood += newton->gain / 2;
}

/* The log-likelihood is a difference of two sums, and loses its digits when they are huge. */
static bool rule_holds(const Newton *newton)
{
    return newton->partition.error < newton->set->totals[0] &&
           newton->partition.value < LARGEST_SUM;
}

/* Halves the step until it does no harm. */
static bool search_line(Newton *newton, int most_halvings)
{
    Estimate *estimate = newton->estimate;
    double least = estimate->log_likelihood -
                   LIKELIHOOD_ROUNDING * (newton->partition.value - newton->set->null_likelihood);
    double *tried = newton->tried, share = 1;
    for (int i = 0; i <= most_halvings; i++, share /= 2) {
        for (size_t t = 0; t < newton->size; t++)
            tried[t] = estimate->coefficients[t] + share * newton->step[t];
        double log_likelihood = evaluate(newton, tried);
        /* A coarse rule can promise more than is possible where it no longer holds. */
        if (log_likelihood >= least && rule_holds(newton)) {
            memcpy(estimate->coefficients, tried, newton->size * sizeof(double));
            estimate->log_likelihood = log_likelihood;
            return true;
        }
    }
    return false;
}

static bool rule_is_enough(const Newton *newton)
{
    if (newton->constraint)
        return newton->partition.error < TOLERANCES[newton->set->precision].likelihood_error;
    double spread = 0;
    for (size_t t = 0; t < newton->size; t++)
        spread += newton->estimate->factor[t * newton->size + t] *
                  newton->estimate->factor[t * newton->size + t];
    return newton->partition.error * spread < TOLERANCES[newton->set->precision].coefficient_error;
}

/* A start that is worse than no terms at all is given up. */
static void enter_rule(Newton *newton)
{
    Estimate *estimate = newton->estimate;
    estimate->log_likelihood = evaluate(newton, estimate->coefficients);
    if (!(estimate->log_likelihood >= newton->set->null_likelihood - 1)) {
        size_t rule = estimate->rule;
        start_estimate(newton->set, estimate);
        estimate->rule = rule;
        estimate->log_likelihood = evaluate(newton, estimate->coefficients);
    }
}

static bool has_converged(const Newton *newton)
{
    /* Towards a separation the gain falls slowly, and one more step would not make up the rest. */
    if (newton->constraint)
        return newton->gain <
               (newton->length > 0.1 ? VANISHING_GAIN : TOLERANCES[newton->set->precision].gain);
    return newton->length < TOLERANCES[newton->set->precision].step;
}

/* False if a finer rule is needed. */
static bool iterate_coarse(Newton *newton)
{
    for (int i = 0; i < MOST_COARSE_STEPS && rule_holds(newton) && choose_step(newton); i++) {
        bool enough = rule_is_enough(newton);
        if (enough ? has_converged(newton)
                   : newton->gain < COARSE_GAIN + newton->partition.error / 10) {
            take_whole_step(newton);
            return enough;
        }
        if (!search_line(newton, MOST_COARSE_HALVINGS))
            break;
    }
    return false;
}

static FitStatus iterate_exact(Newton *newton)
{
    for (int i = 0; i < MOST_STEPS; i++) {
        choose_step(newton);
        /* Above -log 2 every gene lies on its own side, so scaling up would fit perfectly. */
        if (newton->estimate->log_likelihood > -M_LN2) {
            newton->estimate->log_likelihood = 0;
            return FIT_SEPARATED;
        }
        if (has_converged(newton)) {
            take_whole_step(newton);
            return FIT_OK;
        }
        if (newton->gain < VANISHING_GAIN && newton->length > LONG_STEP)
            return FIT_SEPARATED;
        if (!search_line(newton, MOST_HALVINGS))
            break;
    }
    if (newton->gain < SMALL_GAIN)
        return newton->length > LONG_STEP ? FIT_SEPARATED : FIT_OK;
    return FIT_NOT_CONVERGED;
}

/* Continues from `estimate`. With a `constraint` c, which the start must satisfy, it keeps
 * c . coefficients = 0, and only the log-likelihood is found precisely. */
static FitStatus maximise(const SetStatistics *set, const double *constraint, Estimate *estimate)
{
    /* No initialiser: it would clear a Hessian of the largest size. */
    Newton newton;
    newton.set = set;
    newton.constraint = constraint;
    newton.estimate = estimate;
    newton.size = set->model->size;
    for (; estimate->rule + 1 < set->model->rule_count; estimate->rule++) {
        enter_rule(&newton);
        if (iterate_coarse(&newton))
            return FIT_OK;
    }
    enter_rule(&newton);
    return iterate_exact(&newton);
}

enum { SETS_PER_TASK = 8 };

SetResult *logit_results_new(const LogitModel *model, size_t count)
{
    SetResult *results = memory_new(count, sizeof(SetResult) + model->tested * sizeof(TermResult));
    for (size_t s = 0; s < count; s++)
        results[s].terms = (TermResult *)(results + count) + s * model->tested;
    return results;
}

/* The root of twice the loss in log-likelihood without a term. That model starts where the full
 * one's quadratic approximation puts it. */
static double likelihood_ratio(const SetStatistics *set, const Estimate *full, FitStatus status,
                               const double *term)
{
    size_t size = set->model->size;
    Estimate reduced;
    start_estimate(set, &reduced);
    if (status == FIT_OK) {
        double along[MOST_TERMS], variance = variance_of(full, size, term, along);
        double excess = dot(term, full->coefficients, size) / variance;
        for (size_t t = 0; t < size; t++)
            reduced.coefficients[t] = full->coefficients[t] - excess * along[t];
        reduced.rule = full->rule;
    }
    if (maximise(set, term, &reduced) == FIT_NOT_CONVERGED)
        return NAN;
    return sqrt(2 * fmax(full->log_likelihood - reduced.log_likelihood, 0));
}

static void fit_set(const LogitModel *model, LogitTest test, Precision precision,
                    const GeneSet *members, SetResult *result)
{
    size_t size = model->size;
    SetStatistics set;
    sum_members(&set, model, members->genes, members->size);
    set.precision = precision;
    Estimate full;
    start_estimate(&set, &full);
    FitStatus status = result->status = maximise(&set, NULL, &full);
    result->intercept = dot(model->to_terms, full.coefficients, size);

    double dispersion = 1, unused[MOST_TERMS];
    if (test == TEST_QUASI && status == FIT_OK)
        dispersion = model_pearson(model, full.coefficients, members->genes, members->size) /
                     (double)(model->genes - size);
    for (size_t t = 1; t <= model->tested; t++) {
        const double *term = model->to_terms + t * size;
        double coefficient = dot(term, full.coefficients, size);
        double error =
            status == FIT_OK ? sqrt(dispersion * variance_of(&full, size, term, unused)) : NAN;
        double z = test == TEST_LR && status != FIT_NOT_CONVERGED
                       ? likelihood_ratio(&set, &full, status, term)
                       : fabs(coefficient) / error;
        result->terms[t - 1] =
            (TermResult){coefficient / model->units[t], error / model->units[t], NAN, z};
    }
}

void logit_fit_sets(const LogitModel *model, LogitTest test, Precision precision, KeptSets kept,
                    SetResult *results)
{
#pragma omp parallel for schedule(dynamic, SETS_PER_TASK) if (kept.count > SETS_PER_TASK)
    for (size_t s = 0; s < kept.count; s++)
        fit_set(model, test, precision, kept.sets[s], &results[s]);
}

void logit_p_values(const LogitModel *model, LogitTest test, SetResult *results, size_t count)
{
    gsl_set_error_handler_off();
    double freedom = (double)(model->genes - model->size);
    for (size_t s = 0; s < count; s++)
        for (TermResult *term = results[s].terms; term < results[s].terms + model->tested; term++)
            term->p = test == TEST_QUASI && !isnan(term->z) ? 2 * gsl_cdf_tdist_Q(term->z, freedom)
                                                            : erfc(term->z * M_SQRT1_2);
}

const char *logit_status_name(FitStatus status)
{
    static const char *const NAMES[] = {"ok", "separated", "not-converged"};
    return NAMES[status];
}
