/* GMT: a line per set, with its name, a description and its members. */
#ifndef FORMAT_GMT_H
#define FORMAT_GMT_H

#include "format/collection.h"

/* With a universe, which must outlive the result, members outside it are left out. */
Collection gmt_read(const char *path, const Universe *universe);

/* Adds the set's line. */
void gmt_add_set(Buffer *out, const GeneSet *set, const Names *genes);

/* Writes the sets that are not dropped. */
void gmt_write(const Collection *collection, Output *output);

#endif
