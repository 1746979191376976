/* One set's activity against the annotation, beside its histogram (Martignetti et al. 2016, Figures
 * 3, 5 and 6B). */
#include "stats/order.h"
#include "view/figure.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { HEIGHT = 260, SIDE = 60, MOST_DOTS = 1200, FEWEST_FOR_BOX = 5, TREND_STEPS = 24 };

static const Paint MEDIAN_LINE = {.stroke = COLOR_INK, .width = 1.6};

/* The samples that have both values, by rising group and then activity. */
typedef struct {
    const Annotation *annotation;
    const Names *names;
    size_t *samples;
    double *activity;
    size_t count;
    size_t *starts; /* of each group, and the end of the last */
    size_t groups;
} Spread;

static Spread spread_of(const Annotation *annotation, const Matrix *matrix, const double *values)
{
    size_t all = matrix->columns, groups = annotation->groups.names.count;
    Spread spread = {annotation,
                     &matrix->samples,
                     NEW(size_t, all),
                     NEW(double, all),
                     0,
                     NEW(size_t, groups + 1),
                     groups};
    Ranked *ranked = NEW(Ranked, 2 * all);
    for (size_t j = 0; j < all; j++)
        if (!isnan(values[j]) && annotation->groups.of[j] != NOT_FOUND)
            ranked[spread.count++] = (Ranked){values[j], j};
    order_sort(ranked, ranked + all, spread.count);
    for (size_t i = 0; i < spread.count; i++) {
        ranked[i].value = (double)annotation->groups.of[ranked[i].index];
        spread.starts[annotation->groups.of[ranked[i].index] + 1]++;
    }
    order_sort(ranked, ranked + all, spread.count);
    for (size_t i = 0; i < spread.count; i++) {
        spread.samples[i] = ranked[i].index;
        spread.activity[i] = values[ranked[i].index];
    }
    for (size_t group = 0; group < groups; group++)
        spread.starts[group + 1] += spread.starts[group];
    free(ranked);
    return spread;
}

static size_t size_of(const Spread *spread, size_t group)
{
    return spread->starts[group + 1] - spread->starts[group];
}

/* Evenly through the order, so that the dots keep the shape of each group. */
static void draw_dots(const Plot *plot, const Spread *spread, double jitter)
{
    const Annotation *annotation = spread->annotation;
    size_t shown = size_min(spread->count, MOST_DOTS);
    Marker dot = {.radius = shown > 400 ? 1.6 : shown > 60 ? 2.3 : 3.3, .paint.opacity = 0.75};
    for (size_t k = 0; k < shown; k++) {
        size_t i = (2 * k + 1) * spread->count / (2 * shown), sample = spread->samples[i];
        size_t group = annotation->groups.of[sample];
        double x = annotation->numbers ? annotation->numbers[sample] : (double)group;
        Point at = plot_point(plot, x, spread->activity[i]);
        at.x += jitter * (2 * fmod(0.5 + (double)k * 0.618034, 1) - 1); /* golden: evenly spread */
        dot.paint.fill = color_of_group(annotation->numbers ? 0 : group);
        svg_marker(plot->svg, at, dot, shown <= 300 ? names_at(spread->names, sample) : NULL);
    }
}

/* Tukey's: the whiskers reach the last values within 1.5 box lengths. */
static void draw_box(const Plot *plot, const double *sorted, size_t count, double x, double half)
{
    double low = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.25);
    double high = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.75);
    size_t first = 0, last = count - 1;
    while (first < last && sorted[first] < low - 1.5 * (high - low))
        first++;
    while (last > first && sorted[last] > high + 1.5 * (high - low))
        last--;
    Paint line = {.stroke = COLOR_NOTE};
    Box box = {x - half, axis_pixel(&plot->y, high), x + half, axis_pixel(&plot->y, low)};
    svg_box(plot->svg, box, line);
    svg_line(plot->svg, (Point){x, box.top}, (Point){x, axis_pixel(&plot->y, sorted[last])}, line);
    svg_line(plot->svg, (Point){x, box.bottom}, (Point){x, axis_pixel(&plot->y, sorted[first])},
             line);
}

/* As in T0, day_3 and 24h. */
static bool is_unit_of_time(const char *label)
{
    static const char *const UNITS[] = {"t", "min", "h", "hr", "hours", "d", "day", "days", "week"};
    const char *start = label + strcspn(label, "tTmMhHdDwW");
    bool is_first = start == label + strspn(label, "0123456789._- ");
    Text unit = {start, strcspn(start, "0123456789._- ")};
    for (size_t i = 0; is_first && i < COUNT_OF(UNITS); i++)
        if (text_is_any_case(unit, UNITS[i]))
            return true;
    return false;
}

/* Only times in rising order are joined by a line, which would mislead for clusters or donors. */
static bool are_times(const Names *groups)
{
    long last = -1;
    for (size_t i = 0; i < groups->count; i++) {
        const char *digits = strpbrk(names_at(groups, i), "0123456789");
        long time = digits ? strtol(digits, NULL, 10) : -1;
        if (time <= last || !is_unit_of_time(names_at(groups, i)))
            return false;
        last = time;
    }
    return groups->count > 2;
}

static void draw_group_names(Canvas *canvas, const Plot *plot, const Spread *spread, double step)
{
    const Names *names = &spread->annotation->groups.names;
    Lettering name = {.anchor = ANCHOR_MIDDLE, .room = 200};
    double widest = 44, bottom = plot->box.bottom, depth = 22;
    for (size_t i = 0; i < names->count; i++)
        widest = fmax(widest, svg_text_width(name, names_at(names, i)));
    bool upright = widest + 6 > step;
    svg_line(plot->svg, (Point){plot->box.left, bottom}, (Point){plot->box.right, bottom},
             (Paint){.stroke = COLOR_INK});
    Buffer text = {0};
    for (size_t i = 0; i < names->count; i++) {
        double x = axis_pixel(&plot->x, (double)i);
        text.length = 0;
        if (upright) {
            buffer_printf(&text, "%s (%zu)", names_at(names, i), size_of(spread, i));
            name = (Lettering){.anchor = ANCHOR_END, .angle = 90, .room = 200};
            svg_text(plot->svg, (Point){x, bottom + 6}, name, buffer_string(&text));
            depth = fmax(depth, svg_text_width(name, buffer_string(&text)));
        } else {
            buffer_printf(&text, "n = %zu", size_of(spread, i));
            svg_text(plot->svg, (Point){x, bottom + 11}, name, names_at(names, i));
            svg_text(plot->svg, (Point){x, bottom + 25},
                     (Lettering){FONT_SMALL, ANCHOR_MIDDLE, COLOR_NOTE}, buffer_string(&text));
        }
    }
    buffer_free(&text);
    svg_text(plot->svg, (Point){(plot->box.left + plot->box.right) / 2, bottom + depth + 21},
             (Lettering){FONT_AXIS, ANCHOR_MIDDLE, .room = plot->box.right - plot->box.left},
             spread->annotation->name);
    canvas->y = bottom + depth + 28;
}

static void draw_groups(Canvas *canvas, const Plot *plot, const Spread *spread)
{
    double step = (plot->box.right - plot->box.left) / 1.08 / (double)spread->groups;
    double half = fmin(0.32 * step, 34);
    draw_dots(plot, spread, 0.75 * half);
    Point medians[FIGURE_MOST_GROUPS];
    size_t count = 0;
    for (size_t group = 0; group < spread->groups; group++) {
        const double *sorted = spread->activity + spread->starts[group];
        size_t size = size_of(spread, group);
        if (size == 0)
            continue;
        Point at = medians[count++] =
            plot_point(plot, (double)group, gsl_stats_median_from_sorted_data(sorted, 1, size));
        if (size >= FEWEST_FOR_BOX)
            draw_box(plot, sorted, size, at.x, half);
        svg_line(plot->svg, (Point){at.x - half, at.y}, (Point){at.x + half, at.y}, MEDIAN_LINE);
    }
    if (are_times(&spread->annotation->groups.names))
        svg_path(plot->svg, medians, count, (Paint){.stroke = COLOR_INK, .dashed = true});
    draw_group_names(canvas, plot, spread, step);
}

/* The median at each value; or, if there are many values, in a moving fifth of the samples. */
static void draw_trend(const Plot *plot, const Spread *spread)
{
    draw_dots(plot, spread, 0);
    bool by_value = spread->groups <= TREND_STEPS;
    size_t window = spread->count / 5, count = 0;
    Point medians[TREND_STEPS];
    double *copy = NEW(double, spread->count);
    for (size_t i = 0; i < size_min(spread->groups, TREND_STEPS); i++) {
        size_t start =
            by_value ? spread->starts[i] : i * (spread->count - window) / (TREND_STEPS - 1);
        size_t size = by_value ? size_of(spread, i) : window;
        if (size == 0)
            continue;
        memcpy(copy, spread->activity + start, size * sizeof *copy);
        medians[count++] =
            plot_point(plot, spread->annotation->numbers[spread->samples[start + size / 2]],
                       order_median(copy, size));
    }
    svg_path(plot->svg, medians, count, MEDIAN_LINE);
    free(copy);
}

static void draw_side(const Plot *plot, const Spread *spread)
{
    size_t bins = size_max(8, size_min((size_t)(2 * sqrt((double)spread->count)), 30));
    Histogram histogram = histogram_of(&plot->y, spread->activity, spread->count, bins);
    Axis shares = {.starts_at_zero = true};
    axis_include(&shares, histogram.highest);
    axis_place(&shares, plot->box.right + 10, plot->box.right + SIDE + 10);
    histogram_draw(plot->svg, &histogram, &plot->y, &shares, true,
                   (Paint){COLOR_RULE, COLOR_GREY, .width = 0.7});
    svg_text(plot->svg, (Point){plot->box.right + 10 + SIDE / 2.0, plot->box.bottom + 11},
             (Lettering){FONT_SMALL, ANCHOR_MIDDLE, COLOR_NOTE}, "all");
}

static void draw_note(Canvas *canvas, Analysis *analysis, const Spread *spread, const char *set)
{
    const Findings *test = analysis_comparison(analysis);
    size_t row = test ? names_find(&test->names, text_of(set)) : NOT_FOUND;
    Buffer note = {0};
    if (row != NOT_FOUND) {
        buffer_printf(&note, "Test of %s: ", spread->annotation->name);
        if (test->has_q)
            buffer_printf(&note, "p = %.2g, ", test->tests[0].p[row]);
        findings_add_q(&note, test, row, test->tests);
        buffer_add(&note, ". ");
    }
    if (spread->count > MOST_DOTS)
        buffer_printf(&note, "Dots show %d of ", MOST_DOTS);
    buffer_printf(&note, "%zu samples; %s.", spread->count,
                  !spread->annotation->numbers    ? "bars mark medians, and boxes quartiles"
                  : spread->groups <= TREND_STEPS ? "the line joins the medians"
                                                  : "the line is a running median");
    canvas_note(canvas, buffer_string(&note));
    buffer_free(&note);
}

void figure_groups(Buffer *out, Analysis *analysis, Request request)
{
    sources_require(analysis->sources.samples, "--samples FILE and --by COLUMN");
    const Annotation *annotation = analysis_annotation(analysis);
    if (!figure_can_annotate(annotation))
        fail("'%s' has %zu different values, and a figure shows at most %d groups; choose another "
             "column with --by",
             annotation->name, annotation->groups.names.count, FIGURE_MOST_GROUPS);
    const Matrix *activity = analysis_activity(analysis);
    size_t row = analysis_choose_set(analysis, request.set, &activity->ids, activity->file);
    const char *set = names_at(&activity->ids, row);
    Spread spread = spread_of(annotation, activity, analysis_activity_row(analysis, row));

    Axis x = {annotation->numbers ? annotation->name : NULL}, y = {"Activity"};
    axis_include_all(&y, spread.activity, spread.count);
    if (annotation->numbers)
        axis_include_all(&x, annotation->numbers, activity->columns);
    else
        axis_include_all(&x, (double[]){-0.5, (double)spread.groups - 0.5}, 2);
    double width = fmax(FIGURE_WIDTH, annotation->numbers ? 0 : 170 + 17 * (double)spread.groups);
    Canvas canvas = canvas_open(width, figure_title(request, analysis_label(analysis, set)));
    draw_note(&canvas, analysis, &spread, set);
    Plot plot = plot_open(&canvas, x, y, HEIGHT, SIDE);
    if (annotation->numbers)
        draw_trend(&plot, &spread);
    else
        draw_groups(&canvas, &plot, &spread);
    draw_side(&plot, &spread);
    canvas_finish(&canvas, out);
    free(spread.samples);
    free(spread.activity);
    free(spread.starts);
}
