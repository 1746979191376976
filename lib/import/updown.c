#include "import/updown.h"

#include "import/builder.h"

#include <math.h>

typedef enum { UP, DOWN, NEITHER } Direction;

typedef struct {
    size_t halves[NEITHER]; /* each set's number + 1, or 0 */
} Pair;

static Direction split_name(Text name, Text *stem)
{
    size_t cut = name.length;
    while (cut > 0 && !strchr("_-. ", name.start[cut - 1]))
        cut--;
    if (cut < 2)
        return NEITHER;
    *stem = (Text){name.start, cut - 1};
    Text suffix = text_between(name.start + cut, text_end(name));
    if (text_is_any_case(suffix, "UP"))
        return UP;
    return text_is_any_case(suffix, "DN") || text_is_any_case(suffix, "DOWN") ? DOWN : NEITHER;
}

static Pair *find_pairs(const Collection *sets, Names *stems)
{
    Pair *pairs = NEW(Pair, sets->count);
    for (size_t s = 0; s < sets->count; s++) {
        Text stem;
        Direction direction = split_name(sets->names.texts[s], &stem);
        if (direction == NEITHER)
            continue;
        size_t *half = &pairs[names_add(stems, stem)].halves[direction];
        if (*half)
            fail("%s: '%.60s' and '%.60s' are the same half of one pair; rename or remove one",
                 sets->file, sets->sets[*half - 1].name, sets->sets[s].name);
        *half = s + 1;
    }
    return pairs;
}

Collection updown_merge(const Collection *sets, Buffer *summary)
{
    Names stems = {0};
    Pair *pairs = find_pairs(sets, &stems);
    SetBuilder builder = builder_start(sets->file);
    size_t paired = 0;
    for (size_t s = 0; s < sets->count; s++) {
        const GeneSet *set = &sets->sets[s];
        Text name = sets->names.texts[s], stem;
        Direction direction = split_name(name, &stem);
        const Pair *pair = direction == NEITHER ? NULL : &pairs[names_find(&stems, stem)];
        bool merges = pair && pair->halves[UP] && pair->halves[DOWN];
        if (merges && names_find(&sets->names, stem) != NOT_FOUND)
            fail("%s: '%.60s' and its other half would become '%.*s', which is another set; rename "
                 "that one, or leave it out with gmt-filter --exclude",
                 sets->file, set->name, TEXT_SHOWN(stem));
        paired += merges;
        const GeneSet *described = merges ? &sets->sets[pair->halves[UP] - 1] : set;
        size_t at = builder_set(&builder, merges ? stem : name, text_of(described->description));
        for (size_t i = 0; i < set->size; i++) {
            double weight = builder_weight_of(set, i);
            if (merges)
                weight = (direction == UP ? 1 : -1) * (isnan(weight) ? 1 : fabs(weight));
            builder_add(&builder, at, builder_gene(&builder, sets->genes->texts[set->genes[i]]),
                        weight);
        }
    }
    if (paired == 0)
        fail("%s: no two sets are named like NAME_UP and NAME_DN; use the file as it is",
             sets->file);
    Collection merged = builder_finish(&builder, WEIGHTS_SUM, "");
    buffer_printf(summary, "%zu sets in: %zu pair%s merged, %zu left unpaired", sets->count,
                  paired / 2, plural(paired / 2), sets->count - paired);
    if (builder.cancelled)
        buffer_printf(summary, "; dropped %zu gene%s listed as both up and down", builder.cancelled,
                      plural(builder.cancelled));
    free(pairs);
    names_free(&stems);
    return merged;
}
