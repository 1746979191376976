/* Fits and tests MD-GSA's logistic model of membership. */
#ifndef MDGSA_LOGIT_H
#define MDGSA_LOGIT_H

#include "io/collection.h"
#include "mdgsa/newton.h"

typedef enum { TEST_LR, TEST_WALD, TEST_QUASI } Test;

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
SetResult *logit_results_new(const Design *design, size_t count);

/* Each set has some genes but not all. Leaves `p` to logit_p_values(). */
void logit_fit_sets(const Design *design, Test test, Precision precision, KeptSets kept,
                    SetResult *results);
void logit_p_values(const Design *design, Test test, SetResult *results, size_t count);

const char *logit_status_name(FitStatus status);

#endif
