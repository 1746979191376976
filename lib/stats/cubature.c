#include "stats/cubature.h"

#include "base/memory.h"
#include "stats/axes.h"
#include "stats/blas.h"
#include "stats/center.h"
#include "stats/order.h"
#include "stats/simd.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 128 };

constexpr double LEAST_EIGENVALUE = 1e-8;

/* As a share of the moment that chance alone would leave. */
constexpr double LEAST_MOMENT = 0.1;

/* Returns the points centred and at unit length, and writes their lengths. */
static double *standardise(Points points, double *means, double *lengths)
{
    size_t count = points.count;
    double *scaled = NEW(double, (points.dimensions * count));
    for (size_t d = 0; d < points.dimensions; d++) {
        double *row = scaled + d * count;
        means[d] = center_extent(points.values + d * count, count).mean;
        for (size_t i = 0; i < count; i++)
            row[i] = points.values[d * count + i] - means[d];
        lengths[d] = sqrt(simd_dot(row, row, count));
        for (size_t i = 0; i < count; i++)
            row[i] /= lengths[d];
    }
    return scaled;
}

/* A power of a symmetric matrix, from its eigenvalues and eigenvectors. */
static void matrix_power(const double *values, const double *vectors, size_t size, double power,
                         double *matrix)
{
    memset(matrix, 0, size * size * sizeof *matrix);
    for (size_t k = 0; k < size; k++) {
        double value = pow(fmax(values[k], LEAST_EIGENVALUE), power);
        for (size_t a = 0; a < size; a++)
            for (size_t b = 0; b < size; b++)
                matrix[a * size + b] += vectors[a * size + k] * value * vectors[b * size + k];
    }
}

/* As order_of(), but past the first `wanted` the values may be in any order. */
static Ranked *order_lowest(const double *values, size_t count, size_t wanted)
{
    double *copy = memcpy(NEW(double, count), values, count * sizeof *copy), limit = INFINITY;
    for (size_t left = count; left / 2 > wanted; left /= 2)
        limit = order_median(copy, left);
    free(copy);
    Ranked *order = NEW(Ranked, count);
    size_t low = 0, high = count;
    for (size_t i = 0; i < count; i++)
        order[values[i] <= limit ? low++ : --high] = (Ranked){values[i], i};
    Ranked *spare = NEW(Ranked, low);
    order_sort(order, spare, low);
    free(spare);
    return order;
}

/* Copies the points, those that are farthest along any axis first. */
static void sort_inwards(Points points, size_t most_outer, double *sorted)
{
    size_t count = points.count;
    double *nearness = NEW(double, count);
    for (const double *row = points.values; row < points.values + points.dimensions * count;
         row += count) {
        double scale = 1 / sqrt(simd_dot(row, row, count));
        for (size_t i = 0; i < count; i++) {
            double own = -fabs(row[i]) * scale;
            nearness[i] = own < nearness[i] ? own : nearness[i];
        }
    }
    Ranked *order = order_lowest(nearness, count, most_outer);
    for (size_t d = 0; d < points.dimensions; d++)
        for (size_t i = 0; i < count; i++)
            sorted[d * count + i] = points.values[d * count + order[i].index];
    free(order);
    free(nearness);
}

/* Correlated points leave a box's corners empty, where the function is hardest to follow. Whitening
 * fills them, but turns products of two variables into squares, which need a higher degree. Going
 * halfway, by the fourth root of the correlations, gains more than either. */
CubatureFrame cubature_frame_new(Points points, size_t most_outer)
{
    size_t size = points.dimensions, count = points.count;
    CubatureFrame frame = {count, size, nullptr, NEW(double, size), NEW(double, (size * size))};
    double *lengths = NEW(double, (size * (2 + size))), *values = lengths + size;
    double *vectors = values + size, *turned = NEW(double, (size * count));
    double *scaled = frame.positions = standardise(points, frame.means, lengths);
    for (size_t a = 0; a < size; a++)
        for (size_t b = 0; b < size; b++)
            frame.axes[a * size + b] = simd_dot(scaled + a * count, scaled + b * count, count);
    axes_find(frame.axes, size, values, vectors);
    matrix_power(values, vectors, size, -0.25, frame.axes);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)size, (int)count, (int)size, 1,
                frame.axes, (int)size, scaled, (int)count, 0, turned, (int)count);
    sort_inwards((Points){turned, count, size}, most_outer, frame.positions);
    matrix_power(values, vectors, size, 0.25, frame.axes);
    for (size_t a = 0; a < size; a++)
        cblas_dscal((int)size, lengths[a], frame.axes + a * size, 1);
    free(turned);
    free(lengths);
    return frame;
}

void cubature_frame_free(CubatureFrame *frame)
{
    free(frame->positions);
    free(frame->means);
    free(frame->axes);
}

typedef struct {
    size_t degree, dimensions, size; /* size = degree ^ dimensions; dimension 0 varies fastest */
    double *middles, *half_widths;
    /* The orthonormal polynomials obey x P[r] = steps[r + 1] P[r + 1] + steps[r] P[r - 1]. */
    double steps[CUBATURE_MOST_DEGREE];
    /* Column j holds their values at node j, scaled to length 1 (Golub and Welsch 1969). */
    double nodes[CUBATURE_MOST_DEGREE], vectors[CUBATURE_MOST_DEGREE * CUBATURE_MOST_DEGREE];
} Grid;

static void find_nodes(Grid *grid)
{
    size_t degree = grid->degree;
    double *jacobi = NEW(double, (degree * degree));
    for (size_t r = 1; r < degree; r++)
        jacobi[r * degree + r - 1] = jacobi[(r - 1) * degree + r] = grid->steps[r] =
            sqrt((double)(r * (r + 2)) / (double)((2 * r + 1) * (2 * r + 3)));
    axes_find(jacobi, degree, grid->nodes, grid->vectors);
    free(jacobi);
}

static void enclose(Grid *grid, const CubatureFrame *frame, size_t outer)
{
    for (size_t d = 0; d < grid->dimensions; d++) {
        Extent extent =
            center_extent(frame->positions + d * frame->count + outer, frame->count - outer);
        grid->middles[d] = (extent.low + extent.high) / 2;
        grid->half_widths[d] = (extent.high - extent.low) / 2;
        grid->size *= grid->degree;
    }
}

/* Rows 1 to degree - 1, each `rows` x BLOCK, become row 0 times P[1], P[2]... of the positions. */
VECTORISED static void spread_over_degrees(const Grid *grid, const double *positions, size_t rows,
                                           double *table)
{
    size_t step = rows * BLOCK;
    for (size_t r = 1; r < grid->degree; r++) {
        double scale = 1 / grid->steps[r], back = grid->steps[r - 1] * scale;
        for (double *row = table + r * step; row < table + (r + 1) * step; row += BLOCK) {
            const double *previous = row - step, *before = r > 1 ? previous - step : previous;
#pragma omp simd
            for (size_t i = 0; i < BLOCK; i++)
                row[i] = scale * positions[i] * previous[i] - back * before[i];
        }
    }
}

/* The sums over the inner points of every product of polynomials, one for each dimension. */
static void add_moments(const Grid *grid, const CubatureFrame *frame, size_t outer, double *moments)
{
    size_t degree = grid->degree, others = grid->size / degree;
    double *products = NEW(double, (others * BLOCK)), *last = NEW(double, (degree * BLOCK));
    for (size_t from = outer; from < frame->count; from += BLOCK) {
        size_t taken = size_min(BLOCK, frame->count - from), rows = 1;
        double positions[BLOCK] = {};
        for (size_t i = 0; i < BLOCK; i++)
            products[i] = last[i] = i < taken;
        for (size_t d = 0; d < grid->dimensions; d++, rows *= degree) {
            double scale = grid->half_widths[d] > 0 ? 1 / grid->half_widths[d] : 0;
            for (size_t i = 0; i < taken; i++)
                positions[i] =
                    (frame->positions[d * frame->count + from + i] - grid->middles[d]) * scale;
            if (d + 1 < grid->dimensions)
                spread_over_degrees(grid, positions, rows, products);
            else
                spread_over_degrees(grid, positions, 1, last);
        }
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)degree, (int)others, BLOCK, 1,
                    last, BLOCK, products, BLOCK, 1, moments, (int)others);
    }
    free(products);
    free(last);
}

/* Moments to weights in place, along each dimension in turn. */
static void to_weights(const Grid *grid, double *values)
{
    size_t degree = grid->degree;
    double line[CUBATURE_MOST_DEGREE];
    for (size_t step = 1; step < grid->size; step *= degree)
        for (size_t i = 0; i < grid->size / degree; i++) {
            double *first = values + i / step * step * degree + i % step;
            memset(line, 0, sizeof line);
            for (size_t r = 0; r < degree; r++)
                for (size_t node = 0; node < degree; node++)
                    line[node] += grid->vectors[r * degree + node] * first[r * step];
            for (size_t node = 0; node < degree; node++)
                first[node * step] = grid->vectors[node] * line[node];
        }
}

static void place_nodes(const Grid *grid, const CubatureFrame *frame, Cubature *cubature)
{
    size_t count = cubature->count, size = grid->dimensions;
    for (size_t i = 0; i < count; i++)
        for (size_t d = 0, rest = i; d < size; d++, rest /= grid->degree) {
            double position =
                i < grid->size
                    ? grid->middles[d] + grid->half_widths[d] * grid->nodes[rest % grid->degree]
                    : frame->positions[d * frame->count + i - grid->size];
            cubature->nodes[d * count + i] += frame->means[d];
            for (size_t v = 0; v < size; v++)
                cubature->nodes[v * count + i] += frame->axes[v * size + d] * position;
        }
}

Cubature cubature_new(const CubatureFrame *frame, size_t degree, size_t outer)
{
    size_t dimensions = frame->dimensions;
    Grid grid = {degree, dimensions, 1, NEW(double, dimensions), NEW(double, dimensions)};
    find_nodes(&grid);
    enclose(&grid, frame, outer);
    size_t count = grid.size + outer;
    Cubature cubature = {NEW(double, (dimensions * count)), count,
                         NEW(double, (1 + CUBATURE_CHECKS) * count)};
    place_nodes(&grid, frame, &cubature);
    add_moments(&grid, frame, outer, cubature.weights);
    for (size_t i = 0; i < grid.size; i++) {
        size_t highest = 0;
        for (size_t d = 0, rest = i; d < dimensions; d++, rest /= degree)
            highest = size_max(highest, rest % degree);
        /* Normal scores are symmetric, so half of their moments are 0, and would check nothing. */
        double moment = cubature.weights[i], least = sqrt((double)frame->count) * LEAST_MOMENT;
        if (highest + CUBATURE_CHECKS >= degree)
            cubature.weights[(degree - highest) * count + i] =
                fabs(moment) < least ? least : moment;
    }
    for (size_t row = 0; row <= CUBATURE_CHECKS; row++)
        to_weights(&grid, cubature.weights + row * count);
    for (size_t i = grid.size; i < count; i++)
        cubature.weights[i] = 1;
    free(grid.middles);
    free(grid.half_widths);
    return cubature;
}

void cubature_free(Cubature *cubature)
{
    free(cubature->nodes);
    free(cubature->weights);
}
