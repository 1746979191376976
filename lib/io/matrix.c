#include "io/matrix.h"

#include "base/limits.h"
#include "base/number.h"

#include <float.h>
#include <math.h>

enum { VALUES_WORTH_THREADS = 30000, FEWEST_ENTRIES_IN_BAND = 4096 };

/* Below this share of a batch's mean, a deviation from it is the rounding of that mean. */
constexpr double ROUNDING_NOISE = 1e-10;

void matrix_free(Matrix *matrix)
{
    free(matrix->corner);
    names_free(&matrix->samples);
    names_free(&matrix->ids);
    names_free(&matrix->batch_names);
    free(matrix->row_ids);
    free(matrix->values);
    sparse_free(matrix->sparse);
    free(matrix->batches);
    free(matrix->expanded);
    free(matrix->texts);
    arena_free(&matrix->arena);
    *matrix = (Matrix){};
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
    if (!matrix->sparse)
        return matrix_row(matrix, row);
    double *values = matrix->expanded + threads_index() * matrix->columns;
    SparseRun held = matrix_held(matrix, row);
    memset(values, 0, matrix->columns * sizeof *values);
    for (size_t at = 0; at < held.count; at++)
        values[held.indexes[at]] = held.values[at];
    if (!matrix->batches || held.count == 0)
        return values;
    double *sizes = matrix_batch_sizes(matrix), *means = NEW(double, matrix_batch_count(matrix));
    for (size_t at = 0; at < held.count; at++)
        means[matrix->batches[held.indexes[at]]] += held.values[at];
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

size_t matrix_held_count(const Matrix *matrix)
{
    size_t count = matrix->sparse ? 0 : matrix->rows * matrix->columns;
    for (size_t row = 0; matrix->sparse && row < matrix->rows; row++)
        count += sparse_count(matrix->sparse, row);
    return count;
}

double matrix_row_total(const Matrix *matrix, size_t row)
{
    SparseRun held = matrix_held(matrix, row);
    double total = 0;
    for (size_t at = 0; at < held.count; at++)
        total += held.values[at];
    return total;
}

static void keep_rows(Matrix *matrix, const bool *rows)
{
    if (matrix->sparse)
        sparse_keep_rows(matrix->sparse, rows, matrix->rows);
    size_t kept = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        if (rows[row] && !matrix->sparse)
            memmove(matrix_row(matrix, kept), matrix_row(matrix, row),
                    matrix->columns * sizeof(double));
        if (rows[row])
            matrix->row_ids[kept++] = matrix->row_ids[row];
    }
    matrix->rows = kept;
}

/* `numbers` has each column's new number from 1, or 0. */
static size_t renumber(size_t, uint32_t *indexes, double *values, size_t count, const void *numbers)
{
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        uint32_t number = ((const uint32_t *)numbers)[indexes[at]];
        indexes[kept] = number - 1;
        values[kept] = values[at];
        kept += number != 0;
    }
    return kept;
}

static void keep_columns(Matrix *matrix, const bool *columns)
{
    uint32_t *numbers = NEW(uint32_t, matrix->columns);
    Names samples = {};
    for (size_t j = 0; j < matrix->columns; j++)
        if (columns[j])
            numbers[j] = (uint32_t)names_add(&samples, matrix->samples.texts[j]) + 1;
    if (matrix->sparse)
        sparse_edit(matrix->sparse, matrix->rows, samples.count, renumber, numbers);
    for (size_t row = 0, to = 0; !matrix->sparse && row < matrix->rows; row++)
        for (size_t j = 0; j < matrix->columns; j++)
            if (columns[j])
                matrix->values[to++] = matrix_row(matrix, row)[j];
    names_free(&matrix->samples);
    matrix->samples = samples;
    matrix->columns = samples.count;
    free(numbers);
}

void matrix_keep(Matrix *matrix, const bool *rows, const bool *columns)
{
    if (rows)
        keep_rows(matrix, rows);
    if (columns && memchr(columns, false, matrix->columns))
        keep_columns(matrix, columns);
}

void matrix_store_nonzero(Matrix *matrix, size_t row, const double *values)
{
    uint32_t *indexes = memory_resize(nullptr, matrix->columns, sizeof *indexes);
    double *kept = matrix->expanded + threads_index() * matrix->columns;
    size_t count = 0;
    for (size_t j = 0; j < matrix->columns; j++) {
        indexes[count] = (uint32_t)j;
        count += (kept[count] = values[j]) != 0;
    }
    sparse_store(matrix->sparse, row, (SparseRun){count, indexes, kept});
    free(indexes);
}

void matrix_make_sparse(Matrix *matrix)
{
    matrix->sparse = sparse_new(matrix->rows, matrix->columns);
    matrix->expanded = NEW(double, threads_count() * matrix->columns);
    for (size_t row = 0; matrix->values && row < matrix->rows; row++)
        matrix_store_nonzero(matrix, row, matrix_row(matrix, row));
    free(matrix->values);
    matrix->values = nullptr;
}

void matrix_require_samples(const Matrix *matrix, size_t fewest, const char *purpose)
{
    if (matrix->columns < fewest)
        fail("%s: only %zu sample%s, and %s needs at least %zu; give a matrix with samples in "
             "columns",
             matrix->file, matrix->columns, plural(matrix->columns), purpose, fewest);
}

void matrix_require_bytes(const char *file, double bytes, const char *job)
{
    Buffer text = {};
    buffer_printf(&text, "%s: %s", file, job);
    memory_require(bytes, buffer_string(&text));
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
#pragma omp parallel for schedule(dynamic, 64)                                                     \
    reduction(&& : all_short, all_floats) if (matrix_held_count(matrix) > VALUES_WORTH_THREADS)
    for (size_t row = 0; row < matrix->rows; row++) {
        SparseRun held = matrix_held(matrix, row);
        for (size_t at = 0; at < held.count; at++) {
            double value = held.values[at];
            all_short = all_short && (isnan(value) || is_short(value));
            all_floats = all_floats && fabs(value) <= FLT_MAX && value == (float)value;
        }
    }
    return all_short ? DBL_DIG : all_floats ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
}

static void write_header(const Matrix *matrix, bool is_sparse, Output *output)
{
    Buffer lines = {};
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
    size_t *bands; /* the first row of each, and the end of the last */
} MatrixFormat;

static void add_table_row(Buffer *out, size_t row, const void *context)
{
    const MatrixFormat *format = context;
    const Matrix *matrix = format->matrix;
    buffer_add_text(out, matrix->row_ids[row]);
    if (matrix->texts)
        buffer_add_text(out, matrix->texts[row]);
    else
        buffer_cell_numbers(out, matrix_expand(matrix, row), matrix->columns, format->digits);
    buffer_add_char(out, '\n');
}

static void add_sparse_band(Buffer *out, size_t band, const void *context)
{
    const MatrixFormat *format = context;
    for (size_t row = format->bands[band]; row < format->bands[band + 1]; row++) {
        SparseRun held = sparse_row(format->matrix->sparse, row);
        buffer_add_text(out, format->matrix->row_ids[row]);
        for (size_t at = 0; at < held.count; at++)
            if (held.values[at] != 0)
                matrix_add_entry(out, held.indexes[at], held.values[at], format->digits);
        buffer_add_char(out, '\n');
    }
}

/* Rows differ a thousandfold in length, so the threads take turns at bands of like size. */
static void write_sparse_rows(const Matrix *matrix, int digits, Output *output)
{
    size_t *bands = NEW(size_t, matrix->rows + 1), count = 0;
    size_t most = size_max(2 * matrix->columns, FEWEST_ENTRIES_IN_BAND);
    for (size_t row = 0, entries = most; row < matrix->rows; bands[count] = ++row) {
        size_t more = sparse_count(matrix->sparse, row) + 1;
        count += entries + more > most;
        entries = entries + more > most ? more : entries + more;
    }
    output_rows(output, count, add_sparse_band, &(MatrixFormat){matrix, digits, bands});
    free(bands);
}

void matrix_write_rows(const Matrix *matrix, int digits, Output *output)
{
    if (matrix->sparse)
        write_sparse_rows(matrix, digits, output);
    else
        output_rows(output, matrix->rows, add_table_row, &(MatrixFormat){matrix, digits});
}

void matrix_write(const Matrix *matrix, int digits, Output *output)
{
    matrix_write_header(matrix, output);
    matrix_write_rows(matrix, digits, output);
}

void matrix_write_dense(const Matrix *matrix, int digits, Output *output)
{
    write_header(matrix, false, output);
    output_rows(output, matrix->rows, add_table_row, &(MatrixFormat){matrix, digits});
}
