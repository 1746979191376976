/* A set's genes over all genes, with the means and 95% ellipses of both (Montaner and Dopazo 2010,
 * Figures 1 and 2); with one measurement, their histograms. */
#include "view/extremes.h"
#include "view/figure.h"
#include "view/labels.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { HEIGHT = 380, CORNERS = 72 };

typedef struct {
    const double *x, *y;
    size_t count;
    Color color;
    Point mean, outline[CORNERS + 1];
} Swarm;

/* The ellipse that holds 95% of a normal distribution with the swarm's mean and covariance: a
 * circle of radius sqrt(-2 log 0.05), through the covariance's Cholesky factor. */
static Swarm swarm_of(const double *x, const double *y, size_t count, Color color)
{
    Swarm swarm = {x, y, count, color, {gsl_stats_mean(x, 1, count), gsl_stats_mean(y, 1, count)}};
    double a = gsl_stats_sd(x, 1, count), radius = sqrt(-2 * log(0.05));
    double b = a > 0 ? gsl_stats_covariance(x, 1, y, 1, count) / a : 0;
    double c = sqrt(fmax(gsl_stats_variance(y, 1, count) - b * b, 0));
    for (int i = 0; i <= CORNERS; i++) {
        double u = radius * cos(2 * M_PI * i / CORNERS), v = radius * sin(2 * M_PI * i / CORNERS);
        swarm.outline[i] = (Point){swarm.mean.x + a * u, swarm.mean.y + b * u + c * v};
    }
    return swarm;
}

static void draw_outline(const Plot *plot, const Swarm *swarm)
{
    Point outline[CORNERS + 1];
    for (size_t i = 0; i <= CORNERS; i++)
        outline[i] = plot_point(plot, swarm->outline[i].x, swarm->outline[i].y);
    if (swarm->count > 2)
        svg_path(plot->svg, outline, CORNERS + 1, (Paint){.stroke = swarm->color, .width = 1.8});
    plot_cross(plot, swarm->mean.x, swarm->mean.y, (Paint){.stroke = swarm->color, .dashed = true});
}

static Plot draw_plane(Canvas *canvas, Axis x, Axis y, const Swarm *all, const Swarm *set)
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
                         const Swarm *swarm, size_t labelled)
{
    const Measurements *measurements = &analysis_mdgsa(analysis)->measurements;
    Point *marks = NEW(Point, set->size);
    for (size_t i = 0; i < set->size; i++)
        svg_marker(plot->svg, marks[i] = plot_point(plot, swarm->x[i], swarm->y[i]),
                   (Marker){SHAPE_CIRCLE, 2.8, {swarm->color, COLOR_WHITE, 0.5}},
                   set->size <= 1000 ? names_at(&measurements->genes, set->genes[i]) : NULL);
    Ranked *leading = extremes_of(analysis, set);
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

static void draw_line(Canvas *canvas, Axis x, const Swarm *all, const Swarm *set)
{
    Plot plot = plot_histograms(canvas, x, (Values){all->x, all->count},
                                (Values){set->x, set->count}, 0.6 * HEIGHT);
    for (const Swarm *swarm = all; swarm; swarm = swarm == all ? set : NULL) {
        double at = axis_pixel(&plot.x, swarm->mean.x);
        svg_line(plot.svg, (Point){at, plot.box.top}, (Point){at, plot.box.bottom},
                 (Paint){.stroke = swarm->color, .dashed = true});
    }
}

static void draw_heading(Canvas *canvas, Analysis *analysis, const GeneSet *set)
{
    const Measurements *measurements = &analysis_mdgsa(analysis)->measurements;
    size_t row = analysis_row(analysis, set->name);
    const Findings *findings = analysis->findings;
    Buffer note = {0};
    if (row != NOT_FOUND && findings->patterns && findings->significant[row]) {
        buffer_printf(&note, "Pattern %s: ", findings->patterns[row]);
        findings_add_meaning(&note, findings, findings->patterns[row]);
        buffer_add(&note, findings->test_count > 1 ? " (best " : " (");
        findings_add_q(&note, findings, row, findings_main_test(findings, row));
        buffer_add(&note, "). ");
    } else if (row != NOT_FOUND && findings->patterns) {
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

void figure_ellipse(Buffer *out, Analysis *analysis, Request request)
{
    static const char *const UNITS[] = {[TRANSFORM_RANK] = " (normal score)",
                                        [TRANSFORM_STANDARD] = " (standardised)",
                                        [TRANSFORM_NONE] = ""};
    const MdgsaInput *input = analysis_mdgsa(analysis);
    const Measurements *measurements = &input->measurements;
    size_t dimensions = measurements->formula.measurements;
    const GeneSet *set = analysis_choose_members(analysis, request.set, &input->sets);
    if (set->size == 0)
        fail("no member of '%s' is in %s; choose another set", set->name, input->universe.file);

    const double *all_x = measurements_values(measurements, 0);
    const double *all_y = measurements_values(measurements, dimensions - 1);
    double *x = NEW(double, 2 * set->size), *y = x + set->size;
    for (size_t i = 0; i < set->size; i++) {
        x[i] = all_x[set->genes[i]];
        y[i] = all_y[set->genes[i]];
    }
    Swarm all = swarm_of(all_x, all_y, measurements->genes.count, COLOR_BLUE);
    Swarm members = swarm_of(x, y, set->size, COLOR_VERMILION);
    Buffer titles[2] = {0};
    for (size_t i = 0; i < dimensions; i++)
        buffer_printf(&titles[i], "%s%s", measurements_name(measurements, i),
                      UNITS[measurements->transform]);
    Axis across = {buffer_string(&titles[0])}, up = {buffer_string(&titles[1])};
    axis_include_all(&across, all.x, all.count);

    Canvas canvas =
        canvas_open(FIGURE_WIDTH, figure_title(request, analysis_label(analysis, set->name)));
    draw_heading(&canvas, analysis, set);
    if (dimensions == 2) {
        Plot plot = draw_plane(&canvas, across, up, &all, &members);
        draw_members(&plot, analysis, set, &members, request.top);
    } else {
        draw_line(&canvas, across, &all, &members);
    }
    canvas_finish(&canvas, out);
    buffer_free(&titles[0]);
    buffer_free(&titles[1]);
    free(x);
}
