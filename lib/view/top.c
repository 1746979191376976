/* The leading sets: a row each, with a panel of bars for each statistic, then columns of text. */
#include "view/figure.h"

#include <math.h>

enum { ROW_HEIGHT = 17, LABEL_ROOM = 520, PANEL_GAP = 22, COLUMN_WIDTH = 58 };

static const Paint PASSED = {.fill = COLOR_BLUE}, FAILED = {.fill = COLOR_PALE};

typedef struct {
    const Results *results;
    RowList top_rows;
    Canvas canvas;
    double top; /* of the first row */
    Buffer text;
} BarChart;

static double middle_of(const BarChart *chart, size_t place)
{
    return chart->top + ((double)place + 0.5) * ROW_HEIGHT;
}

/* `term` is NULL but for MD-GSA. */
static void draw_panel(BarChart *chart, const char *term, double left, double width)
{
    const Results *results = chart->results;
    Buffer *svg = &chart->canvas.svg;
    bool has_z = results_have(results, "z_L1"), is_roma = results->kind == RESULTS_ROMA;
    double *values = figure_numbers(results, term ? "lor_" : "",
                                    term       ? term
                                    : !is_roma ? "stat"
                                    : has_z    ? "z_L1"
                                               : "L1");
    Axis axis = {term       ? "Log odds ratio"
                 : !is_roma ? "Test statistic"
                 : has_z    ? "L1 above random sets (z)"
                            : "L1: share of variance on PC1",
                 .starts_at_zero = true};
    for (size_t i = 0; i < chart->top_rows.count; i++)
        axis_include(&axis, values[chart->top_rows.rows[i]]);
    axis_place(&axis, left, left + width);

    double zero = axis_pixel(&axis, 0);
    for (size_t i = 0; i < chart->top_rows.count; i++) {
        size_t row = chart->top_rows.rows[i];
        double y = middle_of(chart, i);
        if (!isnan(values[row]))
            svg_box(svg, (Box){zero, y - 5.5, axis_pixel(&axis, values[row]), y + 5.5},
                    (term ? results_number(results, row, "q_", term) < results->alpha
                          : results->significant[row]) ||
                            !results->has_q
                        ? PASSED
                        : FAILED);
    }
    double bottom = chart->top + (double)chart->top_rows.count * ROW_HEIGHT + 2;
    svg_line(svg, (Point){zero, chart->top}, (Point){zero, bottom}, (Paint){.stroke = COLOR_INK});
    axis_draw_x(svg, &axis, bottom);
    if (term)
        svg_text(svg, (Point){left + width / 2, chart->top - 9},
                 (TextStyle){.anchor = ANCHOR_MIDDLE, .bold = true, .room = width + 16}, term);
    free(values);
}

typedef enum { COLUMN_SIZE, COLUMN_Q, COLUMN_PATTERN, COLUMN_KINDS } TextColumn;

static const char *heading_of(const Results *results, TextColumn kind)
{
    if (kind == COLUMN_SIZE)
        return results_have(results, "n") ? "Genes" : NULL;
    if (kind == COLUMN_PATTERN)
        return results->patterns ? "Pattern" : NULL;
    if (results->test_count > 1)
        return results->has_q ? "Best q" : results->has_p ? "Best p" : NULL;
    return results->has_q ? "q" : results->has_p ? "p" : NULL;
}

static void draw_column(BarChart *chart, TextColumn kind, double right)
{
    const Results *results = chart->results;
    Buffer *svg = &chart->canvas.svg, *text = &chart->text;
    svg_text(svg, (Point){right, chart->top - 9}, (TextStyle){.anchor = ANCHOR_END, .bold = true},
             heading_of(results, kind));
    for (size_t i = 0; i < chart->top_rows.count; i++) {
        size_t row = chart->top_rows.rows[i];
        const ResultsTest *test = results_best_test(results, row);
        text->length = 0;
        if (kind == COLUMN_SIZE) {
            buffer_add_number(text, results_number(results, row, "", "n"), 7);
        } else if (kind == COLUMN_PATTERN) {
            buffer_add(text, results->patterns[row]);
        } else {
            buffer_add(text, results_is_bound(results, row, test) ? "<" : "");
            buffer_add_number(text, (results->has_q ? test->q : test->p)[row], 2);
        }
        svg_text(svg, (Point){right, middle_of(chart, i)},
                 (TextStyle){.anchor = ANCHOR_END, .room = COLUMN_WIDTH - 4}, buffer_string(text));
    }
}

static void draw_heading(BarChart *chart, FigureOptions options)
{
    const Results *results = chart->results;
    Buffer *text = &chart->text;
    buffer_printf(text, "The leading %zu of %zu%s.", chart->top_rows.count, results->count,
                  options.one_per_cluster && results_have(results, "representative")
                      ? ", one from each cluster"
                      : "");
    if (results->has_q && results->significant_count)
        buffer_printf(text, " In all, %zu significant.", results->significant_count);
    else if (results->has_q)
        buffer_add(text, " None is significant.");
    canvas_note(&chart->canvas, buffer_string(text));
    for (int passed = 1; results->has_q && passed >= 0; passed--) {
        text->length = 0;
        buffer_printf(text, "q %s %g", passed ? "<" : "\u2265", results->alpha);
        canvas_key(&chart->canvas, (Marker){SHAPE_SQUARE, .paint = passed ? PASSED : FAILED},
                   buffer_string(text));
    }
}

void figure_top(Buffer *out, Analysis *analysis, FigureOptions options)
{
    static const char *const TITLES[] = {"Sets against random sets", "Sets by their strongest term",
                                         "Sets that differ between groups",
                                         "Strongest differences between samples"};
    const Results *results = figure_results(analysis);
    BarChart chart = {results, results_top(results, options.top, options.one_per_cluster)};
    TextStyle name = {.anchor = ANCHOR_END, .room = LABEL_ROOM};
    double names_end = 60;
    for (size_t i = 0; i < chart.top_rows.count; i++)
        names_end =
            fmax(names_end,
                 CANVAS_MARGIN + svg_text_width(name, results->labels[chart.top_rows.rows[i]]));
    size_t panels = results->kind == RESULTS_MDGSA ? analysis->pair.count : 1;
    double panel_width = panels == 1 ? 250 : 115, x = names_end + 10;
    double width = x + (double)panels * (panel_width + PANEL_GAP);
    for (TextColumn kind = 0; kind < COLUMN_KINDS; kind++)
        width += heading_of(results, kind) ? COLUMN_WIDTH : 0;

    chart.canvas = canvas_open(width, figure_title(options, TITLES[results->kind]));
    draw_heading(&chart, options);
    chart.top = chart.canvas.y + 22;
    for (size_t i = 0; i < chart.top_rows.count; i++) {
        double y = middle_of(&chart, i);
        if (i % 2 == 0)
            svg_box(&chart.canvas.svg,
                    (Box){6, y - ROW_HEIGHT / 2.0, width - 6, y + ROW_HEIGHT / 2.0},
                    (Paint){.fill = 0xF5F5F5});
        svg_text(&chart.canvas.svg, (Point){names_end, y}, name,
                 results->labels[chart.top_rows.rows[i]]);
    }
    for (size_t i = 0; i < panels; i++, x += panel_width + PANEL_GAP)
        draw_panel(&chart, analysis->pair.names[i], x, panel_width);
    for (TextColumn kind = 0; kind < COLUMN_KINDS; kind++)
        if (heading_of(results, kind))
            draw_column(&chart, kind, (x += COLUMN_WIDTH) - CANVAS_MARGIN);

    chart.canvas.y = chart.top + (double)chart.top_rows.count * ROW_HEIGHT + AXIS_BELOW;
    canvas_finish(&chart.canvas, out);
    buffer_free(&chart.text);
    free(chart.top_rows.rows);
}
