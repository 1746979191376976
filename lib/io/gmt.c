#include "io/gmt.h"

#include "base/limits.h"
#include "io/guess.h"
#include "io/members.h"

typedef enum { LINE_SET, LINE_BLANK, LINE_NAME_ONLY, LINE_OPEN_QUOTE } LineKind;

typedef struct {
    LineKind kind;
    GeneSet set;
    MemberReport members;
    bool opens_quote, closes_quote; /* between tabs, where a lone quote may be ordinary text */
} ParsedSet;

typedef struct {
    Collection collection;
    size_t capacity;
    RepeatRule rule;
    const char *unmatched; /* a file that has no member in the universe, or nullptr */
    const char *file;      /* that is being read, */
    size_t first_set;      /* and its first set */
    char separator;
    const Names *wanted;    /* or nullptr for all sets */
    bool skips;             /* the others */
    MemberParser *parsers;  /* by thread */
    size_t open_quote_line; /* the last one whose description left a quote open, or 0 */
} GmtReader;

static bool needs_rewriting(Text cells)
{
    return memchr(cells.start, ' ', cells.length) || memchr(cells.start, '"', cells.length) ||
           memchr(cells.start, '\xA0', cells.length);
}

static bool has_quoted_head(Text line)
{
    Text cell;
    for (int i = 0; i < 2 && text_split(&line, '\t', &cell); i++)
        if (text_starts_with(text_trim(cell), "\""))
            return true;
    return false;
}

static void parse_line(void *context, Text rest, size_t, void *result, ParseScratch *scratch)
{
    const GmtReader *reader = context;
    MemberParser *parser = &reader->parsers[threads_index()];
    ParsedSet *parsed = result;
    Text name = {}, description = text_of("");
    *parsed = (ParsedSet){cells_is_remark(rest) ? LINE_BLANK : LINE_SET, {"", ""}};
    if (parsed->kind == LINE_BLANK)
        return;
    bool rewritten = reader->separator != '\t' || has_quoted_head(rest);
    if (rewritten) {
        bool open_quote = cells_rewrite(rest, reader->separator, &scratch->cells).open_quote;
        parsed->kind = open_quote ? LINE_OPEN_QUOTE : LINE_SET;
        rest = buffer_text(&scratch->cells);
    }
    text_split(&rest, '\t', &name);
    bool has_description = text_split(&rest, '\t', &description);
    name = text_trim(name);
    description = text_trim(description);
    if (reader->skips && names_find(reader->wanted, name) == NOT_FOUND) {
        parsed->kind = LINE_BLANK;
        return;
    }
    parsed->opens_quote = text_starts_with(description, "\"") && text_count(description, '"') % 2;
    parsed->closes_quote =
        cells_ends_with_lone_quote(name) || cells_ends_with_lone_quote(description);
    parsed->set.name = text_keep(name, &parser->arena);
    parsed->set.description = text_keep(description, &parser->arena);
    if (!rewritten && rest.start && needs_rewriting(rest)) {
        cells_rewrite(rest, '\t', &scratch->cells);
        rest = buffer_text(&scratch->cells);
    }
    parsed->members = members_parse(parser, rest, &parsed->set);
    if (parsed->members.listed || parsed->members.fault)
        return;
    if (text_starts_with(name, "#") || name.length + description.length == 0)
        parsed->kind = LINE_BLANK;
    else if (!has_description)
        parsed->kind = LINE_NAME_ONLY;
}

[[noreturn]] static void fail_open_quote(Place place)
{
    fail_at(place, "a quote is not closed within its cell; close it, and keep a set on one line");
}

static void check_line(const ParsedSet *parsed, Place place)
{
    const MemberReport *members = &parsed->members;
    if (parsed->kind == LINE_OPEN_QUOTE || (parsed->opens_quote && !members->listed))
        fail_open_quote(place);
    if (parsed->kind == LINE_NAME_ONLY)
        fail_at(place, "'%.60s' is not a set; write a name, a description and members, with tabs",
                parsed->set.name);
    if (!*parsed->set.name)
        fail_at(place, "this set has no name; put one before the first tab");
    if (members->listed > LIMIT_SET_SIZE)
        fail_at(place, "set '%.60s' has more members than the limit of %d; remove it",
                parsed->set.name, LIMIT_SET_SIZE);
    place.column = members->index + 3;
    if (members->fault)
        fail_at(place, "'%.60s' in set '%.60s' %s", members->cell, parsed->set.name,
                members->fault);
}

/* Adds the members of `more` to a set of the same name. Returns whether the two were alike. */
static bool merge_members(MemberParser *parser, GeneSet *set, const GeneSet *more, Place place)
{
    size_t size = 0, before = set->size;
    members_reserve(parser, set->size + more->size + 1);
    for (const GeneSet *from = set; from; from = from == set ? more : nullptr)
        for (size_t i = 0; i < from->size; i++)
            if (!members_add(parser, from->genes[i], from->weights ? from->weights[i] : (Weight){1},
                             &size))
                fail_at(place,
                        "set name '%.60s' is repeated, with another weight for a gene; rename one, "
                        "as gmt-filter --duplicates rename does",
                        set->name);
    bool alike = size == before && size == more->size && !set->weights == !more->weights;
    members_keep(parser, size, set->weights || more->weights, set);
    return alike;
}

/* Returns false if it went into the earlier set of its name. */
static bool name_set(GmtReader *reader, GeneSet *set, Place place)
{
    Collection *collection = &reader->collection;
    size_t earlier = names_add(&collection->names, text_of(set->name));
    if (earlier == collection->count)
        return true;
    if (reader->rule != REPEATS_RENAME) {
        if (!merge_members(reader->parsers, &collection->sets[earlier], set, place) &&
            reader->rule == REPEATS_REFUSE)
            fail_at(place,
                    "set name '%.60s' is repeated; rename or remove one of the two, or use "
                    "gmt-filter --duplicates",
                    set->name);
        message_note("sets of one name are merged");
        return false;
    }
    Buffer name = {};
    for (size_t number = 2; earlier != collection->count; number += 1 + number / 100) {
        name.length = 0;
        buffer_printf(&name, "%s_%zu", set->name, number);
        earlier = names_add(&collection->names, buffer_text(&name));
    }
    set->name = names_at(&collection->names, earlier);
    buffer_free(&name);
    message_note("repeated names are numbered");
    return true;
}

static void add_set(GmtReader *reader, const ParsedSet *parsed, size_t line)
{
    Collection *collection = &reader->collection;
    GeneSet set = parsed->set;
    bool is_title = collection->count == reader->first_set && !parsed->members.listed &&
                    !parsed->members.fault && !*set.description;
    if (parsed->kind == LINE_BLANK || is_title)
        return;
    Place place = {.file = reader->file, .line = line};
    if (parsed->closes_quote && reader->open_quote_line)
        fail_open_quote((Place){reader->file, reader->open_quote_line});
    reader->open_quote_line = parsed->opens_quote ? line : reader->open_quote_line;
    check_line(parsed, place);
    RESERVE(collection->sets, reader->capacity, collection->count + 1);
    if (name_set(reader, &set, place))
        collection->sets[collection->count++] = set;
    collection->listed += parsed->members.listed;
    collection->found += parsed->members.found;
    if (parsed->members.missed)
        match_note_miss(&collection->missed, text_of(parsed->members.missed));
    if (parsed->members.date)
        names_add(&collection->dates, text_of(parsed->members.date));
}

/* Without its column of descriptions, each set would lose its first gene. A regulon may be
 * described by its regulator, which its name then holds, and any set by its size. */
static void refuse_genes_as_descriptions(const Collection *collection)
{
    enum { SHARED_AT_LEAST_ONE_IN = 5 };
    const GeneSet *example = nullptr;
    size_t genes = 0, sizes = 0;
    for (const GeneSet *set = collection->sets; set < collection->sets + collection->count; set++) {
        Text description = text_of(set->description);
        size_t number = 0;
        sizes += cells_count(description, &number) ? number : 0;
        if (names_find(collection->genes, description) == NOT_FOUND ||
            strstr(set->name, set->description) || text_is_any_case(description, "na") ||
            (example && strcmp(set->description, example->description) == 0))
            continue;
        example = example ? example : set;
        genes++;
    }
    /* They are found at least half as often as members are, or are often in other sets. */
    if (example && sizes != collection->listed &&
        (collection->universe
             ? 2 * genes * collection->listed > collection->count * collection->found
             : SHARED_AT_LEAST_ONE_IN * genes > collection->count))
        fail("%s: the second column holds genes, such as '%.60s', where GMT has descriptions; "
             "insert a column there, which may be empty",
             collection->file, example->description);
}

/* GMX has a column for each set. Returns it as GMT, whose line numbers are the columns'. */
static Buffer transpose_gmx(Input *input, char separator)
{
    Buffer cells = {}, text = {}, *sets = nullptr;
    size_t count = 0, rows = 0, previous = 0;
    for (Line line; input_line(input, &line); previous = line.number) {
        size_t width = cells_rewrite(line.text, separator, &cells).width;
        bool lacks_descriptions = rows++ == 1 && line.number > previous + 1;
        if (!sets)
            sets = NEW(Buffer, count = width);
        if (width > count)
            fail_at((Place){input_name(input), line.number, width},
                    "this column has no set's name above it; put one in the first line");
        Text rest = buffer_text(&cells), cell;
        for (size_t i = 0; i < (rows == 2 ? count : width); i++) {
            buffer_add(&sets[i], lacks_descriptions ? "\t\t" : rows > 1 ? "\t" : "");
            if (text_split(&rest, '\t', &cell))
                buffer_add_text(&sets[i], cell);
        }
    }
    buffer_add(&text, count ? "" : "\n");
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&text, buffer_text(&sets[i]));
        buffer_add_char(&text, '\n');
        buffer_free(&sets[i]);
    }
    free(sets);
    buffer_free(&cells);
    return text;
}

/* Closes the input. */
static void read_sets(GmtReader *reader, Input *input)
{
    Collection before = reader->collection;
    reader->file = input_name(input);
    reader->first_set = before.count;
    reader->open_quote_line = 0;
    Buffer transposed = {};
    /* Names and descriptions hold spaces too often for spaces to separate cells. */
    if ((reader->separator = guess_separator(input_peek(input))) == ' ')
        reader->separator = '\t';
    if (guess_is_gmx(input)) {
        transposed = transpose_gmx(input, reader->separator);
        input_close(input);
        input = input_of_text(reader->file, &transposed);
        reader->separator = '\t';
        message_note("the sets are read as GMX, one to a column");
    }
    /* Numbering new genes as they come leaves no room for threads. */
    LineParser parser = {parse_line, reader, sizeof(ParsedSet), !reader->collection.universe};
    reader->skips = false;
    for (ParsedLines block; (block = input_parse(input, &parser, SIZE_MAX)).count;) {
        for (size_t i = 0; i < block.count; i++)
            add_set(reader, (const ParsedSet *)block.results + i, block.lines[i].number);
        /* There is now enough to judge the file by. */
        reader->skips = reader->wanted && reader->collection.found > before.found;
    }
    input_close(input);
    buffer_free(&transposed);

    Collection own = reader->collection;
    own.file = reader->file;
    own.count -= before.count;
    own.listed -= before.listed;
    own.found -= before.found;
    if (own.listed == 0)
        fail("%s: there is no set in it; a GMT line has a name, a description and members, "
             "separated by tabs",
             own.file);
    own.sets += before.count;
    refuse_genes_as_descriptions(&own);
    if (own.found == 0)
        reader->unmatched = own.file;
}

static GmtReader start_reading(const Universe *universe, RepeatRule rule)
{
    GmtReader reader = {.collection = {.universe = universe},
                        .rule = rule,
                        .parsers = memory_new_aligned(threads_count(), sizeof(MemberParser))};
    Collection *collection = &reader.collection;
    collection->own_genes = universe ? nullptr : NEW(Names, 1);
    collection->genes = universe ? universe->ids : collection->own_genes;
    for (size_t i = 0; i < threads_count(); i++)
        reader.parsers[i] = (MemberParser){universe, collection->own_genes};
    return reader;
}

static Collection finish_reading(GmtReader *reader, Text file)
{
    Collection *collection = &reader->collection;
    if (reader->unmatched && collection->found)
        fail("%s: none of its members is in %s, as those of the other sets are; convert it with "
             "id-map, or leave it out",
             reader->unmatched, collection->universe->file);
    collection->file = text_keep(file, &reader->parsers->arena);
    collection->arenas = NEW(Arena, collection->arena_count = threads_count());
    for (size_t i = 0; i < threads_count(); i++) {
        collection->arenas[i] = reader->parsers[i].arena;
        members_free(&reader->parsers[i]);
    }
    free(reader->parsers);
    return *collection;
}

static Collection read_files(GmtReader reader, StringList paths)
{
    Buffer files = {};
    for (size_t i = 0; i < paths.count; i++) {
        read_sets(&reader, input_open(paths.items[i]));
        buffer_printf(&files, "%s%s", i ? " and " : "", reader.file);
    }
    Collection collection = finish_reading(&reader, buffer_text(&files));
    buffer_free(&files);
    return collection;
}

Collection gmt_read(StringList paths, const Universe *universe, RepeatRule rule)
{
    return read_files(start_reading(universe, rule), paths);
}

Collection gmt_read_wanted(StringList paths, const Universe *universe, const Names *wanted)
{
    GmtReader reader = start_reading(universe, REPEATS_REFUSE);
    reader.wanted = wanted;
    return read_files(reader, paths);
}

Collection gmt_read_from(Input *input)
{
    GmtReader reader = start_reading(nullptr, REPEATS_REFUSE);
    read_sets(&reader, input);
    Collection collection = finish_reading(&reader, text_of(""));
    collection.file = reader.file;
    return collection;
}

static void add_line(Buffer *out, const GeneSet *set, const Names *genes)
{
    buffer_add(out, set->name);
    buffer_cell(out, set->description);
    for (size_t i = 0; i < set->size; i++) {
        buffer_add_char(out, '\t');
        buffer_add_text(out, genes->texts[set->genes[i]]);
        if (set->weights && set->weights[i].spelling) {
            buffer_add_char(out, '[');
            buffer_add(out, set->weights[i].spelling);
            buffer_add_char(out, ']');
        }
    }
    buffer_add_char(out, '\n');
}

static void add_kept_set(Buffer *out, size_t row, const void *context)
{
    const Collection *collection = context;
    if (!collection->sets[row].dropped)
        add_line(out, &collection->sets[row], collection->genes);
}

void gmt_write(const Collection *collection, Output *output)
{
    output_rows(output, collection->count, add_kept_set, collection);
}
