/* A matrix and its samples' labels, out of GCT, GEO, featureCounts or an annotated table. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "import/assay.h"

/* Reads from the start of the input, and closes it. Unless the result is to be sparse, the values
 * are checked but stay text, so that no digit is lost. */
Assay import_table(Input *input, RoleRules rules, bool as_sparse);

#endif
