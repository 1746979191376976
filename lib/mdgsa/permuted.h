/* P-values from shuffled sample labels, which keep the correlation between genes. */
#ifndef MDGSA_PERMUTED_H
#define MDGSA_PERMUTED_H

#include "mdgsa/measurements.h"

typedef struct {
    const char *const *paths; /* one from mat-compare --permute for each measurement */
    bool ignore_case;
} ShuffleFiles;

/* Refits every set under every shuffle, fills in the results' p-values, and returns the number of
 * shuffles. */
size_t permuted_p_values(const Measurements *measurements, ShuffleFiles files, LogitTest test,
                         const SignedSet *sets, size_t count, SetResult *results);

#endif
