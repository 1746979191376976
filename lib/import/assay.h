/* An experiment as its files give it: a matrix, its samples' labels and, for single cells, two
 * names for each gene. */
#ifndef IMPORT_ASSAY_H
#define IMPORT_ASSAY_H

#include "import/labels.h"
#include "io/matrix.h"

typedef enum { GENES_SYMBOLS, GENES_IDS } GeneNaming;

typedef struct {
    GeneNaming naming;
    const char *layer;     /* of h5ad, or a genome of old 10x HDF5; nullptr for the main matrix */
    const char *id_column; /* of h5ad's var, in place of `naming`; or nullptr */
    bool raw, wants_labels;
} AssayRequest;

typedef struct {
    Text id, name;
    size_t type;
} Feature;

typedef struct {
    Matrix matrix;
    Labels labels;
    Buffer source;      /* "a 10x folder", for the summary */
    Buffer notes;       /* each starts with "; " */
    bool is_one_sample; /* which has no name but its file's */
    bool is_table;      /* although it is held in the sparse form */
    const char *strand; /* of STAR's counts, or nullptr */
    Feature *features;  /* until it is finished */
    Names types;
    size_t capacity, repeated_cells;
    Arena arena;
} Assay;

/* A reader starts one, adds the features and cells, fills in the matrix, and keeps the genes. */
Assay assay_start(const char *file);

/* `type` is 10x's feature type, or empty. */
void assay_add_feature(Assay *assay, Text id, Text name, Text type);

/* A repeated name gets _ and its column's number. */
void assay_add_cell(Assay *assay, Text name);

/* Drops the features that are not gene expression. */
void assay_keep_genes(Assay *assay);

/* Names the rows, unless they have names. Of those that share a name, the
 * one with the largest total keeps it; each other gets _ and its id, or else its row's number. */
void assay_finish(Assay *assay);

/* Of a finished one. Fails on a missing value. */
void assay_make_sparse(Assay *assay);
void assay_free(Assay *assay);

#endif
