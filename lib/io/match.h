/* Says why two lists of ids match badly, which is where data is lost unnoticed. */
#ifndef IO_MATCH_H
#define IO_MATCH_H

#include "base/buffer.h"
#include "base/names.h"

/* The ids that others are looked up in. Start from {.file, .ids}; free with match_free(). */
typedef struct {
    const char *file;
    const Names *ids;
    const Names *samples; /* a matrix's column names, to recognise one that is transposed */
    Names folded;         /* the ids in upper case, after match_ignore_case() */
    size_t *unfolded;
    bool is_map; /* the old ids of id-map, which cannot be its own cure */
} Universe;

/* Lets ids that differ only in letter case match, unless several would. */
void match_ignore_case(Universe *universe);
void match_free(Universe *universe);

size_t match_find_folded(const Universe *universe, Text id);

/* The id's number in the universe, or NOT_FOUND. Threads may call it at once. */
static inline size_t match_find(const Universe *universe, Text id)
{
    size_t found = names_find(universe->ids, id);
    return found == NOT_FOUND && universe->unfolded ? match_find_folded(universe, id) : found;
}

/* Adds an id that was not found to a sample of them, unless that is large enough. */
void match_note_miss(Names *missed, Text id);

/* Adds examples from both sides, then the likely cause and its cure. `missed` are ids of `file`. */
void match_explain(Buffer *out, const Universe *universe, const char *file, const Names *missed);

/* The id without its version if it is shaped like Ensembl's ENSG00000141510.17 or .17_2, and
 * without the fields that GENCODE's transcripts have after a |; else all
 * of it. */
Text match_strip_version(Text id);

/* 1-Mar, Sep-02, 01. Mrz, 2021-03-01 or 3/1/2021 */
bool match_is_date(Text id);

/* Warns if a spreadsheet has turned some of these ids into dates, as with 1-Mar for MARCH1. */
void match_warn_of_dates(const char *file, const Names *ids);

#endif
