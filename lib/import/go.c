#include "import/go.h"

#include "base/limits.h"
#include "import/builder.h"
#include "io/input.h"

#include <math.h>

typedef struct {
    const char *id;
    uint32_t gene;
} NamedGene;

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const NamedGene *)a)->id, ((const NamedGene *)b)->id);
}

static NamedGene *sort_genes(const Names *genes)
{
    NamedGene *sorted = NEW(NamedGene, genes->count);
    for (size_t i = 0; i < genes->count; i++)
        sorted[i] = (NamedGene){names_at(genes, i), (uint32_t)i};
    qsort(sorted, genes->count, sizeof *sorted, compare_ids);
    return sorted;
}

typedef struct {
    const Ontology *ontology;
    SetBuilder builder;
    size_t *set_of;       /* by term; NOT_FOUND for one that is retired or not wanted */
    uint32_t *reached_by; /* by term: the last gene to reach it, from 1 */
    uint32_t *stack;
} Propagation;

/* Adds the gene to the term and to its ancestors, as far as those that already have it. */
static void propagate(Propagation *propagation, uint32_t from, uint32_t gene)
{
    if (propagation->reached_by[from] == gene + 1)
        return;
    propagation->reached_by[from] = gene + 1;
    propagation->stack[0] = from;
    for (size_t height = 1; height;) {
        uint32_t at = propagation->stack[--height];
        if (propagation->set_of[at] != NOT_FOUND)
            builder_add(&propagation->builder, propagation->set_of[at], gene, NAN);
        const OboTerm *term = &propagation->ontology->terms[at];
        for (size_t i = 0; i < term->link_count; i++) {
            uint32_t parent = propagation->ontology->links[term->first_link + i];
            if (propagation->reached_by[parent] != gene + 1)
                propagation->stack[height++] = parent;
            propagation->reached_by[parent] = gene + 1;
        }
    }
}

static void name_sets(Propagation *propagation, const char *aspects)
{
    const Ontology *ontology = propagation->ontology;
    for (size_t i = 0; i < ontology->ids.count; i++)
        propagation->set_of[i] = NOT_FOUND;
    for (size_t i = 0; i < ontology->defined; i++) {
        size_t at = ontology->order[i];
        const OboTerm *term = &ontology->terms[at];
        if (!term->retired && (!term->aspect || strchr(aspects, term->aspect)))
            propagation->set_of[at] =
                builder_set(&propagation->builder, ontology->ids.texts[at], text_of(term->name));
    }
}

/* A term's namespace outranks the annotation's aspect, as a replacement may lie in another. */
static bool may_be_wanted(const Ontology *ontology, GafAnnotation annotation, const char *aspects)
{
    const OboTerm *term = &ontology->terms[annotation.term];
    return term->retired || strchr(aspects, term->aspect ? term->aspect : annotation.aspect);
}

Collection go_build_sets(const Ontology *ontology, const Annotations *annotations,
                         const char *aspects)
{
    size_t terms = ontology->ids.count, count = annotations->counts[GAF_KEPT];
    Propagation propagation = {ontology, builder_start(annotations->file), NEW(size_t, terms),
                               NEW(uint32_t, terms), NEW(uint32_t, terms)};
    name_sets(&propagation, aspects);

    /* Each gene's annotations as a list, numbered from 1. */
    uint32_t *last = NEW(uint32_t, annotations->genes.count), *previous = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        if (may_be_wanted(ontology, annotations->kept[i], aspects)) {
            previous[i] = last[annotations->kept[i].gene];
            last[annotations->kept[i].gene] = (uint32_t)i + 1;
        }
    }
    NamedGene *sorted = sort_genes(&annotations->genes);
    for (size_t i = 0; i < annotations->genes.count; i++) {
        for (uint32_t at = last[sorted[i].gene]; at; at = previous[at - 1])
            propagate(&propagation, annotations->kept[at - 1].term,
                      (uint32_t)builder_gene(&propagation.builder,
                                             annotations->genes.texts[sorted[i].gene]));
    }
    free(sorted);
    free(last);
    free(previous);
    free(propagation.set_of);
    free(propagation.reached_by);
    free(propagation.stack);
    return builder_finish(&propagation.builder, WEIGHTS_FIRST, "");
}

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
    const OboTerm *found = &ontology->terms[term];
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

Annotations go_read_annotations(const char *path, const Ontology *ontology, GafRules rules)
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
        annotations.kept[at] = (GafAnnotation){(uint32_t)names_add(&annotations.genes, gene),
                                               (uint32_t)term, *cells[ASPECT].start};
    }
    input_close(input);
    return annotations;
}

void go_free_annotations(Annotations *annotations)
{
    names_free(&annotations->genes);
    names_free(&annotations->unknown);
    free(annotations->kept);
    *annotations = (Annotations){};
}
