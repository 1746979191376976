/* From pc1-score's table to p-values: plans the nulls, draws or loads them, and compares. */
#ifndef ROMA_SIGNIFICANCE_H
#define ROMA_SIGNIFICANCE_H

#include "base/options.h"
#include "roma/null.h"
#include "roma/observed.h"

typedef struct {
    StringList sets, load;
    SizeRule sizes;
    size_t grid;
    MatchRule match;
    bool has_match; /* the user chose it */
    Tests tests;    /* 0 for all that can be made */
    size_t draws;   /* 0 for as many as are needed */
    size_t seed;
    double min_p; /* 0 for plain draws alone */
    Shard shard;  /* of the null, which is then only saved */
} NullRequest;

typedef struct {
    Verdict *verdicts; /* by row, for the caller to free */
    Model model;       /* of the null */
    size_t nulls, draws;
} Significance;

/* `pool` may be nullptr if the null is loaded, and `save` if it is not to be written. */
Significance significance_test(const NullRequest *request, const Observed *observed,
                               const Pool *pool, Output *save);

#endif
