/* The statistics of random sets of one size and weighting, and the p-values that they give. */
#ifndef ROMA_NULL_H
#define ROMA_NULL_H

#include "roma/model.h"

typedef enum { STATISTIC_L1, STATISTIC_GAP, STATISTIC_SHIFT, STATISTICS } Statistic;

typedef struct {
    size_t size;
    Weighting weighting; /* its hash is 0 unless the magnitudes differ */
    const GeneSet *set;  /* whose weights these are, if so */

    /* In the order drawn, until null_sort(). The shift is its absolute value. */
    double *draws[STATISTICS];
    size_t count;
    double l1_mean, l1_sd;
} Null;

/* Distinct nulls. Start from {0}. */
typedef struct {
    Null **items;
    size_t count, capacity;
    Names keys;
} Nulls;

/* The null of that size and weighting, which is added without draws if it is new. */
Null *nulls_get(Nulls *nulls, size_t size, Weighting weighting);
void nulls_free(Nulls *nulls);

/* Makes room for `count` draws in all, keeping those that it has. */
void null_resize(Null *null, size_t count);

void nulls_sort(Nulls *nulls);

/* A set's null lies a share of the way, in log size, from one drawn null to another. Its quantiles
 * are interpolated in logs too, since they fall as a power of the size. */
typedef struct {
    Null *below, *above;
    double share;
} Blend;

double blend_between(Blend blend, double below, double above);

/* These two need sorted nulls of equal counts. */
size_t blend_count_at_least(Blend blend, Statistic statistic, double observed);
double blend_z_of_l1(Blend blend, double l1);

#endif
