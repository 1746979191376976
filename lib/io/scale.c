#include "io/scale.h"

#include "stats/order.h"

#include <math.h>

enum { FEWEST_ROWS = 20, MANY_ROWS = 200, FEWEST_SAMPLES = 4, MOST_SAMPLES = 5000 };
enum { JUDGED_CELLS = 250000, FEWEST_JUDGED_ROWS = 100, TYPICAL_SAMPLES = 31, MOST_SUSPECTS = 8 };

/* The 99th percentile of the rows' sd is below 3 in real log-scale matrices, and 14 to 10^9 without
 * the logs. The twentieth of the rows that vary most hold under 45% of the variance, or over 60%.
 */
constexpr double LARGE_SD = 12;
constexpr double HUGE_SD = 60;
constexpr double SKEWED_SHARE = 0.45;
constexpr double VERY_SKEWED_SHARE = 0.75;

/* No log of a measurement is this large, and no row of logs has a range of twice as much. */
constexpr double BEYOND_LOGS = 45;

/* In real matrices, no sample is much over 3 times as far from its nearest neighbour as most. */
constexpr double FAR_FROM_NEIGHBOUR = 5;
constexpr double FAR_FROM_CENTER = 3;
constexpr double UNLOGGED_FROM_CENTER = 10;

typedef struct {
    double mean, sd, low, high;
} RowSummary;

/* Of a sparse row, before its implicit centring. */
static RowSummary summarise_row(const Matrix *matrix, size_t row, const bool *left_out)
{
    SparseRun held = matrix_held(matrix, row);
    double count = (double)(matrix->columns - held.count), sum = 0, squares = 0;
    double low = count > 0 ? 0 : INFINITY, high = -low;
    for (size_t at = 0; at < held.count; at++) {
        double value = held.values[at];
        if (isnan(value) || (left_out && left_out[matrix_column_at(held, at)]))
            continue;
        count++;
        sum += value;
        squares += value * value;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    double mean = sum / count, variance = squares / count - mean * mean;
    return (RowSummary){mean, high - low > 1e-6 * fabs(mean) && variance > 0 ? sqrt(variance) : 0,
                        low, high};
}

static RowSummary *summarise_rows(const Matrix *matrix, const bool *left_out)
{
    RowSummary *rows = NEW(RowSummary, matrix->rows);
#pragma omp parallel for schedule(dynamic, 256) if (matrix_held_count(matrix) > JUDGED_CELLS)
    for (size_t row = 0; row < matrix->rows; row++)
        rows[row] = summarise_row(matrix, row, left_out);
    return rows;
}

/* A difference between two samples' differences of two genes survives any centring. */
static double dense_step(const Matrix *matrix, size_t at)
{
    size_t columns = matrix->columns;
    /* The stride may be a multiple of the width, and meet only the first column. */
    const double *value = matrix->values + at + (at % columns == 0);
    return at < columns || columns < 2
               ? 0
               : value[0] - value[-1] - *(value - columns) + *(value - columns - 1);
}

static bool has_whole_steps(const Matrix *matrix)
{
    static const double ROUNDING = 2e-3, FEW_MOLECULES = 3;
    size_t stride = 1 + 10 * matrix_held_count(matrix) / JUDGED_CELLS, steps = 0, fractions = 0;
    double largest = 0;
    SparseBuffer buffer;
    for (size_t row = 0, at = 0; row < matrix->rows; row++) {
        size_t count = matrix->sparse ? sparse_count(matrix->sparse, row) : matrix->columns;
        /* A long row's first entries stand for it, which saves unpacking the rest. */
        SparseRun run = matrix->sparse
                            ? sparse_next(matrix->sparse, &(SparseCursor){row}, SIZE_MAX, &buffer)
                            : (SparseRun){};
        for (; at < count; at += stride) {
            double step =
                run.count ? run.values[at % run.count] : dense_step(matrix, row * count + at);
            steps += fabs(step) > ROUNDING;
            fractions += fabs(step - round(step)) > ROUNDING;
            largest = fabs(step) > largest ? fabs(step) : largest;
        }
        at -= count;
    }
    return largest > FEW_MOLECULES && 10 * fractions < steps;
}

/* Without logs, the rows that are highest also vary most by far, whatever the unit. */
static bool sd_follows_mean(const RowSummary *rows, const Ranked *by_sd, size_t count)
{
    size_t top = count / 100;
    double *means = NEW(double, count), *sds = NEW(double, top);
    for (size_t i = 0; i < count; i++)
        means[i] = rows[by_sd[i].index].low < 0 ? 0 : -rows[by_sd[i].index].mean;
    Ranked *highest = order_of(means, count);
    for (size_t i = 0; i < top; i++)
        sds[i] = by_sd[highest[i].index].value;
    bool follows =
        highest[top].value < 0 && order_median(sds, top) > 5 * by_sd[count * 3 / 4].value;
    free(highest);
    free(means);
    free(sds);
    return follows;
}

static bool is_linear(const Matrix *matrix, const RowSummary *rows)
{
    Ranked *by_sd = NEW(Ranked, 2 * matrix->rows);
    size_t count = 0;
    for (size_t row = 0; row < matrix->rows; row++)
        if (rows[row].sd > 0 && isfinite(rows[row].sd))
            by_sd[count++] = (Ranked){rows[row].sd, row};
    bool linear = false;
    if (count >= FEWEST_ROWS) {
        order_sort(by_sd, by_sd + count, count);
        double total = 0, top = 0, high_sd = by_sd[(count - 1) * 99 / 100].value;
        for (size_t i = 0; i < count; i++) {
            total += pow(by_sd[i].value, 2);
            top += 20 * (i + 1) > 19 * count ? pow(by_sd[i].value, 2) : 0;
        }
        bool skewed = top > SKEWED_SHARE * total;
        linear = high_sd > (skewed ? LARGE_SD : HUGE_SD) ||
                 ((skewed || matrix->sparse) && has_whole_steps(matrix)) ||
                 (count >= MANY_ROWS && top > VERY_SKEWED_SHARE * total &&
                  sd_follows_mean(rows, by_sd, count));
    }
    free(by_sd);
    return linear;
}

bool scale_is_linear(const Matrix *matrix)
{
    RowSummary *rows = summarise_rows(matrix, nullptr);
    bool linear = is_linear(matrix, rows);
    free(rows);
    return linear;
}

/* Some of the rows, by sample. After the samples comes their centre, each row's median. */
typedef struct {
    double *values;
    size_t rows, samples;
} Profiles;

static Profiles take_profiles(const Matrix *matrix)
{
    size_t samples = matrix->columns;
    size_t rows = size_min(matrix->rows, size_max(JUDGED_CELLS / samples / 4, FEWEST_JUDGED_ROWS));
    Profiles profiles = {NEW(double, (samples + 1) * rows), rows, samples};
    for (size_t i = 0; i < rows; i++) {
        const double *row = matrix_expand(matrix, i * matrix->rows / rows);
        double typical[TYPICAL_SAMPLES];
        size_t count = 0, spread = size_min(samples, TYPICAL_SAMPLES);
        for (size_t j = 0; j < samples; j++)
            profiles.values[j * rows + i] = row[j];
        for (size_t j = 0; j < spread; j++)
            if (!isnan(row[j * samples / spread]))
                typical[count++] = row[j * samples / spread];
        profiles.values[samples * rows + i] = count ? order_median(typical, count) : NAN;
    }
    return profiles;
}

/* The root mean square difference, over the rows that both have; 0 if there are hardly any. */
static double distance(const Profiles *profiles, size_t a, size_t b)
{
    const double *x = profiles->values + a * profiles->rows;
    const double *y = profiles->values + b * profiles->rows;
    double sum = 0, count = 0;
    for (size_t i = 0; i < profiles->rows; i++) {
        double square = (x[i] - y[i]) * (x[i] - y[i]);
        sum += isnan(square) ? 0 : square;
        count += !isnan(square);
    }
    return 2 * count >= FEWEST_ROWS ? sqrt(sum / count) : 0;
}

static double nearest_distance(const Profiles *profiles, size_t sample)
{
    double nearest = INFINITY;
    for (size_t other = 0; other < profiles->samples; other++) {
        double apart = other == sample ? 0 : distance(profiles, sample, other);
        nearest = apart > 0 && apart < nearest ? apart : nearest;
    }
    return nearest;
}

static double usual_nearest_distance(const Profiles *profiles)
{
    double distances[TYPICAL_SAMPLES];
    size_t count = size_min(profiles->samples, TYPICAL_SAMPLES);
    for (size_t i = 0; i < count; i++)
        distances[i] = nearest_distance(profiles, i * profiles->samples / count);
    return order_median(distances, count);
}

/* Whether the matrix would be logs without the samples that lie furthest out. */
static bool is_log_without(const Matrix *matrix, const Ranked *by_distance, double limit)
{
    bool *left_out = NEW(bool, matrix->columns);
    for (size_t j = 0; j < matrix->columns; j++)
        left_out[by_distance[j].index] = by_distance[j].value > limit;
    RowSummary *rows = summarise_rows(matrix, left_out);
    bool is_log = !is_linear(matrix, rows);
    free(rows);
    free(left_out);
    return is_log;
}

static void describe_broken_sample(const Matrix *matrix, bool linear, Buffer *fault)
{
    size_t samples = matrix->columns;
    if (samples < FEWEST_SAMPLES || samples > MOST_SAMPLES || matrix->rows < FEWEST_ROWS)
        return;
    Profiles profiles = take_profiles(matrix);
    double *from_center = NEW(double, samples);
    for (size_t j = 0; j < samples; j++)
        from_center[j] = distance(&profiles, j, samples);
    Ranked *order = order_of(from_center, samples), *furthest = order + samples - 1;
    double usual = order[samples / 2].value, usual_nearest = 0;
    if (linear && furthest->value > UNLOGGED_FROM_CENTER * usual &&
        is_log_without(matrix, order, UNLOGGED_FROM_CENTER * usual))
        buffer_printf(fault,
                      "sample '%.60s' is not on the log scale of the others; take its logs, or "
                      "remove it with mat-import --drop",
                      names_at(&matrix->samples, furthest->index));
    for (const Ranked *suspect = furthest;
         !linear && !fault->length && usual > 0 && furthest - suspect < MOST_SUSPECTS &&
         suspect->value > FAR_FROM_CENTER * usual;
         suspect--) {
        usual_nearest = usual_nearest > 0 ? usual_nearest : usual_nearest_distance(&profiles);
        double ratio = nearest_distance(&profiles, suspect->index) / usual_nearest;
        if (ratio > FAR_FROM_NEIGHBOUR && isfinite(ratio))
            buffer_printf(fault,
                          "sample '%.60s' is %.0f times as far from its nearest neighbour as "
                          "most, as a failed library or one on another scale is; remove it with "
                          "mat-import --drop",
                          names_at(&matrix->samples, suspect->index), ratio);
    }
    free(order);
    free(from_center);
    free(profiles.values);
}

/* Whether one value alone lies beyond logs, however often, as a code for a missing value does. */
static bool has_sentinel(const Matrix *matrix, const RowSummary *rows)
{
    double sentinel = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        if (rows[row].low > -BEYOND_LOGS && rows[row].high < BEYOND_LOGS)
            continue;
        SparseRun held = matrix_held(matrix, row);
        for (size_t at = 0; at < held.count; at++) {
            double value = held.values[at];
            if (fabs(value) >= BEYOND_LOGS && sentinel != 0 && value != sentinel)
                return false;
            sentinel = fabs(value) >= BEYOND_LOGS ? value : sentinel;
        }
    }
    return sentinel < 0 || sentinel >= 999;
}

/* A gene that few of many cells have can reach such a value as a z-score, but then its sd is 1. */
static void describe_wild_value(const Matrix *matrix, const RowSummary *rows, Buffer *fault)
{
    for (size_t row = 0; row < matrix->rows && !fault->length; row++) {
        if (!(rows[row].high - rows[row].low > 2 * BEYOND_LOGS && rows[row].sd > 2))
            continue;
        double value = rows[row].high > -rows[row].low ? rows[row].high : rows[row].low;
        SparseRun held = matrix_held(matrix, row);
        size_t at = 0;
        while (held.values[at] != value)
            at++;
        buffer_printf(fault,
                      "'%.*s' has %g in sample '%.60s', which is no log of a measurement; correct "
                      "it, or write NA if it marks a missing value",
                      TEXT_SHOWN(matrix->row_ids[row]), value,
                      names_at(&matrix->samples, matrix_column_at(held, at)));
    }
}

static void describe_linear(const Matrix *matrix, const RowSummary *rows, Buffer *fault)
{
    size_t negative = 0, centred = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        negative += rows[row].low < 0;
        centred += rows[row].sd == 0 || fabs(rows[row].mean) < 1e-3 * rows[row].sd;
    }
    bool is_centred = matrix->batches || 2 * centred > matrix->rows;
    bool is_counts = (is_centred || !negative) && has_whole_steps(matrix);
    buffer_printf(fault, "the values look like %s, not logs; take logs with mat-norm%s%s",
                  is_counts ? "raw counts or intensities" : "TPM, intensities or scaled counts",
                  negative && !is_centred ? " --method log" : "",
                  is_centred ? " before any centring" : "");
}

char *scale_find_fault(const Matrix *matrix)
{
    Buffer fault = {};
    RowSummary *rows = summarise_rows(matrix, nullptr);
    bool linear = is_linear(matrix, rows);
    if (has_sentinel(matrix, rows))
        describe_wild_value(matrix, rows, &fault);
    if (!fault.length)
        describe_broken_sample(matrix, linear, &fault);
    if (!fault.length && linear)
        describe_linear(matrix, rows, &fault);
    if (!fault.length && matrix->rows >= FEWEST_ROWS)
        describe_wild_value(matrix, rows, &fault);
    if (fault.length)
        buffer_printf(&fault, ", or insist with --allow-counts%c", '\0');
    free(rows);
    return fault.bytes;
}

void scale_require_logs(const Matrix *matrix)
{
    char *fault = scale_find_fault(matrix);
    if (fault)
        fail("%s: %s", matrix->file, fault);
}
