#include "import/go.h"

#include "base/limits.h"
#include "io/input.h"

typedef struct {
    uint32_t from, to;
    bool replaces;
} OboLink;

typedef struct {
    Ontology ontology;
    size_t term_capacity, order_capacity;
    OboLink *links;
    size_t link_count, link_capacity;
    bool in_term;
    size_t term_line; /* where the last new term began */
    size_t term;      /* of this stanza, once its id has been read */
} OboReader;

/* Takes the first word off `rest`. An id is followed by nothing, {modifiers} or ! a comment. */
static Text take_value(Text *rest)
{
    size_t length = 0;
    while (length < rest->length && !strchr(" \t!{", rest->start[length]))
        length++;
    Text word = {rest->start, length};
    *rest = text_trim(text_between(rest->start + length, text_end(*rest)));
    return word;
}

static size_t term_of(OboReader *reader, Text id)
{
    Ontology *ontology = &reader->ontology;
    size_t next = ontology->ids.count, term = names_add(&ontology->ids, id);
    if (term == next) {
        RESERVE(ontology->terms, reader->term_capacity, next + 1);
        ontology->terms[term] = (OboTerm){};
    }
    return term;
}

static void add_link(OboReader *reader, size_t from, size_t to, bool replaces)
{
    RESERVE(reader->links, reader->link_capacity, reader->link_count + 1);
    reader->links[reader->link_count++] = (OboLink){(uint32_t)from, (uint32_t)to, replaces};
}

/* {name=value, ...}. A chemical's name may hold braces too, but no = in them. */
static bool is_modifier(const char *text)
{
    return *text == '{' && text[strcspn(text, "=} ")] == '=';
}

/* Without its escapes, tabs, trailing {modifiers} and comment. */
static const char *keep_name(Text value, Arena *arena)
{
    char *name = text_keep(value, arena), *to = name;
    for (const char *c = name; *c && !(*c == ' ' && (c[1] == '!' || is_modifier(c + 1))); c++) {
        bool escaped = *c == '\\' && c[1];
        c += escaped;
        *to++ = (char)(*c == '\t' || (escaped && strchr("ntW", *c)) ? ' ' : *c);
    }
    *to = '\0';
    return name;
}

static char aspect_of(Text namespace)
{
    if (text_is(namespace, "biological_process"))
        return 'P';
    if (text_is(namespace, "molecular_function"))
        return 'F';
    return text_is(namespace, "cellular_component") ? 'C' : '\0';
}

static void start_term(OboReader *reader, Text id, size_t line)
{
    Ontology *ontology = &reader->ontology;
    reader->term = term_of(reader, id);
    /* A second stanza with the same id adds to the first. */
    if (ontology->terms[reader->term].name)
        return;
    ontology->terms[reader->term].name = "";
    reader->term_line = line;
    RESERVE(ontology->order, reader->order_capacity, ontology->defined + 1);
    ontology->order[ontology->defined++] = (uint32_t)reader->term;
}

static void read_tag(OboReader *reader, Text tag, Text value)
{
    static const char *const PART_OF[] = {"part_of", "BFO:0000050", nullptr};
    size_t at = reader->term;
    OboTerm *term = &reader->ontology.terms[at];
    if (text_is(tag, "name")) {
        term->name = keep_name(value, &reader->ontology.arena);
    } else if (text_is(tag, "namespace")) {
        term->aspect = aspect_of(take_value(&value));
    } else if (text_is(tag, "is_obsolete")) {
        term->retired = text_is(take_value(&value), "true");
    } else if (text_is(tag, "alt_id")) {
        add_link(reader, term_of(reader, take_value(&value)), at, true);
    } else if (text_is(tag, "replaced_by")) {
        add_link(reader, at, term_of(reader, take_value(&value)), true);
    } else if (text_is(tag, "is_a") ||
               (text_is(tag, "relationship") && text_is_among(take_value(&value), PART_OF))) {
        add_link(reader, at, term_of(reader, take_value(&value)), false);
    }
}

static void read_line(OboReader *reader, Line line)
{
    Text rest = text_trim(line.text), tag = {};
    Place place = {.file = reader->ontology.file, .line = line.number};
    if (line.number - reader->term_line > LIMIT_IDLE_LINES)
        fail_at(
            place,
            "no new [Term] within the limit of %d lines; give an OBO file, such as go-basic.obo",
            LIMIT_IDLE_LINES);
    if (text_starts_with(rest, "[")) {
        reader->in_term = text_starts_with(rest, "[Term]");
        reader->term = NOT_FOUND;
        return;
    }
    if (!reader->in_term || rest.length == 0 || *rest.start == '!')
        return;
    text_split(&rest, ':', &tag);
    if (!rest.start)
        fail_at(place, "'%.*s' is not 'tag: value'; check that the OBO file is whole",
                TEXT_SHOWN(tag));
    rest = text_trim(rest);
    if (text_is(tag, "id"))
        start_term(reader, take_value(&rest), line.number);
    else if (reader->term == NOT_FOUND)
        fail_at(place, "'%.*s' comes before the term's id; put the id first", TEXT_SHOWN(tag));
    else
        read_tag(reader, tag, rest);
}

/* go.obo also links functions to processes. Left out, it gives the same sets as go-basic.obo. */
static bool is_followed(const OboTerm *terms, OboLink link)
{
    const OboTerm *from = &terms[link.from], *to = &terms[link.to];
    if (link.replaces)
        return from->retired;
    return !from->retired && (from->aspect == to->aspect || !from->aspect || !to->aspect);
}

static void index_links(OboReader *reader)
{
    Ontology *ontology = &reader->ontology;
    OboTerm *terms = ontology->terms;
    const OboLink *links = reader->links;
    for (size_t i = 0; i < reader->link_count; i++)
        terms[links[i].from].retired |= !terms[links[i].from].name;
    for (size_t i = 0; i < reader->link_count; i++)
        terms[links[i].from].link_count += is_followed(terms, links[i]);
    size_t total = 0, undefined = 0, example = 0;
    for (size_t i = 0; i < ontology->ids.count; i++) {
        terms[i].first_link = total;
        total += terms[i].link_count;
        terms[i].link_count = 0;
        if (!terms[i].name && !terms[i].retired && undefined++ == 0)
            example = i;
    }
    ontology->links = NEW(uint32_t, total);
    for (size_t i = 0; i < reader->link_count; i++) {
        OboTerm *from = &terms[links[i].from];
        if (is_followed(terms, links[i]))
            ontology->links[from->first_link + from->link_count++] = links[i].to;
    }
    if (undefined)
        message_warning("%s: links lead to %zu undefined term%s, such as %.60s; check that the "
                        "file is whole",
                        ontology->file, undefined, plural(undefined),
                        names_at(&ontology->ids, example));
}

enum { UNVISITED = 0, ON_PATH = -1 };

/* The number of levels from `term` to its farthest root. `levels` remembers them. */
static int count_levels(const Ontology *ontology, size_t term, int below, int *levels)
{
    if (levels[term] == ON_PATH)
        fail("%s: %.60s is its own ancestor; use an ontology without cycles, such as go-basic.obo",
             ontology->file, names_at(&ontology->ids, term));
    if (below + levels[term] > LIMIT_ONTOLOGY_LEVELS)
        fail("%s: the ontology is deeper at %.60s than the limit of %d levels; check the file",
             ontology->file, names_at(&ontology->ids, term), LIMIT_ONTOLOGY_LEVELS);
    if (levels[term] != UNVISITED)
        return levels[term];
    levels[term] = ON_PATH;
    int most = 0;
    const OboTerm *at = &ontology->terms[term];
    for (size_t i = 0; i < at->link_count; i++) {
        int above = count_levels(ontology, ontology->links[at->first_link + i], below + 1, levels);
        most = above > most ? above : most;
    }
    return levels[term] = most + 1;
}

Ontology obo_read(const char *path)
{
    Input *input = input_open(path);
    OboReader reader = {.ontology = {.file = input_name(input)}};
    Ontology *ontology = &reader.ontology;
    for (Line line; input_line(input, &line);)
        read_line(&reader, line);
    input_close(input);
    if (ontology->defined == 0)
        fail("%s: there is no [Term] in it; give an OBO file, such as go-basic.obo",
             ontology->file);
    index_links(&reader);
    free(reader.links);
    int *levels = NEW(int, ontology->ids.count);
    for (size_t term = 0; term < ontology->ids.count; term++)
        count_levels(ontology, term, 0, levels);
    free(levels);
    return *ontology;
}

void obo_free(Ontology *ontology)
{
    names_free(&ontology->ids);
    free(ontology->terms);
    free(ontology->links);
    free(ontology->order);
    arena_free(&ontology->arena);
    *ontology = (Ontology){};
}
