/* The robust fit of a batch of sets: their leave-one-out outliers, then two leading components. */
#ifndef STATS_FITTER_H
#define STATS_FITTER_H

#include "stats/lanczos.h"

#define fitter_new IN_PRECISION(fitter_new)
#define fitter_free IN_PRECISION(fitter_free)
#define fitter_trim IN_PRECISION(fitter_trim)
#define fitter_fit IN_PRECISION(fitter_fit)
#define fitter_shift IN_PRECISION(fitter_shift)

/* The products of a set's rows with one another, the diagonal of that matrix, and that of its
 * square. The last may be nullptr. With it, outliers can usually be told without exact z-scores,
 * and z is then only near. */
typedef struct {
    Operator matrix;
    const Batch *norms, *squares;
} Gram;

typedef struct {
    size_t most_rows, samples;
    Real noise; /* a row whose squared length is below this is only rounding error */
    bool own_center;
    Real z_max;     /* 0 keeps every row */
    Real tolerance; /* of Lanczos's residuals; eigenvalues are right to about its square */
} FitterPlan;

/* One per thread. Trim a set, and then fit it with any weights. The arrays are by row. */
typedef struct {
    FitterPlan plan;
    Lanczos lanczos;
    Gram gram;

    /* The caller may lower these to save work. */
    size_t pairs;      /* 2, or 1 if L2 need not be accurate */
    size_t components; /* to project on: 2, or 1 in single precision */

    /* From fitter_trim(). */
    Batch *z, *kept; /* the latter 1 or 0 */
    Batch kept_count;

    /* From fitter_fit(). Signs are arbitrary. */
    Batch *weights, *roots, total_weight, inverse_trace;
    Batch *along_mean, mean_norm; /* with `own_center` */
    Batch *projections[2];

    Batch *vectors, *guess, *errors, *scratch[2];
    bool has_plain_fit; /* `vectors` begin with those of the kept rows, unweighted */
    bool has_guess;     /* made of those of all the rows, which are near them */
} Fitter;

/* The two largest eigenvalues as shares of the trace. Both are 0 if the kept rows do not vary. */
typedef struct {
    Batch l1, l2;
} Shares;

Fitter *fitter_new(FitterPlan plan);
void fitter_free(Fitter *fitter);

void fitter_trim(Fitter *fitter, Gram gram);

/* `weights` are magnitudes of about 1, the same for every set, or nullptr for equal ones. */
Shares fitter_fit(Fitter *fitter, const Real *weights);

/* The median over the kept rows of projection x sign. */
Batch fitter_shift(Fitter *fitter, const Real *signs);

#endif
