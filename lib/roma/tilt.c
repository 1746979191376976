#include "roma/tilt.h"

#include <math.h>

/* Added to a rank, so that the first few count as about equally rare. */
static const double RANK_OFFSET = 3;

/* Added to a band's count of genes, seen and expected, so that an empty one keeps its factor. */
static const double PRIOR_COUNT = 2;

/* The log odds of a rank, which spreads the top down to single genes and the bottom a little. */
static double spread_rank(size_t rank, size_t count)
{
    return log(((double)rank + 1.5) / ((double)(count - rank) + (double)count / 30));
}

static size_t cell_of(const Bands *bands, const uint8_t *strata, size_t row)
{
    return (strata ? strata[row] : 0) * (size_t)BANDS + bands->band_of[row];
}

Bands bands_new(const TrialData *data)
{
    const Pool *pool = data->pool;
    size_t count = pool->size, next[MOST_STRATA * BANDS];
    Bands bands = {NEW(uint8_t, pool->ids.count), .rows = NEW(uint32_t, count), count};
    Ranked *sorted = pool_order(pool, pool->variances);
    double first = spread_rank(0, count), width = (spread_rank(count, count) - first) / BANDS;
    for (size_t i = 0; i < count; i++) {
        size_t rank = count - 1 - i, band = (size_t)((spread_rank(rank, count) - first) / width);
        bands.band_of[sorted[i].index] = (uint8_t)band;
        bands.first_ranks[band] = rank;
        bands.starts[cell_of(&bands, data->strata, sorted[i].index) + 1]++;
    }
    for (size_t cell = 0; cell < COUNT_OF(next); cell++)
        bands.starts[cell + 1] += next[cell] = bands.starts[cell];
    for (size_t i = 0; i < count; i++)
        bands.rows[next[cell_of(&bands, data->strata, pool->members[i])]++] = pool->members[i];
    free(sorted);
    return bands;
}

void bands_free(Bands *bands)
{
    free(bands->band_of);
    free(bands->rows);
}

static size_t stratum_at(const Family *family, size_t position)
{
    return family->recipe.strata ? family->recipe.strata[position] : 0;
}

static const size_t *starts_of(const Family *family, size_t stratum)
{
    return family->bands->starts + stratum * BANDS;
}

static Tilt summed(Tilt tilt, const Family *family)
{
    for (size_t stratum = 0; stratum < MOST_STRATA; stratum++) {
        const size_t *starts = starts_of(family, stratum);
        double sum = 0;
        for (size_t band = 0; band < BANDS; band++)
            tilt.running[stratum][band] = sum +=
                tilt.factors[band] * (double)(starts[band + 1] - starts[band]);
    }
    return tilt;
}

Tilt tilt_to_rare(const Family *family, double power)
{
    const Bands *bands = family->bands;
    double usual_rank = (double)bands->count / (double)family->size;
    Tilt tilt = {0};
    for (size_t band = 0; band < BANDS; band++)
        tilt.factors[band] =
            pow(fmax(usual_rank / ((double)bands->first_ranks[band] + RANK_OFFSET), 1), power);
    return summed(tilt, family);
}

Tilt tilt_to_top(const Family *family)
{
    Tilt tilt = {0};
    for (size_t band = 0; band < BANDS; band++)
        tilt.factors[band] = 1 / ((double)family->bands->first_ranks[band] + RANK_OFFSET);
    return summed(tilt, family);
}

Tilt tilt_learn(const Tilt *guess, const Family *family, const uint32_t *sets, const Ranked *chosen,
                size_t count, double per_independent)
{
    double seen[BANDS] = {0}, expected[BANDS] = {0}, total = 0, squares = 0;
    for (const Ranked *set = chosen; set < chosen + count; set++) {
        total += set->value;
        squares += set->value * set->value;
        for (size_t i = 0; i < family->size; i++)
            seen[family->bands->band_of[sets[set->index * family->size + i]]] += set->value;
    }
    for (size_t i = 0; i < family->size; i++) {
        const double *running = guess->running[stratum_at(family, i)];
        for (size_t band = 0; band < BANDS; band++)
            expected[band] += (running[band] - (band ? running[band - 1] : 0)) / running[BANDS - 1];
    }
    double worth = total * total / squares / per_independent;
    Tilt tilt = *guess;
    for (size_t band = 0; band < BANDS; band++)
        tilt.factors[band] *=
            (worth * seen[band] / total + PRIOR_COUNT) / (worth * expected[band] + PRIOR_COUNT);
    return summed(tilt, family);
}

bool tilt_draw_gene(const Tilt *tilt, const Family *family, Random *random, size_t position,
                    const uint32_t *genes, size_t count, uint32_t *gene)
{
    size_t stratum = stratum_at(family, position), band = 0;
    const double *running = tilt->running[stratum];
    double point = random_uniform(random) * running[BANDS - 1];
    for (size_t i = 0; i < BANDS; i++)
        band += running[i] < point;
    const size_t *starts = starts_of(family, stratum) + band;
    uint32_t drawn = family->bands->rows[starts[0] + random_below(random, starts[1] - starts[0])];
    uint32_t held = 0;
    for (size_t i = 0; i < count; i++)
        held |= genes[i] == drawn;
    *gene = drawn;
    return !held;
}

void tilt_draw_set(const Tilt *tilt, const Family *family, Random *random, uint32_t *genes)
{
    for (size_t i = 0; i < family->size;)
        i += tilt_draw_gene(tilt, family, random, i, genes, i, genes + i);
}

double tilt_ratio(const Tilt *tilt, const Family *family, const uint32_t *genes)
{
    double ratio = 1, drawn[MOST_STRATA] = {0}, drawn_factors[MOST_STRATA] = {0};
    for (size_t i = 0; i < family->size; i++) {
        size_t stratum = stratum_at(family, i);
        const size_t *starts = starts_of(family, stratum);
        double factor = tilt_factor(tilt, family, genes[i]);
        ratio *= factor * ((double)(starts[BANDS] - starts[0]) - drawn[stratum]++) /
                 (tilt->running[stratum][BANDS - 1] - drawn_factors[stratum]);
        drawn_factors[stratum] += factor;
    }
    return ratio;
}
