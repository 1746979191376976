/* The figures. Each adds one <svg> element. */
#ifndef VIEW_FIGURE_H
#define VIEW_FIGURE_H

#include "view/analysis.h"
#include "view/plot.h"

enum { FIGURE_WIDTH = 520, FIGURE_MOST_GROUPS = 60, FIGURE_MOST_ROWS = 500 };

typedef struct {
    const char *set;   /* NULL for the leading one */
    const char *title; /* NULL for the figure's own */
    size_t top;        /* the sets to show, or the points to label */
    bool one_per_cluster;
    bool by_annotation; /* the order of a heatmap's samples */
} Request;

typedef void Figure(Buffer *out, Analysis *analysis, Request request);

Figure figure_top, figure_heatmap, figure_groups, figure_genes, figure_null, figure_ellipse,
    figure_patterns;

static inline const char *figure_title(Request request, const char *own)
{
    return request.title ? request.title : own;
}

/* False for more groups than a figure can show. */
bool figure_can_annotate(const Annotation *annotation);

/* A plot with a point for each row of the results. */
typedef struct {
    const Findings *findings;
    const Plot *plot;
    const double *x, *y;
    const Point *marks; /* those that a label should not cover */
    size_t mark_count;
} SetPlot;

/* Numbers the leading sets, leaving out any that is known not to be significant. */
void figure_name_leaders(Canvas *canvas, const SetPlot *sets, Request request);

#endif
