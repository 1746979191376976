/* Levels or activities as colours, with the sets and samples clustered, under a band for the
 * sheet's column. */
#include "stats/center.h"
#include "stats/linkage.h"
#include "stats/order.h"
#include "view/figure.h"

#include <math.h>

enum { ROW_HEIGHT = 14, TREE_DEPTH = 44, BAND_HEIGHT = 11, MOST_COLUMNS = 600, MOST_NAMED = 48 };

constexpr double FULL_COLOR_Z = 2.5;

/* What the heatmap shows, and in what order. */
typedef struct {
    const Matrix *activity;
    size_t *rows; /* in the activity */
    size_t count;
    double *scores;        /* count x samples: each row's z-scores, with 0 where missing */
    Tree row_tree;         /* over `rows` */
    Tree sample_tree;      /* empty if the samples are sorted instead */
    size_t *samples;       /* from left to right */
    const char *sorted_by; /* if they are */
} Arrangement;

static void choose_rows(Arrangement *map, Analysis *analysis, FigureOptions options)
{
    const Matrix *activity = map->activity;
    map->rows = NEW(size_t, options.top);
    if (options.sets) {
        for (size_t i = 0; i < options.top; i++)
            map->count += (map->rows[map->count] =
                               names_find(&activity->ids, text_of(options.sets[i]))) != NOT_FOUND;
    } else if (!analysis->sources.scores) {
        if (activity->rows > options.top)
            message_warning("drew the first %zu of %zu rows; give --scores FILE to draw the "
                            "leading sets, or raise --top",
                            options.top, activity->rows);
        for (; map->count < size_min(options.top, activity->rows); map->count++)
            map->rows[map->count] = map->count;
    } else {
        const Results *results = figure_results(analysis, options);
        RowList top =
            figure_top_rows(results, (FigureOptions){.contrast = options.contrast,
                                                     .top = SIZE_MAX,
                                                     .one_per_cluster = options.one_per_cluster});
        for (size_t i = 0; i < top.count && map->count < options.top; i++) {
            map->rows[map->count] =
                names_find(&activity->ids, text_of(results_name(results, top.rows[i])));
            map->count += map->rows[map->count] != NOT_FOUND;
        }
        free(top.rows);
    }
    if (map->count == 0)
        fail("%s has none of the sets to draw; give the activity and scores of one run",
             activity->file);
}

static void standardise(Arrangement *map)
{
    size_t samples = map->activity->columns;
    map->scores = NEW(double, (map->count * samples));
    for (size_t i = 0; i < map->count; i++)
        memcpy(map->scores + i * samples, matrix_expand(map->activity, map->rows[i]),
               samples * sizeof(double));
    center_matrix(map->scores, map->count, samples,
                  (Centering){.center_rows = true, .scale_rows = true});
    for (size_t i = 0; i < map->count * samples; i++)
        map->scores[i] = isfinite(map->scores[i]) ? map->scores[i] : 0;
}

static void cluster_samples(Arrangement *map)
{
    size_t samples = map->activity->columns;
    double *points = NEW(double, (map->count * samples));
    for (size_t i = 0; i < map->count; i++)
        for (size_t j = 0; j < samples; j++)
            points[j * map->count + i] = map->scores[i * samples + j];
    map->sample_tree = tree_build(points, samples, map->count);
    memcpy(map->samples, map->sample_tree.order, samples * sizeof(size_t));
    free(points);
}

/* Each sample's sum over the rows, each weighted by its correlation with the first row. */
static double *main_trend(const Arrangement *map)
{
    size_t samples = map->activity->columns;
    double *trend = NEW(double, samples);
    for (const double *row = map->scores; row < map->scores + map->count * samples;
         row += samples) {
        double correlation = 0;
        for (size_t j = 0; j < samples; j++)
            correlation += row[j] * map->scores[j];
        for (size_t j = 0; j < samples; j++)
            trend[j] += correlation * row[j];
    }
    return trend;
}

/* Within a group they keep the matrix's order: sorted, they would seem to change with time. */
static void sort_samples(Arrangement *map, const SampleColumn *by)
{
    size_t samples = map->activity->columns;
    double *keys = by ? NEW(double, samples) : main_trend(map);
    for (size_t j = 0; by && j < samples; j++)
        keys[j] = (double)by->groups.of[j];
    Ranked *ranked = order_of(keys, samples);
    for (size_t j = 0; j < samples; j++)
        map->samples[j] = ranked[j].index;
    map->sorted_by = by ? by->name : "the main trend of these rows";
    free(ranked);
    free(keys);
}

static Arrangement arrange_heatmap(Analysis *analysis, const SampleColumn *by,
                                   FigureOptions options)
{
    Arrangement map = {analysis_scores(analysis)};
    size_t samples = map.activity->columns;
    choose_rows(&map, analysis, options);
    standardise(&map);
    map.row_tree = tree_build(map.scores, map.count, samples);
    map.samples = NEW(size_t, samples);
    /* Groups that share a colour can be told apart only by their order. */
    bool reuses_colors = by && !by->numbers && by->groups.names.count > COLOR_GROUPS;
    if (options.sort_by_group || reuses_colors || samples > TREE_MOST_LEAVES)
        sort_samples(&map, by);
    else
        cluster_samples(&map);
    return map;
}

static void arrange_free(Arrangement *arrangement)
{
    free(arrangement->rows);
    free(arrangement->scores);
    free(arrangement->samples);
    tree_free(&arrangement->row_tree);
    tree_free(&arrangement->sample_tree);
}

/* The leaves are along the bottom of the box, or sideways, along its right. */
static void draw_dendrogram(Buffer *out, const Tree *tree, Box box, bool sideways)
{
    double width = box.right - box.left, height = box.bottom - box.top;
    for (size_t i = tree->count; i + 1 < 2 * tree->count; i++) {
        const TreeNode *join = &tree->nodes[i], *root = &tree->nodes[2 * tree->count - 2];
        const TreeNode *a = &tree->nodes[join->first], *b = &tree->nodes[join->second];
        Point bracket[] = {{a->place, a->height},
                           {a->place, join->height},
                           {b->place, join->height},
                           {b->place, b->height}};
        for (Point *at = bracket; at < bracket + COUNT_OF(bracket); at++) {
            double along = at->x / (double)tree->count;
            double up = root->height > 0 ? at->y / root->height : 0;
            *at = sideways ? (Point){box.right - up * width, box.top + along * height}
                           : (Point){box.left + along * width, box.bottom - up * height};
        }
        svg_path(out, bracket, COUNT_OF(bracket), (Paint){.stroke = COLOR_NOTE, .width = 0.6});
    }
}

typedef struct {
    Arrangement map;
    const SampleColumn *by;
    size_t columns; /* fewer than the samples, if neighbours are averaged */
    Canvas canvas;
    Box box;
} Heatmap;

/* The place, from the left, of a column's first sample. */
static size_t start_of(const Heatmap *heatmap, size_t column)
{
    return column * heatmap->map.activity->columns / heatmap->columns;
}

static void draw_cells(Heatmap *heatmap)
{
    const Arrangement *map = &heatmap->map;
    Color *cells = NEW(Color, map->count * heatmap->columns), *cell = cells;
    for (size_t i = 0; i < map->count; i++) {
        size_t row = map->row_tree.order[i];
        const double *scores = map->scores + row * map->activity->columns;
        const double *values = matrix_expand(map->activity, map->rows[row]);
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

static void draw_band(Heatmap *heatmap, double room)
{
    Color *cells = NEW(Color, heatmap->columns);
    for (size_t column = 0; column < heatmap->columns; column++)
        cells[column] =
            figure_sample_color(heatmap->by, heatmap->map.samples[start_of(heatmap, column)]);
    Box band = heatmap->box;
    band.bottom = band.top - 3;
    band.top = band.bottom - BAND_HEIGHT;
    svg_grid(&heatmap->canvas.svg, band, cells, heatmap->columns, 1);
    svg_text(&heatmap->canvas.svg, (Point){band.right + 6, band.top + BAND_HEIGHT / 2.0},
             (TextStyle){.bold = true, .room = room}, heatmap->by->name);
    free(cells);
}

/* Below the cells: the samples' names or number, and the scales. */
static void draw_foot(Heatmap *heatmap, const char *scale)
{
    Canvas *canvas = &heatmap->canvas;
    const Names *samples = &heatmap->map.activity->samples;
    Box box = heatmap->box;
    double depth = 0, width = box.right - box.left;
    TextStyle name = {FONT_SMALL, ANCHOR_END, .angle = 90, .room = 160};
    for (size_t j = 0; j < samples->count && 11 * (double)samples->count <= width; j++) {
        const char *text = names_at(samples, heatmap->map.samples[j]);
        double x = box.left + width * ((double)j + 0.5) / (double)samples->count;
        svg_text(&canvas->svg, (Point){x, box.bottom + 5}, name, text);
        depth = fmax(depth, svg_text_width(name, text) + 5);
    }
    canvas->y = box.bottom + depth + 12;
    svg_text(&canvas->svg, (Point){box.left + width / 2, canvas->y},
             (TextStyle){FONT_AXIS, ANCHOR_MIDDLE}, "Samples");
    canvas->y += 16;

    Axis scores = color_bar_axis(scale, box.left, -FULL_COLOR_Z, FULL_COLOR_Z);
    color_bar_draw(&canvas->svg, (Point){box.left, canvas->y}, color_diverging, -1);
    axis_draw_x(&canvas->svg, &scores, canvas->y + COLOR_BAR_HEIGHT);
    if (heatmap->by && heatmap->by->numbers)
        figure_key_numbers(canvas, heatmap->by, box.left + COLOR_BAR_WIDTH + 30);
    canvas->y += COLOR_BAR_DEPTH;
}

static void draw_heading(Heatmap *heatmap)
{
    const Arrangement *map = &heatmap->map;
    const SampleColumn *by = heatmap->by;
    size_t samples = map->activity->columns;
    Buffer note = {};
    buffer_printf(&note, "%zu set%s in %zu sample%s. ", map->count, plural(map->count), samples,
                  plural(samples));
    if (map->sample_tree.count)
        buffer_add(&note, "Both are clustered by average linkage.");
    else
        buffer_printf(&note, "Sets are clustered by average linkage, and samples sorted by %s%s.",
                      map->sorted_by, by ? " alone" : "");
    if (heatmap->columns < samples)
        buffer_add(&note, " A column is the mean of neighbouring samples.");
    canvas_note(&heatmap->canvas, buffer_string(&note));
    buffer_free(&note);
    figure_key_groups(&heatmap->canvas, by, SHAPE_SQUARE);
}

static const char *set_at(const Arrangement *map, size_t place)
{
    return names_at(&map->activity->ids, map->rows[map->row_tree.order[place]]);
}

static const SampleColumn *usable_column(Analysis *analysis)
{
    const SampleColumn *by = analysis_by(analysis);
    if (!by || figure_can_show(by))
        return by;
    message_warning("'%s' has more than %d groups, and is not drawn", by->name, FIGURE_MOST_GROUPS);
    return nullptr;
}

void figure_heatmap(Buffer *out, Analysis *analysis, FigureOptions options)
{
    if (options.sort_by_group)
        analysis_require(analysis->sources.by, "--samples FILE and --by COLUMN to sort by");
    const SampleColumn *by = usable_column(analysis);
    Heatmap heatmap = {arrange_heatmap(analysis, by, options), by};
    const Arrangement *map = &heatmap.map;
    size_t samples = map->activity->columns;
    heatmap.columns = size_min(samples, MOST_COLUMNS);

    bool is_narrow = options.width == FIGURE_PHONE_WIDTH, is_level = analysis->sources.level;
    size_t prefix = options.width > 0 ? figure_shared_prefix(analysis->results) : 0;
    double left = CANVAS_MARGIN + (is_narrow ? 14 : TREE_DEPTH) + 2, room = 170;
    double width = is_narrow ? 134 : samples <= MOST_NAMED ? fmax(220, 12 * (double)samples) : 420;
    TextStyle name = {is_narrow ? FONT_SMALL : FONT_PLAIN,
                      .room = options.width > 0 ? options.width - left - width - 6 - CANVAS_MARGIN
                                                : 500};
    for (size_t i = 0; i < map->count; i++)
        room = fmax(room, svg_text_width(name, analysis_label(analysis, set_at(map, i))));
    Canvas *canvas = &heatmap.canvas;
    *canvas = canvas_open(left + width + 6 + room + CANVAS_MARGIN,
                          figure_title(options, is_level ? "Level of the sets in each sample"
                                                         : "Activity of the sets in each sample"));
    draw_heading(&heatmap);

    Box tree = {left, canvas->y + 8, left + width, canvas->y + 8};
    tree.bottom += map->sample_tree.count ? TREE_DEPTH : 0;
    draw_dendrogram(&canvas->svg, &map->sample_tree, tree, false);
    double top = tree.bottom + 2 + (heatmap.by ? BAND_HEIGHT + 3 : 0);
    heatmap.box = (Box){left, top, left + width, top + ROW_HEIGHT * (double)map->count};
    if (heatmap.by)
        draw_band(&heatmap, room);
    draw_cells(&heatmap);
    draw_dendrogram(&canvas->svg, &map->row_tree,
                    (Box){CANVAS_MARGIN, top, left - 2, heatmap.box.bottom}, true);
    for (size_t i = 0; i < map->count; i++) {
        const char *set = set_at(map, i), *label = analysis_label(analysis, set);
        figure_set_text(&canvas->svg, options, set,
                        (Point){left + width + 6, top + ROW_HEIGHT * ((double)i + 0.5)}, name,
                        label + size_min(prefix, strlen(label)));
    }
    draw_foot(&heatmap, is_level ? "Level (z-score)" : "Activity (z-score)");
    canvas_finish(canvas, out);
    arrange_free(&heatmap.map);
}
