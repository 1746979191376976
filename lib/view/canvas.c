#include "view/canvas.h"

#include "view/markup.h"

#include <math.h>

enum { MOST_LINES = 4, KEY_WIDTH = 17, KEY_GAP = 14, LEGEND_LINE = 17 };

static void add_paragraph(Canvas *canvas, Lettering lettering, const char *text)
{
    lettering.room = canvas->width - 2 * CANVAS_MARGIN;
    Text rest = text_of(text);
    for (size_t count = 1; rest.length; count++) {
        double ems = count < MOST_LINES ? svg_room_in_ems(lettering) : INFINITY;
        char *line = text_copy(markup_take_line(&rest, ems));
        svg_text(&canvas->svg, (Point){CANVAS_MARGIN, canvas->y + 0.7 * lettering.size}, lettering,
                 line);
        canvas->y += 1.4 * lettering.size;
        free(line);
    }
}

Canvas canvas_open(double width, const char *title)
{
    Canvas canvas = {.width = ceil(width), .y = 8};
    markup_element(&canvas.svg, "title", title);
    buffer_add(&canvas.svg, "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    add_paragraph(&canvas, (Lettering){FONT_TITLE, .bold = true}, title);
    return canvas;
}

void canvas_finish(Canvas *canvas, Buffer *out)
{
    int width = (int)canvas->width, height = (int)canvas->y + CANVAS_MARGIN;
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" "
                  "xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"%d\" height=\"%d\" "
                  "viewBox=\"0 0 %d %d\" role=\"img\" text-rendering=\"geometricPrecision\" "
                  "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\">\n",
                  width, height, width, height);
    buffer_add_text(out, buffer_text(&canvas->svg));
    buffer_add(out, "</svg>\n");
    buffer_free(&canvas->svg);
    buffer_free(&canvas->scratch);
}

void canvas_note(Canvas *canvas, const char *text)
{
    add_paragraph(canvas, (Lettering){FONT_PLAIN, .color = COLOR_NOTE}, text);
}

void canvas_key(Canvas *canvas, Marker marker, const char *text)
{
    Lettering lettering = {.room = canvas->width - 2 * CANVAS_MARGIN - KEY_WIDTH};
    double width = KEY_WIDTH + svg_text_width(lettering, text);
    if (canvas->legend_x == 0 || canvas->legend_x + width > canvas->width - CANVAS_MARGIN) {
        canvas->y += canvas->legend_x == 0 ? LEGEND_LINE + 4 : LEGEND_LINE;
        canvas->legend_x = CANVAS_MARGIN;
    }
    double y = canvas->y - LEGEND_LINE / 2.0;
    marker.radius = marker.shape == SHAPE_LINE ? 6.5 : marker.shape == SHAPE_SQUARE ? 5 : 4;
    svg_marker(&canvas->svg, (Point){canvas->legend_x + 6, y}, marker, NULL);
    svg_text(&canvas->svg, (Point){canvas->legend_x + KEY_WIDTH, y}, lettering, text);
    canvas->legend_x += width + KEY_GAP;
}

void canvas_key_count(Canvas *canvas, Marker marker, const char *text, size_t count)
{
    canvas->scratch.length = 0;
    buffer_printf(&canvas->scratch, "%s (%zu)", text, count);
    canvas_key(canvas, marker, buffer_string(&canvas->scratch));
}
