/* Numbers to and from text: the results of strtod and printf("%.*g"), several times faster. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/text.h"

enum { NUMBER_MAX_DIGITS = 17, NUMBER_BYTES = 40 };

/* Reads the decimal number at the start of [start, end). Returns its end, or nullptr for none. */
const char *number_scan(const char *start, const char *end, double *value);

/* True if all of `text` is a decimal number. */
bool number_parse(Text text, double *value);

/* As number_parse, and also infinities, and NaN for the usual ways to write a missing value. */
bool number_parse_cell(Text text, double *value);

/* Writes NA, Inf, -Inf or `digits` significant digits, unterminated, and returns their end.
 * `out` needs NUMBER_BYTES of room. */
char *number_format(char *out, double value, int digits);

#endif
