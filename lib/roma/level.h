/* A set's level, which is a weighted mean of its members, and the concordance that tests it.
 * Threads may call these at once. `scratch` and `level` have room for one value per sample. */
#ifndef ROMA_LEVEL_H
#define ROMA_LEVEL_H

#include "roma/pool.h"

/* Member g weighs w_g max(0, r_g) / sqrt|Y_g|, where r_g is its signed row's cosine with the sum of
 * the others, each scaled by w / sqrt|Y|. The weights' magnitudes sum to 1. */
void level_weights(const Pool *pool, const GeneSet *set, double *weights, double *scratch);

/* Sets the weights too. The level is in the input's units. */
void level_compute(const Pool *pool, const GeneSet *set, double *weights, double *level);

/* The members' mean covariance over their mean variance, of the rows sign(w) sqrt|w| Y. It is NaN
 * if they are all zero. `factors` has room for one value per member. */
double level_concordance(const Pool *pool, const GeneSet *set, double *factors, double *scratch);

/* A member's weight over the set's largest magnitude, which is 1 for a set without weights. */
void level_relative_weights(const GeneSet *set, double *weights);

#endif
