/* Single cells' counts to logs: ln(1 + count / the cell's total x a common total). Zeros stay
 * zeros. This is Seurat's LogNormalize, and Scanpy's normalize_total and log1p. */
#ifndef IMPORT_LOGNORM_H
#define IMPORT_LOGNORM_H

#include "io/sparse.h"

typedef struct {
    size_t min_genes; /* that a cell has counts of */
    size_t min_cells; /* among those kept, in which a gene has counts */
    double max_mito;  /* the percentage of a cell's counts in genes named MT-... */
} CellRules;

typedef struct {
    size_t few_genes, much_mito, empty; /* cells; the last have no count in the genes kept */
    size_t genes;
} CellsDropped;

bool lognorm_is_mitochondrial(Text gene);

/* Filters the cells, and then the genes. Only the rows marked in `genes` count, and it is updated.
 */
CellsDropped lognorm_filter(Sparse *counts, bool *genes, CellRules rules);

/* In place. Returns each cell's total, for the caller to free. */
double *lognorm_apply(Sparse *counts, double common_total);

#endif
