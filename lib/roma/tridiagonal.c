#include "roma/tridiagonal.h"

#include "stats/kernels.h"

#include <stdbool.h>

enum { PROBES = 8, NARROWINGS = IS_EXACT ? 19 : 8, MOST_SWEEPS = 60 };

/* Stands in for a pivot of zero. */
#define TINY (REAL_EPSILON * REAL_EPSILON)

/* Sturm counts at eight points at once cut each value's interval to a ninth. */
VECTORISED static void find_top_two(const Tridiagonal *matrix, Real values[2])
{
    Real low[2] = {0, 0}, width = (Real)1.001;
    for (int narrowing = 0; narrowing < NARROWINGS; narrowing++) {
        Real probes[2 * PROBES], pivots[2 * PROBES], above[2 * PROBES];
        width /= PROBES + 1;
        for (int lane = 0; lane < PROBES; lane++) {
            probes[lane] = low[0] + width * (Real)(lane + 1);
            probes[PROBES + lane] = low[1] + width * (Real)(lane + 1);
        }
        for (int lane = 0; lane < 2 * PROBES; lane++) {
            pivots[lane] = matrix->diagonal[0] - probes[lane];
            above[lane] = pivots[lane] >= 0 ? 1 : 0;
        }
        for (size_t i = 1; i < matrix->size; i++) {
            /* A pivot of zero makes the next one infinite, which still counts rightly. */
            Real coupling = matrix->beside[i - 1] * matrix->beside[i - 1] + TINY * TINY;
#pragma omp simd
            for (int lane = 0; lane < 2 * PROBES; lane++) {
                pivots[lane] = (matrix->diagonal[i] - probes[lane]) - coupling / pivots[lane];
                above[lane] += pivots[lane] >= 0 ? 1 : 0;
            }
        }
        int passed[2] = {0, 0};
        for (int lane = 0; lane < PROBES; lane++) {
            passed[0] += above[lane] >= 1;
            passed[1] += above[PROBES + lane] >= 2;
        }
        low[0] += width * (Real)passed[0];
        low[1] += width * (Real)passed[1];
    }
    values[0] = low[0] + width / 2;
    values[1] = low[1] + width / 2;
}

void tridiagonal_top_two(const Tridiagonal *matrix, Real values[2])
{
    find_top_two(matrix, values);
}

static Real nonzero(Real pivot)
{
    return real_abs(pivot) < TINY ? TINY : pivot;
}

/* Twisted factorisation (Parlett and Dhillon 1997): eliminate from both ends, and solve outwards
 * from the row where the two meet best. */
void tridiagonal_vector(const Tridiagonal *matrix, Real value, Real *vector, Real *scratch)
{
    const Real *diagonal = matrix->diagonal, *beside = matrix->beside;
    size_t last = matrix->size - 1, twist = 0;
    Real *down = scratch, *up = scratch + matrix->size;
    Real from_top = 0, from_bottom = 0, least = INFINITY;
    for (size_t i = 0; i < last; i++) {
        down[i] = beside[i] / nonzero(diagonal[i] - value - from_top);
        from_top = beside[i] * down[i];
        up[last - i] = beside[last - i - 1] / nonzero(diagonal[last - i] - value - from_bottom);
        from_bottom = beside[last - i - 1] * up[last - i];
    }
    for (size_t i = 0; i <= last; i++) {
        Real mismatch = real_abs(diagonal[i] - value - (i > 0 ? beside[i - 1] * down[i - 1] : 0) -
                                 (i < last ? beside[i] * up[i + 1] : 0));
        twist = mismatch < least ? i : twist;
        least = real_min(mismatch, least);
    }
    Real squares = vector[twist] = 1;
    for (size_t i = twist; i > 0; i--) {
        vector[i - 1] = -down[i - 1] * vector[i];
        squares += vector[i - 1] * vector[i - 1];
    }
    for (size_t i = twist; i < last; i++) {
        vector[i + 1] = -up[i + 1] * vector[i];
        squares += vector[i + 1] * vector[i + 1];
    }
    Real scale = 1 / real_sqrt(squares);
    for (size_t i = 0; i <= last; i++)
        vector[i] *= scale;
}

INLINED void rotate_rows(Real *upper, Real *lower, size_t length, Real cosine, Real sine)
{
    for (size_t j = 0; j < length; j += LANES) {
        Vector a = VECTOR_AT(upper + j), b = VECTOR_AT(lower + j);
        VECTOR_AT(upper + j) = cosine * a + sine * b;
        VECTOR_AT(lower + j) = cosine * b - sine * a;
    }
}

/* One implicit QR step on rows first to last, with Wilkinson's shift (Golub and Van Loan, 8.3). */
INLINED void chase_bulge(Tridiagonal *matrix, size_t first, size_t last, Real *rows, size_t length,
                         size_t stride)
{
    Real *diagonal = matrix->diagonal, *beside = matrix->beside;
    Real half = (diagonal[last - 1] - diagonal[last]) / 2, corner = beside[last - 1];
    Real root = real_sqrt(half * half + corner * corner);
    Real shift = diagonal[last] - corner * corner / (half + (half < 0 ? -root : root));
    Real lead = diagonal[first] - shift, bulge = beside[first];
    Real top = diagonal[first], link = beside[first];
    for (size_t i = first; i < last; i++) {
        Real squares = lead * lead + bulge * bulge, radius = real_sqrt(squares);
        Real cosine = squares > 0 ? lead / radius : 1, sine = squares > 0 ? bulge / radius : 0;
        if (i > first)
            beside[i - 1] = radius;
        Real moved = sine * (diagonal[i + 1] - top) + 2 * cosine * link;
        diagonal[i] = top + sine * moved;
        top = diagonal[i + 1] - sine * moved;
        lead = cosine * moved - link;
        bulge = sine * beside[i + 1];
        link = cosine * beside[i + 1];
        rotate_rows(rows + i * stride, rows + (i + 1) * stride, length, cosine, sine);
    }
    diagonal[last] = top;
    beside[last - 1] = lead;
}

VECTORISED static void diagonalise(Tridiagonal *matrix, Real *rows, size_t length, size_t stride)
{
    Real largest = 0;
    for (size_t i = 0; i < matrix->size; i++)
        largest = real_max(largest, matrix->diagonal[i]);
    /* Dropping a coupling moves the eigenvalues only by its square. */
    Real negligible = largest * (IS_EXACT ? REAL_EPSILON : (Real)3e-4);
    int sweeps = 0;
    for (size_t last = matrix->size - 1; last > 0;) {
        size_t first = last;
        while (first > 0 && real_abs(matrix->beside[first - 1]) > negligible)
            first--;
        if (first < last && sweeps++ < MOST_SWEEPS) {
            chase_bulge(matrix, first, last, rows, length, stride);
        } else {
            last--;
            sweeps = 0;
        }
    }
}

void tridiagonal_diagonalise(Tridiagonal *matrix, Real *rows, size_t length, size_t stride)
{
    diagonalise(matrix, rows, length, stride);
}
