/* Row means plus shrunken principal components, fitted to the observed cells by alternating
 * between the rows' scores and the samples' loadings. The shrinkage is that of regularised
 * iterative PCA (Josse and Husson 2012). */
#ifndef STATS_LOWRANK_H
#define STATS_LOWRANK_H

#include "stats/gaps.h"
#include "stats/random.h"

/* Start from {.random = ...}. */
typedef struct {
    Random random;
    double *basis; /* width x columns: the constant, the components, then a few spare directions */
    size_t width;
} LowRank;

/* A fit ends when a sweep moves the fills by less than `tolerance` x the residual sd, or after
 * `sweeps`. A small matrix, whose sweeps cost little, gets more. */
typedef struct {
    double tolerance, sweeps;
} Effort;

/* Refills the gaps, and returns false if they had not settled. It starts from the last fit, whose
 * rank must not be higher. */
bool lowrank_fit(LowRank *model, Gaps *gaps, size_t rank, Effort effort);

void lowrank_free(LowRank *model);

#endif
