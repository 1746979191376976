#include "import/go.h"

#include "import/builder.h"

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
} Climber;

/* Adds the gene to the term and to its ancestors, as far as those that already have it. */
static void climb(Climber *climber, uint32_t from, uint32_t gene)
{
    if (climber->reached_by[from] == gene + 1)
        return;
    climber->reached_by[from] = gene + 1;
    climber->stack[0] = from;
    for (size_t height = 1; height;) {
        uint32_t at = climber->stack[--height];
        if (climber->set_of[at] != NOT_FOUND)
            builder_add(&climber->builder, climber->set_of[at], gene, NAN);
        const Term *term = &climber->ontology->terms[at];
        for (size_t i = 0; i < term->link_count; i++) {
            uint32_t parent = climber->ontology->links[term->first_link + i];
            if (climber->reached_by[parent] != gene + 1)
                climber->stack[height++] = parent;
            climber->reached_by[parent] = gene + 1;
        }
    }
}

static void name_sets(Climber *climber, const char *aspects)
{
    const Ontology *ontology = climber->ontology;
    for (size_t i = 0; i < ontology->ids.count; i++)
        climber->set_of[i] = NOT_FOUND;
    for (size_t i = 0; i < ontology->defined; i++) {
        size_t at = ontology->order[i];
        const Term *term = &ontology->terms[at];
        if (!term->retired && (!term->aspect || strchr(aspects, term->aspect)))
            climber->set_of[at] =
                builder_set(&climber->builder, ontology->ids.texts[at], text_of(term->name));
    }
}

/* A term's namespace outranks the annotation's aspect, as a replacement may lie in another. */
static bool may_be_wanted(const Ontology *ontology, Annotation annotation, const char *aspects)
{
    const Term *term = &ontology->terms[annotation.term];
    return term->retired || strchr(aspects, term->aspect ? term->aspect : annotation.aspect);
}

Collection go_build_sets(const Ontology *ontology, const Annotations *annotations,
                         const char *aspects)
{
    size_t terms = ontology->ids.count, count = annotations->counts[GAF_KEPT];
    Climber climber = {ontology, builder_start(annotations->file), NEW(size_t, terms),
                       NEW(uint32_t, terms), NEW(uint32_t, terms)};
    name_sets(&climber, aspects);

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
            climb(
                &climber, annotations->kept[at - 1].term,
                (uint32_t)builder_gene(&climber.builder, annotations->genes.texts[sorted[i].gene]));
    }
    free(sorted);
    free(last);
    free(previous);
    free(climber.set_of);
    free(climber.reached_by);
    free(climber.stack);
    return builder_finish(&climber.builder, WEIGHTS_FIRST, "");
}
