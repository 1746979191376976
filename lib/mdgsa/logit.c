#include "mdgsa/logit.h"

#include "base/text.h"
#include "stats/tails.h"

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
    Rule correction;                  /* for the members that are negated */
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

static void sum_members(SetStatistics *set, const LogitModel *model, const SignedSet *members)
{
    size_t size = model->size, count = members->size;
    double inside = (double)count, share = inside / (double)model->genes;
    set->model = model;
    set->null_likelihood = inside * log(share) + (double)(model->genes - count) * log1p(-share);
    set->log_odds = log(share / (1 - share));
    memset(set->totals, 0, size * sizeof(double));
    for (size_t i = 0; i < count; i++)
        for (size_t t = 0; t < size; t++)
            set->totals[t] += model->rows[members->genes[i] * size + t];
    Rule *correction = &set->correction;
    *correction = model_negate(model, members);
    for (size_t t = 1; correction->count && t < size; t++)
        set->totals[t] += dot(correction->columns + t * correction->count, correction->weights,
                              correction->count);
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
    model_log_partition(rule, &newton->set->correction, newton->size, coefficients,
                        &newton->partition);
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

/* No initialiser: it would clear a Hessian of the largest size. */
static void start_newton(Newton *newton, const SetStatistics *set, const double *constraint,
                         Estimate *estimate)
{
    newton->set = set;
    newton->constraint = constraint;
    newton->estimate = estimate;
    newton->size = set->model->size;
}

/* Continues from `estimate`. With a `constraint` c, which the start must satisfy, it keeps
 * c . coefficients = 0, and only the log-likelihood is found precisely. */
static FitStatus maximise(const SetStatistics *set, const double *constraint, Estimate *estimate)
{
    Newton newton;
    start_newton(&newton, set, constraint, estimate);
    for (; estimate->rule + 1 < set->model->rule_count; estimate->rule++) {
        enter_rule(&newton);
        if (iterate_coarse(&newton))
            return FIT_OK;
    }
    enter_rule(&newton);
    return iterate_exact(&newton);
}

static const double NEARLY_QUADRATIC = 0.1;
enum { COARSER_BY = 3, SETS_PER_TASK = 8, SETS_WORTH_THREADS = 500 };

static double root_of_loss(double full, double reduced)
{
    return full < reduced ? 0 : sqrt(2 * (full - reduced));
}

/* The set on a much coarser rule, with the totals for which the full fit is that rule's maximum too
 * (defect correction). Maxima found there are so near that one pass over the fine rule will do. */
typedef struct {
    SetStatistics set;
    size_t rule; /* NOT_FOUND if none is coarse enough */
} CoarseSet;

static void coarsen(const SetStatistics *set, const Estimate *full, CoarseSet *coarse)
{
    const Rule *rules = set->model->rules;
    coarse->rule = NOT_FOUND;
    for (size_t rule = 0; COARSER_BY * rules[rule].count <= rules[full->rule].count; rule++)
        coarse->rule = rule;
    if (coarse->rule == NOT_FOUND)
        return;
    LogPartition partition;
    model_log_partition(&rules[coarse->rule], &set->correction, set->model->size,
                        full->coefficients, &partition);
    coarse->set = *set;
    memcpy(coarse->set.totals, partition.gradient, set->model->size * sizeof(double));
}

/* The root of twice the loss in log-likelihood without a term. That model starts where the full
 * one's quadratic approximation puts it. */
static double likelihood_ratio(const SetStatistics *set, const Estimate *full, FitStatus status,
                               const double *term, const CoarseSet *coarse)
{
    size_t size = set->model->size;
    Estimate reduced;
    start_estimate(set, &reduced);
    if (status == FIT_OK) {
        double along[MOST_TERMS], variance = variance_of(full, size, term, along);
        double excess = dot(term, full->coefficients, size) / variance;
        for (size_t t = 0; t < size; t++)
            reduced.coefficients[t] = full->coefficients[t] - excess * along[t];
        if (coarse->rule != NOT_FOUND && excess * excess * variance > NEARLY_QUADRATIC) {
            Newton newton;
            reduced.rule = coarse->rule;
            start_newton(&newton, &coarse->set, term, &reduced);
            enter_rule(&newton);
            iterate_coarse(&newton);
        }
        reduced.rule = full->rule;
    }
    if (maximise(set, term, &reduced) == FIT_NOT_CONVERGED)
        return NAN;
    return root_of_loss(full->log_likelihood, reduced.log_likelihood);
}

/* Fills in the tested terms, and returns the gain in log-likelihood over the intercept alone. */
static double fit_model(const LogitModel *model, LogitTest test, Precision precision,
                        const SignedSet *members, SetResult *result)
{
    size_t size = model->size;
    SetStatistics set;
    sum_members(&set, model, members);
    set.precision = precision;
    Estimate full;
    start_estimate(&set, &full);
    FitStatus status = result->status = maximise(&set, NULL, &full);
    result->intercept = dot(model->to_terms, full.coefficients, size);

    CoarseSet coarse;
    coarse.rule = NOT_FOUND;
    if (test == TEST_LR && status == FIT_OK && size > 2 && model->tested)
        coarsen(&set, &full, &coarse);
    double dispersion = 1, unused[MOST_TERMS];
    if (test == TEST_QUASI && status == FIT_OK && model->tested)
        dispersion = model_pearson(model, &set.correction, full.coefficients, members) /
                     (double)(model->genes - size);
    for (size_t t = 1; t <= model->tested; t++) {
        const double *term = model->to_terms + t * size;
        double coefficient = dot(term, full.coefficients, size), unit = model->units[t], z = NAN;
        double error =
            status == FIT_OK ? sqrt(dispersion * variance_of(&full, size, term, unused)) : NAN;
        if (test != TEST_LR)
            z = fabs(coefficient) / error;
        else if (status != FIT_NOT_CONVERGED)
            z = size == 2 ? root_of_loss(full.log_likelihood, set.null_likelihood)
                          : likelihood_ratio(&set, &full, status, term, &coarse);
        double mean = dot(term, set.totals, size) / (set.totals[0] * dot(term, term, size));
        result->terms[t - 1] =
            (TermResult){coefficient / unit, error / unit, NAN, z, mean * unit, {1, INFINITY}};
    }
    model_free_rule(&set.correction);
    return status == FIT_NOT_CONVERGED ? NAN : full.log_likelihood - set.null_likelihood;
}

static void fit_set(const LogitModels *models, LogitTest test, Precision precision,
                    const SignedSet *set, SetResult *result)
{
    double gain = fit_model(&models->full, test, precision, set, result), untested = 0;
    size_t measurements = models->full.measurements;
    for (size_t v = 0; measurements > 1 && v < measurements; v++)
        fit_model(&models->singles[v], test, precision, set,
                  &(SetResult){.terms = result->terms + models->alone + v});
    if (models->null.size)
        untested =
            fit_model(&models->null, test, precision, set, &(SetResult){.terms = result->terms});
    result->terms[models->joint] =
        (TermResult){NAN, NAN, NAN, root_of_loss(gain, untested), NAN, {1, INFINITY}};
    if (measurements == 1)
        result->terms[models->alone] = result->terms[models->joint] = result->terms[0];
}

SetResult *logit_fit_sets(const LogitModels *models, LogitTest test, Precision precision,
                          const SignedSet *sets, size_t count)
{
    size_t tests = models->joint + 1;
    SetResult *results = memory_new(count, sizeof(SetResult) + tests * sizeof(TermResult));
#pragma omp parallel for schedule(dynamic, SETS_PER_TASK) if (count > SETS_PER_TASK)
    for (size_t s = 0; s < count; s++) {
        results[s].terms = (TermResult *)(results + count) + s * tests;
        fit_set(models, test, precision, &sets[s], &results[s]);
    }
    return results;
}

void logit_p_values(const LogitModels *models, LogitTest test, SetResult *results, size_t count)
{
    tails_prepare();
    double tested = (double)models->full.tested;
#pragma omp parallel for if (count > SETS_WORTH_THREADS)
    for (size_t s = 0; s < count; s++)
        for (size_t t = 0; t <= models->joint; t++) {
            TermResult *term = &results[s].terms[t];
            bool is_single = t >= models->alone && t < models->joint && tested > 1;
            const LogitModel *model = is_single ? models->singles : &models->full;
            double z = term->z / sqrt(term->inflation.factor), df = term->inflation.df;
            if (t == models->joint && tested > 1)
                term->p = tails_f(z * z / tested, tested, df);
            else if (test == TEST_QUASI)
                term->p = 2 * tails_t(z, fmin(df, (double)(model->genes - model->size)));
            else
                term->p = 2 * tails_t(z, df);
        }
}

LogitModels logit_models_new(Formula formula, const double *variables, size_t genes)
{
    size_t all = formula.measurements, covariates = formula.covariates * genes;
    LogitModels models = {model_new(formula, variables, genes)};
    models.alone = models.full.tested;
    models.joint = models.alone + all;
    if (models.full.collinear || all == 1)
        return models;
    double *own = NEW(double, genes + covariates);
    memcpy(own + genes, variables + all * genes, covariates * sizeof *own);
    for (size_t v = 0; v < all; v++)
        models.singles[v] =
            model_new((Formula){1, formula.covariates, formula.quadratic},
                      memcpy(own, variables + v * genes, genes * sizeof *own), genes);
    if (formula.quadratic)
        models.null = model_new((Formula){all, formula.covariates, true, true}, variables, genes);
    else if (formula.covariates)
        models.null = model_new((Formula){0, formula.covariates}, own + genes, genes);
    free(own);
    return models;
}

void logit_models_free(LogitModels *models)
{
    model_free(&models->full);
    model_free(&models->null);
    for (size_t v = 0; v < MOST_MEASUREMENTS; v++)
        model_free(&models->singles[v]);
}

const char *logit_status_name(FitStatus status)
{
    static const char *const NAMES[] = {"ok", "separated", "not-converged"};
    return NAMES[status];
}
