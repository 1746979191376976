#include "io/matrix.h"

#include "base/limits.h"
#include "base/number.h"

#include <float.h>
#include <math.h>

/* Below this share of a batch's mean, a deviation from it is the rounding of that mean. */
static const double ROUNDING_NOISE = 1e-10;

void matrix_free(Matrix *matrix)
{
    free(matrix->corner);
    names_free(&matrix->samples);
    names_free(&matrix->ids);
    names_free(&matrix->batch_names);
    free(matrix->row_ids);
    free(matrix->values);
    free(matrix->starts);
    free(matrix->indexes);
    free(matrix->batches);
    free(matrix->expanded);
    free(matrix->texts);
    arena_free(&matrix->arena);
    *matrix = (Matrix){0};
}

size_t matrix_batch_count(const Matrix *matrix)
{
    return matrix->batches ? matrix->batch_names.count : 1;
}

double *matrix_batch_sizes(const Matrix *matrix)
{
    double *sizes = NEW(double, matrix_batch_count(matrix));
    for (size_t j = 0; j < matrix->columns; j++)
        sizes[matrix->batches ? matrix->batches[j] : 0]++;
    return sizes;
}

const double *matrix_expand(const Matrix *matrix, size_t row)
{
    if (!matrix->starts)
        return matrix_row(matrix, row);
    double *values = matrix->expanded + threads_index() * matrix->columns;
    size_t start = matrix->starts[row], end = matrix->starts[row + 1];
    memset(values, 0, matrix->columns * sizeof *values);
    for (size_t at = start; at < end; at++)
        values[matrix->indexes[at]] = matrix->values[at];
    if (!matrix->batches || start == end)
        return values;
    double *sizes = matrix_batch_sizes(matrix), *means = NEW(double, matrix_batch_count(matrix));
    for (size_t at = start; at < end; at++)
        means[matrix->batches[matrix->indexes[at]]] += matrix->values[at];
    for (size_t b = 0; b < matrix_batch_count(matrix); b++)
        means[b] /= sizes[b];
    for (size_t j = 0; j < matrix->columns; j++) {
        double mean = means[matrix->batches[j]], deviation = values[j] - mean;
        values[j] = fabs(deviation) > ROUNDING_NOISE * fabs(mean) ? deviation : 0;
    }
    free(sizes);
    free(means);
    return values;
}

double matrix_row_total(const Matrix *matrix, size_t row)
{
    double total = 0;
    for (size_t at = matrix_start(matrix, row); at < matrix_start(matrix, row + 1); at++)
        total += matrix->values[at];
    return total;
}

void matrix_keep(Matrix *matrix, const bool *rows, const bool *columns)
{
    uint32_t *numbers = NEW(uint32_t, matrix->columns);
    Names samples = {0};
    for (size_t j = 0; j < matrix->columns; j++)
        if (!columns || columns[j])
            numbers[j] = (uint32_t)names_add(&samples, matrix->samples.texts[j]);
    size_t kept = 0;
    for (size_t row = 0, from = 0, to = 0; row < matrix->rows; row++) {
        size_t end = matrix_start(matrix, row + 1);
        if (!rows || rows[row]) {
            for (; from < end; from++) {
                size_t column = matrix_column_at(matrix, row, from);
                if (matrix->starts)
                    matrix->indexes[to] = numbers[column];
                matrix->values[to] = matrix->values[from];
                to += !columns || columns[column];
            }
            matrix->row_ids[kept++] = matrix->row_ids[row];
            if (matrix->starts)
                matrix->starts[kept] = to;
        }
        from = end;
    }
    names_free(&matrix->samples);
    matrix->samples = samples;
    matrix->rows = kept;
    matrix->columns = samples.count;
    free(numbers);
}

void matrix_make_sparse(Matrix *matrix)
{
    size_t rows = matrix->values ? matrix->rows : 0, to = 0;
    matrix->starts = NEW(size_t, matrix->rows + 1);
    matrix->indexes = NEW(uint32_t, rows * matrix->columns);
    matrix->expanded = NEW(double, threads_count() * matrix->columns);
    for (size_t row = 0; row < rows; matrix->starts[++row] = to)
        for (size_t j = 0; j < matrix->columns; j++) {
            matrix->indexes[to] = (uint32_t)j;
            to += (matrix->values[to] = matrix_row(matrix, row)[j]) != 0;
        }
    RESIZE(matrix->values, to);
}

void matrix_require_samples(const Matrix *matrix, size_t fewest, const char *purpose)
{
    if (matrix->columns < fewest)
        fail("%s: only %zu sample%s, and %s needs at least %zu; give a matrix with samples in "
             "columns",
             matrix->file, matrix->columns, plural(matrix->columns), purpose, fewest);
}

void matrix_require_entries(const char *file, double entries, const char *job)
{
    Buffer text = {0};
    buffer_printf(&text, "%s: %s", file, job);
    memory_require((sizeof(uint32_t) + sizeof(double)) * entries, buffer_string(&text));
    buffer_free(&text);
}

static bool is_short(double value)
{
    char text[NUMBER_BYTES];
    double again = 0;
    return matrix_is_count(value) ||
           (number_scan(text, number_format(text, value, DBL_DIG), &again) && again == value);
}

int matrix_exact_digits(const Matrix *matrix)
{
    bool all_short = true, all_floats = true;
#pragma omp parallel for reduction(&& : all_short, all_floats)
    for (size_t at = 0; at < matrix_start(matrix, matrix->rows); at++) {
        double value = matrix->values[at];
        all_short = all_short && (isnan(value) || is_short(value));
        all_floats = all_floats && fabs(value) <= FLT_MAX && value == (float)value;
    }
    return all_short ? DBL_DIG : all_floats ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
}

static void write_header(const Matrix *matrix, bool is_sparse, Output *output)
{
    Buffer lines = {0};
    buffer_printf(&lines, "%s%s", is_sparse ? SPARSE_MARK : "", matrix->corner);
    for (size_t j = 0; j < matrix->columns; j++)
        buffer_cell(&lines, names_at(&matrix->samples, j));
    for (size_t j = 0; is_sparse && matrix->batches && j < matrix->columns; j++)
        buffer_printf(&lines, "%s%s", j ? "\t" : "\n" SPARSE_CENTER_MARK,
                      names_at(&matrix->batch_names, matrix->batches[j]));
    buffer_add_char(&lines, '\n');
    output_write(output, &lines);
    buffer_free(&lines);
}

void matrix_write_header(const Matrix *matrix, Output *output)
{
    write_header(matrix, matrix_is_sparse(matrix), output);
}

static inline char *write_whole(char *out, uint64_t number)
{
    char *end = out + 1;
    for (uint64_t power = 10; power <= number; power *= 10)
        end++;
    for (char *c = end; c > out; number /= 10)
        *--c = (char)('0' + number % 10);
    return end;
}

void matrix_add_entry(Buffer *out, size_t column, double value, int digits)
{
    char *end = buffer_reserve(out, 2 * ((size_t)NUMBER_BYTES + 1));
    *end = '\t';
    end = write_whole(end + 1, column + 1);
    *end = ':';
    end = matrix_is_count(value) ? write_whole(end + 1, (uint64_t)(int64_t)value)
                                 : number_format(end + 1, value, digits);
    out->length = (size_t)(end - out->bytes);
}

typedef struct {
    const Matrix *matrix;
    int digits;
    bool is_sparse;
} MatrixFormat;

static void add_row(Buffer *out, size_t row, const void *context)
{
    const MatrixFormat *format = context;
    const Matrix *matrix = format->matrix;
    buffer_add_text(out, matrix->row_ids[row]);
    if (matrix->texts)
        buffer_add_text(out, matrix->texts[row]);
    else if (!format->is_sparse)
        buffer_cell_numbers(out, matrix_expand(matrix, row), matrix->columns, format->digits);
    else
        for (size_t at = matrix->starts[row]; at < matrix->starts[row + 1]; at++)
            if (matrix->values[at] != 0)
                matrix_add_entry(out, matrix->indexes[at], matrix->values[at], format->digits);
    buffer_add_char(out, '\n');
}

void matrix_write_rows(const Matrix *matrix, int digits, Output *output)
{
    output_rows(output, matrix->rows, add_row,
                &(MatrixFormat){matrix, digits, matrix_is_sparse(matrix)});
}

void matrix_write(const Matrix *matrix, int digits, Output *output)
{
    matrix_write_header(matrix, output);
    matrix_write_rows(matrix, digits, output);
}

void matrix_write_dense(const Matrix *matrix, int digits, Output *output)
{
    write_header(matrix, false, output);
    output_rows(output, matrix->rows, add_row, &(MatrixFormat){matrix, digits, false});
}
