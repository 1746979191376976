/* A matrix's rows by an experiment's replicates: its samples, or the means of their cells. */
#ifndef IO_REPLICATES_H
#define IO_REPLICATES_H

#include "io/experiment.h"

typedef struct {
    const Matrix *matrix;
    size_t count;
    size_t *columns; /* by sample that takes part */
    double *pooled;  /* rows x count, if any replicate has several samples */
} Replicates;

/* The matrix may be another than the experiment was planned on, if it has those samples. */
Replicates replicates_of(const Experiment *experiment, const Matrix *matrix);
void replicates_free(Replicates *replicates);

RowSource replicates_rows(const Replicates *replicates);

/* As compare_rows(), but it fails on a row of absurd size. */
Comparison replicates_compare(const Replicates *replicates, const Design *design,
                              CompareOptions options);

#endif
