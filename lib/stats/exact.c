#include "stats/exact.h"

#include "base/memory.h"

#include <math.h>

/* The counts reach 2.5e28, and subtracting them in floating point would lose the tails. */
__extension__ typedef unsigned __int128 Count;

enum { KS_MOST_IN_SMALLER = 100 }; /* the square root of EXACT_KS_PRODUCT */

/* The orders with w wins number the coefficient of q^w in the product of (1 - q^(n + i)) / (1 -
 * q^i) for i from 1 to m. By symmetry the lower half is enough. */
static void tabulate(RankSums *table, size_t m, size_t n)
{
    Count orders[COUNT_OF(table->at_most)] = {1}, so_far = 0;
    size_t half = m * n / 2;
    double all = 1;
    for (size_t i = 1; i <= m; i++) {
        for (size_t w = half; w >= n + i; w--)
            orders[w] -= orders[w - n - i];
        for (size_t w = i; w <= half; w++)
            orders[w] += orders[w - i];
        all *= (double)(n + i) / (double)i;
    }
    for (size_t w = 0; w <= half; w++)
        table->at_most[w] = (double)(so_far += orders[w]) / all;
    table->m = m;
    table->n = n;
}

double exact_wilcoxon(RankSums *cache, size_t m, size_t n, size_t wins)
{
    if (cache->m != m || cache->n != n)
        tabulate(cache, m, n);
    return fmin(1, 2 * cache->at_most[size_min(wins, m * n - wins)]);
}

/* Deals the sorted values to the two samples at random. chance[i] is that of the smaller sample
 * holding i of them with the gap not reached yet. What reaches it is summed, rather than the rest
 * subtracted from 1, so that small p-values keep their digits. */
double exact_ks(size_t m, size_t n, size_t gap, const bool *ends_tie)
{
    int smaller = (int)size_min(m, n), total = (int)(m + n), low = 0, high = 0;
    double chance[KS_MOST_IN_SMALLER + 1] = {1}, reached = 0;
    for (int dealt = 1; dealt <= total && low <= high; dealt++) {
        double left = total - dealt + 1, share = 1 / left;
        high += high < smaller;
        for (int i = high; i > low; i--)
            chance[i] =
                (chance[i] * (left - (smaller - i)) + chance[i - 1] * (smaller - i + 1)) * share;
        chance[low] *= (left - (smaller - low)) * share;
        if (!ends_tie[dealt - 1])
            continue;
        for (; low <= high && dealt * smaller - low * total >= (int)gap; low++)
            reached += chance[low];
        for (; low <= high && high * total - dealt * smaller >= (int)gap; chance[high--] = 0)
            reached += chance[high];
    }
    return fmin(1, reached);
}
