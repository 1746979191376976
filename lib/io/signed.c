#include "io/signed.h"

SignedSet *signed_sets(KeptSets kept, const bool *left_out, Arena *arena)
{
    SignedSet *sets = arena_new(arena, kept.count * sizeof *sets);
    for (size_t s = 0; s < kept.count; s++) {
        const GeneSet *set = kept.sets[s];
        bool has_negative = false;
        for (size_t i = 0; set->weights && i < set->size; i++)
            has_negative |= set->weights[i].value < 0;
        sets[s] = (SignedSet){set->genes, nullptr, set->size};
        if (!has_negative && !left_out)
            continue;
        uint32_t *genes = arena_new(arena, set->size * sizeof *genes);
        float *signs = has_negative ? arena_new(arena, set->size * sizeof *signs) : nullptr;
        sets[s] = (SignedSet){genes, signs, 0};
        for (size_t i = 0; i < set->size; i++) {
            genes[sets[s].size] = set->genes[i];
            if (signs)
                signs[sets[s].size] = set->weights[i].value < 0 ? -1 : 1;
            sets[s].size += !left_out || !left_out[set->genes[i]];
        }
    }
    return sets;
}

/* Ties go by id, so that the order of rows and members has no effect. */
static bool precedes(const LeadingGenes *leading, size_t at, const Names *ids, uint32_t gene,
                     double score)
{
    return score > leading->scores[at] ||
           (score == leading->scores[at] &&
            strcmp(names_at(ids, gene), names_at(ids, leading->genes[at])) < 0);
}

void signed_offer_leader(LeadingGenes *leading, const Names *ids, uint32_t gene, double score)
{
    if (!(score > 0) ||
        (leading->count == MOST_LEADING && !precedes(leading, MOST_LEADING - 1, ids, gene, score)))
        return;
    leading->count = size_min(leading->count + 1, MOST_LEADING);
    size_t at = leading->count - 1;
    for (; at > 0 && precedes(leading, at - 1, ids, gene, score); at--) {
        leading->genes[at] = leading->genes[at - 1];
        leading->scores[at] = leading->scores[at - 1];
    }
    leading->genes[at] = gene;
    leading->scores[at] = score;
}

void signed_add_leaders(Buffer *out, const LeadingGenes *leading, const Names *ids)
{
    buffer_cell(out, leading->count ? "" : "NA");
    for (size_t i = 0; i < leading->count; i++) {
        buffer_add(out, i ? "," : "");
        buffer_add_text(out, ids->texts[leading->genes[i]]);
    }
}
