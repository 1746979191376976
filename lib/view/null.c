/* Each set's concordance or L1 against its size, over the band of random sets. */
#include "roma/saved.h"
#include "view/figure.h"

#include <math.h>

enum { WIDTH = 640, HEIGHT = 380, MOST_TIPS = 500 };
enum { LOW, MEDIAN, HIGH };

static const Paint BAND = {COLOR_SKY, .opacity = 0.3},
                   MIDDLE = {.stroke = COLOR_BLUE, .width = 1.4};
static const Marker SIGNIFICANT = {SHAPE_CIRCLE, 2.8, {COLOR_VERMILION, COLOR_WHITE, 0.4}};

/* The nulls of single sets are averaged over sizes within this ratio. */
constexpr double SIZE_WINDOW = 1.3;

typedef struct {
    double size, values[QUANTILES];
} SizeQuantiles;

typedef struct {
    SizeQuantiles *sizes; /* by rising size */
    size_t count;
    bool has_shared, has_own; /* nulls for every set of a size; for one set, matched or weighted */
} NullBand;

/* Sets with nulls of their own make the band only if all have. */
static NullBand read_band(const char *path, Analysis *analysis, bool of_concordance)
{
    Model drawn, scored;
    size_t count = 0;
    SavedBand *nulls = saved_read_bands(path, of_concordance, &drawn, &count);
    NullBand band = {NEW(SizeQuantiles, count)};
    if (count && analysis_model(analysis, &scored) && !model_same_fit(&drawn, &scored))
        fail("%s was drawn for other data or options than %s; give the files of one run",
             input_name_of(path), input_name_of(analysis->sources.scores));
    for (size_t i = 0; i < count; i++)
        *(nulls[i].own ? &band.has_own : &band.has_shared) = true;
    double limit = 0, merged = 0;
    for (const SavedBand *null = nulls; null < nulls + count; null++) {
        double size = (double)null->size;
        if ((band.has_shared && null->own) || isnan(null->quantiles[MEDIAN]))
            continue;
        if (size > limit) {
            limit = null->own ? SIZE_WINDOW * size : size;
            merged = 0;
            band.count++;
        }
        SizeQuantiles *mean = &band.sizes[band.count - 1];
        mean->size += (size - mean->size) / ++merged;
        for (size_t k = 0; k < QUANTILES; k++)
            mean->values[k] += (null->quantiles[k] - mean->values[k]) / merged;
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
        outline[i] = plot_point(plot, size, at->values[LOW]);
        outline[2 * count - 1 - i] = plot_point(plot, size, at->values[HIGH]);
        middle[i] = plot_point(plot, size, at->values[MEDIAN]);
    }
    svg_path(plot->svg, outline, 2 * count, BAND);
    svg_path(plot->svg, middle, count, MIDDLE);
    free(outline);
}

static void draw_legend(Canvas *canvas, const Results *results, const NullBand *band)
{
    if (band->has_own)
        canvas_note(
            canvas,
            band->has_shared
                ? "Sets with unequal weights are tested against nulls of their own."
                : "Each set is tested against random sets like itself; the band is their average.");
    canvas_key(canvas, (Marker){SHAPE_SQUARE, .paint = BAND}, "Random sets, 5% to 95%");
    canvas_key(canvas, (Marker){SHAPE_LINE, .paint = MIDDLE}, "Median");
    if (results->has_q) {
        Buffer text = {};
        buffer_printf(&text, "q < %g in any test", results->alpha);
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
    bool of_concordance = results_test(results, "concordance");
    NullBand band = read_band(path, analysis, of_concordance);
    double *scores = figure_numbers(results, "", of_concordance ? "concordance" : "L1");
    double *n = figure_numbers(results, "", "n");
    Axis x = {"Genes in the set", true};
    Axis y = {of_concordance ? "Concordance" : "L1: share of variance on PC1", !of_concordance};
    axis_include_all(&x, n, results->count);
    axis_include_all(&y, scores, results->count);
    for (const SizeQuantiles *at = band.sizes; at < band.sizes + band.count; at++) {
        axis_include(&x, at->size);
        axis_include_all(&y, at->values, QUANTILES);
    }
    Canvas canvas = canvas_open(figure_width(options, WIDTH),
                                figure_title(options, "Sets against random sets of their size"));
    draw_legend(&canvas, results, &band);
    Plot plot = plot_open(&canvas, x, y, HEIGHT, 0);

    Point *marks = NEW(Point, results->count);
    for (size_t i = 0; i < results->count; i++)
        marks[i] = plot_point(&plot, n[results->order[i]], scores[results->order[i]]);
    size_t hits = results->significant_count, others = results->count - hits;
    if (others > 300)
        svg_cloud(plot.svg, plot.box, marks + hits, others);
    draw_band(&plot, &band);
    for (size_t i = others > 300 ? hits : results->count; i-- > 0;) {
        Marker marker = i < hits ? SIGNIFICANT : (Marker){SHAPE_CIRCLE, 2.4, {0x8C8C8C}};
        if (i < MOST_TIPS)
            figure_set_marker(plot.svg, options, results, results->order[i], marks[i], marker);
        else
            svg_marker(plot.svg, marks[i], marker, nullptr);
    }

    figure_label_top_sets(&canvas, &(SetPlot){results, &plot, n, scores, marks, hits}, options);
    canvas_finish(&canvas, out);
    free(marks);
    free(scores);
    free(n);
    free(band.sizes);
}
