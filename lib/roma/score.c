#include "roma/score.h"

#include "base/limits.h"
#include "stats/blas.h"
#include "stats/fitter.h"
#include "stats/order.h"

/* After double centring, a global centre this small against the rows is only their rounding. */
static const double LEAST_CENTER = 1e-6;

struct Scorer {
    const Pool *pool;
    Fitter *fitter;
    Products products; /* of the current set, if the pool is sparse */
    double *magnitudes, *signs, *activity;
};

Scorer *scorer_new(const Pool *pool, FitRule rule, size_t largest_set)
{
    Scorer *scorer = NEW(Scorer, 1);
    Source source = pool->values ? (Source){pool->values, pool->samples.count, pool->noise}
                                 : (Source){.noise = pool->noise, &scorer->products};
    *scorer =
        (Scorer){pool, fitter_new(source, largest_set, rule.center == CENTER_STANDARD, rule.z_max),
                 .magnitudes = NEW(double, largest_set), NEW(double, largest_set),
                 NEW(double, pool->samples.count)};
    return scorer;
}

void scorer_free(Scorer *scorer)
{
    fitter_free(scorer->fitter);
    free(scorer->magnitudes);
    free(scorer->signs);
    free(scorer->activity);
    free(scorer);
}

/* Returns whether the magnitudes differ. */
static bool split_weights(Scorer *scorer, const GeneSet *set)
{
    double largest = 0;
    bool differ = false;
    for (size_t i = 0; i < set->size; i++) {
        double weight = set->weights ? set->weights[i].value : 1;
        scorer->magnitudes[i] = fabs(weight);
        scorer->signs[i] = weight < 0 ? -1 : 1;
        largest = fmax(largest, fabs(weight));
        differ |= scorer->magnitudes[i] != scorer->magnitudes[0];
    }
    for (size_t i = 0; i < set->size; i++)
        scorer->magnitudes[i] /= largest;
    return differ;
}

static bool keeps_signed_gene(const Fitter *fitter, const GeneSet *set)
{
    for (size_t i = 0; set->weights && i < set->size; i++)
        if (set->weights[i].spelling && !fitter->outlier[i])
            return true;
    return false;
}

/* Flips a component if the deciding genes' weighted projections sum below zero. Returns how well
 * they agree. */
static double orient(Scorer *scorer, const GeneSet *set, bool by_signs, size_t which)
{
    Fitter *fitter = scorer->fitter;
    double *projections = fitter->projections[which], sum = 0, sizes = 0;
    for (size_t i = 0; i < set->size; i++) {
        if (fitter->outlier[i] || (by_signs && !set->weights[i].spelling))
            continue;
        double term = scorer->signs[i] * scorer->magnitudes[i] * projections[i];
        sum += term;
        sizes += fabs(term);
    }
    if (sum < 0) {
        cblas_dscal((int)set->size, -1, projections, 1);
        cblas_dscal((int)fitter->lanczos.length, -1, fitter->components[which], 1);
    }
    return sizes > 0 ? fabs(sum) / sizes : 0;
}

static void copy_component(const Scorer *scorer, const GeneSet *set, size_t which, double *out)
{
    const double *component = scorer->fitter->components[which];
    if (scorer->fitter->scatter.by_gene)
        pool_combine(scorer->pool, set->genes, component, set->size, out);
    else
        memcpy(out, component, scorer->pool->samples.count * sizeof *out);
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

Score scorer_score(Scorer *scorer, const GeneSet *set, ScoreDetails details)
{
    Fitter *fitter = scorer->fitter;
    double unit = scorer->pool->unit;
    fitter->scatter.count = 0;
    if (!scorer->pool->values)
        scorer->products = products_new(&scorer->pool->sparse, set->genes, set->size);
    scatter_grow(&fitter->scatter, set->genes, set->size);
    products_free(&scorer->products);
    fitter_trim(fitter);
    Shares shares = fitter_fit(fitter, split_weights(scorer, set) ? scorer->magnitudes : NULL);
    if (shares.l1 == 0)
        return (Score){0};

    Score score = {fitter->kept, shares.l1, shares.l2, shares.l1 / shares.l2,
                   .by_signs = keeps_signed_gene(fitter, set)};
    score.agreement = orient(scorer, set, score.by_signs, 0);
    orient(scorer, set, score.by_signs, 1);
    score.shift = unit * fitter_shift(fitter, scorer->signs);
    double *activity = details.components[0] ? details.components[0] : scorer->activity;
    copy_component(scorer, set, 0, activity);
    score.center_r = correlate_with_center(scorer->pool, set, activity);
    if (details.components[1])
        copy_component(scorer, set, 1, details.components[1]);
    for (size_t i = 0; details.members && i < set->size; i++)
        details.members[i] =
            (MemberScore){unit * fitter->projections[0][i], unit * fitter->projections[1][i],
                          fitter->z_max > 0 ? fitter->z[i] : NAN, fitter->outlier[i]};
    return score;
}

void score_sets(const Pool *pool, FitRule rule, KeptSets kept, const ScoreDetails *details,
                Score *scores)
{
    /* The largest go first, so that no thread is left with one at the end. */
    double *sizes = NEW(double, kept.count);
    for (size_t s = 0; s < kept.count; s++)
        sizes[s] = -(double)kept.sets[s]->size;
    Ranked *queue = order_of(sizes, kept.count);
#pragma omp parallel if (kept.count > 1)
    {
        Scorer *scorer = NULL;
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
