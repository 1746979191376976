#include "stats/center.h"

#include "base/memory.h"
#include "stats/simd.h"

#include <math.h>

enum { CELLS_WORTH_THREADS = 30000 };

constexpr double LEAST_RELATIVE_RANGE = 1e-9;

VECTORISED static Extent measure(const double *values, size_t count)
{
    double low = INFINITY, high = -INFINITY, sum = 0, present = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : sum, present)
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        low = value < low ? value : low;
        high = value > high ? value : high;
        sum += isnan(value) ? 0 : value;
        present += isnan(value) ? 0 : 1;
    }
    return (Extent){low, high, sum / present, (size_t)present};
}

Extent center_extent(const double *values, size_t count)
{
    return measure(values, count);
}

bool center_varies(Extent extent)
{
    return extent.high - extent.low > LEAST_RELATIVE_RANGE * fmax(-extent.low, extent.high);
}

/* Deviations are taken in units of the range, so that their squares neither overflow nor vanish. */
static void scale_to_unit_sd(double *values, size_t count)
{
    Extent extent = measure(values, count);
    if (!center_varies(extent))
        return;
    double range = extent.high - extent.low, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double deviation = (values[i] - extent.mean) / range;
        squares += isnan(deviation) ? 0 : deviation * deviation;
    }
    double sd = range * sqrt(squares / (double)(extent.count - 1));
    for (size_t i = 0; i < count; i++)
        values[i] /= sd;
}

static void subtract(double *values, size_t count, double amount)
{
    for (size_t i = 0; i < count; i++)
        values[i] -= amount;
}

/* A few columns at a time, each copied out whole so that the code for a row serves it too. */
static void treat_columns(double *values, size_t columns, const size_t *rows, size_t count,
                          Centering how)
{
    enum { BAND = 8 };
#pragma omp parallel if (count * columns > CELLS_WORTH_THREADS)
    {
        double *band = NEW(double, (BAND * count));
#pragma omp for
        for (size_t first = 0; first < columns; first += BAND) {
            size_t width = size_min(BAND, columns - first);
            for (size_t i = 0; i < count; i++)
                for (size_t j = 0; j < width; j++)
                    band[j * count + i] = values[rows[i] * columns + first + j];
            for (double *column = band; column < band + width * count; column += count) {
                if (how.center_columns)
                    subtract(column, count, measure(column, count).mean);
                if (how.scale_columns)
                    scale_to_unit_sd(column, count);
            }
            for (size_t i = 0; i < count; i++)
                for (size_t j = 0; j < width; j++)
                    values[rows[i] * columns + first + j] = band[j * count + i];
        }
        free(band);
    }
}

size_t center_matrix(double *values, size_t rows, size_t columns, Centering how)
{
    size_t *varying = NEW(size_t, rows), count = 0;
#pragma omp parallel for if (rows * columns > CELLS_WORTH_THREADS)
    for (size_t i = 0; i < rows; i++) {
        double *row = values + i * columns;
        Extent extent = measure(row, columns);
        varying[i] = center_varies(extent);
        if (!varying[i])
            for (size_t j = 0; j < columns; j++)
                row[j] -= row[j];
        else if (how.center_rows)
            subtract(row, columns, extent.mean);
    }
    for (size_t i = 0; i < rows; i++)
        if (varying[i])
            varying[count++] = i;
    if (how.center_columns || how.scale_columns)
        treat_columns(values, columns, varying, count, how);
    if (how.scale_rows) {
#pragma omp parallel for if (rows * columns > CELLS_WORTH_THREADS)
        for (size_t i = 0; i < count; i++)
            scale_to_unit_sd(values + varying[i] * columns, columns);
    }
    free(varying);
    return rows - count;
}

/* `order` lists the columns batch by batch, and `ends` says where each batch ends in it. */
static void center_row(double *row, const size_t *order, const size_t *ends, size_t batches,
                       double *gathered)
{
    for (size_t b = 0, start = 0; b < batches; start = ends[b++]) {
        for (size_t i = start; i < ends[b]; i++)
            gathered[i] = row[order[i]];
        Extent extent = center_extent(gathered + start, ends[b] - start);
        bool varies = center_varies(extent);
        for (size_t i = start; i < ends[b]; i++)
            row[order[i]] -= varies ? extent.mean : gathered[i];
    }
}

void center_within(double *values, size_t rows, size_t columns, const size_t *batch_of,
                   size_t batches)
{
    size_t *ends = NEW(size_t, batches + 1), *order = NEW(size_t, columns);
    for (size_t j = 0; j < columns; j++)
        ends[batch_of[j] + 1]++;
    for (size_t b = 1; b < batches; b++)
        ends[b] += ends[b - 1];
    for (size_t j = 0; j < columns; j++)
        order[ends[batch_of[j]]++] = j;
#pragma omp parallel if (rows * columns > CELLS_WORTH_THREADS)
    {
        double *gathered = NEW(double, columns);
#pragma omp for
        for (size_t i = 0; i < rows; i++)
            center_row(values + i * columns, order, ends, batches, gathered);
        free(gathered);
    }
    free(ends);
    free(order);
}
