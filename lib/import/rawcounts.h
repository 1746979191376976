/* What a matrix of raw counts must be before it is normalised. */
#ifndef IMPORT_RAWCOUNTS_H
#define IMPORT_RAWCOUNTS_H

#include "io/sparse.h"

/* These fail on values that are negative, absurdly large, centred, or that look like logs. */
void rawcounts_require(const Matrix *matrix);
void rawcounts_require_sparse(const Sparse *sparse);

/* htseq-count and STAR list the reads that belong to no gene as if they were genes. Returns which
 * ids are genes, for the caller to free. */
bool *rawcounts_find_genes(const Names *ids);

#endif
