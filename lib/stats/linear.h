/* Least squares for one row, on the observations in which it is not missing, and the moderated t
 * and F, in which each row's variance borrows from all the others (Smyth 2004). */
#ifndef STATS_LINEAR_H
#define STATS_LINEAR_H

#include "stats/design.h"

/* A model's columns, made orthonormal in order. One that adds nothing becomes zeros. */
typedef struct {
    const LinearModel *model;
    double *vectors, *lengths;   /* the lengths are from before the scaling to 1 */
    double *present;             /* 1 or 0 for each observation */
    double *level_sizes, *means; /* for each level */
    size_t residual_df;
    bool is_complete;
    size_t *run_starts, runs; /* of neighbours that share a level; the count ends them */
} Basis;

/* For the observations that are not NaN in `values`, or all if that is nullptr. */
Basis linear_new_basis(const LinearModel *model);
void linear_adapt_basis(Basis *basis, const double *values);
void linear_free_basis(Basis *basis);

/* Leaves the residuals, with 0 where missing, and returns their sum of squares. */
double linear_residuals(Basis *basis, double *values);

/* Leaves in basis->means each level's mean less the columns' effects. Overwrites the values. */
void linear_adjusted_means(Basis *basis, double *values);

void linear_leverages(const Basis *basis, double *leverages);

/* Bell and McCaffrey's (2002) degrees of freedom of the sum of (factor x residual)^2. */
double linear_robust_df(const Basis *basis, const double *factors);

/* A design's test. One per thread. */
typedef struct {
    const Design *design;
    Basis full, reduced; /* the second only for an F */
    size_t tested;       /* the numerator's degrees of freedom; 0 if nothing can be estimated */
    /* What is tested, as a vector over the observations: a contrast's weights or, after a fit of
     * an F, the difference between the two models' fitted values. */
    double *direction, length;
} LinearTest;

typedef struct {
    double signal; /* t or F, were the variance 1; NaN if the row cannot tell the groups apart */
    double variance, df;
} LinearFit;

LinearTest linear_new_test(const Design *design);
void linear_adapt_test(LinearTest *test, const double *values);
void linear_free_test(LinearTest *test);

/* Leaves the residuals in `values`. A contrast's estimate is the signal times the test's length. */
LinearFit linear_fit(LinearTest *test, double *values);

typedef struct {
    double variance, df; /* df may be infinite */
    double pooled_df;    /* of all the rows together */
    bool mostly_zero;    /* over half of the variances are 0, so that the prior says little */
} Prior;

/* A variance of 0 has no logarithm, so each is raised to a share of the median: limma's, or where
 * constant rows are left out, one that only rounding noise is below. */
constexpr double MODERATE_LIMMA_FLOOR = 1e-5;
constexpr double MODERATE_LOW_FLOOR = 1e-11;

/* `scratch` has room for `count`. */
Prior moderate_prior(const LinearFit *fits, size_t count, double least_share, double *scratch);

double moderate_variance(Prior prior, LinearFit fit);
double moderate_stat(Prior prior, LinearFit fit, bool directed);
double moderate_p(Prior prior, LinearFit fit, bool directed, size_t tested);

#endif
