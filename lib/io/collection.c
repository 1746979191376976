#include "io/collection.h"

#include "base/hash.h"

void collection_free(Collection *collection)
{
    for (size_t i = 0; i < collection->arena_count; i++)
        arena_free(&collection->arenas[i]);
    if (collection->own_genes)
        names_free(collection->own_genes);
    names_free(&collection->names);
    names_free(&collection->missed);
    names_free(&collection->dates);
    free(collection->own_genes);
    free(collection->arenas);
    free(collection->sets);
    *collection = (Collection){};
}

void collection_keep_genes(Collection *collection, const bool *usable)
{
    for (size_t s = 0; s < collection->count; s++) {
        GeneSet *set = &collection->sets[s];
        size_t kept = 0;
        for (size_t i = 0; i < set->size; i++) {
            set->genes[kept] = set->genes[i];
            if (set->weights)
                set->weights[kept] = set->weights[i];
            kept += usable[set->genes[i]];
        }
        if (set->size && !kept)
            set->dropped = "constant-genes";
        set->size = kept;
    }
}

/* A small panel misses most members and a small collection most genes; both at once is suspect. */
static bool few_ids_matched(const Collection *collection)
{
    if (!collection->universe || 4 * collection->found >= collection->listed)
        return false;
    bool *used = NEW(bool, collection->genes->count);
    size_t distinct = 0;
    for (size_t s = 0; s < collection->count; s++) {
        const GeneSet *set = &collection->sets[s];
        for (size_t i = 0; i < set->size; i++) {
            distinct += !used[set->genes[i]];
            used[set->genes[i]] = true;
        }
    }
    free(used);
    return 4 * distinct <= collection->genes->count;
}

static void report_losses(const Collection *collection, bool any_left)
{
    Buffer text = {};
    if (few_ids_matched(collection)) {
        buffer_printf(&text, "%zu of %zu members match an id: ", collection->found,
                      collection->listed);
        match_explain(&text, collection->universe, collection->file, &collection->missed);
        if (!any_left)
            fail("no set is left, as %s", buffer_string(&text));
        message_warning("only %s", buffer_string(&text));
    } else if (!any_left) {
        collection_summarise(collection, &text);
        fail("%s: no set is left: %s; widen --min and --max, or choose other sets",
             collection->file, buffer_string(&text));
    }
    if (collection->universe)
        match_warn_of_dates(collection->universe->file, collection->universe->ids);
    match_warn_of_dates(collection->file,
                        collection->universe ? &collection->dates : collection->genes);
    buffer_free(&text);
}

void collection_limit_sizes(Collection *collection, size_t min, size_t max)
{
    bool any_left = false;
    for (size_t s = 0; s < collection->count; s++) {
        GeneSet *set = &collection->sets[s];
        if (!set->dropped && (set->size < min || set->size > max))
            set->dropped = set->size < min ? "too-small" : "too-large";
        any_left |= !set->dropped;
    }
    report_losses(collection, any_left);
}

KeptSets collection_kept(const Collection *collection)
{
    KeptSets kept = {NEW(GeneSet *, collection->count), 0};
    for (size_t s = 0; s < collection->count; s++)
        if (!collection->sets[s].dropped)
            kept.sets[kept.count++] = &collection->sets[s];
    return kept;
}

static uint64_t hash_set(uint64_t hash, const GeneSet *set, const Names *genes)
{
    hash = hash_more(hash_more(hash, text_of(set->name)), text_of(set->description));
    hash = hash_more(hash, text_of(set->dropped ? set->dropped : ""));
    for (size_t i = 0; i < set->size; i++) {
        hash = hash_more(hash, genes->texts[set->genes[i]]);
        if (set->weights && set->weights[i].spelling)
            hash = hash_number(hash, set->weights[i].value);
    }
    return hash;
}

Collection collection_shard(const Collection *collection, Shard shard, uint64_t job, SetCost *cost,
                            const void *context)
{
    Collection view = *collection;
    if (shard.count == 0)
        return view;
    const GeneSet *sets = collection->sets;
    uint64_t total = 0, before = 0;
    job = hash_more(job, text_of(GSATOOLS_VERSION));
    for (size_t s = 0; s < collection->count; s++) {
        job = hash_set(job, &sets[s], collection->genes);
        total += sets[s].dropped ? 0 : cost(sets[s].size, context);
    }
    /* A set goes to the shard in whose share of the total its middle lies. */
    uint64_t share = total / shard.count + 1;
    view.part = (Part){shard, job};
    view.count = 0;
    for (size_t s = 0; s < collection->count; s++) {
        uint64_t own = sets[s].dropped ? 0 : cost(sets[s].size, context);
        uint64_t number = (before + own / 2) / share + 1;
        view.sets += number < shard.number;
        view.count += number == shard.number;
        before += own;
    }
    return view;
}

void collection_summarise(const Collection *collection, Buffer *out)
{
    Names reasons = {};
    size_t *counts = NEW(size_t, collection->count), kept = 0;
    for (size_t s = 0; s < collection->count; s++) {
        if (collection->sets[s].dropped)
            counts[names_add(&reasons, text_of(collection->sets[s].dropped))]++;
        else
            kept++;
    }
    Shard shard = collection->part.shard;
    if (shard.count)
        buffer_printf(out, "shard %zu/%zu: ", shard.number, shard.count);
    buffer_printf(out, "%zu set%s in, %zu out", collection->count, plural(collection->count), kept);
    for (size_t i = 0; i < reasons.count; i++)
        buffer_printf(out, "%s%zu %s%s", i ? ", " : " (dropped ", counts[i], names_at(&reasons, i),
                      i + 1 == reasons.count ? ")" : "");
    if (collection->universe)
        buffer_printf(out, "; %zu of %zu members matched", collection->found, collection->listed);
    names_free(&reasons);
    free(counts);
}

static void add_dropped(Buffer *out, size_t row, const void *context)
{
    const GeneSet *set = (const GeneSet *)context + row;
    if (!set->dropped)
        return;
    buffer_add(out, set->name);
    buffer_cell_count(out, set->size);
    buffer_cell(out, set->dropped);
    buffer_add_char(out, '\n');
}

void collection_write_dropped(const Collection *collection, Output *output)
{
    if (!output)
        return;
    part_write(collection->part, output, COLLECTION_DROPPED_HEADER, collection->count, add_dropped,
               collection->sets);
    output_close(output);
}
