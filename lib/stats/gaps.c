#include "stats/gaps.h"

#include "stats/center.h"
#include "stats/random.h"

#include <float.h>
#include <math.h>

/* A row keeps this many cells at least when others are held out. */
enum { FEWEST_KEPT = 2 };

Gaps gaps_new(const double *values, size_t rows, size_t columns)
{
    Gaps gaps = {values, rows, columns, NEW(double, rows), .varying = NEW(size_t, rows)};
    double widest = DBL_MIN;
    for (size_t row = 0; row < rows; row++) {
        Extent extent = center_extent(values + row * columns, columns);
        gaps.centers[row] = extent.low;
        if (!center_varies(extent))
            continue;
        gaps.centers[row] = extent.mean;
        gaps.varying[gaps.count++] = row;
        widest = fmax(widest, extent.high / 2 - extent.low / 2);
    }
    gaps.scale = ldexp(1, -ilogb(widest));
    gaps.starts = NEW(size_t, gaps.count + 1);
    return gaps;
}

void gaps_free(Gaps *gaps)
{
    free(gaps->centers);
    free(gaps->varying);
    free(gaps->starts);
    free(gaps->at);
    free(gaps->fills);
}

static size_t list_row(const Gaps *gaps, size_t row, Holdout holdout, uint32_t *at)
{
    const double *values = gaps->values + row * gaps->columns;
    size_t count = 0;
    for (uint32_t j = 0; j < gaps->columns; j++) {
        at[count] = j;
        count += isnan(values[j]) != 0;
    }
    if (holdout.share == 0)
        return count;
    uint64_t key = random_stream(holdout.seed, holdout.row_keys[row]).state;
    for (uint32_t j = 0; j < gaps->columns; j++) {
        Random random = {key + holdout.column_keys[j]};
        if (random_uniform(&random) < holdout.share && !isnan(values[j]) &&
            count + FEWEST_KEPT < gaps->columns)
            at[count++] = j;
    }
    return count;
}

void gaps_list(Gaps *gaps, Holdout holdout)
{
    size_t total = 0, capacity = 0;
    gaps->most_in_row = 0;
    for (size_t i = 0; i < gaps->count; i++) {
        RESERVE(gaps->at, capacity, total + gaps->columns);
        size_t count = list_row(gaps, gaps->varying[i], holdout, gaps->at + total);
        gaps->most_in_row = size_max(gaps->most_in_row, count);
        gaps->starts[i + 1] = total += count;
    }
    free(gaps->fills);
    gaps->fills = NEW(double, total);
}

void gaps_load_row(const Gaps *gaps, size_t i, double *out)
{
    const double *values = gaps->values + gaps->varying[i] * gaps->columns;
    double scale = gaps->scale, center = gaps->centers[gaps->varying[i]] * scale;
    for (size_t j = 0; j < gaps->columns; j++)
        out[j] = values[j] * scale - center;
    for (size_t gap = gaps->starts[i]; gap < gaps->starts[i + 1]; gap++)
        out[gaps->at[gap]] = gaps->fills[gap];
}

double gaps_holdout_error(const Gaps *gaps)
{
    double squares = 0, count = 0;
    for (size_t i = 0; i < gaps->count; i++) {
        size_t row = gaps->varying[i];
        /* A row's held-out cells are listed after its missing ones. */
        for (size_t gap = gaps->starts[i + 1]; gap-- > gaps->starts[i];) {
            double truth = gaps->values[row * gaps->columns + gaps->at[gap]];
            if (isnan(truth))
                break;
            double error = (truth - gaps->centers[row]) * gaps->scale - gaps->fills[gap];
            squares += error * error;
            count++;
        }
    }
    return count > 0 ? sqrt(squares / count) : NAN;
}
