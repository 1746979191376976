/* A table of numbers whose first column holds ids: genes by samples, or sets by samples. */
#ifndef IO_MATRIX_H
#define IO_MATRIX_H

#include "base/names.h"
#include "base/output.h"
#include "io/layout.h"

typedef struct {
    const char *file;
    char *corner; /* the name of the id column */
    Names samples;
    Names ids;      /* one per row; fewer, if repeats were allowed or the rows came in blocks */
    Text *row_ids;  /* one per row, terminated */
    double *values; /* row by row; NaN where missing */
    size_t rows, columns;
} Matrix;

/* Infinities are always refused. */
enum { MATRIX_COMPLETE = 0, MATRIX_MAY_MISS = 1, MATRIX_MAY_REPEAT = 2 };

/* The second reads an input from its start, and closes it. Both refuse the sparse form. */
Matrix matrix_read(const char *path, unsigned allowed);
Matrix matrix_read_from(Input *input, unsigned allowed);
void matrix_free(Matrix *matrix);

static inline double *matrix_row(const Matrix *matrix, size_t row)
{
    return matrix->values + row * matrix->columns;
}

/* Reading in steps, from an input that stands before the header. The reader closes it. */
typedef struct MatrixReader MatrixReader;
MatrixReader *matrix_open(Input *input, unsigned allowed, Matrix *matrix);
void matrix_close(MatrixReader *reader);

/* Appends all the rows that are left. */
void matrix_read_rest(MatrixReader *reader);

/* Replaces the rows by the next block, in bounded memory: only the first 100,000 ids are remembered
 * to catch repeats. False at the end. */
bool matrix_read_block(MatrixReader *reader);

/* Fails unless there are at least `fewest` samples, which `purpose` needs. */
void matrix_require_samples(const Matrix *matrix, size_t fewest, const char *purpose);

void matrix_write_header(const char *corner, const Names *samples, Output *output);
void matrix_write_rows(const Matrix *matrix, int digits, Output *output);
void matrix_write(const Matrix *matrix, int digits, Output *output);

#endif
