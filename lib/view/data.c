/* What the page's script needs to open any set, in <template> elements:
 *
 *   #genes    a name on each line.
 *   #members  a line for each set, with data-digits base64 digits for each member: four times the
 *             gene's number, plus 2 for a driver, plus 1 for a negative weight.
 *   #figures  packed: the 256 colours; a member's marker; then each figure's template and its
 * genes' places, as pairs of 16-bit tenths of a pixel. .details  packed, for data-sets sets each: a
 * set's card, then each figure's values and marks.
 *
 * Packed data are fields, each after its 32-bit length, compressed and in base64. Numbers are
 * big-endian. The figures are those of figure.h, so the script draws nothing of its own. */
#include "view/sections.h"

#include <math.h>

enum { MOST_FIGURES = 6, SETS_PER_BLOCK = 128, NO_VALUE = 255 };

/* The page stays under 10 MB. Packed, a set takes about SET_BYTES, and more for the cells, each
 * group, each contrast and each dot. */
enum {
    PAGE_BYTES = 9800000,
    SET_BYTES = 380,
    CELLS_BYTES = 130,
    GROUP_BYTES = 12,
    CONTRAST_BYTES = 15,
    FEWEST_DOTS = 60
};
constexpr double DOT_BYTES = 1.4;

typedef struct {
    Analysis *analysis;
    SetFigure *figures[MOST_FIGURES];
    size_t count;
} SetFigures;

bool data_choose_pair(const Analysis *analysis, size_t number, FigureOptions *options)
{
    const Names *names = &analysis->measurements;
    if (names->count <= 2)
        return number == 0;
    /* Every pair of three or four; of more, each with the next. */
    for (size_t x = 0; x < names->count; x += names->count > 4 ? 2 : 1)
        for (size_t y = x + 1; y < (names->count > 4 ? x + 2 : names->count); y++)
            if (number-- == 0) {
                options->pair[0] = names_at(names, y == names->count ? 0 : x);
                options->pair[1] = names_at(names, y == names->count ? x : y);
                return true;
            }
    return false;
}

static void add_field(Buffer *out, Buffer *field)
{
    markup_add_big_endian(out, field->length, 4);
    buffer_add_text(out, buffer_text(field));
    field->length = 0;
}

static void add_packed(Buffer *out, const char *attributes, Buffer *fields)
{
    Buffer packed = {};
    markup_add_deflated(&packed, buffer_text(fields));
    buffer_printf(out, "<template %s>", attributes);
    markup_add_base64(out, buffer_text(&packed));
    buffer_add(out, "</template>\n");
    buffer_free(&packed);
    buffer_free(fields);
}

static void add_members(Buffer *out, Analysis *analysis, SetList sets)
{
    const Names *genes = &analysis_members(analysis)->genes;
    buffer_add(out, "<template id=\"genes\">");
    for (size_t i = 0; i < genes->count; i++)
        markup_format(out, "%s\n", names_at(genes, i));
    int digits = 1;
    while (4 * genes->count > (size_t)1 << 6 * digits)
        digits++;
    buffer_printf(out, "</template>\n<template id=\"members\" data-digits=\"%d\">", digits);
    for (size_t i = 0; i < sets.count; i++) {
        GeneRows members = analysis_members_of(analysis, sets.names[i]);
        for (const GeneRow *row = members.rows; row < members.rows + members.count; row++) {
            size_t code = 4 * (size_t)row->gene + (row->is_driver ? 2 : 0) + (row->weight < 0);
            for (int digit = digits; digit-- > 0;)
                buffer_add_char(out, MARKUP_BASE64[code >> 6 * digit & 63]);
        }
        buffer_add_char(out, '\n');
    }
    buffer_add(out, "</template>\n");
}

static SetFigures open_figures(Analysis *analysis, size_t dots)
{
    SetFigures open = {analysis};
    FigureOptions options = {.top = 6, .width = FIGURE_CARD_WIDTH, .most_dots = dots};
    bool has_cells = figure_has_cells(analysis);
    if (figure_has_groups(analysis)) {
        options.most_dots = has_cells ? dots / 3 : dots;
        open.figures[open.count++] = figure_open_groups(analysis, options);
        options.most_dots = dots - open.figures[0]->value_count / 2;
    }
    if (has_cells)
        open.figures[open.count++] = figure_open_cells(analysis, options);
    for (size_t i = 0;
         analysis->ranks && open.count < MOST_FIGURES && data_choose_pair(analysis, i, &options);
         i++)
        open.figures[open.count++] = figure_open_ellipse(analysis, options);
    return open;
}

static void add_templates(Buffer *out, const SetFigures *open)
{
    Buffer fields = {}, field = {};
    for (int value = 0; value <= NO_VALUE; value++)
        buffer_printf(&field, "#%06x ",
                      figure_value_color(value == NO_VALUE ? (double)NAN : value));
    add_field(&fields, &field);
    svg_marker(&field, (Point){svg_hole(0), svg_hole(1)}, FIGURE_MEMBER, "");
    add_field(&fields, &field);
    for (SetFigure *const *at = open->figures; at < open->figures + open->count; at++) {
        figure_finish_template(*at, &field);
        add_field(&fields, &field);
        size_t places = (*at)->genes ? 2 * open->analysis->members->genes.count : 0;
        for (const Point *gene = (*at)->genes; places > 0; gene++, places--) {
            markup_add_big_endian(&field, (size_t)lrint(10 * gene->x), 2);
            markup_add_big_endian(&field, (size_t)lrint(10 * gene->y), 2);
        }
        add_field(&fields, &field);
    }
    add_packed(out, "id=\"figures\"", &fields);
    buffer_free(&field);
}

static void add_details(Buffer *out, const SetFigures *open, SetList sets)
{
    Buffer fields = {}, field = {}, marks = {};
    for (const char **set = sets.names; set < sets.names + sets.count; set++) {
        card_add(&field, open->analysis, *set);
        add_field(&fields, &field);
        for (SetFigure *const *at = open->figures; at < open->figures + open->count; at++) {
            double *values = NEW(double, (*at)->value_count);
            if ((*at)->measure(*at, *set, values, &marks)) {
                canvas_add_title(&(*at)->frame, &marks, analysis_label(open->analysis, *set));
                for (size_t i = 0; i < (*at)->value_count; i++)
                    buffer_add_char(&field, (char)(isnan(values[i]) ? NO_VALUE : lrint(values[i])));
            }
            add_field(&fields, &field);
            add_field(&fields, &marks);
            free(values);
        }
    }
    field.length = 0;
    buffer_printf(&field, "class=\"details\" data-sets=\"%d\"", SETS_PER_BLOCK);
    add_packed(out, buffer_string(&field), &fields);
    buffer_free(&field);
    buffer_free(&marks);
}

void data_add(Buffer *out, Analysis *analysis, SetList sets)
{
    if (analysis_has_members(analysis))
        add_members(out, analysis, sets);
    size_t groups = figure_has_groups(analysis)
                        ? size_min(analysis->by->groups.names.count, FIGURE_MOST_GROUPS)
                        : 0;
    size_t bytes = SET_BYTES + (figure_has_cells(analysis) ? CELLS_BYTES : 0U) +
                   GROUP_BYTES * groups +
                   CONTRAST_BYTES * size_min(analysis_main_results(analysis)->contrasts.count, 4);
    double room =
        (PAGE_BYTES - (double)out->length) / (double)size_max(sets.count, 1) - (double)bytes;
    SetFigures open = open_figures(analysis, (size_t)fmax(room / DOT_BYTES, FEWEST_DOTS));
    add_templates(out, &open);

    /* The weakest sets go without details if the page is full even so. */
    size_t blocks = (sets.count + SETS_PER_BLOCK - 1) / SETS_PER_BLOCK;
    bool is_full = false;
#pragma omp parallel for ordered schedule(dynamic) if (blocks > 1)
    for (size_t i = 0; i < blocks; i++) {
        Buffer block = {};
        size_t first = i * SETS_PER_BLOCK;
        add_details(&block, &open,
                    (SetList){sets.names + first, size_min(SETS_PER_BLOCK, sets.count - first)});
#pragma omp ordered
        if (!(is_full |= i > 0 && out->length + block.length > PAGE_BYTES))
            buffer_add_text(out, buffer_text(&block));
        buffer_free(&block);
    }
    if (is_full)
        message_warning("the page has no room for the weakest sets' figures; gsa-plot draws them");
}
