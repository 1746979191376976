/* The largest eigenvalue of a scatter matrix with each row left out in turn, without refitting. */
#ifndef ROMA_SECULAR_H
#define ROMA_SECULAR_H

#include "roma/lanczos.h"

#define secular_solve IN_PRECISION(secular_solve)

/* The part of each row along each eigenvector of a diagonalised Lanczos basis, squared, as shares
 * of the trace. What lies outside the basis is taken to share one eigenvalue, at most the second.
 */
typedef struct {
    const Real *squares; /* a padded row of `count` for each eigenvector */
    const Real *rest, *rest_value;
    size_t count;
} RowParts;

/* How far the largest eigenvalue falls without each row. */
void secular_solve(const Lanczos *lanczos, const RowParts *parts, Real *falls);

#endif
