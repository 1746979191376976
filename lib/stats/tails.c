#include "stats/tails.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

constexpr double NEARLY_NORMAL_DF = 1e12;

void tails_prepare(void)
{
    gsl_set_error_handler_off();
}

double tails_chi_squared(double x, double df)
{
    return isnan(x) ? NAN : gsl_cdf_chisq_Q(x, df);
}

double tails_t(double t, double df)
{
    if (isnan(t) || isnan(df))
        return NAN;
    return df > NEARLY_NORMAL_DF ? erfc(t * M_SQRT1_2) / 2 : gsl_cdf_tdist_Q(t, df);
}

double tails_f(double f, double df1, double df2)
{
    if (!isfinite(f))
        return isnan(f) ? NAN : 0;
    return df2 > NEARLY_NORMAL_DF ? tails_chi_squared(f * df1, df1) : gsl_cdf_fdist_Q(f, df1, df2);
}
