/* The part of sparse.h that cuts a matrix down or writes it out in full. */
#include "base/number.h"
#include "io/sparse.h"

#include <float.h>
#include <math.h>

/* Below this share of a batch's mean, a deviation from it is the rounding of that mean. */
static const double ROUNDING_NOISE = 1e-10;

double sparse_row_total(const Sparse *sparse, size_t row)
{
    double total = 0;
    for (size_t at = sparse->starts[row]; at < sparse->starts[row + 1]; at++)
        total += sparse->values[at];
    return total;
}

/* Returns each column's new number, for the caller to free. */
static uint32_t *keep_columns(Sparse *sparse, const bool *columns)
{
    uint32_t *numbers = NEW(uint32_t, sparse->columns);
    Names kept = {0};
    for (size_t j = 0; j < sparse->columns; j++)
        if (!columns || columns[j])
            numbers[j] = (uint32_t)names_add(&kept, sparse->samples.texts[j]);
    names_free(&sparse->samples);
    sparse->samples = kept;
    sparse->columns = kept.count;
    return numbers;
}

void sparse_keep(Sparse *sparse, const bool *rows, const bool *columns)
{
    uint32_t *numbers = keep_columns(sparse, columns);
    size_t before = sparse->rows, from = 0, to = 0;
    sparse->rows = 0;
    for (size_t row = 0; row < before; row++) {
        size_t end = sparse->starts[row + 1];
        if (!rows || rows[row]) {
            for (; from < end; from++) {
                uint32_t column = sparse->indexes[from];
                sparse->indexes[to] = numbers[column];
                sparse->values[to] = sparse->values[from];
                to += !columns || columns[column];
            }
            sparse->row_ids[sparse->rows++] = sparse->row_ids[row];
            sparse->starts[sparse->rows] = to;
        }
        from = end;
    }
    free(numbers);
}

void sparse_expand(const Sparse *sparse, size_t row, double *values)
{
    memset(values, 0, sparse->columns * sizeof *values);
    for (size_t at = sparse->starts[row]; at < sparse->starts[row + 1]; at++)
        values[sparse->indexes[at]] = sparse->values[at];
    if (!sparse->batches || sparse->starts[row] == sparse->starts[row + 1])
        return;
    double *sizes = sparse_batch_sizes(sparse), *means = NEW(double, sparse_batch_count(sparse));
    sparse_batch_means(sparse, sizes, row, means);
    for (size_t j = 0; j < sparse->columns; j++) {
        double mean = means[sparse->batches[j]], deviation = values[j] - mean;
        values[j] = fabs(deviation) > ROUNDING_NOISE * fabs(mean) ? deviation : 0;
    }
    free(sizes);
    free(means);
}

typedef struct {
    const Sparse *sparse;
    int digits;
} Expanding;

static void add_dense_row(Buffer *out, size_t row, const void *context)
{
    const Expanding *expanding = context;
    const Sparse *sparse = expanding->sparse;
    double *values = NEW(double, sparse->columns);
    sparse_expand(sparse, row, values);
    buffer_add_text(out, sparse->row_ids[row]);
    buffer_cell_numbers(out, values, sparse->columns, expanding->digits);
    buffer_add_char(out, '\n');
    free(values);
}

void sparse_write_dense(const Sparse *sparse, int digits, Output *output)
{
    matrix_write_header(sparse->corner, &sparse->samples, output);
    output_rows(output, sparse->rows, add_dense_row, &(Expanding){sparse, digits});
}

static bool is_short(double value)
{
    char text[NUMBER_BYTES];
    double again = 0;
    return sparse_is_count(value) ||
           (number_scan(text, number_format(text, value, DBL_DIG), &again) && again == value);
}

int sparse_exact_digits(const Sparse *sparse)
{
    bool all_short = true, all_floats = true;
#pragma omp parallel for reduction(&& : all_short, all_floats)
    for (size_t at = 0; at < sparse->starts[sparse->rows]; at++) {
        double value = sparse->values[at];
        all_short = all_short && is_short(value);
        all_floats = all_floats && fabs(value) <= FLT_MAX && value == (float)value;
    }
    return all_short ? DBL_DIG : all_floats ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
}
