#include "stats/classic.h"

#include "stats/order.h"
#include "stats/tails.h"

#include <float.h>
#include <math.h>

/* R's defaults: exact below these sizes of each sample, and of their product. */
enum { EXACT_WILCOXON_SIZE = 50, EXACT_KS_PRODUCT = 10000 };

/* The distribution last used, as most rows share their sizes. Start from zeroes. */
typedef struct {
    size_t m, n;
    double at_most[EXACT_WILCOXON_SIZE * EXACT_WILCOXON_SIZE / 2];
} RankSums;

/* The counts reach 2.5e28, and subtracting them in floating point would lose the tails. */
__extension__ typedef unsigned __int128 WideCount;

enum { KS_MOST_IN_SMALLER = 100 }; /* the square root of EXACT_KS_PRODUCT */

/* The orders with w wins number the coefficient of q^w in the product of (1 - q^(n + i)) / (1 -
 * q^i) for i from 1 to m. By symmetry the lower half is enough. */
static void tabulate(RankSums *table, size_t m, size_t n)
{
    WideCount orders[COUNT_OF(table->at_most)] = {1}, so_far = 0;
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

/* Two-sided, for samples without ties in which `wins` of the m x n pairs favour one side. */
static double exact_wilcoxon(RankSums *cache, size_t m, size_t n, size_t wins)
{
    if (cache->m != m || cache->n != n)
        tabulate(cache, m, n);
    return fmin(1, 2 * cache->at_most[size_min(wins, m * n - wins)]);
}

/* The chance that m x n x D reaches `gap`. ends_tie[k] says whether the (k + 1)th smallest of the
 * m + n values is below the next.
 *
 * Deals the sorted values to the two samples at random. chance[i] is that of the smaller sample
 * holding i of them with the gap not reached yet. What reaches it is summed, rather than the rest
 * subtracted from 1, so that small p-values keep their digits. */
static double exact_ks(size_t m, size_t n, size_t gap, const bool *ends_tie)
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

enum { KOLMOGOROV_TERMS = 5 };

typedef struct {
    double size, sum, mean, squares;
} Side;

struct Classic {
    const Design *design;
    Ranked *loaded; /* the row's present values with their samples; sorted, for a test of ranks */
    size_t loaded_count;
    Ranked *items; /* those that are on a side, with the side as their index */
    size_t count;
    Side *sides;
    bool *ends_tie;
    RankSums rank_sums;
};

Classic *classic_new(const Design *design)
{
    Classic *classic = NEW(Classic, 1);
    classic->design = design;
    classic->loaded = NEW(Ranked, design->count);
    classic->items = NEW(Ranked, design->count);
    classic->sides = NEW(Side, design->sides);
    classic->ends_tie = NEW(bool, design->count);
    return classic;
}

void classic_free(Classic *classic)
{
    free(classic->loaded);
    free(classic->items);
    free(classic->sides);
    free(classic->ends_tie);
    free(classic);
}

/* A single cell's values are mostly zeros, which need no sorting. */
static void load_sorted(Classic *classic, const double *values)
{
    Ranked *loaded = classic->loaded;
    size_t others = 0, negative = 0, zeros = 0;
    for (size_t i = 0; i < classic->design->count; i++) {
        loaded[others] = (Ranked){values[i], i};
        others += fabs(values[i]) > 0;
        negative += values[i] < 0;
        zeros += values[i] == 0;
    }
    order_sort(loaded, classic->items, others);
    memmove(loaded + negative + zeros, loaded + negative, (others - negative) * sizeof *loaded);
    for (size_t i = 0, at = negative; at < negative + zeros; i++)
        if (values[i] == 0)
            loaded[at++] = (Ranked){0, i};
    classic->loaded_count = others + zeros;
}

void classic_load(Classic *classic, const double *values)
{
    if (classic->design->test != TEST_WELCH) {
        load_sorted(classic, values);
        return;
    }
    classic->loaded_count = 0;
    for (size_t i = 0; i < classic->design->count; i++)
        if (!isnan(values[i]))
            classic->loaded[classic->loaded_count++] = (Ranked){values[i], i};
}

/* Leaves in `squares` the variance of each side's mean. */
static void measure_sides(Classic *classic)
{
    const Ranked *end = classic->items + classic->count;
    Side *sides = classic->sides, *sides_end = sides + classic->design->sides;
    for (const Ranked *item = classic->items; item < end; item++)
        sides[item->index].sum += item->value;
    for (Side *side = sides; side < sides_end; side++)
        side->mean = side->sum / side->size;
    for (const Ranked *item = classic->items; item < end; item++) {
        double distance = item->value - sides[item->index].mean;
        sides[item->index].squares += distance * distance;
    }
    for (Side *side = sides; side < sides_end; side++)
        side->squares /= side->size * (side->size - 1);
}

/* False for rounding noise, by the rule of R's t.test, and for NaN. */
static bool has_spread(double variance, double mean)
{
    return sqrt(variance) > 10 * DBL_EPSILON * fabs(mean);
}

static double welch_t(const Side *a, const Side *b, double *p)
{
    double variance = a->squares + b->squares;
    if (!has_spread(variance, fmax(fabs(a->mean), fabs(b->mean))))
        return NAN;
    double t = (b->mean - a->mean) / sqrt(variance), share = a->squares / variance;
    double df = 1 / (share * share / (a->size - 1) + (1 - share) * (1 - share) / (b->size - 1));
    if (p)
        *p = tails_f(t * t, 1, df);
    return t;
}

/* Welch (1951). */
static double welch_f(const Side *sides, size_t count, double *p)
{
    double k = 0, weight = 0, centre = 0, between = 0, unevenness = 0;
    for (const Side *side = sides; side < sides + count; side++) {
        if (side->size == 0)
            continue;
        if (!has_spread(side->squares, side->mean))
            return NAN;
        k++;
        weight += 1 / side->squares;
        centre += side->mean / side->squares;
    }
    if (k < 2)
        return NAN;
    for (const Side *side = sides; side < sides + count; side++) {
        if (side->size == 0)
            continue;
        double distance = side->mean - centre / weight, rest = 1 - 1 / (side->squares * weight);
        between += distance * distance / side->squares;
        unevenness += rest * rest / (side->size - 1) / (k * k - 1);
    }
    double f = between / ((k - 1) * (1 + 2 * (k - 2) * unevenness));
    if (p)
        *p = tails_f(f, k - 1, 1 / (3 * unevenness));
    return f;
}

/* Sums each side's ranks, and returns the factor by which ties shrink their variance. */
static double sum_ranks(Classic *classic)
{
    const Ranked *items = classic->items;
    double ties = 0, n = (double)classic->count;
    for (size_t first = 0, end = 0; first < classic->count; first = end) {
        for (end = first + 1; end < classic->count && items[end].value == items[first].value;)
            end++;
        for (size_t i = first; i < end; i++)
            classic->sides[items[i].index].sum += (double)(first + 1 + end) / 2;
        double tied = (double)(end - first);
        ties += tied * tied * tied - tied;
    }
    return 1 - ties / (n * n * n - n);
}

static double wilcoxon(Classic *classic, double *p)
{
    double untied = sum_ranks(classic), m = classic->sides[1].size, n = classic->sides[0].size;
    double wins = classic->sides[1].sum - m * (m + 1) / 2, excess = wins - m * n / 2;
    double sd = sqrt(m * n * (m + n + 1) / 12 * untied);
    if (p && untied == 1 && fmax(m, n) < EXACT_WILCOXON_SIZE)
        *p = exact_wilcoxon(&classic->rank_sums, (size_t)m, (size_t)n, (size_t)wins);
    else if (p && sd > 0) /* with the correction for continuity */
        *p = erfc(fmax(fabs(excess) - 0.5, 0) / sd * M_SQRT1_2);
    return classic->design->signed_ranks ? excess / sd : wins;
}

static double kruskal_wallis(Classic *classic, double *p)
{
    double untied = sum_ranks(classic), n = (double)classic->count, between = 0, k = 0;
    for (const Side *side = classic->sides; side < classic->sides + classic->design->sides; side++)
        if (side->size > 0) {
            double excess = side->sum - side->size * (n + 1) / 2;
            between += excess * excess / side->size;
            k++;
        }
    double h = k > 1 && untied > 0 ? 12 * between / (n * (n + 1) * untied) : NAN;
    if (p)
        *p = tails_chi_squared(h, k - 1);
    return h;
}

/* The upper tail of sqrt(mn / (m + n)) D in large samples. */
static double kolmogorov_tail(double x)
{
    if (x < 1) /* one term, as in R; the next is below 4e-5 */
        return x > 0 ? 1 - sqrt(2 * M_PI) / x * exp(-M_PI * M_PI / (8 * x * x)) : 1;
    double sum = 0;
    for (int k = KOLMOGOROV_TERMS; k > 0; k--)
        sum = exp(-2 * k * k * x * x) - sum;
    return 2 * sum;
}

static double kolmogorov_smirnov(Classic *classic, double *p)
{
    const Ranked *items = classic->items;
    double m = classic->sides[1].size, n = classic->sides[0].size;
    /* In units of 1 / mn, how far A's distribution function is above B's. */
    double step[] = {m, -n}, gap = 0, above = 0, below = 0;
    for (size_t i = 0; i < classic->count; i++) {
        gap += step[items[i].index];
        classic->ends_tie[i] = i + 1 == classic->count || items[i].value != items[i + 1].value;
        above = classic->ends_tie[i] && gap > above ? gap : above;
        below = classic->ends_tie[i] && -gap > below ? -gap : below;
    }
    double widest = fmax(above, below), d = widest / (m * n);
    if (p && m * n < EXACT_KS_PRODUCT)
        *p = exact_ks((size_t)m, (size_t)n, (size_t)widest, classic->ends_tie);
    else if (p)
        *p = kolmogorov_tail(d * sqrt(m * n / (m + n)));
    return classic->design->signed_ranks ? d * ((above > below) - (above < below)) : d;
}

double classic_test(Classic *classic, const size_t *side, double *p)
{
    const Design *design = classic->design;
    Side *sides = memset(classic->sides, 0, design->sides * sizeof *sides);
    size_t count = 0;
    for (const Ranked *one = classic->loaded; one < classic->loaded + classic->loaded_count;
         one++) {
        classic->items[count] = (Ranked){one->value, side[one->index]};
        count += side[one->index] != NOT_FOUND;
    }
    classic->count = count;
    for (size_t i = 0; i < count; i++)
        sides[classic->items[i].index].size++;
    if (p)
        *p = NAN;

    bool directed = design->contrast;
    if (directed && (sides[0].size == 0 || sides[1].size == 0))
        return NAN;
    if (design->test == TEST_KS)
        return kolmogorov_smirnov(classic, p);
    if (design->test == TEST_WILCOXON)
        return directed ? wilcoxon(classic, p) : kruskal_wallis(classic, p);
    measure_sides(classic);
    return directed ? welch_t(&sides[0], &sides[1], p) : welch_f(sides, design->sides, p);
}
