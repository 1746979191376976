/* A matrix seen as its varying rows, centred and brought to unit scale, with a list of the cells
 * that a fit may not use. The values themselves are neither copied nor changed. */
#ifndef STATS_GAPS_H
#define STATS_GAPS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const double *values;
    size_t rows, columns;
    double *centers;    /* of each row: its observed mean, or its value if it does not vary */
    double scale;       /* a power of two */
    size_t *varying;    /* the rows that vary; the others have no part in the fit */
    size_t count;       /* of those */
    size_t *starts;     /* varying row i has gaps starts[i] to starts[i + 1] - 1 */
    uint32_t *at;       /* each gap's column */
    double *fills;      /* each gap's present estimate, centred and scaled */
    size_t most_in_row; /* the largest number of gaps in one row */
} Gaps;

/* Which observed cells to treat as gaps too. It goes by keys, so the rows' order has no effect. */
typedef struct {
    const uint64_t *row_keys, *column_keys;
    double share;
    uint64_t seed;
} Holdout;

/* Every row must have an observed cell. Call gaps_list() next. */
Gaps gaps_new(const double *values, size_t rows, size_t columns);
void gaps_free(Gaps *gaps);

/* Lists the missing and the held-out cells afresh, each filled with its row's centre. */
void gaps_list(Gaps *gaps, Holdout holdout);

/* Writes varying row i, centred and scaled, with its fills. */
void gaps_load_row(const Gaps *gaps, size_t i, double *out);

/* The root mean square error of the held-out cells' fills, as scaled; NaN if there are none. */
double gaps_holdout_error(const Gaps *gaps);

#endif
