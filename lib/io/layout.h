/* How a table is laid out, as guess_layout() found it, and the cleaning of its rows. */
#ifndef IO_LAYOUT_H
#define IO_LAYOUT_H

#include "io/cells.h"

typedef struct {
    const char *file;
    char **names;
    size_t width;       /* of `names`, and of every cleaned row */
    size_t header_line; /* 0 for a two-column ranking without a header */
    char separator;
    bool decimal_comma;  /* a comma in a cell that is wanted as a number is its decimal mark */
    bool *comma_columns; /* those whose decimal commas become points as rows are cleaned; or nullptr
                          */
    bool row_numbers;    /* a first column that only numbers the rows or is empty, and is dropped */
    bool unnamed_first;  /* the first column had no name, and is called "id" */
    bool verbatim;       /* plain TSV, whose rows are passed on byte for byte */
    struct ThousandsTally *thousands;
} Layout;

/* Makes room for the names, once `width` is set. */
void layout_start(Layout *layout);

/* Calls them "column 1" and so on, as it has no header. */
void layout_number_columns(Layout *layout);
void layout_free(Layout *layout);

typedef enum { ROW_DATA, ROW_BLANK, ROW_BAD } RowKind;

/* Gives a line as `width` tab-separated cells, in `scratch` if it had to be rewritten. Threads may
 * call it at once; layout_fail_row() then explains a ROW_BAD. */
RowKind layout_clean_row(const Layout *layout, Text line, Buffer *scratch, Text *row);
[[noreturn]] void layout_fail_row(const Layout *layout, Line line);

/* 1.108 may be 1108, which only a whole table can tell. Give the first each cleaned row, in order;
 * the second then fails if the points may be thousands marks. */
void layout_tally_thousands(const Layout *layout, Line row);
void layout_refuse_thousands(const Layout *layout);

/* The column of that name, in any letter case if none matches exactly. When there is none, _find
 * gives NOT_FOUND, and _require fails with `advice`. Both fail if two columns match equally. */
size_t layout_find(const Layout *layout, Text name);
size_t layout_find_any(const Layout *layout, const char *const *names); /* nullptr ends them */
size_t layout_require(const Layout *layout, Text name, const char *advice);

/* Names a guess about this table in the summary: "expr.csv has no header". */
void layout_note(const Layout *layout, const char *guess);

Place layout_place(const Layout *layout, size_t line, size_t column);

/* Fails on a cell that is not a number, naming the likely cause. */
[[noreturn]] void layout_fail_number(Place place, Text cell);

#endif
