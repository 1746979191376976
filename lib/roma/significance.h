/* From observed scores to p-values: plans the nulls, draws or loads them, and compares. */
#ifndef ROMA_SIGNIFICANCE_H
#define ROMA_SIGNIFICANCE_H

#include "base/options.h"
#include "roma/observed.h"

typedef struct {
    const char *matrix, *sets; /* either may be NULL */
    StringList load;
    SizeRule sizes;
    size_t grid;
    size_t draws; /* 0 for the default */
    size_t seed;
} NullRequest;

typedef struct {
    double z_l1, p[STATISTICS];
} Verdict;

typedef struct {
    Verdict *verdicts; /* by row, for the caller to free */
    size_t nulls, draws;
} Significance;

/* Takes over the matrix, which is {0} if the request names none. `save` may be NULL. */
Significance significance_test(const NullRequest *request, const Observed *observed, Matrix matrix,
                               Output *save);

#endif
