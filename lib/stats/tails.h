/* Upper tails. Each is NaN for a statistic that is. */
#ifndef STATS_TAILS_H
#define STATS_TAILS_H

/* Call it once before the others, from one thread. */
void tails_prepare(void);

double tails_chi_squared(double x, double df);

/* One-sided. df may be infinite. */
double tails_t(double t, double df);

/* df2 may be infinite. A two-sided t test is F = t^2 with df1 = 1. */
double tails_f(double f, double df1, double df2);

#endif
