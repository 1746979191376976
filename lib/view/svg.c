#include "view/svg.h"

#include "view/markup.h"

#include <math.h>
#include <zlib.h>

enum { MOST_RECTANGLES = 2500, CLOUD_SHADES = 5 };

Color color_of_group(size_t group)
{
    static const Color GROUPS[COLOR_GROUPS] = {
        COLOR_BLUE,   COLOR_VERMILION, COLOR_GREEN, COLOR_PINK, COLOR_ORANGE, COLOR_SKY,
        COLOR_INDIGO, 0x999933,        COLOR_WINE,  0xDDCC77,   0x117733,     COLOR_INK};
    return GROUPS[group % COLOR_GROUPS];
}

static Color interpolate(const Color *stops, size_t count, double fraction)
{
    if (isnan(fraction))
        return COLOR_GREY;
    double place = fmin(fmax(fraction, 0), 1) * (double)(count - 1);
    size_t below = size_min((size_t)place, count - 2);
    Color mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = stops[below] >> shift & 0xFF, to = stops[below + 1] >> shift & 0xFF;
        mixed |= (Color)lrint(from + (to - from) * (place - (double)below)) << shift;
    }
    return mixed;
}

Color color_diverging(double value)
{
    /* After ColorBrewer's RdBu. */
    static const Color STOPS[] = {0x2166AC, 0x67A9CF, 0xF7F7F7, 0xEF8A62, 0xB2182B};
    return interpolate(STOPS, COUNT_OF(STOPS), (value + 1) / 2);
}

Color color_sequential(double value)
{
    /* After viridis. */
    static const Color STOPS[] = {0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725};
    return interpolate(STOPS, COUNT_OF(STOPS), value);
}

static void add_length(Buffer *out, const char *before, double pixels)
{
    buffer_add(out, before);
    if (pixels >= SVG_FIRST_HOLE)
        buffer_printf(out, "\001%.0f;", pixels - SVG_FIRST_HOLE);
    else
        buffer_add_number(out, rint(pixels * 100) / 100, 8);
}

static void add_color(Buffer *out, const char *before, Color color)
{
    buffer_add(out, before);
    if (color >= SVG_FIRST_HOLE) {
        buffer_printf(out, "\002%u;", color - SVG_FIRST_HOLE);
        return;
    }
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
    end_shape(out, "path", paint, nullptr);
}

void svg_line(Buffer *out, Point from, Point to, Paint paint)
{
    svg_path(out, (Point[]){from, to}, 2, paint);
}

void svg_ellipse(Buffer *out, Point center, Point radii, double angle, Paint paint)
{
    add_length(out, "<ellipse rx=\"", radii.x);
    add_length(out, "\" ry=\"", radii.y);
    add_length(out, "\" transform=\"translate(", center.x);
    add_length(out, " ", center.y);
    add_length(out, ") rotate(", angle);
    buffer_add_char(out, ')');
    end_shape(out, "ellipse", paint, nullptr);
}

void svg_open_link(Buffer *out, const char *set)
{
    buffer_add(out, "<a href=\"#set=");
    markup_add_uri(out, set);
    buffer_add(out, "\">");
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
    end_shape(out, "rect", paint, nullptr);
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

/* A square of a density plot: its count, and one of its points to draw. */
typedef struct {
    Point at;
    size_t count;
} DensityBin;

/* Bins of 1, 2 to 3, 4 to 7... points, as strokes of no length, in tenths of a pixel. */
static void add_shade(Buffer *out, const DensityBin *bins, size_t count, int shade)
{
    add_color(out, "<path stroke=\"", 0xCCCCCC - 0x171717 * (Color)shade);
    buffer_add(out, "\" d=\"M0 0");
    Point pen = {};
    for (const DensityBin *bin = bins; bin < bins + count; bin++) {
        size_t halved = bin->count >> shade;
        if (halved == 1 || (halved > 1 && shade == CLOUD_SHADES - 1)) {
            Point at = {rint(10 * bin->at.x), rint(10 * bin->at.y)};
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
    DensityBin *bins = NEW(DensityBin, rows * columns);
    for (const Point *at = points; at < points + count; at++) {
        size_t column = size_min((size_t)fmax((at->x - area.left) / square, 0), columns - 1);
        size_t row = size_min((size_t)fmax((at->y - area.top) / square, 0), rows - 1);
        DensityBin *bin = &bins[row * columns + column];
        *bin = (DensityBin){*at, bin->count + 1};
    }
    buffer_add(out, "<g transform=\"scale(.1)\" fill=\"none\" stroke-width=\"33\" "
                    "stroke-linecap=\"round\">\n");
    for (int shade = 0; shade < CLOUD_SHADES; shade++)
        add_shade(out, bins, rows * columns, shade);
    buffer_add(out, "</g>\n");
    free(bins);
}

/* Empties `data`. */
static void add_chunk(Buffer *png, const char *type, Buffer *data)
{
    markup_add_big_endian(png, data->length, 4);
    size_t start = png->length;
    buffer_add(png, type);
    buffer_add_text(png, buffer_text(data));
    markup_add_big_endian(png, crc32_z(0, (Bytef *)png->bytes + start, png->length - start), 4);
    data->length = 0;
}

/* A line that repeats the one above is all zeros under PNG's filter "Up". */
static void add_lines(Buffer *out, const Color *cells, size_t columns, size_t wide, size_t high)
{
    enum { FILTER_NONE = 0, FILTER_UP = 2 };
    buffer_add_char(out, FILTER_NONE);
    for (size_t x = 0; x < columns * wide; x++)
        markup_add_big_endian(out, cells[x / wide], 3);
    for (size_t line = 1, bytes = 3 * columns * wide; line < high; line++) {
        buffer_add_char(out, FILTER_UP);
        memset(buffer_reserve(out, bytes), 0, bytes);
        out->length += bytes;
    }
}

/* Adds a data: URI of the cells, given row by row, each `wide` by `high` pixels. */
static void png_add_uri(Buffer *out, const Color *cells, size_t columns, size_t rows, size_t wide,
                        size_t high)
{
    Buffer png = {}, data = {}, lines = {};
    buffer_add(&png, "\x89PNG\r\n\x1A\n");
    markup_add_big_endian(&data, columns * wide, 4);
    markup_add_big_endian(&data, rows * high, 4);
    buffer_add_text(&data, (Text){"\x08\x02\0\0\0", 5}); /* 8 bits, RGB, not interlaced */
    add_chunk(&png, "IHDR", &data);

    for (size_t row = 0; row < rows; row++)
        add_lines(&lines, cells + row * columns, columns, wide, high);
    markup_add_deflated(&data, buffer_text(&lines));
    add_chunk(&png, "IDAT", &data);
    add_chunk(&png, "IEND", &data);

    buffer_add(out, "data:image/png;base64,");
    markup_add_base64(out, buffer_text(&png));
    buffer_free(&png);
    buffer_free(&data);
    buffer_free(&lines);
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

static double size_of(TextStyle style)
{
    return style.size > 0 ? style.size : FONT_PLAIN;
}

static double pixels_per_em(TextStyle style)
{
    return size_of(style) * (style.bold ? 1.1 : 1);
}

double svg_room_in_ems(TextStyle style)
{
    return style.room > 0 ? style.room / pixels_per_em(style) : INFINITY;
}

double svg_text_width(TextStyle style, const char *text)
{
    return fmin(markup_width(text_of(text)), svg_room_in_ems(style)) * pixels_per_em(style);
}

void svg_text(Buffer *out, Point at, TextStyle style, const char *text)
{
    add_length(out, "<text x=\"", at.x);
    add_length(out, "\" y=\"", at.y + 0.35 * size_of(style));
    add_length(out, "\" font-size=\"", size_of(style));
    add_color(out, "\" fill=\"", style.color ? style.color : COLOR_INK);
    if (style.anchor != ANCHOR_START)
        buffer_printf(out, "\" text-anchor=\"%s", style.anchor == ANCHOR_END ? "end" : "middle");
    if (style.bold)
        buffer_add(out, "\" font-weight=\"bold");
    if (style.angle > 0) {
        add_length(out, "\" transform=\"rotate(", -style.angle);
        add_length(out, " ", at.x);
        add_length(out, " ", at.y);
        buffer_add_char(out, ')');
    }
    buffer_add(out, "\">");
    if (markup_add_within(out, text_of(text), svg_room_in_ems(style)))
        markup_element(out, "title", text);
    buffer_add(out, "</text>\n");
}
