/* Greedy point-feature label placement: each label takes the cheapest free place around its point.
 */
#include "view/plot.h"

#include "base/number.h"

#include <math.h>

enum { DIRECTIONS = 16, MOST_MARKS = 2000 };

typedef struct {
    Box box;
    Point from, to; /* the line from the point to the box */
} Placement;

static bool holds(Box box, Point at, double border)
{
    return at.x > box.left - border && at.x < box.right + border && at.y > box.top - border &&
           at.y < box.bottom + border;
}

static bool overlap(Box a, Box b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static bool line_enters(Placement line, Box box)
{
    int steps = (int)(hypot(line.to.x - line.from.x, line.to.y - line.from.y) / 3) + 1;
    for (int i = 1; i <= steps; i++)
        if (holds(box,
                  (Point){line.from.x + (line.to.x - line.from.x) * i / steps,
                          line.from.y + (line.to.y - line.from.y) * i / steps},
                  0))
            return true;
    return false;
}

/* A label above or below its point slides sideways to stay in the area. */
static Placement placement_at(Box area, Point at, double distance, double angle, double width)
{
    const double height = FONT_SMALL + 3;
    double dx = cos(angle), dy = sin(angle);
    Point to = {rint(at.x + distance * dx), rint(at.y + distance * dy)};
    double left = to.x - width * (dx > 0.1 ? 0 : dx < -0.1 ? 1 : 0.5);
    double top = to.y - height * (1 - dy) / 2;
    if (fabs(dx) <= 0.1)
        left = fmax(fmin(left, area.right - width - 2), area.left + 2);
    left = rint(left);
    top = rint(top);
    return (Placement){
        {left, top, left + width, top + height}, {rint(at.x + 4 * dx), rint(at.y + 4 * dy)}, to};
}

static bool is_free(Placement place, Box area, const Placement *taken, size_t count)
{
    if (!holds(area, (Point){place.box.left, place.box.top}, 0) ||
        !holds(area, (Point){place.box.right, place.box.bottom}, 0))
        return false;
    for (const Placement *other = taken; other < taken + count; other++)
        if (overlap(place.box, other->box) || line_enters(place, other->box) ||
            line_enters(*other, place.box))
            return false;
    return true;
}

typedef struct {
    Box area;
    const Label *labels;
    const Point *marks;
    Placement *taken;
    size_t label_count, mark_count, taken_count;
} LabelPlacer;

/* The penalty for the points that the box covers, in pixels of distance. */
static double cost_of_covering(const LabelPlacer *placer, Box box)
{
    double cost = 0;
    for (size_t i = 0; i < placer->mark_count; i += placer->mark_count / MOST_MARKS + 1)
        cost += holds(box, placer->marks[i], 3) ? 40 : 0;
    for (size_t i = 0; i < placer->label_count; i++)
        cost += holds(box, placer->labels[i].at, 5) ? 200 : 0;
    return cost;
}

static bool find_place(const LabelPlacer *placer, Point at, double width, Placement *best)
{
    static const double DISTANCES[] = {8, 16, 26, 40, 58, 80, 110};
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(DISTANCES) && DISTANCES[i] < least; i++)
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            Placement place = placement_at(placer->area, at, DISTANCES[i],
                                           2 * M_PI * direction / DIRECTIONS, width);
            if (!is_free(place, placer->area, placer->taken, placer->taken_count))
                continue;
            double cost = DISTANCES[i] + cost_of_covering(placer, place.box);
            if (cost < least) {
                least = cost;
                *best = place;
            }
        }
    return least < INFINITY;
}

void labels_draw(const Plot *plot, const Label *labels, size_t count, const Point *marks,
                 size_t mark_count)
{
    TextStyle style = {FONT_SMALL, ANCHOR_MIDDLE,
                       .room = fmin(plot->box.right - plot->box.left - 40, 240)};
    LabelPlacer placer = {plot->box, labels, marks, NEW(Placement, count), count, mark_count, 0};
    for (const Label *label = labels; label < labels + count; label++) {
        Placement place = {};
        if (!find_place(&placer, label->at, 2 * ceil(svg_text_width(style, label->text) / 2) + 4,
                        &place))
            continue;
        placer.taken[placer.taken_count++] = place;
        Box box = place.box;
        if (label->set)
            svg_open_link(plot->svg, label->set);
        svg_box(plot->svg, box, (Paint){.fill = COLOR_WHITE, .opacity = 0.75});
        svg_line(plot->svg, place.from, place.to, (Paint){.stroke = COLOR_NOTE, .width = 0.6});
        svg_text(plot->svg, (Point){(box.left + box.right) / 2, (box.top + box.bottom) / 2}, style,
                 label->text);
        buffer_add(plot->svg, label->set ? "</a>" : "");
    }
    free(placer.taken);
}

void labels_draw_keyed(Canvas *canvas, const Plot *plot, const Label *labels, size_t count,
                       const Point *marks, size_t mark_count)
{
    enum { LINE = 14, NUMBER_WIDTH = 24 };
    double left = plot->box.left, room = canvas->width - CANVAS_MARGIN - left, widest = 0;
    TextStyle name = {FONT_SMALL, .room = room};
    for (size_t i = 0; i < count; i++)
        widest = fmax(widest, svg_text_width(name, labels[i].text));
    size_t columns = 2 * (widest + NUMBER_WIDTH) < room ? 2 : 1;
    size_t lines = (count + columns - 1) / columns;

    Label *numbered = NEW(Label, count);
    Arena arena = {};
    for (size_t i = 0; i < count; i++) {
        char *number = arena_new(&arena, NUMBER_BYTES);
        *number_format(number, (double)(i + 1), 8) = '\0';
        numbered[i] = (Label){labels[i].at, number, labels[i].set};
        svg_marker(plot->svg, labels[i].at, (Marker){SHAPE_CIRCLE, 4.6, {.stroke = COLOR_INK}},
                   nullptr);
        Point at = {left + (i < lines ? 0 : room / 2 + NUMBER_WIDTH / 2.0),
                    canvas->y + LINE * (double)(1 + i - (i < lines ? 0 : lines))};
        svg_text(plot->svg, (Point){at.x - 6, at.y},
                 (TextStyle){FONT_SMALL, ANCHOR_END, .bold = true}, number);
        if (labels[i].set)
            svg_open_link(plot->svg, labels[i].set);
        svg_text(plot->svg, at, name, labels[i].text);
        buffer_add(plot->svg, labels[i].set ? "</a>" : "");
    }
    canvas->y += count ? LINE * (double)lines + 4 : 0;
    labels_draw(plot, numbered, count, marks, mark_count);
    free(numbered);
    arena_free(&arena);
}
