/* Gene sets from a long table: a row for each set and gene, with or without a weight. */
#ifndef IMPORT_PAIRS_H
#define IMPORT_PAIRS_H

#include "import/builder.h"

/* `columns` is "SET,GENE" or "SET,GENE,WEIGHT", or NULL to go by the usual names. Adds to `summary`
 * what was read. */
Collection pairs_read(const char *path, const char *columns, WeightRule rule, Buffer *summary);

#endif
