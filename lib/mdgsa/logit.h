/* Fits and tests MD-GSA's logistic model of membership. */
#ifndef MDGSA_LOGIT_H
#define MDGSA_LOGIT_H

#include "mdgsa/newton.h"

typedef enum { TEST_LR, TEST_WALD, TEST_QUASI } LogitTest;

/* The models that every set is fitted to. Its tests are the full model's terms, then each
 * measurement alone from `alone` on, and last at `joint` all those terms against none. */
typedef struct {
    LogitModel full;
    LogitModel singles[MOST_MEASUREMENTS]; /* only with several measurements */
    LogitModel null;                       /* only with terms that are not tested */
    size_t alone, joint;
} LogitModels;

/* If the full model is collinear, there are no others. */
LogitModels logit_models_new(Formula formula, const double *variables, size_t genes);
void logit_models_free(LogitModels *models);

typedef struct {
    double coefficient, error, p; /* NaN where there is none */
    double z;                     /* the test's statistic as a size on the normal scale */
    double mean; /* the members' mean of what the model's other terms leave of this one */
    Inflation inflation;
} TermResult;

typedef struct {
    double intercept;
    FitStatus status;
    TermResult *terms; /* one for each test */
} SetResult;

/* Each set has some genes but not all. One free() releases the results. They have no `p` yet, and
 * no inflation. */
SetResult *logit_fit_sets(const LogitModels *models, LogitTest test, Precision precision,
                          const SignedSet *sets, size_t count);
void logit_p_values(const LogitModels *models, LogitTest test, SetResult *results, size_t count);

const char *logit_status_name(FitStatus status);

#endif
