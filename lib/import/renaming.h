/* New names for a list of ids: from a map, or by stripping Ensembl versions. */
#ifndef IMPORT_RENAMING_H
#define IMPORT_RENAMING_H

#include "base/names.h"
#include "base/output.h"
#include "io/layout.h"

/* What becomes of an id to which the map gives several names. */
typedef enum { SEVERAL_DROP, SEVERAL_FIRST, SEVERAL_ALL } SeveralRule;

typedef struct {
    const char *map;       /* nullptr only strips versions */
    const char *from, *to; /* the map's columns, or nullptr to have them found */
    SeveralRule several;
    bool keep_unmapped, ignore_case;
    bool is_gmt;          /* whose members keep a sign that follows them, as in GENE- */
    const Layout *layout; /* of the input if it is a table, to recognise one that is transposed */
} RenamingRules;

typedef struct {
    size_t first, count; /* in `targets` */
    const char *dropped; /* why the count is 0 */
} NewNames;

typedef struct {
    const Names *ids;
    NewNames *of;    /* by id */
    size_t *targets; /* numbers in `names` */
    Names names;
    Buffer summary; /* "900 of 1000 ids matched..." */
} Renaming;

/* Warns if few of the ids, which come from `file`, are in the map, and fails if none is. */
Renaming renaming_make(const Names *ids, const char *file, RenamingRules rules);
void renaming_free(Renaming *renaming);

/* The number in `names` of an id's i-th new name. */
static inline size_t renaming_target(const Renaming *renaming, size_t id, size_t i)
{
    return renaming->targets[renaming->of[id].first + i];
}

/* Writes `id reason` and closes the output, which may be nullptr. */
void renaming_write_dropped(const Renaming *renaming, Output *output);

#endif
