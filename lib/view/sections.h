/* The sections of the page, for report_add(). */
#ifndef VIEW_SECTIONS_H
#define VIEW_SECTIONS_H

#include "view/figure.h"
#include "view/markup.h"

/* words.c: what was found, what it means, and whom to cite. */
void report_add_findings(Buffer *out, Analysis *analysis);
void report_add_meaning(Buffer *out, Analysis *analysis);
void report_add_citations(Buffer *out, Analysis *analysis);

/* cards.c: the leading sets, one by one. */
void report_add_cards(Buffer *out, Analysis *analysis, RowList top_rows);

/* tables.c: the rows that the page's script sorts and searches. */
void report_add_results(Buffer *out, Analysis *analysis);
void report_add_dropped(Buffer *out, const char *path);

/* Whether there is activity, and a --by column of it that a figure can show. */
bool report_can_group(Analysis *analysis);

void report_add_figure(Buffer *out, Figure *figure, Analysis *analysis, FigureOptions options,
                       const char *caption);

#endif
