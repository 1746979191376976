#include "import/gaf.h"

#include "base/limits.h"
#include "io/input.h"

enum { DATABASE, ACCESSION, SYMBOL, QUALIFIER, TERM, REFERENCE, EVIDENCE, WITH, ASPECT, COLUMNS };
enum { UNKNOWN_KEPT = 20 };

static bool is_negated(Text qualifiers)
{
    for (Text qualifier; text_split(&qualifiers, '|', &qualifier);)
        if (text_is_any_case(qualifier, "NOT"))
            return true;
    return false;
}

static GafFate fate_of(const Ontology *ontology, const GafRules *rules, const Text *cells,
                       size_t term)
{
    if (is_negated(cells[QUALIFIER]))
        return GAF_NOT;
    if ((rules->wanted->count && names_find(rules->wanted, cells[EVIDENCE]) == NOT_FOUND) ||
        names_find(rules->refused, cells[EVIDENCE]) != NOT_FOUND)
        return GAF_EVIDENCE;
    if (term == NOT_FOUND)
        return GAF_UNKNOWN;
    const Term *found = &ontology->terms[term];
    if (found->retired)
        return found->link_count ? GAF_KEPT : GAF_OBSOLETE;
    return found->name ? GAF_KEPT : GAF_UNKNOWN;
}

/* False for a comment or an empty row. */
static bool split_line(Text line, Place place, Text *cells)
{
    Text rest = line;
    size_t count = 0, filled = 0;
    for (; count < COLUMNS && text_split(&rest, '\t', &cells[count]); count++)
        filled += (cells[count] = text_trim(cells[count])).length > 0;
    if (*line.start == '!' || *line.start == '#' || filled == 0)
        return false;
    if (count < COLUMNS || cells[ASPECT].length != 1 || !strchr("PFC", *cells[ASPECT].start) ||
        cells[ACCESSION].length == 0)
        fail_at(place,
                "'%.*s' is not GAF, which has a term in column 5 and P, F or C in column 9; "
                "give a whole GAF 2 file, or a table to --pairs",
                TEXT_SHOWN(line));
    return true;
}

Annotations gaf_read(const char *path, const Ontology *ontology, GafRules rules)
{
    Input *input = input_open(path);
    Annotations annotations = {.file = input_name(input)};
    size_t capacity = 0;
    for (Line line; input_line(input, &line);) {
        Text cells[COLUMNS];
        Place place = {.file = annotations.file, .line = line.number};
        if (!split_line(line.text, place, cells))
            continue;
        size_t term = names_find(&ontology->ids, cells[TERM]);
        GafFate fate = fate_of(ontology, &rules, cells, term);
        size_t at = annotations.counts[fate]++;
        if (at >= LIMIT_ROWS)
            fail_at(place, "more annotations than the limit of %d; keep one species", LIMIT_ROWS);
        if (fate == GAF_UNKNOWN && annotations.unknown.count < UNKNOWN_KEPT)
            names_add(&annotations.unknown, cells[TERM]);
        if (fate != GAF_KEPT)
            continue;
        Text gene = cells[rules.by_accession || !cells[SYMBOL].length ? ACCESSION : SYMBOL];
        RESERVE(annotations.kept, capacity, at + 1);
        annotations.kept[at] = (Annotation){(uint32_t)names_add(&annotations.genes, gene),
                                            (uint32_t)term, *cells[ASPECT].start};
    }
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
