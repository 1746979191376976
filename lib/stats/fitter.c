/* A set's scatter is an operator on one number for each row. Weights and the set's own centre are
 * applied on the fly, so its Gram matrix is never copied. */
#include "stats/fitter.h"

#include "stats/secular.h"

#include <stdint.h>

/* Below these, a spread of leave-one-out L1 and a second eigenvalue are rounding noise. */
constexpr Real NOISE_IN_L1 = (Real)(IS_EXACT ? 1e-12 : 1e-6);
constexpr Real NOISE_IN_L2 = (Real)(IS_EXACT ? 1e-13 : REAL_NOISE);

/* Centring by subtraction leaves only rounding error when less than this of the trace remains. */
constexpr Real LEAST_CENTRED_SHARE = (Real)(IS_EXACT ? 1e-10 : 1e-4);

/* Past this share of the trace, what is left without a row is refitted, not found by subtraction.
 */
constexpr Real DOMINANT_SHARE = (Real)0.9;

/* Fewer rows than this cannot be fitted, so none is dropped if it would come to that. */
enum { FEWEST_KEPT = 3 };

enum { SCREENING_VECTORS = 12, MOST_HALVINGS = IS_EXACT ? 100 : 32 };

Fitter *fitter_new(FitterPlan plan)
{
    size_t rows = plan.most_rows;
    Fitter *fitter = memory_new_aligned(1, sizeof *fitter);
    *fitter = (Fitter){plan,
                       lanczos_new(rows, plan.samples),
                       .pairs = 2,
                       .components = IS_EXACT ? 2 : 1,
                       .z = batch_new(1, rows),
                       .kept = batch_new(1, rows),
                       .weights = batch_new(1, rows),
                       .roots = batch_new(1, rows),
                       .along_mean = batch_new(1, rows),
                       .projections = {batch_new(1, rows), batch_new(1, rows)},
                       .guess = batch_new(1, rows),
                       .errors = batch_new(1, rows),
                       .scratch = {batch_new(1, rows), batch_new(1, rows)}};
    fitter->vectors = batch_new(fitter->lanczos.most_steps, rows);
    return fitter;
}

void fitter_free(Fitter *fitter)
{
    lanczos_free(&fitter->lanczos);
    void *arrays[] = {fitter->z,          fitter->kept,           fitter->weights,
                      fitter->roots,      fitter->along_mean,     fitter->vectors,
                      fitter->scratch[0], fitter->scratch[1],     fitter->errors,
                      fitter->guess,      fitter->projections[0], fitter->projections[1]};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(fitter);
}

INLINED void subtract_mean(const Fitter *fitter, const Batch *from, const Batch *along, Batch *y,
                           const Batch *part)
{
    size_t count = fitter->gram.matrix.size;
    Batch mean = batch_dot(along, from, count);
    EACH_SET (s)
        mean.of[s] /= -fitter->total_weight.of[s];
    batch_add(y, mean, part, count);
}

/* Each row's product with the combination of rows that x stands for: weighted, and centred. */
INLINED void project(const Fitter *fitter, const Batch *x, Batch *projections)
{
    const Operator *gram = &fitter->gram.matrix;
    batch_multiply(fitter->scratch[0], fitter->roots, x, gram->size);
    if (fitter->plan.own_center)
        subtract_mean(fitter, x, fitter->roots, fitter->scratch[0], fitter->weights);
    gram->multiply(gram->context, fitter->scratch[0], projections);
}

WIDELY_VECTORISED static void multiply_scatter(const void *context, const Batch *x, Batch *product)
{
    const Fitter *fitter = context;
    size_t count = fitter->gram.matrix.size;
    project(fitter, x, product);
    batch_multiply(product, fitter->roots, product, count);
    if (fitter->plan.own_center)
        subtract_mean(fitter, product, fitter->roots, product, fitter->roots);
    batch_scale(product, fitter->inverse_trace, product, count);
}

/* Weighs the kept rows. Returns 1 for each set whose rows then vary, and else 0. */
INLINED Batch weigh(Fitter *fitter, const Real *weights)
{
    const Operator *gram = &fitter->gram.matrix;
    size_t count = gram->size;
    for (size_t i = 0; i < count; i++) {
        Real weight = weights ? weights[i] : 1, root = real_sqrt(weight);
        EACH_SET (s) {
            fitter->weights[i].of[s] = fitter->kept[i].of[s] * weight;
            fitter->roots[i].of[s] = fitter->kept[i].of[s] * root;
        }
    }
    batch_pad(fitter->weights, count);
    batch_pad(fitter->roots, count);
    Batch total = fitter->total_weight = batch_dot(fitter->roots, fitter->roots, count);
    Batch raw = batch_dot(fitter->weights, fitter->gram.norms, count), varies;
    if (fitter->plan.own_center) {
        batch_scale(fitter->scratch[0], batch_inverse(total), fitter->weights, count);
        gram->multiply(gram->context, fitter->scratch[0], fitter->along_mean);
        fitter->mean_norm = batch_dot(fitter->scratch[0], fitter->along_mean, count);
    }
    EACH_SET (s) {
        Real trace = raw.of[s] - total.of[s] * fitter->mean_norm.of[s];
        Real least = real_max(LEAST_CENTRED_SHARE * raw.of[s], fitter->plan.noise * total.of[s]);
        varies.of[s] = trace > least ? 1 : 0;
        fitter->inverse_trace.of[s] = trace > least ? 1 / trace : 0;
    }
    return varies;
}

INLINED void run(Fitter *fitter, Batch varies, Convergence until)
{
    Operator scatter = {multiply_scatter, fitter, fitter->gram.matrix.size,
                        fitter->gram.matrix.set_by_set};
    lanczos_run(&fitter->lanczos, &scatter, &varies, until);
}

INLINED void keep_all(Fitter *fitter)
{
    for (size_t i = 0; i < fitter->gram.matrix.size; i++)
        fitter->kept[i] = batch_of(1);
    fitter->kept_count = batch_of((Real)fitter->gram.matrix.size);
}

/* How L1 changes with each row left out. That also moves the set's own centre, which takes
 * n / (n - 1) of the row's scatter. At most one row of a set can be dominant. With `errors`, the
 * changes come from a few eigenvectors, and may be off by so much. */
WIDELY_VECTORISED static void leave_one_out(Fitter *fitter, Batch *changes, Batch *errors)
{
    Lanczos *lanczos = &fitter->lanczos;
    size_t count = fitter->gram.matrix.size;
    Batch *shares = fitter->scratch[1], dominant = batch_of(0);
    bool spans = IS_EXACT && !errors;
    keep_all(fitter);
    run(fitter, weigh(fitter, nullptr),
        (Convergence){spans ? 0 : fitter->pairs, fitter->plan.tolerance});
    for (size_t i = 0; i < count; i++)
        EACH_SET (s) {
            Real own = fitter->mean_norm.of[s] - 2 * fitter->along_mean[i].of[s];
            shares[i].of[s] =
                real_max(fitter->gram.norms[i].of[s] + own, 0) * fitter->inverse_trace.of[s];
        }
    batch_pad(shares, count);
    for (size_t i = 0; errors && i < count; i++)
        EACH_SET (s)
            errors[i].of[s] = fitter->gram.squares[i].of[s] * fitter->inverse_trace.of[s] *
                              fitter->inverse_trace.of[s];
    Spectrum spectrum = {errors ? lanczos_top_vectors(lanczos, SCREENING_VECTORS, fitter->vectors)
                                : lanczos_all_vectors(lanczos, fitter->vectors),
                         lanczos->projected.diagonal, spans ? nullptr : shares, errors,
                         fitter->plan.own_center};
    secular_falls(&spectrum, changes, errors);
    const Batch l1 = lanczos->values[0];
    const Real leverage = fitter->plan.own_center ? (Real)count / (Real)(count - 1) : 1;
    for (size_t i = 0; i < count; i++)
        EACH_SET (s) {
            Real share = leverage * shares[i].of[s];
            changes[i].of[s] = (l1.of[s] * share - changes[i].of[s]) / (1 - share);
            fitter->kept[i].of[s] = share > DOMINANT_SHARE ? 0 : (Real)1;
            dominant.of[s] += 1 - fitter->kept[i].of[s];
        }
    fitter->has_plain_fit = !batch_any(dominant);
    if (fitter->has_plain_fit)
        return;
    Batch without = fitter_fit(fitter, nullptr).l1;
    for (size_t i = 0; i < count; i++)
        EACH_SET (s)
            changes[i].of[s] =
                fitter->kept[i].of[s] > 0 ? changes[i].of[s] : without.of[s] - l1.of[s];
}

/* Turns the changes in `z` into z-scores, and drops the outliers. Returns whether there are any. */
WIDELY_VECTORISED static bool drop_outliers(Fitter *fitter)
{
    size_t count = fitter->gram.matrix.size;
    Batch *z = fitter->z, mean = batch_of(0), left = mean, dropped;
    for (size_t i = 0; i < count; i++)
        EACH_SET (s)
            mean.of[s] += z[i].of[s] / (Real)count;
    for (size_t i = 0; i < count; i++)
        EACH_SET (s)
            z[i].of[s] -= mean.of[s];
    batch_pad(z, count);
    Batch norm = batch_norm(z, count), scale, limit;
    EACH_SET (s) {
        Real sd = norm.of[s] / real_sqrt((Real)(count - 1));
        scale.of[s] = sd > NOISE_IN_L1 ? 1 / sd : 0;
        limit.of[s] = sd > NOISE_IN_L1 ? fitter->plan.z_max * sd + NOISE_IN_L1 : INFINITY;
    }
    for (size_t i = 0; i < count; i++)
        EACH_SET (s)
            left.of[s] += fitter->kept[i].of[s] = real_abs(z[i].of[s]) > limit.of[s] ? 0 : (Real)1;
    EACH_SET (s) {
        dropped.of[s] = left.of[s] < FEWEST_KEPT ? 0 : (Real)count - left.of[s];
        fitter->kept_count.of[s] = (Real)count - dropped.of[s];
    }
    for (size_t i = 0; i < count; i++)
        EACH_SET (s)
            fitter->kept[i].of[s] = dropped.of[s] > 0 ? fitter->kept[i].of[s] : 1;
    batch_scale(z, scale, z, count);
    return batch_any(dropped);
}

/* Finds the changes roughly. Returns whether every row is then sure to be on its side of the limit.
 * Errors move the mean by at most theirs, and the sd by at most their root mean square. */
static bool screen(Fitter *fitter)
{
    size_t count = fitter->gram.matrix.size;
    const Real *changes = (Real *)fitter->z, *errors = (Real *)fitter->errors;
    leave_one_out(fitter, fitter->z, fitter->errors);
    double mean = 0, squares = 0, mean_error = 0, error_squares = 0, largest = 0, n = (double)count;
    for (size_t i = 0; i < count; i++) {
        mean += changes[i] / n;
        largest = fmax(largest, fitter->scratch[1][i].of[0]);
        mean_error += errors[i] / n;
        error_squares += errors[i] * errors[i] / (n - 1);
    }
    for (size_t i = 0; i < count; i++)
        squares += (changes[i] - mean) * (changes[i] - mean) / (n - 1);
    double z_max = fitter->plan.z_max, doubt = mean_error + z_max * sqrt(error_squares);
    for (size_t i = 0; i < count; i++)
        if (!(fabs(fabs(changes[i] - mean) - z_max * sqrt(squares)) >
              (errors[i] + doubt) / (1 - largest) + 2 * NOISE_IN_L1))
            return false;
    return fitter->has_plain_fit;
}

WIDELY_VECTORISED static void make_guess(Fitter *fitter)
{
    size_t count = fitter->gram.matrix.size;
    batch_scale(fitter->guess, batch_of((Real)0.5), fitter->vectors + batch_padded(count), count);
    batch_add(fitter->guess, batch_of(1), fitter->vectors, count);
    batch_multiply(fitter->guess, fitter->kept, fitter->guess, count);
}

void fitter_trim(Fitter *fitter, Gram gram)
{
    fitter->gram = gram;
    fitter->has_plain_fit = fitter->has_guess = false;
    keep_all(fitter);
    /* No z-score of n values exceeds (n - 1) / sqrt(n). */
    Real count = (Real)gram.matrix.size, z_max = fitter->plan.z_max;
    bool may_drop = count - 1 > z_max * real_sqrt(count);
    if (z_max == 0 || !(may_drop || IS_EXACT))
        return;
    if (!gram.squares || fitter->plan.own_center || !screen(fitter))
        leave_one_out(fitter, fitter->z, nullptr);
    /* From a guess, Lanczos may stop before it meets a repeated eigenvalue. */
    fitter->has_guess = fitter->has_plain_fit && !IS_EXACT;
    fitter->has_plain_fit &= !drop_outliers(fitter);
    if (fitter->has_guess)
        make_guess(fitter);
}

WIDELY_VECTORISED static Shares fit(Fitter *fitter, const Real *weights)
{
    Lanczos *lanczos = &fitter->lanczos;
    size_t count = fitter->gram.matrix.size, stride = batch_padded(count);
    Batch varies = weigh(fitter, weights);
    fitter->has_plain_fit &= !weights;
    if (!fitter->has_plain_fit) {
        run(fitter, varies,
            (Convergence){fitter->pairs, fitter->plan.tolerance,
                          fitter->has_guess ? fitter->guess : nullptr});
        lanczos_leading_vectors(lanczos, fitter->components, fitter->vectors);
    }
    Shares shares;
    EACH_SET (s) {
        bool rank_one = lanczos->values[1].of[s] <= NOISE_IN_L2;
        shares.l1.of[s] = varies.of[s] * (rank_one ? 1 : lanczos->values[0].of[s]);
        shares.l2.of[s] = rank_one ? 0 : lanczos->values[1].of[s];
    }
    for (size_t which = 0; which < fitter->components; which++) {
        Batch scale = batch_inverse(which ? shares.l2 : shares.l1);
        EACH_SET (s)
            scale.of[s] = real_sqrt(scale.of[s] * fitter->inverse_trace.of[s]);
        project(fitter, fitter->vectors + which * stride, fitter->projections[which]);
        batch_scale(fitter->projections[which], scale, fitter->projections[which], count);
    }
    return shares;
}

Shares fitter_fit(Fitter *fitter, const Real *weights)
{
    return fit(fitter, weights);
}

/* By bisection, which unlike a selection is the same work for every set. It ends when each has the
 * right count up to its `cut`, or else at a tie. Values that do not count are infinite. */
WIDELY_VECTORISED static Batch find_median(const Batch *values, size_t count, Batch finite,
                                           Batch bound)
{
    Batch rank, low = batch_negated(bound), cut = bound, within = finite, open = batch_of(1);
    EACH_SET (s)
        rank.of[s] = (Real)(int)((finite.of[s] + 1) / 2);
    for (size_t i = 0; i < MOST_HALVINGS && batch_any(open); i++) {
        Batch middle;
        CacheLine counts = {};
        EACH_SET (s)
            middle.of[s] = (low.of[s] + cut.of[s]) / 2;
        for (size_t j = 0; j < batch_lines(count); j++)
            ACROSS (w)
                counts.at[w] += LINES(values)[j].at[w] <= SPREAD(middle, w) ? 1 : 0;
        Batch below = line_total(counts);
        EACH_SET (s) {
            bool enough = below.of[s] >= rank.of[s];
            low.of[s] = enough ? low.of[s] : middle.of[s];
            cut.of[s] = enough ? middle.of[s] : cut.of[s];
            within.of[s] = enough ? below.of[s] : within.of[s];
            open.of[s] = within.of[s] - rank.of[s];
        }
    }
    Batch lower = batch_of(-INFINITY), upper = batch_of(INFINITY);
    for (size_t i = 0; i < count; i++)
        EACH_SET (s) {
            Real value = values[i].of[s];
            lower.of[s] = real_max(lower.of[s], value <= cut.of[s] ? value : -INFINITY);
            upper.of[s] = real_min(upper.of[s], value <= cut.of[s] ? INFINITY : value);
        }
    EACH_SET (s)
        lower.of[s] =
            2 * within.of[s] > finite.of[s] ? lower.of[s] : (lower.of[s] + upper.of[s]) / 2;
    return lower;
}

Batch fitter_shift(Fitter *fitter, const Real *signs)
{
    size_t count = fitter->gram.matrix.size;
    Batch *values = fitter->scratch[0], bound = batch_of(0);
    for (size_t i = 0; i < count; i++)
        EACH_SET (s) {
            Real value = fitter->projections[0][i].of[s] * signs[i];
            values[i].of[s] = fitter->kept[i].of[s] > 0 ? value : INFINITY;
            bound.of[s] = real_max(bound.of[s], fitter->kept[i].of[s] > 0 ? real_abs(value) : 0);
        }
    for (size_t i = count; i < batch_padded(count); i++)
        values[i] = batch_of(INFINITY);
    return find_median(values, count, fitter->kept_count, bound);
}
