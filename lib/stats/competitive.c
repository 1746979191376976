#include "stats/competitive.h"

#include "stats/order.h"
#include "stats/tails.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { FEWEST_IN_BIN = 10, SMALL_SET = 30, SETS_WORTH_THREADS = 500 };

/* The level at which a direction is named, and the least noise that a gene is taken to have. */
constexpr double NAMING_LEVEL = 0.05;
constexpr double LEAST_NOISE = 1e-3;

void competitive_normal_scores(double *values, size_t count)
{
    Ranked *scratch = NEW(Ranked, 2 * count);
    order_rank(values, count, scratch);
    for (size_t i = 0; i < count; i++)
        values[i] = gsl_cdf_ugaussian_Pinv((values[i] - 0.5) / (double)count);
    free(scratch);
}

/* By gene: a score with mean 0 and variance 1 in each bin, and its slope in the statistic. */
typedef struct {
    double *scores, *slopes;
    uint8_t *bins;
} GeneScores;

/* The genes that have a statistic. */
typedef struct {
    const Comparison *comparison;
    bool directed;
    size_t *genes, count;
    Noise noise;
} TestedGenes;

static GeneScores new_scores(const TestedGenes *tested)
{
    size_t all = tested->comparison->noise.genes;
    GeneScores scores = {NEW(double, all), NEW(double, all), NEW(uint8_t, all)};
    memset(scores.bins, NOISE_LEFT_OUT, all);
    for (size_t i = 0; i < tested->count; i++)
        scores.bins[tested->genes[i]] = 0;
    return scores;
}

static void free_scores(GeneScores *scores)
{
    free(scores->scores);
    free(scores->slopes);
    free(scores->bins);
}

static GeneScores score_direction(const TestedGenes *tested)
{
    const Comparison *comparison = tested->comparison;
    GeneScores scores = new_scores(tested);
    double *values = NEW(double, tested->count);
    double spread = compare_spread(comparison->outcomes, comparison->noise.genes);
    for (size_t i = 0; i < tested->count; i++)
        values[i] = comparison->outcomes[tested->genes[i]].stat;
    competitive_normal_scores(values, tested->count);
    for (size_t i = 0; i < tested->count; i++) {
        scores.scores[tested->genes[i]] = values[i];
        scores.slopes[tested->genes[i]] = spread > 0 ? 1 / spread : 0;
    }
    free(values);
    return scores;
}

/* |t|, or the length of the vector of t's that an F tests. */
static double size_of(const TestedGenes *tested, size_t gene)
{
    double stat = tested->comparison->outcomes[gene].stat;
    return tested->directed ? fabs(stat) : sqrt(stat * (double)tested->comparison->tested);
}

/* The size's mean slope, over a normal error of the gene's own noise. For an F that is a confluent
 * hypergeometric function; this curve has its slope at 0, and its limit. */
static double slope_of_size(const TestedGenes *tested, size_t gene)
{
    const Comparison *comparison = tested->comparison;
    double noise = fmax(noise_length(&comparison->noise, gene), LEAST_NOISE);
    if (tested->directed)
        return erf(comparison->outcomes[gene].stat / noise * M_SQRT1_2);
    double ratio = size_of(tested, gene) / noise;
    return ratio / sqrt(ratio * ratio + (double)comparison->tested + 0.5);
}

static void standardise(GeneScores *scores, const TestedGenes *tested)
{
    double sizes[NOISE_MOST_BINS] = {}, means[NOISE_MOST_BINS] = {};
    double squares[NOISE_MOST_BINS] = {};
    for (const size_t *g = tested->genes; g < tested->genes + tested->count; g++) {
        uint8_t bin = scores->bins[*g];
        double distance = scores->scores[*g] - means[bin]; /* Welford's update */
        means[bin] += distance / ++sizes[bin];
        squares[bin] += distance * (scores->scores[*g] - means[bin]);
    }
    for (const size_t *g = tested->genes; g < tested->genes + tested->count; g++) {
        uint8_t bin = scores->bins[*g];
        double scale = squares[bin] > 0 ? sqrt(sizes[bin] / squares[bin]) : 0;
        scores->scores[*g] = (scores->scores[*g] - means[bin]) * scale;
        scores->slopes[*g] *= scale;
    }
}

/* Bins of equal size, the first ones larger by one; but equal keys share a bin. */
static void assign_bins(const TestedGenes *tested, bool by_sd, uint8_t *bins)
{
    size_t count = tested->count, most = size_min(NOISE_MOST_BINS, count / FEWEST_IN_BIN);
    double *keys = NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        const Outcome *outcome = &tested->comparison->outcomes[tested->genes[i]];
        keys[i] = by_sd ? outcome->sd : outcome->mean;
    }
    Ranked *order = order_of(keys, count);
    for (size_t bin = 0, i = 0; bin < most; bin++) {
        size_t end = (bin + 1) * (count / most) + size_min(bin + 1, count % most);
        for (; i < end || (i < count && order[i].value == order[i - 1].value); i++)
            bins[tested->genes[order[i].index]] = (uint8_t)bin;
    }
    free(order);
    free(keys);
}

static GeneScores score_change(const TestedGenes *tested, bool binned, bool by_sd)
{
    GeneScores scores = new_scores(tested);
    for (const size_t *g = tested->genes; g < tested->genes + tested->count; g++) {
        scores.scores[*g] = size_of(tested, *g);
        scores.slopes[*g] = binned ? slope_of_size(tested, *g) : 0;
    }
    if (binned)
        assign_bins(tested, by_sd, scores.bins);
    standardise(&scores, tested);
    return scores;
}

/* The z of the members' sum, were they drawn at random without replacement. */
static double z_of_sum(const GeneScores *scores, const SignedSet *set, bool with_signs,
                       size_t genes)
{
    double sum = 0, n = (double)set->size;
    for (size_t i = 0; i < set->size; i++)
        sum += (with_signs && set->signs ? set->signs[i] : 1) * scores->scores[set->genes[i]];
    return set->size > 0 && set->size < genes ? sum / sqrt(n * (1 - n / (double)genes)) : NAN;
}

static double skewness_of(const GeneScores *scores, const TestedGenes *tested)
{
    double sum = 0;
    for (const size_t *g = tested->genes; g < tested->genes + tested->count; g++)
        sum += scores->scores[*g] * scores->scores[*g] * scores->scores[*g];
    return sum / (double)tested->count;
}

/* In a strong experiment a few genes have a huge |t|, so a small set's sum is far from normal.
 * This is Wilson and Hilferty's cube root for a gamma variable of the same skewness. */
static double allow_for_skew(double z, double skewness)
{
    return z > 1 && skewness > 0
               ? fmin(z, 6 / skewness * (cbrt(1 + skewness * z / 2) - 1) + skewness / 6)
               : z;
}

static Inflation *inflate(const TestedGenes *tested, const GeneScores *scores,
                          const SignedSet *sets, size_t count, bool with_signs)
{
    ScoreNoise noise = {{&tested->noise}, {scores->slopes}, 1, scores->bins};
    return noise_inflations(&noise, sets, count, with_signs);
}

void competitive_conclude(CompetitiveTest *test)
{
    double factor = isnan(test->p_direction) ? 1 : 2,
           least = fmin(test->p_direction, test->p_change);
    test->p = isnan(least) ? NAN : fmin(1, factor * least);
    if (factor * test->p_direction < NAMING_LEVEL && !isnan(test->stat))
        test->direction = test->stat > 0 ? DIRECTION_UP : DIRECTION_DOWN;
    else
        test->direction = test->p < NAMING_LEVEL ? DIRECTION_MIXED : DIRECTION_NONE;
}

CompetitiveTest *competitive_tests(const Comparison *comparison, bool directed,
                                   bool rows_are_centred, const SignedSet *sets, size_t count)
{
    TestedGenes tested = {comparison, directed, NEW(size_t, comparison->noise.genes)};
    for (size_t gene = 0; gene < comparison->noise.genes; gene++)
        if (!isnan(comparison->outcomes[gene].stat))
            tested.genes[tested.count++] = gene;
    double variance = pow(compare_spread(comparison->outcomes, comparison->noise.genes), 2);
    if (!directed) { /* the mean of F is that of the squares of its t's */
        variance = 0;
        for (size_t i = 0; i < tested.count; i++)
            variance += comparison->outcomes[tested.genes[i]].stat / (double)tested.count;
    }
    tested.noise = comparison->noise;
    tested.noise.part = noise_mean_square(&tested.noise, tested.count) / variance;
    GeneScores direction = {}, change = {}, plain = {};
#pragma omp parallel sections
    {
#pragma omp section
        {
            direction = directed ? score_direction(&tested) : direction;
            plain = score_change(&tested, false, false);
        }
#pragma omp section
        change = score_change(&tested, true, rows_are_centred);
    }
    Inflation *of_direction = directed ? inflate(&tested, &direction, sets, count, true) : nullptr;
    Inflation *of_change = inflate(&tested, &change, sets, count, false);
    double skewness = skewness_of(&change, &tested);
    CompetitiveTest *tests = NEW(CompetitiveTest, count);
#pragma omp parallel for if (count > SETS_WORTH_THREADS)
    for (size_t s = 0; s < count; s++) {
        CompetitiveTest *test = &tests[s];
        *test = (CompetitiveTest){NAN, NAN, z_of_sum(&plain, &sets[s], false, tested.count)};
        if (directed) {
            test->stat =
                z_of_sum(&direction, &sets[s], true, tested.count) / sqrt(of_direction[s].factor);
            test->p_direction = 2 * tails_t(fabs(test->stat), of_direction[s].df);
        }
        double z = z_of_sum(&change, &sets[s], false, tested.count) / sqrt(of_change[s].factor);
        if (sets[s].size <= SMALL_SET)
            z = allow_for_skew(z, skewness / sqrt((double)sets[s].size));
        test->p_change = tails_t(z, of_change[s].df);
        competitive_conclude(test);
    }
    free(of_direction);
    free(of_change);
    free_scores(&direction);
    free_scores(&change);
    free_scores(&plain);
    free(tested.genes);
    return tests;
}
