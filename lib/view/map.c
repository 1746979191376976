/* A map of the significant sets, joined by shared genes or by correlated scores (Martignetti et al.
 * 2016, Figure 4; the GO graphs of Montaner and Dopazo 2010). */
#include "stats/graph.h"
#include "stats/order.h"
#include "view/figure.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    WIDTH = 860,
    EDGE_PIXELS = 56,
    BORDER = 18,
    LEAST_BOX = 270,
    LABEL_LINE = 10,
    NEIGHBOURS = 3,
    CLUSTER_SHARE = 4
};

/* The least cosine of the members, and the least correlation, that join two sets. */
constexpr double LEAST_SHARED = 0.25;
constexpr double LEAST_CORRELATION = 0.7;

typedef struct {
    Analysis *analysis;
    const Results *results;
    size_t *rows, count;
    bool is_by_genes;
    double *edges; /* count x count: the similarity of sets that are joined, else 0 */
    Point *points;
    Box *panels; /* by set: the room of its connected component */
    bool *is_named;
} SetMap;

/* A few sets of each leading cluster come first, so that one large cluster cannot fill the map. */
static void choose_sets(SetMap *map, FigureOptions options)
{
    const Results *results = map->results;
    size_t most = options.top;
    options.top = SIZE_MAX;
    RowList all = figure_top_rows(results, options);
    size_t *taken = NEW(size_t, results->count);
    bool *is_chosen = NEW(bool, all.count);
    for (size_t round = 0, chosen = 0; round < 2; round++)
        for (size_t i = 0; i < all.count && chosen < most; i++)
            if (results->significant[all.rows[i]] && !is_chosen[i] &&
                (round || taken[results->representatives[all.rows[i]]]++ < CLUSTER_SHARE)) {
                is_chosen[i] = true;
                chosen++;
            }
    map->rows = all.rows;
    for (size_t i = 0; i < all.count; i++)
        if (is_chosen[i])
            map->rows[map->count++] = all.rows[i];
    free(taken);
    free(is_chosen);
}

static void compare_members(const SetMap *map, double *similarities)
{
    size_t *holder = NEW(size_t, analysis_members(map->analysis)->genes.count);
    for (size_t i = 0; i < map->count; i++) {
        GeneRows a = analysis_members_of(map->analysis, results_name(map->results, map->rows[i]));
        for (size_t k = 0; k < a.count; k++)
            holder[a.rows[k].gene] = i + 1;
        for (size_t j = 0; j < map->count; j++) {
            GeneRows b =
                analysis_members_of(map->analysis, results_name(map->results, map->rows[j]));
            double shared = 0;
            for (size_t k = 0; k < b.count; k++)
                shared += holder[b.rows[k].gene] == i + 1;
            similarities[i * map->count + j] = shared / sqrt((double)(a.count * b.count));
        }
    }
    free(holder);
}

static void correlate_scores(const SetMap *map, double *similarities)
{
    enum { MOST_SAMPLES = 5000 };
    const Matrix *scores = analysis_scores(map->analysis);
    size_t samples = size_min(scores->columns, MOST_SAMPLES);
    double *rows = NEW(double, (map->count * samples));
    for (size_t i = 0; i < map->count; i++) {
        size_t row = names_find(&scores->ids, text_of(results_name(map->results, map->rows[i])));
        const double *values = row == NOT_FOUND ? nullptr : matrix_expand(scores, row);
        for (size_t j = 0; values && j < samples; j++)
            rows[i * samples + j] = values[j * scores->columns / samples];
        for (size_t j = 0; j < i; j++)
            similarities[i * map->count + j] = similarities[j * map->count + i] =
                gsl_stats_correlation(rows + i * samples, 1, rows + j * samples, 1, samples);
    }
    free(rows);
}

/* Joins each set to its nearest neighbours, and returns the number that have one. */
static size_t join_sets(SetMap *map, bool by_genes)
{
    size_t count = map->count, joined = 0;
    double *similarities = NEW(double, (count * count));
    (by_genes ? compare_members : correlate_scores)(map, similarities);
    map->is_by_genes = by_genes;
    memset(map->edges, 0, count * count * sizeof *map->edges);
    for (size_t i = 0; i < count; i++) {
        double *own = similarities + i * count;
        own[i] = 0;
        for (size_t k = 0; k < NEIGHBOURS; k++) {
            size_t best = i;
            for (size_t j = 0; j < count; j++)
                best = own[j] > own[best] ? j : best;
            if (own[best] < (by_genes ? LEAST_SHARED : LEAST_CORRELATION))
                break;
            map->edges[i * count + best] = map->edges[best * count + i] = own[best];
            own[best] = 0;
            joined += k == 0;
        }
    }
    free(similarities);
    return joined;
}

static Box bounds_of(const GraphNode *nodes, size_t count, size_t component)
{
    Box box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (const GraphNode *node = nodes; node < nodes + count; node++)
        if (node->component == component)
            box = (Box){fmin(box.left, node->x), fmin(box.top, node->y), fmax(box.right, node->x),
                        fmax(box.bottom, node->y)};
    return box;
}

/* A set is named if it is the first of its cluster, or joined to none before it. In a small map,
 * all are. */
static void choose_names(SetMap *map)
{
    enum { SMALL_MAP = 16 };
    for (size_t i = 0; i < map->count; i++) {
        size_t earlier = 0;
        while (earlier < i && map->edges[i * map->count + earlier] == 0)
            earlier++;
        map->is_named[i] = earlier == i || map->count <= SMALL_MAP ||
                           map->results->representatives[map->rows[i]] == map->rows[i];
    }
}

/* Packs the connected components in rows, the tallest first. Returns the height. */
static double place_sets(SetMap *map, Point corner, double width)
{
    size_t count = map->count;
    double *lengths = NEW(double, (count * count)), *keys = NEW(double, count);
    for (size_t i = 0; i < count * count; i++)
        lengths[i] = map->edges[i] > 0 ? EDGE_PIXELS * (1.6 - map->edges[i]) : INFINITY;
    GraphNode *nodes = graph_layout(lengths, count);
    for (size_t i = 0; i < count; i++) {
        Box box = bounds_of(nodes, count, i);
        keys[i] = nodes[i].component == i ? box.top - box.bottom : INFINITY;
    }
    Ranked *tallest = order_of(keys, count);
    double x = 0, y = 0, row_height = 0;
    for (const Ranked *at = tallest; at < tallest + count && isfinite(at->value); at++) {
        Box box = bounds_of(nodes, count, at->index);
        double wide = box.right - box.left, high = box.bottom - box.top, named = 0;
        for (size_t i = 0; i < count; i++)
            named += nodes[i].component == at->index && map->is_named[i];
        double room = fmin(fmax(2 * wide + 2 * BORDER, LEAST_BOX), width);
        double tall = fmax(high + LABEL_LINE * (named - 1), 22 * (named - 1));
        Point stretch = {wide > 0 ? fmin(2, (room - 2 * BORDER) / wide) : 1,
                         high > 0 ? fmin(2, tall / high) : 1};
        if (x + room > width) {
            y += row_height;
            x = row_height = 0;
        }
        Box panel = {corner.x + x, corner.y + y, corner.x + x + room,
                     corner.y + y + tall + 3 * BORDER};
        for (size_t i = 0; i < count; i++) {
            if (nodes[i].component != at->index)
                continue;
            map->panels[i] = panel;
            map->points[i] = (Point){panel.left + (high + wide > 0 ? room / 2 : BORDER) +
                                         stretch.x * (nodes[i].x - box.left - wide / 2),
                                     (panel.top + panel.bottom) / 2 +
                                         stretch.y * (nodes[i].y - box.top - high / 2)};
        }
        x += room;
        row_height = fmax(row_height, panel.bottom - panel.top);
    }
    free(lengths);
    free(keys);
    free(nodes);
    free(tallest);
    return y + row_height;
}

/* What a set is coloured by. Without a pattern or a direction, that is where it is highest. */
static const char *class_of(const SetMap *map, size_t row)
{
    const Results *results = map->results;
    if (results->patterns)
        return results->patterns[row];
    bool is_directed = results->kind == RESULTS_GROUPS && results->contrasts.count == 1 &&
                       !isnan(results_number(results, 0, "", "stat"));
    const char *group = analysis_highest_group(map->analysis, results_name(results, row), 1).group;
    if (group && !is_directed)
        return group;
    if (results->kind == RESULTS_GROUPS)
        return results_direction(results, row);
    const ResultsTest *test = results_test(results, "concordance");
    return !test                           ? "significant"
           : test->q[row] < results->alpha ? "concordant"
                                           : "significant in another test";
}

static Marker marker_of(const SetMap *map, const char *name, size_t number)
{
    const SampleColumn *by = analysis_by(map->analysis);
    size_t group = by ? names_find(&by->groups.names, text_of(name)) : NOT_FOUND;
    Marker marker = figure_marker(name);
    if (!map->results->patterns && (group != NOT_FOUND || marker.paint.fill == COLOR_GREY))
        marker = (Marker){.paint.fill = color_of_group(group != NOT_FOUND ? group : number)};
    marker.paint = (Paint){marker.paint.fill, COLOR_WHITE};
    return marker;
}

static void draw_heading(Canvas *canvas, const SetMap *map, const Names *classes)
{
    Buffer text = {};
    if (map->count)
        buffer_printf(&text,
                      "%zu significant set%s, sized by %s genes. Lines join each to the nearest "
                      "three that %s.",
                      map->count, plural(map->count), map->count > 1 ? "their" : "its",
                      map->is_by_genes ? "share genes with it"
                                       : "rise and fall with it (r \u2265 0.7)");
    else
        buffer_add(&text, "No set is significant.");
    canvas_note(canvas, buffer_string(&text));
    const char *first = map->count ? results_name(map->results, map->rows[0]) : "";
    const char *group = analysis_highest_group(map->analysis, first, 1).group;
    bool is_by_group = group && names_find(classes, text_of(group)) == 0;
    for (size_t i = 0; i < classes->count; i++) {
        text.length = 0;
        buffer_printf(&text, "%s%s", is_by_group ? "highest in " : "", names_at(classes, i));
        canvas_key(canvas, marker_of(map, names_at(classes, i), i), buffer_string(&text));
    }
    buffer_free(&text);
}

/* Each stays within its component's panel. */
static void draw_labels(const SetMap *map, Buffer *out, FigureOptions options)
{
    const Results *results = map->results;
    size_t prefix = figure_shared_prefix(results);
    Label *labels = NEW(Label, map->count);
    bool *is_done = NEW(bool, map->count);
    for (size_t first = 0; first < map->count; first++) {
        Box panel = map->panels[first];
        size_t count = 0;
        for (size_t i = first; i < map->count; i++) {
            if (is_done[i] || map->panels[i].left != panel.left || map->panels[i].top != panel.top)
                continue;
            is_done[i] = true;
            if (map->is_named[i])
                labels[count++] =
                    (Label){map->points[i], results->labels[map->rows[i]] + prefix,
                            options.has_links ? results_name(results, map->rows[i]) : nullptr};
        }
        labels_draw(&(Plot){out, panel}, labels, count, map->points, map->count);
    }
    free(labels);
    free(is_done);
}

void figure_map(Buffer *out, Analysis *analysis, FigureOptions options)
{
    SetMap map = {analysis, figure_results(analysis, options)};
    const Results *results = map.results;
    choose_sets(&map, options);
    map.edges = NEW(double, (map.count * map.count));
    map.points = NEW(Point, map.count);
    map.panels = NEW(Box, map.count);
    map.is_named = NEW(bool, map.count);
    bool may_correlate = options.join == JOIN_AUTO && analysis_has_scores(analysis);
    bool by_genes =
        options.join != JOIN_ACTIVITY && (analysis_has_members(analysis) || !may_correlate);
    if (2 * join_sets(&map, by_genes) < map.count && may_correlate)
        join_sets(&map, false);

    choose_names(&map);
    Names classes = {};
    for (size_t i = 0; i < map.count; i++)
        names_add(&classes, text_of(class_of(&map, map.rows[i])));
    Canvas canvas = canvas_open(figure_width(options, WIDTH),
                                figure_title(options, "Map of the significant sets"));
    draw_heading(&canvas, &map, &classes);
    canvas.y += 12 + place_sets(&map, (Point){CANVAS_MARGIN, canvas.y + 12},
                                canvas.width - 2 * CANVAS_MARGIN);
    for (size_t i = 0; i < map.count; i++)
        for (size_t j = 0; j < i; j++)
            if (map.edges[i * map.count + j] > 0)
                svg_line(&canvas.svg, map.points[i], map.points[j],
                         (Paint){.stroke = COLOR_PALE, .width = 2 * map.edges[i * map.count + j]});
    for (size_t i = map.count; i-- > 0;) {
        const char *name = class_of(&map, map.rows[i]);
        Marker marker = marker_of(&map, name, names_find(&classes, text_of(name)));
        marker.radius =
            fmin(3 + 0.2 * sqrt(fmax(results_number(results, map.rows[i], "", "n"), 10)), 6.5);
        figure_set_marker(&canvas.svg, options, results, map.rows[i], map.points[i], marker);
    }
    draw_labels(&map, &canvas.svg, options);
    canvas_finish(&canvas, out);
    names_free(&classes);
    free(map.rows);
    free(map.edges);
    free(map.points);
    free(map.panels);
    free(map.is_named);
}
