/* Builds a collection from memberships that come in any order. */
#ifndef IMPORT_BUILDER_H
#define IMPORT_BUILDER_H

#include "io/collection.h"

/* What becomes of a gene that is added to one set with different weights. */
typedef enum { WEIGHTS_REFUSE, WEIGHTS_FIRST, WEIGHTS_MEAN, WEIGHTS_SUM } WeightRule;

typedef struct {
    Collection collection;
    size_t set_capacity;
    struct Membership *memberships;
    size_t count, capacity;
    size_t repeated, cancelled; /* after builder_finish(): merged, and left out for a weight of 0 */
} SetBuilder;

SetBuilder builder_start(const char *file);

/* The number of the set or gene of that name, which is added if it is new. */
size_t builder_set(SetBuilder *builder, Text name, Text description);
size_t builder_gene(SetBuilder *builder, Text id);

/* A weight of NaN adds a bare member. */
void builder_add(SetBuilder *builder, size_t set, size_t gene, double weight);

/* Sets without a member are marked as dropped. `advice` ends the message of WEIGHTS_REFUSE. */
Collection builder_finish(SetBuilder *builder, WeightRule rule, const char *advice);

/* A member's weight as builder_add() takes it. */
double builder_weight_of(const GeneSet *set, size_t member);

/* Reads a table with a row for each `set` and `gene`, as pc1-score --genes writes. */
Collection builder_read_members(const char *path);

/* Makes one gene of those that differ only in letter case, in sets read without a universe. */
void builder_fold_case(Collection *collection);

#endif
