/* Sequencing depth: the low-count filter, scale factors and logs for a matrix of counts, which is
 * stored row by row. No count is negative or missing. */
#ifndef STATS_DEPTH_H
#define STATS_DEPTH_H

#include <stddef.h>

typedef struct {
    double *values;
    size_t rows, columns;
} Counts;

/* These give one number per column, for the caller to free. */
double *depth_totals(Counts counts);

/* The trimmed mean of M-values (Robinson and Oshlack 2010), with a geometric mean of 1. A column's
 * depth is its factor times its total. Every total must be above 0. */
double *depth_tmm_factors(Counts counts, const double *totals);

/* The median of ratios (Anders and Huber 2010); nullptr if every row holds a zero. */
double *depth_ratio_factors(Counts counts);

/* For each row, whether it has `min_count` at the median depth in as many samples as a group has,
 * and 1.5 times that in all (Chen, Lun and Smyth 2016). For the caller to free. */
bool *depth_filter(Counts counts, const double *totals, double min_count, size_t group_size);

/* Log2 counts per million, in place. The prior count is scaled to each column's depth. */
void depth_log_cpm(Counts counts, const double *depths, double prior);

/* log2(count / factor + prior), in place. */
void depth_log_scaled(Counts counts, const double *factors, double prior);

#endif
