/* The files that can serve as a map of ids. */
#ifndef IMPORT_MAPS_H
#define IMPORT_MAPS_H

#include "io/table.h"

/* Any table as it is. A GTF file gives the columns transcript_id, gene_id and gene_name; and MGI's
 * homology report gives mouse_symbol, mouse_entrez, human_symbol and human_entrez. */
Table maps_read(const char *path);

#endif
