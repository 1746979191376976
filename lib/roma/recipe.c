#include "roma/recipe.h"

#include "stats/order.h"

#include <math.h>

enum { FEWEST_IN_STRATUM = 100 };

/* Row means below this share of the values' range are what centring and printing leave. */
static const double CENTRED = 1e-5;

/* Each position's weight, with its stratum as the index. */
static Ranked *sorted_positions(const Null *null, const uint8_t *strata)
{
    const GeneSet *set = null->set;
    Ranked *positions = NEW(Ranked, 2 * null->size);
    for (size_t stratum = 0, count = 0; count < null->size; stratum++)
        for (size_t i = 0; i < null->size; i++)
            if (stratum == (set && strata ? strata[set->genes[i]] : 0)) {
                double plain = i < null->weighting.opposed ? -1 : 1;
                positions[count++] =
                    (Ranked){set && set->weights ? set->weights[i].value : plain, stratum};
            }
    order_sort(positions, positions + null->size, null->size);
    return positions;
}

/* Whether the negated weights, sorted, come later in dictionary order. */
static bool is_better_negated(const Ranked *sorted, size_t size)
{
    size_t first = 0;
    while (first + 1 < size && sorted[first].value == -sorted[size - 1 - first].value)
        first++;
    return sorted[first].value < -sorted[size - 1 - first].value;
}

Recipe recipe_new(const Null *null, const uint8_t *strata)
{
    size_t size = null->size;
    Ranked *sorted = sorted_positions(null, strata);
    bool negate = is_better_negated(sorted, size), uneven = false;
    double largest = fmax(-sorted[0].value, sorted[size - 1].value);
    for (size_t i = 0; i < size; i++)
        uneven |= fabs(sorted[i].value) != largest;
    Recipe recipe = {uneven ? NEW(float, size) : NULL,
                     sorted[0].value < 0 && sorted[size - 1].value > 0 ? NEW(float, size) : NULL,
                     null->set && strata ? NEW(uint8_t, size) : NULL};
    for (size_t i = 0; i < size; i++) {
        Ranked position = sorted[negate ? size - 1 - i : i];
        if (recipe.magnitudes)
            recipe.magnitudes[i] = (float)(fabs(position.value) / largest);
        if (recipe.signs)
            recipe.signs[i] = (position.value < 0) != negate ? -1 : 1;
        if (recipe.strata)
            recipe.strata[i] = (uint8_t)position.index;
    }
    free(sorted);
    return recipe;
}

void recipe_free(Recipe *recipe)
{
    free(recipe->magnitudes);
    free(recipe->signs);
    free(recipe->strata);
}

uint8_t *recipe_strata(const Pool *pool, MatchRule match)
{
    if (match == MATCH_NONE)
        return NULL;
    Ranked *sorted = pool_order(pool, match == MATCH_MEAN ? pool->means : pool->variances);
    if (match == MATCH_MEAN &&
        sorted[pool->size - 1].value - sorted[0].value <= CENTRED * pool->unit)
        fail("%s: its rows are centred, so their means are lost; score the matrix as it was before "
             "mat-center, or use --match variance",
             pool->file);
    size_t count = size_max(size_min(pool->size / FEWEST_IN_STRATUM, MOST_STRATA), 1);
    uint8_t *strata = NEW(uint8_t, pool->ids.count);
    for (size_t i = 0; i < pool->size; i++)
        strata[sorted[i].index] = (uint8_t)(i * count / pool->size);
    free(sorted);
    return strata;
}
