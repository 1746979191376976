#include "stats/implicit.h"

#include "base/memory.h"

#include <string.h>

void implicit_combine(const Implicit *matrix, const uint32_t *rows, const double *factors,
                      size_t count, double *sum)
{
    double *means = NEW(double, matrix->batch_count), total = 0;
    memset(sum, 0, matrix->columns * sizeof *sum);
    for (size_t i = 0; i < count; i++) {
        double factor = factors ? factors[i] : 1;
        if (factor == 0)
            continue;
        for (size_t at = matrix->starts[rows[i]]; at < matrix->starts[rows[i] + 1]; at++)
            sum[matrix->indexes[at]] += factor * matrix->values[at];
        for (size_t b = 0; b < matrix->batch_count; b++)
            means[b] += factor * implicit_means(matrix, rows[i])[b];
        total += factor;
    }
    for (size_t j = 0; j < matrix->columns; j++)
        sum[j] -= means[implicit_batch(matrix, j)] + total * matrix->center[j];
    free(means);
}

void implicit_multiply(const Implicit *matrix, const uint32_t *rows, size_t count,
                       const double *vector, double *products)
{
    double *batch_sums = NEW(double, matrix->batch_count), along_center = 0;
    for (size_t j = 0; j < matrix->columns; j++) {
        batch_sums[implicit_batch(matrix, j)] += vector[j];
        along_center += matrix->center[j] * vector[j];
    }
#pragma omp parallel for schedule(dynamic, 64) if (!rows)
    for (size_t k = 0; k < count; k++) {
        size_t i = rows ? rows[k] : k;
        double product = -along_center;
        for (size_t at = matrix->starts[i]; at < matrix->starts[i + 1]; at++)
            product += matrix->values[at] * vector[matrix->indexes[at]];
        for (size_t b = 0; b < matrix->batch_count; b++)
            product -= implicit_means(matrix, i)[b] * batch_sums[b];
        products[k] = product;
    }
    free(batch_sums);
}
