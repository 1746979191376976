/* One matrix from a file or folder for each sample. */
#ifndef IMPORT_JOIN_H
#define IMPORT_JOIN_H

#include "import/assay.h"

/* Gives an assay that is not finished, and whose values are not text. */
typedef Assay AssayReader(const char *path, void *context);

/* Reads each path in turn, and joins them by id, in the first one's order. A single column is
 * named after its file or folder; cells get that name before their own, and as the label `sample`.
 * Fails if the ids differ. One path of many columns is returned as it is. */
Assay join_assays(char *const *paths, size_t count, AssayReader *read, void *context);

#endif
