#include "view/svg.h"

#include "view/markup.h"
#include "view/png.h"

#include <math.h>

enum { MOST_RECTANGLES = 2500, CLOUD_SHADES = 5 };

static void add_length(Buffer *out, const char *before, double pixels)
{
    buffer_add(out, before);
    buffer_add_number(out, rint(pixels * 100) / 100, 8);
}

static void add_color(Buffer *out, const char *before, Color color)
{
    buffer_add(out, before);
    buffer_add_char(out, '#');
    for (int shift = 20; shift >= 0; shift -= 4)
        buffer_add_char(out, "0123456789abcdef"[color >> shift & 15]);
}

/* Every attribute leaves its quote for the next to close. */
static void end_shape(Buffer *out, const char *tag, Paint paint, const char *tip)
{
    if (paint.fill)
        add_color(out, "\" fill=\"", paint.fill);
    else
        buffer_add(out, "\" fill=\"none");
    if (paint.opacity > 0)
        add_length(out, "\" fill-opacity=\"", paint.opacity);
    if (paint.stroke)
        add_color(out, "\" stroke=\"", paint.stroke);
    if (paint.width > 0)
        add_length(out, "\" stroke-width=\"", paint.width);
    if (paint.dashed)
        buffer_add(out, "\" stroke-dasharray=\"4 3");
    buffer_add(out, tip ? "\">" : "\"/>\n");
    if (tip) {
        markup_element(out, "title", tip);
        buffer_printf(out, "</%s>\n", tag);
    }
}

static void start_path(Buffer *out, const Point *points, size_t count)
{
    buffer_add(out, "<path d=\"");
    for (size_t i = 0; i < count; i++) {
        add_length(out, i ? "L" : "M", points[i].x);
        add_length(out, " ", points[i].y);
    }
}

void svg_path(Buffer *out, const Point *points, size_t count, Paint paint)
{
    start_path(out, points, count);
    end_shape(out, "path", paint, NULL);
}

void svg_line(Buffer *out, Point from, Point to, Paint paint)
{
    svg_path(out, (Point[]){from, to}, 2, paint);
}

static void start_box(Buffer *out, const char *tag, Box box)
{
    buffer_add(out, tag);
    add_length(out, " x=\"", fmin(box.left, box.right));
    add_length(out, "\" y=\"", fmin(box.top, box.bottom));
    add_length(out, "\" width=\"", fabs(box.right - box.left));
    add_length(out, "\" height=\"", fabs(box.bottom - box.top));
}

void svg_box(Buffer *out, Box box, Paint paint)
{
    start_box(out, "<rect", box);
    end_shape(out, "rect", paint, NULL);
}

void svg_marker(Buffer *out, Point at, Marker marker, const char *tip)
{
    static const Point CORNERS[][4] = {
        [SHAPE_SQUARE] = {{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}},
        [SHAPE_TRIANGLE] = {{0, -1.3}, {1.2, 0.8}, {0, 0.8}, {-1.2, 0.8}},
        [SHAPE_DIAMOND] = {{0, -1.3}, {1.3, 0}, {0, 1.3}, {-1.3, 0}},
        [SHAPE_LINE] = {{-1, 0}, {1, 0}, {1, 0}, {-1, 0}},
    };
    if (marker.shape == SHAPE_CIRCLE) {
        add_length(out, "<circle cx=\"", at.x);
        add_length(out, "\" cy=\"", at.y);
        add_length(out, "\" r=\"", marker.radius);
        end_shape(out, "circle", marker.paint, tip);
        return;
    }
    Point corners[4];
    for (size_t i = 0; i < 4; i++)
        corners[i] = (Point){at.x + marker.radius * CORNERS[marker.shape][i].x,
                             at.y + marker.radius * CORNERS[marker.shape][i].y};
    start_path(out, corners, marker.shape == SHAPE_LINE ? 2 : 4);
    if (marker.shape != SHAPE_LINE)
        buffer_add_char(out, 'Z');
    end_shape(out, "path", marker.paint, tip);
}

/* One of the points in a square of the cloud, which stands for them all. */
typedef struct {
    Point at;
    size_t count;
} Speck;

/* Specks of 1, 2 to 3, 4 to 7... points, as strokes of no length, in tenths of a pixel. */
static void add_shade(Buffer *out, const Speck *specks, size_t count, int shade)
{
    add_color(out, "<path stroke=\"", 0xCCCCCC - 0x171717 * (Color)shade);
    buffer_add(out, "\" d=\"M0 0");
    Point pen = {0};
    for (const Speck *speck = specks; speck < specks + count; speck++) {
        size_t halved = speck->count >> shade;
        if (halved == 1 || (halved > 1 && shade == CLOUD_SHADES - 1)) {
            Point at = {rint(10 * speck->at.x), rint(10 * speck->at.y)};
            add_length(out, "m", at.x - pen.x);
            add_length(out, " ", at.y - pen.y);
            buffer_add(out, "h1");
            pen = (Point){at.x + 1, at.y};
        }
    }
    buffer_add(out, "\"/>\n");
}

void svg_cloud(Buffer *out, Box area, const Point *points, size_t count)
{
    const double square = 2.5;
    size_t columns = (size_t)((area.right - area.left) / square) + 1;
    size_t rows = (size_t)((area.bottom - area.top) / square) + 1;
    Speck *specks = NEW(Speck, rows * columns);
    for (const Point *at = points; at < points + count; at++) {
        size_t column = size_min((size_t)fmax((at->x - area.left) / square, 0), columns - 1);
        size_t row = size_min((size_t)fmax((at->y - area.top) / square, 0), rows - 1);
        Speck *speck = &specks[row * columns + column];
        *speck = (Speck){*at, speck->count + 1};
    }
    buffer_add(out, "<g transform=\"scale(.1)\" fill=\"none\" stroke-width=\"33\" "
                    "stroke-linecap=\"round\">\n");
    for (int shade = 0; shade < CLOUD_SHADES; shade++)
        add_shade(out, specks, rows * columns, shade);
    buffer_add(out, "</g>\n");
    free(specks);
}

void svg_grid(Buffer *out, Box box, const Color *cells, size_t columns, size_t rows)
{
    double width = (box.right - box.left) / (double)columns;
    double height = (box.bottom - box.top) / (double)rows;
    if (columns * rows > MOST_RECTANGLES) {
        start_box(out, "<image", box);
        buffer_add(out, "\" preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" "
                        "xlink:href=\"");
        /* Several pixels to a cell, for the viewers that smooth an image whatever it asks. */
        png_add_uri(out, cells, columns, rows, (size_t)ceil(fmin(2 * width, 4)), 8);
        buffer_add(out, "\"/>\n");
        return;
    }
    buffer_add(out, "<g shape-rendering=\"crispEdges\">\n");
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++) {
            double left = box.left + (double)column * width, top = box.top + (double)row * height;
            svg_box(out, (Box){left, top, left + width, top + height},
                    (Paint){.fill = cells[row * columns + column]});
        }
    buffer_add(out, "</g>\n");
}

static double size_of(Lettering lettering)
{
    return lettering.size > 0 ? lettering.size : FONT_PLAIN;
}

static double pixels_per_em(Lettering lettering)
{
    return size_of(lettering) * (lettering.bold ? 1.1 : 1);
}

double svg_room_in_ems(Lettering lettering)
{
    return lettering.room > 0 ? lettering.room / pixels_per_em(lettering) : INFINITY;
}

double svg_text_width(Lettering lettering, const char *text)
{
    return fmin(markup_width(text_of(text)), svg_room_in_ems(lettering)) * pixels_per_em(lettering);
}

void svg_text(Buffer *out, Point at, Lettering lettering, const char *text)
{
    add_length(out, "<text x=\"", at.x);
    add_length(out, "\" y=\"", at.y + 0.35 * size_of(lettering));
    add_length(out, "\" font-size=\"", size_of(lettering));
    add_color(out, "\" fill=\"", lettering.color ? lettering.color : COLOR_INK);
    if (lettering.anchor != ANCHOR_START)
        buffer_printf(out, "\" text-anchor=\"%s",
                      lettering.anchor == ANCHOR_END ? "end" : "middle");
    if (lettering.bold)
        buffer_add(out, "\" font-weight=\"bold");
    if (lettering.angle > 0) {
        add_length(out, "\" transform=\"rotate(", -lettering.angle);
        add_length(out, " ", at.x);
        add_length(out, " ", at.y);
        buffer_add_char(out, ')');
    }
    buffer_add(out, "\">");
    if (markup_add_within(out, text_of(text), svg_room_in_ems(lettering)))
        markup_element(out, "title", text);
    buffer_add(out, "</text>\n");
}
