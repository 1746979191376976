/* One set's activity against the --by column, beside its histogram (Martignetti et al. 2016,
 * Figures 3, 5 and 6B). */
#include "stats/order.h"
#include "view/figure.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { HEIGHT = 260, SIDE = 60, MOST_DOTS = 1200, FEWEST_FOR_BOX = 5, TREND_STEPS = 24 };

static const Paint MEDIAN_LINE = {.stroke = COLOR_INK, .width = 1.6};

/* The samples that have both values, by rising group and then activity. */
typedef struct {
    const SampleColumn *by;
    const Names *names;
    size_t *samples;
    double *activity;
    size_t count;
    size_t *starts; /* of each group, and the end of the last */
    size_t groups;
} GroupedValues;

static GroupedValues group_values(const SampleColumn *by, const Matrix *matrix, const double *row)
{
    size_t all = matrix->columns, groups = by->groups.names.count;
    GroupedValues values = {
        by,    &matrix->samples, NEW(size_t, all), NEW(double, all), 0, NEW(size_t, groups + 1),
        groups};
    Ranked *ranked = NEW(Ranked, 2 * all);
    for (size_t j = 0; j < all; j++)
        if (!isnan(row[j]) && by->groups.of[j] != NOT_FOUND)
            ranked[values.count++] = (Ranked){row[j], j};
    order_sort(ranked, ranked + all, values.count);
    for (size_t i = 0; i < values.count; i++) {
        ranked[i].value = (double)by->groups.of[ranked[i].index];
        values.starts[by->groups.of[ranked[i].index] + 1]++;
    }
    order_sort(ranked, ranked + all, values.count);
    for (size_t i = 0; i < values.count; i++) {
        values.samples[i] = ranked[i].index;
        values.activity[i] = row[ranked[i].index];
    }
    for (size_t group = 0; group < groups; group++)
        values.starts[group + 1] += values.starts[group];
    free(ranked);
    return values;
}

static size_t size_of(const GroupedValues *values, size_t group)
{
    return values->starts[group + 1] - values->starts[group];
}

/* Evenly through the order, so that the dots keep the shape of each group. */
static void draw_dots(const Plot *plot, const GroupedValues *values, double jitter)
{
    const SampleColumn *by = values->by;
    size_t shown = size_min(values->count, MOST_DOTS);
    Marker dot = {.radius = shown > 400 ? 1.6 : shown > 60 ? 2.3 : 3.3, .paint.opacity = 0.75};
    for (size_t k = 0; k < shown; k++) {
        size_t i = (2 * k + 1) * values->count / (2 * shown), sample = values->samples[i];
        size_t group = by->groups.of[sample];
        double x = by->numbers ? by->numbers[sample] : (double)group;
        Point at = plot_point(plot, x, values->activity[i]);
        at.x +=
            jitter * (2 * fmod(0.5 + (double)k * 0.618034, 1) - 1); /* a low-discrepancy sequence */
        dot.paint.fill = color_of_group(by->numbers ? 0 : group);
        svg_marker(plot->svg, at, dot, shown <= 300 ? names_at(values->names, sample) : NULL);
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

static void draw_group_names(Canvas *canvas, const Plot *plot, const GroupedValues *values,
                             double step)
{
    const Names *names = &values->by->groups.names;
    TextStyle name = {.anchor = ANCHOR_MIDDLE, .room = 200};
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
            buffer_printf(&text, "%s (%zu)", names_at(names, i), size_of(values, i));
            name = (TextStyle){.anchor = ANCHOR_END, .angle = 90, .room = 200};
            svg_text(plot->svg, (Point){x, bottom + 6}, name, buffer_string(&text));
            depth = fmax(depth, svg_text_width(name, buffer_string(&text)));
        } else {
            buffer_printf(&text, "n = %zu", size_of(values, i));
            svg_text(plot->svg, (Point){x, bottom + 11}, name, names_at(names, i));
            svg_text(plot->svg, (Point){x, bottom + 25},
                     (TextStyle){FONT_SMALL, ANCHOR_MIDDLE, COLOR_NOTE}, buffer_string(&text));
        }
    }
    buffer_free(&text);
    svg_text(plot->svg, (Point){(plot->box.left + plot->box.right) / 2, bottom + depth + 21},
             (TextStyle){FONT_AXIS, ANCHOR_MIDDLE, .room = plot->box.right - plot->box.left},
             values->by->name);
    canvas->y = bottom + depth + 28;
}

static void draw_groups(Canvas *canvas, const Plot *plot, const GroupedValues *values)
{
    double step = (plot->box.right - plot->box.left) / 1.08 / (double)values->groups;
    double half = fmin(0.32 * step, 34);
    draw_dots(plot, values, 0.75 * half);
    Point medians[FIGURE_MOST_GROUPS];
    size_t count = 0;
    for (size_t group = 0; group < values->groups; group++) {
        const double *sorted = values->activity + values->starts[group];
        size_t size = size_of(values, group);
        if (size == 0)
            continue;
        Point at = medians[count++] =
            plot_point(plot, (double)group, gsl_stats_median_from_sorted_data(sorted, 1, size));
        if (size >= FEWEST_FOR_BOX)
            draw_box(plot, sorted, size, at.x, half);
        svg_line(plot->svg, (Point){at.x - half, at.y}, (Point){at.x + half, at.y}, MEDIAN_LINE);
    }
    if (are_times(&values->by->groups.names))
        svg_path(plot->svg, medians, count, (Paint){.stroke = COLOR_INK, .dashed = true});
    draw_group_names(canvas, plot, values, step);
}

/* The median at each value; or, if there are many values, in a moving fifth of the samples. */
static void draw_trend(const Plot *plot, const GroupedValues *values)
{
    draw_dots(plot, values, 0);
    bool by_value = values->groups <= TREND_STEPS;
    size_t window = values->count / 5, count = 0;
    Point medians[TREND_STEPS];
    double *copy = NEW(double, values->count);
    for (size_t i = 0; i < size_min(values->groups, TREND_STEPS); i++) {
        size_t start =
            by_value ? values->starts[i] : i * (values->count - window) / (TREND_STEPS - 1);
        size_t size = by_value ? size_of(values, i) : window;
        if (size == 0)
            continue;
        memcpy(copy, values->activity + start, size * sizeof *copy);
        medians[count++] = plot_point(plot, values->by->numbers[values->samples[start + size / 2]],
                                      order_median(copy, size));
    }
    svg_path(plot->svg, medians, count, MEDIAN_LINE);
    free(copy);
}

static void draw_side(const Plot *plot, const GroupedValues *values)
{
    size_t bins = size_max(8, size_min((size_t)(2 * sqrt((double)values->count)), 30));
    Histogram histogram = histogram_of(&plot->y, values->activity, values->count, bins);
    Axis shares = {.starts_at_zero = true};
    axis_include(&shares, histogram.highest);
    axis_place(&shares, plot->box.right + 10, plot->box.right + SIDE + 10);
    histogram_draw(plot->svg, &histogram, &plot->y, &shares, true,
                   (Paint){COLOR_RULE, COLOR_GREY, .width = 0.7});
    svg_text(plot->svg, (Point){plot->box.right + 10 + SIDE / 2.0, plot->box.bottom + 11},
             (TextStyle){FONT_SMALL, ANCHOR_MIDDLE, COLOR_NOTE}, "all");
}

static void draw_note(Canvas *canvas, Analysis *analysis, const GroupedValues *values,
                      const char *set)
{
    const Results *test = analysis_comparison(analysis);
    size_t row = results_find(test, set);
    Buffer note = {0};
    if (row != NOT_FOUND && test->test_count) {
        buffer_printf(&note, "Test of %s: ", values->by->name);
        if (test->has_q)
            buffer_printf(&note, "p = %.2g, ", test->tests[0].p[row]);
        results_add_q(&note, test, row, test->tests);
        buffer_add(&note, ". ");
    }
    if (values->count > MOST_DOTS)
        buffer_printf(&note, "Dots show %d of ", MOST_DOTS);
    buffer_printf(&note, "%zu samples; %s.", values->count,
                  !values->by->numbers            ? "bars mark medians, and boxes quartiles"
                  : values->groups <= TREND_STEPS ? "the line joins the medians"
                                                  : "the line is a running median");
    canvas_note(canvas, buffer_string(&note));
    buffer_free(&note);
}

void figure_groups(Buffer *out, Analysis *analysis, FigureOptions options)
{
    analysis_require(analysis->sources.by, "--samples FILE and --by COLUMN");
    const SampleColumn *by = analysis_by(analysis);
    if (!figure_can_show(by))
        fail("'%s' has %zu different values, and a figure shows at most %d groups; choose another "
             "column with --by",
             by->name, by->groups.names.count, FIGURE_MOST_GROUPS);
    const Matrix *activity = analysis_activity(analysis);
    size_t row = analysis_choose_set(analysis, options.set, &activity->ids, activity->file);
    const char *set = names_at(&activity->ids, row);
    GroupedValues values = group_values(by, activity, matrix_expand(activity, row));

    Axis x = {by->numbers ? by->name : NULL}, y = {"Activity"};
    axis_include_all(&y, values.activity, values.count);
    if (by->numbers)
        axis_include_all(&x, by->numbers, activity->columns);
    else
        axis_include_all(&x, (double[]){-0.5, (double)values.groups - 0.5}, 2);
    double width = fmax(FIGURE_WIDTH, by->numbers ? 0 : 170 + 17 * (double)values.groups);
    Canvas canvas = canvas_open(width, figure_title(options, analysis_label(analysis, set)));
    draw_note(&canvas, analysis, &values, set);
    Plot plot = plot_open(&canvas, x, y, HEIGHT, SIDE);
    if (by->numbers)
        draw_trend(&plot, &values);
    else
        draw_groups(&canvas, &plot, &values);
    draw_side(&plot, &values);
    canvas_finish(&canvas, out);
    free(values.samples);
    free(values.activity);
    free(values.starts);
}
