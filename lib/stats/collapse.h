/* Groups similar sets. In the order given, each set joins the most similar representative so far,
 * if one reaches the threshold, and otherwise becomes one. So every set is like its own
 * representative, and unlike linkage this cannot chain unrelated sets together.
 * Only sets of one stratum, such as a contrast, are compared.
 * Both functions return each set's representative, for the caller to free. */
#ifndef STATS_COLLAPSE_H
#define STATS_COLLAPSE_H

#include <stddef.h>
#include <stdint.h>

typedef enum { SHARED_COSINE, SHARED_JACCARD, SHARED_OVERLAP } SharedMeasure;

typedef struct {
    uint32_t *genes; /* distinct */
    size_t size;
} Members;

size_t *collapse_by_members(const Members *sets, const size_t *strata, size_t count, size_t genes,
                            SharedMeasure measure, double threshold);

/* By Pearson's correlation of the rows, which it overwrites. */
size_t *collapse_by_activity(double *rows, const size_t *strata, size_t count, size_t samples,
                             double threshold);

#endif
