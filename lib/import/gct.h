/* What GCT 1.2 and 1.3 put around their table. */
#ifndef IMPORT_GCT_H
#define IMPORT_GCT_H

#include "import/labels.h"
#include "io/layout.h"

typedef struct {
    size_t rows, samples;
    size_t row_labels;    /* columns between the id and the samples */
    size_t sample_labels; /* rows between the header and the values */
} GctShape;

/* Reads the version and the dimensions, and refuses any past the limits. */
GctShape gct_read_shape(Input *input);

/* Checks the header against the shape, and reads the sample labels that follow it. */
void gct_read_labels(Input *input, const Layout *layout, GctShape shape, Labels *labels);

#endif
