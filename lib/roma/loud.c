#include "roma/loud.h"

#include "stats/order.h"

#include <math.h>

enum { MOST_PAIRED_GENES = 400, MOST_PAIRS = 256 };

/* Odds are a power of rarity, which is how many of a set's genes are as loud, on average. */
constexpr double LOUD_RANKS = 4;
constexpr double PREFERENCE_POWER = 0.38;

constexpr double QUIETER_WEIGHT = 0.25;
constexpr double RANK_OFFSET = 4;

static void count_places(const Template *template, double places[STRATA_JOINT])
{
    for (size_t i = 0; i < template->size; i++)
        places[template->strata[i]]++;
}

Loud loud_new(const Population *population, const Template *template)
{
    size_t genes = population->pool->size;
    Loud loud = {NEW(float, genes)};
    double places[STRATA_JOINT] = {}, louder = 0;
    count_places(template, places);
    for (size_t i = 0; i < genes; i++)
        loud.odds[i] = 1;
    for (size_t i = 0; i < genes && louder < LOUD_RANKS; i++) {
        uint32_t gene = population->by_connectivity[i], stratum = population->strata[gene];
        double chance = places[stratum] / (double)population_in(population, stratum);
        if (chance == 0)
            continue;
        louder += chance;
        loud.odds[gene] = (float)fmax(pow(LOUD_RANKS / (louder + 2 * chance), PREFERENCE_POWER), 1);
        loud.most_odds[stratum] = fmaxf(loud.most_odds[stratum], loud.odds[gene]);
    }
    return loud;
}

void loud_free(Loud *loud)
{
    free(loud->odds);
    free(loud->pairs);
}

double loud_preference(const Loud *loud, const GeneBatch *genes, size_t size, size_t set)
{
    double product = 1;
    for (size_t i = 0; i < size; i++)
        product *= loud->odds[genes[i].of[set]];
    return product;
}

static GenePair pair_of(const Population *population, const double *places, uint32_t a, uint32_t b)
{
    size_t first = population->strata[a], second = population->strata[b];
    double taken = first == second;
    return (GenePair){{a, b},
                      places[first] / (double)population_in(population, first) *
                          (places[second] - taken) /
                          ((double)population_in(population, second) - taken)};
}

/* A pair counts by its product, and by the variance of its quieter gene. */
void loud_rank_pairs(Loud *loud, const Population *population, const Template *template)
{
    if (loud->pairs)
        return;
    uint32_t genes[MOST_PAIRED_GENES];
    double places[STRATA_JOINT] = {}, worst = INFINITY, louder = 0;
    float products[MOST_PAIRED_GENES];
    Ranked best[4 * MOST_PAIRS];
    size_t count = 0, paired = 0;
    count_places(template, places);
    for (size_t rank = 0;
         rank < population->pool->size && paired < MOST_PAIRED_GENES && louder < LOUD_RANKS;
         rank++) {
        size_t i = paired, stratum = population->strata[genes[i] = population->by_norm[rank]];
        if (places[stratum] == 0)
            continue;
        louder += places[stratum] / (double)population_in(population, stratum);
        gram_source_products(&population->source, genes[i], genes, paired++, products);
        for (size_t j = 0; j < i; j++) {
            double score =
                -fabsf(products[j]) - QUIETER_WEIGHT * population->source.norms[genes[i]];
            if (score < worst && pair_of(population, places, genes[i], genes[j]).chance > 0)
                best[count++] = (Ranked){score, i * MOST_PAIRED_GENES + j};
            if (count == 2 * (size_t)MOST_PAIRS) {
                order_sort(best, best + count, count);
                worst = best[count = MOST_PAIRS].value;
            }
        }
    }
    order_sort(best, best + count, count);
    loud->pairs = NEW(GenePair, loud->pair_count = size_min(count, MOST_PAIRS));
    for (size_t i = 0; i < loud->pair_count; i++)
        loud->pairs[i] = pair_of(population, places, genes[best[i].index / MOST_PAIRED_GENES],
                                 genes[best[i].index % MOST_PAIRED_GENES]);
}

/* Shares fall as the rank to the power 1.5. */
static double share_before(size_t rank)
{
    return 1 - sqrt(RANK_OFFSET / (RANK_OFFSET + (double)rank));
}

const GenePair *loud_pair_at(const Loud *loud, double point, double *share)
{
    double all = share_before(loud->pair_count), rest = 1 - point * all;
    size_t rank =
        size_min((size_t)(RANK_OFFSET / (rest * rest) - RANK_OFFSET), loud->pair_count - 1);
    *share = (share_before(rank + 1) - share_before(rank)) / all;
    return loud->pairs + rank;
}
