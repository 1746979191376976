#define SINGLE_PRECISION
#include "roma/sampler.h"

#include "base/limits.h"
#include "stats/fitter.h"
#include "stats/kernels.h"
#include "stats/order.h"

enum { LAST_CONSECUTIVE_RUNG = 16, FIRST_PANEL = 8, PREFETCHED_VALUES = 320 };

/* Swaps favour the genes that would be among a random set's three loudest. */
static const double PREFERRED_RANKS = 3, PREFERENCE_POWER = 0.4;

#define NO_GENE UINT32_MAX

struct GeneProducts {
    Products table;
};

static void look_up_products(Population *population, const uint32_t *rows)
{
    const Pool *pool = population->pool;
    memory_require(products_bytes(pool->size), "the table of products between genes");
    Products table = products_new(&pool->sparse, pool->members, pool->size);
    uint32_t *by_row = table.places;
    table.places = NEW(uint32_t, pool->size);
    for (size_t gene = 0; gene < pool->size; gene++)
        table.places[gene] = by_row[rows[gene]];
    free(by_row);
    population->products = NEW(struct GeneProducts, 1);
    population->products->table = table;
}

Population population_new(const Pool *pool, FitRule rule, const Strata *strata, MatchRule match)
{
    Population population = {pool, rule, .norms = NEW(float, pool->size), NEW(uint32_t, pool->size),
                             NEW(uint8_t, pool->size)};
    size_t next[STRATA_JOINT], samples = pool->samples.count;
    uint32_t *rows = NEW(uint32_t, pool->size);
    for (size_t i = 0; i < pool->size; i++)
        population.starts[strata_of_row(strata, match, pool->members[i]) + 1]++;
    for (size_t s = 0; s < STRATA_JOINT; s++)
        population.starts[s + 1] += next[s] = population.starts[s];
    for (size_t i = 0; i < pool->size; i++)
        rows[next[strata_of_row(strata, match, pool->members[i])]++] = pool->members[i];
    if (pool->values)
        population.values = memory_new_huge(pool->size * real_padded(samples) * sizeof(float));
    else
        look_up_products(&population, rows);
#pragma omp parallel for
    for (size_t gene = 0; gene < pool->size; gene++) {
        population.norms[gene] = (float)pool->norms[rows[gene]];
        for (size_t j = 0; pool->values && j < samples; j++)
            population.values[gene * real_padded(samples) + j] =
                (float)pool->values[rows[gene] * samples + j];
    }
    Ranked *sorted = NEW(Ranked, 2 * pool->size);
    for (size_t gene = 0; gene < pool->size; gene++) {
        sorted[gene] = (Ranked){-population.norms[gene], gene};
        population.strata[gene] = (uint8_t)strata_of_row(strata, match, rows[gene]);
    }
    order_sort(sorted, sorted + pool->size, pool->size);
    for (size_t i = 0; i < pool->size; i++)
        population.by_norm[i] = (uint32_t)sorted[i].index;
    free(sorted);
    free(rows);
    return population;
}

void population_free(Population *population)
{
    if (population->products)
        products_free(&population->products->table);
    free(population->products);
    free(population->values);
    free(population->norms);
    free(population->by_norm);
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

    Template template = {size, NEW(uint8_t, size), real_new(1, size), real_new(1, size),
                         real_new(1, size)};
    for (size_t i = 0; i < size; i++) {
        template.strata[i] = (uint8_t)chosen[i].stratum;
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
}

struct Sampler {
    const Population *population;
    Fitter *fitter;
    bool *picked;     /* by gene */
    uint32_t *summed; /* the genes in `sum`, if `summed_count` is not 0 */
    size_t summed_count;
    float *sum;
    float *extra, *running; /* by gene: its odds less 1, and their sum so far in its stratum */
    Ranked *rare; /* the loudest genes, each with how many of a set's are as loud, on average */
    size_t rare_count;
    bool has_shares; /* the last fit had equal magnitudes, so other signs need no other fit */
    Shares shares;
};

Sampler *sampler_new(const Population *population, size_t largest_set)
{
    const Pool *pool = population->pool;
    size_t samples = population->values ? pool->samples.count : 0;
    Source source = {population->values, samples, real_padded(samples), (float)pool->noise,
                     population->products ? &population->products->table : NULL};
    FitRule rule = population->rule;
    Sampler *sampler = memory_new_aligned(1, sizeof *sampler);
    *sampler =
        (Sampler){population,
                  fitter_new(source, largest_set, rule.center == CENTER_STANDARD, rule.z_max),
                  NEW(bool, pool->size),
                  NEW(uint32_t, largest_set),
                  .sum = real_new(1, samples),
                  NEW(float, pool->size),
                  NEW(float, pool->size),
                  NEW(Ranked, pool->size)};
    return sampler;
}

void sampler_free(Sampler *sampler)
{
    fitter_free(sampler->fitter);
    free(sampler->picked);
    free(sampler->summed);
    free(sampler->sum);
    free(sampler->extra);
    free(sampler->rare);
    free(sampler->running);
    free(sampler);
}

static uint32_t gene_for(const Sampler *sampler, const Template *template, size_t place,
                         Random *random)
{
    const size_t *start = sampler->population->starts + template->strata[place];
    return (uint32_t)(start[0] + random_below(random, start[1] - start[0]));
}

/* Fills the places that hold NO_GENE. The others' genes are marked as picked. */
static void fill_places(Sampler *sampler, const Template *template, Random *random, uint32_t *genes)
{
    for (size_t i = 0; i < template->size; i++)
        while (genes[i] == NO_GENE) {
            uint32_t gene = gene_for(sampler, template, i, random);
            genes[i] = sampler->picked[gene] ? NO_GENE : gene;
            sampler->picked[gene] = true;
        }
    for (size_t i = 0; i < template->size; i++)
        sampler->picked[genes[i]] = false;
}

void sampler_pick(Sampler *sampler, const Template *template, Random *random, uint32_t *genes)
{
    memset(genes, 0xFF, template->size * sizeof *genes);
    fill_places(sampler, template, random, genes);
}

void sampler_prefer_rare(Sampler *sampler, const Template *template)
{
    const Population *population = sampler->population;
    const size_t *starts = population->starts, genes = population->pool->size;
    double chances[STRATA_JOINT] = {0}, louder = 0; /* how many of a set's genes, on average */
    for (size_t i = 0; i < template->size; i++)
        chances[template->strata[i]] +=
            1 / (double)(starts[template->strata[i] + 1] - starts[template->strata[i]]);
    sampler->rare_count = 0;
    memset(sampler->extra, 0, genes * sizeof(float));
    for (size_t i = 0; i < genes && louder < PREFERRED_RANKS; i++) {
        double chance = chances[population->strata[population->by_norm[i]]];
        if (chance > 0 && louder < 1)
            sampler->rare[sampler->rare_count++] =
                (Ranked){louder + chance, population->by_norm[i]};
        louder += chance;
        if (chance > 0)
            sampler->extra[population->by_norm[i]] =
                (float)fmax(pow(PREFERRED_RANKS / (louder + 2 * chance), PREFERENCE_POWER) - 1, 0);
    }
    for (size_t s = 0; s < STRATA_JOINT; s++) {
        float sum = 0;
        for (size_t gene = starts[s]; chances[s] > 0 && gene < starts[s + 1]; gene++)
            sampler->running[gene] = sum += sampler->extra[gene];
    }
}

double sampler_preference(const Sampler *sampler, const uint32_t *genes, size_t count)
{
    double product = 1;
    for (size_t i = 0; i < count; i++)
        product *= 1 + sampler->extra[genes[i]];
    return product;
}

/* Puts a rare gene at a random free place of its stratum, with a chance that falls as its rank to
 * the power 1.5. Returns its chance of being in a plain set over that of being chosen here. */
static double place_rare_gene(Sampler *sampler, const Template *template, Random *random,
                              uint32_t *genes, float *least_norm)
{
    const Population *population = sampler->population;
    const Ranked *rare = sampler->rare, *last = rare + sampler->rare_count - 1;
    double offset = 2 * rare->value, all = 1 - sqrt(offset / (offset + last->value));
    double point = all * random_uniform(random), before = 0, upto = 0;
    for (; (upto = 1 - sqrt(offset / (offset + rare->value))) < point && rare < last; rare++)
        before = upto;
    size_t stratum = population->strata[rare->index], free_places = 0, chosen = 0;
    size_t others = population->starts[stratum + 1] - population->starts[stratum];
    for (size_t i = 0; i < template->size; i++)
        if (template->strata[i] == stratum && genes[i] != NO_GENE)
            others--;
        else if (template->strata[i] == stratum && random_below(random, ++free_places) == 0)
            chosen = i;
    if (free_places == 0 || sampler->picked[rare->index])
        return 0;
    sampler->picked[genes[chosen] = (uint32_t)rare->index] = true;
    *least_norm = fminf(*least_norm, population->norms[rare->index]);
    return (double)free_places / (double)others * all / (upto - before);
}

double sampler_pick_rare_pair(Sampler *sampler, const Template *template, Random *random,
                              uint32_t *genes)
{
    float least_norm = INFINITY;
    memset(genes, 0xFF, template->size * sizeof *genes);
    double weight = place_rare_gene(sampler, template, random, genes, &least_norm);
    weight *= place_rare_gene(sampler, template, random, genes, &least_norm) / 2;
    fill_places(sampler, template, random, genes);
    size_t as_loud = 0;
    for (size_t i = 0; i < template->size; i++)
        as_loud += sampler->population->norms[genes[i]] >= least_norm;
    return as_loud == 2 ? weight : 0;
}

static uint32_t preferred_gene(const Sampler *sampler, size_t stratum, Random *random)
{
    size_t low = sampler->population->starts[stratum],
           high = sampler->population->starts[stratum + 1] - 1;
    double even = (double)(high - low + 1),
           point = random_uniform(random) * (even + sampler->running[high]);
    if (point < even)
        return (uint32_t)(low + (size_t)point);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sampler->running[middle] > point - even)
            high = middle;
        else
            low = middle + 1;
    }
    return (uint32_t)low;
}

void sampler_swap(Sampler *sampler, const Template *template, Random *random, size_t count,
                  uint32_t *genes)
{
    bool *picked = sampler->picked;
    for (size_t i = 0; i < template->size; i++)
        picked[genes[i]] = true;
    for (; count > 0; count--) {
        size_t place = random_below(random, template->size);
        uint32_t gene = preferred_gene(sampler, template->strata[place], random);
        if (!picked[gene]) {
            picked[genes[place]] = false;
            picked[genes[place] = gene] = true;
        }
    }
    for (size_t i = 0; i < template->size; i++)
        picked[genes[i]] = false;
}

void sampler_forget(Sampler *sampler)
{
    sampler->fitter->scatter.count = sampler->summed_count = 0;
}

static void fit(Sampler *sampler, const Template *template, Tests tests, double values[STATISTICS])
{
    Fitter *fitter = sampler->fitter;
    if (template->uneven || !sampler->has_shares)
        sampler->shares = fitter_fit(fitter, template->uneven ? template->magnitudes : NULL);
    sampler->has_shares = !template->uneven;
    /* Genes that do not vary about their centre count as rank 1, which errs on the safe side. */
    bool varies = sampler->shares.l1 > 0;
    values[STATISTIC_L1] = varies ? sampler->shares.l1 : 1;
    values[STATISTIC_GAP] = varies ? sampler->shares.l1 / sampler->shares.l2 : INFINITY;
    if (tests & test_of(STATISTIC_SHIFT))
        values[STATISTIC_SHIFT] =
            varies ? sampler->population->pool->unit * fabs(fitter_shift(fitter, template->signs))
                   : 0;
}

/* Both give the squared length of the sum of the rows, each times its factor. */
VECTORISED static float norm_from_products(const Scatter *scatter, const float *factors)
{
    float norm = 0;
    for (size_t i = 0; i < scatter->count; i++) {
        const float *row = scatter->gram + i * scatter->gram_stride;
        norm += factors[i] * (2 * kernel_dot(row, factors, i + 1) - factors[i] * row[i]);
    }
    return norm;
}

VECTORISED static float norm_from_rows(Sampler *sampler, const Template *template,
                                       const uint32_t *genes)
{
    const float *values = sampler->population->values;
    size_t stride = sampler->fitter->scatter.source.stride, changes = 0;
    for (size_t i = 0; i < template->size; i++)
        changes += sampler->summed[i] != genes[i];
    bool anew = sampler->summed_count != template->size || 2 * changes > template->size;
    if (anew)
        kernel_clear(sampler->sum, stride);
    for (size_t i = 0; i < template->size; i++) {
        if (i + 2 < template->size && (anew || sampler->summed[i + 2] != genes[i + 2]))
            for (size_t j = 0; j < size_min(stride, PREFETCHED_VALUES); j += 64 / sizeof(float))
                __builtin_prefetch(values + genes[i + 2] * stride + j);
        if (!anew && sampler->summed[i] == genes[i])
            continue;
        if (!anew)
            kernel_add(sampler->sum, -template->factors[i], values + sampler->summed[i] * stride,
                       stride);
        kernel_add(sampler->sum, template->factors[i], values + genes[i] * stride, stride);
        sampler->summed[i] = genes[i];
    }
    sampler->summed_count = template->size;
    return kernel_dot(sampler->sum, sampler->sum, stride);
}

static double concordance(Sampler *sampler, const Template *template, const uint32_t *genes)
{
    double trace = 0;
    for (size_t i = 0; i < template->size; i++)
        trace += template->magnitudes[i] * sampler->population->norms[genes[i]];
    double norm = sampler->population->products
                      ? norm_from_products(&sampler->fitter->scatter, template->factors)
                      : norm_from_rows(sampler, template, genes);
    return trace > 0 ? (norm / trace - 1) / (double)(template->size - 1) : 1;
}

static void evaluate(Sampler *sampler, const Template *template, const uint32_t *genes, Tests tests,
                     bool is_new, double values[STATISTICS])
{
    if (tests & FIT_TESTS && is_new) {
        fitter_trim(sampler->fitter);
        sampler->has_shares = false;
    }
    if (tests & FIT_TESTS)
        fit(sampler, template, tests, values);
    if (tests & test_of(STATISTIC_CONCORDANCE))
        values[STATISTIC_CONCORDANCE] = concordance(sampler, template, genes);
}

void sampler_evaluate(Sampler *sampler, const Template *template, const uint32_t *genes,
                      Tests tests, double values[STATISTICS])
{
    fitter_set_rough(sampler->fitter, true, tests & test_of(STATISTIC_GAP));
    if (tests & FIT_TESTS || sampler->population->products)
        scatter_change(&sampler->fitter->scatter, genes, template->size);
    evaluate(sampler, template, genes, tests, true, values);
}

size_t ladder_next(size_t rung)
{
    return rung < LAST_CONSECUTIVE_RUNG ? rung + 1 : (5 * rung + 2) / 4;
}

void sampler_climb(Sampler *sampler, const Template *template, const uint32_t *genes, Tests tests,
                   double values[STATISTICS])
{
    Scatter *scatter = &sampler->fitter->scatter;
    fitter_set_rough(sampler->fitter, false, true);
    bool grows =
        template->size > scatter->count && (tests & FIT_TESTS || sampler->population->products);
    for (size_t rung = FIRST_PANEL; grows && scatter->count < template->size;
         rung = ladder_next(rung))
        if (rung > scatter->count)
            scatter_grow(scatter, genes, size_min(rung, template->size));
    sampler->summed_count = 0;
    evaluate(sampler, template, genes, tests, grows, values);
}
