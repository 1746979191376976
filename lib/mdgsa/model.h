/* The design matrix that every set's logistic model shares, and its log-partition function.
 *
 * The terms are the intercept, the measurements, their pairwise products, the covariates, and the
 * measurements' squares if asked for. Fits are made in an orthonormal basis of these, so that
 * neither the columns' scales nor their distance from zero costs digits. */
#ifndef MDGSA_MODEL_H
#define MDGSA_MODEL_H

#include "stats/noise.h"

enum { MOST_MEASUREMENTS = 8, MOST_COVARIATES = 16, MOST_TERMS = 64, MOST_RULES = 10 };

typedef struct {
    size_t measurements, covariates;
    bool quadratic;
    bool is_null; /* without the terms that are tested */
} Formula;

/* The product of up to two variables. */
typedef struct {
    size_t variables[2];
    size_t count;
} ModelTerm;

/* A cubature rule: nodes whose weighted sum stands in for a sum over all genes. */
typedef struct {
    size_t count;    /* padded with nodes of no weight */
    double *columns; /* a row of `count` for each basis vector, and zeros to a multiple of 4 rows */
    double *weights; /* a row of weights, then the rows of checks: see cubature.h */
    float *single_columns, *single_weights; /* the same in single precision */
} Rule;

typedef struct {
    size_t genes, measurements, dimensions; /* the last with the covariates */
    ModelTerm terms[MOST_TERMS];
    size_t size;   /* of `terms` */
    size_t tested; /* the terms after the intercept that are reported */

    /* Coefficient t is to_terms[t] . (coefficients in the basis) / units[t]. */
    double *to_terms;
    double units[MOST_TERMS];

    double *variables;      /* a row for each, divided by its unit */
    double *rows;           /* each gene in the basis, whose vectors have a mean square of 1 */
    Rule rules[MOST_RULES]; /* ever finer; the last is the genes themselves */
    size_t rule_count;

    /* The first term that the earlier ones already explain, or 0. If so, there is nothing else. */
    size_t collinear;
} LogitModel;

/* `variables` has a row of finite values for each measurement and then each covariate. */
LogitModel model_new(Formula formula, const double *variables, size_t genes);
void model_free(LogitModel *model);

/* Sums the members' rows. `totals` has room for MOST_TERMS. */
void model_sum_rows(const LogitModel *model, const SignedSet *set, double *totals);

/* The log-likelihood of a set is b . T - F(b), where T sums the design over its members and
 * F(b) = sum over all genes of log(1 + exp(b . x)) is the same for every set. These are F and its
 * derivatives. */
typedef struct {
    double value;
    double error; /* an overestimate of the rule's error in the value and its derivatives */
    double gradient[MOST_TERMS];
    double hessian[MOST_TERMS * MOST_TERMS]; /* the lower triangle of size x size */
} LogPartition;

/* `correction` is from model_negate(). */
void model_log_partition(const Rule *rule, const Rule *correction, size_t size,
                         const double *coefficients, LogPartition *partition);

/* Members of negative weight count with their measurements negated. This rule takes them out of any
 * sum over genes, and puts them back so. It has no nodes if there are none. */
Rule model_negate(const LogitModel *model, const SignedSet *set);
void model_free_rule(Rule *rule);

/* Pearson's sum of (y - p)^2 / (p (1 - p)) over all genes. */
double model_pearson(const LogitModel *model, const Rule *correction, const double *coefficients,
                     const SignedSet *set);

#endif
