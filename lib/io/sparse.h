/* A matrix that is mostly zeros, as text that awk and grep can read. Cells are separated by tabs:
 *
 *     sparse:gene    cell_a  cell_b  cell_c
 *     sparse:center  day1    day1    day2      (optional)
 *     MYOG           1:2.5   3:1
 *
 * A row lists its values that are not zero as column:value, with columns rising from 1. The
 * optional line says that each row stands for itself less its mean over the columns of the same
 * label. */
#ifndef IO_SPARSE_H
#define IO_SPARSE_H

#include "io/matrix.h"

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

/* Reading in steps: each block replaces the rows, and comes with its lines; none at the end. */
Sparse sparse_read_header(Input *input);
Lines sparse_read_block(Sparse *sparse, Input *input, unsigned allowed);

/* Fails unless so many more entries fit in memory, saying that `job` on `file` needs them. */
void sparse_require(const char *file, double entries, const char *job);

/* Such a value is written with all its digits. */
static inline bool sparse_is_count(double value)
{
    return value >= 0 && value < 1e15 && value == (double)(int64_t)value;
}

/* A row's mean in each batch. `sizes` is from sparse_batch_sizes(), which the caller frees; without
 * centring, all columns are one batch. */
size_t sparse_batch_count(const Sparse *sparse);
double *sparse_batch_sizes(const Sparse *sparse);
void sparse_batch_means(const Sparse *sparse, const double *sizes, size_t row, double *means);

/* The header is all that the first needs, so rows may be made as they are written. */
void sparse_write_header(const Sparse *sparse, Output *output);
void sparse_add_entry(Buffer *out, size_t column, double value, int digits);
void sparse_write(const Sparse *sparse, int digits, Output *output);

/* The rest is in sparse_reshape.c. */

/* The sum of a row's entries, before any centring. */
double sparse_row_total(const Sparse *sparse, size_t row);

/* Keeps the marked rows and columns of a matrix that is not centred. NULL keeps all. `ids` is
 * left as it was, so only `row_ids` then follows the rows. */
void sparse_keep(Sparse *sparse, const bool *rows, const bool *columns);

/* Writes a row out in full, centred if the matrix is. Threads may call it at once. */
void sparse_expand(const Sparse *sparse, size_t row, double *values);

/* As an ordinary matrix, one row at a time. */
void sparse_write_dense(const Sparse *sparse, int digits, Output *output);

/* How many digits keep every value as it was read: from short text, as a float, or as a double. */
int sparse_exact_digits(const Sparse *sparse);

#endif
