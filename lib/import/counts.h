/* What the values of a matrix are before their logs are taken, and the logs of single cells. */
#ifndef IMPORT_COUNTS_H
#define IMPORT_COUNTS_H

#include "io/matrix.h"

typedef enum {
    VALUES_COUNTS,
    VALUES_CELLS,       /* counts of single cells, or anything sparse */
    VALUES_ABUNDANCES,  /* TPM or FPKM, in which a zero is a measurement */
    VALUES_INTENSITIES, /* in which a zero is a missing value */
} ValueKind;

/* Fails on values that look like logs. */
ValueKind counts_classify(const Matrix *matrix);

/* Fails on a value that is missing, negative or absurdly large. */
void counts_require(const Matrix *matrix);

/* Each sample's sum of positive values, for the caller to free. */
double *counts_totals(const Matrix *matrix);

/* What to add to a dense matrix before logs: 1, unless the unit is far smaller than TPM, or
 * background subtraction has left negative values, whose median size is then the noise. Fails on
 * centred values. */
double counts_usual_prior(const Matrix *matrix);

/* htseq-count and STAR list the reads that belong to no gene as if they were genes. Returns which
 * rows are genes, for the caller to free. */
bool *counts_find_genes(const Matrix *matrix);

/* Single cells' counts to logs: ln(1 + count / the cell's total x a common total). Zeros stay
 * zeros. This is Seurat's LogNormalize, and Scanpy's normalize_total and log1p. */

typedef struct {
    size_t min_genes; /* that a cell has counts of */
    size_t min_cells; /* among those kept, in which a gene has counts */
    double max_mito;  /* the percentage of a cell's counts in genes named MT-... */
} CellRules;

typedef struct {
    size_t few_genes, much_mito, empty; /* cells; the last have no count in the genes kept */
    size_t genes;
} CellsDropped;

bool counts_is_mitochondrial(Text gene);

/* Filters the cells, and then the genes. Only the rows marked in `genes` count, and it is updated.
 */
CellsDropped counts_filter_cells(Matrix *counts, bool *genes, CellRules rules);

/* In place. Returns each cell's total, for the caller to free. */
double *counts_log1p(Matrix *counts, double common_total);

#endif
