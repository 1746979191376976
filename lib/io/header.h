/* Finds a table's header among titles and comments, for layout_read(). */
#ifndef IO_HEADER_H
#define IO_HEADER_H

#include "io/cells.h"

/* One of a file's first lines, rewritten with tabs. */
typedef struct {
    Buffer cells;
    CellCounts counts;
    size_t index; /* in the input's block */
    size_t number;
} SampleLine;

typedef struct {
    const char *file;
    SampleLine *lines; /* those that are not blank */
    size_t count;
    size_t header; /* the header, or the first row if there is none */
    size_t first_row;
    bool is_short; /* R's header, which does not name the first column */
} TableStart;

TableStart header_find(const char *file, Lines lines, char separator);
void header_free(TableStart *start);

Text header_cell(const TableStart *start, size_t line, size_t column);

/* Whether a column's name is one that people give to ids: gene, Symbol, probe_id... */
bool header_names_ids(Text name);

#endif
