/* From a sample sheet and the user's options to a design for each contrast, or to the reason why
 * there is none. */
#ifndef IO_EXPERIMENT_H
#define IO_EXPERIMENT_H

#include "io/contrast.h"
#include "stats/compare.h"

typedef struct {
    Contrast contrast;
    Design design;
    const char **names; /* of the design's observations */
} PlannedTest;

typedef struct {
    PlannedTest *tests;
    size_t count;
    /* With `plans_rest`, for an F test: each group against the rest, where that can be tested. */
    PlannedTest *rest;
    size_t rest_count;
    Names groups;       /* none for a trend */
    Buffer description; /* "T24 (n = 74) minus T0 (n = 69), adjusted for batch (3 levels)" */

    bool rows_are_centred;
    Names samples; /* those that take part */
    /* A level for each replicate, and columns for what is adjusted for within replicates. */
    LinearModel pooling;
    Arena arena;
} Experiment;

Experiment experiment_plan(const DesignOptions *options, const Matrix *matrix);
void experiment_free(Experiment *experiment);

/* Adds the headings mean_GROUP, each after a tab. */
void experiment_add_mean_headings(Buffer *out, const Experiment *experiment);

#endif
