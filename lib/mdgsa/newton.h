/* Maximum likelihood for one set by Newton's method, on the coarsest level that is good enough. */
#ifndef MDGSA_NEWTON_H
#define MDGSA_NEWTON_H

#include "mdgsa/likelihood.h"

typedef enum { FIT_OK, FIT_SEPARATED, FIT_NOT_CONVERGED } FitStatus;

/* A rough fit gives test statistics to about two decimals, which is all that a shuffle needs. */
typedef enum { FIT_PRECISELY, FIT_ROUGHLY } Precision;

typedef struct {
    const Design *design;
    Precision precision;
    double totals[MOST_TERMS]; /* the members' rows summed; the first is their number */
    double log_odds, floor;    /* the coefficient and log-likelihood of the intercept alone */
} Problem;

void newton_pose(Problem *problem, const Design *design, const uint32_t *members, size_t count);

/* In the design's basis. */
typedef struct {
    double coefficients[MOST_TERMS];
    size_t level;
    double log_likelihood;
    double factor[MOST_TERMS * MOST_TERMS]; /* the information matrix's Cholesky factor */
} Estimate;

/* The fit of the intercept alone, on the coarsest level. */
void newton_start(const Problem *problem, Estimate *estimate);

/* Continues from `estimate`. With a `constraint` c, which the start must satisfy, it keeps
 * c . coefficients = 0, and only the log-likelihood is found precisely. */
FitStatus newton_maximise(const Problem *problem, const double *constraint, Estimate *estimate);

/* Returns the variance of c . coefficients, and writes their covariances with it. */
double newton_variance(const Estimate *estimate, size_t size, const double *c, double *covariances);

static inline double newton_dot(const double *a, const double *b, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

#endif
