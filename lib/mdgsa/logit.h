/* Fits and tests MD-GSA's logistic model of membership: maximum likelihood by Newton's method, on
 * the coarsest cubature rule that is accurate enough. */
#ifndef MDGSA_LOGIT_H
#define MDGSA_LOGIT_H

#include "io/collection.h"
#include "mdgsa/model.h"

typedef enum { FIT_OK, FIT_SEPARATED, FIT_NOT_CONVERGED } FitStatus;

/* A rough fit gives test statistics to about two decimals, which is all that a shuffle needs. */
typedef enum { FIT_PRECISELY, FIT_ROUGHLY } Precision;

typedef enum { TEST_LR, TEST_WALD, TEST_QUASI } LogitTest;

typedef struct {
    double coefficient, error, p; /* NaN where there is none */
    double z;                     /* the test's statistic as a size on the normal scale */
} TermResult;

typedef struct {
    double intercept;
    FitStatus status;
    TermResult *terms; /* one for each tested term */
} SetResult;

/* Room for the results of `count` sets, which one free() releases. */
SetResult *logit_results_new(const LogitModel *model, size_t count);

/* Each set has some genes but not all. Leaves `p` to logit_p_values(). */
void logit_fit_sets(const LogitModel *model, LogitTest test, Precision precision, KeptSets kept,
                    SetResult *results);
void logit_p_values(const LogitModel *model, LogitTest test, SetResult *results, size_t count);

const char *logit_status_name(FitStatus status);

#endif
