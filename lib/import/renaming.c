#include "import/renaming.h"

#include "import/idmap.h"
#include "io/match.h"

typedef struct {
    Renaming renaming;
    size_t count, capacity; /* of the targets */
} Builder;

static void add_name(Builder *builder, size_t id, Text name)
{
    Renaming *renaming = &builder->renaming;
    RESERVE(renaming->targets, builder->capacity, builder->count + 1);
    if (renaming->of[id].count++ == 0)
        renaming->of[id].first = builder->count;
    renaming->targets[builder->count++] = names_add(&renaming->names, name);
}

static void strip_versions(Builder *builder)
{
    const Names *ids = builder->renaming.ids;
    size_t stripped = 0;
    for (size_t id = 0; id < ids->count; id++) {
        Text bare = match_strip_version(ids->texts[id]);
        stripped += bare.length < ids->texts[id].length;
        add_name(builder, id, bare);
    }
    buffer_printf(&builder->renaming.summary, "stripped the Ensembl version of %zu of %zu id%s",
                  stripped, ids->count, plural(ids->count));
}

static bool has_several(const IdMap *map, size_t source)
{
    const MapEntry *first = &map->entries[map->first[source]];
    for (size_t at = first->next; at != NOT_FOUND; at = map->entries[at].next)
        if (map->entries[at].target != first->target)
            return true;
    return false;
}

/* `given_to` remembers, for each target, the last id (from 1) that was given it. */
static void add_targets(Builder *builder, size_t id, const IdMap *map, size_t source, bool all,
                        size_t *given_to)
{
    for (size_t at = map->first[source]; at != NOT_FOUND;
         at = all ? map->entries[at].next : NOT_FOUND) {
        size_t target = map->entries[at].target;
        if (given_to[target] != id + 1)
            add_name(builder, id, map->targets.texts[target]);
        given_to[target] = id + 1;
    }
}

static void refuse_transposed(const Universe *universe, const Layout *layout)
{
    size_t found = 0;
    for (size_t i = 1; i < layout->width; i++)
        found += match_find(universe, match_strip_version(text_of(layout->names[i]))) != NOT_FOUND;
    if (2 * found > layout->width)
        fail("%s: its columns are named for the genes of %s, so it has samples in rows; turn it "
             "with mat-import --transpose",
             layout->file, universe->file);
}

static void report_misses(const Universe *universe, const char *file, const Names *missed,
                          size_t matched, size_t total)
{
    if (2 * matched >= total)
        return;
    Buffer why = {0};
    match_explain(&why, universe, file, missed);
    if (matched == 0)
        fail("no id is in the map: %s", buffer_string(&why));
    message_warning("only %zu of %zu ids are in the map: %s", matched, total, buffer_string(&why));
    buffer_free(&why);
}

static void apply_map(Builder *builder, const char *file, RenamingRules rules)
{
    static const char *const FATES[] = {"dropped", "given the first", "given all"};
    Renaming *renaming = &builder->renaming;
    const Names *ids = renaming->ids;
    IdMap map = idmap_read(rules.map, rules.from, rules.to, ids);
    Universe universe = {map.file, &map.sources, .is_map = true};
    if (rules.ignore_case)
        match_ignore_case(&universe);
    Names missed = {0};
    size_t matched = 0, several = 0, *given_to = NEW(size_t, map.targets.count);
    for (size_t id = 0; id < ids->count; id++) {
        Text bare = match_strip_version(ids->texts[id]);
        size_t source = match_find(&universe, bare);
        bool found = source != NOT_FOUND, ambiguous = found && has_several(&map, source);
        matched += found;
        several += ambiguous;
        if (!found)
            match_note_miss(&missed, bare);
        if (found && !(ambiguous && rules.several == SEVERAL_DROP))
            add_targets(builder, id, &map, source, rules.several == SEVERAL_ALL, given_to);
        else if (rules.keep_unmapped)
            add_name(builder, id, bare);
        else
            renaming->of[id].dropped = found ? "several-names" : "not-in-map";
    }
    if (matched == 0 && rules.layout)
        refuse_transposed(&universe, rules.layout);
    report_misses(&universe, file, &missed, matched, ids->count);
    match_warn_of_dates(map.file, &renaming->names);
    buffer_printf(&renaming->summary, "%zu of %zu id%s matched, from %s", matched, ids->count,
                  plural(ids->count), buffer_string(&map.direction));
    if (matched < ids->count)
        buffer_printf(&renaming->summary, "; %zu unmatched %s", ids->count - matched,
                      rules.keep_unmapped ? "kept" : "dropped");
    if (several)
        buffer_printf(&renaming->summary, "; %zu with several names %s (see --several)", several,
                      rules.keep_unmapped && rules.several == SEVERAL_DROP ? "kept"
                                                                           : FATES[rules.several]);
    free(given_to);
    names_free(&missed);
    match_free(&universe);
    idmap_free(&map);
}

Renaming renaming_make(const Names *ids, const char *file, RenamingRules rules)
{
    Builder builder = {{ids, NEW(NewNames, ids->count)}};
    if (rules.map)
        apply_map(&builder, file, rules);
    else
        strip_versions(&builder);
    if (ids->count && builder.count == 0)
        fail("%s: the map gives each of its ids several names; choose with --several", file);
    match_warn_of_dates(file, ids);
    return builder.renaming;
}

void renaming_free(Renaming *renaming)
{
    free(renaming->of);
    free(renaming->targets);
    names_free(&renaming->names);
    buffer_free(&renaming->summary);
    *renaming = (Renaming){0};
}

static void add_dropped(Buffer *out, size_t id, const void *context)
{
    const Renaming *renaming = context;
    if (renaming->of[id].dropped)
        buffer_printf(out, "%s\t%s\n", names_at(renaming->ids, id), renaming->of[id].dropped);
}

void renaming_write_dropped(const Renaming *renaming, Output *output)
{
    if (!output)
        return;
    output_string(output, "id\treason\n");
    output_rows(output, renaming->ids->count, add_dropped, renaming);
    output_close(output);
}
