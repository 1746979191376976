/* The parts of the page, for report_add(). */
#ifndef VIEW_PARTS_H
#define VIEW_PARTS_H

#include "view/markup.h"
#include "view/report.h"

/* report.css and report.js, which assets.mk compiles in. */
extern const unsigned char report_css[], report_js[];

/* words.c: what was found, what it means, and whom to cite. */
void report_add_findings(Buffer *out, Analysis *analysis);
void report_add_meaning(Buffer *out, Analysis *analysis);
void report_add_citations(Buffer *out, Analysis *analysis);

/* cards.c: the leading sets, one by one. */
void report_add_cards(Buffer *out, Analysis *analysis, Leaders leaders);

/* tables.c: the rows that the page's script sorts and searches. */
void report_add_results(Buffer *out, Analysis *analysis);
void report_add_dropped(Buffer *out, const char *path);

/* Whether there is activity, and an annotation of it that a figure can show. */
bool report_can_annotate(Analysis *analysis);

void report_add_figure(Buffer *out, Figure *figure, Analysis *analysis, Request request,
                       const char *caption);

#endif
