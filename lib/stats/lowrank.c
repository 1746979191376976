#include "stats/lowrank.h"

#include "stats/axes.h"
#include "stats/blas.h"
#include "stats/sweep.h"

#include <math.h>

/* Spare directions let the last components settle in a few sweeps. */
enum { SPARE_DIRECTIONS = 5, FEWEST_SWEEPS = 3 };

/* At SMALL_CELLS cells a fit may take twice its sweeps. */
static const double SMALL_CELLS = 2e5, MOST_LENGTHENING = 50;

/* The share of the sum of squares below which the residual is rounding error. */
static const double ROUNDING = 1e-14;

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
static void turn_basis(LowRank *model, const double *product, size_t columns, double *eigenvalues)
{
    size_t count = model->width - 1;
    double *small = NEW(double, 2 * count * count), *turn = small + count * count;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)count, (int)columns, 1,
                product + columns, (int)columns, model->basis + columns, (int)columns, 0, small,
                (int)count);
    axes_find(small, count, turn);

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

bool lowrank_fit(LowRank *model, Gaps *gaps, size_t rank, Effort effort)
{
    size_t columns = gaps->columns, width = size_min(1 + rank + SPARE_DIRECTIONS, columns);
    widen(model, width, columns);
    double *product = NEW(double, (width * columns)), *eigenvalues = NEW(double, width);
    double *weights = NEW(double, width), gap_count = (double)gaps->starts[gaps->count];
    double cells = (double)(gaps->count * columns), observed = 1 - gap_count / cells;
    double most_sweeps = effort.sweeps * fmin(MOST_LENGTHENING, 1 + SMALL_CELLS / cells);

    /* The first sweep moves nothing: it only finds the components of the fills as they stand. */
    Directions directions = {model->basis, weights, width, 0};
    bool settled = false;
    for (int sweep = 1; sweep <= most_sweeps && !settled; sweep++) {
        SweepSums sums = sweep_rows(gaps, directions, product);
        turn_basis(model, product, columns, eigenvalues);
        double variance = residual_variance(gaps, sums.squares, eigenvalues, rank) / observed;
        settled = sweep >= FEWEST_SWEEPS &&
                  sums.change <= pow(effort.tolerance, 2) * variance * gap_count;

        /* Noise alone would add this much to an eigenvalue of a complete matrix. A component no
         * stronger than the fills' last move may be only their error, which it would preserve. */
        double noise = variance * (double)(gaps->count + columns);
        double doubt = observed * noise + sums.most_in_row + sums.most_in_column;
        weights[0] = 1;
        for (size_t k = 1; k <= rank; k++) {
            double signal = fmax(0, eigenvalues[k] - doubt);
            weights[k] = signal / (signal + doubt + (1 - observed) * noise);
        }
        directions.used = 1 + rank;
    }
    free(product);
    free(eigenvalues);
    free(weights);
    return settled;
}

void lowrank_free(LowRank *model)
{
    free(model->basis);
}
