/* What a table's first rows show about its first column and its numbers, for layout_read(). */
#ifndef IO_SURVEY_H
#define IO_SURVEY_H

#include "io/header.h"

/* Whether the first column, if it has no name of its own, only numbers the rows. */
bool survey_row_numbers(const TableStart *start);
bool survey_made_up_name(Text name);
bool survey_empty_margin(const TableStart *start);

bool survey_decimal_commas(const TableStart *start, char separator);

/* Whether a numeral is shaped like 1.108. The second fails if such a point seems to mark thousands.
 */
bool survey_may_be_thousands(Text cell);
void survey_refuse_thousands(const TableStart *start);

#endif
