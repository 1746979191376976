/* One HTML page on an analysis, with its styles, script and figures inside it. */
#ifndef VIEW_REPORT_H
#define VIEW_REPORT_H

#include "view/figure.h"

enum { REPORT_MOST_CARDS = 30 };

/* `options.top` sets get a card of their own. */
void report_add(Buffer *out, Analysis *analysis, FigureOptions options);

#endif
