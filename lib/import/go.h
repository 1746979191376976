/* Gene sets from an ontology and its annotations. */
#ifndef IMPORT_GO_H
#define IMPORT_GO_H

#include "import/gaf.h"
#include "io/collection.h"

/* A set for each term that has genes, its descendants' included. Terms keep the ontology's order
 * and genes are sorted. `aspects` holds some of the letters P, F and C. */
Collection go_build_sets(const Ontology *ontology, const Annotations *annotations,
                         const char *aspects);

#endif
