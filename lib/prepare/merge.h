/* A table's rows under their new ids, with those that share one merged. */
#ifndef PREPARE_MERGE_H
#define PREPARE_MERGE_H

#include "format/sparse.h"
#include "format/table.h"
#include "prepare/renaming.h"

typedef enum { MERGE_REFUSE, MERGE_SUM, MERGE_MEAN, MERGE_MAX_MEAN, MERGE_FIRST } MergeRule;

typedef struct {
    const Table *table;
    size_t id_column;
    const Names *names;
    size_t *order; /* the new ids, as they first appear */
    Text *rows;    /* by new id: a row of the table, or a merged one; both still hold an old id */
    size_t count, merged; /* rows out, and rows that were merged into others */
    Arena arena;
} MergedRows;

/* `id_of` gives each row's number among the renaming's ids, or NOT_FOUND to leave it out. */
MergedRows merge_rows(const Table *table, size_t id_column, const size_t *id_of,
                      const Renaming *renaming, MergeRule rule, int digits);
void merge_write(const MergedRows *merged, Output *output);
void merge_free(MergedRows *merged);

typedef struct {
    size_t count, merged;
} MergeCounts;

/* Merges and writes at once. The renaming is of the matrix's `ids`. */
MergeCounts merge_write_sparse(const Sparse *sparse, const Renaming *renaming, MergeRule rule,
                               int digits, Output *output);

#endif
