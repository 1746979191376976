/* Principal axis factoring of a sample of the genes, the landmarks, extended to the rest by
 * regression (Nystrom's method). */
#include "stats/sketch.h"

#include "base/memory.h"
#include "stats/random.h"
#include "stats/simd.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

enum { LANDMARKS = 512, ITERATIONS = 30 };

/* The landmarks' ranks are spaced by this power, so that most are among the first. Each is weighted
 * by a power of the number of genes that it stands for. */
constexpr double SPACING_POWER = 3;
constexpr double WEIGHT_POWER = 0.6;

/* Keeps the regression defined when the genes share fewer factors than the model has. */
constexpr double RIDGE = 1e-6;

typedef struct {
    double of[SKETCH_FACTORS];
} Loadings;

typedef struct {
    size_t count;
    uint32_t genes[LANDMARKS];
    double weights[LANDMARKS];
    float products[LANDMARKS][LANDMARKS]; /* with the communalities on the diagonal */
    Loadings loadings[LANDMARKS];
    Loadings coefficients[LANDMARKS]; /* turn a gene's products with these into its loadings */
} Landmarks;

static double squares_of(const Loadings *loadings)
{
    return simd_dot(loadings->of, loadings->of, SKETCH_FACTORS);
}

/* W A (A' W A)^-1, for loadings A and weights W. */
static void find_coefficients(Landmarks *marks)
{
    double cross[SKETCH_FACTORS][SKETCH_FACTORS] = {};
    for (size_t i = 0; i < marks->count; i++) {
        const Loadings *own = &marks->loadings[i];
        double ridge = RIDGE * squares_of(own) + 1e-100;
        for (size_t j = 0; j < SKETCH_FACTORS; j++) {
            marks->coefficients[i].of[j] = marks->weights[i] * own->of[j];
            cross[j][j] += marks->weights[i] * ridge;
            for (size_t k = 0; k < SKETCH_FACTORS; k++)
                cross[j][k] += marks->coefficients[i].of[j] * own->of[k];
        }
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(*cross, SKETCH_FACTORS, SKETCH_FACTORS);
    gsl_linalg_cholesky_decomp1(&matrix.matrix);
    for (size_t i = 0; i < marks->count; i++) {
        gsl_vector_view row = gsl_vector_view_array(marks->coefficients[i].of, SKETCH_FACTORS);
        gsl_linalg_cholesky_svx(&matrix.matrix, &row.vector);
    }
}

VECTORISED static Loadings regress(const Landmarks *marks, const float *products)
{
    Loadings sum = {};
    for (size_t i = 0; i < marks->count; i++)
#pragma omp simd
        for (size_t k = 0; k < SKETCH_FACTORS; k++)
            sum.of[k] += products[i] * marks->coefficients[i].of[k];
    return sum;
}

static void choose_landmarks(Landmarks *marks, const uint32_t *ranked, size_t genes)
{
    size_t count = marks->count = size_min(LANDMARKS, genes);
    for (size_t i = 0; i < count; i++) {
        double passed = (double)(genes - count) * pow((double)i / (double)count, SPACING_POWER);
        marks->genes[i] = ranked[i + (size_t)passed];
        marks->weights[i] = pow(1 + SPACING_POWER * passed / fmax((double)i, 1), WEIGHT_POWER);
    }
}

/* Alternating least squares. Whole steps would swing the loadings' scale to and fro. */
static void fit_landmarks(Landmarks *marks, const GramSource *source)
{
    Random random = random_stream(0, 0);
    for (size_t i = 0; i < marks->count; i++) {
        uint32_t gene = marks->genes[i];
        gram_source_products(source, gene, marks->genes, marks->count, marks->products[i]);
        for (size_t k = 0; k < SKETCH_FACTORS; k++)
            marks->loadings[i].of[k] = (random_uniform(&random) - 0.5) * sqrtf(source->norms[gene]);
    }
    for (size_t step = 0; step < ITERATIONS; step++) {
        find_coefficients(marks);
        for (size_t i = 0; i < marks->count; i++) {
            Loadings *own = &marks->loadings[i];
            marks->products[i][i] = fminf((float)squares_of(own), source->norms[marks->genes[i]]);
            Loadings next = regress(marks, marks->products[i]);
            for (size_t k = 0; k < SKETCH_FACTORS; k++)
                own->of[k] = (own->of[k] + next.of[k]) / 2;
        }
    }
}

GramSource sketch_new(const GramSource *source, const uint32_t *ranked, size_t genes)
{
    Landmarks *marks = NEW(Landmarks, 1);
    choose_landmarks(marks, ranked, genes);
    fit_landmarks(marks, source);
    GramSource sketch = {quantised_new(genes, SKETCH_FACTORS), .norms = NEW(float, genes),
                         NEW(float, genes)};
#pragma omp parallel for
    for (size_t gene = 0; gene < genes; gene++) {
        float products[LANDMARKS], norm = source->norms[gene];
        gram_source_products(source, (uint32_t)gene, marks->genes, marks->count, products);
        for (size_t i = 0; i < marks->count; i++)
            products[i] = marks->genes[i] == gene ? marks->products[i][i] : products[i];
        Loadings own = regress(marks, products);
        double squares = squares_of(&own), scale = squares > norm ? sqrt(norm / squares) : 1;
        for (size_t k = 0; k < SKETCH_FACTORS; k++)
            own.of[k] *= scale;
        quantised_set_row(&sketch.rows, gene, own.of);
        sketch.norms[gene] = norm;
        sketch.rests[gene] = (float)fmax(norm - squares, 0);
    }
    free(marks);
    return sketch;
}
