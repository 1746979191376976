/* Users' text in SVG and HTML: escaped, measured and shortened. */
#ifndef VIEW_MARKUP_H
#define VIEW_MARKUP_H

#include "base/buffer.h"

/* Safe as content and in a quoted attribute. What XML forbids, bad UTF-8 too, becomes U+FFFD. */
void markup_add(Buffer *out, Text text);

/* Adds <tag>text</tag>. */
void markup_element(Buffer *out, const char *tag, const char *text);

/* In ems of Helvetica, whose widths Arial and Liberation Sans share. Generous beyond ASCII. */
double markup_width(Text text);

/* Adds the escaped text, less its middle if it is wider than `ems`: the names of sets often begin
 * alike. Returns whether it was shortened. */
bool markup_add_within(Buffer *out, Text text, double ems);

/* Takes a line of at most `ems` off `rest`, breaking after a space or underscore if it can. */
Text markup_take_line(Text *rest, double ems);

#endif
