/* From a sample sheet and the user's question to a design, or to the reason why there is none. */
#ifndef IO_EXPERIMENT_H
#define IO_EXPERIMENT_H

#include "io/variables.h"
#include "stats/design.h"

typedef struct {
    Design design;
    Names groups;       /* none for a trend */
    Buffer description; /* "T24 (n = 74) minus T0 (n = 69), adjusted for batch (3 levels)" */
} Experiment;

Experiment experiment_plan(const SampleSheet *sheet, const Question *question);
void experiment_free(Experiment *experiment);

#endif
