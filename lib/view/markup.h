/* Users' text in SVG and HTML: escaped, measured and shortened; and binary data as text. */
#ifndef VIEW_MARKUP_H
#define VIEW_MARKUP_H

#include "base/buffer.h"

/* Safe as content and in a quoted attribute. What XML forbids, bad UTF-8 too, becomes U+FFFD. */
void markup_add(Buffer *out, Text text);

/* As printf, with each %s escaped. The only others are %zu, %% and %g, to 3 digits. */
void markup_format(Buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* Adds <tag>text</tag>. */
void markup_element(Buffer *out, const char *tag, const char *text);

/* Percent-encoded, for a link. */
void markup_add_uri(Buffer *out, const char *text);

void markup_add_big_endian(Buffer *out, size_t value, int bytes);

/* Bytes in base64 (RFC 4648), and compressed in the zlib format (RFC 1950). */
extern const char MARKUP_BASE64[];
void markup_add_base64(Buffer *out, Text bytes);
void markup_add_deflated(Buffer *out, Text bytes);

/* In ems of Helvetica, whose widths Arial and Liberation Sans share. Generous beyond ASCII. */
double markup_width(Text text);

/* Adds the escaped text, less its middle if it is wider than `ems`: the names of sets often begin
 * alike. Returns whether it was shortened. */
bool markup_add_within(Buffer *out, Text text, double ems);

/* Takes a line of at most `ems` off `rest`, breaking after a space or underscore if it can. */
Text markup_take_line(Text *rest, double ems);

#endif
