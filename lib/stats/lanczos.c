#include "stats/lanczos.h"

#include "stats/kernels.h"
#include "stats/random.h"

enum { PROBES = 8, NARROWINGS = IS_EXACT ? 19 : 8, MOST_SWEEPS = 60 };

#define ROUGH_WIDTH ((Real)2e-3)

/* Stands in for a pivot of zero. */
#define TINY (REAL_EPSILON * REAL_EPSILON)

/* Sturm counts at eight points at once cut each value's interval to a ninth. */
VECTORISED static void tridiagonal_top_two(const Tridiagonal *matrix, bool rough, Real values[2])
{
    Real low[2] = {0, 0}, width = (Real)1.001;
    for (int narrowing = 0; narrowing < NARROWINGS; narrowing++) {
        if (rough && width < low[1] * ROUGH_WIDTH)
            break;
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

static Real nonzero(Real pivot)
{
    return real_abs(pivot) < TINY ? TINY : pivot;
}

/* Twisted factorisation (Parlett and Dhillon 1997): eliminate from both ends, and solve outwards
 * from the row where the two meet best. `scratch` has room for 2 x size. */
static void tridiagonal_vector(const Tridiagonal *matrix, Real value, Real *vector, Real *scratch)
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

/* Leaves the eigenvalues on the diagonal, unsorted, and rotates `size` rows to match. */
VECTORISED static void tridiagonal_diagonalise(Tridiagonal *matrix, Real *rows, size_t length,
                                               size_t stride)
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

/* Testing for convergence costs as much as several steps on a small matrix. */
enum { ALWAYS_SPANNED = IS_EXACT ? 32 : 12, FIRST_TEST = IS_EXACT ? 24 : 8, FIRST_WARM_TEST = 5 };

#define ROUNDING (16 * REAL_EPSILON)

/* Random signs, and no element near 0: an eigenvector may lie almost wholly on one gene. */
static void fill_at_random(Real *vector, size_t size, uint64_t stream)
{
    Random random = random_stream(0, stream);
    for (size_t i = 0; i < size; i++) {
        double value = random_uniform(&random) - 0.5;
        vector[i] = (Real)(value + copysign(0.5, value));
    }
}

Lanczos lanczos_new(size_t largest_size)
{
    Lanczos lanczos = {.projected = {real_new(1, largest_size), real_new(1, largest_size + 1)},
                       .basis = real_new(largest_size + 1, largest_size),
                       .start = real_new(1, largest_size),
                       .scratch = real_new(3, largest_size),
                       .leading = real_new(1, largest_size)};
    fill_at_random(lanczos.start, largest_size, 0);
    return lanczos;
}

void lanczos_free(Lanczos *lanczos)
{
    free(lanczos->projected.diagonal);
    free(lanczos->projected.beside);
    free(lanczos->basis);
    free(lanczos->start);
    free(lanczos->scratch);
    free(lanczos->leading);
}

INLINED Rows basis_of(const Lanczos *lanczos)
{
    return (Rows){lanczos->basis, lanczos->projected.size, lanczos->length, lanczos->stride};
}

/* Returns the norm of what is left. */
INLINED Real orthogonalise(Lanczos *lanczos, Real *vector)
{
    kernel_dots(basis_of(lanczos), vector, lanczos->scratch);
    kernel_combine(basis_of(lanczos), -1, lanczos->scratch, vector);
    return real_sqrt(kernel_dot(vector, vector, lanczos->length));
}

/* The residual of a Ritz pair is the next coupling times its vector's last element. */
static bool has_converged(Lanczos *lanczos, Real tolerance)
{
    const Tridiagonal *projected = &lanczos->projected;
    size_t last = projected->size - 1;
    tridiagonal_top_two(projected, lanczos->rough, lanczos->values);
    for (int which = !lanczos->only_first; which >= 0; which--) {
        tridiagonal_vector(projected, lanczos->values[which], lanczos->leading, lanczos->scratch);
        if (projected->beside[last] * real_abs(lanczos->leading[last]) >
            tolerance * lanczos->values[which] + ROUNDING * lanczos->values[0])
            return false;
    }
    return true;
}

/* Adds a row to the projected matrix, and returns the next basis vector, not yet scaled. */
INLINED Real *take_step(Lanczos *lanczos, const Operator *matrix)
{
    Tridiagonal *projected = &lanczos->projected;
    size_t step = projected->size++, length = lanczos->length;
    Real *current = lanczos->basis + step * lanczos->stride, *next = current + lanczos->stride;
    matrix->multiply(matrix->context, current, next);
    kernel_scale(next, 1 / matrix->trace, next, length);
    if (step > 0)
        kernel_add(next, -projected->beside[step - 1], current - lanczos->stride, length);
    projected->diagonal[step] = kernel_dot(next, current, length);
    kernel_add(next, -projected->diagonal[step], current, length);
    projected->beside[step] = orthogonalise(lanczos, next);
    return next;
}

/* Returns whether the values and the leading vector of the projected matrix are already known. */
VECTORISED static bool iterate(Lanczos *lanczos, const Operator *matrix, Real tolerance)
{
    Tridiagonal *projected = &lanczos->projected;
    size_t size = matrix->size,
           test_at = lanczos->guess && lanczos->only_first ? FIRST_WARM_TEST : FIRST_TEST;
    bool may_stop_early = tolerance > 0 && size > (lanczos->guess ? test_at + 2 : ALWAYS_SPANNED);
    Real *next = lanczos->basis, norm = real_sqrt(kernel_dot(next, next, size)), captured = 0;
    while (true) {
        kernel_scale(next, 1 / norm, next, size);
        next = take_step(lanczos, matrix);
        size_t steps = projected->size;
        norm = projected->beside[steps - 1];
        captured += projected->diagonal[steps - 1];
        if (steps == size)
            return false;
        if (norm <= ROUNDING * captured) {
            /* An invariant subspace. What lies outside may repeat an eigenvalue, so look there too.
             */
            if (steps > 1 && captured >= 1 - 4 * ROUNDING)
                return false;
            may_stop_early = false;
            projected->beside[steps - 1] = 0;
            fill_at_random(next, size, steps);
            orthogonalise(lanczos, next);
            norm = orthogonalise(lanczos, next);
        } else if (may_stop_early && steps >= test_at) {
            if (has_converged(lanczos, tolerance))
                return true;
            test_at = steps + (IS_EXACT ? 8 : size < 100 ? 3 : 2);
        }
    }
}

void lanczos_run(Lanczos *lanczos, const Operator *matrix, Real tolerance)
{
    lanczos->length = matrix->size;
    lanczos->stride = real_padded(matrix->size);
    lanczos->projected.size = 0;
    VECTOR_AT(lanczos->basis + lanczos->stride - LANES) = (Vector){0};
    memcpy(lanczos->basis, lanczos->start, matrix->size * sizeof(Real));
    /* Some of the random start stays, in case the guess lacks the leading vector. */
    for (size_t i = 0; lanczos->guess && i < matrix->size; i++)
        lanczos->basis[i] =
            lanczos->guess[i] + lanczos->basis[i] * (Real)0.3 / real_sqrt((Real)matrix->size);
    if (!iterate(lanczos, matrix, tolerance))
        lanczos->values[0] = NAN;
}

VECTORISED static void combine_basis(const Lanczos *lanczos, Real *vector)
{
    kernel_clear(vector, lanczos->length);
    kernel_combine(basis_of(lanczos), 1, lanczos->leading, vector);
}

void lanczos_leading_vector(Lanczos *lanczos, Real *vector)
{
    if (isnan(lanczos->values[0])) {
        tridiagonal_top_two(&lanczos->projected, lanczos->rough, lanczos->values);
        tridiagonal_vector(&lanczos->projected, lanczos->values[0], lanczos->leading,
                           lanczos->scratch);
    }
    combine_basis(lanczos, vector);
}

void lanczos_diagonalise(Lanczos *lanczos)
{
    const Real *values = lanczos->projected.diagonal;
    tridiagonal_diagonalise(&lanczos->projected, lanczos->basis, lanczos->length, lanczos->stride);
    size_t first = values[1] > values[0], second = 1 - first;
    for (size_t i = 2; i < lanczos->projected.size; i++) {
        second = values[i] > values[first] ? first : values[i] > values[second] ? i : second;
        first = values[i] > values[first] ? i : first;
    }
    lanczos->rows[0] = first;
    lanczos->rows[1] = second;
    lanczos->values[0] = values[first];
    lanczos->values[1] = real_max(values[second], 0);
}
