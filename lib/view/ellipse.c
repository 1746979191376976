/* A set's genes over all genes, with the means and 95% ellipses of both (Montaner and Dopazo 2010,
 * Figures 1 and 2); with one measurement, their histograms. */
#include "view/figure.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_TIPS = 1000 };

typedef struct {
    SetFigure base;
    const double *x, *y; /* by gene; y is nullptr with one measurement */
    Plot plot;
} EllipseFigure;

/* The ellipse that holds 95% of a normal distribution with the points' mean and covariance: its
 * radii are sqrt(-2 log 0.05) standard deviations along the covariance's eigenvectors. */
static void draw_ellipse(Buffer *out, Box box, const Point *points, size_t count, Color color)
{
    Point mean = {};
    for (const Point *at = points; at < points + count; at++)
        mean = (Point){mean.x + at->x, mean.y + at->y};
    mean = (Point){mean.x / (double)count, mean.y / (double)count};
    Paint dashed = {.stroke = color, .dashed = true};
    svg_line(out, (Point){box.left, mean.y}, (Point){box.right, mean.y}, dashed);
    svg_line(out, (Point){mean.x, box.top}, (Point){mean.x, box.bottom}, dashed);
    if (count < 3)
        return;
    double xx = 0, yy = 0, xy = 0;
    for (const Point *at = points; at < points + count; at++) {
        xx += (at->x - mean.x) * (at->x - mean.x);
        yy += (at->y - mean.y) * (at->y - mean.y);
        xy += (at->x - mean.x) * (at->y - mean.y);
    }
    double squared = -2 * log(0.05) / (double)(count - 1);
    double middle = (xx + yy) / 2, spread = hypot((xx - yy) / 2, xy);
    svg_ellipse(
        out, mean,
        (Point){sqrt(squared * (middle + spread)), sqrt(squared * fmax(middle - spread, 0))},
        atan2(2 * xy, xx - yy) * 90 / M_PI, (Paint){.stroke = color, .width = 1.8});
}

/* Scaled to its highest bar, with a line at the mean. */
static void draw_histogram(Buffer *out, const Plot *plot, Values values, Paint paint, Color line)
{
    Histogram histogram = histogram_of(&plot->x, values.values, values.count,
                                       values.count < 40 ? HISTOGRAM_BINS / 2 : HISTOGRAM_BINS);
    Axis shares = {.starts_at_zero = true};
    axis_include(&shares, histogram.highest);
    axis_place(&shares, plot->box.bottom, plot->box.top);
    histogram_draw(out, &histogram, &plot->x, &shares, false, paint);
    double x = axis_pixel(&plot->x, gsl_stats_mean(values.values, 1, values.count));
    svg_line(out, (Point){x, plot->box.top}, (Point){x, plot->box.bottom},
             (Paint){.stroke = line, .dashed = true});
}

static void draw_members(const EllipseFigure *figure, const char *set, GeneRows members,
                         Buffer *out)
{
    Analysis *analysis = figure->base.analysis;
    const Names *names = &analysis_members(analysis)->genes;
    FigureOptions options = figure->base.options;
    size_t row = results_find(analysis->results, set), labelled = 0;
    bool has_labels = options.set || row == NOT_FOUND || analysis->results->significant[row];
    Point *points = NEW(Point, members.count);
    Label *labels = NEW(Label, members.count);
    for (size_t i = 0; i < members.count; i++) {
        const GeneRow *member = &members.rows[i];
        const char *name = names_at(names, member->gene);
        points[i] = figure->base.genes[member->gene + (member->weight < 0 ? names->count : 0)];
        if (options.set)
            svg_marker(out, points[i], FIGURE_MEMBER, i < MOST_TIPS ? name : nullptr);
    }
    for (int drivers = 1; has_labels && drivers >= 0; drivers--)
        for (size_t i = 0; i < members.count && labelled < options.top; i++)
            if (members.rows[i].is_driver == drivers)
                labels[labelled++] = (Label){points[i], names_at(names, members.rows[i].gene)};
    Plot plot = figure->plot;
    plot.svg = out;
    draw_ellipse(out, plot.box, points, members.count, COLOR_VERMILION);
    labels_draw(&plot, labels, labelled, points, members.count);
    free(points);
    free(labels);
}

static bool measure(const SetFigure *base, const char *set, double *values, Buffer *marks)
{
    const EllipseFigure *figure = (const EllipseFigure *)base;
    GeneRows members = analysis_members_of(base->analysis, set);
    if (members.count && figure->y) {
        draw_members(figure, set, members, marks);
    } else if (members.count) {
        values = NEW(double, members.count);
        for (size_t i = 0; i < members.count; i++)
            values[i] = (members.rows[i].weight < 0 ? -1 : 1) * figure->x[members.rows[i].gene];
        draw_histogram(marks, &figure->plot, (Values){values, members.count},
                       (Paint){COLOR_VERMILION, COLOR_VERMILION, .opacity = 0.3}, COLOR_VERMILION);
        free(values);
    }
    return members.count > 0;
}

static void draw_heading(EllipseFigure *figure, size_t genes)
{
    Analysis *analysis = figure->base.analysis;
    const Results *results = analysis->results;
    const char *set = figure->base.options.set;
    Canvas *canvas = &figure->base.frame;
    size_t row = set && canvas->width >= FIGURE_WIDTH ? results_find(results, set) : NOT_FOUND;
    Buffer note = {};
    if (row != NOT_FOUND && results->patterns && results->significant[row])
        buffer_printf(&note, "Pattern %s: %s. ", results->patterns[row], results->meanings[row]);
    else if (row != NOT_FOUND && results->patterns)
        buffer_add(&note, "No significant pattern. ");
    buffer_add(&note,
               figure->y
                   ? "Lines cross at the means; ellipses hold 95% of a fitted normal distribution."
                   : "Each histogram is scaled to its highest bar. Lines mark the means.");
    canvas_note(canvas, buffer_string(&note));
    buffer_free(&note);
    if (set)
        canvas_key_count(canvas, FIGURE_MEMBER, "Genes of the set",
                         analysis_members_of(analysis, set).count);
    else
        canvas_key(canvas, FIGURE_MEMBER, "Genes of the set");
    canvas_key_count(canvas, (Marker){.paint = {COLOR_PALE, COLOR_BLUE}}, "All genes", genes);
}

/* A member of negative weight is drawn negated, as it counts. The caller frees the title. */
static Axis axis_of(Analysis *analysis, const char *name, size_t variable, const double **values,
                    Buffer *title)
{
    static const char *const UNITS[] = {[TRANSFORM_RANK] = " (normal score)",
                                        [TRANSFORM_STANDARD] = " (standardised)",
                                        [TRANSFORM_NONE] = ""};
    const Measurements *measurements = &analysis_ranks(analysis)->measurements;
    for (size_t i = 0; name && i < measurements->formula.measurements; i++)
        variable = strcasecmp(measurements_name(measurements, i), name) == 0 ? i : variable;
    buffer_printf(title, "%s%s", measurements_name(measurements, variable),
                  UNITS[measurements->transform]);
    Axis axis = {buffer_string(title)};
    *values = measurements_values(measurements, variable);
    axis_include_all(&axis, *values, measurements->genes.count);
    const GeneTable *members = analysis_members(analysis);
    for (const GeneRow *row = members->rows;
         members->has_negative && row < members->rows + members->count; row++)
        if (row->weight < 0)
            axis_include(&axis, -(*values)[row->gene]);
    return axis;
}

SetFigure *figure_open_ellipse(Analysis *analysis, FigureOptions options)
{
    const Measurements *measurements = &analysis_ranks(analysis)->measurements;
    const char *const *pair = options.pair[0] ? options.pair : analysis->pair.names;
    size_t genes = measurements->genes.count;
    double width = figure_width(options, FIGURE_WIDTH);
    EllipseFigure *figure = figure_new(analysis, options, sizeof *figure, width);
    figure->base.measure = measure;
    Buffer titles[2] = {};
    Axis across = axis_of(analysis, pair[0], 0, &figure->x, &titles[0]), up = {};
    if (pair[0] ? pair[1] != nullptr : measurements->formula.measurements > 1)
        up = axis_of(analysis, pair[1], 1, &figure->y, &titles[1]);
    draw_heading(figure, genes);
    Plot *plot = &figure->plot;
    *plot = plot_open(&figure->base.frame, across, up, (figure->y ? 0.75 : 0.45) * width, 0);
    if (figure->y) {
        Point *points = figure->base.genes = arena_new(&analysis->arena, 2 * genes * sizeof(Point));
        for (size_t i = 0; i < genes; i++) {
            points[i] = plot_point(plot, figure->x[i], figure->y[i]);
            points[genes + i] = plot_point(plot, -figure->x[i], -figure->y[i]);
        }
        svg_cloud(plot->svg, plot->box, points, genes);
        draw_ellipse(plot->svg, plot->box, points, genes, COLOR_BLUE);
    } else {
        draw_histogram(plot->svg, plot, (Values){figure->x, genes}, (Paint){COLOR_PALE},
                       COLOR_BLUE);
    }
    buffer_free(&titles[0]);
    buffer_free(&titles[1]);
    return &figure->base;
}

void figure_ellipse(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const RankedGenes *ranks = analysis_ranks(analysis);
    if (!analysis->pair.count && ranks->measurements.formula.measurements > 2)
        fail_usage("%s: a figure shows one or two measurements; name them with --columns X,Y",
                   ranks->universe.file);
    analysis->needs_all_sets = true; /* it may be one that was dropped */
    const GeneTable *members = analysis_members(analysis);
    options.set = names_at(
        &members->sets, analysis_choose_set(analysis, options.set, &members->sets, members->file));
    if (analysis_members_of(analysis, options.set).count == 0)
        fail("no member of '%s' is in %s; choose another set", options.set, ranks->universe.file);
    figure_finish(figure_open_ellipse(analysis, options), out);
}
