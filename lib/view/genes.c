/* A set's genes on its first two components over all genes, above the histograms of PC1
 * (Martignetti et al. 2016, Figure 6A). */
#include "view/figure.h"

#include <math.h>

enum { HISTOGRAM_HEIGHT = 80, MOST_OUTLIER_LABELS = 15, MOST_TIPS = 1000 };

static const Marker OUTLIER = {SHAPE_DIAMOND, 3.4, {COLOR_BLUE, COLOR_WHITE, 0.5}};

typedef struct {
    const char *set;
    const Names *names;
    const GeneRow *members; /* by falling |pc1| */
    size_t count, outliers;
    double *all[2]; /* every gene that varies; none without the matrix */
    size_t all_count;
} Projections;

static double projection_of(const GeneRow *member, size_t component)
{
    return component ? member->pc2 : member->pc1;
}

/* An eigenvector of A'A is A' times its own projections, so each component is the sum of the
 * fitted members, each times its weight and projection. */
static void find_component(const Projections *genes, const Pool *pool, const uint32_t *rows,
                           CenterRule center, size_t component, double *direction)
{
    double *factors = NEW(double, genes->count), sum = 0, weights = 0, length = 0;
    for (const GeneRow *member = genes->members; member < genes->members + genes->count; member++) {
        sum += member->outlier ? 0 : fabsf(member->weight) * projection_of(member, component);
        weights += member->outlier ? 0 : fabsf(member->weight);
    }
    for (size_t i = 0; i < genes->count; i++)
        if (!genes->members[i].outlier)
            factors[i] = fabsf(genes->members[i].weight) / weights / pool->unit *
                         (projection_of(&genes->members[i], component) -
                          (center == CENTER_STANDARD ? sum / weights : 0));
    pool_combine(pool, rows, factors, genes->count, direction);
    for (size_t j = 0; j < pool->samples.count; j++)
        length += direction[j] * direction[j];
    for (size_t j = 0; length > 0 && j < pool->samples.count; j++)
        direction[j] /= sqrt(length);
    free(factors);
}

[[noreturn]] static void fail_other_matrix(const Projections *genes, const Pool *pool)
{
    fail("%s gives '%s' another fit than the results hold; give the --matrix that pc1-score read",
         pool->file, genes->set);
}

static void project_all_genes(Projections *genes, Analysis *analysis)
{
    const double tolerance = 0.02; /* the table may have been written with few digits */
    const Pool *pool = analysis_pool(analysis);
    Model model;
    analysis_model(analysis, &model);
    uint32_t *rows = NEW(uint32_t, genes->count);
    for (size_t i = 0; i < genes->count; i++) {
        size_t row = names_find(&pool->ids, genes->names->texts[genes->members[i].gene]);
        if (row == NOT_FOUND)
            fail_other_matrix(genes, pool);
        rows[i] = (uint32_t)row;
    }
    double *direction = NEW(double, pool->samples.count), *by_row = NEW(double, pool->ids.count);
    genes->all_count = pool->size;
    for (size_t k = 0; k < 2; k++) {
        find_component(genes, pool, rows, model.rule.center, k, direction);
        pool_project(pool, direction, by_row);
        if (k == 0 && fabs(by_row[rows[0]] / genes->members[0].pc1 - 1) > tolerance)
            fail_other_matrix(genes, pool);
        genes->all[k] = NEW(double, pool->size);
        for (size_t i = 0; i < pool->size; i++)
            genes->all[k][i] = by_row[pool->members[i]];
    }
    free(rows);
    free(direction);
    free(by_row);
}

static void draw_legend(Canvas *canvas, const Projections *genes)
{
    canvas_key_count(canvas, FIGURE_MEMBER, "Genes of the set", genes->count - genes->outliers);
    if (genes->outliers)
        canvas_key_count(canvas, OUTLIER, "Outliers, not fitted", genes->outliers);
    if (genes->all_count)
        canvas_key_count(canvas, (Marker){.paint.fill = COLOR_PALE}, "All genes", genes->all_count);
}

static void draw_members(const Plot *plot, const Projections *genes, size_t most_labels)
{
    Point *marks = NEW(Point, genes->count);
    Label *labels = NEW(Label, genes->count);
    size_t kept = 0, outliers = 0;
    for (size_t i = 0; i < genes->count; i++) {
        const GeneRow *gene = &genes->members[i];
        marks[i] = plot_point(plot, gene->pc1, gene->pc2);
        svg_marker(plot->svg, marks[i], gene->outlier ? OUTLIER : FIGURE_MEMBER,
                   i < MOST_TIPS ? names_at(genes->names, gene->gene) : nullptr);
        size_t *count = gene->outlier ? &outliers : &kept;
        if (*count < (gene->outlier ? MOST_OUTLIER_LABELS : most_labels)) {
            labels[kept + outliers] = (Label){marks[i], names_at(genes->names, gene->gene)};
            ++*count;
        }
    }
    labels_draw(plot, labels, kept + outliers, marks, genes->count);
    free(labels);
    free(marks);
}

static const char *axis_title(Buffer *out, const Results *results, const char *set, int component)
{
    size_t row = results_find(results, set);
    double share =
        row == NOT_FOUND ? NAN : results_number(results, row, "L", component ? "2" : "1");
    buffer_printf(out, "PC%d", component + 1);
    if (!isnan(share))
        buffer_printf(out, " (%.*f%% of the set's variance)", share < 0.1, 100 * share);
    return buffer_string(out);
}

void figure_genes(Buffer *out, Analysis *analysis, FigureOptions options)
{
    if (!analysis->members)
        analysis_require(analysis->sources.genes,
                         "--genes FILE, as pc1-score writes it, or --matrix and --sets");
    const GeneTable *table = analysis_members(analysis);
    size_t set = analysis_choose_set(analysis, options.set, &table->sets, table->file);
    Projections genes = {names_at(&table->sets, set), &table->genes,
                         table->rows + table->starts[set],
                         table->starts[set + 1] - table->starts[set]};
    for (size_t i = 0; i < genes.count; i++)
        genes.outliers += genes.members[i].outlier;
    if (isnan(genes.members[0].pc1))
        fail("%s has no projections; run pc1-score with its first component", table->file);
    if (analysis->sources.matrix)
        project_all_genes(&genes, analysis);
    Buffer titles[2] = {};
    Axis x = {}, y = {axis_title(&titles[1], analysis->results, genes.set, 1)};
    double *pc1 = NEW(double, genes.count);
    for (size_t i = 0; i < genes.count; i++) {
        axis_include(&x, pc1[i] = genes.members[i].pc1);
        axis_include(&y, genes.members[i].pc2);
    }
    axis_include(&x, 0);
    axis_include(&y, 0);
    axis_include_all(&x, genes.all[0], genes.all_count);
    axis_include_all(&y, genes.all[1], genes.all_count);

    Canvas canvas = canvas_open(figure_width(options, FIGURE_WIDTH),
                                figure_title(options, analysis_label(analysis, genes.set)));
    draw_legend(&canvas, &genes);
    Plot plot = plot_open(&canvas, x, y, 0.6 * canvas.width, 0);
    plot_cloud(&plot, genes.all[0], genes.all[1], genes.all_count);
    plot_cross(&plot, 0, 0, (Paint){.stroke = COLOR_NOTE, .width = 0.6, .dashed = true});
    draw_members(&plot, &genes, options.top);
    x.title = axis_title(&titles[0], analysis->results, genes.set, 0);
    canvas.y += 4;
    plot_histograms(&canvas, x, (Values){genes.all[0], genes.all_count}, (Values){pc1, genes.count},
                    HISTOGRAM_HEIGHT);
    canvas_finish(&canvas, out);

    free(pc1);
    buffer_free(&titles[0]);
    buffer_free(&titles[1]);
    free(genes.all[0]);
    free(genes.all[1]);
}
