/* The patterns of Montaner and Dopazo (2010), named from the signs of significant coefficients. */
#ifndef MDGSA_PATTERN_H
#define MDGSA_PATTERN_H

#include "base/buffer.h"

/* Each sign is -1, 1, or 0 for a coefficient that is not significant. */
const char *pattern_name(int x, int y, int interaction);

/* Adds what the pattern says of a set, in words. `y_name` is NULL with one measurement. */
void pattern_add_meaning(Buffer *out, const char *pattern, const char *x_name, const char *y_name);

#endif
