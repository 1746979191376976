#include "roma/score.h"

#include "base/limits.h"
#include "roma/level.h"
#include "stats/gram.h"
#include "stats/order.h"

#include <gsl/gsl_cdf.h>

/* After double centring, a global centre this small against the rows is only their rounding. */
constexpr double LEAST_CENTER = 1e-6;

/* An outlier's best cosine with another member must also pass this two-sided level, over them all.
 */
constexpr double BACKING_LEVEL = 0.01;

constexpr double TOLERANCE = 1e-12;

struct Scorer {
    const Pool *pool;
    ScoreRule rule;
    Fitter *fitter;
    GramStore store;
    double *magnitudes, *signs, *factors, *by_sample;
    bool uneven; /* the magnitudes differ */
};

Scorer *scorer_new(const Pool *pool, ScoreRule rule, size_t largest_set)
{
    Scorer *scorer = NEW(Scorer, 1);
    *scorer = (Scorer){pool,
                       rule,
                       .magnitudes = NEW(double, largest_set),
                       NEW(double, largest_set),
                       NEW(double, largest_set),
                       NEW(double, pool->samples.count)};
    if (rule.level_only)
        return scorer;
    size_t samples = pool->samples.count;
    scorer->store = gram_store_new(largest_set, pool->values ? samples : 0);
    scorer->fitter =
        fitter_new((FitterPlan){largest_set, samples, pool->noise,
                                rule.rule.center == CENTER_STANDARD, rule.rule.z_max, TOLERANCE});
    return scorer;
}

void scorer_free(Scorer *scorer)
{
    if (scorer->fitter)
        fitter_free(scorer->fitter);
    gram_store_free(&scorer->store);
    free(scorer->magnitudes);
    free(scorer->signs);
    free(scorer->factors);
    free(scorer->by_sample);
    free(scorer);
}

static void split_weights(Scorer *scorer, const GeneSet *set)
{
    level_relative_weights(set, scorer->factors);
    scorer->uneven = false;
    for (size_t i = 0; i < set->size; i++) {
        scorer->magnitudes[i] = fabs(scorer->factors[i]);
        scorer->signs[i] = copysign(1, scorer->factors[i]);
        scorer->uneven |= scorer->magnitudes[i] != 1;
    }
}

static bool is_kept(const Fitter *fitter, size_t member)
{
    return fitter->kept[member].of[0] > 0;
}

static bool keeps_signed_gene(const Fitter *fitter, const GeneSet *set)
{
    for (size_t i = 0; set->weights && i < set->size; i++)
        if (set->weights[i].spelling && is_kept(fitter, i))
            return true;
    return false;
}

/* Flips a component if the deciding genes' weighted projections sum below zero. Returns how well
 * they agree. */
static double orient(Scorer *scorer, const GeneSet *set, bool by_signs, size_t which)
{
    Fitter *fitter = scorer->fitter;
    double *projections = (double *)fitter->projections[which], sum = 0, sizes = 0;
    for (size_t i = 0; i < set->size; i++) {
        if (!is_kept(fitter, i) || (by_signs && !set->weights[i].spelling))
            continue;
        double term = scorer->signs[i] * scorer->magnitudes[i] * projections[i];
        sum += term;
        sizes += fabs(term);
    }
    for (size_t i = 0; sum < 0 && i < set->size; i++)
        projections[i] = -projections[i];
    return sizes > 0 ? fabs(sum) / sizes : 0;
}

static Shares fit_and_orient(Scorer *scorer, const GeneSet *set, Score *score)
{
    Shares shares = fitter_fit(scorer->fitter, scorer->uneven ? scorer->magnitudes : nullptr);
    score->by_signs = keeps_signed_gene(scorer->fitter, set);
    score->agreement = orient(scorer, set, score->by_signs, 0);
    orient(scorer, set, score->by_signs, 1);
    return shares;
}

/* Clears the mark of each outlier that another member backs, and returns whether there was one. In
 * sparse counts a set's best markers are its outliers, but unlike a wild gene they agree. */
static bool return_backed(Scorer *scorer)
{
    Fitter *fitter = scorer->fitter;
    const Operator *gram = &fitter->gram.matrix;
    const double *norms = (const double *)fitter->gram.norms;
    size_t count = gram->size;
    if (scorer->rule.backing >= 1 || fitter->kept_count.of[0] == (double)count)
        return false;
    double freedom = (double)(scorer->pool->samples.count - 2);
    double t = gsl_cdf_tdist_Qinv(BACKING_LEVEL / 2 / (double)(count - 1), freedom);
    double least = fmax(scorer->rule.backing, t / sqrt(t * t + freedom));
    Batch *unit = fitter->scratch[0], *products = fitter->scratch[1];
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (is_kept(fitter, i))
            continue;
        batch_clear(unit, count);
        unit[i] = batch_of(1);
        gram->multiply(gram->context, unit, products);
        for (size_t j = 0; j < count; j++)
            if (j != i && fabs(products[j].of[0]) > least * sqrt(norms[i] * norms[j]))
                fitter->kept[i] = batch_of(1);
        any |= is_kept(fitter, i);
    }
    return any;
}

static double correlate_with_center(const Pool *pool, const GeneSet *set, const double *activity)
{
    size_t samples = pool->samples.count;
    double activity_mean = 0, center_mean = 0, cross = 0, activity_squares = 0, center_squares = 0;
    for (size_t j = 0; j < samples; j++) {
        activity_mean += activity[j] / (double)samples;
        center_mean += pool->center[j] / (double)samples;
    }
    for (size_t j = 0; j < samples; j++) {
        double a = activity[j] - activity_mean, c = pool->center[j] - center_mean;
        cross += a * c;
        activity_squares += a * a;
        center_squares += c * c;
    }
    double variance = 0;
    for (size_t i = 0; i < set->size; i++)
        variance += pool->variances[set->genes[i]] / (double)set->size;
    if (center_squares <= LEAST_CENTER * LEAST_CENTER * variance * (double)samples)
        return NAN;
    return cross / sqrt(activity_squares * center_squares);
}

/* With p the projections, less their weighted mean under the standard centre, the unit component is
 * the sum of w p Y over that of w p^2, whose terms are the squared loadings. */
static void describe_activity(Scorer *scorer, const GeneSet *set, Score *score)
{
    const Fitter *fitter = scorer->fitter;
    const double *projections = (const double *)fitter->projections[0];
    const double *weights = (const double *)fitter->weights;
    double *factors = scorer->factors, *activity = scorer->by_sample, mean = 0, eigenvalue = 0;
    for (size_t i = 0; fitter->plan.own_center && i < set->size; i++)
        mean += weights[i] * projections[i] / fitter->total_weight.of[0];
    for (size_t i = 0; i < set->size; i++) {
        factors[i] = weights[i] * (projections[i] - mean);
        double square = factors[i] * (projections[i] - mean);
        eigenvalue += square;
        score->top_member = square > score->top_share ? i : score->top_member;
        score->top_share = fmax(score->top_share, square);
    }
    score->top_share /= eigenvalue;
    for (size_t i = 0; i < set->size; i++)
        factors[i] /= eigenvalue;
    pool_combine(scorer->pool, set->genes, factors, set->size, activity);
    for (size_t j = 0; j < scorer->pool->samples.count; j++)
        score->top_sample =
            fabs(activity[j]) > fabs(activity[score->top_sample]) ? j : score->top_sample;
    score->top_sample_share = activity[score->top_sample] * activity[score->top_sample];
    score->center_r = correlate_with_center(scorer->pool, set, activity);
}

static Gram gram_of_set(Scorer *scorer, const GeneSet *set)
{
    if (scorer->pool->values)
        return gram_of_rows(&scorer->store, scorer->pool->values, set->genes, set->size);
    Products products = products_new(&scorer->pool->sparse, set->genes, set->size);
    Gram gram = gram_of_products(&scorer->store, &products, set->genes, set->size);
    products_free(&products);
    return gram;
}

static Score fit_component(Scorer *scorer, const GeneSet *set, ScoreDetails details)
{
    Fitter *fitter = scorer->fitter;
    double unit = scorer->pool->unit;
    Gram gram = gram_of_set(scorer, set);
    if (!details.members)
        gram_add_squares(&scorer->store, &gram);
    fitter_trim(fitter, gram);
    split_weights(scorer, set);
    Score score = {true, .kept = (size_t)fitter->kept_count.of[0]};
    Shares shares = fit_and_orient(scorer, set, &score);
    if (shares.l1.of[0] == 0)
        return (Score){};
    score.l1 = shares.l1.of[0];
    score.l2 = shares.l2.of[0];
    score.gap = score.l1 / score.l2;
    score.shift = unit * fitter_shift(fitter, scorer->signs).of[0];

    for (size_t i = 0; details.members && i < set->size; i++)
        details.members[i].outlier = !is_kept(fitter, i);
    if (return_backed(scorer) && fit_and_orient(scorer, set, &score).l1.of[0] == 0)
        return (Score){};
    describe_activity(scorer, set, &score);
    for (size_t i = 0; details.activity && i < set->size; i++)
        details.activity[i] = scorer->factors[i] / unit;
    for (size_t i = 0; details.members && i < set->size; i++) {
        bool outlier = details.members[i].outlier;
        details.members[i] = (MemberScore){unit * fitter->projections[0][i].of[0],
                                           unit * fitter->projections[1][i].of[0],
                                           fitter->plan.z_max > 0 ? fitter->z[i].of[0] : NAN,
                                           outlier, outlier && is_kept(fitter, i)};
    }
    return score;
}

Score scorer_score(Scorer *scorer, const GeneSet *set, ScoreDetails details)
{
    Score score = scorer->fitter ? fit_component(scorer, set, details) : (Score){true};
    score.concordance = level_concordance(scorer->pool, set, scorer->factors, scorer->by_sample);
    score.varies &= !isnan(score.concordance);
    if (details.level)
        level_weights(scorer->pool, set, details.level, scorer->by_sample);
    return score;
}

void score_sets(const Pool *pool, ScoreRule rule, KeptSets kept, const ScoreDetails *details,
                Score *scores)
{
    /* The largest go first, so that no thread is left with one at the end. */
    double *sizes = NEW(double, kept.count);
    for (size_t s = 0; s < kept.count; s++)
        sizes[s] = -(double)kept.sets[s]->size;
    Ranked *queue = order_of(sizes, kept.count);
#pragma omp parallel if (kept.count > 1)
    {
        Scorer *scorer = nullptr;
#pragma omp for schedule(monotonic : dynamic)
        for (size_t i = 0; i < kept.count; i++) {
            size_t s = queue[i].index;
            if (!scorer)
                scorer = scorer_new(pool, rule, kept.sets[s]->size);
            scores[s] = scorer_score(scorer, kept.sets[s], details[s]);
            if (threads_index() == 0)
                message_progress("scoring", i, kept.count);
        }
        if (scorer)
            scorer_free(scorer);
    }
    free(queue);
    free(sizes);
}
