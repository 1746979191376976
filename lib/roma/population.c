#include "roma/population.h"

#include "stats/order.h"
#include "stats/sketch.h"

#include <math.h>

/* Up to this width, a sparse matrix's concordance costs less by sums of full rows than by look-ups.
 */
enum { MOST_SPARSE_COLUMNS_IN_ROWS = 4096, LANDMARKS = 256 };

static Quantised round_rows(const Pool *pool, const uint32_t *rows)
{
    Quantised rounded = quantised_new(pool->size, pool->samples.count);
#pragma omp parallel
    {
        double *exact = NEW(double, rounded.columns);
#pragma omp for
        for (size_t gene = 0; gene < pool->size; gene++) {
            pool_combine(pool, rows + gene, &(double){1}, 1, exact);
            quantised_set_row(&rounded, gene, exact);
        }
        free(exact);
    }
    return rounded;
}

static uint32_t *falling_order(const double *values, size_t count)
{
    Ranked *sorted = order_of(values, count);
    uint32_t *genes = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        genes[i] = (uint32_t)sorted[count - 1 - i].index;
    free(sorted);
    return genes;
}

Population population_new(const Pool *pool, FitRule rule, const Strata *strata, MatchRule match,
                          Tests tests)
{
    Population population = {pool, rule, .strata = NEW(uint8_t, pool->size)};
    size_t next[STRATA_JOINT];
    uint32_t *rows = NEW(uint32_t, pool->size);
    for (size_t i = 0; i < pool->size; i++)
        population.starts[strata_of_row(strata, match, pool->members[i]) + 1]++;
    for (size_t s = 0; s < STRATA_JOINT; s++)
        population.starts[s + 1] += next[s] = population.starts[s];
    for (size_t i = 0; i < pool->size; i++)
        rows[next[strata_of_row(strata, match, pool->members[i])]++] = pool->members[i];
    population.source.norms = NEW(float, pool->size);
    if (pool->values || pool->samples.count <= MOST_SPARSE_COLUMNS_IN_ROWS)
        population.source.rows = round_rows(pool, rows);
    if (!pool->values && (tests & FIT_TESTS || !population.source.rows.values))
        gram_source_tabulate(&population.source, &pool->sparse, rows, pool->size);
    for (size_t gene = 0; gene < pool->size; gene++) {
        population.source.norms[gene] = (float)pool->norms[rows[gene]];
        population.strata[gene] = (uint8_t)strata_of_row(strata, match, rows[gene]);
    }
    free(rows);
    return population;
}

void population_prepare_tails(Population *population, size_t largest_set)
{
    size_t genes = population->pool->size, count = size_min(LANDMARKS, genes);
    double *values = NEW(double, genes);
    for (size_t gene = 0; gene < genes; gene++)
        values[gene] = population->source.norms[gene];
    population->by_norm = falling_order(values, genes);
    /* A sample of the genes stands for all. */
    uint32_t landmarks[LANDMARKS];
    for (size_t i = 0; i < count; i++)
        landmarks[i] = (uint32_t)(i * genes / count);
#pragma omp parallel for
    for (size_t gene = 0; gene < genes; gene++) {
        float products[LANDMARKS];
        double squares = 0;
        gram_source_products(&population->source, (uint32_t)gene, landmarks, count, products);
        for (size_t i = 0; i < count; i++)
            squares += landmarks[i] == gene ? 0 : (double)products[i] * products[i];
        values[gene] *= sqrt(squares);
    }
    population->by_loudness = falling_order(values, genes);
    free(values);
    if (largest_set >= LEAST_SKETCHED && population->pool->samples.count > 2 * SKETCH_FACTORS)
        population->sketch = sketch_new(&population->source, population->by_loudness, genes);
}

void population_free(Population *population)
{
    gram_source_free(&population->source);
    gram_source_free(&population->sketch);
    free(population->by_norm);
    free(population->by_loudness);
    free(population->strata);
}

typedef struct {
    double stratum, weight;
} TemplatePlace;

static int compare_places(const void *first, const void *second)
{
    const TemplatePlace *a = first, *b = second;
    if (a->stratum != b->stratum)
        return a->stratum < b->stratum ? -1 : 1;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

Template template_new(size_t size, const uint8_t *strata, const double *weights)
{
    /* Of the sorted places and their negatives, those that come later in dictionary order. */
    TemplatePlace *places = NEW(TemplatePlace, 2 * size), *negated = places + size;
    double largest = 0;
    for (size_t i = 0; i < size; i++) {
        places[i] = (TemplatePlace){strata ? strata[i] : 0, weights ? weights[i] : 1};
        negated[i] = (TemplatePlace){places[i].stratum, -places[i].weight};
        largest = fmax(largest, fabs(places[i].weight));
    }
    qsort(places, size, sizeof *places, compare_places);
    qsort(negated, size, sizeof *places, compare_places);
    size_t first = 0;
    while (first + 1 < size && places[first].weight == negated[first].weight)
        first++;
    const TemplatePlace *chosen = places[first].weight < negated[first].weight ? negated : places;

    Template template = {size,
                         NEW(uint8_t, size),
                         NEW(float, size),
                         NEW(float, size),
                         NEW(float, size),
                         NEW(size_t, STRATA_JOINT)};
    for (size_t i = 0; i < size; i++) {
        template.strata[i] = (uint8_t)chosen[i].stratum;
        template.places[template.strata[i]]++;
        template.magnitudes[i] = (float)(fabs(chosen[i].weight) / largest);
        template.signs[i] = chosen[i].weight < 0 ? -1 : 1;
        template.factors[i] = template.signs[i] * sqrtf(template.magnitudes[i]);
        template.uneven |= fabs(chosen[i].weight) != largest;
    }
    free(places);
    return template;
}

void template_free(Template *template)
{
    free(template->strata);
    free(template->magnitudes);
    free(template->signs);
    free(template->factors);
    free(template->places);
}
