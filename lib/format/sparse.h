/* A matrix that is mostly zeros, as text that awk and grep can read. Cells are separated by tabs:
 *
 *     sparse:gene    cell_a  cell_b  cell_c
 *     sparse:center  day1    day1    day2      (optional)
 *     MYOG           1:2.5   3:1
 *
 * A row lists its values that are not zero as column:value, with columns rising from 1. The
 * optional line says that each row stands for itself less its mean over the columns of the same
 * label. */
#ifndef FORMAT_SPARSE_H
#define FORMAT_SPARSE_H

#include "format/matrix.h"

typedef struct {
    const char *file;
    char *corner; /* the name of the id column, without "sparse:" */
    Names samples;
    Names ids;     /* one per row; fewer, if repeats were allowed */
    Text *row_ids; /* one per row, terminated */
    size_t rows, columns;

    /* Row i has the entries from starts[i] to starts[i + 1] - 1. Columns count from 0. */
    size_t *starts;
    uint32_t *indexes;
    double *values; /* finite */

    /* The implicit centring: each column's number in `batch_names`, or NULL for none. */
    uint32_t *batches;
    Names batch_names;
} Sparse;

/* Whether an input that has not been read yet holds this form. */
bool sparse_is_next(Input *input);

/* Reads all of the input and closes it. `allowed` is MATRIX_COMPLETE or MATRIX_MAY_REPEAT. */
Sparse sparse_read(Input *input, unsigned allowed);
void sparse_free(Sparse *sparse);

/* A row's mean in each batch. `sizes` is from sparse_batch_sizes(), which the caller frees; without
 * centring, all columns are one batch. */
size_t sparse_batch_count(const Sparse *sparse);
double *sparse_batch_sizes(const Sparse *sparse);
void sparse_batch_means(const Sparse *sparse, const double *sizes, size_t row, double *means);

/* The header is all that the first needs, so rows may be made as they are written. */
void sparse_write_header(const Sparse *sparse, Output *output);
void sparse_add_entry(Buffer *out, size_t column, double value, int digits);
void sparse_write(const Sparse *sparse, int digits, Output *output);

#endif
