/* The Gram matrices of a batch of random sets, in single precision, as their genes change. */
#ifndef STATS_GRAM_BATCH_H
#define STATS_GRAM_BATCH_H

#include "stats/fitter.h"
#include "stats/gram_source.h"

typedef struct GramBatch GramBatch;
GramBatch *gram_batch_new(GramSource source, size_t most_rows);
void gram_batch_free(GramBatch *gram);

/* Makes them those of `count` places, of which the first `known` are as in the last call. It keeps
 * the pointer to the genes. */
Gram gram_batch_load(GramBatch *gram, const GeneBatch *genes, size_t known, size_t count);

/* `order` lists all the places, and the genes have changed at the last few of them. */
Gram gram_batch_replace(GramBatch *gram, const uint32_t *order, size_t changes);

/* Takes that back for each set that is marked with 1, and whose genes are as before again. */
void gram_batch_undo(GramBatch *gram, Batch marked);

#endif
