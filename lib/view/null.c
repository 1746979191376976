/* Each set's L1 against its size, over the band of random sets. */
#include "roma/saved.h"
#include "view/figure.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { WIDTH = 640, HEIGHT = 380, MOST_TIPS = 1500 };
enum { LOW, MEDIAN, HIGH, QUANTILES };

static const Paint BAND = {COLOR_SKY, .opacity = 0.3},
                   MIDDLE = {.stroke = COLOR_BLUE, .width = 1.4};
static const Marker HIT = {SHAPE_CIRCLE, 2.8, {COLOR_VERMILION, COLOR_WHITE, 0.4}};

typedef struct {
    double size, l1[QUANTILES];
} Rung;

typedef struct {
    Rung *rungs; /* by rising size */
    size_t count;
    bool is_mixed; /* some sets have nulls of their own, for their weights */
} Band;

/* By size, and those of plain weights first. */
static int by_size(const void *first, const void *second)
{
    const Null *a = *(Null *const *)first, *b = *(Null *const *)second;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return (a->weighting.hash > b->weighting.hash) - (a->weighting.hash < b->weighting.hash);
}

/* Signs leave L1 as it is, so only weights of unequal magnitude set a null apart. */
static Band read_band(const char *path, Analysis *analysis)
{
    static const double SHARES[QUANTILES] = {0.05, 0.5, 0.95};
    Nulls nulls = {0};
    Model drawn = saved_read(&path, 1, &nulls), scored;
    Band band = {NEW(Rung, nulls.count)};
    if (nulls.count) {
        if (analysis_model(analysis, &scored) && !model_same_fit(&drawn, &scored))
            fail("%s was drawn for other data or options than %s; give the files of one run",
                 input_name_of(path), input_name_of(analysis->sources.scores));
        nulls_sort(&nulls);
        qsort(nulls.items, nulls.count, sizeof(Null *), by_size);
    }
    bool has_plain = false;
    for (size_t i = 0; i < nulls.count; i++)
        *(nulls.items[i]->weighting.hash ? &band.is_mixed : &has_plain) = true;
    for (size_t i = 0; i < nulls.count; i++) {
        const Null *null = nulls.items[i];
        if ((i && null->size == nulls.items[i - 1]->size) || (has_plain && null->weighting.hash))
            continue;
        Rung *rung = &band.rungs[band.count++];
        rung->size = (double)null->size;
        for (size_t k = 0; k < QUANTILES; k++)
            rung->l1[k] = gsl_stats_quantile_from_sorted_data(null->draws[STATISTIC_L1], 1,
                                                              null->count, SHARES[k]);
    }
    nulls_free(&nulls);
    return band;
}

static void draw_band(const Plot *plot, const Band *band)
{
    /* A lone size is drawn as two, a little apart. */
    size_t count = band->count == 1 ? 2 : band->count;
    Point *outline = NEW(Point, 3 * count), *middle = outline + 2 * count;
    for (size_t i = 0; i < count; i++) {
        const Rung *rung = &band->rungs[i % band->count];
        double size = rung->size * (band->count > 1 ? 1 : i ? 1.03 : 0.97);
        outline[i] = plot_point(plot, size, rung->l1[LOW]);
        outline[2 * count - 1 - i] = plot_point(plot, size, rung->l1[HIGH]);
        middle[i] = plot_point(plot, size, rung->l1[MEDIAN]);
    }
    svg_path(plot->svg, outline, 2 * count, BAND);
    svg_path(plot->svg, middle, count, MIDDLE);
    free(outline);
}

static void draw_legend(Canvas *canvas, const Findings *findings, const Band *band)
{
    if (band->is_mixed)
        canvas_note(canvas, "Sets with unequal weights are tested against nulls of their own.");
    canvas_key(canvas, (Marker){SHAPE_SQUARE, .paint = BAND}, "Random sets, 5% to 95%");
    canvas_key(canvas, (Marker){SHAPE_LINE, .paint = MIDDLE}, "Median");
    if (findings->has_q) {
        Buffer text = {0};
        buffer_printf(&text, "Overdispersed, q < %g", findings->alpha);
        canvas_key_count(canvas, HIT, buffer_string(&text), findings->significant_count);
        buffer_free(&text);
    }
    canvas_key_count(canvas, (Marker){.paint.fill = COLOR_GREY},
                     findings->has_q ? "Other sets" : "Sets",
                     findings->count - findings->significant_count);
}

void figure_null(Buffer *out, Analysis *analysis, Request request)
{
    const char *path =
        sources_require(analysis->sources.null, "--null FILE, from null-grid --save");
    const Findings *findings = analysis_findings(analysis);
    if (findings->method != METHOD_ROMA || !findings_have(findings, "n"))
        fail("%s has no n and L1; give the table of pc1-score", findings->table.layout.file);
    Band band = read_band(path, analysis);
    const double *l1 = findings->tests[TEST_L1].effect;
    Axis x = {"Genes in the set", true}, y = {"L1: share of variance on PC1", true};
    axis_include_all(&x, findings->sizes, findings->count);
    axis_include_all(&y, l1, findings->count);
    for (const Rung *rung = band.rungs; rung < band.rungs + band.count; rung++) {
        axis_include(&x, rung->size);
        axis_include_all(&y, rung->l1, QUANTILES);
    }
    Canvas canvas =
        canvas_open(WIDTH, figure_title(request, "Sets against random sets of their size"));
    draw_legend(&canvas, findings, &band);
    Plot plot = plot_open(&canvas, x, y, HEIGHT, 0);

    Point *marks = NEW(Point, findings->count);
    for (size_t i = 0; i < findings->count; i++)
        marks[i] = plot_point(&plot, findings->sizes[findings->order[i]], l1[findings->order[i]]);
    size_t hits = findings->significant_count, others = findings->count - hits;
    if (others > 300)
        svg_cloud(plot.svg, plot.box, marks + hits, others);
    draw_band(&plot, &band);
    for (size_t i = others > 300 ? hits : findings->count; i-- > 0;)
        svg_marker(plot.svg, marks[i], i < hits ? HIT : (Marker){SHAPE_CIRCLE, 2.4, {0x8C8C8C}},
                   i < MOST_TIPS ? findings->labels[findings->order[i]] : NULL);

    figure_name_leaders(&canvas, &(SetPlot){findings, &plot, findings->sizes, l1, marks, hits},
                        request);
    canvas_finish(&canvas, out);
    free(marks);
    free(band.rungs);
}
