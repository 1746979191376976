/* One HTML page on an analysis, with its styles, script and figures inside it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "figure/figure.h"

enum { REPORT_MOST_CARDS = 30 };

/* `request.top` sets get a card of their own. */
void report_add(Buffer *out, Analysis *analysis, Request request);

#endif
