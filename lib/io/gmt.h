/* GMT: a line per set, with its name, a description and its members. GMX, which has a column
 * for each, is read too. */
#ifndef IO_GMT_H
#define IO_GMT_H

#include "io/collection.h"
#include "io/input.h"

/* What becomes of a set that has an earlier one's name. Unless renamed, two alike are one. */
typedef enum { REPEATS_REFUSE, REPEATS_MERGE, REPEATS_RENAME } RepeatRule;

/* The sets of all the files, in order. With a universe, which must outlive the result, members
 * outside it are left out. */
Collection gmt_read(StringList paths, const Universe *universe, RepeatRule rule);

/* The same, but it may leave out the sets whose names are not wanted. */
Collection gmt_read_wanted(StringList paths, const Universe *universe, const Names *wanted);

/* From the start of an input, which it closes. */
Collection gmt_read_from(Input *input);

/* Writes the sets that are not dropped. */
void gmt_write(const Collection *collection, Output *output);

#endif
