/* From observed scores to p-values: plans the nulls, draws or loads them, and compares. */
#ifndef ROMA_SIGNIFICANCE_H
#define ROMA_SIGNIFICANCE_H

#include "base/options.h"
#include "roma/observed.h"
#include "roma/tail.h"

typedef struct {
    const char *sets; /* or NULL */
    StringList load;
    SizeRule sizes;
    size_t grid;
    MatchRule match;
    size_t draws, seed;
    double min_p; /* 0 for plain draws alone */
    Shard shard;  /* of the draws, which are then only saved */
} NullRequest;

typedef struct {
    double z_l1;
    PValue p[STATISTICS];
} Verdict;

typedef struct {
    Verdict *verdicts; /* by row, for the caller to free */
    size_t nulls, draws;
    double min_p;
} Significance;

/* `pool` may be NULL if the draws are loaded, and `save` if they are not to be written. */
Significance significance_test(const NullRequest *request, const Observed *observed,
                               const Pool *pool, Output *save);

#endif
