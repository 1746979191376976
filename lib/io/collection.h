/* A collection of gene sets, and the choice of those that are analysed. */
#ifndef IO_COLLECTION_H
#define IO_COLLECTION_H

#include "io/match.h"
#include "io/part.h"

typedef struct {
    double value;
    const char *spelling; /* as the file has it; nullptr for a bare member, which has no sign */
} Weight;

typedef struct {
    const char *name, *description;
    size_t size;
    uint32_t *genes;     /* numbers in the collection's `genes`, distinct, in the file's order */
    Weight *weights;     /* one per gene, or nullptr when all are bare */
    const char *dropped; /* why the set is left out, or nullptr */
} GeneSet;

typedef struct {
    const char *file;
    GeneSet *sets;
    size_t count;
    Names names;              /* numbered as the sets are */
    const Names *genes;       /* the universe's ids, or `own_genes` */
    const Universe *universe; /* or nullptr */
    Names *own_genes;
    size_t listed, found; /* members, summed over the sets */
    Names missed;         /* a sample of the members that were not found */
    Names dates;          /* those that a spreadsheet has turned into dates */
    Arena *arenas;
    size_t arena_count;
    Part part; /* set by collection_shard() */
} Collection;

void collection_free(Collection *collection);

/* Takes every gene whose entry in `usable` is false, as it is constant, out of the sets, and
 * drops a set that this leaves empty. */
void collection_keep_genes(Collection *collection, const bool *usable);

/* Drops the sets outside these sizes. Fails if none is left, and warns if few ids matched. */
void collection_limit_sizes(Collection *collection, size_t min, size_t max);

typedef struct {
    GeneSet **sets; /* for the caller to free */
    size_t count;
} KeptSets;

KeptSets collection_kept(const Collection *collection);

/* The work that a set takes, in any unit. Whole numbers, so that all machines cut alike. */
typedef uint64_t SetCost(size_t size, const void *context);

/* A view, not to be freed, of the shard's run of sets; the runs cost about the same. `job` is a
 * hash of the data and the options. Without a shard, the view is of all sets. */
Collection collection_shard(const Collection *collection, Shard shard, uint64_t job, SetCost *cost,
                            const void *context);

/* "50 sets in, 48 out (2 too-small); 6001 of 7322 members found" */
void collection_summarise(const Collection *collection, Buffer *out);

#define COLLECTION_DROPPED_HEADER "set\tn\treason\n"

/* Writes the dropped sets and closes the output, which may be nullptr. */
void collection_write_dropped(const Collection *collection, Output *output);

/* The options that tools which read sets have in common. */
#define COLLECTION_SETS_OPTION(list)                                                               \
    {"sets", "GMT", "the gene sets; may be repeated", .inputs = (list), .required = true}
#define COLLECTION_DROPPED_OPTION(variable)                                                        \
    {"dropped", "FILE", "list the sets left out, and why", .output = (variable)}
#define COLLECTION_SHARD_OPTION(variable)                                                          \
    {"shard", "I/N", "do only part I of N of the sets, for shard-merge", .text = (variable)}
#define COLLECTION_CASE_OPTION(variable)                                                           \
    {"ignore-case", nullptr, "match ids that differ only in letter case", .flag = (variable)}

#endif
