#include "roma/counts.h"

#include "base/memory.h"

#include <math.h>

enum { FEWEST_ROWS = 20, SAMPLED_STEPS = 50000, MOST_COLUMNS = 50 };

/* No log-scale value differs from its neighbours by this much. */
static const double BEYOND_LOG_SCALE = 40, FEW_MOLECULES = 3;

/* Centred counts have been printed to a few digits. */
static const double ROUNDING = 2e-3;

static bool is_odd(double size)
{
    return size < 1e9 && fabs(size - 2 * floor(size / 2) - 1) < ROUNDING;
}

/* A difference between two samples' differences of two genes survives any centring. Of counts it
 * is a whole number, and odd half the time; logs that were merely scaled up give even ones. An
 * estimated count is whole less often, so a good share is enough. */
bool counts_suspected(const double *values, size_t columns, const uint32_t *rows, size_t count)
{
    size_t width = size_min(columns, MOST_COLUMNS), steps = 0, odd = 0;
    double largest = 0;
    for (size_t i = 1; i < count; i += 1 + count * width / SAMPLED_STEPS) {
        const double *a = values + rows[i - 1] * columns, *b = values + rows[i] * columns;
        for (size_t j = 1; j < width; j++) {
            double step = fabs((a[j] - a[j - 1]) - (b[j] - b[j - 1]));
            steps += step > ROUNDING;
            odd += is_odd(step);
            /* Not fmax(), on which gcc 12 for aarch64 crashes here. */
            largest = step > largest ? step : largest;
        }
    }
    return count >= FEWEST_ROWS && largest > BEYOND_LOG_SCALE && 12 * odd > steps;
}

bool counts_suspected_in_entries(const double *values, size_t count, size_t rows)
{
    size_t steps = 0, odd = 0, whole = 0;
    double largest = 0;
    for (size_t i = 0; i < count; i += 1 + count / SAMPLED_STEPS, steps++) {
        odd += is_odd(fabs(values[i]));
        whole += values[i] == floor(values[i]);
        largest = fmax(largest, fabs(values[i]));
    }
    /* Few molecules a cell make small counts, but those are all whole numbers, as logs are not. */
    return rows >= FEWEST_ROWS &&
           (largest > BEYOND_LOG_SCALE ? 12 * odd > steps
                                       : whole == steps && largest > FEW_MOLECULES);
}
