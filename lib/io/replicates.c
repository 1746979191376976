#include "io/replicates.h"

#include "base/limits.h"

#include <math.h>

/* Returns whether none is missing. */
static bool gather(const Replicates *replicates, size_t row, size_t count, double *values)
{
    const double *all = matrix_expand(replicates->matrix, row);
    bool complete = true;
    for (size_t i = 0; i < count; i++)
        complete &= !isnan(values[i] = all[replicates->columns[i]]);
    return complete;
}

static void pool_rows(Replicates *replicates, const LinearModel *pooling)
{
    size_t rows = replicates->matrix->rows, count = replicates->count;
    memory_require((double)rows * (double)count * sizeof(double), "the replicates' means");
    replicates->pooled = NEW(double, (rows * count));
#pragma omp parallel
    {
        Basis complete = linear_new_basis(pooling), partial = linear_new_basis(pooling);
        double *values = NEW(double, pooling->count);
#pragma omp for
        for (size_t row = 0; row < rows; row++) {
            Basis *basis = gather(replicates, row, pooling->count, values) ? &complete : &partial;
            if (basis == &partial)
                linear_adapt_basis(basis, values);
            linear_adjusted_means(basis, values);
            memcpy(replicates->pooled + row * count, basis->means, count * sizeof(double));
        }
        free(values);
        linear_free_basis(&complete);
        linear_free_basis(&partial);
    }
}

Replicates replicates_of(const Experiment *experiment, const Matrix *matrix)
{
    const Names *samples = &experiment->samples;
    Replicates replicates = {matrix, experiment->pooling.levels, NEW(size_t, samples->count)};
    for (size_t i = 0; i < samples->count; i++)
        if ((replicates.columns[i] = names_find(&matrix->samples, samples->texts[i])) == NOT_FOUND)
            fail("%s: it has no sample '%s'; give a table of the same samples as the matrix",
                 matrix->file, names_at(samples, i));
    if (replicates.count < samples->count)
        pool_rows(&replicates, &experiment->pooling);
    return replicates;
}

void replicates_free(Replicates *replicates)
{
    free(replicates->columns);
    free(replicates->pooled);
}

static void fetch_row(const void *source, size_t row, double *values)
{
    const Replicates *replicates = source;
    size_t count = replicates->count;
    if (replicates->pooled)
        memcpy(values, replicates->pooled + row * count, count * sizeof *values);
    else
        gather(replicates, row, count, values);
}

RowSource replicates_rows(const Replicates *replicates)
{
    return (RowSource){replicates->matrix->rows, fetch_row, replicates};
}

Comparison replicates_compare(const Replicates *replicates, const Design *design,
                              CompareOptions options)
{
    const Matrix *matrix = replicates->matrix;
    RowSource rows = replicates_rows(replicates);
    Comparison comparison = compare_rows(design, &rows, options);
    if (comparison.unsafe_row != NOT_FOUND)
        fail("%s: row '%.*s' is beyond 1e100 or below 1e-100 in size; rescale it, or take logs",
             matrix->file, TEXT_SHOWN(matrix->row_ids[comparison.unsafe_row]));
    return comparison;
}
