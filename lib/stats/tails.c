#include "stats/tails.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

void tails_prepare(void)
{
    gsl_set_error_handler_off();
}

double tails_chi_squared(double x, double df)
{
    return isnan(x) ? NAN : gsl_cdf_chisq_Q(x, df);
}

double tails_f(double f, double df1, double df2)
{
    if (!isfinite(f))
        return isnan(f) ? NAN : 0;
    return isinf(df2) ? tails_chi_squared(f * df1, df1) : gsl_cdf_fdist_Q(f, df1, df2);
}
