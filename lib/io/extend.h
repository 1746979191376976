/* Writes a table with more columns. Its own pass through unchanged, and `description` stays last.
 */
#ifndef IO_EXTEND_H
#define IO_EXTEND_H

#include "io/table.h"

/* The option that a tool which adds columns offers. */
#define EXTEND_REPLACE_OPTION(variable)                                                            \
    {"replace", nullptr, "drop input columns that have the names of the added ones",               \
     .flag = (variable)}

typedef struct {
    const char *names;    /* separated by tabs */
    RowWriter *add_cells; /* adds a row's new cells, each after a tab */
    const void *context;
    bool replace;
} Extension;

/* Fails if a name is taken and may not be replaced. extend_write() checks too; call this earlier
 * when long work comes between. */
void extend_check(const Table *table, const Extension *extension);

void extend_write(const Table *table, const Extension *extension, Output *output);

#endif
