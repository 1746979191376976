/* What the dense and the sparse way of making a pool have in common. */
#ifndef ROMA_POOL_PARTS_H
#define ROMA_POOL_PARTS_H

#include "base/hash.h"
#include "io/matrix.h"
#include "roma/pool.h"
#include "stats/center.h"

/* Takes the names over. */
Pool pool_begin(const char *file, Names *ids, Names *samples);

/* A value's term in its row's fingerprint. Zeros add nothing, so sparse and dense rows agree. */
static inline uint64_t pool_fingerprint_value(size_t column, double value)
{
    return hash_number(column * 0x9E3779B97F4A7C15, value) * (value != 0);
}

/* About the largest magnitude that a row will have in the pool. */
double pool_reach(Extent extent, bool varies, bool as_is);

/* Once `varies` is set: lists the members, and sets the unit from the largest reach. */
void pool_choose_members(Pool *pool, double largest);

/* Turns `center` from the members' sum into their mean. */
void pool_finish_center(Pool *pool);

/* Takes the matrix over. */
Pool pool_of_sparse(Matrix sparse, bool as_is);

#endif
