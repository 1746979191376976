/* A file of its own, as GSL's headers clash with CBLAS's. */
#ifndef STATS_AXES_H
#define STATS_AXES_H

#include <stddef.h>

/* The eigenvalues of a small symmetric matrix, which is destroyed, largest first; and its
 * eigenvectors as columns. */
void axes_find(double *matrix, size_t size, double *values, double *vectors);

#endif
