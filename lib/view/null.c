/* Each set's L1 against its size, over the band of random sets. */
#include "roma/saved.h"
#include "view/figure.h"

#include <math.h>

enum { WIDTH = 640, HEIGHT = 380, MOST_TIPS = 500 };
enum { LOW, MEDIAN, HIGH };

static const Paint BAND = {COLOR_SKY, .opacity = 0.3},
                   MIDDLE = {.stroke = COLOR_BLUE, .width = 1.4};
static const Marker SIGNIFICANT = {SHAPE_CIRCLE, 2.8, {COLOR_VERMILION, COLOR_WHITE, 0.4}};

typedef struct {
    double size, l1[QUANTILES];
} SizeQuantiles;

typedef struct {
    SizeQuantiles *sizes; /* by rising size */
    size_t count;
    bool is_mixed; /* some sets have nulls of their own, for their weights */
} NullBand;

/* Sets with nulls of their own show the band only if all have. */
static NullBand read_band(const char *path, Analysis *analysis)
{
    Model drawn, scored;
    size_t count = 0;
    SavedBand *nulls = saved_read_bands(path, false, &drawn, &count);
    NullBand band = {NEW(SizeQuantiles, count)};
    if (count && analysis_model(analysis, &scored) && !model_same_fit(&drawn, &scored))
        fail("%s was drawn for other data or options than %s; give the files of one run",
             input_name_of(path), input_name_of(analysis->sources.scores));
    bool has_plain = false;
    for (size_t i = 0; i < count; i++)
        *(nulls[i].own ? &band.is_mixed : &has_plain) = true;
    for (size_t i = 0; i < count; i++) {
        if ((i && nulls[i].size == nulls[i - 1].size) || (has_plain && nulls[i].own))
            continue;
        SizeQuantiles *at = &band.sizes[band.count++];
        at->size = (double)nulls[i].size;
        memcpy(at->l1, nulls[i].quantiles, sizeof at->l1);
    }
    free(nulls);
    return band;
}

static void draw_band(const Plot *plot, const NullBand *band)
{
    /* A lone size is drawn as two, a little apart. */
    size_t count = band->count == 1 ? 2 : band->count;
    Point *outline = NEW(Point, 3 * count), *middle = outline + 2 * count;
    for (size_t i = 0; i < count; i++) {
        const SizeQuantiles *at = &band->sizes[i % band->count];
        double size = at->size * (band->count > 1 ? 1 : i ? 1.03 : 0.97);
        outline[i] = plot_point(plot, size, at->l1[LOW]);
        outline[2 * count - 1 - i] = plot_point(plot, size, at->l1[HIGH]);
        middle[i] = plot_point(plot, size, at->l1[MEDIAN]);
    }
    svg_path(plot->svg, outline, 2 * count, BAND);
    svg_path(plot->svg, middle, count, MIDDLE);
    free(outline);
}

static void draw_legend(Canvas *canvas, const Results *results, const NullBand *band)
{
    if (band->is_mixed)
        canvas_note(canvas, "Sets with unequal weights are tested against nulls of their own.");
    canvas_key(canvas, (Marker){SHAPE_SQUARE, .paint = BAND}, "Random sets, 5% to 95%");
    canvas_key(canvas, (Marker){SHAPE_LINE, .paint = MIDDLE}, "Median");
    if (results->has_q) {
        Buffer text = {0};
        buffer_printf(&text, "Significant, q < %g", results->alpha);
        canvas_key_count(canvas, SIGNIFICANT, buffer_string(&text), results->significant_count);
        buffer_free(&text);
    }
    canvas_key_count(canvas, (Marker){.paint.fill = COLOR_GREY},
                     results->has_q ? "Other sets" : "Sets",
                     results->count - results->significant_count);
}

void figure_null(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const char *path =
        analysis_require(analysis->sources.null, "--null FILE, from null-grid --save");
    const Results *results = figure_results(analysis, options);
    if (results->kind != RESULTS_ROMA || !results_have(results, "n"))
        fail("%s has no n and L1; give the table of pc1-score", results->table.layout.file);
    NullBand band = read_band(path, analysis);
    double *l1 = figure_numbers(results, "", "L1"), *n = figure_numbers(results, "", "n");
    Axis x = {"Genes in the set", true}, y = {"L1: share of variance on PC1", true};
    axis_include_all(&x, n, results->count);
    axis_include_all(&y, l1, results->count);
    for (const SizeQuantiles *at = band.sizes; at < band.sizes + band.count; at++) {
        axis_include(&x, at->size);
        axis_include_all(&y, at->l1, QUANTILES);
    }
    Canvas canvas = canvas_open(figure_width(options, WIDTH),
                                figure_title(options, "Sets against random sets of their size"));
    draw_legend(&canvas, results, &band);
    Plot plot = plot_open(&canvas, x, y, HEIGHT, 0);

    Point *marks = NEW(Point, results->count);
    for (size_t i = 0; i < results->count; i++)
        marks[i] = plot_point(&plot, n[results->order[i]], l1[results->order[i]]);
    size_t hits = results->significant_count, others = results->count - hits;
    if (others > 300)
        svg_cloud(plot.svg, plot.box, marks + hits, others);
    draw_band(&plot, &band);
    for (size_t i = others > 300 ? hits : results->count; i-- > 0;) {
        Marker marker = i < hits ? SIGNIFICANT : (Marker){SHAPE_CIRCLE, 2.4, {0x8C8C8C}};
        if (i < MOST_TIPS)
            figure_set_marker(plot.svg, options, results, results->order[i], marks[i], marker);
        else
            svg_marker(plot.svg, marks[i], marker, NULL);
    }

    figure_label_top_sets(&canvas, &(SetPlot){results, &plot, n, l1, marks, hits}, options);
    canvas_finish(&canvas, out);
    free(marks);
    free(l1);
    free(n);
    free(band.sizes);
}
