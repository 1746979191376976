/* The robust fit of one set: its leave-one-out outliers, then its two leading components. */
#ifndef STATS_FITTER_H
#define STATS_FITTER_H

#include "stats/scatter.h"

#define fitter_new IN_PRECISION(fitter_new)
#define fitter_free IN_PRECISION(fitter_free)
#define fitter_set_rough IN_PRECISION(fitter_set_rough)
#define fitter_trim IN_PRECISION(fitter_trim)
#define fitter_fit IN_PRECISION(fitter_fit)
#define fitter_shift IN_PRECISION(fitter_shift)

/* One per thread. Put a set's genes into `scatter`, trim it, and fit it with any weights. */
typedef struct {
    Scatter scatter;
    Lanczos lanczos;
    double z_max;

    /* From fitter_trim(). z is set only in double precision. */
    Real *z;
    bool *outlier;
    size_t kept;

    /* From fitter_fit(), the second of each only in double precision. Their signs are arbitrary. */
    Real *components[2]; /* by sample, or as combinations of the rows if scatter.by_gene */
    Real *projections[2];

    bool has_plain_fit; /* `lanczos` holds the eigenvectors of the kept genes, unweighted */
    bool has_guess;     /* or of all the genes, which are near them */
    Real *parts, *per_gene[3];
    double *values;
} Fitter;

/* The two largest eigenvalues as shares of the trace. Both are 0 if the kept rows do not vary. */
typedef struct {
    double l1, l2;
} Shares;

Fitter *fitter_new(Source source, size_t most_rows, bool own_center, double z_max);
void fitter_free(Fitter *fitter);

/* In single precision: gives up a digit for speed, and L2 too unless `needs_l2`. */
void fitter_set_rough(Fitter *fitter, bool rough, bool needs_l2);

void fitter_trim(Fitter *fitter);

/* `weights` are magnitudes of about 1, or NULL for equal ones. */
Shares fitter_fit(Fitter *fitter, const Real *weights);

/* The median over the kept genes of projection x sign. `signs` may be NULL. */
double fitter_shift(Fitter *fitter, const Real *signs);

#endif
