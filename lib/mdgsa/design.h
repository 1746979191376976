/* The design that every set's logistic model shares.
 *
 * Its terms are the intercept, the measurements, their pairwise products, the covariates, and the
 * measurements' squares if asked for. Fits are made in an orthonormal basis of these, so that
 * neither the columns' scales nor their distance from zero costs digits. */
#ifndef MDGSA_DESIGN_H
#define MDGSA_DESIGN_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_MEASUREMENTS = 8, MOST_COVARIATES = 16, MOST_TERMS = 64, MOST_LEVELS = 6 };

typedef struct {
    size_t measurements, covariates;
    bool quadratic;
} Formula;

/* The product of up to two variables. */
typedef struct {
    size_t variables[2];
    size_t count;
} Term;

/* Nodes whose weighted sum stands in for a sum over all genes. */
typedef struct {
    size_t count;    /* padded with nodes of no weight */
    double *columns; /* a row of `count` for each basis vector, and zeros to a multiple of 4 rows */
    double *weights; /* a row of weights, then the rows of checks: see cubature.h */
} Level;

typedef struct {
    size_t genes;
    Term terms[MOST_TERMS];
    size_t size;   /* of `terms` */
    size_t tested; /* the terms after the intercept that are reported */

    /* Coefficient t is to_terms[t] . (coefficients in the basis) / units[t]. */
    double *to_terms;
    double units[MOST_TERMS];

    double *rows;              /* each gene in the basis, whose vectors have a mean square of 1 */
    Level levels[MOST_LEVELS]; /* ever finer; the last is the genes themselves */
    size_t level_count;

    /* The first term that the earlier ones already explain, or 0. If so, there is nothing else. */
    size_t collinear;
} Design;

/* `variables` has a row of finite values for each measurement and then each covariate. */
Design design_new(Formula formula, const double *variables, size_t genes);
void design_free(Design *design);

#endif
