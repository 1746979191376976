/* One set's level or activity against the --by column (Martignetti et al. 2016, Figures 3, 5 and
 * 6B). Its values are heights, down from the top of the plot: the dots', then each bin's summary.
 */
#include "stats/order.h"
#include "view/figure.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { HEIGHT = 250, LEFT = 72, SIDE = 60, MOST_DOTS = 1200, FEWEST_FOR_BOX = 5, TREND_STEPS = 24 };
enum { MEAN, LOW_WHISKER, LOW_QUARTILE, MEDIAN, HIGH_QUARTILE, HIGH_WHISKER, SUMMARY };

static const Paint MEAN_LINE = {.stroke = COLOR_INK, .width = 2.4};

/* A group, or a window of a trend. */
typedef struct {
    size_t start, size; /* among the samples */
    double x;
    size_t first_value;
    bool has_box;
} SampleBin;

typedef struct {
    SetFigure base;
    const SampleColumn *by;
    size_t *samples, count; /* those with a value in the column, by rising group */
    size_t dots;
    SampleBin bins[FIGURE_MOST_GROUPS];
    size_t bin_count;
    double half; /* of a box's width */
    bool has_histogram;
    Plot plot;
} GroupsFigure;

/* Evenly through the order, so that each group keeps its share. */
static size_t sample_of_dot(const GroupsFigure *figure, size_t dot)
{
    return figure->samples[(2 * dot + 1) * figure->count / (2 * figure->dots)];
}

/* R's type 7. It reorders the values. */
static double quantile(double *values, size_t count, double share)
{
    double place = share * (double)(count - 1);
    size_t below = (size_t)place;
    double low = gsl_stats_select(values, 1, count, below);
    double high = below + 1 < count ? gsl_stats_min(values + below + 1, 1, count - below - 1) : low;
    return low + (place - (double)below) * (high - low);
}

/* Tukey's: the whiskers reach the last values within 1.5 box lengths. */
static void summarise_box(double *values, size_t count, double *summary)
{
    double low = summary[LOW_QUARTILE] = quantile(values, count, 0.25);
    double high = summary[HIGH_QUARTILE] = quantile(values, count, 0.75);
    summary[MEDIAN] = quantile(values, count, 0.5);
    summary[LOW_WHISKER] = low;
    summary[HIGH_WHISKER] = high;
    for (size_t i = 0; i < count; i++)
        if (values[i] >= low - 1.5 * (high - low) && values[i] <= high + 1.5 * (high - low)) {
            summary[LOW_WHISKER] = fmin(summary[LOW_WHISKER], values[i]);
            summary[HIGH_WHISKER] = fmax(summary[HIGH_WHISKER], values[i]);
        }
}

/* Adds the scores that are not missing to `scratch`, and returns their number. */
static size_t gather(const GroupsFigure *figure, SampleBin bin, const double *row, double *scratch)
{
    size_t count = 0;
    for (size_t i = bin.start; i < bin.start + bin.size; i++)
        if (!isnan(row[figure->samples[i]]))
            scratch[count++] = row[figure->samples[i]];
    return count;
}

static void add_histogram(Buffer *out, const Plot *plot, const Axis *y, Values all)
{
    size_t bins = size_max(8, size_min((size_t)(2 * sqrt((double)all.count)), 30));
    Histogram histogram = histogram_of(y, all.values, all.count, bins);
    Axis shares = {.starts_at_zero = true};
    axis_include(&shares, histogram.highest);
    axis_place(&shares, plot->box.right + 10, plot->box.right + SIDE + 10);
    histogram_draw(out, &histogram, y, &shares, true,
                   (Paint){COLOR_RULE, COLOR_GREY, .width = 0.7});
    svg_text(out, (Point){plot->box.right + 10 + SIDE / 2.0, plot->box.bottom + 11},
             (TextStyle){FONT_SMALL, ANCHOR_MIDDLE, COLOR_NOTE}, "all");
}

static bool measure(const SetFigure *base, const char *set, double *values, Buffer *marks)
{
    const GroupsFigure *figure = (const GroupsFigure *)base;
    const Matrix *scores = analysis_scores(base->analysis);
    size_t found = names_find(&scores->ids, text_of(set));
    if (found == NOT_FOUND)
        return false;
    const double *row = matrix_expand(scores, found);
    double *scratch = NEW(double, figure->count);
    for (size_t i = 0; i < base->value_count; i++)
        values[i] = i < figure->dots ? row[sample_of_dot(figure, i)] : NAN;
    for (size_t i = 0; i < figure->bin_count; i++) {
        double *summary = values + figure->bins[i].first_value;
        size_t count = gather(figure, figure->bins[i], row, scratch);
        if (count == 0)
            continue;
        /* The test's own mean, where there is one: it counts a donor once, not once for each cell.
         */
        double tested = figure->by->numbers ? NAN : analysis_group_mean(base->analysis, set, i);
        summary[MEAN] = isnan(tested) ? gsl_stats_mean(scratch, 1, count) : tested;
        if (figure->bins[i].has_box)
            summarise_box(scratch, count, summary);
    }
    Axis y = {analysis_score_name(base->analysis)};
    Box box = figure->plot.box;
    axis_include_all(&y, values, base->value_count);
    axis_place(&y, box.bottom, box.top);
    axis_draw_y(marks, &y, box.left);
    if (figure->has_histogram)
        add_histogram(
            marks, &figure->plot, &y,
            (Values){scratch, gather(figure, (SampleBin){0, figure->count}, row, scratch)});
    for (size_t i = 0; i < base->value_count; i++)
        values[i] = isnan(values[i]) ? NAN : axis_pixel(&y, values[i]) - box.top;
    free(scratch);
    return true;
}

static void draw_dots(const GroupsFigure *figure, const double *heights, Buffer *out)
{
    const SampleColumn *by = figure->by;
    size_t dots = figure->dots;
    Marker dot = {.radius = dots > 400 ? 1.6 : dots > 60 ? 2.3 : 3.3, .paint.opacity = 0.7};
    for (size_t i = 0; i < dots; i++) {
        size_t sample = sample_of_dot(figure, i), group = by->groups.of[sample];
        double jitter =
            2 * fmod(0.5 + (double)i * 0.618034, 1) - 1; /* a low-discrepancy sequence */
        double x = by->numbers ? axis_pixel(&figure->plot.x, by->numbers[sample])
                               : figure->bins[group].x + 0.75 * figure->half * jitter;
        dot.paint.fill = color_of_group(by->numbers ? 0 : group);
        if (!isnan(heights[i]))
            svg_marker(out, (Point){x, heights[i]}, dot,
                       dots <= 400 ? names_at(&figure->base.analysis->samples, sample) : nullptr);
    }
}

static void draw_box(Buffer *out, const double *summary, double x, double half)
{
    Paint line = {.stroke = COLOR_NOTE};
    double low = summary[LOW_QUARTILE], high = summary[HIGH_QUARTILE], left = x - half,
           right = x + half;
    svg_path(out, (Point[]){{left, low}, {left, high}, {right, high}, {right, low}, {left, low}}, 5,
             line);
    svg_line(out, (Point){left, summary[MEDIAN]}, (Point){right, summary[MEDIAN]}, line);
    svg_line(out, (Point){x, high}, (Point){x, summary[HIGH_WHISKER]}, line);
    svg_line(out, (Point){x, low}, (Point){x, summary[LOW_WHISKER]}, line);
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
        long time = digits ? strtol(digits, nullptr, 10) : -1;
        if (time <= last || !is_unit_of_time(names_at(groups, i)))
            return false;
        last = time;
    }
    return groups->count > 2;
}

static void draw(const SetFigure *base, const double *values, Buffer *out)
{
    const GroupsFigure *figure = (const GroupsFigure *)base;
    buffer_printf(out, "<g transform=\"translate(0 %.2f)\">\n", figure->plot.box.top);
    draw_dots(figure, values, out);
    Point means[FIGURE_MOST_GROUPS];
    size_t count = 0;
    for (const SampleBin *bin = figure->bins; bin < figure->bins + figure->bin_count; bin++) {
        const double *summary = values + bin->first_value;
        if (bin->size == 0 || isnan(summary[MEAN]))
            continue;
        Point mean = means[count++] = (Point){bin->x, summary[MEAN]};
        if (bin->has_box)
            draw_box(out, summary, bin->x, figure->half);
        if (!figure->by->numbers)
            svg_line(out, (Point){mean.x - 0.6 * figure->half, mean.y},
                     (Point){mean.x + 0.6 * figure->half, mean.y}, MEAN_LINE);
    }
    if (figure->by->numbers)
        svg_path(out, means, count, MEAN_LINE);
    else if (are_times(&figure->by->groups.names))
        svg_path(out, means, count, (Paint){.stroke = COLOR_INK, .dashed = true});
    buffer_add(out, "</g>\n");
}

static void draw_group_names(GroupsFigure *figure, double step)
{
    Canvas *canvas = &figure->base.frame;
    const Plot *plot = &figure->plot;
    const Names *names = &figure->by->groups.names;
    TextStyle name = {.anchor = ANCHOR_MIDDLE, .room = 200};
    double widest = 44, bottom = plot->box.bottom, depth = 22;
    for (size_t i = 0; i < names->count; i++)
        widest = fmax(widest, svg_text_width(name, names_at(names, i)));
    bool upright = widest + 6 > step;
    svg_line(plot->svg, (Point){plot->box.left, bottom}, (Point){plot->box.right, bottom},
             (Paint){.stroke = COLOR_INK});
    Buffer text = {};
    for (size_t i = 0; i < names->count; i++) {
        double x = axis_pixel(&plot->x, (double)i);
        text.length = 0;
        if (upright) {
            buffer_printf(&text, "%s (%zu)", names_at(names, i), figure->by->groups.sizes[i]);
            name = (TextStyle){.anchor = ANCHOR_END, .angle = 90, .room = 200};
            svg_text(plot->svg, (Point){x, bottom + 6}, name, buffer_string(&text));
            depth = fmax(depth, svg_text_width(name, buffer_string(&text)));
        } else {
            buffer_printf(&text, "n = %zu", figure->by->groups.sizes[i]);
            svg_text(plot->svg, (Point){x, bottom + 11}, name, names_at(names, i));
            svg_text(plot->svg, (Point){x, bottom + 25},
                     (TextStyle){FONT_SMALL, ANCHOR_MIDDLE, COLOR_NOTE}, buffer_string(&text));
        }
    }
    buffer_free(&text);
    svg_text(plot->svg, (Point){(plot->box.left + plot->box.right) / 2, bottom + depth + 21},
             (TextStyle){FONT_AXIS, ANCHOR_MIDDLE, .room = plot->box.right - plot->box.left},
             figure->by->name);
    canvas->y = bottom + depth + 28;
}

static void order_samples(GroupsFigure *figure, size_t samples)
{
    Ranked *ranked = NEW(Ranked, 2 * samples);
    for (size_t j = 0; j < samples; j++)
        if (figure->by->groups.of[j] != NOT_FOUND)
            ranked[figure->count++] = (Ranked){(double)figure->by->groups.of[j], j};
    order_sort(ranked, ranked + samples, figure->count);
    figure->samples = arena_new(&figure->base.analysis->arena, samples * sizeof(size_t));
    for (size_t i = 0; i < figure->count; i++)
        figure->samples[i] = ranked[i].index;
    free(ranked);
}

/* A bin for each value; or, for a trend of many values, a moving fifth of the samples. */
static void make_bins(GroupsFigure *figure)
{
    const SampleColumn *by = figure->by;
    bool is_moving = by->numbers && by->groups.names.count > TREND_STEPS;
    figure->bin_count = is_moving ? TREND_STEPS : by->groups.names.count;
    figure->base.value_count = figure->dots;
    for (size_t i = 0, start = 0; i < figure->bin_count; start += figure->bins[i++].size) {
        SampleBin bin = {start, by->groups.sizes[i], .first_value = figure->base.value_count};
        if (is_moving) {
            bin.size = figure->count / 5;
            bin.start = i * (figure->count - bin.size) / (TREND_STEPS - 1);
        }
        bin.x = axis_pixel(&figure->plot.x,
                           by->numbers ? by->numbers[figure->samples[bin.start + bin.size / 2]]
                                       : (double)i);
        bin.has_box = !by->numbers && bin.size >= FEWEST_FOR_BOX;
        figure->base.value_count += bin.has_box ? SUMMARY : 1;
        figure->bins[i] = bin;
    }
}

static void add_tests(Buffer *note, Analysis *analysis, const char *set)
{
    enum { MOST_TESTS = 3 };
    const Results *test = analysis_comparison(analysis);
    size_t row = results_find(test, set);
    for (size_t i = 0; row != NOT_FOUND && i < MOST_TESTS; row = test->next_row[row], i++) {
        const char *contrast = names_at(&test->contrasts, test->contrast_of[row]);
        buffer_printf(note, "Test of %s: ", *contrast ? contrast : analysis->by->name);
        const char *direction = results_direction(test, row);
        buffer_printf(note, "%s%s", direction, *direction ? ", " : "");
        if (test->has_q)
            buffer_printf(note, "p = %.2g, ", test->tests[0].p[row]);
        results_add_q(note, test, row, test->tests);
        buffer_add(note, ". ");
    }
}

static void draw_note(GroupsFigure *figure)
{
    Buffer note = {};
    if (figure->base.options.set && figure->has_histogram)
        add_tests(&note, figure->base.analysis, figure->base.options.set);
    if (figure->dots < figure->count)
        buffer_printf(&note, "Dots show %zu of ", figure->dots);
    bool has_box = false;
    for (size_t i = 0; i < figure->by->groups.names.count; i++)
        has_box |= figure->by->groups.sizes[i] >= FEWEST_FOR_BOX;
    buffer_printf(&note, "%zu samples; %s%s.", figure->count,
                  !figure->by->numbers                            ? "thick bars mark means"
                  : figure->by->groups.names.count <= TREND_STEPS ? "the line joins the means"
                                                                  : "the line is a running mean",
                  has_box && !figure->by->numbers ? ", and boxes quartiles" : "");
    canvas_note(&figure->base.frame, buffer_string(&note));
    buffer_free(&note);
}

SetFigure *figure_open_groups(Analysis *analysis, FigureOptions options)
{
    const SampleColumn *by = analysis_by(analysis);
    double groups = (double)by->groups.names.count, width = figure_width(options, FIGURE_WIDTH);
    double spare = width >= FIGURE_WIDTH ? SIDE : 0;
    GroupsFigure *figure = figure_new(analysis, options, sizeof *figure,
                                      fmax(width, by->numbers ? 0 : 110 + spare + 17 * groups));
    figure->base.measure = measure;
    figure->base.draw = draw;
    figure->by = by;
    figure->has_histogram = spare > 0;
    order_samples(figure, analysis->samples.count);
    figure->dots = size_min(figure->count,
                            options.most_dots ? size_min(options.most_dots, MOST_DOTS) : MOST_DOTS);
    draw_note(figure);

    Plot *plot = &figure->plot;
    *plot = plot_open(&figure->base.frame, (Axis){}, (Axis){}, HEIGHT, spare);
    plot->box.left = LEFT;
    plot->x = (Axis){by->name};
    axis_include_all(
        &plot->x, by->numbers ? (double[]){by->low, by->high} : (double[]){-0.5, groups - 0.5}, 2);
    axis_place(&plot->x, plot->box.left, plot->box.right);
    double step = (plot->box.right - plot->box.left) / 1.08 / groups;
    figure->half = fmin(0.32 * step, 34);
    make_bins(figure);
    if (by->numbers) {
        axis_draw_x(plot->svg, &plot->x, plot->box.bottom);
        figure->base.frame.y += AXIS_BELOW;
    } else {
        draw_group_names(figure, step);
    }
    return &figure->base;
}

void figure_groups(Buffer *out, Analysis *analysis, FigureOptions options)
{
    analysis_require(analysis->sources.by, "--samples FILE and --by COLUMN");
    const Matrix *scores = analysis_scores(analysis);
    const SampleColumn *by = analysis_by(analysis);
    if (!figure_can_show(by))
        fail("'%s' has %zu different values, and a figure shows at most %d groups; choose another "
             "column with --by",
             by->name, by->groups.names.count, FIGURE_MOST_GROUPS);
    options.set = names_at(&scores->ids,
                           analysis_choose_set(analysis, options.set, &scores->ids, scores->file));
    figure_finish(figure_open_groups(analysis, options), out);
}
