/* A factor model of the products between genes: a few loadings for each, and a variance of its own.
 * A large set's fit in it is near the true one, at a cost that does not grow with the samples. */
#ifndef STATS_SKETCH_H
#define STATS_SKETCH_H

#include "stats/gram_source.h"

enum { SKETCH_FACTORS = 12 };

/* `ranked` lists all the genes, those that share most with the others first. */
GramSource sketch_new(const GramSource *source, const uint32_t *ranked, size_t genes);

#endif
