/* Random exchanges of labels within blocks, which depend only on the samples' names. */
#ifndef STATS_SHUFFLE_H
#define STATS_SHUFFLE_H

#include "stats/design.h"

/* In shuffle `number`, sample i takes the labels of sample donors[i]. Every permutation within the
 * blocks is equally likely. */
void shuffle_draw(const Design *design, uint64_t seed, size_t number, size_t *donors);

/* How many different labellings the shuffles can give. It may be infinite. */
double shuffle_labellings(const Design *design);

#endif
