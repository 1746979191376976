#include "roma/lanczos.h"

#include "stats/kernels.h"
#include "stats/random.h"

/* Testing for convergence costs as much as several steps on a small matrix. */
enum { ALWAYS_SPANNED = IS_EXACT ? 32 : 12, FIRST_TEST = IS_EXACT ? 24 : 8 };

#define ROUNDING (16 * REAL_EPSILON)

/* Random signs, and no element near 0: an eigenvector may lie almost wholly on one gene. */
static void fill_with_noise(Real *vector, size_t size, uint64_t stream)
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
                       .noise = real_new(1, largest_size),
                       .scratch = real_new(3, largest_size),
                       .leading = real_new(1, largest_size)};
    fill_with_noise(lanczos.noise, largest_size, 0);
    return lanczos;
}

void lanczos_free(Lanczos *lanczos)
{
    free(lanczos->projected.diagonal);
    free(lanczos->projected.beside);
    free(lanczos->basis);
    free(lanczos->noise);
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
    tridiagonal_top_two(projected, lanczos->values);
    for (int which = 1; which >= 0; which--) {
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
    size_t size = matrix->size, test_at = FIRST_TEST;
    bool may_stop_early = tolerance > 0 && size > ALWAYS_SPANNED;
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
            fill_with_noise(next, size, steps);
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
    memcpy(lanczos->basis, lanczos->noise, matrix->size * sizeof(Real));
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
        tridiagonal_top_two(&lanczos->projected, lanczos->values);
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
