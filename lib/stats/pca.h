/* Principal components of a few samples, from their Gram matrix. */
#ifndef STATS_PCA_H
#define STATS_PCA_H

#include <stddef.h>

/* Adds the products of the columns of `count` rows to the lower triangle of a Gram matrix. */
void pca_add_rows(double *gram, size_t samples, const double *rows, size_t count);

/* The samples' scores on the first two components, and each one's share of the variance. */
void pca_scores(const double *gram, size_t samples, double *scores[2], double shares[2]);

#endif
