/* The log-likelihood of a set is b . T - F(b), where T sums the design over its members and
 * F(b) = sum over all genes of log(1 + exp(b . x)) is the same for every set. This computes F. */
#ifndef MDGSA_LIKELIHOOD_H
#define MDGSA_LIKELIHOOD_H

#include "mdgsa/design.h"

#include <stdint.h>

typedef struct {
    double value;
    double doubt; /* an overestimate of the level's error in the value and its derivatives */
    double gradient[MOST_TERMS];
    double hessian[MOST_TERMS * MOST_TERMS]; /* the lower triangle of size x size */
} Cumulant;

void likelihood_evaluate(const Level *level, size_t size, const double *coefficients,
                         Cumulant *cumulant);

/* Pearson's sum of (y - p)^2 / (p (1 - p)) over all genes. */
double likelihood_pearson(const Design *design, const double *coefficients, const uint32_t *members,
                          size_t count);

#endif
