/* Rows under their new ids, with those that share one merged. */
#ifndef IMPORT_MERGE_H
#define IMPORT_MERGE_H

#include "import/renaming.h"
#include "io/matrix.h"
#include "io/table.h"

typedef enum { MERGE_REFUSE, MERGE_SUM, MERGE_MEAN, MERGE_MAX_MEAN, MERGE_FIRST } MergeRule;

typedef struct {
    MergeRule rule;
    int digits;         /* of a sum or mean */
    const Names *names; /* the new ids, as they first appear; a row is written for each */

    /* The rows of new id i are rows[starts[i]] to rows[starts[i + 1] - 1]. */
    size_t *starts, *rows;
    size_t merged; /* rows that go into others */
} Merge;

/* `id_of` gives each row's number among the renaming's ids, or NOT_FOUND to leave it out. */
Merge merge_plan(const Renaming *renaming, const size_t *id_of, size_t rows, MergeRule rule,
                 int digits);
void merge_free(Merge *merge);

/* On rows that the rule cannot merge, these fail before they write anything. */
void merge_write_table(const Merge *merge, const Table *table, size_t id_column, Output *output);
void merge_write_sparse(const Merge *merge, const Matrix *sparse, Output *output);

#endif
