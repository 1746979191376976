/* A set's genes on its first two components over all genes, above the histograms of PC1
 * (Martignetti et al. 2016, Figure 6A). */
#include "view/figure.h"
#include "view/labels.h"
#include "view/projections.h"

#include <math.h>

enum { HEIGHT = 310, HISTOGRAM_HEIGHT = 90, MOST_OUTLIER_LABELS = 15, MOST_TIPS = 1000 };

static const Marker MEMBER = {SHAPE_CIRCLE, 2.8, {COLOR_VERMILION, COLOR_WHITE, 0.5}};
static const Marker OUTLIER = {SHAPE_DIAMOND, 3.4, {COLOR_BLUE, COLOR_WHITE, 0.5}};

static void draw_heading(Canvas *canvas, Analysis *analysis, const Plane *plane)
{
    size_t row = analysis_row(analysis, plane->set);
    const Findings *findings = analysis->findings;
    if (row != NOT_FOUND && findings->method == METHOD_ROMA && findings->has_p) {
        static const char *const NAMES[] = {"Overdispersion ", "; coordination ", "; shift "};
        Buffer note = {0};
        for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
            buffer_add(&note, NAMES[i]);
            findings_add_q(&note, findings, row, &findings->tests[i]);
        }
        buffer_add_char(&note, '.');
        canvas_note(canvas, buffer_string(&note));
        buffer_free(&note);
    }
    canvas_key_count(canvas, MEMBER, "Genes of the set", plane->count - plane->outliers);
    if (plane->outliers)
        canvas_key_count(canvas, OUTLIER, "Outliers, not fitted", plane->outliers);
    if (plane->all_count)
        canvas_key_count(canvas, (Marker){.paint.fill = COLOR_PALE}, "All genes", plane->all_count);
}

static void draw_members(const Plot *plot, const Plane *plane, size_t most_labels)
{
    Point *marks = NEW(Point, plane->count);
    Label *labels = NEW(Label, plane->count);
    size_t kept = 0, outliers = 0;
    for (size_t i = 0; i < plane->count; i++) {
        const Projected *gene = &plane->members[i];
        marks[i] = plot_point(plot, gene->pc1, gene->pc2);
        svg_marker(plot->svg, marks[i], gene->outlier ? OUTLIER : MEMBER,
                   i < MOST_TIPS ? gene->name : NULL);
        size_t *count = gene->outlier ? &outliers : &kept;
        if (*count < (gene->outlier ? MOST_OUTLIER_LABELS : most_labels)) {
            labels[kept + outliers] = (Label){marks[i], gene->name};
            ++*count;
        }
    }
    labels_draw(plot, labels, kept + outliers, marks, plane->count);
    free(labels);
    free(marks);
}

static const char *title_of(Buffer *out, const char *component, double share)
{
    buffer_printf(out, "Projection on %s", component);
    if (!isnan(share))
        buffer_printf(out, " (%.*f%% of the set's variance)", share < 0.1, 100 * share);
    return buffer_string(out);
}

void figure_genes(Buffer *out, Analysis *analysis, Request request)
{
    Plane plane = analysis->sources.matrix ? projections_fitted(analysis, request.set)
                                           : projections_listed(analysis, request.set);
    Buffer titles[2] = {0};
    Axis x = {0}, y = {title_of(&titles[1], "PC2", plane.l2)};
    double *pc1 = NEW(double, plane.count);
    for (size_t i = 0; i < plane.count; i++) {
        axis_include(&x, pc1[i] = plane.members[i].pc1);
        axis_include(&y, plane.members[i].pc2);
    }
    axis_include(&x, 0);
    axis_include(&y, 0);
    axis_include_all(&x, plane.all[0], plane.all_count);
    axis_include_all(&y, plane.all[1], plane.all_count);

    Canvas canvas =
        canvas_open(FIGURE_WIDTH, figure_title(request, analysis_label(analysis, plane.set)));
    draw_heading(&canvas, analysis, &plane);
    Plot plot = plot_open(&canvas, x, y, HEIGHT, 0);
    plot_cloud(&plot, plane.all[0], plane.all[1], plane.all_count);
    plot_cross(&plot, 0, 0, (Paint){.stroke = COLOR_NOTE, .width = 0.6, .dashed = true});
    draw_members(&plot, &plane, request.top);
    x.title = title_of(&titles[0], "PC1", plane.l1);
    canvas.y += 4;
    plot_histograms(&canvas, x, (Values){plane.all[0], plane.all_count}, (Values){pc1, plane.count},
                    HISTOGRAM_HEIGHT);
    canvas_finish(&canvas, out);

    free(pc1);
    buffer_free(&titles[0]);
    buffer_free(&titles[1]);
    projections_free_plane(&plane);
}
