#include "mdgsa/logit.h"

#include "base/text.h"
#include "stats/tails.h"

#include <math.h>
#include <string.h>

enum { SETS_PER_TASK = 8, SETS_WORTH_THREADS = 500 };

static double root_of_loss(double full, double reduced)
{
    return full < reduced ? 0 : sqrt(2 * (full - reduced));
}

typedef struct {
    LogitTest test;
    Precision precision;
    float *room; /* one thread's */
} SetFitting;

/* Fills in the tested terms, and returns the gain in log-likelihood over the intercept alone. */
static double fit_model(const LogitModel *model, SetFitting fitter, const SignedSet *members,
                        SetResult *result)
{
    size_t size = model->size;
    SetFit fit;
    newton_fit(&fit, model, fitter.precision, members, fitter.room);
    const Estimate *full = &fit.full;
    FitStatus status = result->status = fit.status;
    result->intercept = newton_dot(model->to_terms, full->coefficients, size);

    double dispersion = 1;
    if (fitter.test == TEST_QUASI && status == FIT_OK && model->tested)
        dispersion = model_pearson(model, &fit.correction, full->coefficients, members) /
                     (double)(model->genes - size);
    for (size_t t = 1; t <= model->tested; t++) {
        const double *term = model->to_terms + t * size;
        double coefficient = newton_dot(term, full->coefficients, size), unit = model->units[t],
               z = NAN;
        double error = status == FIT_OK ? sqrt(dispersion * newton_variance(&fit, term)) : NAN;
        if (fitter.test != TEST_LR)
            z = fabs(coefficient) / error;
        else if (status != FIT_NOT_CONVERGED)
            z = root_of_loss(full->log_likelihood, size == 2
                                                       ? fit.null_likelihood
                                                       : newton_likelihood_without(&fit, term));
        double mean =
            newton_dot(term, fit.totals, size) / (fit.totals[0] * newton_dot(term, term, size));
        result->terms[t - 1] =
            (TermResult){coefficient / unit, error / unit, NAN, z, mean * unit, {1, INFINITY}};
    }
    newton_free(&fit);
    return status == FIT_NOT_CONVERGED ? NAN : full->log_likelihood - fit.null_likelihood;
}

static void fit_set(const LogitModels *models, SetFitting fitter, const SignedSet *set,
                    SetResult *result)
{
    double gain = fit_model(&models->full, fitter, set, result), untested = 0;
    size_t measurements = models->full.measurements;
    for (size_t v = 0; measurements > 1 && v < measurements; v++)
        fit_model(&models->singles[v], fitter, set,
                  &(SetResult){.terms = result->terms + models->alone + v});
    if (models->null.size)
        untested = fit_model(&models->null, fitter, set, &(SetResult){.terms = result->terms});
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
#pragma omp parallel if (count > SETS_PER_TASK)
    {
        SetFitting fitter = {test, precision, divergence_new_room(models->full.genes)};
#pragma omp for schedule(dynamic, SETS_PER_TASK)
        for (size_t s = 0; s < count; s++) {
            results[s].terms = (TermResult *)(results + count) + s * tests;
            fit_set(models, fitter, &sets[s], &results[s]);
        }
        free(fitter.room);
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
