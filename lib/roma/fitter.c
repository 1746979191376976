#include "roma/fitter.h"

#include "stats/kernels.h"
#include "stats/order.h"

#include <string.h>

/* Below these, a spread of leave-one-out L1 and a second eigenvalue are rounding noise. */
#define NOISE_IN_L1 ((Real)(IS_EXACT ? 1e-12 : 3e-7))
#define NOISE_IN_L2 ((Real)(IS_EXACT ? 1e-13 : 2e-6))

/* Residuals at which Lanczos stops, as shares of the eigenvalue, which is then right to about their
 * square. */
#define TOLERANCE ((Real)(IS_EXACT ? 1e-12 : 5e-3))

/* In a small set one outlier decides the fit, so a z-score this near the limit is made exact. */
#define BORDER ((Real)0.25)
enum { SMALL_SET = 32 };

/* Fewer genes than this cannot be fitted, so none is dropped if it would come to that. */
enum { FEWEST_KEPT = 3 };

Fitter *fitter_new(Source source, size_t most_rows, bool own_center, double z_max)
{
    size_t side = scatter_side(source, most_rows);
    Fitter *fitter = memory_new_aligned(1, sizeof *fitter);
    *fitter = (Fitter){
        scatter_new(source, most_rows, own_center),
        lanczos_new(side),
        z_max,
        .z = real_new(1, most_rows),
        .outlier = NEW(bool, most_rows),
        .components = {real_new(1, side), real_new(1, side)},
        .projections = {real_new(1, most_rows), real_new(1, most_rows)},
        .parts = real_new(side, most_rows),
        .per_gene = {real_new(1, most_rows), real_new(1, most_rows), real_new(1, most_rows)},
        .values = NEW(double, most_rows)};
    return fitter;
}

void fitter_free(Fitter *fitter)
{
    scatter_free(&fitter->scatter);
    lanczos_free(&fitter->lanczos);
    for (size_t i = 0; i < 2; i++) {
        free(fitter->components[i]);
        free(fitter->projections[i]);
    }
    for (size_t i = 0; i < COUNT_OF(fitter->per_gene); i++)
        free(fitter->per_gene[i]);
    free(fitter->z);
    free(fitter->outlier);
    free(fitter->parts);
    free(fitter->values);
    free(fitter);
}

/* Turns the changes in `z` into z-scores, and returns the number of outliers. */
VECTORISED static size_t mark_outliers(Real *z, size_t count, Real z_max, bool *outlier)
{
    Real sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += z[i];
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < count; i++) {
        z[i] -= sum / (Real)count;
        squares += z[i] * z[i];
    }
    Real sd = real_sqrt(squares / (Real)(count - 1)), scale = sd > NOISE_IN_L1 ? 1 / sd : 0;
    size_t marked = 0;
    for (size_t i = 0; i < count; i++) {
        outlier[i] = real_abs(z[i]) > z_max * sd + NOISE_IN_L1 && scale > 0;
        marked += outlier[i];
        z[i] *= scale;
    }
    return marked;
}

static size_t find_outliers(Fitter *fitter, Real tolerance)
{
    if (!outliers_leave_one_out(fitter, tolerance, fitter->z))
        return 0;
    return mark_outliers(fitter->z, fitter->scatter.count, (Real)fitter->z_max, fitter->outlier);
}

static bool is_borderline(const Fitter *fitter)
{
    size_t count = fitter->scatter.count;
    if (count > SMALL_SET || fitter->lanczos.projected.size == fitter->lanczos.length)
        return false;
    for (size_t i = 0; i < count; i++)
        if (real_abs(real_abs(fitter->z[i]) - (Real)fitter->z_max) < BORDER)
            return true;
    return false;
}

void fitter_trim(Fitter *fitter)
{
    size_t count = fitter->kept = fitter->scatter.count;
    fitter->has_plain_fit = false;
    memset(fitter->outlier, 0, count);
    /* No z-score of n values exceeds (n - 1) / sqrt(n). */
    bool may_drop = (double)(count - 1) > fitter->z_max * sqrt((double)count);
    if (fitter->z_max == 0 || !(may_drop || IS_EXACT))
        return;
    size_t marked = find_outliers(fitter, IS_EXACT ? 0 : TOLERANCE);
    if (!IS_EXACT && is_borderline(fitter)) {
        memset(fitter->outlier, 0, count);
        marked = find_outliers(fitter, 0);
    }
    if (count - marked < FEWEST_KEPT)
        memset(fitter->outlier, 0, count);
    else
        fitter->kept -= marked;
    fitter->has_plain_fit &= fitter->kept == count;
}

static void take_vector(Fitter *fitter, size_t which)
{
    const Lanczos *lanczos = &fitter->lanczos;
    memcpy(fitter->components[which], lanczos->basis + lanczos->rows[which] * lanczos->stride,
           lanczos->stride * sizeof(Real));
}

static void find_vectors(Fitter *fitter, const Operator *matrix, bool equal_weights)
{
    Lanczos *lanczos = &fitter->lanczos;
    fitter->has_plain_fit &= equal_weights;
    if (!fitter->has_plain_fit) {
        lanczos_run(lanczos, matrix, TOLERANCE);
        if (!IS_EXACT) {
            lanczos_leading_vector(lanczos, fitter->components[0]);
            return;
        }
        lanczos_diagonalise(lanczos);
    }
    take_vector(fitter, 0);
    take_vector(fitter, 1);
}

Shares fitter_fit(Fitter *fitter, const Real *weights)
{
    Scatter *scatter = &fitter->scatter;
    Operator matrix = scatter_weigh(scatter, weights, fitter->outlier);
    if (matrix.trace == 0)
        return (Shares){0, 0};
    find_vectors(fitter, &matrix, !weights);
    const Real *values = fitter->lanczos.values;
    bool rank_one = values[1] <= NOISE_IN_L2;
    for (size_t which = 0; which < (IS_EXACT ? 2 : 1); which++) {
        Real *component = fitter->components[which];
        if (which == 1 && rank_one)
            memset(component, 0, real_padded(matrix.size) * sizeof *component);
        else if (scatter->by_gene)
            scatter_coefficients(scatter, component, values[which] * matrix.trace);
        scatter_project(scatter, component, fitter->projections[which]);
    }
    return rank_one ? (Shares){1, 0} : (Shares){values[0], values[1]};
}

double fitter_shift(Fitter *fitter, const Real *signs)
{
    size_t kept = 0;
    for (size_t i = 0; i < fitter->scatter.count; i++) {
        fitter->values[kept] = fitter->projections[0][i] * (signs ? signs[i] : 1);
        kept += !fitter->outlier[i];
    }
    return order_median(fitter->values, kept);
}
