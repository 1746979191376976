#include "roma/tail.h"

#include <math.h>

/* With this many draws as large as the observed value, their share is right to about a fifth. */
enum { ENOUGH_TO_COUNT = 20 };

/* Every rung is an anchor up to here, and beyond it the signs are rounded to eighths. */
enum { LAST_CLOSE_ANCHOR = 31, SIGN_STEPS = 8 };
static const size_t FAR_ANCHORS[] = {49, 95, 186};

/* Allows for the error of the two sds by which a tail is scaled past the last anchor. */
static const double BOUND_MARGIN = 1.05;

Anchors tail_anchors(const Sizes *sizes, size_t size, Weighting weighting, Blend own,
                     Statistic statistic, Nulls *nulls)
{
    if (own.below->weighting.hash)
        return (Anchors){own};
    size_t opposed = statistic == STATISTIC_SHIFT ? weighting.opposed : 0;
    if (size <= LAST_CLOSE_ANCHOR) {
        Sizes ladder = {SIZES_LADDER, sizes->pool_size};
        return (Anchors){sizes_blend(&ladder, size, (Weighting){opposed}, nulls)};
    }
    size_t below = LAST_CLOSE_ANCHOR, above = 0;
    for (size_t i = 0; i < COUNT_OF(FAR_ANCHORS) && above < size; i++) {
        above = FAR_ANCHORS[i] <= sizes->pool_size ? FAR_ANCHORS[i] : 0;
        below = above && above <= size ? above : below;
    }
    double eighths = round(SIGN_STEPS * (double)opposed / (double)size);
    Blend blend =
        sizes_blend_of(below, above < size ? below : above, size, eighths / SIGN_STEPS, nulls);
    return (Anchors){blend, opposed || above < size, above < size};
}

static bool reach_level(Null *null, Statistic statistic, size_t level, Splitter *splitter)
{
    while (null->tails[statistic].depth <= level)
        if (!splitter || !splitter_deepen(splitter, null, statistic))
            return false;
    return true;
}

static double excess_at(const Null *null, Statistic statistic, size_t level)
{
    return fmax(null->tails[statistic].levels[level] - null->means[statistic], 0);
}

static PValue follow_tail(Blend own, const Anchors *anchors, Statistic statistic, double observed,
                          double min_p, Splitter *splitter)
{
    Blend blend = anchors->blend;
    double mean = blend_mean(own, statistic), previous = mean;
    double scale = anchors->rescaled ? blend_sd(own, statistic) / blend_sd(blend, statistic) : 1;
    scale *= anchors->beyond ? BOUND_MARGIN : 1;
    PValue last = {1, true};
    for (size_t level = 0; last.p > min_p && isfinite(mean * scale); level++) {
        if (!reach_level(blend.below, statistic, level, splitter) ||
            !reach_level(blend.above, statistic, level, splitter))
            break;
        double value = mean + scale * blend_between(blend, excess_at(blend.below, statistic, level),
                                                    excess_at(blend.above, statistic, level));
        double p = tail_probability(level);
        if (value >= observed) {
            double share = value > previous ? (observed - previous) / (value - previous) : 0;
            return (PValue){last.p * pow(p / last.p, share), anchors->beyond};
        }
        previous = value;
        last.p = p;
    }
    return last;
}

PValue tail_p_value(Blend own, const Anchors *anchors, Statistic statistic, double observed,
                    double min_p, Splitter *splitter)
{
    size_t as_large = blend_count_at_least(own, statistic, observed);
    double draws = (double)own.below->count;
    PValue counted = {(double)(1 + as_large) / (1 + draws), as_large == 0};
    if (min_p == 0 || as_large >= ENOUGH_TO_COUNT || !anchors->blend.above->count ||
        !anchors->blend.below->count)
        return counted;
    PValue followed = follow_tail(own, anchors, statistic, observed, min_p, splitter);
    if (followed.p < min_p)
        followed = (PValue){min_p, true};
    if (followed.is_bound && followed.p >= counted.p)
        return (PValue){counted.p, true};
    /* So that a larger statistic never has the larger p. */
    followed.p = fmin(followed.p, (1 + ENOUGH_TO_COUNT) / (1 + draws));
    return followed;
}
