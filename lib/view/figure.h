/* The figures. Each adds one <svg> element. */
#ifndef VIEW_FIGURE_H
#define VIEW_FIGURE_H

#include "stats/order.h"
#include "view/analysis.h"
#include "view/plot.h"

enum { FIGURE_WIDTH = 520, FIGURE_MOST_GROUPS = 60, FIGURE_MOST_ROWS = 500 };

typedef struct {
    const char *set;   /* NULL for the leading one */
    const char *title; /* NULL for the figure's own */
    size_t top;        /* the sets to show, or the points to label */
    bool one_per_cluster;
    bool sort_by_group; /* the order of a heatmap's samples */
} FigureOptions;

typedef void Figure(Buffer *out, Analysis *analysis, FigureOptions options);

Figure figure_top, figure_heatmap, figure_groups, figure_genes, figure_null, figure_ellipse,
    figure_patterns;

static inline const char *figure_title(FigureOptions options, const char *own)
{
    return options.title ? options.title : own;
}

/* The table of results, which this figure needs. */
const Results *figure_results(Analysis *analysis);

/* A column of the results, for the caller to free. */
double *figure_numbers(const Results *results, const char *prefix, const char *name);

/* A set's members, by their places in it, for the caller to free. First come those that the fitted
 * model finds likeliest to be members; or, without results, those furthest from the origin. */
Ranked *figure_rank_members(Analysis *analysis, const GeneSet *set);

/* False for more groups than a figure can show. */
bool figure_can_show(const SampleColumn *by);

/* A plot with a point for each row of the results. */
typedef struct {
    const Results *results;
    const Plot *plot;
    const double *x, *y;
    const Point *marks; /* those that a label should not cover */
    size_t mark_count;
} SetPlot;

/* Numbers the leading sets, leaving out any that is known not to be significant. */
void figure_label_top_sets(Canvas *canvas, const SetPlot *sets, FigureOptions options);

#endif
