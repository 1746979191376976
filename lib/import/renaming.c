#include "import/renaming.h"

#include "base/buffer.h"
#include "base/names.h"
#include "import/maps.h"
#include "io/guess.h"
#include "io/match.h"
#include "io/table.h"

/* A table that gives ids other names, such as a BioMart export or a platform's annotation. */

typedef struct {
    size_t target, next; /* next is NOT_FOUND after an id's last target */
} MapEntry;

typedef struct {
    const char *file;
    Names sources; /* without Ensembl versions; each has at least one target */
    Names targets;
    size_t *first; /* by source: its first entry */
    MapEntry *entries;
    Buffer direction; /* "ensembl to symbol" */
} IdMap;

/* For each column, how many of its cells are among the ids, whatever their case or version. */
static size_t *count_matches(const Table *table, const Names *ids, bool *header_matches)
{
    Names bare = {};
    for (size_t i = 0; i < ids->count; i++)
        names_add(&bare, match_strip_version(ids->texts[i]));
    Universe universe = {.ids = &bare};
    size_t *matches = NEW(size_t, table->layout.width), total = 0;
    for (int pass = 0; pass < 2 && 10 * total < size_min(bare.count, table->count); pass++) {
        if (pass)
            match_ignore_case(&universe);
        for (size_t row = 0; row < table->count; row++) {
            Text rest = table->rows[row].text, cell;
            for (size_t column = 0; text_split(&rest, '\t', &cell); column++) {
                bool found =
                    match_find(&universe, match_strip_version(cells_bare(cell))) != NOT_FOUND;
                matches[column] += found;
                total += found;
            }
        }
    }
    for (size_t i = 0; i < table->layout.width && table->layout.header_line; i++) {
        Text name = text_of(table->layout.names[i]);
        *header_matches |=
            !guess_names_ids(name) && names_find(&bare, match_strip_version(name)) != NOT_FOUND;
    }
    match_free(&universe);
    names_free(&bare);
    return matches;
}

static bool is_named_for_symbols(const char *name)
{
    return strcasestr(name, "symbol") || strcasestr(name, "gene_name") ||
           strcasestr(name, "gene name");
}

static bool are_alike(const Table *table, size_t a, size_t b)
{
    for (size_t row = 0; row < table->count; row++)
        if (!text_equals(table_cell(table, row, a), table_cell(table, row, b)))
            return false;
    return true;
}

static size_t find_target(const Table *table, size_t from, const size_t *matches)
{
    const Layout *layout = &table->layout;
    if (layout->width == 2)
        return 1 - from;
    size_t others = 0, other = 0, symbols = 0, symbol = 0;
    for (size_t i = 0; i < layout->width; i++) {
        if (i == from || 2 * matches[i] > matches[from] ||
            (others == 1 && are_alike(table, other, i)))
            continue;
        others++;
        other = i;
        if (is_named_for_symbols(layout->names[i])) {
            symbols++;
            symbol = i;
        }
    }
    if (others != 1 && symbols != 1)
        fail_usage(
            "%s: several columns could hold the new ids, such as '%.60s'; name one with --to",
            layout->file, layout->names[others ? other : layout->width - 1]);
    return others == 1 ? other : symbol;
}

/* Takes the next of the names that array annotations list as "A /// B". */
static bool next_target(Text *rest, Text *target)
{
    if (!rest->start)
        return false;
    const char *mark = memmem(rest->start, rest->length, "///", 3);
    *target = text_trim(mark ? text_between(rest->start, mark) : *rest);
    *rest = mark ? text_between(mark + 3, text_end(*rest)) : (Text){};
    return true;
}

/* Each source's entries come out in the table's order. */
static void add_entries(IdMap *map, const Table *table, size_t from, size_t to)
{
    size_t count = 0, capacity = 0, *last = NEW(size_t, table->count);
    map->first = NEW(size_t, table->count);
    for (size_t row = 0; row < table->count; row++) {
        Text id = match_strip_version(table_cell(table, row, from)), target;
        for (Text rest = table_cell(table, row, to); next_target(&rest, &target);) {
            if (cells_name_is_missing(id) || cells_name_is_missing(target))
                continue;
            size_t known = map->sources.count, source = names_add(&map->sources, id);
            RESERVE(map->entries, capacity, count + 1);
            map->entries[count] =
                (MapEntry){names_add(&map->targets, match_strip_version(target)), NOT_FOUND};
            *(source == known ? &map->first[source] : &map->entries[last[source]].next) = count;
            last[source] = count++;
        }
    }
    free(last);
}

/* Columns given as nullptr are found: `from` holds most of `ids`, and `to` is the one that is left,
 * or that is named for symbols. */
static IdMap idmap_read(const char *path, const char *from, const char *to, const Names *ids)
{
    Table table = maps_read(path);
    IdMap map = {table.layout.file};
    if (table.layout.width < 2)
        fail("%s: only one column; a map has old ids in one column and new ids in another",
             map.file);
    bool lacks_header = false;
    size_t *matches = count_matches(&table, ids, &lacks_header);
    size_t target = to ? table_choose(&table, text_of(to), "--to") : NOT_FOUND;
    size_t source = from ? table_choose(&table, text_of(from), "--from") : target == 0;
    for (size_t i = 0; !from && i < table.layout.width; i++)
        source = i != target && matches[i] > matches[source] ? i : source;
    if (source == target)
        fail_usage("--from and --to name the same column; name two");
    if (!to)
        target = find_target(&table, source, matches);
    if (lacks_header)
        table_header_to_row(&table);

    add_entries(&map, &table, source, target);
    buffer_printf(&map.direction, "%.60s to %.60s", table.layout.names[source],
                  table.layout.names[target]);
    free(matches);
    table_free(&table);
    return map;
}

static void idmap_free(IdMap *map)
{
    names_free(&map->sources);
    names_free(&map->targets);
    free(map->first);
    free(map->entries);
    buffer_free(&map->direction);
    *map = (IdMap){};
}

typedef struct {
    Renaming renaming;
    size_t count, capacity; /* of the targets */
} RenamingBuilder;

static void add_name(RenamingBuilder *builder, size_t id, Text name)
{
    Renaming *renaming = &builder->renaming;
    RESERVE(renaming->targets, builder->capacity, builder->count + 1);
    if (renaming->of[id].count++ == 0)
        renaming->of[id].first = builder->count;
    renaming->targets[builder->count++] = names_add(&renaming->names, name);
}

/* GENCODE names a transcript by its id, its gene's, two of Havana's, its name, its gene's, and
 * more.
 */
static Text gencode_field(Text id, size_t number)
{
    enum { FEWEST_BARS = 7 };
    Text field = {};
    if (text_starts_with(id, "ENS") && text_count(id, '|') >= FEWEST_BARS)
        for (size_t i = 0; i <= number; i++)
            text_split(&id, '|', &field);
    return field;
}

static void strip_versions(RenamingBuilder *builder, const char *to)
{
    enum { GENE_ID = 1, GENE_NAME = 5 };
    const Names *ids = builder->renaming.ids;
    bool by_id = to && strcasecmp(to, "gene_id") == 0;
    size_t stripped = 0, transcripts = 0;
    for (size_t id = 0; id < ids->count; id++) {
        Text gene = gencode_field(ids->texts[id], by_id ? GENE_ID : GENE_NAME);
        Text bare = match_strip_version(gene.length ? gene : ids->texts[id]);
        transcripts += gene.length > 0;
        stripped += bare.length < ids->texts[id].length;
        add_name(builder, id, bare);
    }
    if (to && (!transcripts || (!by_id && strcasecmp(to, "gene_name") != 0)))
        fail_usage("--to applies to a map, or is gene_id or gene_name for GENCODE's transcripts; "
                   "add --map TABLE");
    buffer_printf(&builder->renaming.summary, "%s of %zu of %zu id%s",
                  transcripts ? "took the gene" : "stripped the Ensembl version",
                  transcripts ? transcripts : stripped, ids->count, plural(ids->count));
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
static void add_targets(RenamingBuilder *builder, size_t id, const IdMap *map, size_t source,
                        bool all, Text sign, size_t *given_to)
{
    for (size_t at = map->first[source]; at != NOT_FOUND;
         at = all ? map->entries[at].next : NOT_FOUND) {
        size_t target = map->entries[at].target;
        Buffer name = {};
        buffer_printf(&name, "%s%.*s", names_at(&map->targets, target), TEXT_SHOWN(sign));
        if (given_to[target] != id + 1)
            add_name(builder, id, buffer_text(&name));
        buffer_free(&name);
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
    Buffer why = {};
    match_explain(&why, universe, file, missed);
    if (matched == 0)
        fail("no id is in the map: %s", buffer_string(&why));
    message_warning("only %zu of %zu ids are in the map: %s", matched, total, buffer_string(&why));
    buffer_free(&why);
}

static void apply_map(RenamingBuilder *builder, const char *file, RenamingRules rules)
{
    static const char *const FATES[] = {"dropped", "given the first", "given all"};
    Renaming *renaming = &builder->renaming;
    const Names *ids = renaming->ids;
    IdMap map = idmap_read(rules.map, rules.from, rules.to, ids);
    Universe universe = {map.file, &map.sources, .is_map = true};
    if (rules.ignore_case)
        match_ignore_case(&universe);
    Names missed = {};
    size_t matched = 0, several = 0, *given_to = NEW(size_t, map.targets.count);
    for (size_t id = 0; id < ids->count; id++) {
        Text bare = match_strip_version(ids->texts[id]);
        size_t source = match_find(&universe, bare);
        /* A protein group, "P1;P2", goes by the first that the map has. */
        for (Text rest = bare, part;
             source == NOT_FOUND && text_split(&rest, ';', &part) && part.length < bare.length;)
            source = match_find(&universe, match_strip_version(text_trim(part)));
        Text sign = {text_end(bare), 0};
        if (source == NOT_FOUND && rules.is_gmt && strchr("+-", text_end(bare)[-1])) {
            sign = (Text){text_end(bare) - 1, 1};
            source =
                match_find(&universe, match_strip_version((Text){bare.start, bare.length - 1}));
        }
        bool found = source != NOT_FOUND, ambiguous = found && has_several(&map, source);
        matched += found;
        several += ambiguous;
        if (!found)
            match_note_miss(&missed, bare);
        if (found && !(ambiguous && rules.several == SEVERAL_DROP))
            add_targets(builder, id, &map, source, rules.several == SEVERAL_ALL, sign, given_to);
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
    RenamingBuilder builder = {{ids, NEW(NewNames, ids->count)}};
    if (rules.map)
        apply_map(&builder, file, rules);
    else
        strip_versions(&builder, rules.to);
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
    *renaming = (Renaming){};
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
