/* The lines of a text file: plain or gzipped, with LF, CRLF or CR ends, less empty lines and a BOM.
 */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include "base/message.h"
#include "base/text.h"

typedef struct Input Input;

typedef struct {
    Text text;
    size_t number;
} Line;

/* Valid until the input moves on to its next block. */
typedef struct {
    const Line *lines;
    size_t count;
} Lines;

/* "-" is standard input. Fails on what is not text, naming the format where it can. */
Input *input_open(const char *path);
void input_close(Input *input);

/* What messages call the file at `path`. */
const char *input_name_of(const char *path);
const char *input_name(const Input *input);

/* The unread lines of the current block, or of the next if none are left; none at the end. A file's
 * first block holds at least its first 256 KiB and its first 8 lines. */
Lines input_peek(Input *input);
void input_skip(Input *input, size_t count);

/* Peeks and skips at once: a whole block, or one line (false at the end). */
Lines input_block(Input *input);
bool input_line(Input *input, Line *line);

/* Calls work(context, i) for each i below `count` on all threads, one of which first reads the
 * next block. The current block's lines stay valid. */
void input_work(Input *input, size_t count, void (*work)(void *context, size_t i), void *context);

#endif
