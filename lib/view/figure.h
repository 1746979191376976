/* The figures. Each adds one <svg> element. */
#ifndef VIEW_FIGURE_H
#define VIEW_FIGURE_H

#include "view/analysis.h"
#include "view/plot.h"

enum { FIGURE_WIDTH = 520, FIGURE_CARD_WIDTH = 400, FIGURE_PHONE_WIDTH = 370 };
enum { FIGURE_MOST_GROUPS = 60, FIGURE_MOST_ROWS = 500 };
enum { JOIN_AUTO, JOIN_GENES, JOIN_ACTIVITY };

typedef struct {
    const char *set;         /* nullptr for the leading one */
    const char *title;       /* nullptr for the figure's own */
    const char *contrast;    /* nullptr for all */
    const Results *results;  /* nullptr for those of --scores */
    const char *const *sets; /* a heatmap's `top` rows; nullptr for the leading ones */
    const char *pair[2];     /* the measurements; nullptr for those of the patterns */
    size_t top;              /* the sets to show, or the points to label */
    size_t most_dots;        /* 0 for the figure's own limit */
    double width;            /* 0 for the figure's own */
    int join;                /* the edges of the map */
    bool one_per_cluster;
    bool sort_by_group; /* the order of a heatmap's samples */
    bool has_links;     /* to the sets of the report */
} FigureOptions;

typedef void Figure(Buffer *out, Analysis *analysis, FigureOptions options);

Figure figure_top, figure_heatmap, figure_groups, figure_genes, figure_null, figure_ellipse,
    figure_patterns, figure_map, figure_samples, figure_cells;

/* A figure of one set, in parts. gsa-plot joins them for one set. The report holds the frame once,
 * as a template with a hole for each value, and for every set just its values and marks. */
typedef struct SetFigure SetFigure;
struct SetFigure {
    Analysis *analysis;
    FigureOptions options; /* without a set, for a template */
    Canvas frame;
    size_t value_count;

    /* Finds the values, from 0 to 254 or NaN, and adds the shapes that only this set has. False if
     * there is nothing to draw. Threads may call it at once. */
    bool (*measure)(const SetFigure *figure, const char *set, double *values, Buffer *marks);
    void (*draw)(const SetFigure *figure, const double *values, Buffer *out);

    /* If a template is to show the members: where each gene lies, and then each one negated. */
    Point *genes;
};

/* Each lasts as long as the analysis, and is ended by one of the next two. */
SetFigure *figure_open_groups(Analysis *analysis, FigureOptions options);
SetFigure *figure_open_cells(Analysis *analysis, FigureOptions options);
SetFigure *figure_open_ellipse(Analysis *analysis, FigureOptions options);
void figure_finish(SetFigure *figure, Buffer *out);
void figure_finish_template(SetFigure *figure, Buffer *out); /* a set's marks go at its end */

/* A value as a colour, from dark for 0 to yellow for 254. A hole stays one. */
Color figure_value_color(double value);

extern const Marker FIGURE_MEMBER;

/* Whether the sheet has coordinates, and whether --by has few enough groups, to draw the scores. */
bool figure_has_cells(Analysis *analysis);
bool figure_has_groups(Analysis *analysis);

/* samples.c: adds a sentence on each sample that is unlike the others, and returns their number. */
size_t figure_describe_odd_samples(Buffer *out, Analysis *analysis);

/* The rest is for the figures' own files. */

static inline const char *figure_title(FigureOptions options, const char *own)
{
    return options.title ? options.title : own;
}

static inline double figure_width(FigureOptions options, double own)
{
    return options.width > 0 ? options.width : own;
}

/* The start of a figure of one set, in `bytes` of zeroed memory that the analysis owns. */
void *figure_new(Analysis *analysis, FigureOptions options, size_t bytes, double width);

/* The table of results, which this figure needs, and its leading rows. */
const Results *figure_results(Analysis *analysis, FigureOptions options);
RowList figure_top_rows(const Results *results, FigureOptions options);

/* A column of the results, for the caller to free. */
double *figure_numbers(const Results *results, const char *prefix, const char *name);

/* The label less the prefix that every set has, such as HALLMARK_. */
size_t figure_shared_prefix(const Results *results);

/* False for more groups than a figure can show. */
bool figure_can_show(const SampleColumn *by);

/* A sample's colour by the column, and the key to it: entries of the legend for groups; for numbers
 * a colour bar at the foot of the canvas, which the caller then extends by COLOR_BAR_DEPTH. */
Color figure_sample_color(const SampleColumn *by, size_t sample);
void figure_key_groups(Canvas *canvas, const SampleColumn *by, Shape shape);
void figure_key_numbers(Canvas *canvas, const SampleColumn *by, double left);

/* The marker of a pattern or a direction; grey for any other word. */
Marker figure_marker(const char *word);

/* These open the set, if the figure has links. */
void figure_set_text(Buffer *out, FigureOptions options, const char *set, Point at, TextStyle style,
                     const char *text);
void figure_set_marker(Buffer *out, FigureOptions options, const Results *results, size_t row,
                       Point at, Marker marker);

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
