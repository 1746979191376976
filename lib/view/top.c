/* The leading sets: a row each, with a panel of bars for each statistic, then columns of text. */
#include "view/figure.h"

#include <math.h>

enum { ROW_HEIGHT = 17, LABEL_ROOM = 520, PANEL_GAP = 22, COLUMN_WIDTH = 58 };

static const Paint PASSED = {.fill = COLOR_BLUE}, FAILED = {.fill = COLOR_PALE};

typedef struct {
    const Findings *findings;
    Leaders leaders;
    Canvas canvas;
    double top; /* of the first row */
    Buffer text;
} Ranking;

static double middle_of(const Ranking *ranking, size_t place)
{
    return ranking->top + ((double)place + 0.5) * ROW_HEIGHT;
}

static void draw_panel(Ranking *ranking, const Test *test, double left, double width)
{
    const Findings *findings = ranking->findings;
    Buffer *svg = &ranking->canvas.svg;
    bool has_z = findings_have(findings, "z_L1"), is_term = findings->method == METHOD_MDGSA;
    const double *values = has_z ? findings->z : test->effect;
    Axis axis = {is_term                              ? "Log odds ratio"
                 : findings->method == METHOD_COMPARE ? "Test statistic"
                 : has_z                              ? "L1 above random sets (z)"
                                                      : "L1: share of variance on PC1",
                 .starts_at_zero = true};
    for (size_t i = 0; i < ranking->leaders.count; i++)
        axis_include(&axis, values[ranking->leaders.rows[i]]);
    axis_place(&axis, left, left + width);

    double zero = axis_pixel(&axis, 0);
    for (size_t i = 0; i < ranking->leaders.count; i++) {
        size_t row = ranking->leaders.rows[i];
        double y = middle_of(ranking, i);
        if (!isnan(values[row]))
            svg_box(svg, (Box){zero, y - 5.5, axis_pixel(&axis, values[row]), y + 5.5},
                    test->q[row] < findings->alpha || !findings->has_q ? PASSED : FAILED);
    }
    double bottom = ranking->top + (double)ranking->leaders.count * ROW_HEIGHT + 2;
    svg_line(svg, (Point){zero, ranking->top}, (Point){zero, bottom}, (Paint){.stroke = COLOR_INK});
    axis_draw_x(svg, &axis, bottom);
    if (is_term)
        svg_text(svg, (Point){left + width / 2, ranking->top - 9},
                 (Lettering){.anchor = ANCHOR_MIDDLE, .bold = true, .room = width + 16},
                 test == &findings->tests[TERM_INTERACTION] ? "Interaction" : test->name);
}

typedef enum { COLUMN_SIZE, COLUMN_Q, COLUMN_PATTERN, COLUMN_KINDS } ColumnKind;

static const char *heading_of(const Findings *findings, ColumnKind kind)
{
    if (kind == COLUMN_SIZE)
        return findings_have(findings, "n") ? "Genes" : NULL;
    if (kind == COLUMN_PATTERN)
        return findings->patterns ? "Pattern" : NULL;
    if (findings->method == METHOD_MDGSA && findings->test_count > 1)
        return findings->has_q ? "Best q" : findings->has_p ? "Best p" : NULL;
    return findings->has_q ? "q" : findings->has_p ? "p" : NULL;
}

static void draw_column(Ranking *ranking, ColumnKind kind, double right)
{
    const Findings *findings = ranking->findings;
    Buffer *svg = &ranking->canvas.svg, *text = &ranking->text;
    svg_text(svg, (Point){right, ranking->top - 9}, (Lettering){.anchor = ANCHOR_END, .bold = true},
             heading_of(findings, kind));
    for (size_t i = 0; i < ranking->leaders.count; i++) {
        size_t row = ranking->leaders.rows[i];
        const Test *test = findings_main_test(findings, row);
        text->length = 0;
        if (kind == COLUMN_SIZE) {
            buffer_add_number(text, findings->sizes[row], 7);
        } else if (kind == COLUMN_PATTERN) {
            buffer_add(text, findings->patterns[row]);
        } else {
            buffer_add(text, findings_is_bound(findings, row, test) ? "<" : "");
            buffer_add_number(text, (findings->has_q ? test->q : test->p)[row], 2);
        }
        svg_text(svg, (Point){right, middle_of(ranking, i)},
                 (Lettering){.anchor = ANCHOR_END, .room = COLUMN_WIDTH - 4}, buffer_string(text));
    }
}

static void draw_heading(Ranking *ranking, Request request)
{
    static const char *const CLAIMS[] = {"overdispersed", "with a pattern", "significant"};
    const Findings *findings = ranking->findings;
    Buffer *text = &ranking->text;
    buffer_printf(text, "The leading %zu of %zu%s.", ranking->leaders.count, findings->count,
                  request.one_per_cluster && findings_have(findings, "representative")
                      ? ", one from each cluster"
                      : "");
    if (findings->has_q && findings->significant_count)
        buffer_printf(text, " In all, %zu %s.", findings->significant_count,
                      CLAIMS[findings->method]);
    else if (findings->has_q)
        buffer_add(text, " None is significant.");
    canvas_note(&ranking->canvas, buffer_string(text));
    for (int passed = 1; findings->has_q && passed >= 0; passed--) {
        text->length = 0;
        buffer_printf(text, "q %s %g", passed ? "<" : "\u2265", findings->alpha);
        canvas_key(&ranking->canvas, (Marker){SHAPE_SQUARE, .paint = passed ? PASSED : FAILED},
                   buffer_string(text));
    }
}

void figure_top(Buffer *out, Analysis *analysis, Request request)
{
    static const char *const TITLES[] = {"Sets by overdispersion", "Sets by their strongest term",
                                         "Strongest differences between samples"};
    const Findings *findings = analysis_findings(analysis);
    Ranking ranking = {findings, findings_leaders(findings, request.top, request.one_per_cluster)};
    Lettering name = {.anchor = ANCHOR_END, .room = LABEL_ROOM};
    double names_end = 60;
    for (size_t i = 0; i < ranking.leaders.count; i++)
        names_end =
            fmax(names_end,
                 CANVAS_MARGIN + svg_text_width(name, findings->labels[ranking.leaders.rows[i]]));
    size_t panels = findings->method == METHOD_MDGSA ? findings->test_count : 1;
    double panel_width = panels == 1 ? 250 : 115, x = names_end + 10;
    double width = x + (double)panels * (panel_width + PANEL_GAP);
    for (ColumnKind kind = 0; kind < COLUMN_KINDS; kind++)
        width += heading_of(findings, kind) ? COLUMN_WIDTH : 0;

    ranking.canvas = canvas_open(width, figure_title(request, TITLES[findings->method]));
    draw_heading(&ranking, request);
    ranking.top = ranking.canvas.y + 22;
    for (size_t i = 0; i < ranking.leaders.count; i++) {
        double y = middle_of(&ranking, i);
        if (i % 2 == 0)
            svg_box(&ranking.canvas.svg,
                    (Box){6, y - ROW_HEIGHT / 2.0, width - 6, y + ROW_HEIGHT / 2.0},
                    (Paint){.fill = 0xF5F5F5});
        svg_text(&ranking.canvas.svg, (Point){names_end, y}, name,
                 findings->labels[ranking.leaders.rows[i]]);
    }
    for (size_t i = 0; i < panels; i++, x += panel_width + PANEL_GAP)
        draw_panel(&ranking, &findings->tests[i], x, panel_width);
    for (ColumnKind kind = 0; kind < COLUMN_KINDS; kind++)
        if (heading_of(findings, kind))
            draw_column(&ranking, kind, (x += COLUMN_WIDTH) - CANVAS_MARGIN);

    ranking.canvas.y = ranking.top + (double)ranking.leaders.count * ROW_HEIGHT + AXIS_BELOW;
    canvas_finish(&ranking.canvas, out);
    buffer_free(&ranking.text);
    free(ranking.leaders.rows);
}
