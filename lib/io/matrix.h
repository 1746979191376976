/* A table of numbers whose first column holds ids: genes by samples, or sets by samples.
 *
 * One that is mostly zeros has a sparse form, as text that awk and grep can read:
 *
 *     sparse:gene    cell_a  cell_b  cell_c
 *     sparse:center  day1    day1    day2      (optional)
 *     MYOG           1:2.5   3:1
 *
 * A row lists its values that are not zero as column:value, with columns rising from 1. The
 * optional line says that each row stands for itself less its mean over the columns of the same
 * label. */
#ifndef IO_MATRIX_H
#define IO_MATRIX_H

#include "base/names.h"
#include "base/output.h"
#include "io/guess.h"
#include "stats/sparse.h"

#define SPARSE_CENTER_MARK SPARSE_MARK "center\t"

typedef struct {
    const char *file;
    char *corner; /* the name of the id column */
    Names samples;
    Names ids;     /* one per row; fewer, if repeats were allowed or rows were left out */
    Text *row_ids; /* one per row, terminated */
    size_t rows, columns;
    double *values; /* row by row, with NaN where missing; or nullptr, and then */

    Sparse *sparse; /* the entries, with columns rising in each row */
    uint32_t
        *batches; /* the implicit centring: each column's number in `batch_names`; or nullptr */
    Names batch_names;
    double *expanded; /* a row for each thread */

    /* With MATRIX_AS_TEXT, in place of `values`: each row's values as written, after tabs. */
    Text *texts;
    Arena arena;
} Matrix;

void matrix_free(Matrix *matrix);

static inline bool matrix_is_sparse(const Matrix *matrix)
{
    return matrix->sparse;
}

/* A row of a dense matrix. */
static inline double *matrix_row(const Matrix *matrix, size_t row)
{
    return matrix->values + row * matrix->columns;
}

/* A row of either form, centred if the matrix is. Valid until the same thread next asks. */
const double *matrix_expand(const Matrix *matrix, size_t row);

/* The values that a row holds, before any implicit centring: its entries, or all of a dense row,
 * which has no indexes. Valid until the same thread next asks. */
static inline SparseRun matrix_held(const Matrix *matrix, size_t row)
{
    return matrix->sparse ? sparse_row(matrix->sparse, row)
                          : (SparseRun){matrix->columns, nullptr, matrix_row(matrix, row)};
}

static inline size_t matrix_column_at(SparseRun held, size_t at)
{
    return held.indexes ? held.indexes[at] : at;
}

/* How many values all the rows hold. */
size_t matrix_held_count(const Matrix *matrix);

/* The sum of a row, before any implicit centring. */
double matrix_row_total(const Matrix *matrix, size_t row);

/* Keeps the marked rows and columns of a matrix that is not implicitly centred. nullptr keeps all.
 */
void matrix_keep(Matrix *matrix, const bool *rows, const bool *columns);

/* Turns a dense matrix without missing values, or one without values yet, into a sparse one. */
void matrix_make_sparse(Matrix *matrix);

/* Stores a whole row of values as a row of a sparse matrix. */
void matrix_store_nonzero(Matrix *matrix, size_t row, const double *values);

/* The number of columns in each batch, for the caller to free. Without centring, there is one. */
size_t matrix_batch_count(const Matrix *matrix);
double *matrix_batch_sizes(const Matrix *matrix);

/* Fails unless there are at least `fewest` samples, which `purpose` needs. */
void matrix_require_samples(const Matrix *matrix, size_t fewest, const char *purpose);

/* Fails unless so many more bytes fit in memory, saying that `job` on `file` needs them. */
void matrix_require_bytes(const char *file, double bytes, const char *job);

/* Such a value is written with all its digits in the sparse form. */
static inline bool matrix_is_count(double value)
{
    return value >= 0 && value < 1e15 && value == (double)(int64_t)value;
}

/* How many digits keep every value as it was read: from short text, as a float, or as a double. */
int matrix_exact_digits(const Matrix *matrix);

/* In its own form, or as a table whatever its form. */
void matrix_write(const Matrix *matrix, int digits, Output *output);
void matrix_write_dense(const Matrix *matrix, int digits, Output *output);

/* In steps, so that rows may be made as they are written. */
void matrix_write_header(const Matrix *matrix, Output *output);
void matrix_write_rows(const Matrix *matrix, int digits, Output *output);
void matrix_add_entry(Buffer *out, size_t column, double value, int digits);

/* The rest is in matrix_read.c. Infinities are refused, unless the values stay text. */
enum {
    MATRIX_COMPLETE = 0,
    MATRIX_MAY_MISS = 1,
    MATRIX_MAY_REPEAT = 2,
    MATRIX_MAY_BE_SPARSE = 4,
    MATRIX_AS_SPARSE = 8, /* even if it is a table */
    MATRIX_AS_TEXT = 16,
    MATRIX_UNINDEXED = 32, /* leaves `ids` empty, which halves the time for one column */
};

/* The second reads an input from its start, and closes it. Annotation columns are left out. */
Matrix matrix_read(const char *path, unsigned flags);
Matrix matrix_read_from(Input *input, unsigned flags);

/* Adds the ids in the first column of any table or sparse matrix to `ids`, and the header's names
 * to `columns`. A plain list needs no header. */
void matrix_read_ids(const char *path, Names *ids, Names *columns);

/* Reading in steps. The first stands before the header; the second after it, and takes over the
 * layout and the roles. matrix_close() closes the input. */
typedef struct MatrixReader MatrixReader;
MatrixReader *matrix_open(Input *input, unsigned flags, Matrix *matrix);
MatrixReader *matrix_open_table(Input *input, Layout layout, ColumnRole *roles, unsigned flags,
                                Matrix *matrix);
const Layout *matrix_layout(const MatrixReader *reader);
void matrix_close(MatrixReader *reader);

/* Appends the rows in at most `most` lines of the next block, and returns those; none at the end.
 */
Lines matrix_append_block(MatrixReader *reader, size_t most);

/* Replaces the rows by the next block, in bounded memory: only the first 100,000 ids are remembered
 * to catch repeats. */
Lines matrix_next_block(MatrixReader *reader);

#endif
