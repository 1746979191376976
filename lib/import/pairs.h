/* Gene sets from a long table: a row for each set and gene, with or without a weight;
 * and from pairs of sets. */
#ifndef IMPORT_PAIRS_H
#define IMPORT_PAIRS_H

#include "import/builder.h"
#include "io/collection.h"

/* `columns` is "SET,GENE" or "SET,GENE,WEIGHT", or nullptr to go by the usual names. Adds to
 * `summary` what was read. */
Collection pairs_read(const char *path, const char *columns, WeightRule rule, Buffer *summary);

/* Signed sets: NAME_UP and NAME_DN become NAME, in the place of its first half; other sets stay as
 * they are. Adds to `summary` what was merged. */
Collection pairs_merge_up_down(const Collection *sets, Buffer *summary);

#endif
