#include "roma/draw.h"

#include "base/limits.h"

/* Neighbouring draws share cache lines in the results, so each thread takes a few at once. */
enum { DRAWS_PER_TASK = 4 };

typedef struct {
    Null *null;
    Recipe recipe;
} Step;

/* By size, and within a size equal magnitudes first, as they share a fit. */
static int compare_steps(const void *a, const void *b)
{
    const Null *first = ((const Step *)a)->null, *second = ((const Step *)b)->null;
    if (first->size != second->size)
        return first->size < second->size ? -1 : 1;
    return (first->weighting.hash != 0) - (second->weighting.hash != 0);
}

static void draw_once(Trial *trial, const Step *steps, size_t count, Random random, uint32_t *genes,
                      size_t slot)
{
    trial_pick(trial, &random, steps->recipe.strata, genes, steps[count - 1].null->size);
    trial_begin(trial);
    for (const Step *step = steps; step < steps + count; step++) {
        if (step->recipe.strata)
            trial_take(trial, genes, step->null->size);
        else
            trial_climb(trial, genes, step->null->size);
        trial_fit(trial, &step->recipe);
        for (Statistic s = 0; s < STATISTICS; s++)
            step->null->draws[s][slot] = trial_statistic(trial, &step->recipe, s);
    }
}

void draw_nulls(const TrialData *data, Nulls *nulls, size_t seed, size_t first, size_t count)
{
    if (nulls->count == 0)
        return;
    Step *steps = NEW(Step, nulls->count);
    for (size_t i = 0; i < nulls->count; i++) {
        null_resize(nulls->items[i], count);
        steps[i] = (Step){nulls->items[i], recipe_new(nulls->items[i], data->strata)};
    }
    qsort(steps, nulls->count, sizeof *steps, compare_steps);
    size_t largest = steps[nulls->count - 1].null->size;
    /* Matched sets differ in their strata, so each needs genes of its own. */
    size_t sharing = data->strata ? 1 : nulls->count;
#pragma omp parallel
    {
        Trial *trial = trial_new(data, largest);
        uint32_t *genes = NEW(uint32_t, largest);
#pragma omp for schedule(dynamic, DRAWS_PER_TASK)
        for (size_t slot = 0; slot < count; slot++) {
            for (size_t i = 0; i < nulls->count; i += sharing)
                draw_once(trial, steps + i, sharing, random_stream(seed, first + slot), genes,
                          slot);
            if (threads_index() == 0)
                message_progress("drawing random sets", slot, count);
        }
        free(genes);
        trial_free(trial);
    }
    for (size_t i = 0; i < nulls->count; i++)
        recipe_free(&steps[i].recipe);
    free(steps);
}
