/* A set's genes over all genes, with the means and 95% ellipses of both (Montaner and Dopazo 2010,
 * Figures 1 and 2); with one measurement, their histograms. */
#include "view/figure.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { HEIGHT = 380, CORNERS = 72 };

typedef struct {
    const double *x, *y;
    size_t count;
    Color color;
    Point mean, outline[CORNERS + 1];
} PointCloud;

/* The ellipse that holds 95% of a normal distribution with the points' mean and covariance: a
 * circle of radius sqrt(-2 log 0.05), through the covariance's Cholesky factor. */
static PointCloud cloud_of(const double *x, const double *y, size_t count, Color color)
{
    PointCloud points = {
        x, y, count, color, {gsl_stats_mean(x, 1, count), gsl_stats_mean(y, 1, count)}};
    double a = gsl_stats_sd(x, 1, count), radius = sqrt(-2 * log(0.05));
    double b = a > 0 ? gsl_stats_covariance(x, 1, y, 1, count) / a : 0;
    double c = sqrt(fmax(gsl_stats_variance(y, 1, count) - b * b, 0));
    for (int i = 0; i <= CORNERS; i++) {
        double u = radius * cos(2 * M_PI * i / CORNERS), v = radius * sin(2 * M_PI * i / CORNERS);
        points.outline[i] = (Point){points.mean.x + a * u, points.mean.y + b * u + c * v};
    }
    return points;
}

static void draw_outline(const Plot *plot, const PointCloud *points)
{
    Point outline[CORNERS + 1];
    for (size_t i = 0; i <= CORNERS; i++)
        outline[i] = plot_point(plot, points->outline[i].x, points->outline[i].y);
    if (points->count > 2)
        svg_path(plot->svg, outline, CORNERS + 1, (Paint){.stroke = points->color, .width = 1.8});
    plot_cross(plot, points->mean.x, points->mean.y,
               (Paint){.stroke = points->color, .dashed = true});
}

static Plot draw_plane(Canvas *canvas, Axis x, Axis y, const PointCloud *all, const PointCloud *set)
{
    axis_include_all(&y, all->y, all->count);
    for (size_t i = 0; i < CORNERS; i++) {
        axis_include_all(&x, (double[]){all->outline[i].x, set->outline[i].x}, 2);
        axis_include_all(&y, (double[]){all->outline[i].y, set->outline[i].y}, 2);
    }
    Plot plot = plot_open(canvas, x, y, HEIGHT, 0);
    plot_cloud(&plot, all->x, all->y, all->count);
    draw_outline(&plot, all);
    draw_outline(&plot, set);
    return plot;
}

static void draw_members(const Plot *plot, Analysis *analysis, const GeneSet *set,
                         const PointCloud *points, size_t labelled)
{
    const Measurements *measurements = &analysis_ranks(analysis)->measurements;
    Point *marks = NEW(Point, set->size);
    for (size_t i = 0; i < set->size; i++)
        svg_marker(plot->svg, marks[i] = plot_point(plot, points->x[i], points->y[i]),
                   (Marker){SHAPE_CIRCLE, 2.8, {points->color, COLOR_WHITE, 0.5}},
                   set->size <= 1000 ? names_at(&measurements->genes, set->genes[i]) : NULL);
    Ranked *leading = figure_rank_members(analysis, set);
    labelled = size_min(labelled, set->size);
    Label *labels = NEW(Label, labelled);
    for (size_t i = 0; i < labelled; i++)
        labels[i] = (Label){marks[leading[i].index],
                            names_at(&measurements->genes, set->genes[leading[i].index])};
    labels_draw(plot, labels, labelled, marks, set->size);
    free(labels);
    free(leading);
    free(marks);
}

static void draw_line(Canvas *canvas, Axis x, const PointCloud *all, const PointCloud *set)
{
    Plot plot = plot_histograms(canvas, x, (Values){all->x, all->count},
                                (Values){set->x, set->count}, 0.6 * HEIGHT);
    for (const PointCloud *points = all; points; points = points == all ? set : NULL) {
        double at = axis_pixel(&plot.x, points->mean.x);
        svg_line(plot.svg, (Point){at, plot.box.top}, (Point){at, plot.box.bottom},
                 (Paint){.stroke = points->color, .dashed = true});
    }
}

static void draw_heading(Canvas *canvas, Analysis *analysis, const GeneSet *set)
{
    const Measurements *measurements = &analysis_ranks(analysis)->measurements;
    size_t row = results_find(analysis_results(analysis), set->name);
    const Results *results = analysis->results;
    Buffer note = {0};
    if (row != NOT_FOUND && results->patterns && results->significant[row] && results->test_count) {
        buffer_printf(&note, "Pattern %s: %s (%s", results->patterns[row], results->meanings[row],
                      results->test_count > 1 ? "best " : "");
        results_add_q(&note, results, row, results_best_test(results, row));
        buffer_add(&note, "). ");
    } else if (row != NOT_FOUND && results->patterns) {
        buffer_add(&note, "No significant pattern. ");
    }
    buffer_add(&note, measurements->formula.measurements == 2
                          ? "Lines cross at the means; ellipses hold 95% of a "
                            "fitted normal distribution."
                          : "Lines mark the means.");
    canvas_note(canvas, buffer_string(&note));
    buffer_free(&note);
    canvas_key_count(canvas, (Marker){.paint.fill = COLOR_VERMILION}, "Genes of the set",
                     set->size);
    canvas_key_count(canvas, (Marker){.paint = {COLOR_PALE, COLOR_BLUE}}, "All genes",
                     measurements->genes.count);
}

void figure_ellipse(Buffer *out, Analysis *analysis, FigureOptions options)
{
    static const char *const UNITS[] = {[TRANSFORM_RANK] = " (normal score)",
                                        [TRANSFORM_STANDARD] = " (standardised)",
                                        [TRANSFORM_NONE] = ""};
    const RankedGenes *input = analysis_ranks(analysis);
    const Measurements *measurements = &input->measurements;
    size_t dimensions = measurements->formula.measurements;
    const GeneSet *set = &input->sets.sets[analysis_choose_set(
        analysis, options.set, &input->sets.names, input->sets.file)];
    if (set->size == 0)
        fail("no member of '%s' is in %s; choose another set", set->name, input->universe.file);

    const double *all_x = measurements_values(measurements, 0);
    const double *all_y = measurements_values(measurements, dimensions - 1);
    double *x = NEW(double, 2 * set->size), *y = x + set->size;
    for (size_t i = 0; i < set->size; i++) {
        x[i] = all_x[set->genes[i]];
        y[i] = all_y[set->genes[i]];
    }
    PointCloud all = cloud_of(all_x, all_y, measurements->genes.count, COLOR_BLUE);
    PointCloud members = cloud_of(x, y, set->size, COLOR_VERMILION);
    Buffer titles[2] = {0};
    for (size_t i = 0; i < dimensions; i++)
        buffer_printf(&titles[i], "%s%s", measurements_name(measurements, i),
                      UNITS[measurements->transform]);
    Axis across = {buffer_string(&titles[0])}, up = {buffer_string(&titles[1])};
    axis_include_all(&across, all.x, all.count);

    Canvas canvas =
        canvas_open(FIGURE_WIDTH, figure_title(options, analysis_label(analysis, set->name)));
    draw_heading(&canvas, analysis, set);
    if (dimensions == 2) {
        Plot plot = draw_plane(&canvas, across, up, &all, &members);
        draw_members(&plot, analysis, set, &members, options.top);
    } else {
        draw_line(&canvas, across, &all, &members);
    }
    canvas_finish(&canvas, out);
    buffer_free(&titles[0]);
    buffer_free(&titles[1]);
    free(x);
}
