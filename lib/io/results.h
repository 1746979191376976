/* A table of results from any of the tools, with the one rule for which rows are significant and
 * in what order they stand. set-collapse(1) states the rule. */
#ifndef IO_RESULTS_H
#define IO_RESULTS_H

#include "io/table.h"

typedef enum {
    RESULTS_ROMA,   /* pc1-score */
    RESULTS_MDGSA,  /* logit-gsa */
    RESULTS_GROUPS, /* set-compare */
    RESULTS_ROWS,   /* mat-compare */
    RESULTS_OTHER,
} ResultsKind;

/* The columns p_NAME and q_NAME, or p and q if the name is "". One that is absent is all NaN. */
typedef struct {
    const char *name;
    double *p, *q;
} ResultsTest;

typedef struct {
    Table table;
    ResultsKind kind;
    size_t count;
    double alpha;

    /* A set has a row for each contrast. Without that column there is one contrast, named "". */
    Names sets, contrasts;
    size_t *set_of, *contrast_of; /* by row */
    size_t *stratum_of;           /* by row: a number for its contrast and direction together */
    size_t *next_row;             /* by row: the set's next strongest, or NOT_FOUND */
    size_t *best_row;             /* by set */

    ResultsTest *tests; /* those that decide; concordance first, if it is among them */
    size_t test_count;
    bool has_p, has_q;
    const char **patterns, **meanings; /* by row; nullptr if the table has none */

    bool *significant;
    size_t significant_count;
    size_t *order;           /* the rows: significant ones first, then the strongest */
    size_t *representatives; /* by row: the first of its cluster in that order, or itself */
    const char **labels;     /* by row: the name, after the description if it is an accession */
    Names columns;
    Arena arena;
} Results;

/* `columns` is nullptr, or lists the columns that decide in place of the usual ones. */
Results results_read(const char *path, double alpha, const char *columns);
void results_free(Results *results);

/* Sets `significant`, `order`, `best_row` and `representatives` again, after `patterns` changed. */
void results_rank(Results *results);

static inline const char *results_name(const Results *results, size_t row)
{
    return names_at(&results->sets, results->set_of[row]);
}

/* Whether the table has set-collapse's clusters. */
static inline bool results_are_clustered(const Results *results)
{
    return names_find(&results->columns, text_of("representative")) != NOT_FOUND;
}

/* The set's strongest row, or NOT_FOUND. `results` may be nullptr. */
size_t results_find(const Results *results, const char *set);

/* A column that the table lacks has empty cells, and NaN for numbers. A number's column is named by
 * a prefix and a name, such as "lor_" and a term. */
bool results_have(const Results *results, const char *column);
Text results_cell(const Results *results, size_t row, const char *column);
double results_number(const Results *results, size_t row, const char *prefix, const char *name);

/* "up", "down" or "mixed"; "changed" for an F test, which has no direction; or "" if the row is not
 * a significant one of set-compare. */
const char *results_direction(const Results *results, size_t row);

/* The description, if it says something and is not in the label; else empty. */
Text results_description(const Results *results, size_t row);

/* The test of that name, and the row's test with the smallest q or else p. Either may be nullptr.
 */
const ResultsTest *results_test(const Results *results, const char *name);
const ResultsTest *results_best_test(const Results *results, size_t row);

/* Adds "q = 0.012", "q < 1e-06" for an upper bound, or the p-value if the table has no q. */
void results_add_q(Buffer *out, const Results *results, size_t row, const ResultsTest *test);
bool results_is_bound(const Results *results, size_t row, const ResultsTest *test);

typedef struct {
    size_t *rows, count; /* for the caller to free */
} RowList;

/* Up to `most` rows of a contrast, in order. With NOT_FOUND the contrasts take turns, and no set
 * comes twice. */
RowList results_top(const Results *results, size_t contrast, size_t most, bool one_per_cluster);

#endif
