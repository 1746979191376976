/* A canvas of fixed width that grows downwards: title, notes, legend, then plots. */
#ifndef VIEW_PLOT_H
#define VIEW_PLOT_H

#include "view/svg.h"

enum { CANVAS_MARGIN = 12 };

typedef struct {
    Buffer svg;
    double width;
    double y;        /* below all that is drawn */
    double legend_x; /* where the legend's last line ends, or 0 */
    Buffer scratch;
} Canvas;

/* Without a title, one line is left for canvas_add_title(). */
Canvas canvas_open(double width, const char *title);
void canvas_add_title(const Canvas *canvas, Buffer *out, const char *title);

/* Adds the whole figure to `out`, and frees the canvas. */
void canvas_finish(Canvas *canvas, Buffer *out);

/* A paragraph in grey. */
void canvas_note(Canvas *canvas, const char *text);

/* Adds an entry to the legend. */
void canvas_key(Canvas *canvas, Marker marker, const char *text);
void canvas_key_count(Canvas *canvas, Marker marker, const char *text, size_t count);

/* Start from {title}, and include every value that is to be drawn. */
typedef struct {
    const char *title;
    bool is_log, is_filled;
    bool starts_at_zero; /* with no gap below it, as bars need */
    double low, high;
    double from, to; /* the pixels of low and high */
} Axis;

/* Values that are not finite are passed over. */
void axis_include(Axis *axis, double value);
void axis_include_all(Axis *axis, const double *values, size_t count);

/* Ends the including: leaves a gap at each end and lays the axis between two pixels. */
void axis_place(Axis *axis, double from, double to);

/* A value beyond an end is drawn at that end. */
double axis_pixel(const Axis *axis, double value);

/* Draws a placed axis with its ticks and title, in the AXIS_BELOW pixels under `y`. */
enum { AXIS_BELOW = 38 };
void axis_draw_x(Buffer *out, const Axis *axis, double y);
void axis_draw_y(Buffer *out, const Axis *axis, double x);

/* A colour scale, COLOR_BAR_HEIGHT high, and the axis placed under it for axis_draw_x(). */
enum { COLOR_BAR_HEIGHT = 10, COLOR_BAR_WIDTH = 150, COLOR_BAR_DEPTH = 10 + AXIS_BELOW };
void color_bar_draw(Buffer *out, Point corner, Color (*color_of)(double), double from);
Axis color_bar_axis(const char *title, double left, double low, double high);

typedef struct {
    Buffer *svg;
    Box box;
    Axis x, y;
} Plot;

/* The next `height` of the canvas, less `spare` pixels on the right. It draws each axis that has a
 * title. */
Plot plot_open(Canvas *canvas, Axis x, Axis y, double height, double spare);

static inline Point plot_point(const Plot *plot, double x, double y)
{
    return (Point){axis_pixel(&plot->x, x), axis_pixel(&plot->y, y)};
}

/* Two lines through a point, from edge to edge. */
void plot_cross(const Plot *plot, double x, double y, Paint paint);
void plot_cloud(const Plot *plot, const double *x, const double *y, size_t count);

/* The share of the values in each of equal bins along a placed axis. */
enum { HISTOGRAM_BINS = 40 };
typedef struct {
    double shares[HISTOGRAM_BINS], highest;
    size_t bins;
} Histogram;

Histogram histogram_of(const Axis *axis, const double *values, size_t count, size_t bins);

/* Draws it between the placed axes of the values and of the shares. */
void histogram_draw(Buffer *out, const Histogram *histogram, const Axis *values, const Axis *shares,
                    bool sideways, Paint paint);

typedef struct {
    const double *values;
    size_t count;
} Values;

/* A plot of two histograms: all genes, if there are any, in grey, and over them a set's. */
Plot plot_histograms(Canvas *canvas, Axis x, Values all, Values set, double height);

/* A name beside a point. No label overlaps another or leaves the plot. */
typedef struct {
    Point at;
    const char *text;
    const char *set; /* that the label opens in the report, or nullptr */
} Label;

/* Labels are served in order, and one that finds no place is left out. They cover as few of the
 * `marks` as they can. */
void labels_draw(const Plot *plot, const Label *labels, size_t count, const Point *marks,
                 size_t mark_count);

/* For long names, which would hide the data: numbers in the plot, and their key below it. */
void labels_draw_keyed(Canvas *canvas, const Plot *plot, const Label *labels, size_t count,
                       const Point *marks, size_t mark_count);

#endif
