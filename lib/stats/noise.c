#include "stats/noise.h"

#include "base/limits.h"
#include "base/memory.h"
#include "stats/simd.h"
#include "stats/tails.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

/* Samples are taken a tile at a time. A gene's part of it is one cache line, so that the tile stays
 * in the second cache while all the sets are summed. */
enum { TILE = 16, HALF = TILE / 2, AHEAD = 16, CELLS_WORTH_THREADS = 1 << 20 };

constexpr double CONFIDENCE = 0.95;
constexpr double TYPICAL_INFLATION = 2;
constexpr double MANY_DF = 1000;

typedef float Floats __attribute__((vector_size(HALF * sizeof(float)), may_alias));
typedef struct __attribute__((may_alias)) {
    Floats low, high;
} TileRow;

Noise noise_new(size_t genes, size_t samples, double df)
{
    size_t stride = size_round_up(samples, TILE);
    memory_require((double)genes * (double)stride * sizeof(float), "the genes' noise");
    /* Most of the cost is the first touch of each page, which threads can share. */
    Noise noise = {memory_unset_aligned(genes * stride, sizeof(float)), genes, stride, df};
#pragma omp parallel for if (genes * stride > CELLS_WORTH_THREADS)
    for (size_t g = 0; g < genes; g++)
        memset(noise_row(&noise, g), 0, stride * sizeof(float));
    return noise;
}

INLINED float sum_of_squares(const TileRow *row)
{
    Floats s = row->low * row->low + row->high * row->high;
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

double noise_length(const Noise *noise, size_t gene)
{
    const TileRow *row = (const TileRow *)noise_row(noise, gene);
    double squares = 0;
    for (size_t t = 0; t < noise->stride / TILE; t++)
        squares += sum_of_squares(&row[t]);
    return sqrt(squares);
}

double noise_mean_square(const Noise *noise, size_t genes)
{
    double sum = 0;
    for (size_t g = 0; g < noise->genes; g++)
        sum += pow(noise_length(noise, g), 2);
    return sum / (double)genes;
}

/* Fills the tile, centres it within the bins, and writes each gene's sum of squares. */
VECTORISED static void fill_tile(const ScoreNoise *score, size_t first, const size_t *bin_sizes,
                                 TileRow *tile, float *squares)
{
    size_t genes = score->sources[0]->genes;
    TileRow means[NOISE_MOST_BINS + 1] = {};
    for (size_t g = 0; g < genes; g++) {
        TileRow row = {}, *mean = &means[score->bins ? score->bins[g] : 0];
        for (size_t s = 0; s < score->count; s++) {
            const Floats *shares = (const Floats *)(noise_row(score->sources[s], g) + first);
            /* The rows are too far apart for the processor to see what comes next. */
            __builtin_prefetch(noise_row(score->sources[s], size_min(g + AHEAD, genes - 1)) +
                               first);
            row.low += (float)score->slopes[s][g] * shares[0];
            row.high += (float)score->slopes[s][g] * shares[1];
        }
        tile[g] = row;
        mean->low += row.low;
        mean->high += row.high;
    }
    for (size_t bin = 0; bin < NOISE_MOST_BINS; bin++) {
        means[bin].low /= (float)size_max(bin_sizes[bin], 1);
        means[bin].high /= (float)size_max(bin_sizes[bin], 1);
    }
    for (size_t g = 0; g < genes; g++) {
        const TileRow *mean = &means[score->bins ? score->bins[g] : 0];
        tile[g].low -= mean->low;
        tile[g].high -= mean->high;
        squares[g] = sum_of_squares(&tile[g]);
    }
}

VECTORISED static void sum_sets(const TileRow *tile, const SignedSet *sets, size_t count,
                                bool with_signs, float *squares)
{
    for (const SignedSet *set = sets; set < sets + count; set++) {
        const float *signs = with_signs ? set->signs : nullptr;
        TileRow sum = {}, odd = {};
        size_t i = 0;
        for (; !signs && i + 1 < set->size; i += 2) {
            sum.low += tile[set->genes[i]].low;
            sum.high += tile[set->genes[i]].high;
            odd.low += tile[set->genes[i + 1]].low;
            odd.high += tile[set->genes[i + 1]].high;
        }
        for (; i < set->size; i++) {
            sum.low += (signs ? signs[i] : 1) * tile[set->genes[i]].low;
            sum.high += (signs ? signs[i] : 1) * tile[set->genes[i]].high;
        }
        sum.low += odd.low;
        sum.high += odd.high;
        *squares++ = sum_of_squares(&sum);
    }
}

/* The harmonic mean of the sources' degrees of freedom, each weighted by its squared slopes. */
static double pooled_df(const ScoreNoise *score)
{
    double total = 0, inverse = 0;
    for (size_t s = 0; s < score->count; s++) {
        double weight = simd_dot(score->slopes[s], score->slopes[s], score->sources[s]->genes);
        total += weight;
        inverse += weight / score->sources[s]->df;
    }
    return total > 0 ? total / inverse : score->sources[0]->df;
}

/* With few samples a set's noise can come out near 0 by chance, and Satterthwaite's degrees of
 * freedom are then far too many. That does harm where the statistics may be nothing but noise, so
 * there the noise is taken to be at least this many times that of independent genes. It rises from
 * 0 as the upper confidence limit of the noise's part goes from a half to the whole. */
static double least_inflation(const ScoreNoise *score)
{
    double limit = 0;
    for (size_t s = 0; s < score->count; s++) {
        double df = fmin(score->sources[s]->df, MANY_DF);
        limit = fmax(limit, score->sources[s]->part * df / gsl_cdf_chisq_Qinv(CONFIDENCE, df));
    }
    return TYPICAL_INFLATION * fmin(fmax(2 * limit - 1, 0), 1);
}

Inflation *noise_inflations(const ScoreNoise *score, const SignedSet *sets, size_t count,
                            bool with_signs)
{
    tails_prepare();
    size_t genes = score->sources[0]->genes, tiles = score->sources[0]->stride / TILE;
    size_t bin_sizes[NOISE_MOST_BINS + 1] = {}, length = genes + count;
    for (size_t g = 0; g < genes; g++)
        bin_sizes[score->bins ? score->bins[g] : 0]++;
    float *squares = NEW(float, (tiles * length)); /* by tile: the genes', then the sets' */
#pragma omp parallel if (tiles > 1)
    {
        TileRow *tile = memory_new_aligned(genes, sizeof *tile);
#pragma omp for schedule(dynamic)
        for (size_t t = 0; t < tiles; t++) {
            fill_tile(score, t * TILE, bin_sizes, tile, squares + t * length);
            sum_sets(tile, sets, count, with_signs, squares + t * length + genes);
        }
        free(tile);
    }
    for (size_t t = 1; t < tiles; t++)
        for (size_t i = 0; i < length; i++)
            squares[i] += squares[t * length + i];

    Inflation *inflations = NEW(Inflation, count);
    double least = least_inflation(score), df = pooled_df(score),
           universe = (double)(genes - bin_sizes[NOISE_LEFT_OUT]);
    for (size_t s = 0; s < count; s++) {
        double n = (double)sets[s].size, finite = 1 - n / universe, own = 0;
        for (size_t i = 0; i < sets[s].size; i++)
            own += squares[sets[s].genes[i]];
        double shared = squares[genes + s], independent = n * finite;
        double variance = fmax(fmax(independent - own * finite, 0) + shared, independent);
        double estimated = fmax(shared, fmin(least * own * finite, variance));
        inflations[s] = (Inflation){variance / independent, df * pow(variance / estimated, 2)};
    }
    free(squares);
    return inflations;
}
