/* The figures. Each adds one <svg> element. */
#ifndef FIGURE_FIGURE_H
#define FIGURE_FIGURE_H

#include "figure/analysis.h"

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

#endif
