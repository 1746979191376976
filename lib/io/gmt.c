#include "io/gmt.h"

#include "base/limits.h"
#include "io/cells.h"
#include "io/dialect.h"
#include "io/members.h"

enum { LINES_JUDGED = 200 };

typedef enum { LINE_SET, LINE_BLANK, LINE_NAME_ONLY, LINE_OPEN_QUOTE } LineKind;

typedef struct {
    LineKind kind;
    GeneSet set;
    MemberReport members;
    bool opens_quote, closes_quote; /* between tabs, where a lone quote may be ordinary text */
} ParsedLine;

typedef struct {
    MemberParser members;
    Buffer cells;
} Scratch;

typedef struct {
    Collection collection;
    size_t capacity;
    char separator;
    Lines block;
    ParsedLine *parsed;
    Scratch *scratch; /* by thread */
    size_t described_by_gene;
    size_t open_quote_line; /* the last one whose description left a quote open, or 0 */
} Reader;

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

static void parse_line(void *context, size_t i)
{
    Reader *reader = context;
    Scratch *scratch = &reader->scratch[threads_index()];
    ParsedLine *parsed = &reader->parsed[i];
    Text rest = reader->block.lines[i].text, name = {0}, description = text_of("");
    *parsed = (ParsedLine){cells_is_remark(rest) ? LINE_BLANK : LINE_SET, {"", ""}};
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
    parsed->opens_quote = text_starts_with(description, "\"") && text_count(description, '"') % 2;
    parsed->closes_quote =
        cells_ends_with_lone_quote(name) || cells_ends_with_lone_quote(description);
    parsed->set.name = text_keep(name, &scratch->members.arena);
    parsed->set.description = text_keep(description, &scratch->members.arena);
    if (!rewritten && rest.start && needs_rewriting(rest)) {
        cells_rewrite(rest, '\t', &scratch->cells);
        rest = buffer_text(&scratch->cells);
    }
    parsed->members = members_parse(&scratch->members, rest, &parsed->set);
    if (parsed->members.listed || parsed->members.fault)
        return;
    if (text_starts_with(name, "#") || name.length + description.length == 0)
        parsed->kind = LINE_BLANK;
    else if (!has_description)
        parsed->kind = LINE_NAME_ONLY;
}

static _Noreturn void fail_open_quote(Place place)
{
    fail_at(place, "a quote is not closed within its cell; close it, and keep a set on one line");
}

static void check_line(const ParsedLine *parsed, Place place)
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

static void add_set(Reader *reader, const ParsedLine *parsed, size_t line)
{
    Collection *collection = &reader->collection;
    const GeneSet *set = &parsed->set;
    bool is_title = collection->count == 0 && !parsed->members.listed && !parsed->members.fault &&
                    !*set->description;
    if (parsed->kind == LINE_BLANK || is_title)
        return;
    Place place = {.file = collection->file, .line = line};
    if (parsed->closes_quote && reader->open_quote_line)
        fail_open_quote((Place){collection->file, reader->open_quote_line});
    reader->open_quote_line = parsed->opens_quote ? line : reader->open_quote_line;
    check_line(parsed, place);
    if (names_add(&collection->names, text_of(set->name)) != collection->count)
        fail_at(place, "set name '%.60s' is repeated; rename or remove one of the two", set->name);
    RESERVE(collection->sets, reader->capacity, collection->count + 1);
    collection->sets[collection->count++] = *set;
    collection->listed += parsed->members.listed;
    collection->found += parsed->members.found;
    if (parsed->members.missed)
        match_note_miss(&collection->missed, text_of(parsed->members.missed));
    if (parsed->members.date)
        names_add(&collection->dates, text_of(parsed->members.date));
    /* A regulon may be described by its regulator, whose name its own then holds. */
    reader->described_by_gene +=
        collection->universe && !strstr(set->name, set->description) &&
        names_find(collection->genes, text_of(set->description)) != NOT_FOUND &&
        strspn(set->description, "0123456789") == 0;
}

static void read_sets(Reader *reader, Input *input)
{
    size_t capacity = 0;
    while ((reader->block = input_block(input)).count) {
        RESERVE(reader->parsed, capacity, reader->block.count);
        /* Numbering new genes as they come leaves no room for threads. */
        if (reader->collection.universe)
            input_work(input, reader->block.count, parse_line, reader);
        else
            for (size_t i = 0; i < reader->block.count; i++)
                parse_line(reader, i);
        for (size_t i = 0; i < reader->block.count; i++)
            add_set(reader, &reader->parsed[i], reader->block.lines[i].number);
    }
    free(reader->parsed);
}

Collection gmt_read(const char *path, const Universe *universe)
{
    return gmt_read_from(input_open(path), universe);
}

Collection gmt_read_from(Input *input, const Universe *universe)
{
    size_t threads = threads_count();
    Reader reader = {.collection = {.file = input_name(input), .universe = universe},
                     .separator = cells_guess_separator(input_peek(input)),
                     .scratch = memory_new_aligned(threads, sizeof(Scratch))};
    Collection *collection = &reader.collection;
    /* Names and descriptions hold spaces too often for spaces to separate cells. */
    if (reader.separator == ' ')
        reader.separator = '\t';
    collection->own_genes = universe ? NULL : NEW(Names, 1);
    collection->genes = universe ? universe->ids : collection->own_genes;
    for (size_t i = 0; i < threads; i++)
        reader.scratch[i].members = (MemberParser){universe, collection->own_genes};
    read_sets(&reader, input);

    collection->arenas = NEW(Arena, collection->arena_count = threads);
    for (size_t i = 0; i < threads; i++) {
        collection->arenas[i] = reader.scratch[i].members.arena;
        members_free(&reader.scratch[i].members);
        buffer_free(&reader.scratch[i].cells);
    }
    free(reader.scratch);
    input_close(input);
    if (collection->listed == 0)
        fail("%s: there is no set in it; a GMT line has a name, a description and members, "
             "separated by tabs",
             collection->file);
    if (2 * reader.described_by_gene > collection->count)
        fail("%s: the second column holds genes, where GMT has descriptions; insert a column "
             "there, which may be empty",
             collection->file);
    return *collection;
}

/* Whether the line could be a set: no number describes it, and no member is a fraction. */
static bool could_be_set(Text line)
{
    Text cell;
    for (size_t column = 0; text_split(&line, '\t', &cell); column++) {
        Numeral kind = column ? cells_numeral(cells_bare(cell)) : NOT_NUMERAL;
        if (kind != NOT_NUMERAL && (column == 1 || kind != NUMERAL_WHOLE))
            return false;
    }
    return true;
}

bool gmt_is_likely(Input *input)
{
    const char *suffix = strcasestr(input_name(input), ".gmt");
    if (suffix && (!suffix[4] || strcasecmp(suffix + 4, ".gz") == 0))
        return true;
    Lines lines = input_peek(input);
    if (dialect_of(lines) != DIALECT_PLAIN)
        return false;
    /* A table's rows are of one length, and its header is at most one cell shorter. */
    size_t judged = 0, changes = 0, previous = 0, first_width = 0, wider = 0;
    for (size_t i = 0; i < size_min(lines.count, LINES_JUDGED); i++) {
        Text line = lines.lines[i].text;
        size_t tabs = text_count(line, '\t'), width = tabs + 1;
        for (; line.length && text_end(line)[-1] == '\t'; line.length--)
            width--;
        if (*line.start == '#' || width < 3)
            continue;
        first_width = judged ? first_width : width;
        wider += width > first_width + 1;
        if (!could_be_set(line))
            return false;
        bool short_header = judged == 1 && tabs == previous + 1;
        changes += judged++ > 0 && tabs != previous && !short_header;
        previous = tabs;
    }
    return wider > 1 || (4 * changes >= judged && changes > 0);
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
