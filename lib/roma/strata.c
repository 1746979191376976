#include "roma/strata.h"

#include "base/hash.h"
#include "stats/order.h"
#include "stats/simd.h"

#include <math.h>

enum { FEWEST_IN_STRATUM = 40, LETTERS = 26, KEPT_BITS = 20 };

/* Row means that spread less than this share of a row's sd are what centring and printing leave. */
constexpr double CENTRED = 1e-2;

/* Rounding must not break ties, which keep their order. */
static void sort_by(Ranked *rows, size_t count, const double *by_row, Ranked *spare)
{
    for (size_t i = 0; i < count; i++) {
        int exponent = 0;
        double kept = round(ldexp(frexp(by_row[rows[i].index], &exponent), KEPT_BITS));
        rows[i].value = ldexp(kept, exponent - KEPT_BITS);
    }
    order_sort(rows, spare, count);
}

static bool means_are_lost(const Pool *pool)
{
    double low = INFINITY, high = -INFINITY, variance = 0;
    for (size_t i = 0; i < pool->size; i++) {
        low = fmin(low, pool->means[pool->members[i]]);
        high = fmax(high, pool->means[pool->members[i]]);
        variance += pool->variances[pool->members[i]] / (double)pool->size;
    }
    return high - low <= CENTRED * sqrt(variance) * pool->unit;
}

/* Each row's correlation with the global centre, but for a common factor. */
static double *correlate_with_center(const Pool *pool)
{
    double *by_row = NEW(double, pool->ids.count);
    double norm = simd_dot(pool->center, pool->center, pool->samples.count);
    for (size_t row = 0; row < pool->ids.count; row++)
        if (pool->variances[row] > 0)
            by_row[row] = (pool->along_center[row] + norm) / sqrt(pool->variances[row]);
    return by_row;
}

/* Five cuts are at 10, 30, 70 and 90%. With equal ones, random sets of the tenth of genes with the
 * highest means had p_L1 < 0.05 a fifth of the time in RNA-seq. */
static size_t cut_of(size_t rank, size_t count, size_t cuts)
{
    static const size_t BY_TENTH[] = {0, 1, 1, 2, 2, 2, 2, 3, 3, 4};
    return cuts == STRATA_CUTS ? BY_TENTH[10 * rank / count] : rank * cuts / count;
}

Strata strata_new(const Pool *pool)
{
    size_t count = pool->size, most = size_max(count / FEWEST_IN_STRATUM, 1);
    size_t bins = size_min((most + 1) / 2, STRATA_BINS), cuts = size_min(most / bins, STRATA_CUTS);
    size_t mean_bins = size_min(most, STRATA_BINS);
    Strata strata = {NEW(uint8_t, pool->ids.count), NEW(uint8_t, pool->ids.count),
                     means_are_lost(pool)};
    double *correlations = strata.centred ? correlate_with_center(pool) : nullptr;
    const double *means = correlations ? correlations : pool->means;

    /* Ties go by a hash of the id: the alphabet would keep gene families together. */
    Ranked *rows = NEW(Ranked, 2 * count), *spare = rows + count;
    for (size_t i = 0; i < count; i++)
        rows[i] = (Ranked){(double)hash_text(pool->ids.texts[pool->members[i]]), pool->members[i]};
    order_sort(rows, spare, count);
    sort_by(rows, count, means, spare);
    for (size_t i = 0; i < count; i++)
        strata.by_mean[rows[i].index] = (uint8_t)(i * mean_bins / count);
    sort_by(rows, count, pool->variances, spare);
    for (size_t bin = 0; bin < bins; bin++) {
        size_t first = bin * count / bins, size = (bin + 1) * count / bins - first;
        sort_by(rows + first, size, means, spare);
        for (size_t i = 0; i < size; i++)
            strata.joint[rows[first + i].index] =
                (uint8_t)(bin * STRATA_CUTS + cut_of(i, size, cuts));
    }
    free(rows);
    free(correlations);
    return strata;
}

void strata_free(Strata *strata)
{
    free(strata->joint);
    free(strata->by_mean);
}

size_t strata_of_row(const Strata *strata, MatchRule match, size_t row)
{
    if (match == MATCH_BOTH || match == MATCH_VARIANCE)
        return match == MATCH_BOTH ? strata->joint[row] : (size_t)strata->joint[row] / STRATA_CUTS;
    return match == MATCH_MEAN ? strata->by_mean[row] : 0;
}

void strata_add_counts(Buffer *out, const Strata *strata, const GeneSet *set)
{
    size_t counts[STRATA_LISTED] = {};
    for (size_t i = 0; i < set->size; i++) {
        counts[strata->joint[set->genes[i]]]++;
        counts[STRATA_JOINT + strata->by_mean[set->genes[i]]]++;
    }
    for (size_t s = 0, step = 1, left = 2 * set->size; left > 0; left -= counts[s++], step++)
        if (counts[s] || step == LETTERS) {
            buffer_add_char(out, (char)('a' + step - 1));
            if (counts[s] != 1)
                buffer_add_number(out, (double)counts[s], 9);
            step = 0;
        }
}

bool strata_parse_counts(Text counts, MatchRule match, size_t size, uint8_t *members)
{
    size_t totals[2] = {0, 0}, passed = 0;
    for (const char *c = counts.start, *end = text_end(counts); c < end;) {
        if (*c < 'a' || *c > 'z' || (passed += (size_t)(*c++ - 'a' + 1)) > STRATA_LISTED)
            return false;
        size_t count = c == end || *c > '9', stratum = passed - 1;
        for (; c < end && *c >= '0' && *c <= '9' && count <= size; c++)
            count = 10 * count + (size_t)(*c - '0');
        bool by_mean = stratum >= STRATA_JOINT;
        if (totals[by_mean] + count > size)
            return false;
        if (by_mean == (match == MATCH_MEAN))
            memset(members + totals[by_mean],
                   (int)(stratum % STRATA_JOINT / (match == MATCH_VARIANCE ? STRATA_CUTS : 1)),
                   count);
        totals[by_mean] += count;
    }
    return totals[0] == size && totals[1] == size;
}
