/* Every row's statistic under shuffled labels. */
#ifndef STATS_PERMUTE_H
#define STATS_PERMUTE_H

#include "stats/design.h"

typedef struct {
    size_t count;
    uint64_t seed;
    void (*progress)(const char *work, size_t done, size_t total); /* or NULL */
} Shuffles;

/* Returns shuffles.count statistics for each row, row by row, for the caller to free. */
double *permute_rows(const Design *design, const RowSource *rows, Shuffles shuffles);

#endif
