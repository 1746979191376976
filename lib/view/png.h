/* PNG images, for grids too large to draw cell by cell. */
#ifndef VIEW_PNG_H
#define VIEW_PNG_H

#include "base/buffer.h"
#include "view/color.h"

/* Adds a data: URI of the cells, given row by row, each `wide` by `high` pixels. */
void png_add_uri(Buffer *out, const Color *cells, size_t columns, size_t rows, size_t wide,
                 size_t high);

#endif
