/* One signed statistic for each gene, from a table of differential expression or an RNK file. */
#ifndef IMPORT_RANKING_H
#define IMPORT_RANKING_H

#include "base/buffer.h"
#include "base/names.h"

enum { RANKING_MOST_PARTS = 100 };

typedef struct {
    Text column, id; /* names or numbers of columns; empty to have them found */
    bool signed_p;   /* use sign(logFC) x -log10(p) even where there is a test statistic */
} RankingRules;

typedef struct {
    const char *file;
    char *part; /* its cluster, or its contrast as B_vs_A; nullptr if the table names none */
    Names ids;
    double *values; /* by id; finite, or NaN where missing */
    double *errors; /* their standard errors, or nullptr if the table does not tell them */
    size_t missing, infinite;
    Buffer origin; /* "DESeq2's stat" */
} Ranking;

/* Appends the table's ranking, or one for each of the clusters or contrasts that are stacked in it.
 * Warns if it seems to be filtered. Infinities are put just past the farthest finite value. */
void ranking_read(const char *path, RankingRules rules, Ranking **rankings, size_t *count);
void ranking_free(Ranking *ranking);

#endif
