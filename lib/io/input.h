/* The lines of a text file: plain or gzipped, with LF, CRLF or CR ends, less empty lines and a BOM.
 */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include "base/buffer.h"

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

/* Reads text that is not empty, and that outlives the input, as if it were the file `name`. */
Input *input_of_text(const char *name, Buffer *text);

/* What messages call the file at `path`. */
const char *input_name_of(const char *path);
const char *input_name(const Input *input);

/* The unread lines of the current block, or of the next if none are left; none at the end. A file's
 * first block holds at least its first 256 KiB and its first 8 lines. */
Lines input_peek(Input *input);
void input_skip(Input *input, size_t count);

/* Peeks and skips one line. False at the end. */
bool input_line(Input *input, Line *line);

/* One thread's own, on a cache line of its own. The arena is emptied before each block. */
typedef struct {
    alignas(64) Buffer cells;
    Arena arena;
} ParseScratch;

/* Valid until the input is next used. */
typedef struct {
    const Line *lines;
    size_t count;
    const void *results;
} ParsedLines;

typedef struct {
    /* Fills in the result of the block's line `index`. It must not fail: lines come in no order. */
    void (*parse)(void *context, Text line, size_t index, void *result, ParseScratch *scratch);
    void *context;
    size_t result_size;
    bool is_serial;
    /* Optional: takes the results on one thread, while another may still be reading ahead. It must
     * not fail either. */
    void (*gather)(void *context, ParsedLines block);
} LineParser;

/* The block reader: parses at most `most` of the lines that input_peek() gives, on all threads,
 * while one of them reads ahead. None is the end. */
ParsedLines input_parse(Input *input, const LineParser *parser, size_t most);

#endif
