/* Random numbers in streams that are numbered, so that no result depends on which thread drew it.
 * GSL's generators take a 32-bit seed and microseconds to restart; this is SplitMix64. */
#ifndef STATS_RANDOM_H
#define STATS_RANDOM_H

#include "base/hash.h"

typedef struct {
    uint64_t state;
} Random;

static inline Random random_stream(uint64_t seed, uint64_t stream)
{
    return (Random){hash_mix(hash_mix(seed + 1) ^ stream)};
}

/* Random sets are drawn this many at a time, as a list of the genes that they have at each place.
 */
enum { RANDOM_BATCH = 16 };
typedef struct {
    uint32_t of[RANDOM_BATCH];
} GeneBatch;

/* In (0, 1). */
static inline double random_uniform(Random *random)
{
    return ((double)(int64_t)(hash_mix(random->state += 0x9E3779B97F4A7C15) >> 12) + 0.5) * 0x1p-52;
}

/* From 0 to count - 1. */
static inline size_t random_below(Random *random, size_t count)
{
    return (size_t)(int64_t)(random_uniform(random) * (double)(int64_t)count);
}

#endif
