/* Draws the nulls. */
#ifndef ROMA_DRAW_H
#define ROMA_DRAW_H

#include "roma/trial.h"

/* Gives every null the draws numbered from `first` to first + count - 1. A draw is one random order
 * of genes, which depends only on the seed and its number, and whose beginnings serve every size.
 */
void draw_nulls(const TrialData *data, Nulls *nulls, size_t seed, size_t first, size_t count);

#endif
