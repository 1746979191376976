/* The parts of impute.c: the gaps and their refilling (sweep.c), and dropout (dropout.c). */
#ifndef STATS_GAPS_H
#define STATS_GAPS_H

#include "stats/center.h"

#include <stddef.h>
#include <stdint.h>

/* A matrix seen as its varying rows, centred and brought to unit scale, with a list of the cells
 * that a fit may not use. The values themselves are neither copied nor changed. */

typedef struct {
    const double *values;
    size_t rows, columns;
    Extent *extents;    /* of each row */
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

typedef struct {
    const double *basis;   /* width x columns, orthonormal rows; the first is constant */
    const double *weights; /* the share, from 0 to 1, of each direction that the model keeps */
    size_t width;
    size_t used; /* the weights after this many are 0; if it is 0 itself, no fill moves */
} Directions;

/* Of the refilled matrix Z. */
typedef struct {
    double squares;                     /* the sum of squares about the rows' means */
    double change;                      /* the sum of squared changes of the fills */
    double most_in_row, most_in_column; /* the largest parts of that sum */
} SweepSums;

/* One pass over the rows: each is refitted to the present directions, and its gaps refilled. Also
 * writes basis Z'Z, width x columns, to `product`. The same bits for any number of threads. */
SweepSums sweep_rows(Gaps *gaps, Directions directions, double *product);

/* Gaps that go with low values, as below the detection limit of a mass spectrometer. */

/* `values` is stored row by row, with NaN where missing; no row is all NaN. */
typedef struct {
    const double *values;
    size_t rows, columns;
    const Extent *extents; /* of each row */
} GappyMatrix;

/* Whether the rows with low means have far more gaps than those with high ones. */
bool dropout_is_evident(GappyMatrix matrix);

/* Lowers the fills, one per gap in the matrix's order, that were made as if the gaps were random
 * and have an error of `sd`. Returns the number of gaps in which the row is probably absent. */
size_t dropout_lower_fills(GappyMatrix matrix, double sd, double *fills);

/* The maximum-likelihood share of the first of two classes, from each item's likelihood ratio. */
double dropout_mixing_weight(const double *ratios, size_t count);

#endif
