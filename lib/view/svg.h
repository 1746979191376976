/* SVG elements, in pixels from the top left. They use no ids or style sheets, so that any number of
 * figures can share a page and any editor can open one. */
#ifndef VIEW_SVG_H
#define VIEW_SVG_H

#include "base/buffer.h"

#include <stdint.h>

/* 0xRRGGBB, from palettes that stay apart under the common kinds of colour blindness.
 * 0 is no colour; the darkest in use is COLOR_INK. */
typedef uint32_t Color;

enum {
    COLOR_INK = 0x222222,
    COLOR_NOTE = 0x595959,
    COLOR_GREY = 0xA6A6A6,
    COLOR_PALE = 0xC4C4C4, /* what a figure is not about: all genes, or sets with no finding */
    COLOR_RULE = 0xE2E2E2,
    COLOR_WHITE = 0xFFFFFF,
    /* Okabe and Ito's */
    COLOR_BLUE = 0x0072B2,
    COLOR_VERMILION = 0xD55E00,
    COLOR_GREEN = 0x009E73,
    COLOR_PINK = 0xCC79A7,
    COLOR_ORANGE = 0xE69F00,
    COLOR_SKY = 0x56B4E9,
    /* Paul Tol's */
    COLOR_INDIGO = 0x332288,
    COLOR_WINE = 0x882255,
};

/* The colours come round again after this many groups. */
enum { COLOR_GROUPS = 12 };
Color color_of_group(size_t group);

/* Blue through white to red for -1 to 1, and dark blue to yellow for 0 to 1. NaN is grey. */
Color color_diverging(double value);
Color color_sequential(double value);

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

/* A template is a figure with holes, which the report's script fills with a byte for each set.
 * These stand for hole `number` as a length or as a colour, and are written "\001number;" and
 * "\002number;". No user's text can hold those bytes. */
enum { SVG_FIRST_HOLE = 1 << 24 };

static inline double svg_hole(size_t number)
{
    return SVG_FIRST_HOLE + (double)number;
}

/* Adds <a href="#set=NAME">, which opens a set in the report. */
void svg_open_link(Buffer *out, const char *set);

void svg_line(Buffer *out, Point from, Point to, Paint paint);
void svg_box(Buffer *out, Box box, Paint paint);
/* `angle` is that of the first radius, in degrees clockwise. */
void svg_ellipse(Buffer *out, Point center, Point radii, double angle, Paint paint);
void svg_path(Buffer *out, const Point *points, size_t count, Paint paint);

/* The tip, which may be nullptr, shows when the pointer rests on the marker. */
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
} TextStyle;

/* `at` is half way up the letters. */
void svg_text(Buffer *out, Point at, TextStyle style, const char *text);
double svg_text_width(TextStyle style, const char *text);

/* The ems of regular type that fit in the style's room. */
double svg_room_in_ems(TextStyle style);

#endif
