/* How far the largest eigenvalue of a set's scatter falls without each of its rows. */
#ifndef STATS_SECULAR_H
#define STATS_SECULAR_H

#include "stats/batch.h"

#define secular_falls IN_PRECISION(secular_falls)

/* What is known of the rows' Gram matrix. The part of a row that lies outside the vectors is taken
 * to have one eigenvalue, its mean. */
typedef struct {
    BatchRows vectors; /* eigenvectors, the two leading first */
    const Batch *values;
    const Batch *diagonal; /* or nullptr, if the vectors span the range */
    const Batch *squares;  /* the diagonal of the matrix's square, or nullptr */
    bool centred;          /* the rows are less their mean, which moves too */
} Spectrum;

/* With `squares`, and no eigenvalue outside that is larger than the last, `errors` are the most by
 * which the falls are off. */
void secular_falls(const Spectrum *spectrum, Batch *falls, Batch *errors);

#endif
