/* A fit that is saved to score other samples: the table "set gene n mean sd activity level".
 *
 * Its first rows have no set, and give the mean and sd of every gene that varied; all of them make
 * up the global centre. With --as-is they are 0 and NA. Each later row gives the factors by which a
 * member's centred value counts towards the activity and the level of its set. `n` is the number of
 * rows of that set, or of means. */
#ifndef ROMA_TRAINED_H
#define ROMA_TRAINED_H

#include "roma/score.h"

/* Writes the table, or a shard's part of it, and closes the output. */
void trained_write(const Pool *pool, KeptSets kept, const ScoreDetails *details, Part part,
                   Output *output);

typedef struct {
    Pool pool;                   /* the new samples, which borrows their matrix */
    Collection sets;             /* with the members that it has */
    ScoreDetails *details;       /* by set; scaled up to make up for the missing members */
    size_t *missing;             /* by set */
    size_t genes, missing_genes; /* distinct members of all the sets */
} Trained;

/* Reads a fit, and centres the matrix in place by it. Drops a set that has lost half its weight.
 * Fails if more than the share `most_missing` of the genes are missing, or if the matrix is plainly
 * on another scale. */
Trained trained_read(const char *path, Matrix *matrix, bool ignore_case, double most_missing);
void trained_free(Trained *trained);

#endif
