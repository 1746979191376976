/* How a table is laid out, as worked out from its first lines. gsatools(7) states the rules. */
#ifndef IO_LAYOUT_H
#define IO_LAYOUT_H

#include "io/cells.h"

typedef struct {
    const char *file;
    char **names;
    size_t width;       /* of `names`, and of every cleaned row */
    size_t header_line; /* 0 for a two-column ranking without a header */
    char separator;
    bool decimal_comma;
    bool row_numbers;   /* a first column that only numbers the rows or is empty, and is dropped */
    bool unnamed_first; /* the first column had no name, and is called "id" */
    bool verbatim;      /* plain TSV, whose rows are passed on byte for byte */
} Layout;

/* Reads up to and including the header. The first refuses the formats that need mat-import. */
Layout layout_read(Input *input);
Layout layout_read_any(Input *input);
void layout_free(Layout *layout);

typedef enum { ROW_DATA, ROW_BLANK, ROW_BAD } RowKind;

/* Gives a line as `width` tab-separated cells, in `scratch` if it had to be rewritten. Threads may
 * call it at once; layout_fail_row() then explains a ROW_BAD. */
RowKind layout_clean_row(const Layout *layout, Text line, Buffer *scratch, Text *row);
_Noreturn void layout_fail_row(const Layout *layout, Line line);

/* The column of that name, in any letter case if none matches exactly. When there is none, _find
 * gives NOT_FOUND, and _require fails with `advice`. Both fail if two columns match equally. */
size_t layout_find(const Layout *layout, Text name);
size_t layout_require(const Layout *layout, Text name, const char *advice);

Place layout_place(const Layout *layout, size_t line, size_t column);

/* Fails on a cell that is not a number, naming the likely cause. */
_Noreturn void layout_fail_number(Place place, Text cell);

#endif
