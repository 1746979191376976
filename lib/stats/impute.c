#include "stats/impute.h"

#include "stats/axes.h"
#include "stats/blas.h"
#include "stats/gaps.h"
#include "stats/random.h"
#include "stats/simd.h"

#include <math.h>

/* Row means plus shrunken principal components, fitted to the observed cells by alternating
 * between the rows' scores and the samples' loadings. The shrinkage is that of regularised
 * iterative PCA (Josse and Husson 2012). */

/* Start from {.random = ...}. */
typedef struct {
    Random random;
    double *basis; /* width x columns: the constant, the components, then a few spare directions */
    size_t width;
    double *weights; /* the share of each direction that the fit keeps */
    double variance; /* of the residuals */
} LowRank;

/* A fit ends when a sweep moves the fills by less than `tolerance` x the residual sd, or after
 * `sweeps`. A small matrix, whose sweeps cost little, gets more. */
typedef struct {
    double tolerance, sweeps;
} StoppingRule;

/* Spare directions let the last components settle in a few sweeps. */
enum { SPARE_DIRECTIONS = 5, FEWEST_SWEEPS = 3 };

/* At SMALL_CELLS cells a fit may take twice its sweeps. */
constexpr double SMALL_CELLS = 2e5;
constexpr double MOST_LENGTHENING = 50;

/* The share of the sum of squares below which the residual is rounding error. */
constexpr double ROUNDING = 1e-14;

/* Removes the earlier directions from the one that follows them, and returns its length. */
static double remove_earlier(double *basis, size_t earlier, size_t columns)
{
    double *direction = basis + earlier * columns;
    for (size_t k = 0; k < earlier; k++) {
        const double *other = basis + k * columns;
        cblas_daxpy((int)columns, -cblas_ddot((int)columns, direction, 1, other, 1), other, 1,
                    direction, 1);
    }
    return cblas_dnrm2((int)columns, direction, 1);
}

/* Gram-Schmidt, twice, for direction k. Returns its new part's length; one with no new part is
 * drawn at random, and gives 0. */
static double orthonormalise(LowRank *model, size_t k, size_t columns)
{
    double *direction = model->basis + k * columns;
    double first = remove_earlier(model->basis, k, columns);
    double length = remove_earlier(model->basis, k, columns);
    if (length > first / 2 && isnormal(length)) {
        cblas_dscal((int)columns, 1 / length, direction, 1);
        return length;
    }
    for (size_t j = 0; j < columns; j++)
        direction[j] = random_uniform(&model->random) - 0.5;
    orthonormalise(model, k, columns);
    return 0;
}

static void widen(LowRank *model, size_t width, size_t columns)
{
    RESIZE(model->basis, width * columns);
    for (size_t k = model->width; k < width; k++) {
        for (size_t j = 0; j < columns; j++)
            model->basis[k * columns + j] = k == 0;
        orthonormalise(model, k, columns);
    }
    model->width = width;
}

/* One step of subspace iteration with Rayleigh-Ritz, from product = basis Z'Z. The constant stays.
 * Writes each direction's eigenvalue, largest first. */
static void rayleigh_ritz(LowRank *model, const double *product, size_t columns,
                          double *eigenvalues)
{
    size_t count = model->width - 1;
    double *small = NEW(double, 2 * count * count), *turn = small + count * count;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)count, (int)columns, 1,
                product + columns, (int)columns, model->basis + columns, (int)columns, 0, small,
                (int)count);
    axes_find(small, count, eigenvalues + 1, turn);

    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)count, (int)columns, (int)count, 1,
                turn, (int)count, product + columns, (int)columns, 0, model->basis + columns,
                (int)columns);
    for (size_t k = 1; k < model->width; k++)
        eigenvalues[k] = orthonormalise(model, k, columns);
    free(small);
}

/* Averaged over all cells, the filled ones too, which have none. */
static double residual_variance(const Gaps *gaps, double squares, const double *eigenvalues,
                                size_t rank)
{
    double left = squares;
    for (size_t k = 1; k <= rank; k++)
        left -= eigenvalues[k];
    double freedom = (double)((gaps->count - rank) * (gaps->columns - 1 - rank));
    return fmax(left, ROUNDING * squares) / freedom;
}

/* Refills the gaps, and returns false if they had not settled. It starts from the last fit, whose
 * rank must not be higher. */
static bool lowrank_fit(LowRank *model, Gaps *gaps, size_t rank, StoppingRule rule)
{
    size_t columns = gaps->columns, width = size_min(1 + rank + SPARE_DIRECTIONS, columns);
    widen(model, width, columns);
    double *product = NEW(double, (width * columns)), *eigenvalues = NEW(double, width);
    free(model->weights);
    double *weights = model->weights = NEW(double, width),
           gap_count = (double)gaps->starts[gaps->count];
    double cells = (double)(gaps->count * columns), observed = 1 - gap_count / cells;
    double most_sweeps = rule.sweeps * fmin(MOST_LENGTHENING, 1 + SMALL_CELLS / cells);

    /* The first sweep moves nothing: it only finds the components of the fills as they stand. */
    Directions directions = {model->basis, weights, width, 0};
    bool settled = false;
    for (int sweep = 1; sweep <= most_sweeps && !settled; sweep++) {
        SweepSums sums = sweep_rows(gaps, directions, product);
        rayleigh_ritz(model, product, columns, eigenvalues);
        double variance = model->variance =
            residual_variance(gaps, sums.squares, eigenvalues, rank) / observed;
        settled =
            sweep >= FEWEST_SWEEPS && sums.change <= pow(rule.tolerance, 2) * variance * gap_count;

        /* Noise alone would add this much to an eigenvalue of a complete matrix. A component no
         * stronger than the fills' last move may be only their error, which it would preserve. */
        double noise = variance * (double)(gaps->count + columns);
        double uncertainty = observed * noise + sums.most_in_row + sums.most_in_column;
        weights[0] = 1;
        for (size_t k = 1; k <= rank; k++) {
            double signal = fmax(0, eigenvalues[k] - uncertainty);
            weights[k] = signal / (signal + uncertainty + (1 - observed) * noise);
        }
        directions.used = 1 + rank;
    }
    free(product);
    free(eigenvalues);
    return settled;
}

static void lowrank_free(LowRank *model)
{
    free(model->basis);
    free(model->weights);
}

enum { HIGHEST_AUTO_RANK = 100, HELD_OUT_CELLS = 50000, RANKS_WITHOUT_GAIN = 2 };

constexpr double MOST_HELD_OUT = 0.1;

/* Stopping d residual sds short adds about d^2 / 2 to the relative error. */
static const StoppingRule SEARCH = {0.05, 8}, FINAL = {0.01, 100};

/* A higher rank must lower the held-out error by this factor. */
constexpr double WORTHWHILE = 0.999;

/* On the scale of the widest row, an error that only rounding explains. */
constexpr double EXACT = 1e-7;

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

/* The Bayes factor for row i's following the components, against its being noise about its mean.
 * Its own variance has a prior of a few degrees of freedom. `row` is scratch. */
static double evidence_of_signal(const LowRank *model, const Gaps *gaps, size_t rank, size_t i,
                                 double *row)
{
    enum { PRIOR_FREEDOM = 4, LARGEST_LOG = 300 };
    size_t columns = gaps->columns;
    gaps_load_row(gaps, i, row);
    double squares = simd_dot(row, row, columns), observed = squares, penalty = 0;
    for (size_t gap = gaps->starts[i]; gap < gaps->starts[i + 1]; gap++)
        observed -= gaps->fills[gap] * gaps->fills[gap];
    double freedom = (double)(columns - 1 - (gaps->starts[i + 1] - gaps->starts[i]));
    for (size_t k = 0; k <= rank; k++) {
        double weight = model->weights[k];
        squares -= weight * pow(simd_dot(row, model->basis + k * columns, columns), 2);
        if (k)
            penalty += log1p(freedom / (double)(columns - 1) * weight / fmax(1 - weight, ROUNDING));
    }
    double prior = PRIOR_FREEDOM * model->variance;
    double fit = log((fmax(observed, 0) + prior) / (fmax(squares, 0) + prior));
    return exp(fmin(((freedom + PRIOR_FREEDOM) * fit - penalty) / 2, LARGEST_LOG));
}

/* The components hold the differences between groups. Filling a row of noise from them would
 * enlarge its chance difference and shrink its variance, so it keeps its mean. */
static void shrink_noise_rows(const LowRank *model, Gaps *gaps, size_t rank)
{
    double *ratios = NEW(double, gaps->count);
#pragma omp parallel if ((double)(gaps->count * gaps->columns) > SMALL_CELLS)
    {
        double *row = NEW(double, gaps->columns);
#pragma omp for
        for (size_t i = 0; i < gaps->count; i++)
            ratios[i] = evidence_of_signal(model, gaps, rank, i, row);
        free(row);
    }
    double prior = dropout_mixing_weight(ratios, gaps->count), few_signals = 2 * pow(1 - prior, 8);
    for (size_t i = 0; i < gaps->count; i++) {
        double noise = (1 - prior) / (prior * ratios[i] + 1 - prior);
        /* The posterior mean is too bold for a test, the more so the more of the row is filled and
         * the more of the rows are noise. The constants give up at most 2% of its accuracy. */
        double filled = (double)(gaps->starts[i + 1] - gaps->starts[i]) / (double)gaps->columns;
        for (size_t gap = gaps->starts[i]; gap < gaps->starts[i + 1]; gap++)
            gaps->fills[gap] *= fmax(0, 1 - noise * (0.5 + 2 * filled + few_signals));
    }
    free(ratios);
}

/* Back on the input's scale, with the constant rows' fills among them. */
static double *collect_fills(const Gaps *gaps)
{
    size_t count = 0, total = 0;
    for (size_t row = 0; row < gaps->rows; row++)
        total += gaps->columns - gaps->extents[row].count;
    double *fills = NEW(double, total);
    for (size_t row = 0, i = 0; row < gaps->rows; row++) {
        if (i < gaps->count && gaps->varying[i] == row) {
            for (size_t gap = gaps->starts[i]; gap < gaps->starts[i + 1]; gap++)
                fills[count++] = gaps->centers[row] + gaps->fills[gap] / gaps->scale;
            i++;
            continue;
        }
        for (size_t j = gaps->extents[row].count; j < gaps->columns; j++)
            fills[count++] = gaps->centers[row];
    }
    return fills;
}

Imputed impute_matrix(const ImputeJob *job)
{
    blas_prepare();
    Imputed result = {.holdout_error = NAN, .settled = true};
    Gaps gaps = gaps_new(job->values, job->rows, job->columns);
    double sd = 0;
    if (gaps.count > 0) {
        if (job->rank == IMPUTE_AUTO)
            choose_rank(job, &gaps, &result);
        else
            result.rank = size_min(job->rank, highest_rank(&gaps));
        gaps_list(&gaps, (Holdout){});
        LowRank model = {random_stream(job->seed, 0)};
        result.settled = lowrank_fit(&model, &gaps, result.rank, FINAL);
        if (result.rank)
            shrink_noise_rows(&model, &gaps, result.rank);
        sd = fmax(sqrt(model.variance) / gaps.scale, result.holdout_error);
        lowrank_free(&model);
    }
    result.fills = collect_fills(&gaps);
    GappyMatrix matrix = {job->values, job->rows, job->columns, gaps.extents};
    Extent *extents = gaps.extents;
    gaps.extents = nullptr;
    gaps_free(&gaps);
    result.is_low = job->cause == GAPS_AUTO ? dropout_is_evident(matrix) : job->cause == GAPS_LOW;
    if (result.is_low && sd > 0)
        result.absent = dropout_lower_fills(matrix, sd, result.fills);
    free(extents);
    return result;
}
