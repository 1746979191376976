/* All the sets by their coefficients, marked by pattern; with one measurement, a volcano plot. */
#include "stats/order.h"
#include "view/figure.h"

#include <math.h>

enum { WIDTH = 640, MOST_LINKED = 1500, MOST_PATTERNS = 16 };

typedef struct {
    const Results *results;
    Names patterns;
    size_t *pattern_of;           /* by row; NOT_FOUND for none */
    Ranked counts[MOST_PATTERNS]; /* negated, so that the commonest pattern comes first */
    size_t called;
} PatternCounts;

/* With three measurements or more, each pair has patterns of its own. */
static PatternCounts count_patterns(const Analysis *analysis, const char *const *pair)
{
    const Results *results = analysis->results;
    PatternCounts found = {results, .pattern_of = NEW(size_t, results->count)};
    bool is_one_of_many = analysis->measurements.count > 2 && pair[1] && results->has_q;
    Patterns own = is_one_of_many ? analysis_call_pair(analysis, pair[0], pair[1]) : (Patterns){};
    for (size_t row = 0; row < results->count; row++) {
        const char *pattern = is_one_of_many ? patterns_call(&own, row) : results->patterns[row];
        found.pattern_of[row] = NOT_FOUND;
        if (!pattern_is_found(pattern) ||
            (found.patterns.count == MOST_PATTERNS &&
             names_find(&found.patterns, text_of(pattern)) == NOT_FOUND))
            continue;
        size_t number = found.pattern_of[row] = names_add(&found.patterns, text_of(pattern));
        found.counts[number] = (Ranked){found.counts[number].value - 1, number};
        found.called++;
    }
    Ranked spare[MOST_PATTERNS];
    order_sort(found.counts, spare, found.patterns.count);
    patterns_free(&own);
    return found;
}

static void draw_legend(Canvas *canvas, const PatternCounts *found, bool is_plane, bool is_cut)
{
    Buffer note = {};
    buffer_printf(&note, "%zu of %zu sets have a pattern.", found->called, found->results->count);
    if (is_plane)
        buffer_add(&note, " xh, xl, yh, yl: high or low on one axis. q1 to q4: on both, "
                          "anticlockwise from the top right; i marks an interaction. b13, b24: "
                          "split between opposite quadrants.");
    if (is_cut)
        buffer_add(&note, " Fits that did not converge do not widen the axes.");
    canvas_note(canvas, buffer_string(&note));
    buffer_free(&note);
    for (const Ranked *at = found->counts; at < found->counts + found->patterns.count; at++) {
        const char *name = names_at(&found->patterns, at->index);
        canvas_key_count(canvas, figure_marker(name), name, (size_t)-at->value);
    }
    canvas_key_count(canvas, (Marker){.paint.fill = COLOR_PALE}, "no pattern",
                     found->results->count - found->called);
}

/* The rarer a pattern, the later it is drawn, so that none is buried. */
static void draw_sets(Canvas *canvas, SetPlot sets, const PatternCounts *found,
                      FigureOptions options)
{
    const Results *results = sets.results;
    const Plot *plot = sets.plot;
    Point *points = NEW(Point, results->count);
    size_t count = 0;
    for (size_t row = 0; row < results->count; row++)
        if (found->pattern_of[row] == NOT_FOUND && !isnan(sets.x[row] + sets.y[row]))
            points[count++] = plot_point(plot, sets.x[row], sets.y[row]);
    svg_cloud(plot->svg, plot->box, points, count);
    plot_cross(plot, 0, 0, (Paint){.stroke = COLOR_NOTE, .width = 0.6, .dashed = true});
    for (const Ranked *at = found->counts; at < found->counts + found->patterns.count; at++) {
        Marker marker = figure_marker(names_at(&found->patterns, at->index));
        for (size_t i = results->count; i-- > 0;) {
            size_t row = results->order[i];
            if (found->pattern_of[row] != at->index)
                continue;
            Point point = points[sets.mark_count++] = plot_point(plot, sets.x[row], sets.y[row]);
            if (i < MOST_LINKED)
                figure_set_marker(plot->svg, options, results, row, point, marker);
            else
                svg_marker(plot->svg, point, marker, nullptr);
        }
    }
    sets.marks = points;
    figure_label_top_sets(canvas, &sets, options);
    free(points);
}

void figure_patterns(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const Results *results = figure_results(analysis, options);
    if (!results->patterns || results->kind != RESULTS_MDGSA)
        fail("%s has no patterns; give the output of logit-gsa | bh-adjust | pattern-call",
             results->table.layout.file);
    const char *const *pair = options.pair[0] ? options.pair : analysis->pair.names;
    bool is_plane = pair[1] != nullptr, is_cut = false;
    Buffer titles[2] = {};
    for (size_t i = 0; i < 2; i++)
        if (i == TERM_X || is_plane)
            buffer_printf(&titles[i], "Log odds ratio for %s", pair[i]);
        else
            buffer_add(&titles[i], "\u2212log10 p");

    Axis across = {buffer_string(&titles[0])}, up = {buffer_string(&titles[1])};
    axis_include(&across, 0);
    axis_include(&up, 0);
    double *x = figure_numbers(results, "lor_", pair[TERM_X]);
    double *y = figure_numbers(results, is_plane ? "lor_" : "p_", pair[is_plane]);
    for (size_t row = 0; row < results->count; row++) {
        y[row] = is_plane ? y[row] : -log10(y[row]);
        Text status = results_cell(results, row, "status");
        if (status.length && !text_is(status, "ok")) {
            is_cut = true;
            continue;
        }
        axis_include(&across, x[row]);
        axis_include(&up, y[row]);
    }

    double width = figure_width(options, WIDTH);
    PatternCounts found = count_patterns(analysis, pair);
    Canvas canvas = canvas_open(width, figure_title(options, "Sets by coefficient and pattern"));
    draw_legend(&canvas, &found, is_plane, is_cut);
    Plot plot = plot_open(&canvas, across, up, fmax(0.68 * width, 300), 0);
    draw_sets(&canvas, (SetPlot){results, &plot, x, y}, &found, options);
    canvas_finish(&canvas, out);
    names_free(&found.patterns);
    free(found.pattern_of);
    free(x);
    free(y);
    buffer_free(&titles[0]);
    buffer_free(&titles[1]);
}
