/* What a null's random sets are made of, position by position. */
#ifndef ROMA_RECIPE_H
#define ROMA_RECIPE_H

#include "roma/null.h"

enum { MOST_STRATA = 20 };

/* It depends only on how many of each weight there are, and not on negating them all. */
typedef struct {
    float *magnitudes; /* NULL when they are equal */
    float *signs;      /* NULL when none is negative */
    uint8_t *strata;   /* NULL when any gene will do */
} Recipe;

/* `strata` is by row, or NULL. */
Recipe recipe_new(const Null *null, const uint8_t *strata);
void recipe_free(Recipe *recipe);

/* Each row's stratum, among some of equal size by mean or by variance, for the caller to free.
 * NULL for MATCH_NONE. */
uint8_t *recipe_strata(const Pool *pool, MatchRule match);

#endif
