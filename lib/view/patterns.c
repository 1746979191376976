/* All the sets by their coefficients, marked by pattern; with one measurement, a volcano plot. */
#include "view/figure.h"

#include <math.h>

/* A colour for each direction, and a shape for each kind. */
static const struct {
    const char *name;
    Shape shape;
    Color color;
} MARKS[] = {
    {"xh", SHAPE_SQUARE, COLOR_ORANGE},     {"xl", SHAPE_SQUARE, COLOR_SKY},
    {"yh", SHAPE_CIRCLE, COLOR_WINE},       {"yl", SHAPE_CIRCLE, 0x999933},
    {"q1f", SHAPE_CIRCLE, COLOR_VERMILION}, {"q1i", SHAPE_TRIANGLE, COLOR_VERMILION},
    {"q2f", SHAPE_CIRCLE, COLOR_PINK},      {"q2i", SHAPE_TRIANGLE, COLOR_PINK},
    {"q3f", SHAPE_CIRCLE, COLOR_BLUE},      {"q3i", SHAPE_TRIANGLE, COLOR_BLUE},
    {"q4f", SHAPE_CIRCLE, COLOR_GREEN},     {"q4i", SHAPE_TRIANGLE, COLOR_GREEN},
    {"b13", SHAPE_DIAMOND, COLOR_INDIGO},   {"b24", SHAPE_SQUARE, COLOR_INK},
};

enum { WIDTH = 640, HEIGHT = 440, MOST_TIPS = 1500 };

static Marker marker_of(size_t mark)
{
    return (Marker){MARKS[mark].shape, 3.2, {MARKS[mark].color, COLOR_WHITE, 0.4, 0.85}};
}

static void draw_legend(Canvas *canvas, const Results *results, bool is_plane, bool is_cut)
{
    Buffer note = {0};
    buffer_printf(&note, "%zu of %zu sets have a pattern.", results->significant_count,
                  results->count);
    if (is_plane)
        buffer_add(&note, " xh, xl, yh, yl: high or low on one axis. q1 to q4: on both, "
                          "anticlockwise from the top right; i marks an interaction. b13, b24: "
                          "split between opposite quadrants.");
    if (is_cut)
        buffer_add(&note, " Fits that did not settle do not widen the axes.");
    canvas_note(canvas, buffer_string(&note));
    buffer_free(&note);
    for (size_t mark = 0; mark < COUNT_OF(MARKS); mark++) {
        size_t count = 0;
        for (size_t row = 0; row < results->count; row++)
            count += strcmp(results->patterns[row], MARKS[mark].name) == 0;
        if (count)
            canvas_key_count(canvas, marker_of(mark), MARKS[mark].name, count);
    }
    canvas_key_count(canvas, (Marker){.paint.fill = COLOR_PALE}, "no pattern",
                     results->count - results->significant_count);
}

static void draw_sets(Canvas *canvas, const Plot *plot, const Results *results, const double *x,
                      const double *y, FigureOptions options)
{
    Point *marks = NEW(Point, results->count), *others = NEW(Point, results->count);
    size_t marked = 0, other = 0;
    for (size_t row = 0; row < results->count; row++)
        if (!results->significant[row] && !isnan(x[row]) && !isnan(y[row]))
            others[other++] = plot_point(plot, x[row], y[row]);
    svg_cloud(plot->svg, plot->box, others, other);
    plot_cross(plot, 0, 0, (Paint){.stroke = COLOR_NOTE, .width = 0.6, .dashed = true});
    for (size_t i = results->significant_count; i-- > 0;) {
        size_t row = results->order[i];
        for (size_t mark = 0; mark < COUNT_OF(MARKS); mark++)
            if (strcmp(results->patterns[row], MARKS[mark].name) == 0)
                svg_marker(plot->svg, marks[marked++] = plot_point(plot, x[row], y[row]),
                           marker_of(mark), i < MOST_TIPS ? results->labels[row] : NULL);
    }

    figure_label_top_sets(canvas, &(SetPlot){results, plot, x, y, marks, marked}, options);
    free(marks);
    free(others);
}

void figure_patterns(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const Results *results = figure_results(analysis);
    if (!results->patterns || results->kind != RESULTS_MDGSA)
        fail("%s has no patterns; give the output of logit-gsa | bh-adjust | pattern-call",
             results->table.layout.file);
    bool is_plane = analysis->pair.count > 1, is_cut = false;
    Buffer titles[2] = {0};
    for (size_t i = 0; i < 2; i++)
        if (i == TERM_X || is_plane)
            buffer_printf(&titles[i], "Log odds ratio for %s", analysis->pair.names[i]);
        else
            buffer_add(&titles[i], "\u2212log10 p");

    Axis across = {buffer_string(&titles[0])}, up = {buffer_string(&titles[1])};
    axis_include(&across, 0);
    axis_include(&up, 0);
    double *x = figure_numbers(results, "lor_", analysis->pair.names[TERM_X]);
    double *y = figure_numbers(results, is_plane ? "lor_" : "p_", analysis->pair.names[is_plane]);
    for (size_t row = 0; row < results->count; row++) {
        y[row] = is_plane ? y[row] : -log10(y[row]);
        Text status = results_cell(results, row, "status");
        if (status.length && !text_is(status, "ok")) {
            is_cut = true;
            continue;
        }
        axis_include(&across, x[row]);
        axis_include(&up, y[row]);
    }

    Canvas canvas = canvas_open(WIDTH, figure_title(options, "Sets by coefficient and pattern"));
    draw_legend(&canvas, results, is_plane, is_cut);
    Plot plot = plot_open(&canvas, across, up, HEIGHT, 0);
    draw_sets(&canvas, &plot, results, x, y, options);
    canvas_finish(&canvas, out);
    free(x);
    free(y);
    buffer_free(&titles[0]);
    buffer_free(&titles[1]);
}
