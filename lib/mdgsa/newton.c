#include "mdgsa/newton.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 200, MOST_HALVINGS = 40, MOST_COARSE_STEPS = 12, MOST_COARSE_HALVINGS = 4 };

/* A step is measured by the largest change in a basis coefficient, and by twice its gain in
 * log-likelihood (Newton's decrement). Steps that stay long while their gain vanishes are heading
 * for infinity: the set is separated from the other genes. */
static const double LONG_STEP = 1e-3, VANISHING_GAIN = 1e-9, SMALL_GAIN = 1e-5, NEARLY_THERE = 3e-2;

/* When to stop, and the doubt that a level may leave in a coefficient and in a log-likelihood. The
 * errors that remain are a small fraction of these. */
static const struct {
    double step, gain, coefficient_doubt, likelihood_doubt;
} TOLERANCES[] = {
    [FIT_PRECISELY] = {2e-7, 2e-4, 3e-6, 1e-3}, [FIT_ROUGHLY] = {2e-2, 2e-2, 1e-2, 2e-1}};

static const double LEAST_PIVOT = 1e-14, LIKELIHOOD_ROUNDING = 1e-13, LARGEST_SUM = 1e8;

/* Stores reciprocals on the diagonal. False if a pivot had to be raised to keep it positive. */
static bool factorise(const double *matrix, size_t size, double *factor)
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

double newton_variance(const Estimate *estimate, size_t size, const double *c, double *covariances)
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

void newton_pose(Problem *problem, const Design *design, const uint32_t *members, size_t count)
{
    size_t size = design->size;
    double inside = (double)count, share = inside / (double)design->genes;
    problem->design = design;
    problem->floor = inside * log(share) + (double)(design->genes - count) * log1p(-share);
    problem->log_odds = log(share / (1 - share));
    memset(problem->totals, 0, size * sizeof(double));
    for (size_t i = 0; i < count; i++)
        for (size_t t = 0; t < size; t++)
            problem->totals[t] += design->rows[members[i] * size + t];
}

void newton_start(const Problem *problem, Estimate *estimate)
{
    memset(estimate->coefficients, 0, problem->design->size * sizeof(double));
    estimate->coefficients[0] = problem->log_odds;
    estimate->level = 0;
}

typedef struct {
    const Problem *problem;
    const double *constraint;
    Estimate *estimate;
    size_t size;
    Cumulant cumulant;
    double score[MOST_TERMS], step[MOST_TERMS], tried[MOST_TERMS];
    double gain, length;
} Climb;

static double evaluate(Climb *climb, const double *coefficients)
{
    const Level *level = &climb->problem->design->levels[climb->estimate->level];
    likelihood_evaluate(level, climb->size, coefficients, &climb->cumulant);
    return newton_dot(coefficients, climb->problem->totals, climb->size) - climb->cumulant.value;
}

static bool choose_step(Climb *climb)
{
    size_t size = climb->size;
    double *score = climb->score, along[MOST_TERMS];
    bool definite = factorise(climb->cumulant.hessian, size, climb->estimate->factor);
    for (size_t t = 0; t < size; t++)
        score[t] = climb->problem->totals[t] - climb->cumulant.gradient[t];
    newton_variance(climb->estimate, size, score, climb->step);
    if (climb->constraint) {
        double variance = newton_variance(climb->estimate, size, climb->constraint, along);
        double excess = newton_dot(climb->constraint, climb->step, size) / variance;
        for (size_t t = 0; t < size; t++)
            climb->step[t] -= excess * along[t];
    }
    climb->gain = newton_dot(score, climb->step, size);
    climb->length = 0;
    for (size_t t = 0; t < size; t++)
        climb->length = fabs(climb->step[t]) > climb->length ? fabs(climb->step[t]) : climb->length;
    return definite;
}

static void take_whole_step(Climb *climb)
{
    for (size_t t = 0; t < climb->size; t++)
        climb->estimate->coefficients[t] += climb->step[t];
    climb->estimate->log_likelihood += climb->gain / 2;
}

/* The log-likelihood is a difference of two sums, and loses its digits when they are huge. */
static bool level_holds(const Climb *climb)
{
    return climb->cumulant.doubt < climb->problem->totals[0] && climb->cumulant.value < LARGEST_SUM;
}

/* Halves the step until it does no harm. */
static bool search_line(Climb *climb, int most_halvings)
{
    Estimate *estimate = climb->estimate;
    double least = estimate->log_likelihood -
                   LIKELIHOOD_ROUNDING * (climb->cumulant.value - climb->problem->floor);
    double *tried = climb->tried, share = 1;
    for (int i = 0; i <= most_halvings; i++, share /= 2) {
        for (size_t t = 0; t < climb->size; t++)
            tried[t] = estimate->coefficients[t] + share * climb->step[t];
        double log_likelihood = evaluate(climb, tried);
        /* A coarse level can promise more than is possible where it no longer holds. */
        if (log_likelihood >= least && level_holds(climb)) {
            memcpy(estimate->coefficients, tried, climb->size * sizeof(double));
            estimate->log_likelihood = log_likelihood;
            return true;
        }
    }
    return false;
}

static bool level_is_enough(const Climb *climb)
{
    if (climb->constraint)
        return climb->cumulant.doubt < TOLERANCES[climb->problem->precision].likelihood_doubt;
    double spread = 0;
    for (size_t t = 0; t < climb->size; t++)
        spread += climb->estimate->factor[t * climb->size + t] *
                  climb->estimate->factor[t * climb->size + t];
    return climb->cumulant.doubt * spread < TOLERANCES[climb->problem->precision].coefficient_doubt;
}

/* A start that is worse than no terms at all is given up. */
static void enter_level(Climb *climb)
{
    Estimate *estimate = climb->estimate;
    estimate->log_likelihood = evaluate(climb, estimate->coefficients);
    if (!(estimate->log_likelihood >= climb->problem->floor - 1)) {
        size_t level = estimate->level;
        newton_start(climb->problem, estimate);
        estimate->level = level;
        estimate->log_likelihood = evaluate(climb, estimate->coefficients);
    }
}

static bool has_settled(const Climb *climb)
{
    /* Towards a separation the gain falls slowly, and one more step would not make up the rest. */
    if (climb->constraint)
        return climb->gain <
               (climb->length > 0.1 ? VANISHING_GAIN : TOLERANCES[climb->problem->precision].gain);
    return climb->length < TOLERANCES[climb->problem->precision].step;
}

/* False if a finer level is needed. */
static bool climb_coarse_level(Climb *climb)
{
    for (int i = 0; i < MOST_COARSE_STEPS && level_holds(climb) && choose_step(climb); i++) {
        bool enough = level_is_enough(climb);
        if (enough ? has_settled(climb) : climb->gain < NEARLY_THERE + climb->cumulant.doubt / 10) {
            take_whole_step(climb);
            return enough;
        }
        if (!search_line(climb, MOST_COARSE_HALVINGS))
            break;
    }
    return false;
}

static FitStatus climb_exact_level(Climb *climb)
{
    for (int i = 0; i < MOST_STEPS; i++) {
        choose_step(climb);
        /* Above -log 2 every gene lies on its own side, so scaling up would fit perfectly. */
        if (climb->estimate->log_likelihood > -M_LN2) {
            climb->estimate->log_likelihood = 0;
            return FIT_SEPARATED;
        }
        if (has_settled(climb)) {
            take_whole_step(climb);
            return FIT_OK;
        }
        if (climb->gain < VANISHING_GAIN && climb->length > LONG_STEP)
            return FIT_SEPARATED;
        if (!search_line(climb, MOST_HALVINGS))
            break;
    }
    if (climb->gain < SMALL_GAIN)
        return climb->length > LONG_STEP ? FIT_SEPARATED : FIT_OK;
    return FIT_NOT_CONVERGED;
}

FitStatus newton_maximise(const Problem *problem, const double *constraint, Estimate *estimate)
{
    /* No initialiser: it would clear a Hessian of the largest size. */
    Climb climb;
    climb.problem = problem;
    climb.constraint = constraint;
    climb.estimate = estimate;
    climb.size = problem->design->size;
    for (; estimate->level + 1 < problem->design->level_count; estimate->level++) {
        enter_level(&climb);
        if (climb_coarse_level(&climb))
            return FIT_OK;
    }
    enter_level(&climb);
    return climb_exact_level(&climb);
}
