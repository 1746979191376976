#include "stats/fitter.h"

#include "stats/blas.h"
#include "stats/kernels.h"
#include "stats/order.h"

#include <string.h>

/* Below these, a spread of leave-one-out L1 and a second eigenvalue are rounding noise. */
#define NOISE_IN_L1 ((Real)(IS_EXACT ? 1e-12 : 3e-7))
#define NOISE_IN_L2 ((Real)(IS_EXACT ? 1e-13 : 2e-6))

/* Residuals at which Lanczos stops, as shares of the eigenvalue, which is then right to about their
 * square. */
#define TOLERANCE ((Real)(IS_EXACT ? 1e-12 : 5e-3))

#define ROUGH_TOLERANCE ((Real)2e-2)

/* In a small set one outlier decides the fit, so a z-score this near the limit is made exact. */
#define BORDER ((Real)0.25)
#define ROUGH_BORDER ((Real)0.05)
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

/* The part of each row along each eigenvector of a diagonalised Lanczos basis, squared, as shares
 * of the trace. What lies outside the basis is taken to share one eigenvalue, at most the second.
 */
typedef struct {
    const Real *squares; /* a padded row of `count` for each eigenvector */
    const Real *rest, *rest_value;
    size_t count;
} RowParts;

enum { MOST_ITERATIONS = 50 };

/* Convergence is quadratic, so the step after one this small would be negligible. */
#define SETTLED ((Real)(IS_EXACT ? 1e-9 : 2e-2))

/* Taking out a row with squared parts z_j lowers the largest eigenvalue by the root f of
 *     z_1 / f = 1 + sum over j > 1 of z_j / (d_j - f),    d_j = e_1 - e_j,
 * in [0, d_2]. Each iteration replaces the sum by a + b / (d_2 - f), with the same value and slope,
 * and solves the quadratic; the iterates rise to the root (Bunch, Nielsen and Sorensen 1978). */
INLINED bool improve(const Lanczos *lanczos, const RowParts *parts, size_t at, Real *falls)
{
    const Real *values = lanczos->projected.diagonal, top = lanczos->values[0];
    const Real gap = top - lanczos->values[1], least = top * REAL_EPSILON * REAL_EPSILON;
    size_t stride = real_padded(parts->count);
    Real room[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        room[lane] = real_max(gap - falls[at + lane], least);
    Vector near;
    memcpy(&near, room, sizeof near);
    Vector inverse = 1 / (near + (lanczos->values[1] - VECTOR_AT(parts->rest_value + at)));
    Vector term = VECTOR_AT(parts->rest + at) * inverse;
    Vector constant = 1 + term * (1 - near * inverse), pole = term * (near * inverse);
    for (size_t j = 0; j < lanczos->projected.size; j++) {
        if (j == lanczos->rows[0])
            continue;
        inverse = 1 / (near + (lanczos->values[1] - values[j]));
        term = VECTOR_AT(parts->squares + j * stride + at) * inverse;
        constant += term * (1 - near * inverse);
        pole += term * (near * inverse);
    }
    Vector own = VECTOR_AT(parts->squares + lanczos->rows[0] * stride + at);
    Vector b = pole * near, sum = constant * gap + own, difference = constant * gap - own;
    Vector discriminant = difference * difference + b * (b + 2 * sum);
    int moving = 0;
#pragma omp simd reduction(| : moving)
    for (size_t lane = 0; lane < LANES; lane++) {
        Real fall = 2 * own[lane] * gap /
                    real_max(sum[lane] + b[lane] + real_sqrt(discriminant[lane]), least);
        moving |= fall - falls[at + lane] > SETTLED * fall;
        falls[at + lane] = fall;
    }
    return moving;
}

/* How far the largest eigenvalue falls without each row. */
VECTORISED static void secular_solve(const Lanczos *lanczos, const RowParts *parts, Real *falls)
{
    kernel_clear(falls, parts->count);
    for (size_t at = 0; at < parts->count; at += LANES)
        for (int i = 0; i < MOST_ITERATIONS && improve(lanczos, parts, at, falls); i++)
            continue;
}

/* Past this share of the trace, what is left without a gene is refitted, not found by subtraction.
 */
#define DOMINANT_SHARE ((Real)0.9)

/* Each row's squared distance from the centre, as a share of the trace. */
INLINED void measure_rows(const Scatter *scatter, Real trace, Real *shares)
{
    for (size_t i = 0; i < scatter->count; i++) {
        Real own = scatter->own_center ? scatter->mean_norm - 2 * scatter->along_mean[i] : 0;
        shares[i] = real_max(scatter->norms[i] + own, 0) / trace;
    }
    for (size_t i = scatter->count; i < real_padded(scatter->count); i++)
        shares[i] = 0;
}

/* By gene, an eigenvector already lists the rows' parts along its component. Its squares also say
 * how many dimensions the rest of a row is spread over, and so their mean eigenvalue. */
INLINED void split_by_gene(Fitter *fitter, Real *rest, Real *rest_value)
{
    const Lanczos *lanczos = &fitter->lanczos;
    size_t count = lanczos->length, stride = lanczos->stride;
    Real whole = fitter->scatter.own_center ? 1 - 1 / (Real)count : 1;
    for (size_t i = 0; i < stride; i++)
        rest_value[i] = whole;
    for (size_t j = 0; j < lanczos->projected.size; j++) {
        Real *squares = fitter->parts + j * stride;
        kernel_multiply(squares, lanczos->basis + j * stride, lanczos->basis + j * stride, count);
        kernel_add(rest_value, -1, squares, count);
        kernel_scale(squares, real_max(lanczos->projected.diagonal[j], 0), squares, count);
        kernel_add(rest, -1, squares, count);
    }
    for (size_t i = 0; i < stride; i++)
        rest_value[i] = rest[i] / real_max(rest_value[i], REAL_EPSILON);
}

INLINED void split_by_sample(Fitter *fitter, Real trace, Real *rest, Real *rest_value)
{
    const Scatter *scatter = &fitter->scatter;
    const Lanczos *lanczos = &fitter->lanczos;
    size_t count = scatter->count, stride = real_padded(count), steps = lanczos->projected.size;
    cblas_gemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)steps, (int)count,
               (int)lanczos->length, 1 / real_sqrt(trace), lanczos->basis, (int)lanczos->stride,
               scatter->rows, (int)lanczos->stride, 0, fitter->parts, (int)stride);
    Real outside = 1;
    for (size_t j = 0; j < steps; j++) {
        Real *parts = fitter->parts + j * stride;
        if (scatter->own_center)
            kernel_add(parts, -kernel_dot(parts, scatter->weights, count) / (Real)count,
                       scatter->weights, count);
        kernel_multiply(parts, parts, scatter->weights, count);
        kernel_multiply(parts, parts, parts, count);
        kernel_add(rest, -1, parts, count);
        outside -= lanczos->projected.diagonal[j];
    }
    /* Rows lean towards the larger of the other eigenvalues; for noise, by 1 + samples / rows. */
    Real others = (Real)size_max(lanczos->length - steps, 1);
    for (size_t i = 0; i < stride; i++)
        rest_value[i] = outside / others * (1 + others / (Real)count);
}

/* Leaving out a row also moves the set's own centre, which takes n / (n - 1) of the row's scatter.
 */
VECTORISED static void downdate(Fitter *fitter, Real trace, Real *shares, Real *changes)
{
    const Lanczos *lanczos = &fitter->lanczos;
    size_t count = fitter->scatter.count, stride = real_padded(count);
    Real *rest = fitter->per_gene[1], *rest_value = fitter->per_gene[2];
    Real leverage = fitter->scatter.own_center ? (Real)count / (Real)(count - 1) : 1;
    measure_rows(&fitter->scatter, trace, shares);
    kernel_scale(rest, 1, shares, count);
    if (fitter->scatter.by_gene)
        split_by_gene(fitter, rest, rest_value);
    else
        split_by_sample(fitter, trace, rest, rest_value);
    for (size_t i = 0; i < stride; i++) {
        rest[i] = IS_EXACT ? 0 : leverage * real_max(rest[i], 0);
        rest_value[i] = real_min(real_max(rest_value[i], 0), lanczos->values[1]);
    }
    if (fitter->scatter.own_center)
        kernel_scale(fitter->parts, leverage, fitter->parts, lanczos->projected.size * stride);
    kernel_scale(shares, leverage, shares, count);

    secular_solve(lanczos, &(RowParts){fitter->parts, rest, rest_value, count}, changes);
    for (size_t i = 0; i < count; i++)
        changes[i] = (lanczos->values[0] * shares[i] - changes[i]) / (1 - shares[i]);
}

static Real refit_without(Fitter *fitter, size_t gene)
{
    fitter->has_plain_fit = false;
    fitter->outlier[gene] = true;
    Shares shares = fitter_fit(fitter, NULL);
    fitter->outlier[gene] = false;
    return (Real)shares.l1;
}

/* How L1 changes with each gene left out. False if the rows do not vary. */
static bool leave_one_out(Fitter *fitter, Real tolerance, Real *changes)
{
    Lanczos *lanczos = &fitter->lanczos;
    Operator whole = scatter_weigh(&fitter->scatter, NULL, NULL);
    if (whole.trace == 0)
        return false;
    lanczos_run(lanczos, &whole, tolerance);
    lanczos_diagonalise(lanczos);
    Real *shares = fitter->per_gene[0], l1 = lanczos->values[0];
    downdate(fitter, whole.trace, shares, changes);
    fitter->has_plain_fit = true;
    for (size_t i = 0; i < fitter->scatter.count; i++)
        if (shares[i] > DOMINANT_SHARE)
            changes[i] = refit_without(fitter, i) - l1;
    return true;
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

void fitter_set_rough(Fitter *fitter, bool rough, bool needs_l2)
{
    fitter->scatter.rough = fitter->lanczos.rough = rough;
    fitter->lanczos.only_first = rough && !needs_l2;
}

static Real tolerance_of(const Fitter *fitter)
{
    return fitter->lanczos.rough ? ROUGH_TOLERANCE : TOLERANCE;
}

static size_t find_outliers(Fitter *fitter, Real tolerance)
{
    if (!leave_one_out(fitter, tolerance, fitter->z))
        return 0;
    return mark_outliers(fitter->z, fitter->scatter.count, (Real)fitter->z_max, fitter->outlier);
}

static bool is_borderline(const Fitter *fitter)
{
    size_t count = fitter->scatter.count;
    if (count > SMALL_SET || fitter->lanczos.projected.size == fitter->lanczos.length)
        return false;
    for (size_t i = 0; i < count; i++)
        if (real_abs(real_abs(fitter->z[i]) - (Real)fitter->z_max) <
            (fitter->lanczos.rough ? ROUGH_BORDER : BORDER))
            return true;
    return false;
}

void fitter_trim(Fitter *fitter)
{
    size_t count = fitter->kept = fitter->scatter.count;
    fitter->has_plain_fit = fitter->has_guess = false;
    memset(fitter->outlier, 0, count);
    /* No z-score of n values exceeds (n - 1) / sqrt(n). */
    bool may_drop = (double)(count - 1) > fitter->z_max * sqrt((double)count);
    if (fitter->z_max == 0 || !(may_drop || IS_EXACT))
        return;
    size_t marked = find_outliers(fitter, IS_EXACT ? 0 : tolerance_of(fitter));
    if (!IS_EXACT && is_borderline(fitter)) {
        memset(fitter->outlier, 0, count);
        marked = find_outliers(fitter, 0);
    }
    if (count - marked < FEWEST_KEPT)
        memset(fitter->outlier, 0, count);
    else
        fitter->kept -= marked;
    fitter->has_guess = fitter->has_plain_fit && fitter->lanczos.rough;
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
        if (fitter->has_guess) {
            take_vector(fitter, 0);
            kernel_add(fitter->components[0], (Real)0.5,
                       lanczos->basis + lanczos->rows[1] * lanczos->stride, lanczos->length);
            lanczos->guess = fitter->components[0];
        }
        lanczos_run(lanczos, matrix, tolerance_of(fitter));
        lanczos->guess = NULL;
        fitter->has_guess = false;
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
