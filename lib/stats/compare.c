#include "stats/compare.h"

#include "stats/classic.h"
#include "stats/tails.h"

#include <math.h>

enum { CELLS_WORTH_THREADS = 30000, ROWS_AT_ONCE = 64 };

static const double LARGEST_SAFE = 1e100, SMALLEST_SAFE = 1e-100;

typedef struct {
    const Design *design;
    double *values, *sizes;
    Basis complete, partial;
    Classic *classic;
} Worker;

Extent compare_flatten(double *values, size_t count)
{
    Extent extent = center_extent(values, count);
    if (!center_varies(extent))
        for (size_t i = 0; i < count; i++)
            values[i] -= values[i];
    return extent;
}

/* Fills in the groups' means, and returns B's minus A's, or the largest minus the smallest. */
static double average_groups(const Worker *worker, double *means)
{
    const Design *design = worker->design;
    memset(worker->sizes, 0, design->groups * sizeof *worker->sizes);
    size_t group_on[2] = {0};
    for (size_t i = 0; i < design->count; i++) {
        bool present = !isnan(worker->values[i]);
        means[design->group[i]] += present ? worker->values[i] : 0;
        worker->sizes[design->group[i]] += present;
        if (design->side[i] < 2)
            group_on[design->side[i]] = design->group[i];
    }
    for (size_t group = 0; group < design->groups; group++)
        means[group] /= worker->sizes[group];
    if (design_is_directed(design))
        return means[group_on[1]] - means[group_on[0]];
    Extent extent = center_extent(means, design->groups);
    return extent.count > 1 ? extent.high - extent.low : NAN;
}

static LinearFit fit_row(Worker *worker, bool complete, Outcome *outcome, size_t *tested)
{
    Basis *basis = complete ? &worker->complete : &worker->partial;
    if (!complete)
        linear_adapt(basis, worker->values);
    LinearFit fit = linear_fit(basis, worker->values);
    if (design_is_directed(worker->design))
        outcome->effect = fit.signal / basis->last_length;
    *tested = basis->tested;
    return fit;
}

static Prior moderate_rows(const LinearFit *fits, const size_t *tested, size_t count, bool directed,
                           Outcome *outcomes)
{
    double *scratch = NEW(double, count);
    Prior prior = moderate_prior(fits, count, scratch);
    free(scratch);
#pragma omp parallel for if (count > CELLS_WORTH_THREADS / 10)
    for (size_t row = 0; row < count; row++) {
        outcomes[row].stat = moderate_stat(prior, fits[row], directed);
        outcomes[row].p = moderate_p(prior, fits[row], directed, tested[row]);
    }
    return prior;
}

Comparison compare_rows(const Design *design, const RowSource *rows)
{
    tails_prepare();
    Outcome *outcomes = NEW(Outcome, rows->count);
    double *means = NEW(double, rows->count * design->groups);
    LinearFit *fits = NEW(LinearFit, rows->count);
    size_t *tested = NEW(size_t, rows->count), constant = 0, unsafe_row = NOT_FOUND;
#pragma omp parallel if (rows->count * design->count > CELLS_WORTH_THREADS)
    {
        Worker worker = {design,
                         NEW(double, design->count),
                         NEW(double, design->groups),
                         linear_new_basis(design),
                         linear_new_basis(design),
                         classic_new(design)};
#pragma omp for schedule(dynamic, ROWS_AT_ONCE) reduction(+ : constant) reduction(min : unsafe_row)
        for (size_t row = 0; row < rows->count; row++) {
            Outcome *outcome = &outcomes[row];
            rows->fetch(rows->source, row, design, worker.values);
            outcome->effect = average_groups(&worker, means + row * design->groups);
            Extent extent = compare_flatten(worker.values, design->count);
            double size = fmax(fabs(extent.low), fabs(extent.high));
            if (!center_varies(extent)) {
                outcome->effect -= outcome->effect;
                constant++;
            } else if (size > LARGEST_SAFE || size < SMALLEST_SAFE) {
                unsafe_row = size_min(unsafe_row, row);
            }
            if (design->test == TEST_MODERATED) {
                fits[row] = fit_row(&worker, extent.count == design->count, outcome, &tested[row]);
            } else {
                classic_load(worker.classic, worker.values);
                outcome->stat = classic_test(worker.classic, design->side, &outcome->p);
            }
        }
        free(worker.values);
        free(worker.sizes);
        linear_free_basis(&worker.complete);
        linear_free_basis(&worker.partial);
        classic_free(worker.classic);
    }
    Prior prior = {0};
    if (design->test == TEST_MODERATED && unsafe_row == NOT_FOUND)
        prior = moderate_rows(fits, tested, rows->count, design_is_directed(design), outcomes);
    free(fits);
    free(tested);
    return (Comparison){outcomes, means, prior, constant, unsafe_row};
}

void compare_free(Comparison *comparison)
{
    free(comparison->outcomes);
    free(comparison->means);
}
