/* The three files of a 10x Genomics folder: matrix.mtx, features.tsv or genes.tsv, and
 * barcodes.tsv, each gzipped or not. */
#ifndef IMPORT_TENX_H
#define IMPORT_TENX_H

#include "base/options.h"
#include "import/assay.h"

/* Whether this is a folder, or a .mtx file. The fellows of PREFIXmatrix.mtx have its prefix.
 */
bool tenx_is_at(const char *path);

/* The three files are added to `paths`, which holds the run's outputs. */
Assay tenx_read(const char *path, GeneNaming naming, Paths *paths);

#endif
