/* Single-cell experiments in HDF5: AnnData's h5ad, and 10x Genomics' versions 2 and 3. */
#ifndef IMPORT_H5ASSAY_H
#define IMPORT_H5ASSAY_H

#include "import/assay.h"

/* Whether this is a regular file that starts as HDF5 does. Fails on one that was then gzipped. */
bool h5assay_is_at(const char *path);

/* Fails in a build without HDF5. */
Assay h5assay_read(const char *path, const AssayRequest *request);

#endif
