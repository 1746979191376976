#include "roma/fitter.h"
#include "roma/secular.h"
#include "stats/blas.h"
#include "stats/kernels.h"

#include <string.h>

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

bool outliers_leave_one_out(Fitter *fitter, Real tolerance, Real *changes)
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
