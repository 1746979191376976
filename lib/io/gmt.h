/* GMT: a line per set, with its name, a description and its members. GMX, which has a column
 * for each, is read too. */
#ifndef IO_GMT_H
#define IO_GMT_H

#include "io/collection.h"
#include "io/input.h"

/* With a universe, which must outlive the result, members outside it are left out. */
Collection gmt_read(const char *path, const Universe *universe);

/* The same from the start of an input, which it closes. */
Collection gmt_read_from(Input *input, const Universe *universe);

/* Writes the sets that are not dropped. */
void gmt_write(const Collection *collection, Output *output);

#endif
