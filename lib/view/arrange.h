/* What a heatmap shows, and in what order. */
#ifndef VIEW_ARRANGE_H
#define VIEW_ARRANGE_H

#include "view/figure.h"
#include "view/tree.h"

typedef struct {
    const Matrix *activity;
    size_t *rows; /* in the activity */
    size_t count;
    double *scores;        /* count x samples: each row's z-scores, with 0 where missing */
    Tree row_tree;         /* over `rows` */
    Tree sample_tree;      /* empty if the samples are sorted instead */
    size_t *samples;       /* from left to right */
    const char *sorted_by; /* if they are */
} Arrangement;

Arrangement arrange_heatmap(Analysis *analysis, const Annotation *annotation, Request request);
void arrange_free(Arrangement *arrangement);

#endif
