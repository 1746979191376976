/* OBO ontologies: the terms, and the links along which annotations are inherited. */
#ifndef IMPORT_OBO_H
#define IMPORT_OBO_H

#include "base/names.h"

typedef struct {
    const char *name; /* NULL unless a [Term] defines this id */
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

#endif
