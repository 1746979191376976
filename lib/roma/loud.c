#include "roma/loud.h"

#include "stats/order.h"

#include <math.h>

enum { MOST_PAIRED_GENES = 400 };

/* A gene is loud if a random set has, on average, fewer than this many that are louder. Pairs are
 * sought further down. */
constexpr double LOUD_RANKS = 1.5;
constexpr double PAIRED_RANKS = 4;

/* A pair counts by the product of its genes' sds, times this plus their absolute correlation. It is
 * large because any very loud gene hides the other from outlier removal. */
constexpr double MASKING = 3;

/* That a plain draw has this gene, given that it has `taken` others of the stratum. */
static double chance_of(const Population *population, const Template *template, uint32_t gene,
                        size_t taken)
{
    size_t stratum = population->strata[gene];
    return (double)(template->places[stratum] - taken) /
           (double)(population_in(population, stratum) - taken);
}

Loud loud_new(const Population *population, const Template *template, double power)
{
    size_t genes = population->pool->size;
    Loud loud = {NEW(float, genes)};
    double louder = 0;
    for (size_t i = 0; i < genes; i++)
        loud.odds[i] = 1;
    for (size_t i = 0; i < genes && louder < LOUD_RANKS; i++) {
        uint32_t gene = population->by_loudness[i], stratum = population->strata[gene];
        double chance = chance_of(population, template, gene, 0);
        if (chance == 0)
            continue;
        louder += chance;
        loud.odds[gene] = (float)fmax(pow(LOUD_RANKS / (louder + 2 * chance), power), 1);
        loud.most_odds[stratum] = fmaxf(loud.most_odds[stratum], loud.odds[gene]);
    }
    return loud;
}

void loud_free(Loud *loud)
{
    free(loud->odds);
}

double loud_preference(const Loud *loud, const GeneBatch *genes, size_t size, size_t set)
{
    double product = 1;
    for (size_t i = 0; i < size; i++)
        product *= loud->odds[genes[i].of[set]];
    return product;
}

static GenePair pair_of(const Population *population, const Template *template, uint32_t a,
                        uint32_t b)
{
    size_t taken = population->strata[a] == population->strata[b];
    return (GenePair){
        {a, b}, chance_of(population, template, a, 0) * chance_of(population, template, b, taken)};
}

size_t loud_pairs(const Population *population, const Template *template,
                  GenePair pairs[static MOST_PAIRS])
{
    uint32_t genes[MOST_PAIRED_GENES];
    double worst = INFINITY, louder = 0;
    const float *norms = population->source.norms;
    float products[MOST_PAIRED_GENES];
    Ranked best[4 * MOST_PAIRS];
    size_t count = 0, paired = 0;
    for (size_t rank = 0;
         rank < population->pool->size && paired < MOST_PAIRED_GENES && louder < PAIRED_RANKS;
         rank++) {
        size_t i = paired;
        double chance = chance_of(population, template, genes[i] = population->by_norm[rank], 0);
        if (chance == 0)
            continue;
        louder += chance;
        gram_source_products(&population->source, genes[i], genes, paired++, products);
        for (size_t j = 0; j < i; j++) {
            double score =
                -fabsf(products[j]) - MASKING * sqrt((double)norms[genes[i]] * norms[genes[j]]);
            if (score < worst && pair_of(population, template, genes[i], genes[j]).chance > 0)
                best[count++] = (Ranked){score, i * MOST_PAIRED_GENES + j};
            if (count == 2 * (size_t)MOST_PAIRS) {
                order_sort(best, best + count, count);
                worst = best[count = MOST_PAIRS].value;
            }
        }
    }
    order_sort(best, best + count, count);
    count = size_min(count, MOST_PAIRS);
    for (size_t i = 0; i < count; i++)
        pairs[i] = pair_of(population, template, genes[best[i].index / MOST_PAIRED_GENES],
                           genes[best[i].index % MOST_PAIRED_GENES]);
    return count;
}
