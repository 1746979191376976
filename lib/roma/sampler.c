#define SINGLE_PRECISION
#include "roma/sampler.h"

#include "stats/gram_batch.h"

constexpr uint32_t NO_GENE = UINT32_MAX;

constexpr float TOLERANCES[] = {[FIT_PRECISE] = 3e-3F, [FIT_QUICK] = 2e-2F, [FIT_SKETCHED] = 5e-2F};

struct Sampler {
    const Population *population;
    GramSource source;
    GramBatch *gram;
    Fitter *fitter;
    Gram matrix;
    bool has_shares; /* the last fit had equal magnitudes, so other signs need no other fit */
    Shares shares;
    Batch *factors, *product;

    /* For the concordance from rows: each set's sum of them, and that before the last move. */
    float *sums[BATCH][2];
    const int16_t **listed;
    float *listed_factors;

    bool *picked;      /* by gene */
    uint32_t *order;   /* the places, with those of the last move at the end */
    GeneBatch *before; /* the genes that were there */
};

Sampler *sampler_new(const Population *population, size_t largest_set, FitQuality quality)
{
    GramSource source = quality == FIT_SKETCHED ? population->sketch : population->source;
    const Pool *pool = population->pool;
    FitterPlan plan = {largest_set,
                       pool->samples.count,
                       (float)pool->noise,
                       population->rule.center == CENTER_STANDARD,
                       (float)population->rule.z_max,
                       TOLERANCES[quality]};
    Sampler *sampler = memory_new_aligned(1, sizeof *sampler);
    *sampler = (Sampler){
        population,
        source,
        gram_batch_new(source, largest_set),
        fitter_new(plan),
        .factors = batch_new(1, largest_set),
        batch_new(1, largest_set),
        .listed = NEW(const int16_t *, 2 * largest_set + QUANTISED_BLOCK),
        NEW(float, 2 * largest_set + QUANTISED_BLOCK),
        NEW(bool, pool->size),
        NEW(uint32_t, largest_set),
        NEW(GeneBatch, largest_set),
    };
    for (size_t i = 0; i < 2 * BATCH; i++)
        sampler->sums[i / 2][i % 2] = memory_new_aligned(source.rows.stride, sizeof(float));
    return sampler;
}

void sampler_free(Sampler *sampler)
{
    gram_batch_free(sampler->gram);
    fitter_free(sampler->fitter);
    for (size_t i = 0; i < 2 * BATCH; i++)
        free(sampler->sums[i / 2][i % 2]);
    void *arrays[] = {sampler->factors,        sampler->product, (void *)sampler->listed,
                      sampler->listed_factors, sampler->picked,  sampler->order,
                      sampler->before,         sampler};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static uint32_t gene_for(const Sampler *sampler, size_t stratum, Random *random)
{
    const Population *population = sampler->population;
    return (uint32_t)(population->starts[stratum] +
                      random_below(random, population_in(population, stratum)));
}

static void empty_places(const Template *template, GeneBatch *genes, size_t set)
{
    for (size_t i = 0; i < template->size; i++)
        genes[i].of[set] = NO_GENE;
}

/* Fills the places that hold NO_GENE. Then all of its genes are marked as picked. */
static void fill_places(Sampler *sampler, const Template *template, Random *random,
                        GeneBatch *genes, size_t set)
{
    for (size_t i = 0; i < template->size; i++)
        while (genes[i].of[set] == NO_GENE) {
            uint32_t gene = gene_for(sampler, template->strata[i], random);
            genes[i].of[set] = sampler->picked[gene] ? NO_GENE : gene;
            sampler->picked[gene] = true;
        }
}

static void unmark(Sampler *sampler, const Template *template, const GeneBatch *genes, size_t set)
{
    for (size_t i = 0; i < template->size; i++)
        sampler->picked[genes[i].of[set]] = false;
}

void sampler_pick(Sampler *sampler, const Template *template, Random *random, GeneBatch *genes,
                  size_t set)
{
    empty_places(template, genes, set);
    fill_places(sampler, template, random, genes, set);
    unmark(sampler, template, genes, set);
}

bool sampler_pick_with(Sampler *sampler, const Template *template, Random *random,
                       const GenePair *pairs, size_t chosen, GeneBatch *genes, size_t set)
{
    empty_places(template, genes, set);
    for (const uint32_t *gene = pairs[chosen].genes; gene < pairs[chosen].genes + 2; gene++) {
        size_t free_places = 0, place = 0;
        for (size_t i = 0; i < template->size; i++)
            if (template->strata[i] == sampler->population->strata[*gene] &&
                genes[i].of[set] == NO_GENE && random_below(random, ++free_places) == 0)
                place = i;
        sampler->picked[genes[place].of[set] = *gene] = true;
    }
    fill_places(sampler, template, random, genes, set);
    size_t first = 0;
    while (!sampler->picked[pairs[first].genes[0]] || !sampler->picked[pairs[first].genes[1]])
        first++;
    unmark(sampler, template, genes, set);
    return first == chosen;
}

/* Genes that do not vary about their centre count as rank 1, which errs on the safe side. So does
 * the rounding, or a draw might fall short of the very set that was observed. */
static void fit(Sampler *sampler, const Template *template, Tests tests,
                BatchValues values[STATISTICS])
{
    Fitter *fitter = sampler->fitter;
    if (template->uneven || !sampler->has_shares)
        sampler->shares = fitter_fit(fitter, template->uneven ? template->magnitudes : nullptr);
    sampler->has_shares = !template->uneven;
    Batch shift =
        tests & test_of(STATISTIC_SHIFT) ? fitter_shift(fitter, template->signs) : batch_of(NAN);
    for (size_t s = 0; s < BATCH; s++) {
        double l1 = sampler->shares.l1.of[s] * (1 + REAL_NOISE),
               unit = sampler->population->pool->unit;
        values[STATISTIC_L1].of[s] = l1 > 0 ? fmin(l1, 1) : 1;
        values[STATISTIC_GAP].of[s] = l1 > 0 ? l1 / sampler->shares.l2.of[s] : INFINITY;
        values[STATISTIC_SHIFT].of[s] = l1 > 0 ? unit * fabsf(shift.of[s]) * (1 + REAL_NOISE) : 0;
    }
}

static size_t list_row(Sampler *sampler, size_t count, uint32_t gene, float factor)
{
    const Quantised *rows = &sampler->source.rows;
    sampler->listed[count] = quantised_row(rows, gene);
    sampler->listed_factors[count] = factor * rows->scales[gene];
    return count + 1;
}

/* The squared length of a set's sum of rows: anew, or after a move of so many swaps. */
static float norm_of_sum(Sampler *sampler, const Template *template, const GeneBatch *genes,
                         size_t swaps, size_t set)
{
    size_t stride = sampler->source.rows.stride, count = 0, size = template->size;
    float **sums = sampler->sums[set], *sum = sums[1];
    sums[1] = sums[0];
    sums[0] = sum;
    if (swaps == 0 || 2 * swaps >= size) {
        memset(sum, 0, stride * sizeof *sum);
        for (size_t i = 0; i < size; i++)
            count = list_row(sampler, count, genes[i].of[set], template->factors[i]);
    } else {
        memcpy(sum, sums[1], stride * sizeof *sum);
        for (size_t i = size - swaps; i < size; i++) {
            size_t place = sampler->order[i];
            count = list_row(sampler, count, genes[place].of[set], template->factors[place]);
            count = list_row(sampler, count, sampler->before[i].of[set], -template->factors[place]);
        }
    }
    while (count % QUANTISED_BLOCK)
        count = list_row(sampler, count, genes->of[set], 0);
    return quantised_combine(sampler->listed, sampler->listed_factors, count, stride, sum);
}

/* 0 without the array. */
INLINED Batch weighted_sum(const Template *template, const GeneBatch *genes, const float *by_gene)
{
    Batch sum = batch_of(0);
    for (size_t i = 0; by_gene && i < template->size; i++)
        EACH_SET (s)
            sum.of[s] += template->magnitudes[i] * by_gene[genes[i].of[s]];
    return sum;
}

WIDELY_VECTORISED static BatchValues concordance(Sampler *sampler, const Template *template,
                                                 const GeneBatch *genes, size_t swaps)
{
    Batch trace = weighted_sum(template, genes, sampler->source.norms), norm = batch_of(0);
    Batch rest = weighted_sum(template, genes, sampler->source.rests);
    bool by_rows = sampler->source.rows.values;
    if (!by_rows) {
        for (size_t i = 0; i < template->size; i++)
            sampler->factors[i] = batch_of(template->factors[i]);
        sampler->matrix.matrix.multiply(sampler->gram, sampler->factors, sampler->product);
        norm = batch_dot(sampler->factors, sampler->product, template->size);
    }
    BatchValues values;
    for (size_t s = 0; s < BATCH; s++) {
        double ratio =
            (by_rows ? norm_of_sum(sampler, template, genes, swaps, s) + rest.of[s] : norm.of[s]) /
            trace.of[s];
        values.of[s] =
            trace.of[s] > 0 ? (ratio * (1 + REAL_NOISE) - 1) / (double)(template->size - 1) : 1;
    }
    return values;
}

static bool needs_gram(const Sampler *sampler, Tests tests)
{
    return tests & FIT_TESTS || !sampler->source.rows.values;
}

static void trim(Sampler *sampler, size_t pairs, Tests tests)
{
    sampler->fitter->pairs = pairs;
    sampler->fitter->components = tests & test_of(STATISTIC_SHIFT) ? 1 : 0;
    fitter_trim(sampler->fitter, sampler->matrix);
    sampler->has_shares = false;
}

void sampler_evaluate(Sampler *sampler, const Template *template, const GeneBatch *genes,
                      size_t known, Tests tests, BatchValues values[STATISTICS])
{
    if (needs_gram(sampler, tests) && known < template->size)
        sampler->matrix = gram_batch_load(sampler->gram, genes, known, template->size);
    if (tests & FIT_TESTS && known < template->size)
        trim(sampler, 2, tests);
    if (tests & FIT_TESTS)
        fit(sampler, template, tests, values);
    if (tests & test_of(STATISTIC_CONCORDANCE))
        values[STATISTIC_CONCORDANCE] = concordance(sampler, template, genes, 0);
}

void sampler_start(Sampler *sampler, const Chains *chains)
{
    for (uint32_t i = 0; i < chains->template->size; i++)
        sampler->order[i] = i;
    if (needs_gram(sampler, test_of(chains->statistic)))
        sampler->matrix = gram_batch_load(sampler->gram, chains->genes, 0, chains->template->size);
    else
        concordance(sampler, chains->template, chains->genes, 0);
}

/* A set that already has its new gene keeps the old one. */
WIDELY_VECTORISED static void swap_at(Sampler *sampler, Chains *chains, Random *random,
                                      size_t place)
{
    const Template *template = chains->template;
    size_t stratum = template->strata[place], first = place;
    const float most = chains->loud->most_odds[stratum], *odds = chains->loud->odds;
    GeneBatch *genes = chains->genes, held = genes[place], drawn = held;
    for (size_t s = 0; s < BATCH;) {
        drawn.of[s] = gene_for(sampler, stratum, random);
        s += most <= 1 || most * random_uniform(random) <= odds[drawn.of[s]];
    }
    while (first > 0 && template->strata[first - 1] == stratum)
        first--;
    for (size_t i = first; i < template->size && template->strata[i] == stratum; i++)
        EACH_SET (s)
            drawn.of[s] = drawn.of[s] == genes[i].of[s] ? held.of[s] : drawn.of[s];
    for (size_t s = 0; most > 1 && s < BATCH; s++)
        chains->preferences.of[s] *= (double)odds[drawn.of[s]] / odds[held.of[s]];
    genes[place] = drawn;
}

/* All the chains swap at the same places, which keeps their sets in step in the vectors. */
size_t sampler_move(Sampler *sampler, Chains *chains, Random *random, size_t swaps)
{
    const Template *template = chains->template;
    const BatchValues preferences = chains->preferences;
    Tests tests = test_of(chains->statistic);
    uint32_t *order = sampler->order;
    for (size_t i = template->size; i-- > template->size - swaps;) {
        size_t other = random_below(random, i + 1);
        uint32_t place = order[other];
        order[other] = order[i];
        sampler->before[i] = chains->genes[order[i] = place];
        swap_at(sampler, chains, random, place);
    }
    BatchValues values[STATISTICS];
    if (needs_gram(sampler, tests))
        sampler->matrix = gram_batch_replace(sampler->gram, order, swaps);
    if (tests & FIT_TESTS) {
        trim(sampler, chains->statistic == STATISTIC_GAP ? 2 : 1, tests);
        fit(sampler, template, tests, values);
    } else {
        values[STATISTIC_CONCORDANCE] = concordance(sampler, template, chains->genes, swaps);
    }
    Batch fell = batch_of(0);
    size_t moved = 0;
    for (size_t s = 0; s < BATCH; s++) {
        if (values[chains->statistic].of[s] > chains->level) {
            chains->values.of[s] = values[chains->statistic].of[s];
            moved++;
            continue;
        }
        float *sum = sampler->sums[s][0];
        sampler->sums[s][0] = sampler->sums[s][1];
        sampler->sums[s][1] = sum;
        chains->preferences.of[s] = preferences.of[s];
        for (size_t i = template->size - swaps; i < template->size; i++)
            chains->genes[order[i]].of[s] = sampler->before[i].of[s];
        fell.of[s] = 1;
    }
    if (needs_gram(sampler, tests))
        gram_batch_undo(sampler->gram, fell);
    return moved;
}
