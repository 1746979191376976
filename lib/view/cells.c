/* One set's level or activity on the cells, placed by the sheet's coordinates. Its values are the
 * dots' colours. */
#include "stats/order.h"
#include "view/figure.h"

#include <math.h>

enum { MOST_DOTS = 6000, FINEST_GRID = 200, COLOR_STEPS = 32, MOST_NAMED_GROUPS = 30 };

constexpr double CLIPPED_SHARE = 0.02; /* of the dots, at each end of the colour scale */

typedef struct {
    SetFigure base;
    size_t *dot_of; /* by cell; NOT_FOUND if it has no coordinates */
    Point *dots;
    double radius;
    Point bar;
    Text names; /* of the groups, to go over the dots */
} CellsFigure;

static bool find_coordinates(Analysis *analysis, size_t columns[2])
{
    static const char *const NAMES[][2] = {
        {"UMAP_1", "UMAP_2"},   {"UMAP1", "UMAP2"},   {"UMAP-1", "UMAP-2"},
        {"X_umap1", "X_umap2"}, {"umap_x", "umap_y"}, {"tSNE_1", "tSNE_2"},
        {"tSNE1", "tSNE2"},     {"TSNE-1", "TSNE-2"}, {"x", "y"}};
    const SampleSheet *sheet = analysis_sheet(analysis);
    if (sheet && analysis->sources.coordinates) {
        Columns given =
            table_columns(&sheet->table, analysis->sources.coordinates, "--coordinates");
        if (given.count != 2)
            fail_usage("--coordinates takes two columns, as in UMAP_1,UMAP_2");
        memcpy(columns, given.columns, 2 * sizeof *columns);
        free(given.columns);
        return true;
    }
    for (size_t i = 0; sheet && i < COUNT_OF(NAMES); i++) {
        bool is_found = true;
        for (size_t k = 0; k < 2; k++) {
            columns[k] = layout_find(&sheet->table.layout, text_of(NAMES[i][k]));
            is_found &= columns[k] != NOT_FOUND && samples_are_numbers(sheet, columns[k]);
        }
        if (is_found)
            return true;
    }
    return false;
}

bool figure_has_cells(Analysis *analysis)
{
    size_t columns[2];
    return analysis_has_scores(analysis) && find_coordinates(analysis, columns);
}

/* Gives the cells of each square of a grid one dot, or each its own without a grid. */
static size_t bin_cells(size_t *dot_of, const Point *cells, size_t count, Box box, size_t grid)
{
    size_t *squares = NEW(size_t, (grid + 1) * (grid + 1)), dots = 0;
    for (size_t j = 0; j < count; j++) {
        dot_of[j] = NOT_FOUND;
        if (isnan(cells[j].x))
            continue;
        size_t column = (size_t)((cells[j].x - box.left) / (box.right - box.left) * (double)grid);
        size_t row = (size_t)((cells[j].y - box.top) / (box.bottom - box.top) * (double)grid);
        size_t *square = &squares[row * (grid + 1) + column];
        if (*square == 0 || grid == 0)
            *square = ++dots;
        dot_of[j] = *square - 1;
    }
    free(squares);
    return dots;
}

/* Returns whether cells share dots. */
static bool place_dots(CellsFigure *figure, const Point *cells, size_t count, Box box, size_t most)
{
    Arena *arena = &figure->base.analysis->arena;
    figure->dot_of = arena_new(arena, count * sizeof(size_t));
    size_t grid = 0, dots = 0;
    while ((dots = bin_cells(figure->dot_of, cells, count, box, grid)) > most)
        grid = grid ? grid * 9 / 10 : FINEST_GRID;
    figure->dots = memset(arena_new(arena, (dots + 1) * sizeof(Point)), 0, dots * sizeof(Point));
    double *sizes = NEW(double, dots);
    for (size_t j = 0; j < count; j++) {
        if (figure->dot_of[j] == NOT_FOUND)
            continue;
        Point *dot = &figure->dots[figure->dot_of[j]];
        double size = ++sizes[figure->dot_of[j]];
        *dot =
            (Point){dot->x + (cells[j].x - dot->x) / size, dot->y + (cells[j].y - dot->y) / size};
    }
    free(sizes);
    figure->base.value_count = dots;
    figure->radius = fmax(dots > 1500  ? 1.8
                          : dots > 200 ? 2.5
                                       : 4,
                          grid ? 0.7 * (box.right - box.left) / (double)grid : 0);
    return grid > 0;
}

static bool measure(const SetFigure *base, const char *set, double *values, Buffer *marks)
{
    const CellsFigure *figure = (const CellsFigure *)base;
    const Matrix *scores = analysis_scores(base->analysis);
    size_t found = names_find(&scores->ids, text_of(set)), dots = base->value_count, count = 0;
    if (found == NOT_FOUND)
        return false;
    const double *row = matrix_expand(scores, found);
    double *sizes = NEW(double, dots);
    memset(values, 0, dots * sizeof *values);
    for (size_t j = 0; j < scores->columns; j++)
        if (figure->dot_of[j] != NOT_FOUND && !isnan(row[j])) {
            values[figure->dot_of[j]] += row[j];
            sizes[figure->dot_of[j]]++;
        }
    Ranked *ranked = NEW(Ranked, 2 * dots + 1);
    for (size_t i = 0; i < dots; i++)
        if (!isnan(values[i] /= sizes[i]))
            ranked[count++].value = values[i];
    order_sort(ranked, ranked + count, count);
    size_t clipped = (size_t)(CLIPPED_SHARE * (double)count), last = count ? count - 1 : 0;
    if (ranked[clipped].value == ranked[last - clipped].value) /* the few others are the signal */
        clipped = 0;
    Axis scale = color_bar_axis(analysis_score_name(base->analysis), figure->bar.x,
                                ranked[clipped].value, ranked[last - clipped].value);
    axis_draw_x(marks, &scale, figure->bar.y + COLOR_BAR_HEIGHT);
    for (size_t i = 0; i < dots; i++) {
        double share = (axis_pixel(&scale, values[i]) - scale.from) / COLOR_BAR_WIDTH;
        values[i] =
            isnan(values[i]) ? NAN : rint(share * (COLOR_STEPS - 1)) * 254 / (COLOR_STEPS - 1);
    }
    free(ranked);
    free(sizes);
    return true;
}

static void draw(const SetFigure *base, const double *values, Buffer *out)
{
    const CellsFigure *figure = (const CellsFigure *)base;
    for (size_t i = 0; i < base->value_count; i++)
        svg_marker(out, figure->dots[i],
                   (Marker){SHAPE_CIRCLE, figure->radius, {figure_value_color(values[i])}},
                   nullptr);
    buffer_add_text(out, figure->names);
}

/* Each at the median of its cells. */
static void name_groups(CellsFigure *figure, Plot plot, const SampleColumn *by, const Point *cells,
                        size_t count)
{
    Label labels[MOST_NAMED_GROUPS];
    double *x = NEW(double, count), *y = NEW(double, count);
    size_t named = 0;
    for (size_t group = 0; group < by->groups.names.count; group++) {
        size_t size = 0;
        for (size_t j = 0; j < count; j++)
            if (by->groups.of[j] == group && !isnan(cells[j].x)) {
                x[size] = cells[j].x;
                y[size++] = cells[j].y;
            }
        if (size)
            labels[named++] = (Label){{order_median(x, size), order_median(y, size)},
                                      names_at(&by->groups.names, group)};
    }
    Buffer names = {};
    plot.svg = &names;
    labels_draw(&plot, labels, named, nullptr, 0);
    figure->names =
        (Text){text_keep(buffer_text(&names), &figure->base.analysis->arena), names.length};
    buffer_free(&names);
    free(x);
    free(y);
}

SetFigure *figure_open_cells(Analysis *analysis, FigureOptions options)
{
    size_t columns[2], count = analysis_scores(analysis)->columns;
    if (!find_coordinates(analysis, columns))
        fail_usage("this figure needs --samples FILE with the columns UMAP_1 and UMAP_2, or others "
                   "that --coordinates X,Y names");
    const SampleSheet *sheet = analysis->sheet;
    double width = figure_width(options, FIGURE_WIDTH);
    CellsFigure *figure = figure_new(analysis, options, sizeof *figure, width);
    figure->base.measure = measure;
    figure->base.draw = draw;
    double *x = samples_numbers(sheet, columns[0]), *y = samples_numbers(sheet, columns[1]);
    Axis across = {sheet->table.layout.names[columns[0]]},
         up = {sheet->table.layout.names[columns[1]]};
    axis_include_all(&across, x, count);
    axis_include_all(&up, y, count);
    Canvas *canvas = &figure->base.frame;
    Plot plot = plot_open(canvas, across, up, 0.75 * width, 0);
    Point *cells = NEW(Point, count);
    for (size_t j = 0; j < count; j++)
        cells[j] = isnan(x[j] + y[j]) ? (Point){NAN, NAN} : plot_point(&plot, x[j], y[j]);
    bool is_binned =
        place_dots(figure, cells, count, plot.box,
                   options.most_dots ? size_min(options.most_dots, MOST_DOTS) : MOST_DOTS);
    const SampleColumn *by = analysis_by(analysis);
    if (by && !by->numbers && by->groups.names.count <= MOST_NAMED_GROUPS)
        name_groups(figure, plot, by, cells, count);
    figure->bar = (Point){plot.box.left, canvas->y + 8};
    color_bar_draw(&canvas->svg, figure->bar, color_sequential, 0);
    canvas->y += 8 + COLOR_BAR_DEPTH;
    if (is_binned)
        canvas_note(canvas, "Each dot is the mean of the cells near it.");
    free(x);
    free(y);
    free(cells);
    return &figure->base;
}

void figure_cells(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const Matrix *scores = analysis_scores(analysis);
    options.set = names_at(&scores->ids,
                           analysis_choose_set(analysis, options.set, &scores->ids, scores->file));
    figure_finish(figure_open_cells(analysis, options), out);
}
