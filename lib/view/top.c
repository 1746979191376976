/* The leading sets: a row each, with a panel of bars for each statistic, then columns of text. On a
 * phone, each name has a line of its own. */
#include "view/figure.h"

#include <math.h>

enum { LINE = 17, LABEL_ROOM = 520, PANEL_GAP = 22, COLUMN_WIDTH = 56 };

static const Paint PASSED = {.fill = COLOR_BLUE}, FAILED = {.fill = COLOR_PALE};

typedef struct {
    const char *heading, *axis; /* the heading may be nullptr */
    const char *prefix, *name;  /* of its column */
    const char *test; /* the prefix of the q that colours a bar; nullptr for the verdict */
} Panel;

typedef enum { COLUMN_SIZE, COLUMN_Q, COLUMN_CALL, TEXT_COLUMNS } TextColumn;

typedef struct {
    const Results *results;
    RowList shown;
    Panel panels[MOST_MEASUREMENTS + 1];
    size_t panel_count;
    bool is_narrow;
    Canvas canvas;
    double top, row_height;
    Buffer text;
} BarChart;

static void choose_roma_panel(BarChart *chart)
{
    static const char *const CHOICES[][2] = {{"z_concordance", "Concordance above random sets (z)"},
                                             {"z_L1", "L1 above random sets (z)"},
                                             {"concordance", "Concordance"},
                                             {"L1", "L1: share of variance on PC1"}};
    for (size_t i = 0; chart->panel_count == 0; i++)
        if (results_have(chart->results, CHOICES[i][0]))
            chart->panels[chart->panel_count++] =
                (Panel){nullptr, CHOICES[i][1], "", CHOICES[i][0]};
}

/* MD-GSA's bars say where the genes lie, if the table does: a coefficient's sign may not. */
static void choose_panels(BarChart *chart, const Analysis *analysis)
{
    const Results *results = chart->results;
    Panel *next = chart->panels;
    if (results->kind == RESULTS_ROMA) {
        choose_roma_panel(chart);
        return;
    }
    if (results->kind == RESULTS_ROWS) {
        *next++ = (Panel){nullptr, "Test statistic", "", "stat"};
    } else if (results->kind == RESULTS_GROUPS) {
        if (chart->shown.count && !isnan(results_number(results, chart->shown.rows[0], "", "stat")))
            *next++ = (Panel){"Up or down", "Statistic", "", "stat"};
        *next++ = (Panel){"Change either way", "z", "", "z_change"};
    } else {
        bool has_means = results_have(results, "p_joint");
        for (size_t i = 0; i < size_min(analysis->measurements.count, MOST_MEASUREMENTS); i++) {
            const char *name = names_at(&analysis->measurements, i);
            *next++ = has_means ? (Panel){name, "Mean score", "mean_", name, "q_alone_"}
                                : (Panel){name, "Log odds ratio", "lor_", name, "q_"};
        }
        if (analysis->measurements.count == 2 && analysis->pair.count == PLANE_TERMS)
            *next++ = (Panel){"Interaction", "Log odds ratio", "lor_",
                              analysis->pair.names[TERM_INTERACTION], "q_"};
    }
    chart->panel_count = (size_t)(next - chart->panels);
}

static double middle_of(const BarChart *chart, size_t place)
{
    return chart->top + (double)(place + 1) * chart->row_height - LINE / 2.0;
}

static const char *call_of(const BarChart *chart, size_t row)
{
    return chart->results->patterns ? chart->results->patterns[row]
                                    : results_direction(chart->results, row);
}

static Paint paint_of(const BarChart *chart, const Panel *panel, size_t row)
{
    const Results *results = chart->results;
    if (!results->has_q)
        return PASSED;
    if (!results->significant[row] ||
        (panel->test && !(results_number(results, row, panel->test, panel->name) < results->alpha)))
        return FAILED;
    return results->kind == RESULTS_GROUPS ? (Paint){figure_marker(call_of(chart, row)).paint.fill}
                                           : PASSED;
}

static void draw_panel(BarChart *chart, const Panel *panel, double left, double width)
{
    Buffer *svg = &chart->canvas.svg;
    double *values = figure_numbers(chart->results, panel->prefix, panel->name);
    Axis axis = {panel->axis, .starts_at_zero = true};
    for (size_t i = 0; i < chart->shown.count; i++)
        axis_include(&axis, values[chart->shown.rows[i]]);
    axis_place(&axis, left, left + width);

    double zero = axis_pixel(&axis, 0);
    for (size_t i = 0; i < chart->shown.count; i++) {
        size_t row = chart->shown.rows[i];
        double y = middle_of(chart, i);
        if (!isnan(values[row]))
            svg_box(svg, (Box){zero, y - 5.5, axis_pixel(&axis, values[row]), y + 5.5},
                    paint_of(chart, panel, row));
        svg_line(svg, (Point){zero, y - LINE / 2.0}, (Point){zero, y + LINE / 2.0},
                 (Paint){.stroke = COLOR_INK});
    }
    axis_draw_x(svg, &axis, chart->top + (double)chart->shown.count * chart->row_height + 2);
    if (panel->heading)
        svg_text(svg, (Point){left + width / 2, chart->top - 9},
                 (TextStyle){.anchor = ANCHOR_MIDDLE, .bold = true, .room = width + 16},
                 panel->heading);
    free(values);
}

/* nullptr for a column that is not shown. */
static const char *heading_of(const BarChart *chart, TextColumn column)
{
    const Results *results = chart->results;
    if (column == COLUMN_SIZE)
        return results_have(results, "n") && !chart->is_narrow ? "Genes" : nullptr;
    if (column == COLUMN_CALL)
        return results->patterns ? "Pattern" : results->kind == RESULTS_GROUPS ? "Call" : nullptr;
    if (chart->is_narrow && chart->panel_count > 2)
        return nullptr;
    if (results->test_count > 1)
        return results->has_q ? "Best q" : "Best p";
    return results->has_q ? "q" : results->has_p ? "p" : nullptr;
}

static void draw_column(BarChart *chart, TextColumn column, double right)
{
    const Results *results = chart->results;
    Buffer *svg = &chart->canvas.svg, text = {};
    svg_text(svg, (Point){right, chart->top - 9}, (TextStyle){.anchor = ANCHOR_END, .bold = true},
             heading_of(chart, column));
    for (size_t i = 0; i < chart->shown.count; i++) {
        size_t row = chart->shown.rows[i];
        const ResultsTest *test = results_best_test(results, row);
        text.length = 0;
        if (column == COLUMN_SIZE) {
            buffer_add_number(&text, results_number(results, row, "", "n"), 7);
        } else if (column == COLUMN_CALL) {
            buffer_add(&text, call_of(chart, row));
        } else {
            buffer_add(&text, results_is_bound(results, row, test) ? "<" : "");
            buffer_add_number(&text, (results->has_q ? test->q : test->p)[row], 2);
        }
        svg_text(svg, (Point){right, middle_of(chart, i)},
                 (TextStyle){.anchor = ANCHOR_END, .room = COLUMN_WIDTH - 4}, buffer_string(&text));
    }
    buffer_free(&text);
}

static void draw_heading(BarChart *chart, FigureOptions options)
{
    const Results *results = chart->results;
    size_t count = 0, significant = 0;
    bool is_clustered = false;
    for (size_t row = 0; row < results->count; row++) {
        if (options.contrast &&
            strcmp(names_at(&results->contrasts, results->contrast_of[row]), options.contrast) != 0)
            continue;
        count++;
        significant += results->significant[row];
        is_clustered |= options.one_per_cluster && results->representatives[row] != row;
    }
    Buffer *text = &chart->text;
    buffer_printf(text, "The leading %zu of %zu%s.", chart->shown.count, count,
                  is_clustered ? ", one from each cluster of similar sets" : "");
    if (results->has_q && significant)
        buffer_printf(text, " In all, %zu %s significant.", significant,
                      significant > 1 ? "are" : "is");
    else if (results->has_q)
        buffer_add(text, " None is significant.");
    if (results->has_q)
        buffer_printf(text, " Grey bars do not reach q < %g.", results->alpha);
    canvas_note(&chart->canvas, buffer_string(text));
}

static void draw_names(BarChart *chart, FigureOptions options, TextStyle style, double x)
{
    const Results *results = chart->results;
    size_t prefix = 0; /* dropped if any name would be cut */
    for (size_t i = 0; i < chart->shown.count && prefix == 0; i++)
        if (svg_text_width((TextStyle){}, results->labels[chart->shown.rows[i]]) > style.room)
            prefix = figure_shared_prefix(results);
    for (size_t i = 0; i < chart->shown.count; i++) {
        size_t row = chart->shown.rows[i];
        double top = chart->top + (double)i * chart->row_height;
        if (i % 2 == 0)
            svg_box(&chart->canvas.svg,
                    (Box){6, top, chart->canvas.width - 6, top + chart->row_height},
                    (Paint){.fill = 0xF5F5F5});
        figure_set_text(&chart->canvas.svg, options, results_name(results, row),
                        (Point){x, top + LINE / 2.0}, style, results->labels[row] + prefix);
    }
}

static const char *title_of(Buffer *out, const Results *results, const char *contrast)
{
    static const char *const TITLES[] = {[RESULTS_ROMA] = "Sets against random sets",
                                         [RESULTS_MDGSA] = "Sets by their strongest test",
                                         [RESULTS_GROUPS] = "Sets by their difference",
                                         [RESULTS_ROWS] = "Strongest differences between samples"};
    buffer_printf(out, "%s%s%s", TITLES[results->kind], contrast && *contrast ? ": " : "",
                  contrast ? contrast : "");
    return buffer_string(out);
}

void figure_top(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const Results *results = figure_results(analysis, options);
    if (!options.contrast && results->contrasts.count)
        options.contrast = names_at(&results->contrasts, 0);
    BarChart chart = {results, figure_top_rows(results, options),
                      .is_narrow = options.width == FIGURE_PHONE_WIDTH};
    choose_panels(&chart, analysis);
    double panels = (double)chart.panel_count, columns = 0, x = CANVAS_MARGIN + 6;
    for (TextColumn column = 0; column < TEXT_COLUMNS; column++)
        columns += heading_of(&chart, column) ? COLUMN_WIDTH : 0;
    double panel_width = chart.is_narrow
                             ? fmax((options.width - x - columns) / panels - PANEL_GAP, 70)
                         : panels == 1 ? 220
                                       : 112;
    double rest = panels * (panel_width + PANEL_GAP) + columns;
    TextStyle name = {.room = x + rest - 2 * CANVAS_MARGIN};
    if (!chart.is_narrow) {
        name = (TextStyle){.anchor = ANCHOR_END,
                           .room = options.width > 0 ? fmax(options.width - rest - 22, 260)
                                                     : LABEL_ROOM};
        x = 70;
        for (size_t i = 0; i < chart.shown.count; i++)
            x = fmax(x, CANVAS_MARGIN + 10 +
                            svg_text_width(name, results->labels[chart.shown.rows[i]]));
    }

    Buffer title = {};
    chart.canvas =
        canvas_open(x + rest, figure_title(options, title_of(&title, results, options.contrast)));
    draw_heading(&chart, options);
    chart.top = chart.canvas.y + 22;
    chart.row_height = chart.is_narrow ? 2 * LINE : LINE;
    draw_names(&chart, options, name, chart.is_narrow ? CANVAS_MARGIN : x - 10);
    for (size_t i = 0; i < chart.panel_count; i++, x += panel_width + PANEL_GAP)
        draw_panel(&chart, &chart.panels[i], x, panel_width);
    for (TextColumn column = 0; column < TEXT_COLUMNS; column++)
        if (heading_of(&chart, column))
            draw_column(&chart, column, (x += COLUMN_WIDTH) - CANVAS_MARGIN);

    chart.canvas.y = chart.top + (double)chart.shown.count * chart.row_height + AXIS_BELOW;
    canvas_finish(&chart.canvas, out);
    buffer_free(&title);
    buffer_free(&chart.text);
    free(chart.shown.rows);
}
