/* Protein intensities, from MaxQuant's proteinGroups.txt or a matrix of DIA-NN's. */
#ifndef IMPORT_PROTEINS_H
#define IMPORT_PROTEINS_H

#include "import/assay.h"

/* Reads from the start of the input, and closes it. Contaminants and decoys are left out, and a
 * zero is missing. A group is named by its first gene, or else its first protein. The request's
 * `layer` is what MaxQuant's columns start with; `drop` lists samples to leave out, or is NULL. */
Assay proteins_read(Input *input, const AssayRequest *request, const char *drop);

#endif
