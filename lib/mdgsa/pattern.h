/* The terms of a logit-gsa table, whose columns are called lor_X, p_X, lor_X:Y and so on, and the
 * patterns of Montaner and Dopazo (2010), named from the signs of significant coefficients. */
#ifndef MDGSA_PATTERN_H
#define MDGSA_PATTERN_H

#include "io/table.h"

enum { TERM_X, TERM_Y, TERM_INTERACTION, PLANE_TERMS };

/* One measurement (count is 1), or two and their interaction (count is 3). */
typedef struct {
    const char *names[PLANE_TERMS]; /* point into the layout */
    size_t count;
} Terms;

bool terms_exist(const Layout *layout);

/* `list` is "X,Y" as given to --columns, or NULL when the table leaves no choice. */
Terms terms_find(const Layout *layout, const char *list);

/* The column that is named `prefix` and then the term. Fails with `advice` if there is none. */
size_t terms_column(const Layout *layout, const char *prefix, const char *term, const char *advice);

/* -1 or 1 if the coefficient's p or q is below alpha, else 0; NaN if either is missing. */
double pattern_sign(double coefficient, double chance, double alpha);

/* "NA" if a sign is NaN. With one measurement, the other two signs are 0. */
const char *pattern_name(const double signs[PLANE_TERMS]);

/* False for NS, NA and any text that names no pattern. */
bool pattern_is_found(const char *pattern);

/* Adds what the pattern says of a set, in words. `y_name` is NULL with one measurement. */
void pattern_add_meaning(Buffer *out, const char *pattern, const char *x_name, const char *y_name);

#endif
