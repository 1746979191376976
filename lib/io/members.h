/* The members of one set, as a GMT file writes them. */
#ifndef IO_MEMBERS_H
#define IO_MEMBERS_H

#include "io/collection.h"

/* One per thread. Start from zeroes and either a universe or names to add to. */
typedef struct {
    alignas(64) const Universe *universe;
    Names *own_genes;
    Arena arena; /* holds what the sets point to */
    uint32_t *genes;
    /* By gene number + 1: `first` plus its place in this set, or less if it has none. */
    uint64_t *position_of, first;
    Weight *weights;
    size_t capacity, gene_capacity;
} MemberParser;

typedef struct {
    size_t listed, found;
    const char *missed; /* one of the members that were not found, or nullptr */
    const char *date;   /* one of those that is written like a date, or nullptr */
    const char *fault;  /* what is wrong with `cell`, the member at `index` from 0; or nullptr */
    const char *cell;
    size_t index;
} MemberReport;

/* Fills in the set's size, genes and weights from tab-separated cells. */
MemberReport members_parse(MemberParser *parser, Text cells, GeneSet *set);

/* The same in steps, of which the first starts a set. members_add() is false if the gene is there
 * with another written weight. */
void members_reserve(MemberParser *parser, size_t count);
bool members_add(MemberParser *parser, size_t gene, Weight weight, size_t *size);
void members_keep(MemberParser *parser, size_t size, bool weighted, GeneSet *set);

/* Frees all but the arena. */
void members_free(MemberParser *parser);

#endif
