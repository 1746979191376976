/* Estimates of a matrix's missing cells, from a low-rank model of the observed ones. */
#ifndef STATS_IMPUTE_H
#define STATS_IMPUTE_H

#include <stddef.h>
#include <stdint.h>

#define IMPUTE_AUTO SIZE_MAX

typedef enum { GAPS_AUTO, GAPS_RANDOM, GAPS_LOW } GapCause;

typedef struct {
    const double *values; /* row by row; NaN where missing; no row is all NaN */
    size_t rows, columns;
    size_t rank;                            /* or IMPUTE_AUTO */
    const uint64_t *row_keys, *column_keys; /* hashes of the names, which pick the held-out cells */
    uint64_t seed;
    GapCause cause;
} ImputeJob;

typedef struct {
    double *fills; /* one per missing cell, in the matrix's order, for the caller to free */
    size_t rank;   /* lower than was asked if the matrix has no room for that many components */
    double holdout_error; /* root mean square; NaN if no cell was held out */
    bool settled;
    bool is_low;   /* the gaps were taken to go with low values */
    size_t absent; /* as from dropout_lower_fills() */
} Imputed;

/* A row whose observed cells do not vary is filled with the lowest of them. */
Imputed impute_matrix(const ImputeJob *job);

#endif
