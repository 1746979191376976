#include "stats/moderate.h"

#include "stats/order.h"
#include "stats/tails.h"

#include <gsl/gsl_sf_psi.h>
#include <math.h>

enum { MOST_STEPS = 50 };

/* A variance of 0 has no logarithm. Like limma, raise it to this share of the median. */
static const double LEAST_VARIANCE_SHARE = 1e-5;
static const double STEP_TOLERANCE = 1e-10;

/* Newton's method on 1 / trigamma, which is nearly straight (the paper's appendix). */
static double inverse_trigamma(double x)
{
    double y = 0.5 + 1 / x;
    for (int i = 0; i < MOST_STEPS; i++) {
        double trigamma = gsl_sf_psi_1(y);
        double step = trigamma * (1 - trigamma / x) / gsl_sf_psi_n(2, y);
        y += step;
        if (!(fabs(step) > STEP_TOLERANCE * y))
            break;
    }
    return y;
}

/* The mean of log(s^2 / sigma^2). */
static double log_bias(double df)
{
    return gsl_sf_psi(df / 2) - log(df / 2);
}

/* Matches the mean and variance of the log variances to those of a scaled F distribution. */
static void match_moments(Prior *prior, const LinearFit *fits, size_t count, double least,
                          double *logs)
{
    double df = 0, bias = 0, noise = 0, all_noise = 0, sum = 0, log_sum = 0, spread = 0;
    size_t used = 0;
    for (const LinearFit *fit = fits; fit < fits + count; fit++) {
        if (fit->df == 0)
            continue;
        if (fit->df != df) {
            df = fit->df;
            bias = log_bias(df);
            noise = gsl_sf_psi_1(df / 2);
        }
        double variance = fit->variance > least ? fit->variance : least;
        sum += variance;
        log_sum += logs[used++] = log(variance) - bias;
        all_noise += noise;
    }
    double n = (double)used, mean = log_sum / n;
    for (size_t i = 0; i < used; i++)
        spread += (logs[i] - mean) * (logs[i] - mean);
    double excess = spread / (n - 1) - all_noise / n;
    prior->df = excess > 0 ? 2 * inverse_trigamma(excess) : INFINITY;
    prior->variance = excess > 0 ? exp(mean + log_bias(prior->df)) : sum / n;
}

Prior moderate_prior(const LinearFit *fits, size_t count, double *scratch)
{
    Prior prior = {0};
    size_t used = 0;
    for (const LinearFit *fit = fits; fit < fits + count; fit++) {
        prior.pooled_df += fit->df;
        if (fit->df > 0)
            scratch[used++] = fit->variance;
    }
    if (used < 2)
        return prior;
    double median = order_median(scratch, used);
    prior.mostly_zero = median == 0;
    match_moments(&prior, fits, count, LEAST_VARIANCE_SHARE * (median > 0 ? median : 1), scratch);
    return prior;
}

double moderate_stat(Prior prior, LinearFit fit, bool directed)
{
    double variance = prior.variance;
    if (isfinite(prior.df))
        variance = (prior.df * prior.variance + fit.df * fit.variance) / (prior.df + fit.df);
    return variance > 0 ? fit.signal / (directed ? sqrt(variance) : variance) : NAN;
}

double moderate_p(Prior prior, LinearFit fit, bool directed, size_t tested)
{
    double stat = moderate_stat(prior, fit, directed), df = prior.df + fit.df;
    /* limma caps the degrees of freedom of t, but not those of F. */
    return directed ? tails_f(stat * stat, 1, fmin(df, prior.pooled_df))
                    : tails_f(stat, (double)tested, df);
}
