/* The ids in a table's first column, or a sparse matrix's, without the values. */
#ifndef IO_IDS_H
#define IO_IDS_H

#include "base/names.h"

/* Adds them to `ids`, and the header's names to `columns`. A plain list needs no header. */
void ids_read(const char *path, Names *ids, Names *columns);

#endif
