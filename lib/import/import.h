/* A matrix and its samples' labels, out of GCT, GEO, featureCounts or an annotated table. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "import/assay.h"

/* Reads from the start of the input, and closes it. `flags` are as for matrix_read(). */
Assay import_table(Input *input, RoleRules rules, unsigned flags);

#endif
