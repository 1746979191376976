/* The statistics of random sets of one size and weighting, and the p-values that they give. */
#ifndef ROMA_NULL_H
#define ROMA_NULL_H

#include "roma/model.h"

typedef enum { STATISTIC_L1, STATISTIC_GAP, STATISTIC_SHIFT, STATISTICS } Statistic;

/* As the columns of pc1-score have it. */
const char *statistic_name(Statistic statistic);

enum { TAIL_LEVELS = 29 };

/* Level j is the value that a random set exceeds with probability 10^-(1 + j / 2). */
typedef struct {
    double levels[TAIL_LEVELS];
    size_t depth;
} Tail;

double tail_probability(size_t level);

typedef struct {
    size_t size;
    Weighting weighting; /* for matched genes, its hash is that of the set's members */
    size_t index;        /* among the Nulls */
    const GeneSet *set;  /* one that it serves, if it has a hash */

    /* In the order drawn, until nulls_sort(). The shift is its absolute value. */
    double *draws[STATISTICS];
    size_t count;
    double means[STATISTICS], sds[STATISTICS]; /* from nulls_sort() */
    Tail tails[STATISTICS];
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

/* These need sorted nulls of equal counts. */
size_t blend_count_at_least(Blend blend, Statistic statistic, double observed);
double blend_mean(Blend blend, Statistic statistic);
double blend_sd(Blend blend, Statistic statistic);

/* The distance from the mean in sds, or NaN if the draws do not vary. */
double blend_z(Blend blend, Statistic statistic, double value);

#endif
