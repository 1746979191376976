/* Weighted random sets with their statistics, and what it takes to make them. */
#ifndef ROMA_SAMPLE_H
#define ROMA_SAMPLE_H

#include "roma/tilt.h"

/* Sets are made in a fixed number of groups, each with its own random numbers. */
enum { SAMPLE_GROUPS = 8 };

typedef struct {
    Family family;
    Tilt preference; /* a mild one for rare genes, which keeps sets that hold them from dying out */
    Trial **trials;  /* by thread */
    size_t seed;
} Sampler;

typedef struct {
    uint32_t *sets;
    double *weights; /* that undo the favour shown to some sets */
    double *values[STATISTICS];
    size_t count;
} Sample;

Sample sample_new(size_t count, size_t set_size);
void sample_free(Sample *sample);

/* The calling thread's trial, begun anew, and the random numbers of a group. `stage` tells apart
 * the samples of one null. */
Trial *sampler_begin_group(const Sampler *sampler, size_t stage, size_t group, Random *random);

#endif
