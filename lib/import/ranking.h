/* One signed statistic for each gene, from a table of differential expression or an RNK file. */
#ifndef IMPORT_RANKING_H
#define IMPORT_RANKING_H

#include "base/buffer.h"
#include "base/names.h"

typedef struct {
    Text column, id; /* names or numbers of columns; empty to have them found */
    bool signed_p;   /* use sign(logFC) x -log10(p) even where there is a test statistic */
} RankingRules;

typedef struct {
    const char *file;
    Names ids;
    double *values; /* by id; finite, or NaN where missing */
    size_t missing, infinite;
    Buffer origin; /* "DESeq2's stat" */
} Ranking;

/* Warns if the table seems to hold only significant genes. Infinities are put just past the finite
 * value that is farthest from 0. */
Ranking ranking_read(const char *path, RankingRules rules);
void ranking_free(Ranking *ranking);

#endif
