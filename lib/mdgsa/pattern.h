/* The terms of a logit-gsa table, whose columns are called lor_X, p_X, lor_X:Y and so on, and the
 * patterns of Montaner and Dopazo (2010), named from the signs of significant coefficients. */
#ifndef MDGSA_PATTERN_H
#define MDGSA_PATTERN_H

#include "io/table.h"
#include "mdgsa/model.h"

enum { TERM_X, TERM_Y, TERM_INTERACTION, PLANE_TERMS };

/* One measurement (count is 1), or two and their interaction (count is 3). */
typedef struct {
    const char *names[PLANE_TERMS]; /* point into the layout */
    size_t count;
} Terms;

bool terms_exist(const Layout *layout);

/* `list` is "X,Y" as given to --columns, or nullptr for the first two. */
Terms terms_find(const Layout *layout, const char *list);

/* The column that is named `prefix` and then the term. Fails with `advice` if there is none. */
size_t terms_column(const Layout *layout, const char *prefix, const char *term, const char *advice);

/* False for NS, NA and any text that names no pattern. */
bool pattern_is_found(const char *pattern);

typedef struct {
    const char *columns; /* "X,Y", or nullptr for all the measurements */
    double alpha;
    bool use_p;
} PatternRules;

/* The signs of all that is significant in a table, as arrays by row; 0 where it is not. */
typedef struct {
    const Table *table;
    const char *names[MOST_MEASUREMENTS];
    size_t count;
    bool has_others; /* the model had more measurements than these */
    /* Measurement a's coefficient is at [a][a], and its interaction with a later b at [a][b]. */
    double *terms[MOST_MEASUREMENTS][MOST_MEASUREMENTS];
    /* nullptr in a table of 0.1.1. `leans` goes by the raw p-value of the measurement alone. */
    double *alone[MOST_MEASUREMENTS], *leans[MOST_MEASUREMENTS], *joint;
    size_t noise_column;
} Patterns;

Patterns patterns_read(const Table *table, PatternRules rules);
void patterns_free(Patterns *patterns);

/* The pattern of measurements a and b > a. */
const char *patterns_of_pair(const Patterns *patterns, size_t row, size_t a, size_t b);

/* That of the first two, or "other" if they have none and another pair has. */
const char *patterns_call(const Patterns *patterns, size_t row);

/* Adds where the set's genes lie, in all the measurements; or NA. */
void patterns_add_meaning(Buffer *out, const Patterns *patterns, size_t row);

#endif
