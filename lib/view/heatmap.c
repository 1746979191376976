/* Activity as colours, with the sets and samples clustered, under a band for the annotation. */
#include "stats/center.h"
#include "view/arrange.h"

#include <math.h>

enum { ROW_HEIGHT = 14, TREE_DEPTH = 44, BAND_HEIGHT = 11, MOST_COLUMNS = 600, MOST_NAMED = 48 };

static const double FULL_COLOR_Z = 2.5;

typedef struct {
    Arrangement map;
    const Annotation *annotation;
    Extent range;   /* of an annotation of numbers */
    size_t columns; /* fewer than the samples, if neighbours are averaged */
    Canvas canvas;
    Box box;
} Heatmap;

/* The place, from the left, of a column's first sample. */
static size_t start_of(const Heatmap *heatmap, size_t column)
{
    return column * heatmap->map.activity->columns / heatmap->columns;
}

static void draw_cells(Heatmap *heatmap, Analysis *analysis)
{
    const Arrangement *map = &heatmap->map;
    Color *cells = NEW(Color, map->count * heatmap->columns), *cell = cells;
    for (size_t i = 0; i < map->count; i++) {
        size_t row = map->row_tree.order[i];
        const double *scores = map->scores + row * map->activity->columns;
        const double *values = analysis_activity_row(analysis, map->rows[row]);
        for (size_t column = 0; column < heatmap->columns; column++) {
            double sum = 0, count = 0;
            for (size_t j = start_of(heatmap, column); j < start_of(heatmap, column + 1); j++) {
                sum += scores[map->samples[j]];
                count += !isnan(values[map->samples[j]]);
            }
            *cell++ = color_diverging(count > 0 ? sum / count / FULL_COLOR_Z : NAN);
        }
    }
    svg_grid(&heatmap->canvas.svg, heatmap->box, cells, heatmap->columns, map->count);
    free(cells);
}

static Color color_of_sample(const Heatmap *heatmap, size_t sample)
{
    const Annotation *annotation = heatmap->annotation;
    Extent range = heatmap->range;
    if (annotation->groups.of[sample] == NOT_FOUND)
        return COLOR_RULE;
    if (annotation->numbers)
        return color_sequential((annotation->numbers[sample] - range.low) /
                                (range.high - range.low));
    return color_of_group(annotation->groups.of[sample]);
}

static void draw_band(Heatmap *heatmap, double room)
{
    Color *cells = NEW(Color, heatmap->columns);
    for (size_t column = 0; column < heatmap->columns; column++)
        cells[column] = color_of_sample(heatmap, heatmap->map.samples[start_of(heatmap, column)]);
    Box band = heatmap->box;
    band.bottom = band.top - 3;
    band.top = band.bottom - BAND_HEIGHT;
    svg_grid(&heatmap->canvas.svg, band, cells, heatmap->columns, 1);
    svg_text(&heatmap->canvas.svg, (Point){band.right + 6, band.top + BAND_HEIGHT / 2.0},
             (Lettering){.bold = true, .room = room}, heatmap->annotation->name);
    free(cells);
}

static void draw_scale(Canvas *canvas, double left, Axis axis, Color (*color_of)(double),
                       double from)
{
    enum { STEPS = 40, WIDTH = 150 };
    Color cells[STEPS];
    for (size_t i = 0; i < STEPS; i++)
        cells[i] = color_of(from + (1 - from) * ((double)i + 0.5) / STEPS);
    double low = axis.low, high = axis.high;
    axis_place(&axis, left, left + WIDTH);
    Box bar = {axis_pixel(&axis, low), canvas->y, axis_pixel(&axis, high), canvas->y + 10};
    svg_grid(&canvas->svg, bar, cells, STEPS, 1);
    axis_draw_x(&canvas->svg, &axis, bar.bottom);
}

/* Below the cells: the samples' names or number, and the scales. */
static void draw_foot(Heatmap *heatmap)
{
    Canvas *canvas = &heatmap->canvas;
    const Names *samples = &heatmap->map.activity->samples;
    Box box = heatmap->box;
    double depth = 0, width = box.right - box.left;
    Lettering name = {FONT_SMALL, ANCHOR_END, .angle = 90, .room = 160};
    for (size_t j = 0; j < samples->count && samples->count <= MOST_NAMED; j++) {
        const char *text = names_at(samples, heatmap->map.samples[j]);
        double x = box.left + width * ((double)j + 0.5) / (double)samples->count;
        svg_text(&canvas->svg, (Point){x, box.bottom + 5}, name, text);
        depth = fmax(depth, svg_text_width(name, text) + 5);
    }
    canvas->y = box.bottom + depth + 12;
    svg_text(&canvas->svg, (Point){box.left + width / 2, canvas->y},
             (Lettering){FONT_AXIS, ANCHOR_MIDDLE}, "Samples");
    canvas->y += 16;

    Axis scores = {"Activity (z-score)"};
    axis_include_all(&scores, (double[]){-FULL_COLOR_Z, FULL_COLOR_Z}, 2);
    draw_scale(canvas, box.left, scores, color_diverging, -1);
    if (heatmap->annotation && heatmap->annotation->numbers) {
        Axis values = {heatmap->annotation->name};
        axis_include_all(&values, (double[]){heatmap->range.low, heatmap->range.high}, 2);
        draw_scale(canvas, box.left + 190, values, color_sequential, 0);
    }
    canvas->y += 10 + AXIS_BELOW;
}

static void draw_heading(Heatmap *heatmap)
{
    const Arrangement *map = &heatmap->map;
    const Annotation *annotation = heatmap->annotation;
    size_t samples = map->activity->columns;
    Buffer note = {0};
    buffer_printf(&note, "%zu set%s in %zu sample%s. ", map->count, plural(map->count), samples,
                  plural(samples));
    if (map->sample_tree.count)
        buffer_add(&note, "Both are clustered by average linkage.");
    else
        buffer_printf(&note, "Sets are clustered by average linkage, and samples sorted by %s.",
                      map->sorted_by);
    if (heatmap->columns < samples)
        buffer_add(&note, " A column is the mean of neighbouring samples.");
    canvas_note(&heatmap->canvas, buffer_string(&note));
    buffer_free(&note);
    for (size_t i = 0; annotation && !annotation->numbers && i < annotation->groups.names.count;
         i++)
        canvas_key(&heatmap->canvas, (Marker){SHAPE_SQUARE, .paint.fill = color_of_group(i)},
                   names_at(&annotation->groups.names, i));
}

static const char *label_at(Analysis *analysis, const Arrangement *map, size_t place)
{
    return analysis_label(analysis,
                          names_at(&map->activity->ids, map->rows[map->row_tree.order[place]]));
}

static const Annotation *usable_annotation(Analysis *analysis)
{
    const Annotation *annotation = analysis_annotation(analysis);
    if (!annotation || figure_can_annotate(annotation))
        return annotation;
    message_warning("'%s' has more than %d groups, and is not drawn", annotation->name,
                    FIGURE_MOST_GROUPS);
    return NULL;
}

void figure_heatmap(Buffer *out, Analysis *analysis, Request request)
{
    if (request.by_annotation)
        sources_require(analysis->sources.samples, "--samples FILE and --by COLUMN to sort by");
    const Annotation *annotation = usable_annotation(analysis);
    Heatmap heatmap = {arrange_heatmap(analysis, annotation, request), annotation};
    const Arrangement *map = &heatmap.map;
    size_t samples = map->activity->columns;
    heatmap.columns = size_min(samples, MOST_COLUMNS);
    if (heatmap.annotation && heatmap.annotation->numbers)
        heatmap.range = center_extent(heatmap.annotation->numbers, samples);

    Lettering name = {.room = 500};
    double room = 170, left = CANVAS_MARGIN + TREE_DEPTH + 2;
    for (size_t i = 0; i < map->count; i++)
        room = fmax(room, svg_text_width(name, label_at(analysis, map, i)));
    double width = samples <= MOST_NAMED ? fmax(220, 12 * (double)samples) : 480;
    Canvas *canvas = &heatmap.canvas;
    *canvas = canvas_open(left + width + 6 + room + CANVAS_MARGIN,
                          figure_title(request, "Activity of the sets in each sample"));
    draw_heading(&heatmap);

    Box tree = {left, canvas->y + 8, left + width, canvas->y + 8};
    tree.bottom += map->sample_tree.count ? TREE_DEPTH : 0;
    tree_draw(&canvas->svg, &map->sample_tree, tree, false);
    double top = tree.bottom + 2 + (heatmap.annotation ? BAND_HEIGHT + 3 : 0);
    heatmap.box = (Box){left, top, left + width, top + ROW_HEIGHT * (double)map->count};
    if (heatmap.annotation)
        draw_band(&heatmap, room);
    draw_cells(&heatmap, analysis);
    tree_draw(&canvas->svg, &map->row_tree, (Box){CANVAS_MARGIN, top, left - 2, heatmap.box.bottom},
              true);
    for (size_t i = 0; i < map->count; i++)
        svg_text(&canvas->svg, (Point){left + width + 6, top + ROW_HEIGHT * ((double)i + 0.5)},
                 name, label_at(analysis, map, i));
    draw_foot(&heatmap);
    canvas_finish(canvas, out);
    arrange_free(&heatmap.map);
}
