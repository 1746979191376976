#include "roma/secular.h"

#include "stats/kernels.h"

#include <stdbool.h>
#include <string.h>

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

VECTORISED static void solve(const Lanczos *lanczos, const RowParts *parts, Real *falls)
{
    kernel_clear(falls, parts->count);
    for (size_t at = 0; at < parts->count; at += LANES)
        for (int i = 0; i < MOST_ITERATIONS && improve(lanczos, parts, at, falls); i++)
            continue;
}

void secular_solve(const Lanczos *lanczos, const RowParts *parts, Real *falls)
{
    solve(lanczos, parts, falls);
}
