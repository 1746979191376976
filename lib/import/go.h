/* Gene sets from an ontology and its annotations. */
#ifndef IMPORT_GO_H
#define IMPORT_GO_H

#include "base/names.h"
#include "io/collection.h"

/* OBO ontologies: the terms, and the links along which annotations are inherited. */

typedef struct {
    const char *name; /* nullptr unless a [Term] defines this id */
    char aspect;      /* P, F or C for GO's namespaces; else 0 */
    bool retired;     /* obsolete, or an alt_id: its links lead to the terms that replace it */
    size_t first_link, link_count;
} OboTerm;

typedef struct {
    const char *file;
    Names ids;
    OboTerm *terms;  /* numbered as the ids are */
    uint32_t *links; /* is_a and part_of within a namespace; alt_id and replaced_by */
    uint32_t *order; /* the defined terms, as the file lists them */
    size_t defined;
    Arena arena;
} Ontology;

/* Fails on a cycle, and on more than LIMIT_ONTOLOGY_LEVELS levels. */
Ontology obo_read(const char *path);
void obo_free(Ontology *ontology);

/* GAF 2, the Gene Ontology's annotation format. */

typedef struct {
    bool by_accession;    /* name genes by column 2, and not by their symbols */
    const Names *wanted;  /* evidence codes; none stands for all */
    const Names *refused; /* evidence codes */
} GafRules;

typedef struct {
    uint32_t gene, term;
    char aspect; /* P, F or C */
} GafAnnotation;

typedef enum { GAF_KEPT, GAF_NOT, GAF_EVIDENCE, GAF_OBSOLETE, GAF_UNKNOWN, GAF_FATES } GafFate;

typedef struct {
    const char *file;
    Names genes;
    GafAnnotation *kept;
    size_t counts[GAF_FATES];
    Names unknown; /* a few of the terms that the ontology lacks */
} Annotations;

Annotations go_read_annotations(const char *path, const Ontology *ontology, GafRules rules);
void go_free_annotations(Annotations *annotations);

/* A set for each term that has genes, its descendants' included. Terms keep the ontology's order
 * and genes are sorted. `aspects` holds some of the letters P, F and C. */
Collection go_build_sets(const Ontology *ontology, const Annotations *annotations,
                         const char *aspects);

#endif
