/* Results that appear whole or not at all.
 *
 * A regular file is written under a temporary name. Open every output before the long work, so that
 * a bad path fails early; output_close() the side files; then write the main result and
 * output_finish() it, which gives all the files their names. A failure or a signal before that
 * removes them. A closed pipe on standard output names the closed side files and exits with 0. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/buffer.h"

typedef struct Output Output;

/* "-" is standard output, and a name that ends in .gz is compressed. nullptr gives nullptr. */
Output *output_open(const char *path);

/* For a tool that writes while its input may still prove bad: what is bound for a pipe waits in a
 * temporary file, since the next tool would take part of a table for all of it. */
void output_hold_back(Output *output);

/* Writes the text and empties it. */
void output_write(Output *output, Buffer *text);
void output_string(Output *output, const char *string);

/* Writes what `add_row` adds for rows 0 to count - 1, in order. Several threads call it at once. */
typedef void RowWriter(Buffer *out, size_t row, const void *context);
void output_rows(Output *output, size_t count, RowWriter *add_row, const void *context);

/* Closing nullptr does nothing. output_finish() frees every output. */
void output_close(Output *output);
void output_finish(Output *output);

#endif
