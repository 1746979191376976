#include "stats/lanczos.h"

#include "stats/blas.h"

/* Testing for convergence costs as much as several steps on a small matrix. Where products go
 * set by set, every step is tested, and each set stops on its own. */
enum { ALWAYS_SPANNED = IS_EXACT ? 32 : 11, MOST_ROUGH_STEPS = 48 };
enum { FIRST_TEST = IS_EXACT ? 24 : 8, FIRST_WARM_TEST = 5, STEPS_PER_TEST = IS_EXACT ? 4 : 2 };

/* For the pairs after the second. */
constexpr Real LESSER_TOLERANCE = (Real)1e-3;

constexpr Real LEAST_GAP = (Real)1e-3;

constexpr Real ROUNDING = 16 * REAL_EPSILON;

/* Random signs, and no element near 0: an eigenvector may lie almost wholly on one gene. */
static Real random_element(Random *random)
{
    double value = random_uniform(random) - 0.5;
    return (Real)(value + copysign(0.5, value));
}

Lanczos lanczos_new(size_t largest_size, size_t largest_rank)
{
    /* Rounding lets the null space into the basis, at worst at every other step. */
    size_t steps = size_min(largest_size, 2 * largest_rank + 2);
    steps = IS_EXACT ? steps : size_min(steps, MOST_ROUGH_STEPS);
    Lanczos lanczos = {{batch_new(1, steps), batch_new(1, steps)},
                       {batch_new(steps + 1, largest_size + ROW_BLOCK)},
                       steps,
                       .start = NEW(Real, largest_size),
                       batch_new(2, steps),
                       batch_new(1, steps),
                       batch_new(steps, steps)};
    Random random = random_stream(0, 0);
    for (size_t i = 0; i < largest_size; i++)
        lanczos.start[i] = random_element(&random);
    return lanczos;
}

void lanczos_free(Lanczos *lanczos)
{
    free(lanczos->projected.diagonal);
    free(lanczos->projected.beside);
    free(lanczos->basis.values);
    free(lanczos->start);
    free(lanczos->scratch);
    free(lanczos->leading);
    free(lanczos->rotation);
}

/* A few rows at a time, which are then still in the first cache for their second use. Returns the
 * norm of what is left. */
INLINED Batch orthogonalise(const Lanczos *lanczos, Batch *vector)
{
    BatchRows few = lanczos->basis;
    for (size_t i = 0; i < lanczos->basis.count; i += ROW_BLOCK) {
        Batch along[ROW_BLOCK];
        few.values = row_at(lanczos->basis, i);
        few.count = size_min(ROW_BLOCK, lanczos->basis.count - i);
        batch_dots(few, vector, along);
        for (size_t r = 0; r < few.count; r++)
            along[r] = batch_negated(along[r]);
        batch_combine(few, along, vector);
    }
    return batch_norm(vector, few.length);
}

/* 1 for each set that has not. The residual of a Ritz pair is the next coupling times its vector's
 * last element. */
INLINED Batch yet_to_converge(Lanczos *lanczos, Convergence until)
{
    const Tridiagonal *projected = &lanczos->projected;
    const Batch *values = lanczos->values;
    size_t last = projected->size - 1;
    Batch open = batch_of(0);
    tridiagonal_top_two(projected, lanczos->values);
    for (size_t which = until.pairs; which-- > 0;) {
        tridiagonal_vector(projected, &values[which], lanczos->leading, lanczos->scratch);
        EACH_SET (s) {
            Real residual = projected->beside[last].of[s] * real_abs(lanczos->leading[last].of[s]);
            Real allowed = until.tolerance * values[which].of[s] + REAL_NOISE * values[0].of[s];
            open.of[s] = residual > allowed ? 1 : open.of[s];
        }
    }
    return open;
}

/* Adds a row to the projected matrix, and returns the next basis vector, not yet scaled. */
INLINED Batch *take_step(Lanczos *lanczos, const Operator *matrix)
{
    Tridiagonal *projected = &lanczos->projected;
    size_t step = lanczos->basis.count++, length = matrix->size;
    Batch *current = row_at(lanczos->basis, step), *next = row_at(lanczos->basis, step + 1);
    matrix->multiply(matrix->context, current, next);
    if (step > 0)
        batch_add(next, batch_negated(projected->beside[step - 1]),
                  row_at(lanczos->basis, step - 1), length);
    projected->diagonal[step] = batch_dot(next, current, length);
    batch_add(next, batch_negated(projected->diagonal[step]), current, length);
    projected->beside[step] = orthogonalise(lanczos, next);
    projected->size = step + 1;
    return next;
}

/* What lies outside an invariant subspace may repeat an eigenvalue, so look there too. */
INLINED Batch restart(Lanczos *lanczos, Batch stuck, Batch *next)
{
    Random random = random_stream(0, lanczos->basis.count);
    for (size_t i = 0; i < lanczos->basis.length; i++) {
        Real element = random_element(&random);
        EACH_SET (s)
            next[i].of[s] += stuck.of[s] * element;
    }
    orthogonalise(lanczos, next);
    return orthogonalise(lanczos, next);
}

/* Some of the random start stays, in case a guess lacks the leading vector. */
INLINED Batch begin(Lanczos *lanczos, const Batch *guess)
{
    size_t size = lanczos->basis.length;
    Batch *first = lanczos->basis.values;
    for (size_t i = 0; i < size; i++)
        first[i] = batch_of(lanczos->start[i] * (Real)0.3 / real_sqrt((Real)size));
    batch_pad(first, size);
    if (guess)
        batch_add(first, batch_of(1), guess, size);
    return batch_norm(first, size);
}

/* A set that is done goes on with vectors of zeros. */
WIDELY_VECTORISED static void iterate(Lanczos *lanczos, const Operator *matrix, Batch trace,
                                      Convergence until)
{
    Tridiagonal *projected = &lanczos->projected;
    size_t size = matrix->size;
    bool singly = matrix->set_by_set;
    size_t test_at =
        (until.guess ? FIRST_WARM_TEST + 2 * (until.pairs - 1) : FIRST_TEST) - (singly ? 2 : 0);
    bool may_stop_early = until.pairs && size > (until.guess ? test_at + 2 : ALWAYS_SPANNED);
    Batch *next = lanczos->basis.values, captured = batch_of(0), stuck, open;
    for (Batch norm = begin(lanczos, until.guess);;) {
        batch_scale(next, batch_inverse(norm), next, size);
        next = take_step(lanczos, matrix);
        size_t last = projected->size - 1;
        norm = projected->beside[last];
        EACH_SET (s) {
            captured.of[s] += projected->diagonal[last].of[s];
            bool goes_on = norm.of[s] > ROUNDING * captured.of[s];
            Real missing = captured.of[s] < trace.of[s] * (1 - 4 * ROUNDING) ? (Real)1 : 0;
            stuck.of[s] = goes_on ? 0 : missing;
            open.of[s] = goes_on ? (Real)1 : missing;
            projected->beside[last].of[s] = norm.of[s] = goes_on ? norm.of[s] : 0;
        }
        if (last + 1 == size_min(size, lanczos->most_steps) || (last > 0 && !batch_any(open)))
            return;
        if (batch_any(stuck)) {
            may_stop_early = false;
            norm = restart(lanczos, stuck, next);
            EACH_SET (s)
                norm.of[s] *= open.of[s];
        } else if (may_stop_early && last + 1 >= test_at) {
            open = yet_to_converge(lanczos, until);
            lanczos->has_leading = !batch_any(open);
            if (lanczos->has_leading)
                return;
            test_at += singly ? 1 : STEPS_PER_TEST;
            for (size_t s = 0; singly && s < BATCH; s++) {
                projected->beside[last].of[s] = norm.of[s] *= open.of[s];
                trace.of[s] *= open.of[s];
            }
        }
    }
}

void lanczos_run(Lanczos *lanczos, const Operator *matrix, const Batch *trace, Convergence until)
{
    size_t stride = batch_padded(size_round_up(matrix->size, ROW_BLOCK));
    lanczos->basis = (BatchRows){lanczos->basis.values, 0, matrix->size, stride};
    lanczos->has_leading = false;
    iterate(lanczos, matrix, *trace, until);
}

WIDELY_VECTORISED static void combine_basis(const Lanczos *lanczos, const Batch *factors,
                                            Batch *vector)
{
    batch_clear(vector, lanczos->basis.length);
    batch_combine(lanczos->basis, factors, vector);
}

/* Returns the eigenvectors of the projected matrix. */
static BatchRows diagonalise(Lanczos *lanczos, size_t sorted)
{
    size_t steps = lanczos->projected.size;
    BatchRows rotation = {lanczos->rotation, steps, steps, batch_padded(steps)};
    batch_clear(rotation.values, steps * rotation.stride);
    for (size_t i = 0; i < steps; i++)
        row_at(rotation, i)[i] = batch_of(1);
    tridiagonal_diagonalise(&lanczos->projected, sorted, rotation);
    lanczos->values[0] = lanczos->projected.diagonal[0];
    lanczos->values[1] = lanczos->projected.diagonal[1];
    return rotation;
}

static BatchRows write_vectors(const Lanczos *lanczos, BatchRows rotation, Batch *vectors)
{
    BatchRows basis = lanczos->basis;
    BatchRows written = {vectors, rotation.count, basis.length, batch_padded(basis.length)};
    if (IS_EXACT)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)written.count,
                    (int)written.stride, (int)basis.count, 1, (void *)rotation.values,
                    (int)rotation.stride, (void *)basis.values, (int)basis.stride, 0,
                    (void *)vectors, (int)written.stride);
    for (size_t i = 0; !IS_EXACT && i < written.count; i++)
        combine_basis(lanczos, row_at(rotation, i), row_at(written, i));
    return written;
}

BatchRows lanczos_all_vectors(Lanczos *lanczos, Batch *vectors)
{
    return write_vectors(lanczos, diagonalise(lanczos, 2), vectors);
}

BatchRows lanczos_top_vectors(Lanczos *lanczos, size_t most, Batch *vectors)
{
    size_t last = lanczos->projected.size - 1;
    const Batch coupling = lanczos->projected.beside[last];
    BatchRows rotation = diagonalise(lanczos, most);
    for (rotation.count = 2; rotation.count < size_min(most, last + 1); rotation.count++) {
        Batch excess;
        EACH_SET (s)
            excess.of[s] = coupling.of[s] * real_abs(row_at(rotation, rotation.count)[last].of[s]) -
                           LESSER_TOLERANCE * lanczos->values[0].of[s];
        if (batch_any(excess))
            break;
    }
    return write_vectors(lanczos, rotation, vectors);
}

void lanczos_leading_vectors(Lanczos *lanczos, size_t count, Batch *vectors)
{
    const Batch *values = lanczos->values;
    if (!lanczos->has_leading)
        tridiagonal_top_two(&lanczos->projected, lanczos->values);
    /* Found one by one, the vectors of all but equal values would not be orthogonal. */
    if (count > 1 && values[1].of[0] > (1 - LEAST_GAP) * values[0].of[0]) {
        lanczos_top_vectors(lanczos, count, vectors);
        return;
    }
    for (size_t which = 0; which < count; which++) {
        if (which > 0 || !lanczos->has_leading)
            tridiagonal_vector(&lanczos->projected, values + which, lanczos->leading,
                               lanczos->scratch);
        combine_basis(lanczos, lanczos->leading,
                      vectors + which * batch_padded(lanczos->basis.length));
    }
}
