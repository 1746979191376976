/* From a line as people save it to tab-separated cells without quotes or padding. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include "base/buffer.h"
#include "io/input.h"

typedef struct {
    size_t count;      /* of all cells */
    size_t width;      /* cells up to the last that is not empty */
    size_t filled;     /* cells that are not empty */
    size_t open_quote; /* the number, from 1, of a cell whose quote is never closed; else 0 */
} CellCounts;

/* Replaces the contents of `out`. Quotes are read as in RFC 4180, within one line. Between tabs or
 * spaces, a quote that does not enclose its whole cell is ordinary text. */
CellCounts cells_rewrite(Text line, char separator, Buffer *out);

/* A comment however many cells it has. A name may start with one # before another character. */
bool cells_is_remark(Text line);

/* As the second half of a quoted cell does, when a line break cuts it. */
bool cells_ends_with_lone_quote(Text cell);

/* A tab-separated cell without the spaces and quotes around it. */
Text cells_bare(Text cell);

/* The bare cell at `column`, from 0, of a tab-separated line; empty if there is none. */
Text cells_at(Text line, size_t column);

/* True if the cell is a whole number from 0 up. One that is absurdly large is cut to 10^18. */
bool cells_count(Text cell, size_t *count);

typedef enum {
    NOT_NUMERAL,
    NUMERAL_WHOLE,
    NUMERAL_POINT,
    NUMERAL_COMMA,
    NUMERAL_COMMA_OR_THOUSANDS, /* 1,234 */
    NUMERAL_KINDS,
} Numeral;

/* How a cell is written if it is a number, with either decimal mark. */
Numeral cells_numeral(Text cell);

/* Neither a number, with either decimal mark, nor a missing value. */
bool cells_is_text(Text cell);

/* Whether a cell that should hold a name says that there is none. NAN and Na can be genes. */
bool cells_name_is_missing(Text cell);

#endif
