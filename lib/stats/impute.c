#include "stats/impute.h"

#include "stats/blas.h"
#include "stats/lowrank.h"

#include <math.h>

enum { HIGHEST_AUTO_RANK = 100, HELD_OUT_CELLS = 50000, RANKS_WITHOUT_GAIN = 2 };

static const double MOST_HELD_OUT = 0.1;

/* Stopping d residual sds short adds about d^2 / 2 to the relative error. */
static const Effort SEARCH = {0.05, 8}, FINAL = {0.01, 100};

/* A higher rank must lower the held-out error by this factor. */
static const double WORTHWHILE = 0.999;

/* On the scale of the widest row, an error that only rounding explains. */
static const double EXACT = 1e-7;

/* One dimension goes to the row means, and one must be left to measure the noise. */
static size_t highest_rank(const Gaps *gaps)
{
    return gaps->columns < 2 ? 0 : size_min(gaps->columns - 2, gaps->count - 1);
}

/* A component has rows + columns parameters. In a sparse matrix, a fit with more than half as many
 * parameters as observed cells drifts on to fit the noise, too slowly for the search to see it. */
static size_t highest_auto_rank(const Gaps *gaps)
{
    double cells = (double)(gaps->count * gaps->columns);
    double observed = cells - (double)gaps->starts[gaps->count];
    double room = fmax(0.5, observed / cells) * observed / (double)(gaps->count + gaps->columns);
    return size_min(highest_rank(gaps), (size_t)fmin(HIGHEST_AUTO_RANK, ceil(room)));
}

/* Climbs through 0, 1, 2, 3, 4, 6, 9, 13, ..., each fit starting from the last. */
static void choose_rank(const ImputeJob *job, Gaps *gaps, Imputed *result)
{
    double cells = (double)(gaps->count * gaps->columns), best = INFINITY;
    gaps_list(gaps, (Holdout){job->row_keys, job->column_keys,
                              fmin(MOST_HELD_OUT, HELD_OUT_CELLS / cells), job->seed});
    LowRank model = {random_stream(job->seed, 1)};
    size_t highest = highest_auto_rank(gaps), failures = 0;
    for (size_t rank = 0;; rank = size_min(highest, rank + size_max(1, rank / 2))) {
        lowrank_fit(&model, gaps, rank, SEARCH);
        double error = gaps_holdout_error(gaps);
        failures++;
        if (error < WORTHWHILE * best) {
            best = error;
            failures = 0;
            result->rank = rank;
            result->holdout_error = error / gaps->scale;
        }
        if (rank == highest || failures == RANKS_WITHOUT_GAIN || best < EXACT)
            break;
    }
    lowrank_free(&model);
}

/* Back on the input's scale, with the constant rows' fills among them. */
static double *collect_fills(const Gaps *gaps)
{
    size_t count = 0, capacity = gaps->columns;
    double *fills = NEW(double, capacity);
    for (size_t row = 0, i = 0; row < gaps->rows; row++) {
        RESERVE(fills, capacity, count + gaps->columns);
        if (i < gaps->count && gaps->varying[i] == row) {
            for (size_t gap = gaps->starts[i]; gap < gaps->starts[i + 1]; gap++)
                fills[count++] = gaps->centers[row] + gaps->fills[gap] / gaps->scale;
            i++;
            continue;
        }
        for (size_t j = 0; j < gaps->columns; j++)
            if (isnan(gaps->values[row * gaps->columns + j]))
                fills[count++] = gaps->centers[row];
    }
    return fills;
}

Imputed impute_matrix(const ImputeJob *job)
{
    blas_prepare();
    Imputed result = {.holdout_error = NAN, .settled = true};
    Gaps gaps = gaps_new(job->values, job->rows, job->columns);
    if (gaps.count > 0) {
        if (job->rank == IMPUTE_AUTO)
            choose_rank(job, &gaps, &result);
        else
            result.rank = size_min(job->rank, highest_rank(&gaps));
        gaps_list(&gaps, (Holdout){0});
        LowRank model = {random_stream(job->seed, 0)};
        result.settled = lowrank_fit(&model, &gaps, result.rank, FINAL);
        lowrank_free(&model);
    }
    result.fills = collect_fills(&gaps);
    gaps_free(&gaps);
    return result;
}
