/* --shard I/N: one of N parts of a job, each run on its own. */
#ifndef BASE_SHARD_H
#define BASE_SHARD_H

#include <stddef.h>

typedef struct {
    size_t number; /* from 1 */
    size_t count;  /* 0 when the job is not split */
} Shard;

/* NULL gives {0}. Fails with a usage error on anything but I/N. */
Shard shard_parse(const char *text);

typedef struct {
    size_t first, count;
} ShardRange;

/* The shard's part of `total` items, or all of them if the job is not split. */
ShardRange shard_range(Shard shard, size_t total);

#endif
