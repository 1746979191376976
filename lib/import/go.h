/* Gene sets from an ontology and its annotations. */
#ifndef IMPORT_GO_H
#define IMPORT_GO_H

#include "import/obo.h"
#include "io/collection.h"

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
