#include "format/gaf.h"

#include "base/size_limits.h"
#include "format/input.h"

enum { DATABASE, ACCESSION, SYMBOL, QUALIFIER, TERM, REFERENCE, EVIDENCE, WITH, ASPECT, COLUMNS };
enum { UNKNOWN_KEPT = 20 };

typedef struct {
    enum { LINE_ANNOTATION, LINE_COMMENT, LINE_BAD } kind;
    GafFate fate;
    Text gene, term_id;
    size_t term;
    char aspect;
} ParsedLine;

typedef struct {
    const Ontology *ontology;
    GafRules rules;
    Lines block;
    ParsedLine *parsed;
} Reader;

static bool is_negated(Text qualifiers)
{
    for (Text qualifier; text_split(&qualifiers, '|', &qualifier);)
        if (text_is_any_case(qualifier, "NOT"))
            return true;
    return false;
}

static GafFate fate_of(const Reader *reader, const Text *cells, size_t term)
{
    const GafRules *rules = &reader->rules;
    if (is_negated(cells[QUALIFIER]))
        return GAF_NOT;
    if ((rules->wanted->count && names_find(rules->wanted, cells[EVIDENCE]) == NOT_FOUND) ||
        names_find(rules->refused, cells[EVIDENCE]) != NOT_FOUND)
        return GAF_EVIDENCE;
    if (term == NOT_FOUND)
        return GAF_UNKNOWN;
    const Term *found = &reader->ontology->terms[term];
    if (found->retired)
        return found->link_count ? GAF_KEPT : GAF_OBSOLETE;
    return found->name ? GAF_KEPT : GAF_UNKNOWN;
}

static void parse_line(void *context, size_t i)
{
    const Reader *reader = context;
    ParsedLine *parsed = &reader->parsed[i];
    Text rest = reader->block.lines[i].text, cells[COLUMNS];
    size_t count = 0, filled = 0;
    bool is_comment = *rest.start == '!' || *rest.start == '#';
    for (; count < COLUMNS && text_split(&rest, '\t', &cells[count]); count++)
        filled += (cells[count] = text_trim(cells[count])).length > 0;
    *parsed = (ParsedLine){is_comment || filled == 0 ? LINE_COMMENT : LINE_BAD};
    if (is_comment || count < COLUMNS || cells[ASPECT].length != 1 ||
        !strchr("PFC", *cells[ASPECT].start) || cells[ACCESSION].length == 0)
        return;
    size_t term = names_find(&reader->ontology->ids, cells[TERM]);
    Text gene = cells[reader->rules.by_accession || !cells[SYMBOL].length ? ACCESSION : SYMBOL];
    *parsed =
        (ParsedLine){LINE_ANNOTATION,     fate_of(reader, cells, term), gene, cells[TERM], term,
                     *cells[ASPECT].start};
}

static void add_line(Annotations *annotations, const ParsedLine *parsed, Line line)
{
    Place place = {.file = annotations->file, .line = line.number};
    if (parsed->kind == LINE_COMMENT)
        return;
    if (parsed->kind == LINE_BAD)
        fail_at(place,
                "'%.*s' is not GAF, which has a term in column 5 and P, F or C in column 9; "
                "give a whole GAF 2 file, or a table to --pairs",
                TEXT_SHOWN(line.text));
    size_t at = annotations->counts[parsed->fate]++;
    if (at >= LIMIT_ROWS)
        fail_at(place, "more annotations than the limit of %d; keep one species", LIMIT_ROWS);
    if (parsed->fate == GAF_KEPT)
        annotations->kept[at] = (Annotation){(uint32_t)names_add(&annotations->genes, parsed->gene),
                                             (uint32_t)parsed->term, parsed->aspect};
    else if (parsed->fate == GAF_UNKNOWN && annotations->unknown.count < UNKNOWN_KEPT)
        names_add(&annotations->unknown, parsed->term_id);
}

Annotations gaf_read(const char *path, const Ontology *ontology, GafRules rules)
{
    Input *input = input_open(path);
    Annotations annotations = {.file = input_name(input)};
    Reader reader = {ontology, rules};
    size_t parsed_capacity = 0, capacity = 0;
    while ((reader.block = input_block(input)).count) {
        RESERVE(reader.parsed, parsed_capacity, reader.block.count);
        RESERVE(annotations.kept, capacity, annotations.counts[GAF_KEPT] + reader.block.count);
        input_work(input, reader.block.count, parse_line, &reader);
        for (size_t i = 0; i < reader.block.count; i++)
            add_line(&annotations, &reader.parsed[i], reader.block.lines[i]);
    }
    free(reader.parsed);
    input_close(input);
    return annotations;
}

void gaf_free(Annotations *annotations)
{
    names_free(&annotations->genes);
    names_free(&annotations->unknown);
    free(annotations->kept);
    *annotations = (Annotations){0};
}
