/* The log-partition function in single precision, from a fit at which it is known.
 *
 * F(b) = F(a) + F'(a) . (b - a) + the sum over genes of the Kullback-Leibler divergence between the
 * two fits. Only that sum is left to a rule. Its errors, of rounding and of cubature, vanish as b
 * nears a, so that even a small likelihood ratio keeps its digits. */
#ifndef MDGSA_DIVERGENCE_H
#define MDGSA_DIVERGENCE_H

#include "mdgsa/model.h"

/* The caller fills in the first fields, and zeroes the others. */
typedef struct {
    const LogitModel *model;
    const Rule *correction;
    const double *coefficients, *gradient; /* a and F'(a) */
    double value;                          /* F(a) */
    float *room; /* from divergence_new_room(), and moved on as it fills */

    /* By rule, once used: rows of p and 1 - p at its nodes. The last is the correction's. */
    const float *probabilities[MOST_RULES + 1];
    bool is_extreme;
} ReferenceFit;

/* Enough for one reference fit at a time, for the caller to free. */
float *divergence_new_room(size_t genes);

/* As model_log_partition(), but it leaves the Hessian as it is unless that is wanted. False if
 * single precision lacks the range or the digits. */
bool divergence_log_partition(ReferenceFit *reference, size_t rule, const double *coefficients,
                              bool with_hessian, LogPartition *partition);

#endif
