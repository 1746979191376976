/* Exact p-values of two-sample rank tests, both two-sided. */
#ifndef STATS_EXACT_H
#define STATS_EXACT_H

#include <stdbool.h>
#include <stddef.h>

/* R's defaults: exact below these sizes of each sample, and of their product. */
enum { EXACT_WILCOXON_SIZE = 50, EXACT_KS_PRODUCT = 10000 };

/* The distribution last used, as most rows share their sizes. Start from zeroes. */
typedef struct {
    size_t m, n;
    double at_most[EXACT_WILCOXON_SIZE * EXACT_WILCOXON_SIZE / 2];
} RankSums;

/* For samples without ties, in which `wins` of the m x n pairs favour one side. */
double exact_wilcoxon(RankSums *cache, size_t m, size_t n, size_t wins);

/* The chance that m x n x D reaches `gap`. ends_tie[k] says whether the (k + 1)th smallest of the
 * m + n values is below the next. */
double exact_ks(size_t m, size_t n, size_t gap, const bool *ends_tie);

#endif
