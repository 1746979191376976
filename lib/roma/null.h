/* Unmatched nulls: plain draws of one size and weighting, which many sets can share. */
#ifndef ROMA_NULL_H
#define ROMA_NULL_H

#include "roma/sampler.h"

/* With this many draws as large as the observed value, their share is right to about a fifth. */
enum { NULL_ENOUGH_HITS = 20 };

typedef struct {
    double p;
    bool is_bound; /* the true p may be much smaller */
} PValue;

/* What any null says of one set, by statistic. Its quantiles are at 5%, 50% and 95%. */
enum { QUANTILES = 3 };
typedef struct {
    PValue p[STATISTICS];
    double z[STATISTICS], quantiles[QUANTILES][STATISTICS];
} Verdict;

Verdict verdict_unknown(void); /* all NaN */
size_t null_quantile_rank(size_t quantile, size_t count);

/* The least value of a draw that counts as at least as large. */
double null_threshold(double observed);

/* The distance from the mean in sds, or NaN if the draws do not vary. */
double null_z(double observed, double mean, double sd);

enum { SAVED_LEVELS = 29 };

typedef struct {
    size_t size;
    Weighting weighting;
    const GeneSet *set; /* one that it serves, if it has a hash */

    /* In the order drawn, until nulls_sort(). The shift is its absolute value. */
    double *draws[STATISTICS];
    size_t count;
    double means[STATISTICS], sds[STATISTICS]; /* from nulls_sort() */

    /* Only in a null that 0.1.1 saved: the values exceeded with probability 10^-(1 + j / 2). */
    double levels[STATISTICS][SAVED_LEVELS];
    size_t depths[STATISTICS];
} Null;

/* Distinct nulls, and the rule by which sets choose among them. Start from {rule, pool_size}. */
typedef struct {
    SizeRule rule;
    size_t pool_size; /* the ladder ends here */
    size_t *grid, grid_count;
    Null **items;
    size_t count, capacity;
    Names keys;
} Nulls;

/* The null of that size and weighting, which is added without draws if it is new. */
Null *nulls_get(Nulls *nulls, size_t size, Weighting weighting);
void nulls_free(Nulls *nulls);

/* Makes room for `count` draws in all, keeping those that it has. */
void null_resize(Null *null, size_t count);

/* The paper's grid: up to `count` sizes, evenly spaced in logs. Or the sizes of saved nulls. */
void nulls_make_grid(Nulls *nulls, size_t smallest, size_t largest, size_t count);
void nulls_recover_grid(Nulls *nulls);

/* Gives every null the draws numbered from `first` to first + count - 1. A draw is one random order
 * of genes, which depends only on the seed and its number, and whose beginnings serve every size.
 */
void nulls_draw(Nulls *nulls, const Population *population, const Model *model, size_t first,
                size_t count);
void nulls_sort(Nulls *nulls, Tests tests);

/* A set's null lies a share of the way, in log size, from one drawn null to another. */
typedef struct {
    Null *below, *above;
    double share;
    size_t size;
} Blend;

/* Adds them to `nulls` if they are new. The second takes these two sizes, with this share of their
 * signs opposed. */
Blend nulls_blend(Nulls *nulls, size_t size, Weighting weighting);
Blend nulls_blend_of(Nulls *nulls, size_t below, size_t above, size_t size, double opposed);

/* Interpolates a quantile, mean or sd. */
double blend_between(Blend blend, Statistic statistic, double below, double above);

/* The number of sorted draws that are at least as large. */
size_t blend_hits(Blend blend, Statistic statistic, double observed);
double blend_mean(Blend blend, Statistic statistic);
double blend_sd(Blend blend, Statistic statistic);

#endif
