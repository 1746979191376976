#include "stats/cubature.h"

#include "base/memory.h"
#include "stats/blas.h"
#include "stats/center.h"
#include "stats/order.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 128 };

size_t *cubature_order(Points points)
{
    size_t cells = points.dimensions * points.count;
    double *scaled = memcpy(NEW(double, cells), points.values, cells * sizeof(double));
    center_matrix(scaled, points.dimensions, points.count,
                  (Centering){.center_rows = true, .scale_rows = true});
    for (size_t i = 0; i < points.count; i++) {
        double reach = 0;
        for (size_t d = 0; d < points.dimensions; d++)
            reach = fmax(reach, fabs(scaled[d * points.count + i]));
        scaled[i] = -reach;
    }
    Ranked *sorted = order_of(scaled, points.count);
    size_t *order = NEW(size_t, points.count);
    for (size_t i = 0; i < points.count; i++)
        order[i] = sorted[i].index;
    free(sorted);
    free(scaled);
    return order;
}

typedef struct {
    size_t degree, dimensions, size; /* size = degree ^ dimensions; dimension 0 varies fastest */
    double *middles, *half_widths;
} Grid;

static Grid enclose(Points points, const size_t *inner, size_t count, size_t degree)
{
    Grid grid = {degree, points.dimensions, 1, NEW(double, points.dimensions),
                 NEW(double, points.dimensions)};
    for (size_t d = 0; d < points.dimensions; d++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            double value = points.values[d * points.count + inner[i]];
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        grid.middles[d] = (low + high) / 2;
        grid.half_widths[d] = (high - low) / 2;
        grid.size *= degree;
    }
    return grid;
}

/* Rows 1 to degree - 1, each `rows` x BLOCK, become row 0 times T_1, T_2... of the positions. */
static void spread_over_degrees(const double *positions, size_t degree, size_t rows, double *table)
{
    size_t step = rows * BLOCK;
    for (size_t r = 1; r < degree; r++)
        for (double *row = table + r * step; row < table + (r + 1) * step; row += BLOCK) {
            const double *previous = row - step, *before = r > 1 ? previous - step : previous;
            double twice = r > 1 ? 2 : 1;
            for (size_t i = 0; i < BLOCK; i++)
                row[i] = twice * positions[i] * previous[i] - (twice - 1) * before[i];
        }
}

/* The sums over the points of every product of Chebyshev polynomials, one for each dimension. */
static void add_moments(const Grid *grid, Points points, const size_t *inner, size_t count,
                        double *moments)
{
    size_t degree = grid->degree, others = grid->size / degree;
    double *products = NEW(double, (others * BLOCK)), *last = NEW(double, (degree * BLOCK));
    for (size_t from = 0; from < count; from += BLOCK) {
        size_t taken = size_min(BLOCK, count - from), rows = 1;
        double positions[BLOCK] = {0};
        for (size_t i = 0; i < BLOCK; i++)
            products[i] = last[i] = i < taken;
        for (size_t d = 0; d < grid->dimensions; d++, rows *= degree) {
            double scale = grid->half_widths[d] > 0 ? 1 / grid->half_widths[d] : 0;
            for (size_t i = 0; i < taken; i++)
                positions[i] =
                    (points.values[d * points.count + inner[from + i]] - grid->middles[d]) * scale;
            if (d + 1 < grid->dimensions)
                spread_over_degrees(positions, degree, rows, products);
            else
                spread_over_degrees(positions, degree, 1, last);
        }
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)degree, (int)others, BLOCK, 1,
                    last, BLOCK, products, BLOCK, 1, moments, (int)others);
    }
    free(products);
    free(last);
}

static double node_angle(size_t node, size_t degree)
{
    return M_PI * ((double)node + 0.5) / (double)degree;
}

/* Moments to weights in place, by a cosine transform along each dimension in turn. */
static void to_weights(const Grid *grid, double *values)
{
    size_t degree = grid->degree;
    double cosines[CUBATURE_MOST_DEGREE][CUBATURE_MOST_DEGREE], line[CUBATURE_MOST_DEGREE];
    for (size_t node = 0; node < degree; node++)
        for (size_t r = 0; r < degree; r++)
            cosines[node][r] =
                (r ? 2 : 1) * cos((double)r * node_angle(node, degree)) / (double)degree;
    for (size_t step = 1; step < grid->size; step *= degree)
        for (size_t i = 0; i < grid->size / degree; i++) {
            double *first = values + i / step * step * degree + i % step;
            for (size_t r = 0; r < degree; r++)
                line[r] = first[r * step];
            for (size_t node = 0; node < degree; node++) {
                double sum = 0;
                for (size_t r = 0; r < degree; r++)
                    sum += cosines[node][r] * line[r];
                first[node * step] = sum;
            }
        }
}

Cubature cubature_new(Points points, const size_t *order, size_t degree, size_t outer)
{
    Grid grid = enclose(points, order + outer, points.count - outer, degree);
    size_t count = grid.size + outer;
    Cubature cubature = {NEW(double, (points.dimensions * count)), count,
                         NEW(double, (1 + CUBATURE_CHECKS) * count)};
    add_moments(&grid, points, order + outer, points.count - outer, cubature.weights);
    for (size_t i = 0; i < grid.size; i++) {
        size_t highest = 0;
        for (size_t d = 0, rest = i; d < points.dimensions; d++, rest /= degree) {
            highest = size_max(highest, rest % degree);
            cubature.nodes[d * count + i] =
                grid.middles[d] + grid.half_widths[d] * cos(node_angle(rest % degree, degree));
        }
        if (highest + CUBATURE_CHECKS >= degree)
            cubature.weights[(degree - highest) * count + i] = cubature.weights[i];
    }
    for (size_t row = 0; row <= CUBATURE_CHECKS; row++)
        to_weights(&grid, cubature.weights + row * count);
    for (size_t i = 0; i < outer; i++) {
        cubature.weights[grid.size + i] = 1;
        for (size_t d = 0; d < points.dimensions; d++)
            cubature.nodes[d * count + grid.size + i] = points.values[d * points.count + order[i]];
    }
    free(grid.middles);
    free(grid.half_widths);
    return cubature;
}

void cubature_free(Cubature *cubature)
{
    free(cubature->nodes);
    free(cubature->weights);
}
