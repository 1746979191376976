#include "import/idmap.h"

#include "io/header.h"
#include "io/match.h"
#include "io/table.h"

/* For each column, how many of its cells are among the ids, whatever their case or version. */
static size_t *count_matches(const Table *table, const Names *ids, bool *header_matches)
{
    Names bare = {0};
    for (size_t i = 0; i < ids->count; i++)
        names_add(&bare, match_strip_version(ids->texts[i]));
    Universe universe = {.ids = &bare};
    size_t *matches = NEW(size_t, table->layout.width), total = 0;
    for (int pass = 0; pass < 2 && 2 * total < bare.count; pass++) {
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
            !header_names_ids(name) && names_find(&bare, match_strip_version(name)) != NOT_FOUND;
    }
    match_free(&universe);
    names_free(&bare);
    return matches;
}

static bool is_named_for_symbols(const char *name)
{
    return strcasestr(name, "symbol") || strcasestr(name, "gene_name") ||
           strcasecmp(name, "gene name") == 0;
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
    *rest = mark ? text_between(mark + 3, text_end(*rest)) : (Text){0};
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

IdMap idmap_read(const char *path, const char *from, const char *to, const Names *ids)
{
    Table table = table_read(path);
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

void idmap_free(IdMap *map)
{
    names_free(&map->sources);
    names_free(&map->targets);
    free(map->first);
    free(map->entries);
    buffer_free(&map->direction);
    *map = (IdMap){0};
}
