/* The variance of a sum of genes' scores over a set, when the genes share sampling noise.
 *
 * A score has mean 0 and variance 1 over the genes. Part of that is the spread of true effects, and
 * is taken as independent; the rest is noise, whose covariance between two genes is estimated by
 * the products of their shares, sample by sample (a sandwich estimator). set-compare(1) has more.
 */
#ifndef STATS_NOISE_H
#define STATS_NOISE_H

#include <stddef.h>
#include <stdint.h>

/* Each sample's share of the noise in each gene's statistic. */
typedef struct {
    float *shares; /* for the caller to free */
    size_t genes, stride;
    double df;
    double part; /* of the statistics' variance over the genes, that is noise */
} Noise;

/* All zeros. */
Noise noise_new(size_t genes, size_t samples, double df);

static inline float *noise_row(const Noise *noise, size_t gene)
{
    return noise->shares + gene * noise->stride;
}

/* The root of the sum of a gene's squared shares: its statistic's standard error. */
double noise_length(const Noise *noise, size_t gene);

/* The mean over `genes` of their squared standard errors, the others having none. */
double noise_mean_square(const Noise *noise, size_t genes);

enum { NOISE_MOST_SOURCES = 8, NOISE_MOST_BINS = 20, NOISE_LEFT_OUT = NOISE_MOST_BINS };

/* A score's noise, by the delta method: each statistic's shares times the score's slope in it. */
typedef struct {
    const Noise *sources[NOISE_MOST_SOURCES]; /* with the same genes and samples */
    const double *slopes[NOISE_MOST_SOURCES]; /* by gene */
    size_t count;
    const uint8_t
        *bins; /* by gene: those that were centred together, or NOISE_LEFT_OUT; or nullptr */
} ScoreNoise;

typedef struct {
    const uint32_t *genes;
    const float *signs; /* nullptr if all are 1 */
    size_t size;
} SignedSet;

typedef struct {
    double factor; /* the sum's variance over that of independent genes; at least 1 */
    double df;     /* Satterthwaite's */
} Inflation;

/* One for each set, for the caller to free. No member may be left out. */
Inflation *noise_inflations(const ScoreNoise *score, const SignedSet *sets, size_t count,
                            bool with_signs);

#endif
