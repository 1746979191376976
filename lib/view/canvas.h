/* A figure of fixed width that grows downwards: title, notes, legend, then plots. */
#ifndef VIEW_CANVAS_H
#define VIEW_CANVAS_H

#include "view/svg.h"

enum { CANVAS_MARGIN = 12 };

typedef struct {
    Buffer svg;
    double width;
    double y;        /* below all that is drawn */
    double legend_x; /* where the legend's last line ends, or 0 */
    Buffer scratch;
} Canvas;

Canvas canvas_open(double width, const char *title);

/* Adds the whole figure to `out`, and frees the canvas. */
void canvas_finish(Canvas *canvas, Buffer *out);

/* A paragraph in grey. */
void canvas_note(Canvas *canvas, const char *text);

/* Adds an entry to the legend. */
void canvas_key(Canvas *canvas, Marker marker, const char *text);
void canvas_key_count(Canvas *canvas, Marker marker, const char *text, size_t count);

#endif
