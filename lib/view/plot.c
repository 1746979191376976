#include "view/plot.h"

#include "base/number.h"
#include "view/markup.h"

#include <math.h>

enum { TICK = 4, MOST_TICKS = 32, AXIS_BESIDE = 66 };

static const Paint AXIS_LINE = {.stroke = COLOR_INK};

enum { MOST_LINES = 6, KEY_WIDTH = 17, KEY_GAP = 14, LEGEND_LINE = 17 };

static void add_paragraph(Canvas *canvas, TextStyle style, const char *text)
{
    style.room = canvas->width - 2 * CANVAS_MARGIN;
    Text rest = text_of(text);
    for (size_t count = 1; rest.length; count++) {
        double ems = count < MOST_LINES ? svg_room_in_ems(style) : INFINITY;
        char *line = text_copy(markup_take_line(&rest, ems));
        svg_text(&canvas->svg, (Point){CANVAS_MARGIN, canvas->y + 0.7 * style.size}, style, line);
        canvas->y += 1.4 * style.size;
        free(line);
    }
}

Canvas canvas_open(double width, const char *title)
{
    Canvas canvas = {.width = ceil(width), .y = 8};
    if (title)
        markup_element(&canvas.svg, "title", title);
    buffer_add(&canvas.svg, "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    if (title)
        add_paragraph(&canvas, (TextStyle){FONT_TITLE, .bold = true}, title);
    else
        canvas.y += 1.4 * FONT_AXIS;
    return canvas;
}

void canvas_add_title(const Canvas *canvas, Buffer *out, const char *title)
{
    svg_text(out, (Point){CANVAS_MARGIN, 16},
             (TextStyle){FONT_AXIS, .bold = true, .room = canvas->width - 2 * CANVAS_MARGIN},
             title);
}

void canvas_finish(Canvas *canvas, Buffer *out)
{
    int width = (int)canvas->width, height = (int)canvas->y + CANVAS_MARGIN;
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" "
                  "xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"0 0 %d %d\" text-rendering=\"geometricPrecision\" "
                  "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\n",
                  width, height, width, height);
    buffer_add_text(out, buffer_text(&canvas->svg));
    buffer_add(out, "</svg>\n");
    buffer_free(&canvas->svg);
    buffer_free(&canvas->scratch);
}

void canvas_note(Canvas *canvas, const char *text)
{
    add_paragraph(canvas, (TextStyle){FONT_PLAIN, .color = COLOR_NOTE}, text);
}

void canvas_key(Canvas *canvas, Marker marker, const char *text)
{
    TextStyle style = {.room = canvas->width - 2 * CANVAS_MARGIN - KEY_WIDTH};
    double width = KEY_WIDTH + svg_text_width(style, text);
    if (canvas->legend_x == 0 || canvas->legend_x + width > canvas->width - CANVAS_MARGIN) {
        canvas->y += canvas->legend_x == 0 ? LEGEND_LINE + 4 : LEGEND_LINE;
        canvas->legend_x = CANVAS_MARGIN;
    }
    double y = canvas->y - LEGEND_LINE / 2.0;
    marker.radius = marker.shape == SHAPE_LINE ? 6.5 : marker.shape == SHAPE_SQUARE ? 5 : 4;
    svg_marker(&canvas->svg, (Point){canvas->legend_x + 6, y}, marker, nullptr);
    svg_text(&canvas->svg, (Point){canvas->legend_x + KEY_WIDTH, y}, style, text);
    canvas->legend_x += width + KEY_GAP;
}

void canvas_key_count(Canvas *canvas, Marker marker, const char *text, size_t count)
{
    canvas->scratch.length = 0;
    buffer_printf(&canvas->scratch, "%s (%zu)", text, count);
    canvas_key(canvas, marker, buffer_string(&canvas->scratch));
}

void axis_include(Axis *axis, double value)
{
    if (axis->is_log)
        value = log10(value);
    if (!isfinite(value))
        return;
    axis->low = axis->is_filled ? fmin(axis->low, value) : value;
    axis->high = axis->is_filled ? fmax(axis->high, value) : value;
    axis->is_filled = true;
}

void axis_include_all(Axis *axis, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        axis_include(axis, values[i]);
}

void axis_place(Axis *axis, double from, double to)
{
    if (axis->starts_at_zero)
        axis_include(axis, 0);
    axis->low = fmin(fmax(axis->low, -1e300), 1e300);
    axis->high = fmin(fmax(axis->high, -1e300), 1e300);
    double gap = 0.04 * (axis->high - axis->low), size = fabs(axis->high);
    if (axis->is_log)
        gap = fmax(gap, 0.02);
    else if (gap <= 1e-7 * size + 1e-300)
        gap = size > 1e-290 ? size / 4 : 1;
    if (!axis->starts_at_zero || axis->low < 0)
        axis->low -= gap;
    axis->high += gap;
    axis->from = from;
    axis->to = to;
}

static double fraction_along(const Axis *axis, double value)
{
    double fraction =
        ((axis->is_log ? log10(value) : value) - axis->low) / (axis->high - axis->low);
    return fmin(fmax(fraction, 0), 1);
}

double axis_pixel(const Axis *axis, double value)
{
    return axis->from + fraction_along(axis, value) * (axis->to - axis->from);
}

typedef struct {
    struct {
        double pixel;
        char label[NUMBER_BYTES + 3];
    } at[MOST_TICKS];
    size_t count;
    double widest;
} Ticks;

static void add_tick(Ticks *ticks, const Axis *axis, double value)
{
    static const char MINUS[] = "\u2212";
    if (ticks->count == MOST_TICKS || !isfinite(value))
        return;
    char *label = ticks->at[ticks->count].label;
    *number_format(value < 0 ? stpcpy(label, MINUS) : label, fabs(value), 7) = '\0';
    ticks->at[ticks->count++].pixel = axis_pixel(axis, value);
    ticks->widest = fmax(ticks->widest, svg_text_width((TextStyle){}, label));
}

/* At 1, 2 or 5 times a power of ten, and at least `apart` pixels apart. */
static Ticks ticks_of(const Axis *axis, double apart)
{
    static const double ROUND[] = {1, 2, 5, 10};
    Ticks ticks = {};
    double share = apart / fabs(axis->to - axis->from), low = axis->low, high = axis->high;
    if (axis->is_log && (high - low > 0.8 || fabs(high) > 300)) {
        double decades = (high - low) * share;
        for (int power = (int)floor(low); power <= high; power += (int)ceil(decades))
            for (size_t i = 0; i < (decades < 0.3 ? 3 : 1); i++)
                if (power + log10(ROUND[i]) >= low && power + log10(ROUND[i]) <= high)
                    add_tick(&ticks, axis, ROUND[i] * pow(10, power));
        return ticks;
    }
    double least = (high - low) * share;
    if (axis->is_log) { /* evenly in value, as far apart as the top end needs */
        least = pow(10, high) - pow(10, high - least);
        low = pow(10, low);
        high = pow(10, high);
    }
    double unit = pow(10, floor(log10(least))), step = unit;
    for (size_t i = 1; i < COUNT_OF(ROUND) && step < least; i++)
        step = ROUND[i] * unit;
    for (long i = lrint(ceil(low / step)); (double)i * step <= high && ticks.count < MOST_TICKS;
         i++)
        add_tick(&ticks, axis, (double)i * step);
    return ticks;
}

void axis_draw_x(Buffer *out, const Axis *axis, double y)
{
    double length = axis->to - axis->from, apart = fmin(40, length / 5);
    Ticks ticks = ticks_of(axis, apart);
    if (ticks.widest + 6 > apart)
        ticks = ticks_of(axis, ticks.widest + 6);
    svg_line(out, (Point){axis->from, y}, (Point){axis->to, y}, AXIS_LINE);
    for (size_t i = 0; i < ticks.count; i++) {
        double x = ticks.at[i].pixel;
        svg_line(out, (Point){x, y}, (Point){x, y + TICK}, AXIS_LINE);
        svg_text(out, (Point){x, y + 13}, (TextStyle){.anchor = ANCHOR_MIDDLE}, ticks.at[i].label);
    }
    svg_text(out, (Point){axis->from + length / 2, y + 31},
             (TextStyle){FONT_AXIS, ANCHOR_MIDDLE, .room = length}, axis->title);
}

void axis_draw_y(Buffer *out, const Axis *axis, double x)
{
    double length = axis->from - axis->to;
    Ticks ticks = ticks_of(axis, fmin(30, length / 4));
    svg_line(out, (Point){x, axis->from}, (Point){x, axis->to}, AXIS_LINE);
    for (size_t i = 0; i < ticks.count; i++) {
        double y = ticks.at[i].pixel;
        svg_line(out, (Point){x - TICK, y}, (Point){x, y}, AXIS_LINE);
        svg_text(out, (Point){x - TICK - 3, y}, (TextStyle){.anchor = ANCHOR_END},
                 ticks.at[i].label);
    }
    svg_text(out, (Point){CANVAS_MARGIN + 6, axis->to + length / 2},
             (TextStyle){FONT_AXIS, ANCHOR_MIDDLE, .angle = 90, .room = length}, axis->title);
}

void color_bar_draw(Buffer *out, Point corner, Color (*color_of)(double), double from)
{
    enum { STEPS = 30 };
    Color cells[STEPS];
    for (size_t i = 0; i < STEPS; i++)
        cells[i] = color_of(from + (1 - from) * ((double)i + 0.5) / STEPS);
    Box bar = {corner.x, corner.y, corner.x + COLOR_BAR_WIDTH, corner.y + COLOR_BAR_HEIGHT};
    svg_grid(out, bar, cells, STEPS, 1);
}

Axis color_bar_axis(const char *title, double left, double low, double high)
{
    Axis axis = {title};
    axis_include_all(&axis, (double[]){low, high}, 2);
    axis_place(&axis, left, left + COLOR_BAR_WIDTH);
    if (axis.high - axis.low < 2 * (high - low)) { /* unless it had to be widened */
        axis.low = low;
        axis.high = high;
    }
    return axis;
}

Plot plot_open(Canvas *canvas, Axis x, Axis y, double height, double spare)
{
    Box box = {.top = canvas->y + 12, .right = canvas->width - 2 * CANVAS_MARGIN - spare};
    box.bottom = box.top + height;
    axis_place(&y, box.bottom, box.top);
    box.left = fmax(AXIS_BESIDE, ticks_of(&y, 30).widest + 36);
    axis_place(&x, box.left, box.right);
    if (x.title)
        axis_draw_x(&canvas->svg, &x, box.bottom);
    if (y.title)
        axis_draw_y(&canvas->svg, &y, box.left);
    canvas->y = box.bottom + (x.title ? AXIS_BELOW : 0);
    return (Plot){&canvas->svg, box, x, y};
}

void plot_cross(const Plot *plot, double x, double y, Paint paint)
{
    Point at = plot_point(plot, x, y);
    svg_line(plot->svg, (Point){plot->box.left, at.y}, (Point){plot->box.right, at.y}, paint);
    svg_line(plot->svg, (Point){at.x, plot->box.top}, (Point){at.x, plot->box.bottom}, paint);
}

void plot_cloud(const Plot *plot, const double *x, const double *y, size_t count)
{
    Point *points = NEW(Point, count);
    for (size_t i = 0; i < count; i++)
        points[i] = plot_point(plot, x[i], y[i]);
    svg_cloud(plot->svg, plot->box, points, count);
    free(points);
}

Histogram histogram_of(const Axis *axis, const double *values, size_t count, size_t bins)
{
    Histogram histogram = {.bins = size_min(bins, HISTOGRAM_BINS)};
    for (size_t i = 0; i < count; i++) {
        size_t bin = (size_t)(fraction_along(axis, values[i]) * (double)histogram.bins);
        double *share = &histogram.shares[size_min(bin, histogram.bins - 1)];
        *share += 1 / (double)count;
        histogram.highest = fmax(histogram.highest, *share);
    }
    return histogram;
}

void histogram_draw(Buffer *out, const Histogram *histogram, const Axis *values, const Axis *shares,
                    bool sideways, Paint paint)
{
    Point outline[2 * HISTOGRAM_BINS + 2];
    size_t count = 2 * histogram->bins + 2;
    for (size_t i = 0; i < count; i++) {
        size_t edge = i / 2;
        double share = i == 0 || i == count - 1 ? 0 : histogram->shares[(i - 1) / 2];
        double along =
            values->from + (values->to - values->from) * (double)edge / (double)histogram->bins;
        double across = axis_pixel(shares, share);
        outline[i] = sideways ? (Point){across, along} : (Point){along, across};
    }
    svg_path(out, outline, count, paint);
}

Plot plot_histograms(Canvas *canvas, Axis x, Values all, Values set, double height)
{
    Axis bins = x, y = {"Share", .starts_at_zero = true};
    axis_place(&bins, 0, 1);
    size_t count = set.count < 40 ? HISTOGRAM_BINS / 2 : HISTOGRAM_BINS;
    Histogram behind = histogram_of(&bins, all.values, all.count, count);
    Histogram front = histogram_of(&bins, set.values, set.count, count);
    axis_include(&y, fmax(behind.highest, front.highest));
    Plot plot = plot_open(canvas, x, y, height, 0);
    if (all.count)
        histogram_draw(plot.svg, &behind, &plot.x, &plot.y, false, (Paint){COLOR_PALE});
    histogram_draw(plot.svg, &front, &plot.x, &plot.y, false,
                   (Paint){COLOR_VERMILION, COLOR_VERMILION, .opacity = 0.3});
    return plot;
}
