/* The terms of a logit-gsa table, whose columns are called lor_X, p_X, lor_X:Y and so on. */
#ifndef MDGSA_TERMS_H
#define MDGSA_TERMS_H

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

#endif
