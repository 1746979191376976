#include "stats/compare.h"

#include "stats/classic.h"
#include "stats/tails.h"

#include <math.h>

enum { CELLS_WORTH_THREADS = 30000, ROWS_AT_ONCE = 64 };

constexpr double LARGEST_SAFE = 1e100;
constexpr double SMALLEST_SAFE = 1e-100;
constexpr double FULL_LEVERAGE = 1 - 1e-9;
constexpr double NEGLIGIBLE_FACTOR = 1e-9;

/* The weighted means of the values that are not missing. */
static void average(size_t from, const size_t *into, const double *weights, const double *values,
                    size_t count, double *means, double *totals)
{
    memset(means, 0, count * sizeof *means);
    memset(totals, 0, count * sizeof *totals);
    for (size_t i = 0; i < from;) {
        size_t at = into[i];
        double sum = means[at], total = totals[at];
        for (; i < from && into[i] == at; i++) {
            double weight = weights ? weights[i] : 1;
            sum += isnan(values[i]) ? 0 : weight * values[i];
            total += isnan(values[i]) ? 0 : weight;
        }
        means[at] = sum;
        totals[at] = total;
    }
    for (size_t at = 0; at < count; at++)
        means[at] /= totals[at];
}

Extent compare_observe(const Design *design, double *values, double *scratch)
{
    const Averaging *summary = &design->summary;
    if (summary->into) {
        average(summary->from, summary->into, summary->weights, values, design->count, scratch,
                scratch + design->count);
        memcpy(values, scratch, design->count * sizeof *values);
    }
    Extent extent = center_extent(values, design->count);
    if (!center_varies(extent))
        for (size_t i = 0; i < design->count; i++)
            values[i] -= values[i];
    return extent;
}

/* B's mean minus A's, or the largest minus the smallest. */
static double plain_effect(const Design *design, const double *values, const double *means)
{
    if (!design->contrast) {
        Extent extent = center_extent(means, design->groups);
        return extent.count > 1 ? extent.high - extent.low : NAN;
    }
    double sums[2] = {}, sizes[2] = {};
    for (size_t i = 0; i < design->count; i++)
        if (design->side[i] < 2 && !isnan(values[i])) {
            sums[design->side[i]] += values[i];
            sizes[design->side[i]]++;
        }
    return sums[1] / sizes[1] - sums[0] / sizes[0];
}

/* Turns leverages h into the factors w / (|w| sqrt(1 - h)) of the HC2 variance estimator. An
 * observation that is fitted exactly leaves no residual, so the others stand in for it. */
static void to_factors(const double *weights, double length, size_t count, double *leverages)
{
    double unseen = 0, others = 0;
    for (size_t i = 0; i < count; i++) {
        unseen += leverages[i] < FULL_LEVERAGE ? 0 : weights[i] * weights[i];
        others += leverages[i] < FULL_LEVERAGE;
    }
    for (size_t i = 0; i < count; i++) {
        double squared = (weights[i] * weights[i] + unseen / others) / (1 - leverages[i]);
        leverages[i] = leverages[i] < FULL_LEVERAGE && length > 0
                           ? copysign(sqrt(squared), weights[i]) / length
                           : 0;
    }
}

/* A complete row's factors; for an F, their root mean square over the directions that it tests. */
static double *typical_factors(LinearTest *test)
{
    size_t count = test->design->count;
    double *factors = NEW(double, count);
    linear_leverages(&test->full, factors);
    if (!test->design->contrast) {
        linear_leverages(&test->reduced, test->direction);
        for (size_t i = 0; i < count; i++)
            test->direction[i] = sqrt(fmax(factors[i] - test->direction[i], 0));
        test->length = sqrt((double)test->tested);
    }
    to_factors(test->direction, test->length, count, factors);
    return factors;
}

typedef struct {
    const Design *design;
    const RowSource *rows;
    CompareOptions options;
    Comparison *comparison;
    LinearFit *fits;
    size_t *tested;
    double *factors;
} RowTests;

/* Observations outside the contrast get no column. Too many are summed in random clusters, which
 * leaves the variance unbiased and costs degrees of freedom. */
static void prepare_noise(RowTests *tests, LinearTest *complete)
{
    const Design *design = tests->design;
    size_t *column = tests->comparison->noise_column = NEW(size_t, design->count);
    size_t used = 0, most = tests->options.noise_columns;
    tests->factors = typical_factors(complete);
    for (size_t i = 0; i < design->count; i++)
        column[i] = fabs(tests->factors[i]) > NEGLIGIBLE_FACTOR ? used++ : NOT_FOUND;
    double df = linear_robust_df(&complete->full, tests->factors);
    for (size_t i = 0; most && used > most && i < design->count; i++)
        column[i] = design->identity[i] % most;
    tests->comparison->noise = noise_new(tests->rows->count, size_min(used, most),
                                         used > most ? 1 / (1 / df + 1 / (double)most) : df);
}

/* In units of the row's own sd for now, which keeps them within a float's range. */
static void share_noise(const RowTests *tests, size_t row, const LinearTest *test, bool typical,
                        const double *residuals, double *scratch)
{
    size_t count = tests->design->count;
    const size_t *column = tests->comparison->noise_column;
    const double *factors = typical ? tests->factors : scratch;
    if (!typical) {
        linear_leverages(&test->full, scratch);
        to_factors(test->direction, test->length, count, scratch);
    }
    float *shares = noise_row(&tests->comparison->noise, row);
    double scale = 1 / sqrt(tests->fits[row].variance);
    for (size_t i = 0; i < count; i++)
        if (column[i] != NOT_FOUND)
            shares[column[i]] += (float)(factors[i] * residuals[i] * scale);
}

/* One thread's. */
typedef struct {
    double *values, *scratch;
    LinearTest complete, partial;
    Classic *classic;
} RowTester;

static void fit_row(const RowTests *tests, RowTester *tester, size_t row, Extent extent)
{
    const Design *design = tests->design;
    Outcome *outcome = &tests->comparison->outcomes[row];
    bool complete = extent.count == design->count;
    LinearTest *test = complete ? &tester->complete : &tester->partial;
    if (!complete)
        linear_adapt_test(test, tester->values);
    LinearFit fit = tests->fits[row] = linear_fit(test, tester->values);
    tests->tested[row] = test->tested;
    outcome->sd = sqrt(fit.variance);
    if (design->contrast)
        outcome->effect = fit.signal * test->length;
    if (tests->factors && fit.variance > 0 && test->tested)
        share_noise(tests, row, test, complete && design->contrast, tester->values,
                    tester->scratch);
}

static Extent test_row(const RowTests *tests, RowTester *tester, size_t row)
{
    const Design *design = tests->design;
    Outcome *outcome = &tests->comparison->outcomes[row];
    double *values = tester->values, *means = tests->comparison->means;
    tests->rows->fetch(tests->rows->source, row, values);
    if (means) {
        means += row * design->groups;
        average(design->summary.from, design->group, nullptr, values, design->groups, means,
                tester->scratch);
    }
    Extent extent = compare_observe(design, values, tester->scratch);
    outcome->mean = extent.mean;
    outcome->varies = center_varies(extent);
    if (!design->contrast || tester->classic)
        outcome->effect = plain_effect(design, values, means);
    if (!outcome->varies)
        outcome->effect -= outcome->effect;
    if (tester->classic) {
        classic_load(tester->classic, values);
        outcome->stat = classic_test(tester->classic, design->side, &outcome->p);
    } else if (outcome->varies || !tests->options.skip_constant) {
        fit_row(tests, tester, row, extent);
    } else {
        tests->fits[row].signal = NAN;
    }
    return extent;
}

static void moderate_rows(const RowTests *tests)
{
    Comparison *comparison = tests->comparison;
    size_t count = tests->rows->count;
    bool directed = tests->design->contrast;
    double *scratch = NEW(double, count);
    double least = tests->options.skip_constant ? MODERATE_LOW_FLOOR : MODERATE_LIMMA_FLOOR;
    Prior prior = comparison->prior = moderate_prior(tests->fits, count, least, scratch);
    free(scratch);
#pragma omp parallel for if (count > CELLS_WORTH_THREADS / 10)
    for (size_t row = 0; row < count; row++) {
        LinearFit fit = tests->fits[row];
        comparison->outcomes[row].stat = moderate_stat(prior, fit, directed);
        if (!tests->options.skip_p)
            comparison->outcomes[row].p = moderate_p(prior, fit, directed, tests->tested[row]);
        if (!tests->factors || fit.variance == 0)
            continue;
        float *shares = noise_row(&comparison->noise, row);
        float scale = (float)sqrt(fit.variance / moderate_variance(prior, fit));
        for (size_t i = 0; i < comparison->noise.stride; i++)
            shares[i] *= scale;
    }
}

Comparison compare_rows(const Design *design, const RowSource *rows, CompareOptions options)
{
    tails_prepare();
    bool moderated = design->test == TEST_MODERATED;
    size_t constant = 0, unsafe_row = NOT_FOUND, replicates = design->summary.from;
    Comparison comparison = {NEW(Outcome, rows->count)};
    if (!options.skip_means || !design->contrast)
        comparison.means = NEW(double, rows->count * design->groups);
    RowTests tests = {
        design, rows, options, &comparison, NEW(LinearFit, rows->count), NEW(size_t, rows->count)};
    LinearTest complete = linear_new_test(design);
    comparison.tested = complete.tested;
    if (options.noise_columns)
        prepare_noise(&tests, &complete);
    linear_free_test(&complete);
#pragma omp parallel if (rows->count * replicates > CELLS_WORTH_THREADS)
    {
        RowTester tester = {NEW(double, replicates), NEW(double, 2 * replicates),
                            linear_new_test(design), linear_new_test(design),
                            moderated ? nullptr : classic_new(design)};
#pragma omp for schedule(dynamic, ROWS_AT_ONCE) reduction(+ : constant) reduction(min : unsafe_row)
        for (size_t row = 0; row < rows->count; row++) {
            Extent extent = test_row(&tests, &tester, row);
            double size = fmax(fabs(extent.low), fabs(extent.high));
            if (!comparison.outcomes[row].varies)
                constant++;
            else if (size > LARGEST_SAFE || size < SMALLEST_SAFE)
                unsafe_row = size_min(unsafe_row, row);
        }
        free(tester.values);
        free(tester.scratch);
        linear_free_test(&tester.complete);
        linear_free_test(&tester.partial);
        if (tester.classic)
            classic_free(tester.classic);
    }
    comparison.constant = constant;
    comparison.unsafe_row = unsafe_row;
    if (moderated && unsafe_row == NOT_FOUND)
        moderate_rows(&tests);
    free(tests.fits);
    free(tests.tested);
    free(tests.factors);
    return comparison;
}

void compare_trim(Comparison *comparison)
{
    free(comparison->means);
    free(comparison->noise.shares);
    comparison->means = nullptr;
    comparison->noise.shares = nullptr;
}

void compare_free(Comparison *comparison)
{
    compare_trim(comparison);
    free(comparison->outcomes);
    free(comparison->noise_column);
}

double compare_spread(const Outcome *outcomes, size_t count)
{
    double known = 0, sum = 0, squares = 0;
    for (const Outcome *outcome = outcomes; outcome < outcomes + count; outcome++)
        if (!isnan(outcome->stat)) {
            known++;
            sum += outcome->stat;
            squares += outcome->stat * outcome->stat;
        }
    return sqrt(squares / known - pow(sum / known, 2));
}
