/* The patterns of Montaner and Dopazo (2010), named from the signs of significant coefficients. */
#ifndef MDGSA_PATTERN_H
#define MDGSA_PATTERN_H

#include "mdgsa/terms.h"

/* -1 or 1 if the coefficient's p or q is below alpha, else 0; NaN if either is missing. */
double pattern_sign(double coefficient, double chance, double alpha);

/* "NA" if a sign is NaN. With one measurement, the other two signs are 0. */
const char *pattern_name(const double signs[PLANE_TERMS]);

/* False for NS, NA and any text that names no pattern. */
bool pattern_is_found(const char *pattern);

/* Adds what the pattern says of a set, in words. `y_name` is NULL with one measurement. */
void pattern_add_meaning(Buffer *out, const char *pattern, const char *x_name, const char *y_name);

#endif
