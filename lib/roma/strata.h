/* Genes in strata by variance and mean, so that random genes can be like a set's own.
 * Model tokens hold counts of these strata, so their rule must never change. */
#ifndef ROMA_STRATA_H
#define ROMA_STRATA_H

#include "roma/pool.h"

typedef enum { MATCH_NONE, MATCH_MEAN, MATCH_VARIANCE, MATCH_BOTH } MatchRule;

/* Up to 20 by variance, each cut in up to 5 by mean; and then up to 20 by mean alone. */
enum { STRATA_BINS = 20, STRATA_CUTS = 5, STRATA_JOINT = STRATA_BINS * STRATA_CUTS };
enum { STRATA_LISTED = STRATA_JOINT + STRATA_BINS };

typedef struct {
    uint8_t *joint, *by_mean; /* by row */
    bool centred; /* the means were lost, and the correlation with the global centre stands in */
} Strata;

Strata strata_new(const Pool *pool);
void strata_free(Strata *strata);

/* Below STRATA_JOINT. */
size_t strata_of_row(const Strata *strata, MatchRule match, size_t row);

/* Adds how many of a set's members each stratum has. A letter steps on by as many strata as its
 * place in the alphabet, to one with a single member or with the number that follows. */
void strata_add_counts(Buffer *out, const Strata *strata, const GeneSet *set);

/* Reads that into the stratum of each of `size` members, in rising order. False if it is not the
 * counts of so many. */
bool strata_parse_counts(Text counts, MatchRule match, size_t size, uint8_t *members);

#endif
