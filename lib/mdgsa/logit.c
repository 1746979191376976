#include "mdgsa/logit.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

enum { SETS_PER_TASK = 8 };

SetResult *logit_results_new(const Design *design, size_t count)
{
    SetResult *results = memory_new(count, sizeof(SetResult) + design->tested * sizeof(TermResult));
    for (size_t s = 0; s < count; s++)
        results[s].terms = (TermResult *)(results + count) + s * design->tested;
    return results;
}

/* The root of twice the loss in log-likelihood without a term. That model starts where the full
 * one's quadratic approximation puts it. */
static double likelihood_ratio(const Problem *problem, const Estimate *full, FitStatus status,
                               const double *term)
{
    size_t size = problem->design->size;
    Estimate reduced;
    newton_start(problem, &reduced);
    if (status == FIT_OK) {
        double along[MOST_TERMS], variance = newton_variance(full, size, term, along);
        double excess = newton_dot(term, full->coefficients, size) / variance;
        for (size_t t = 0; t < size; t++)
            reduced.coefficients[t] = full->coefficients[t] - excess * along[t];
        reduced.level = full->level;
    }
    if (newton_maximise(problem, term, &reduced) == FIT_NOT_CONVERGED)
        return NAN;
    return sqrt(2 * fmax(full->log_likelihood - reduced.log_likelihood, 0));
}

static void fit_set(const Design *design, Test test, Precision precision, const GeneSet *set,
                    SetResult *result)
{
    size_t size = design->size;
    Problem problem;
    newton_pose(&problem, design, set->genes, set->size);
    problem.precision = precision;
    Estimate full;
    newton_start(&problem, &full);
    FitStatus status = result->status = newton_maximise(&problem, NULL, &full);
    result->intercept = newton_dot(design->to_terms, full.coefficients, size);

    double dispersion = 1, unused[MOST_TERMS];
    if (test == TEST_QUASI && status == FIT_OK)
        dispersion = likelihood_pearson(design, full.coefficients, set->genes, set->size) /
                     (double)(design->genes - size);
    for (size_t t = 1; t <= design->tested; t++) {
        const double *term = design->to_terms + t * size;
        double coefficient = newton_dot(term, full.coefficients, size);
        double error =
            status == FIT_OK ? sqrt(dispersion * newton_variance(&full, size, term, unused)) : NAN;
        double z = test == TEST_LR && status != FIT_NOT_CONVERGED
                       ? likelihood_ratio(&problem, &full, status, term)
                       : fabs(coefficient) / error;
        result->terms[t - 1] =
            (TermResult){coefficient / design->units[t], error / design->units[t], NAN, z};
    }
}

void logit_fit_sets(const Design *design, Test test, Precision precision, KeptSets kept,
                    SetResult *results)
{
#pragma omp parallel for schedule(dynamic, SETS_PER_TASK) if (kept.count > SETS_PER_TASK)
    for (size_t s = 0; s < kept.count; s++)
        fit_set(design, test, precision, kept.sets[s], &results[s]);
}

void logit_p_values(const Design *design, Test test, SetResult *results, size_t count)
{
    gsl_set_error_handler_off();
    double freedom = (double)(design->genes - design->size);
    for (size_t s = 0; s < count; s++)
        for (TermResult *term = results[s].terms; term < results[s].terms + design->tested; term++)
            term->p = test == TEST_QUASI && !isnan(term->z) ? 2 * gsl_cdf_tdist_Q(term->z, freedom)
                                                            : erfc(term->z * M_SQRT1_2);
}

const char *logit_status_name(FitStatus status)
{
    static const char *const NAMES[] = {"ok", "separated", "not-converged"};
    return NAMES[status];
}
