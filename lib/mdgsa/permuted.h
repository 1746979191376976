/* P-values from shuffled sample labels, which keep the correlation between genes. */
#ifndef MDGSA_PERMUTED_H
#define MDGSA_PERMUTED_H

#include "mdgsa/logit.h"
#include "mdgsa/measurements.h"

/* `paths` has one file from mat-compare --permute for each measurement. Refits every set under
 * every shuffle, replaces the results' p-values, and returns the number of shuffles. */
size_t permuted_p_values(const Measurements *measurements, const char *const *paths, Test test,
                         KeptSets kept, SetResult *results);

#endif
