#include "view/figure.h"

#include <math.h>

const Marker FIGURE_MEMBER = {SHAPE_CIRCLE, 2.8, {COLOR_VERMILION, COLOR_WHITE, 0.5}};

void *figure_new(Analysis *analysis, FigureOptions options, size_t bytes, double width)
{
    SetFigure *figure = memset(arena_new(&analysis->arena, bytes), 0, bytes);
    const char *label = options.set ? analysis_label(analysis, options.set) : nullptr;
    *figure = (SetFigure){analysis, options, canvas_open(width, figure_title(options, label))};
    return figure;
}

void figure_finish(SetFigure *figure, Buffer *out)
{
    double *values = NEW(double, figure->value_count);
    Buffer marks = {};
    figure->measure(figure, figure->options.set, values, &marks);
    if (figure->draw)
        figure->draw(figure, values, &figure->frame.svg);
    buffer_add_text(&figure->frame.svg, buffer_text(&marks));
    canvas_finish(&figure->frame, out);
    buffer_free(&marks);
    free(values);
}

void figure_finish_template(SetFigure *figure, Buffer *out)
{
    double *holes = NEW(double, figure->value_count);
    for (size_t i = 0; i < figure->value_count; i++)
        holes[i] = svg_hole(i);
    if (figure->draw)
        figure->draw(figure, holes, &figure->frame.svg);
    canvas_finish(&figure->frame, out);
    free(holes);
}

Color figure_value_color(double value)
{
    return value >= SVG_FIRST_HOLE ? (Color)value : color_sequential(value / 254);
}

const Results *figure_results(Analysis *analysis, FigureOptions options)
{
    analysis_require(analysis->sources.scores, "--scores FILE");
    return options.results ? options.results : analysis_results(analysis);
}

RowList figure_top_rows(const Results *results, FigureOptions options)
{
    size_t contrast = NOT_FOUND;
    if (options.contrast &&
        (contrast = names_find(&results->contrasts, text_of(options.contrast))) == NOT_FOUND) {
        Buffer list = {};
        samples_add_list(&list, &results->contrasts);
        fail("%s has no contrast '%s'; choose from %s", results->table.layout.file,
             options.contrast, buffer_string(&list));
    }
    return results_top(results, contrast, options.top, options.one_per_cluster);
}

double *figure_numbers(const Results *results, const char *prefix, const char *name)
{
    double *values = NEW(double, results->count);
    for (size_t row = 0; row < results->count; row++)
        values[row] = results_number(results, row, prefix, name);
    return values;
}

size_t figure_shared_prefix(const Results *results)
{
    if (!results || results->count < 2)
        return 0;
    const char *first = results->labels[0];
    size_t length = strcspn(first, "_") + 1;
    if (length < 4 || !first[length - 1])
        return 0;
    for (size_t row = 0; row < results->count; row++)
        if (strncmp(results->labels[row], first, length) != 0 || !results->labels[row][length])
            return 0;
    return length;
}

bool figure_can_show(const SampleColumn *by)
{
    return by->numbers || by->groups.names.count <= FIGURE_MOST_GROUPS;
}

bool figure_has_groups(Analysis *analysis)
{
    return analysis_has_scores(analysis) && analysis_by(analysis) && figure_can_show(analysis->by);
}

Color figure_sample_color(const SampleColumn *by, size_t sample)
{
    if (by->groups.of[sample] == NOT_FOUND)
        return COLOR_RULE;
    if (by->numbers)
        return color_sequential((by->numbers[sample] - by->low) / (by->high - by->low));
    return color_of_group(by->groups.of[sample]);
}

void figure_key_groups(Canvas *canvas, const SampleColumn *by, Shape shape)
{
    for (size_t i = 0; by && !by->numbers && i < by->groups.names.count; i++)
        canvas_key(canvas, (Marker){shape, .paint.fill = color_of_group(i)},
                   names_at(&by->groups.names, i));
}

void figure_key_numbers(Canvas *canvas, const SampleColumn *by, double left)
{
    Axis axis = color_bar_axis(by->name, left, by->low, by->high);
    color_bar_draw(&canvas->svg, (Point){left, canvas->y}, color_sequential, 0);
    axis_draw_x(&canvas->svg, &axis, canvas->y + COLOR_BAR_HEIGHT);
}

Marker figure_marker(const char *word)
{
    /* A colour for each direction, and a shape for each kind. */
    static const struct {
        const char *word;
        Shape shape;
        Color color;
    } MARKERS[] = {
        {"xh", SHAPE_SQUARE, COLOR_ORANGE},     {"xl", SHAPE_SQUARE, COLOR_SKY},
        {"yh", SHAPE_CIRCLE, COLOR_WINE},       {"yl", SHAPE_CIRCLE, 0x999933},
        {"q1f", SHAPE_CIRCLE, COLOR_VERMILION}, {"q1i", SHAPE_TRIANGLE, COLOR_VERMILION},
        {"q2f", SHAPE_CIRCLE, COLOR_PINK},      {"q2i", SHAPE_TRIANGLE, COLOR_PINK},
        {"q3f", SHAPE_CIRCLE, COLOR_BLUE},      {"q3i", SHAPE_TRIANGLE, COLOR_BLUE},
        {"q4f", SHAPE_CIRCLE, COLOR_GREEN},     {"q4i", SHAPE_TRIANGLE, COLOR_GREEN},
        {"b13", SHAPE_DIAMOND, 0x9486D9},       {"b24", SHAPE_SQUARE, COLOR_INK},
        {"up", SHAPE_CIRCLE, COLOR_VERMILION},  {"down", SHAPE_CIRCLE, COLOR_BLUE},
        {"mixed", SHAPE_DIAMOND, COLOR_GREEN},  {"changed", SHAPE_CIRCLE, COLOR_GREEN},
    };
    Marker marker = {SHAPE_CIRCLE, 3.2, {COLOR_GREY, COLOR_WHITE, 0.4, 0.85}};
    for (size_t i = 0; i < COUNT_OF(MARKERS); i++)
        if (strcmp(word, MARKERS[i].word) == 0) {
            marker.shape = MARKERS[i].shape;
            marker.paint.fill = MARKERS[i].color;
        }
    return marker;
}

void figure_set_text(Buffer *out, FigureOptions options, const char *set, Point at, TextStyle style,
                     const char *text)
{
    if (options.has_links)
        svg_open_link(out, set);
    svg_text(out, at, style, text);
    buffer_add(out, options.has_links ? "</a>" : "");
}

void figure_set_marker(Buffer *out, FigureOptions options, const Results *results, size_t row,
                       Point at, Marker marker)
{
    if (options.has_links)
        svg_open_link(out, results_name(results, row));
    svg_marker(out, at, marker, results->labels[row]);
    buffer_add(out, options.has_links ? "</a>" : "");
}

void figure_label_top_sets(Canvas *canvas, const SetPlot *sets, FigureOptions options)
{
    const Results *results = sets->results;
    RowList top = figure_top_rows(results, options);
    Label *labels = NEW(Label, top.count);
    size_t count = 0;
    for (const size_t *row = top.rows; row < top.rows + top.count; row++)
        if (results->significant[*row] || (!results->has_q && !results->patterns))
            labels[count++] =
                (Label){plot_point(sets->plot, sets->x[*row], sets->y[*row]), results->labels[*row],
                        options.has_links ? results_name(results, *row) : nullptr};
    labels_draw_keyed(canvas, sets->plot, labels, count, sets->marks, sets->mark_count);
    free(labels);
    free(top.rows);
}
