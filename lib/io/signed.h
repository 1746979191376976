/* Gene sets as the competitive tests see them: members with signs, of which a few lead. */
#ifndef IO_SIGNED_H
#define IO_SIGNED_H

#include "io/collection.h"
#include "stats/noise.h"

/* One for each set, in the arena, without the genes that are `left_out`, which may be nullptr. */
SignedSet *signed_sets(KeptSets kept, const bool *left_out, Arena *arena);

enum { MOST_LEADING = 10 };

/* The members with the highest positive scores, highest first. Start from {}. */
typedef struct {
    uint32_t genes[MOST_LEADING];
    double scores[MOST_LEADING];
    size_t count;
} LeadingGenes;

void signed_offer_leader(LeadingGenes *leading, const Names *ids, uint32_t gene, double score);

/* Adds a tab and their ids, with commas between; or NA. */
void signed_add_leaders(Buffer *out, const LeadingGenes *leading, const Names *ids);

#endif
