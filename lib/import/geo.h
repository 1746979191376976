/* What a GEO series matrix puts around its table. */
#ifndef IMPORT_GEO_H
#define IMPORT_GEO_H

#include "import/labels.h"
#include "io/input.h"

/* Reads up to the table's header. Titles, sources and characteristics become labels, for the
 * samples that it adds to `accessions`. */
void geo_read_labels(Input *input, Labels *labels, Names *accessions);

bool geo_ends_table(Text line);

#endif
