/* A table that gives ids other names, such as a BioMart export or a platform's annotation. */
#ifndef IMPORT_IDMAP_H
#define IMPORT_IDMAP_H

#include "base/buffer.h"
#include "base/names.h"

typedef struct {
    size_t target, next; /* next is NOT_FOUND after an id's last target */
} MapEntry;

typedef struct {
    const char *file;
    Names sources; /* without Ensembl versions; each has at least one target */
    Names targets;
    size_t *first; /* by source: its first entry */
    MapEntry *entries;
    Buffer direction; /* "ensembl to symbol" */
} IdMap;

/* Columns given as NULL are found: `from` holds most of `ids`, and `to` is the one that is left, or
 * that is named for symbols. */
IdMap idmap_read(const char *path, const char *from, const char *to, const Names *ids);
void idmap_free(IdMap *map);

#endif
