#include "mdgsa/newton.h"

#include "base/memory.h"
#include "stats/simd.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 200, MOST_HALVINGS = 40, MOST_COARSE_STEPS = 12, MOST_COARSE_HALVINGS = 4 };

/* A step is measured by the largest change in a basis coefficient, and by twice its gain in
 * log-likelihood (Newton's decrement). Steps that stay long while their gain vanishes are heading
 * for infinity: the set is separated from the other genes. */
constexpr double LONG_STEP = 1e-3;
constexpr double VANISHING_GAIN = 1e-9;
constexpr double SMALL_GAIN = 1e-5;
constexpr double COARSE_GAIN = 3e-2;

/* After a step this short, what is left is within the tolerance, and one evaluation in double
 * precision will end the fit. On the fewest nodes, single precision saves nothing. */
constexpr double LAST_SINGLE_STEP = 3e-4;
enum { FEWEST_SINGLE_NODES = 40 };

/* When to stop, and the error that a rule may leave in a coefficient and in a log-likelihood. The
 * errors that remain are a small fraction of these. */
static const struct {
    double step, gain, coefficient_error, likelihood_error;
} TOLERANCES[] = {[FIT_PRECISELY] = {2e-7, 5e-5, 5e-6, 5e-4},
                  [FIT_ROUGHLY] = {2e-2, 2e-2, 1e-2, 2e-1}};

/* After a step within these, the Hessian is kept. */
constexpr double NEAR_GAIN = 1e-2;
constexpr double NEAR_STEP = 3e-3;

/* The share of the tolerated gain that is left to a fit on which others rest, and to one with a
 * Hessian that was kept. */
constexpr double MORE_CARE = 0.03;

constexpr double LEAST_PIVOT = 1e-14;
constexpr double LARGEST_SUM = 1e8;
constexpr double LARGEST_SPREAD = 1e5;
constexpr double LARGEST_LAST_SPREAD = 1e2; /* of the coefficients */
constexpr double DOUBLE_ROUNDING = 1e-13;
constexpr double SINGLE_ROUNDING = 1e-7; /* of a log-likelihood */

/* Stores reciprocals on the diagonal. False if a pivot had to be raised to keep it positive. */
INLINED bool factorise(const double *matrix, size_t size, double *factor)
{
    bool definite = true;
    for (size_t i = 0; i < size; i++) {
        double *row = factor + i * size;
        for (size_t j = 0; j < i; j++)
            row[j] = (matrix[i * size + j] - newton_dot(row, factor + j * size, j)) *
                     factor[j * size + j];
        double pivot = matrix[i * size + i] - newton_dot(row, row, i);
        double least = LEAST_PIVOT * fabs(matrix[i * size + i]) + 1e-200;
        definite &= pivot > least;
        row[i] = 1 / sqrt(pivot > least ? pivot : least);
    }
    return definite;
}

/* Returns the variance of c . coefficients, and writes their covariances with it. */
INLINED double variance_of(const Estimate *estimate, size_t size, const double *c,
                           double *covariances)
{
    const double *factor = estimate->factor;
    double *x = covariances;
    for (size_t i = 0; i < size; i++)
        x[i] = (c[i] - newton_dot(factor + i * size, x, i)) * factor[i * size + i];
    double variance = newton_dot(x, x, size);
    for (size_t i = size; i-- > 0;) {
        x[i] *= factor[i * size + i];
        for (size_t j = 0; j < i; j++)
            x[j] -= factor[i * size + j] * x[i];
    }
    return variance;
}

/* Also writes the gradient of the log-partition function at the fit of the intercept alone. */
static void sum_members(SetFit *fit, const LogitModel *model, const SignedSet *members,
                        double *gradient)
{
    size_t size = model->size, count = members->size;
    double inside = (double)count, share = inside / (double)model->genes;
    fit->model = model;
    fit->null_likelihood = inside * log(share) + (double)(model->genes - count) * log1p(-share);
    fit->log_odds = log(share / (1 - share));
    model_sum_rows(model, members, fit->totals);
    Rule *correction = &fit->correction;
    *correction = model_negate(model, members);
    gradient[0] = inside;
    for (size_t t = 1; t < size; t++) {
        double change = correction->count ? newton_dot(correction->columns + t * correction->count,
                                                       correction->weights, correction->count)
                                          : 0;
        fit->totals[t] += change;
        gradient[t] = share * change;
    }
}

static void start_from_intercept(const SetFit *fit, Estimate *estimate)
{
    memset(estimate->coefficients, 0, fit->model->size * sizeof(double));
    estimate->coefficients[0] = fit->log_odds;
}

typedef struct {
    SetFit *fit;
    const double *constraint; /* c, to keep c . coefficients = 0; or nullptr */
    Estimate *estimate;
    size_t size, rule;
    bool is_single;
    bool keeps_factor; /* the estimate's, from nearby, so that no Hessian is needed */
    LogPartition partition;
    double score[MOST_TERMS], step[MOST_TERMS], tried[MOST_TERMS];
    double earlier[MOST_TERMS]; /* the coefficients that the rule before this one left */
    double gain, length;
} Newton;

/* No initialiser: it would clear a Hessian of the largest size. */
static void start_newton(Newton *newton, SetFit *fit, const double *constraint, Estimate *estimate)
{
    newton->fit = fit;
    newton->constraint = constraint;
    newton->estimate = estimate;
    newton->size = fit->model->size;
    newton->keeps_factor = false;
}

static double evaluate(Newton *newton, const double *coefficients)
{
    SetFit *fit = newton->fit;
    newton->is_single =
        newton->is_single && divergence_log_partition(&fit->reference, newton->rule, coefficients,
                                                      !newton->keeps_factor, &newton->partition);
    if (!newton->is_single) {
        newton->keeps_factor = false;
        model_log_partition(&fit->model->rules[newton->rule], &fit->correction, newton->size,
                            coefficients, &newton->partition);
    }
    return newton_dot(coefficients, fit->totals, newton->size) - newton->partition.value;
}

INLINED bool solve_for_step(Newton *newton, size_t size)
{
    double *score = newton->score, along[MOST_TERMS];
    bool definite = newton->keeps_factor ||
                    factorise(newton->partition.hessian, size, newton->estimate->factor);
    for (size_t t = 0; t < size; t++)
        score[t] = newton->fit->totals[t] - newton->partition.gradient[t];
    variance_of(newton->estimate, size, score, newton->step);
    if (newton->constraint) {
        double variance = variance_of(newton->estimate, size, newton->constraint, along);
        double excess = newton_dot(newton->constraint, newton->step, size) / variance;
        for (size_t t = 0; t < size; t++)
            newton->step[t] -= excess * along[t];
    }
    newton->gain = newton_dot(score, newton->step, size);
    newton->length = 0;
    for (size_t t = 0; t < size; t++)
        newton->length =
            fabs(newton->step[t]) > newton->length ? fabs(newton->step[t]) : newton->length;
    return definite;
}

/* The usual sizes get loops of a known length, which take half the time. */
static bool choose_step(Newton *newton)
{
    size_t size = newton->size;
    return size == 2   ? solve_for_step(newton, 2)
           : size == 3 ? solve_for_step(newton, 3)
           : size == 4 ? solve_for_step(newton, 4)
                       : solve_for_step(newton, size);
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
    return newton->partition.error < newton->fit->totals[0] &&
           newton->partition.value < LARGEST_SUM;
}

/* Halves the step until it does no harm. */
static bool search_line(Newton *newton, int most_halvings)
{
    Estimate *estimate = newton->estimate;
    double rounding = newton->is_single ? SINGLE_ROUNDING : DOUBLE_ROUNDING;
    double least = estimate->log_likelihood -
                   rounding * (newton->partition.value - newton->fit->null_likelihood);
    newton->keeps_factor &= newton->gain < NEAR_GAIN;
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

/* A likelihood ratio's root is to have a small absolute error, so a small ratio needs more care. */
static double ratio_scale(const Newton *newton)
{
    double loss = newton->fit->full.log_likelihood - newton->estimate->log_likelihood;
    return loss < 0.5 ? sqrt(2 * fabs(loss)) + LONG_STEP : 1;
}

static bool rule_is_enough(const Newton *newton)
{
    Precision precision = newton->fit->precision;
    /* Without the reference fit, the errors of two likelihoods cancel only on the same rule. */
    if (newton->constraint)
        return (newton->is_single || newton->rule >= newton->fit->rule) &&
               newton->partition.error <
                   TOLERANCES[precision].likelihood_error * ratio_scale(newton);
    double spread = 0;
    for (size_t t = 0; t < newton->size; t++)
        spread += newton->estimate->factor[t * newton->size + t] *
                  newton->estimate->factor[t * newton->size + t];
    /* A rule can be exact near a separation, but that is for iterate_exact() to judge. */
    bool is_last = newton->rule + 1 == newton->fit->model->rule_count;
    return spread < (is_last ? LARGEST_LAST_SPREAD : LARGEST_SPREAD) &&
           newton->partition.error * spread < TOLERANCES[precision].coefficient_error;
}

/* A start that is worse than no terms at all is given up. */
static void enter_rule(Newton *newton, size_t rule, bool is_single)
{
    Estimate *estimate = newton->estimate;
    newton->rule = rule;
    newton->is_single = is_single && newton->fit->model->rules[rule].count >= FEWEST_SINGLE_NODES;
    estimate->log_likelihood = evaluate(newton, estimate->coefficients);
    if (!(estimate->log_likelihood >= newton->fit->null_likelihood - 1)) {
        start_from_intercept(newton->fit, estimate);
        newton->keeps_factor = false;
        estimate->log_likelihood = evaluate(newton, estimate->coefficients);
    }
}

static bool has_converged(const Newton *newton)
{
    Precision precision = newton->fit->precision;
    if (!newton->constraint)
        return newton->length < TOLERANCES[precision].step &&
               newton->gain < TOLERANCES[precision].gain * MORE_CARE;
    /* Towards a separation the gain falls slowly, and one more step would not make up the rest. */
    if (newton->length > 0.1)
        return newton->gain < VANISHING_GAIN;
    return newton->gain < TOLERANCES[precision].gain * ratio_scale(newton) *
                              (newton->keeps_factor ? MORE_CARE : 1);
}

typedef enum { CONVERGED, NEEDS_DOUBLE, NEEDS_FINER_RULE, STUCK } Progress;

static Progress iterate_coarse(Newton *newton, bool may_end)
{
    bool needs_double = !newton->constraint && newton->fit->precision == FIT_PRECISELY;
    for (int i = 0; i < MOST_COARSE_STEPS && rule_holds(newton) && choose_step(newton); i++) {
        Progress progress = STUCK;
        if (!may_end || !rule_is_enough(newton))
            progress = newton->gain < COARSE_GAIN + newton->partition.error / 10 ? NEEDS_FINER_RULE
                                                                                 : STUCK;
        else if (newton->is_single && needs_double)
            progress = newton->length < LAST_SINGLE_STEP ? NEEDS_DOUBLE : STUCK;
        else if (has_converged(newton))
            progress = CONVERGED;
        if (progress != STUCK) {
            take_whole_step(newton);
            return progress;
        }
        if (!search_line(newton, MOST_COARSE_HALVINGS))
            break;
    }
    return STUCK;
}

static FitStatus iterate_exact(Newton *newton)
{
    int vanishing = 0; /* steps in a row; one may just be the last towards a flat maximum */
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
        vanishing = newton->gain < VANISHING_GAIN && newton->length > LONG_STEP ? vanishing + 1 : 0;
        if (vanishing > 1)
            return FIT_SEPARATED;
        if (!search_line(newton, MOST_HALVINGS))
            break;
    }
    if (newton->gain < SMALL_GAIN)
        return newton->length > LONG_STEP ? FIT_SEPARATED : FIT_OK;
    return FIT_NOT_CONVERGED;
}

/* Continues from the estimate, on ever finer rules. With a constraint, which the start must
 * satisfy, only the log-likelihood is found precisely. */
static FitStatus maximise(Newton *newton, size_t rule, bool is_single)
{
    SetFit *fit = newton->fit;
    size_t last = fit->model->rule_count - 1;
    for (; rule < last + (is_single && last > 0); rule++) {
        memcpy(newton->earlier, newton->estimate->coefficients, newton->size * sizeof(double));
        enter_rule(newton, rule, is_single);
        Progress progress = iterate_coarse(newton, rule > 0); /* the first is only for a start */
        if (progress == NEEDS_DOUBLE) {
            enter_rule(newton, rule, false);
            progress = iterate_coarse(newton, true);
        }
        if (progress == CONVERGED)
            return FIT_OK;
        newton->keeps_factor = progress == NEEDS_FINER_RULE && fit->precision == FIT_PRECISELY &&
                               (newton->constraint || (rule > 0 && newton->length < NEAR_STEP));
    }
    if (is_single && last > 0) /* single precision may have run far towards a separation */
        memcpy(newton->estimate->coefficients, newton->earlier, newton->size * sizeof(double));
    enter_rule(newton, last, false);
    FitStatus status = iterate_exact(newton);
    if (status != FIT_NOT_CONVERGED || last == 0)
        return status;
    start_from_intercept(fit, newton->estimate); /* the coarse rules may have led it astray */
    enter_rule(newton, last, false);
    return iterate_exact(newton);
}

/* Newton's first step from the intercept needs no sum over genes, as the basis is orthonormal. The
 * intercept then makes up for the spread of the log odds, as if they were normal. */
static void take_first_step(const SetFit *fit, size_t size, const double *gradient,
                            Estimate *estimate)
{
    double information = fit->totals[0] * (1 - fit->totals[0] / (double)fit->model->genes);
    for (size_t t = 1; t < size; t++) {
        double step = estimate->coefficients[t] = (fit->totals[t] - gradient[t]) / information;
        estimate->coefficients[0] -= step * step / 2;
    }
}

/* If the last rule barely moved the fit, the one before is worth trying. */
static size_t rule_for_ratios(const Newton *newton)
{
    static const double SETTLED = 3e-7;
    bool is_settled = newton->rule > 1;
    for (size_t t = 0; is_settled && t < newton->size; t++)
        is_settled = fabs(newton->estimate->coefficients[t] - newton->earlier[t]) < SETTLED;
    return newton->rule - is_settled;
}

void newton_fit(SetFit *fit, const LogitModel *model, Precision precision, const SignedSet *members,
                float *room)
{
    size_t size = model->size;
    double intercept[MOST_TERMS], gradient[MOST_TERMS] = {};
    sum_members(fit, model, members, gradient);
    fit->precision = precision;
    start_from_intercept(fit, &fit->full);
    memcpy(intercept, fit->full.coefficients, size * sizeof(double));
    fit->reference = (ReferenceFit){model, &fit->correction, intercept, gradient,
                                    fit->log_odds * fit->totals[0] - fit->null_likelihood};
    fit->reference.room = room;
    if (model->rule_count > 1)
        take_first_step(fit, size, gradient, &fit->full);
    Newton newton;
    start_newton(&newton, fit, nullptr, &fit->full);
    fit->status = maximise(&newton, 0, true);
    fit->rule = newton.rule;
    fit->ratio_rule = rule_for_ratios(&newton);
    /* At the maximum, the gradient is the totals. */
    const double *found = fit->full.coefficients;
    fit->reference = (ReferenceFit){model,
                                    &fit->correction,
                                    found,
                                    fit->totals,
                                    newton_dot(found, fit->totals, size) - fit->full.log_likelihood,
                                    room};
}

void newton_free(SetFit *fit)
{
    model_free_rule(&fit->correction);
}

double newton_variance(const SetFit *fit, const double *term)
{
    double covariances[MOST_TERMS];
    return variance_of(&fit->full, fit->model->size, term, covariances);
}

/* It starts where the full model's quadratic approximation puts it. Unless that is near, a much
 * coarser rule improves on it, so that one pass over the fine rule will do, without a Hessian. */
double newton_likelihood_without(SetFit *fit, const double *term)
{
    static const double NEARLY_QUADRATIC = 0.1, LARGEST_SINGLE_RATIO = 30;
    enum { COARSER_BY = 2 };
    size_t size = fit->model->size;
    Estimate reduced;
    Newton newton;
    start_newton(&newton, fit, term, &reduced);
    start_from_intercept(fit, &reduced);
    if (fit->status != FIT_OK)
        return maximise(&newton, 0, false) == FIT_NOT_CONVERGED ? NAN : reduced.log_likelihood;

    double along[MOST_TERMS], variance = variance_of(&fit->full, size, term, along);
    double excess = newton_dot(term, fit->full.coefficients, size) / variance;
    for (size_t t = 0; t < size; t++)
        reduced.coefficients[t] = fit->full.coefficients[t] - excess * along[t];
    size_t rule = fit->ratio_rule;
    double wald = excess * excess * variance;
    if (wald < NEARLY_QUADRATIC) {
        memcpy(reduced.factor, fit->full.factor, size * size * sizeof(double));
        newton.keeps_factor = true;
    } else if (rule > 0) {
        enter_rule(&newton, rule > COARSER_BY ? rule - COARSER_BY : 0, true);
        newton.keeps_factor =
            iterate_coarse(&newton, false) == NEEDS_FINER_RULE && fit->precision == FIT_PRECISELY;
    }
    bool is_single = wald < LARGEST_SINGLE_RATIO;
    return maximise(&newton, is_single ? rule : fit->rule, is_single) == FIT_NOT_CONVERGED
               ? NAN
               : reduced.log_likelihood;
}
