#include "stats/gaps.h"

#include "base/memory.h"
#include "stats/blas.h"
#include "stats/center.h"
#include "stats/order.h"

#include <math.h>

enum { FEWEST_ROWS = 60, EM_STEPS = 60, REPLICATES = 2, MOST_NEIGHBOURS = 5, SAMPLES_AT_ONCE = 64 };

constexpr double EVIDENT_Z = 5;
constexpr double EVIDENT_RATIO = 1.3;

/* A sample's two nearest stand in for its replicates. Others count as like it up to this ratio of
 * squared distances. */
constexpr double ALMOST_AS_NEAR = 1.5;

/* Where a row is absent from a sample, the chance of a gap in a replicate and in a like sample. */
constexpr double GAP_IN_REPLICATE = 0.999;
constexpr double GAP_IN_LIKE = 0.93;

static double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

/* Welch's test of the gaps in the lowest and the highest third of the rows. */
bool dropout_is_evident(GappyMatrix matrix)
{
    if (matrix.rows < FEWEST_ROWS)
        return false;
    const Extent *rows = matrix.extents;
    Ranked *order = NEW(Ranked, 2 * matrix.rows);
    for (size_t i = 0; i < matrix.rows; i++)
        order[i] = (Ranked){rows[i].mean, i};
    order_sort(order, order + matrix.rows, matrix.rows);
    size_t third = matrix.rows / 3;
    double means[2] = {}, squares = 0;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < third; i++) {
            double gaps =
                (double)(matrix.columns - rows[order[side ? matrix.rows - 1 - i : i].index].count);
            means[side] += gaps / (double)third;
            squares += gaps * gaps / (double)third;
        }
    free(order);
    double variance = (squares - means[0] * means[0] - means[1] * means[1]) / (double)third;
    return means[0] > EVIDENT_RATIO * means[1] &&
           means[0] - means[1] > EVIDENT_Z * sqrt(fmax(variance, 0));
}

/* A value is lost at random with chance `floor`, and otherwise with log odds that fall with it. */
typedef struct {
    double floor, intercept, slope, center;
} DropoutCurve;

static double chance_of_gap(DropoutCurve curve, double value)
{
    return curve.floor +
           (1 - curve.floor) * logistic(curve.intercept - curve.slope * (value - curve.center));
}

/* By EM on the rows' means, with a damped Newton step of the logistic regression as the M step. */
static DropoutCurve fit_curve(const Extent *rows, size_t count, size_t columns)
{
    DropoutCurve curve = {.floor = 0.01};
    for (size_t i = 0; i < count; i++)
        curve.center += rows[i].mean / (double)count;
    for (int step = 0; step < EM_STEPS; step++) {
        double random = 0, score[2] = {}, information[3] = {1, 0, 1};
        for (const Extent *row = rows; row < rows + count; row++) {
            double x = curve.center - row->mean, p = logistic(curve.intercept + curve.slope * x);
            double gaps = (double)(columns - row->count);
            double at_random = gaps * curve.floor / chance_of_gap(curve, row->mean);
            double trials = (double)columns - at_random, residual = gaps - at_random - trials * p;
            random += at_random;
            score[0] += residual;
            score[1] += residual * x;
            information[0] += trials * p * (1 - p);
            information[1] += trials * p * (1 - p) * x;
            information[2] += trials * p * (1 - p) * x * x;
        }
        double determinant = information[0] * information[2] - information[1] * information[1];
        curve.intercept +=
            (information[2] * score[0] - information[1] * score[1]) / determinant / 2;
        curve.slope += (information[0] * score[1] - information[1] * score[0]) / determinant / 2;
        curve.floor = fmax(random / (double)(count * columns), 1e-4);
    }
    curve.slope = fmax(curve.slope, 0);
    return curve;
}

/* The mean of a normal value, given that it was lost, by the trapezoidal rule. */
static double mean_if_lost(DropoutCurve curve, double mean, double sd)
{
    enum { STEPS_EACH_WAY = 5 };
    static const double STEP = 0.8;
    double sum = 0, total = 0;
    for (int i = -STEPS_EACH_WAY; i <= STEPS_EACH_WAY; i++) {
        double z = STEP * i, weight = exp(-z * z / 2) * chance_of_gap(curve, mean + sd * z);
        sum += weight * z;
        total += weight;
    }
    return mean + sd * sum / total;
}

/* The samples by row, with rows and samples centred, and gaps no higher than `limit`. */
static double *make_profiles(GappyMatrix matrix, const double *fills, double limit)
{
    double *profiles = NEW(double, (matrix.rows * matrix.columns));
    for (size_t at = 0; at < matrix.rows * matrix.columns; at++)
        profiles[at] = isnan(matrix.values[at]) ? fmin(*fills++, limit) : matrix.values[at];
    center_matrix(profiles, matrix.rows, matrix.columns, (Centering){true, true});
    return profiles;
}

/* Each sample's nearest others, or SIZE_MAX for those that are too far. For the caller to free. */
static size_t *find_neighbours(const double *profiles, size_t rows, size_t columns, size_t wanted)
{
    size_t *neighbours = NEW(size_t, (columns * wanted));
    double *lengths = NEW(double, columns), *products = NEW(double, (SAMPLES_AT_ONCE * columns));
    for (size_t at = 0; at < rows * columns; at++)
        lengths[at % columns] += profiles[at] * profiles[at];
    for (size_t j = 0; j < columns; j++) {
        if (j % SAMPLES_AT_ONCE == 0)
            cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans,
                        (int)size_min(SAMPLES_AT_ONCE, columns - j), (int)columns, (int)rows, 1,
                        profiles + j, (int)columns, profiles, (int)columns, 0, products,
                        (int)columns);
        double *product = products + j % SAMPLES_AT_ONCE * columns;
        product[j] = -INFINITY;
        double farthest = INFINITY;
        for (size_t n = 0; n < wanted; n++) {
            size_t found = 0;
            for (size_t k = 1; k < columns; k++)
                if (lengths[k] - 2 * product[k] < lengths[found] - 2 * product[found])
                    found = k;
            double distance = lengths[j] + lengths[found] - 2 * product[found];
            neighbours[j * wanted + n] = distance <= farthest ? found : SIZE_MAX;
            farthest = n + 1 == REPLICATES ? ALMOST_AS_NEAR * distance : farthest;
            product[found] = -INFINITY;
        }
    }
    free(lengths);
    free(products);
    return neighbours;
}

/* For each cell, the odds of its own and its neighbours' gaps if the row is absent from them,
 * against the odds at the row's own level. */
static void weigh_absence(GappyMatrix matrix, const Extent *rows, DropoutCurve curve,
                          const size_t *neighbours, size_t wanted, double *ratios)
{
    for (size_t i = 0; i < matrix.rows; i++) {
        const double *row = matrix.values + i * matrix.columns;
        double p = fmin(chance_of_gap(curve, rows[i].mean), GAP_IN_REPLICATE);
        double like = fmax(GAP_IN_LIKE, p);
        const double factors[][2] = {{(1 - GAP_IN_REPLICATE) / (1 - p), GAP_IN_REPLICATE / p},
                                     {(1 - like) / (1 - p), like / p}};
        for (size_t j = 0; j < matrix.columns; j++) {
            const size_t *near = neighbours + j * wanted;
            double ratio = factors[0][isnan(row[j]) != 0];
            for (size_t k = 0; k < wanted && near[k] != SIZE_MAX; k++)
                ratio *= factors[k >= REPLICATES][isnan(row[near[k]]) != 0];
            ratios[i * matrix.columns + j] = ratio;
        }
    }
}

double dropout_mixing_weight(const double *ratios, size_t count)
{
    enum { HALVINGS = 16 };
    double low = 0, high = 1;
    for (int step = 0; step < HALVINGS; step++) {
        double weight = (low + high) / 2, slope = 0;
        for (size_t i = 0; i < count; i++)
            slope += (ratios[i] - 1) / (weight * ratios[i] + 1 - weight);
        *(slope > 0 ? &low : &high) = weight;
    }
    return (low + high) / 2;
}

size_t dropout_lower_fills(GappyMatrix matrix, double sd, double *fills)
{
    if (matrix.columns < 2)
        return 0;
    size_t cells = matrix.rows * matrix.columns, absent = 0;
    /* No more than a group holds, if there are two of one size. */
    size_t wanted = size_min(size_max(matrix.columns / 2, 2) - 1, MOST_NEIGHBOURS);
    const Extent *rows = matrix.extents;
    DropoutCurve curve = fit_curve(rows, matrix.rows, matrix.columns);
    double limit = curve.slope > 0 ? curve.center + curve.intercept / curve.slope : INFINITY;
    double *ratios = make_profiles(matrix, fills, limit);
    size_t *neighbours = find_neighbours(ratios, matrix.rows, matrix.columns, wanted);
    weigh_absence(matrix, rows, curve, neighbours, wanted, ratios);
    double prior = dropout_mixing_weight(ratios, cells);

    for (size_t at = 0; at < cells; at++) {
        const Extent *row = &rows[at / matrix.columns];
        if (!isnan(matrix.values[at]))
            continue;
        double *fill = fills++, weight = prior * ratios[at] / (prior * ratios[at] + 1 - prior);
        if (!center_varies(*row))
            continue;
        /* Deeper would be truer for some, but a run of random gaps would be filled far wrong. */
        double low = row->low - sd;
        /* Rows differ in how they are detected, and a row's only gap says least for the curve. */
        double doubt = 1 / (double)(matrix.columns - row->count);
        double lost = doubt * *fill + (1 - doubt) * mean_if_lost(curve, *fill, sd);
        *fill = weight * fmin(low, *fill) + (1 - weight) * lost;
        absent += weight > 0.5;
    }
    free(neighbours);
    free(ratios);
    return absent;
}
