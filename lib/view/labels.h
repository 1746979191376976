/* Names beside points, placed so that none overlaps another or leaves the plot. */
#ifndef VIEW_LABELS_H
#define VIEW_LABELS_H

#include "view/plot.h"

typedef struct {
    Point at;
    const char *text;
} Label;

/* Labels are served in order, and one that finds no place is left out. They cover as few of the
 * `marks` as they can. */
void labels_draw(const Plot *plot, const Label *labels, size_t count, const Point *marks,
                 size_t mark_count);

/* For long names, which would hide the data: numbers in the plot, and their key below it. */
void labels_draw_keyed(Canvas *canvas, const Plot *plot, const Label *labels, size_t count,
                       const Point *marks, size_t mark_count);

#endif
