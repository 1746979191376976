#include "stats/depth.h"

#include "base/memory.h"
#include "stats/order.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { CELLS_WORTH_THREADS = 50000, LARGE_GROUP = 10 };
constexpr double LARGE_GROUP_SHARE = 0.7;
constexpr double TOTAL_PER_MIN_COUNT = 1.5;
constexpr double SLACK = 1e-14;
constexpr double RATIO_TRIM = 0.3;
constexpr double LEVEL_TRIM = 0.05;
constexpr double NO_DIFFERENCE = 1e-6;
constexpr double MILLION = 1e6;

#define WORTH_THREADS(counts) ((counts).rows * (counts).columns > CELLS_WORTH_THREADS)

static void copy_column(Counts counts, size_t column, double *out)
{
    for (size_t row = 0; row < counts.rows; row++)
        out[row] = counts.values[row * counts.columns + column];
}

static double median_of(const double *values, size_t count)
{
    double *copy = memcpy(NEW(double, count), values, count * sizeof *values);
    double median = order_median(copy, count);
    free(copy);
    return median;
}

double *depth_totals(Counts counts)
{
    double *totals = NEW(double, counts.columns);
    for (size_t row = 0; row < counts.rows; row++)
        for (size_t column = 0; column < counts.columns; column++)
            totals[column] += counts.values[row * counts.columns + column];
    return totals;
}

bool *depth_filter(Counts counts, const double *totals, double min_count, size_t group_size)
{
    double needed = (double)group_size;
    if (group_size > LARGE_GROUP)
        needed = LARGE_GROUP + (needed - LARGE_GROUP) * LARGE_GROUP_SHARE;
    /* In edgeR's order of operations, whose rounding decides a count that is on the threshold. */
    double least_cpm = min_count / median_of(totals, counts.columns) * MILLION;
    bool *keep = NEW(bool, counts.rows);
    for (size_t row = 0; row < counts.rows; row++) {
        const double *values = counts.values + row * counts.columns;
        double enough = 0, sum = 0;
        for (size_t column = 0; column < counts.columns; column++) {
            enough += values[column] * (MILLION / totals[column]) >= least_cpm;
            sum += values[column];
        }
        keep[row] = enough >= needed - SLACK && sum >= TOTAL_PER_MIN_COUNT * min_count - SLACK;
    }
    return keep;
}

/* Among the rows that are not all zero, as R's quantile() has it. Reorders the values. */
static double upper_quartile(double *values, size_t rows, size_t zero_rows)
{
    double at = 0.75 * (double)(rows - zero_rows - 1);
    size_t below = zero_rows + (size_t)at;
    double low = gsl_stats_select(values, 1, rows, below);
    if (at == floor(at))
        return low;
    return low + (at - floor(at)) * (gsl_stats_min(values + below + 1, 1, rows - below - 1) - low);
}

static size_t count_zero_rows(Counts counts)
{
    size_t zero_rows = 0;
    for (size_t row = 0; row < counts.rows; row++) {
        size_t column = 0;
        while (column < counts.columns && counts.values[row * counts.columns + column] == 0)
            column++;
        zero_rows += column == counts.columns;
    }
    return zero_rows;
}

/* The column whose upper quartile is nearest the mean one; where most of those are zero, the
 * column with the largest sum of square roots. */
static size_t choose_reference(Counts counts, const double *totals)
{
    size_t zero_rows = count_zero_rows(counts);
    double *quartiles = NEW(double, counts.columns), *scores = NEW(double, counts.columns);
#pragma omp parallel if (WORTH_THREADS(counts))
    {
        double *values = NEW(double, counts.rows);
#pragma omp for
        for (size_t column = 0; column < counts.columns; column++) {
            copy_column(counts, column, values);
            for (size_t row = 0; row < counts.rows; row++)
                scores[column] += sqrt(values[row]);
            quartiles[column] = upper_quartile(values, counts.rows, zero_rows) / totals[column];
        }
        free(values);
    }
    if (median_of(quartiles, counts.columns) > 0) {
        double mean = gsl_stats_mean(quartiles, 1, counts.columns);
        for (size_t column = 0; column < counts.columns; column++)
            scores[column] = -fabs(quartiles[column] - mean);
    }
    size_t best = gsl_stats_max_index(scores, 1, counts.columns);
    free(quartiles);
    free(scores);
    return best;
}

typedef struct {
    double low, high;
} Range;

/* Twice the mean rank, from 1, of the values that equal `value`. */
static size_t doubled_rank(const double *values, size_t count, double value)
{
    size_t rank = 1;
    for (size_t i = 0; i < count; i++)
        rank += (size_t)(values[i] < value) + (values[i] <= value);
    return rank;
}

/* The values whose ranks survive trimming a share from each end. Ties stay or go together. */
static Range trimmed_range(const double *values, size_t count, double share, double *spare)
{
    size_t cut = (size_t)((double)count * share);
    memcpy(spare, values, count * sizeof *values);
    Range range = {gsl_stats_select(spare, 1, count, cut)};
    range.high = gsl_stats_select(spare + cut, 1, count - cut, count - 2 * cut - 1);
    if (doubled_rank(values, count, range.low) < 2 * (cut + 1))
        range.low = nextafter(range.low, INFINITY);
    if (doubled_rank(values, count, range.high) > 2 * (count - cut))
        range.high = nextafter(range.high, -INFINITY);
    return range;
}

typedef struct {
    double share, log_share, variance;
} ReferenceGene;

/* The log2 factor of the column in `work`, which has room for four. */
static double tmm_of_column(double *work, size_t rows, double total, const ReferenceGene *reference)
{
    double *ratios = work + rows, *levels = ratios + rows, *spare = levels + rows;
    double *variances = work, largest = 0;
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        double value = work[row], share = value / total;
        if (share == 0 || reference[row].share == 0)
            continue;
        ratios[count] = log2(share / reference[row].share);
        levels[count] = log2(share) + reference[row].log_share;
        variances[count] = (total - value) / total / value + reference[row].variance;
        largest = fmax(largest, fabs(ratios[count++]));
    }
    if (largest < NO_DIFFERENCE)
        return 0;
    Range ratio = trimmed_range(ratios, count, RATIO_TRIM, spare);
    Range level = trimmed_range(levels, count, LEVEL_TRIM, spare);
    double sum = 0, weight = 0;
    for (size_t i = 0; i < count; i++) {
        if (ratios[i] >= ratio.low && ratios[i] <= ratio.high && levels[i] >= level.low &&
            levels[i] <= level.high) {
            sum += ratios[i] / variances[i];
            weight += 1 / variances[i];
        }
    }
    return isfinite(sum / weight) ? sum / weight : 0;
}

double *depth_tmm_factors(Counts counts, const double *totals)
{
    size_t chosen = choose_reference(counts, totals);
    ReferenceGene *reference = NEW(ReferenceGene, counts.rows);
    for (size_t row = 0; row < counts.rows; row++) {
        double value = counts.values[row * counts.columns + chosen], total = totals[chosen];
        if (value > 0)
            reference[row] = (ReferenceGene){value / total, log2(value / total),
                                             (total - value) / total / value};
    }
    double *factors = NEW(double, counts.columns);
#pragma omp parallel if (WORTH_THREADS(counts))
    {
        double *work = NEW(double, 4 * counts.rows);
#pragma omp for
        for (size_t column = 0; column < counts.columns; column++) {
            copy_column(counts, column, work);
            factors[column] = tmm_of_column(work, counts.rows, totals[column], reference);
        }
        free(work);
    }
    double mean = gsl_stats_mean(factors, 1, counts.columns);
    for (size_t column = 0; column < counts.columns; column++)
        factors[column] = exp2(factors[column] - mean);
    free(reference);
    return factors;
}

double *depth_ratio_factors(Counts counts)
{
    double *mean_logs = NEW(double, counts.rows), *factors = NEW(double, counts.columns);
    size_t usable = 0;
#pragma omp parallel for reduction(+ : usable) if (WORTH_THREADS(counts))
    for (size_t row = 0; row < counts.rows; row++) {
        double sum = 0;
        for (size_t column = 0; column < counts.columns && isfinite(sum); column++)
            sum += log(counts.values[row * counts.columns + column]);
        mean_logs[row] = sum / (double)counts.columns;
        usable += isfinite(sum) != 0;
    }
    if (usable == 0) {
        free(mean_logs);
        free(factors);
        return nullptr;
    }
#pragma omp parallel if (WORTH_THREADS(counts))
    {
        double *ratios = NEW(double, usable);
#pragma omp for
        for (size_t column = 0; column < counts.columns; column++) {
            for (size_t row = 0, at = 0; row < counts.rows; row++)
                if (isfinite(mean_logs[row]))
                    ratios[at++] =
                        log(counts.values[row * counts.columns + column]) - mean_logs[row];
            factors[column] = exp(order_median(ratios, usable));
        }
        free(ratios);
    }
    free(mean_logs);
    return factors;
}

void depth_log_cpm(Counts counts, const double *depths, double prior)
{
    double *offsets = NEW(double, counts.columns), *scales = NEW(double, counts.columns);
    double mean = gsl_stats_mean(depths, 1, counts.columns);
    for (size_t column = 0; column < counts.columns; column++) {
        offsets[column] = prior * depths[column] / mean;
        scales[column] = MILLION / (depths[column] + 2 * offsets[column]);
    }
#pragma omp parallel for if (WORTH_THREADS(counts))
    for (size_t row = 0; row < counts.rows; row++) {
        double *values = counts.values + row * counts.columns;
        for (size_t column = 0; column < counts.columns; column++)
            values[column] = log2((values[column] + offsets[column]) * scales[column]);
    }
    free(offsets);
    free(scales);
}

void depth_log_scaled(Counts counts, const double *factors, double prior)
{
#pragma omp parallel for if (WORTH_THREADS(counts))
    for (size_t row = 0; row < counts.rows; row++) {
        double *values = counts.values + row * counts.columns;
        for (size_t column = 0; column < counts.columns; column++)
            values[column] = log2(values[column] / factors[column] + prior);
    }
}
