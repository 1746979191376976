/* One set's maximum likelihood by Newton's method, on the coarsest cubature rule that is accurate
 * enough. Single precision finds the way, and double precision takes the last step. */
#ifndef MDGSA_NEWTON_H
#define MDGSA_NEWTON_H

#include "mdgsa/divergence.h"

typedef enum { FIT_OK, FIT_SEPARATED, FIT_NOT_CONVERGED } FitStatus;

/* A rough fit gives test statistics to about two decimals, which is all that a shuffle needs. */
typedef enum { FIT_PRECISELY, FIT_ROUGHLY } Precision;

/* In the design's basis. */
typedef struct {
    double coefficients[MOST_TERMS];
    double log_likelihood;
    double factor[MOST_TERMS * MOST_TERMS]; /* the information matrix's Cholesky factor */
} Estimate;

typedef struct {
    const LogitModel *model;
    Precision precision;
    Rule correction;                  /* for the members that are negated */
    double totals[MOST_TERMS];        /* the members' rows summed; the first is their number */
    double log_odds, null_likelihood; /* of the intercept alone */
    FitStatus status;
    Estimate full;
    size_t rule, ratio_rule; /* on which it ended, and the first that likelihood ratios try */
    ReferenceFit reference;
} SetFit;

/* `room` is from divergence_new_room(), and is the fit's until newton_free(). */
void newton_fit(SetFit *fit, const LogitModel *model, Precision precision, const SignedSet *members,
                float *room);
void newton_free(SetFit *fit);

/* Of term . coefficients. */
double newton_variance(const SetFit *fit, const double *term);

/* The largest log-likelihood with term . coefficients = 0, or NaN if it is not found. */
double newton_likelihood_without(SetFit *fit, const double *term);

/* For a model's few terms, where a vector loop costs more to enter than it saves. */
static inline double newton_dot(const double *a, const double *b, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

#endif
