/* P-values below the reach of the plain draws.
 *
 * Tails are followed at anchor sizes. A set between two takes its own null's mean plus their
 * interpolated excess over theirs. Past the last anchor, that one's tail is scaled to the set's
 * null; as tails grow lighter with size, p is then an upper bound. */
#ifndef ROMA_TAIL_H
#define ROMA_TAIL_H

#include "roma/sizes.h"
#include "roma/split.h"

typedef struct {
    Blend blend;
    bool rescaled; /* the anchors' spread is not the set's */
    bool beyond;
} Anchors;

/* Adds the anchors to `nulls` if they are new. `own` is the set's blend of plain nulls. */
Anchors tail_anchors(const Sizes *sizes, size_t size, Weighting weighting, Blend own,
                     Statistic statistic, Nulls *nulls);

typedef struct {
    double p;
    bool is_bound; /* the true p may be much smaller */
} PValue;

/* The nulls are sorted. Without a splitter, only the levels that the anchors have are used. A min_p
 * of 0 asks for the plain draws alone, and then `anchors` is not read. */
PValue tail_p_value(Blend own, const Anchors *anchors, Statistic statistic, double observed,
                    double min_p, Splitter *splitter);

#endif
