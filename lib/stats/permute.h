/* Every row's statistic under random exchanges of labels within blocks, which depend only on the
 * samples' names. */
#ifndef STATS_PERMUTE_H
#define STATS_PERMUTE_H

#include "stats/design.h"

typedef struct {
    size_t count;
    uint64_t seed;
    void (*progress)(const char *work, size_t done, size_t total); /* or nullptr */
} Shuffles;

/* Returns shuffles.count statistics for each row, row by row, for the caller to free. */
double *permute_rows(const Design *design, const RowSource *rows, Shuffles shuffles);

/* In shuffle `number`, sample i takes the labels of sample donors[i]. Every permutation within the
 * blocks is equally likely. */
void shuffle_draw(const Design *design, uint64_t seed, size_t number, size_t *donors);

/* How many different labellings the shuffles can give. It may be infinite. */
double shuffle_labellings(const Design *design);

#endif
