/* The eigenvectors of a small symmetric matrix. Kept apart, as GSL's headers clash with CBLAS's. */
#ifndef STATS_AXES_H
#define STATS_AXES_H

#include <stddef.h>

/* Writes them as columns, by falling eigenvalue. Destroys `matrix`. */
void axes_find(double *matrix, size_t size, double *vectors);

#endif
