/* A table of results, from either method or from mat-compare, ranked. */
#ifndef VIEW_FINDINGS_H
#define VIEW_FINDINGS_H

#include "mdgsa/terms.h"

typedef enum { METHOD_ROMA, METHOD_MDGSA, METHOD_COMPARE } Method;

enum { TEST_L1, TEST_GAP, TEST_SHIFT, MOST_TESTS };

/* Here and below, a column of numbers that the table lacks is all NaN. */
typedef struct {
    const char *name;
    double *effect, *p, *q;
} Test;

typedef struct {
    Table table;
    Method method;
    size_t count;
    Names names;
    const char **labels;    /* the name, after the description if it is a mere accession number */
    const char **patterns;  /* NULL unless the table has patterns or the q-values to call them */
    Test tests[MOST_TESTS]; /* L1, gap and shift; or the terms of MD-GSA; or one comparison */
    size_t test_count;
    double *sizes, *z;
    double alpha;
    bool has_p, has_q;
    bool has_other_rule; /* the table's patterns are not those of q < alpha */
    bool *significant;   /* overdispersed; or with a pattern; or different */
    size_t significant_count;
    size_t *order;    /* the rows, strongest first */
    size_t *speakers; /* for each row, the one that is shown for its cluster; else itself */
    Arena arena;
} Findings;

/* `columns` chooses among more than two measurements. The patterns are called from the q-values if
 * that is asked for, or if the table has none for these columns. */
Findings findings_read(const char *path, const char *columns, double alpha, bool call_again);
void findings_free(Findings *findings);

/* An optional column. Its cells are empty if the table lacks it. */
bool findings_have(const Findings *findings, const char *column);
Text findings_cell(const Findings *findings, size_t row, const char *column);

/* The description, if it says something and is not in the label; else empty. */
Text findings_further_description(const Findings *findings, size_t row);

/* The test that speaks for a set: L1, or the term with the smallest q. */
const Test *findings_main_test(const Findings *findings, size_t row);

/* Whether the p-value, and so the q-value, is only an upper bound. */
bool findings_is_bound(const Findings *findings, size_t row, const Test *test);

/* Adds "q = 0.012", "q < 1e-06", the p-value if there is no q, or "q = NA". */
void findings_add_q(Buffer *out, const Findings *findings, size_t row, const Test *test);

void findings_add_meaning(Buffer *out, const Findings *findings, const char *pattern);

/* Up to `most` rows, strongest first, for the caller to free. */
typedef struct {
    size_t *rows, count;
} Leaders;

Leaders findings_leaders(const Findings *findings, size_t most, bool one_per_cluster);

#endif
