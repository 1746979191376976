/* The loops over a rule's nodes that both precisions share: see stats/real.h. */
#ifndef MDGSA_MOMENTS_H
#define MDGSA_MOMENTS_H

#include "mdgsa/model.h"
#include "stats/kernels.h"

/* Nodes at a time, so that their working arrays stay in the first cache. */
enum { BLOCK = 256 };

typedef struct {
    alignas(VECTOR_BYTES) Real at[BLOCK];
} NodeBlock;

INLINED Rows moments_columns(const Real *columns, size_t nodes, size_t size, size_t from)
{
    return (Rows){columns + from, size, size_min(BLOCK, nodes - from), nodes};
}

/* The first column is all ones. */
INLINED void moments_predict(Rows columns, const Real *coefficients, Real *logits)
{
    for (size_t i = 0; i < columns.length; i += LANES)
        VECTOR_AT(logits + i) = (Vector){} + coefficients[0];
    columns.values += columns.stride;
    columns.count--;
    kernel_combine(columns, 1, coefficients + 1, logits);
}

/* Sums of the columns, each weighted by the product of two arrays. */
typedef struct {
    const Real *first, *second;
    size_t columns;
    double *sums;
} Moments;

/* Two at once and four columns at a time, which gives the adders eight separate chains. */
INLINED void moments_add_two(Rows columns, Moments a, Moments b)
{
    for (size_t from = 0; from < a.columns; from += ROW_BLOCK) {
        const Real *block = columns.values + from * columns.stride;
        Vector a_sums[ROW_BLOCK] = {}, b_sums[ROW_BLOCK] = {};
        for (size_t i = 0; i < columns.length; i += LANES) {
            Vector a_weight = VECTOR_AT(a.first + i) * VECTOR_AT(a.second + i);
            Vector b_weight = VECTOR_AT(b.first + i) * VECTOR_AT(b.second + i);
            for (size_t k = 0; k < ROW_BLOCK; k++) {
                Vector column = VECTOR_AT(block + k * columns.stride + i);
                a_sums[k] += a_weight * column;
                b_sums[k] += b_weight * column;
            }
        }
        for (size_t k = 0; k < ROW_BLOCK; k++) {
            if (from + k < a.columns)
                a.sums[from + k] += kernel_total(&a_sums[k]);
            if (from + k < b.columns)
                b.sums[from + k] += kernel_total(&b_sums[k]);
        }
    }
}

INLINED Moments moments_of_row(Rows columns, const Real *slopes, size_t t, LogPartition *partition)
{
    return (Moments){slopes, columns.values + t * columns.stride, t + 1,
                     partition->hessian + t * columns.count};
}

/* Adds the gradient and the Hessian, from the nodes' weighted probabilities and slopes. */
INLINED void moments_add(Rows columns, const Real *probabilities, const Real *slopes,
                         LogPartition *partition)
{
    size_t rows = columns.count;
    moments_add_two(columns, (Moments){columns.values, probabilities, rows, partition->gradient},
                    moments_of_row(columns, slopes, rows - 1, partition));
    for (rows--; rows > 1; rows -= 2)
        moments_add_two(columns, moments_of_row(columns, slopes, rows - 1, partition),
                        moments_of_row(columns, slopes, rows - 2, partition));
    if (rows)
        partition->hessian[0] += kernel_dot(slopes, columns.values, columns.length);
}

#endif
