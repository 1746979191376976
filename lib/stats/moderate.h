/* Moderated t and F: each row's variance borrows from all the others (Smyth 2004). */
#ifndef STATS_MODERATE_H
#define STATS_MODERATE_H

#include "stats/linear.h"

typedef struct {
    double variance, df; /* df may be infinite */
    double pooled_df;    /* of all the rows together */
    bool mostly_zero;    /* over half of the variances are 0, so that the prior says little */
} Prior;

/* `scratch` has room for `count`. */
Prior moderate_prior(const LinearFit *fits, size_t count, double *scratch);

double moderate_stat(Prior prior, LinearFit fit, bool directed);
double moderate_p(Prior prior, LinearFit fit, bool directed, size_t tested);

#endif
