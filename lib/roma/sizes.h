/* Which sizes of random set stand in for a set's own. */
#ifndef ROMA_SIZES_H
#define ROMA_SIZES_H

#include "roma/null.h"

/* The next rung of the ladder: every size to 16, then steps of 1.25. */
size_t sizes_next_rung(size_t rung);

typedef struct {
    SizeRule rule;
    size_t pool_size; /* the ladder ends here */
    size_t *grid;     /* for SIZES_GRID; for the owner to free */
    size_t grid_count;
} Sizes;

/* The paper's grid: up to `count` sizes, evenly spaced in logs. */
void sizes_make_grid(Sizes *sizes, size_t smallest, size_t largest, size_t count);

/* The sizes that saved nulls were drawn at. */
Sizes sizes_of_nulls(SizeRule rule, const Nulls *nulls);

/* The nulls of two sizes on either side of `size`, with this share of their signs opposed. */
Blend sizes_blend_of(size_t below, size_t above, size_t size, double opposed, Nulls *nulls);

/* The nulls for a set, added to `nulls` if they are new. */
Blend sizes_blend(const Sizes *sizes, size_t size, Weighting weighting, Nulls *nulls);

#endif
