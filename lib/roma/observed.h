/* pc1-score's table, read back to be tested. */
#ifndef ROMA_OBSERVED_H
#define ROMA_OBSERVED_H

#include "io/table.h"
#include "roma/model.h"

typedef struct {
    Table table;
    size_t count;
    size_t *sizes;
    double *values[STATISTICS]; /* nullptr without that column; the shift is its absolute value */
    Tests tests;                /* the statistics that it has values of */
    Model *models;              /* by row */
    Model model;                /* what all the rows share */
    bool has_strata;            /* in every row */
    size_t set_column, model_column;
} Observed;

Observed observed_read(const char *path);
void observed_free(Observed *observed);

/* Fails unless the pool holds the data that were scored. */
void observed_check_pool(const Observed *observed, const Pool *pool);

/* A row's set in `collection`, which may be nullptr. Fails if the set is needed but not there, or
 * has other weights than were scored. */
const GeneSet *observed_find_set(const Observed *observed, size_t row, const Collection *collection,
                                 bool needed);

#endif
