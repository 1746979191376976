#include "mdgsa/design.h"

#include "stats/blas.h"
#include "stats/center.h"
#include "stats/cubature.h"
#include "stats/kernels.h"

#include <string.h>

/* A term with less than this share of its spread left by the earlier ones is collinear with them,
 * as is one with only rounding error left. Tables are often printed to six digits. */
static const double LEAST_OWN_SPREAD = 1e-5, LEAST_OWN_SIZE = 1e-11;

/* Each level has about twice the nodes of the one before, for two measurements. */
static const struct {
    size_t degree;
    double outer_to_grid; /* genes kept as they are, for each node of the grid */
} LEVELS[MOST_LEVELS - 1] = {{8, 0.5}, {12, 0.5}, {16, 0.7}, {22, 1.2}, {32, 1.7}};

static void list_terms(Design *design, Formula formula)
{
    design->size = 1;
    for (size_t a = 0; a < formula.measurements; a++)
        design->terms[design->size++] = (Term){{a}, 1};
    for (size_t a = 0; a < formula.measurements; a++)
        for (size_t b = a + 1; b < formula.measurements; b++)
            design->terms[design->size++] = (Term){{a, b}, 2};
    design->tested = design->size - 1;
    for (size_t c = 0; c < formula.covariates; c++)
        design->terms[design->size++] = (Term){{formula.measurements + c}, 1};
    for (size_t a = 0; formula.quadratic && a < formula.measurements; a++)
        design->terms[design->size++] = (Term){{a, a}, 2};
}

/* Divides each variable by a power of two near its largest magnitude, so that products are safe. */
static double *rescale(Design *design, Points points)
{
    double *scaled = NEW(double, (points.dimensions * points.count)), units[MOST_TERMS];
    for (size_t v = 0; v < points.dimensions; v++) {
        const double *values = points.values + v * points.count;
        Extent extent = center_extent(values, points.count);
        units[v] = ldexp(1, ilogb(fmax(fmax(extent.high, -extent.low), DBL_MIN)));
        for (size_t i = 0; i < points.count; i++)
            scaled[v * points.count + i] = values[i] / units[v];
    }
    for (size_t t = 0; t < design->size; t++) {
        design->units[t] = 1;
        for (size_t k = 0; k < design->terms[t].count; k++)
            design->units[t] *= units[design->terms[t].variables[k]];
    }
    return scaled;
}

/* The terms at these points, not yet in the basis. */
static Level level_of_terms(const Design *design, Points points)
{
    size_t stride = real_padded(points.count);
    Level level = {stride, real_new(size_round_up(design->size, ROW_BLOCK), stride),
                   real_new(1 + CUBATURE_CHECKS, stride)};
    for (size_t t = 0; t < design->size; t++) {
        double *column = level.columns + t * stride;
        for (size_t i = 0; i < points.count; i++)
            column[i] = 1;
        for (size_t k = 0; k < design->terms[t].count; k++)
            for (size_t i = 0; i < points.count; i++)
                column[i] *= points.values[design->terms[t].variables[k] * points.count + i];
    }
    return level;
}

/* Gram-Schmidt, twice over. Row t of `to_terms` comes to say how much of term t each vector has. */
static void orthonormalise(Design *design, Level *genes)
{
    size_t size = design->size, count = genes->count;
    double scale = 1 / (double)design->genes, *mix = design->to_terms;
    for (size_t t = 0; t < size; t++) {
        double *column = genes->columns + t * count;
        double whole = sqrt(kernel_dot(column, column, count) * scale), spread = whole;
        mix[t * size + t] = 1;
        for (size_t step = 0; step < 2 * t; step++) {
            const double *earlier = genes->columns + step % t * count;
            double along = kernel_dot(column, earlier, count) * scale;
            kernel_add(column, -along, earlier, count);
            for (size_t k = 0; k < t; k++)
                mix[k * size + t] -= along * mix[k * size + step % t];
            if (step == 0)
                spread = sqrt(kernel_dot(column, column, count) * scale);
        }
        double own = sqrt(kernel_dot(column, column, count) * scale);
        if (own <= LEAST_OWN_SPREAD * spread || own <= LEAST_OWN_SIZE * whole) {
            design->collinear = t;
            return;
        }
        kernel_scale(column, 1 / own, column, count);
        for (size_t k = 0; k <= t; k++)
            mix[k * size + t] /= own;
    }
}

static double grid_size(Points points, size_t which)
{
    return pow((double)LEVELS[which].degree, (double)points.dimensions);
}

static Level compress(const Design *design, Points points, const size_t *order, size_t which)
{
    size_t outer = (size_t)(LEVELS[which].outer_to_grid * grid_size(points, which)),
           size = design->size;
    Cubature cubature = cubature_new(points, order, LEVELS[which].degree, outer);
    Level level =
        level_of_terms(design, (Points){cubature.nodes, cubature.count, points.dimensions});
    for (size_t row = 0; row <= CUBATURE_CHECKS; row++)
        memcpy(level.weights + row * level.count, cubature.weights + row * cubature.count,
               cubature.count * sizeof(double));
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, (int)size,
                (int)level.count, 1, design->to_terms, (int)size, level.columns, (int)level.count);
    /* The Hessian is the hardest sum, so the checks are made to look at its trace. */
    for (size_t i = 0; i < level.count; i++) {
        double squares = 0;
        for (size_t t = 0; t < size; t++)
            squares += level.columns[t * level.count + i] * level.columns[t * level.count + i];
        for (size_t row = 1; row <= CUBATURE_CHECKS; row++)
            level.weights[row * level.count + i] *= squares;
    }
    cubature_free(&cubature);
    return level;
}

static void add_levels(Design *design, Points points)
{
    size_t count = 0;
    while (count < COUNT_OF(LEVELS) &&
           2 * (1 + LEVELS[count].outer_to_grid) * grid_size(points, count) < (double)points.count)
        count++;
    size_t *order = cubature_order(points);
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++)
        design->levels[count - 1 - i] = compress(design, points, order, count - 1 - i);
    design->level_count = count;
    free(order);
}

Design design_new(Formula formula, const double *variables, size_t genes)
{
    Design design = {genes};
    list_terms(&design, formula);
    size_t size = design.size;
    Points points = {variables, genes, formula.measurements + formula.covariates};
    double *scaled = rescale(&design, points);
    points.values = scaled;

    Level exact = level_of_terms(&design, points);
    design.to_terms = NEW(double, (size * size));
    orthonormalise(&design, &exact);
    design.rows = NEW(double, (genes * size));
    for (size_t i = 0; i < genes; i++) {
        exact.weights[i] = 1;
        for (size_t t = 0; t < size; t++)
            design.rows[i * size + t] = exact.columns[t * exact.count + i];
    }
    if (!design.collinear)
        add_levels(&design, points);
    design.levels[design.level_count++] = exact;
    free(scaled);
    return design;
}

void design_free(Design *design)
{
    for (size_t i = 0; i < design->level_count; i++) {
        free(design->levels[i].columns);
        free(design->levels[i].weights);
    }
    free(design->to_terms);
    free(design->rows);
}
