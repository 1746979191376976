/* SVG elements, in pixels from the top left. They use no ids or style sheets, so that any number of
 * figures can share a page and any editor can open one. */
#ifndef VIEW_SVG_H
#define VIEW_SVG_H

#include "base/buffer.h"
#include "view/color.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    double left, top, right, bottom;
} Box;

/* A width or an opacity of 0 stands for 1. The opacity is that of the fill. */
typedef struct {
    Color fill, stroke;
    double width, opacity;
    bool dashed;
} Paint;

typedef enum { SHAPE_CIRCLE, SHAPE_SQUARE, SHAPE_TRIANGLE, SHAPE_DIAMOND, SHAPE_LINE } Shape;

typedef struct {
    Shape shape;
    double radius;
    Paint paint;
} Marker;

void svg_line(Buffer *out, Point from, Point to, Paint paint);
void svg_box(Buffer *out, Box box, Paint paint);
void svg_path(Buffer *out, const Point *points, size_t count, Paint paint);

/* The tip, which may be NULL, shows when the pointer rests on the marker. */
void svg_marker(Buffer *out, Point at, Marker marker, const char *tip);

/* Grey dots, darker where they crowd. The size is bounded by the area, not by the count. */
void svg_cloud(Buffer *out, Box area, const Point *points, size_t count);

/* A grid of colours, row by row, as rectangles if it is small and as an image if not. */
void svg_grid(Buffer *out, Box box, const Color *cells, size_t columns, size_t rows);

typedef enum { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

enum { FONT_SMALL = 10, FONT_PLAIN = 11, FONT_AXIS = 12, FONT_TITLE = 14 };

/* {0} is plain, dark and of any length. */
typedef struct {
    double size;
    Anchor anchor;
    Color color;
    bool bold;
    double angle; /* degrees anticlockwise */
    double room;  /* wider text is shortened, and shown whole as a tip */
} Lettering;

/* `at` is half way up the letters. */
void svg_text(Buffer *out, Point at, Lettering lettering, const char *text);
double svg_text_width(Lettering lettering, const char *text);

/* The ems of regular type that fit in the lettering's room. */
double svg_room_in_ems(Lettering lettering);

#endif
