/* GAF 2, the Gene Ontology's annotation format. */
#ifndef IMPORT_GAF_H
#define IMPORT_GAF_H

#include "import/obo.h"

typedef struct {
    bool by_accession;    /* name genes by column 2, and not by their symbols */
    const Names *wanted;  /* evidence codes; none stands for all */
    const Names *refused; /* evidence codes */
} GafRules;

typedef struct {
    uint32_t gene, term;
    char aspect; /* P, F or C */
} Annotation;

typedef enum { GAF_KEPT, GAF_NOT, GAF_EVIDENCE, GAF_OBSOLETE, GAF_UNKNOWN, GAF_FATES } GafFate;

typedef struct {
    const char *file;
    Names genes;
    Annotation *kept;
    size_t counts[GAF_FATES];
    Names unknown; /* a few of the terms that the ontology lacks */
} Annotations;

Annotations gaf_read(const char *path, const Ontology *ontology, GafRules rules);
void gaf_free(Annotations *annotations);

#endif
