#include "io/input.h"

#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

/* The fuzzer's build sets a small one, so that short inputs cross blocks. */
#ifndef READ_BYTES
#define READ_BYTES (1 << 19)
#endif

enum { FEWEST_LINES = 8, TASKS_PER_THREAD = 16 };

/* Long lines differ much in length, and threads share them evenly only if a block has many. */
enum { MANY_LINES = 64, LARGE_BLOCK_BYTES = 64 * READ_BYTES };

enum { GZIP_FIRST_BYTE = 0x1F, GZIP_WINDOW_BITS = 16 + MAX_WBITS, GZIP_BYTES = READ_BYTES / 8 };

typedef struct {
    Buffer bytes;
    size_t split; /* the bytes from here on are an unfinished line */
    Line *lines;
    size_t count, capacity;
} LineBlock;

struct Input {
    const char *name;
    FILE *file;
    Bytef *compressed; /* nullptr for plain text */
    z_stream stream;
    bool within_member;
    LineBlock current, ahead;
    size_t taken; /* lines of `current` */
    size_t line_number;
    size_t idle_lines, idle_bytes; /* since the last line of data */
    bool started, ended, has_ahead;
    ParseScratch *scratch; /* by thread */
    void *results;
    size_t results_bytes;
};

const char *input_name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

const char *input_name(const Input *input)
{
    return input->name;
}

static Input *open_stream(const char *name, FILE *file)
{
    if (!file)
        fail("%s: cannot open: %s; check the path", name, strerror(errno));
    Input *input = NEW(Input, 1);
    *input =
        (Input){name, file, .scratch = memory_new_aligned(threads_count(), sizeof(ParseScratch))};
    return input;
}

Input *input_open(const char *path)
{
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    return open_stream(input_name_of(path), descriptor < 0 ? nullptr : fdopen(descriptor, "r"));
}

Input *input_of_text(const char *name, Buffer *text)
{
    return open_stream(name, fmemopen(text->bytes, text->length, "r"));
}

void input_close(Input *input)
{
    fclose(input->file);
    inflateEnd(&input->stream);
    for (size_t i = 0; i < threads_count(); i++) {
        buffer_free(&input->scratch[i].cells);
        arena_free(&input->scratch[i].arena);
    }
    buffer_free(&input->current.bytes);
    buffer_free(&input->ahead.bytes);
    free(input->current.lines);
    free(input->ahead.lines);
    free(input->compressed);
    free(input->scratch);
    free(input->results);
    free(input);
}

static void refuse_other_formats(const Input *input, Text start)
{
    static const struct {
        const char *magic, *advice;
    } FORMATS[] = {
        {"\xFF\xFE", "UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16 -t UTF-8"},
        {"\xFE\xFF", "UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16 -t UTF-8"},
        {"PK\x03\x04", "an xlsx workbook or a zip archive; save the sheet as CSV or TSV"},
        {"\xD0\xCF\x11\xE0", "an xls workbook; save the sheet as CSV or TSV"},
        {"\x89HDF", "an HDF5 file, not a text table; give its path to mat-import"},
        {"BZh91AY", "compressed with bzip2; pipe it through bzcat"},
        {"\xFD\x37zXZ", "compressed with xz; pipe it through xzcat"},
        {"\x28\xB5\x2F\xFD", "compressed with zstd; pipe it through zstdcat"},
        {"<!DOCTYPE", "a web page, not a table; download the file itself"},
    };
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (text_starts_with(start, FORMATS[i].magic))
            fail("%s: this is %s", input->name, FORMATS[i].advice);
}

static size_t read_bytes(const Input *input, void *room, size_t most)
{
    size_t count = fread(room, 1, most, input->file);
    if (ferror(input->file))
        fail("%s: cannot read: %s; check the path", input->name, strerror(errno));
    return count;
}

/* Not gzread(), which drops whatever follows the last gzip member without a word. */
static size_t inflate_bytes(Input *input, void *room, size_t most)
{
    z_stream *stream = &input->stream;
    stream->next_out = room;
    stream->avail_out = (uInt)most;
    while (stream->avail_out) {
        if (!stream->avail_in)
            stream->avail_in =
                (uInt)read_bytes(input, stream->next_in = input->compressed, GZIP_BYTES);
        if (!input->within_member && !stream->avail_in)
            break;
        if (!input->within_member && *stream->next_in == 0) { /* padding, which gzip allows */
            stream->next_in++;
            stream->avail_in--;
            continue;
        }
        if (!input->within_member && *stream->next_in != GZIP_FIRST_BYTE)
            fail("%s: plain text follows the gzip data; compress the whole file, or none of it",
                 input->name);
        int status = inflate(stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            fail("%s: the gzip data is %s; copy or download the file again", input->name,
                 status == Z_BUF_ERROR ? "cut off (truncated)" : "damaged");
        if (!(input->within_member = status == Z_OK))
            inflateReset(stream);
    }
    return most - stream->avail_out;
}

/* Returns the bytes added. */
static Text read_more(Input *input, LineBlock *block)
{
    if (!input->started && ungetc(getc(input->file), input->file) == GZIP_FIRST_BYTE) {
        input->compressed = NEW(Bytef, GZIP_BYTES);
        inflateInit2(&input->stream, GZIP_WINDOW_BITS);
    }
    char *room = buffer_reserve(&block->bytes, READ_BYTES);
    Text added = {room, input->compressed ? inflate_bytes(input, room, READ_BYTES)
                                          : read_bytes(input, room, READ_BYTES)};
    block->bytes.length += added.length;
    input->ended = added.length < READ_BYTES;
    if (!input->started) {
        refuse_other_formats(input, added);
        block->split = text_starts_with(added, "\xEF\xBB\xBF") ? 3 : 0;
        input->started = true;
    }
    if (memchr(added.start, '\0', added.length))
        fail("%s: this is binary data or UTF-16, not text; save it as a UTF-8 text table",
             input->name);
    return added;
}

static const char *find_or_end(const char *from, const char *end, char wanted)
{
    const char *found = memchr(from, wanted, (size_t)(end - from));
    return found ? found : end;
}

/* Every reader skips blank lines and comments, and would do so for ever. */
static void limit_idle_lines(Input *input, Text line)
{
    const char *c = line.start, *end = text_end(line);
    while (c < end && (*c == '\t' || *c == ' ' || *c == ',' || *c == ';' || *c == '"'))
        c++;
    if (c < end && *c != '#' && *c != '!' && *c != '%')
        input->idle_lines = input->idle_bytes = 0;
    else if (++input->idle_lines > LIMIT_IDLE_LINES ||
             (input->idle_bytes += line.length) >> 20 >= LIMIT_LINE_MIB)
        fail_at((Place){input->name, input->line_number},
                "blank lines or comments run past the limit of %d lines or %d MiB; remove them",
                LIMIT_IDLE_LINES, LIMIT_LINE_MIB);
}

/* From `start` to the block's end. Only counts the lines, up to many, unless `keep` is set. */
static size_t split_lines(Input *input, LineBlock *block, const char *start, bool keep)
{
    const char *end = text_end(buffer_text(&block->bytes));
    const char *lf = find_or_end(start, end, '\n'), *cr = find_or_end(start, end, '\r');
    size_t count = 0;
    while (start < end && (keep || count < MANY_LINES)) {
        lf = lf < start ? find_or_end(start, end, '\n') : lf;
        cr = cr < start ? find_or_end(start, end, '\r') : cr;
        const char *stop = lf < cr ? lf : cr;
        /* A last CR may be half of a CRLF. */
        if (!input->ended && (stop == end || (stop == cr && cr + 1 == end)))
            break;
        input->line_number += keep;
        if (keep)
            limit_idle_lines(input, text_between(start, stop));
        if (stop > start && keep) {
            RESERVE(block->lines, block->capacity, count + 1);
            block->lines[count] = (Line){text_between(start, stop), input->line_number};
        }
        count += stop > start;
        start = stop == end ? end : stop + 1 + (cr + 1 == lf && lf < end);
    }
    if (keep)
        block->split = (size_t)(start - block->bytes.bytes);
    return count;
}

static bool is_only_line_ends(Text text)
{
    for (const char *c = text.start; c < text_end(text); c++)
        if (*c != '\n' && *c != '\r')
            return false;
    return true;
}

static void read_ahead(Input *input)
{
    LineBlock *block = &input->ahead;
    Text previous = buffer_text(&input->current.bytes);
    block->bytes.length = block->split = 0;
    buffer_reserve(&block->bytes, READ_BYTES);
    buffer_add_text(&block->bytes,
                    text_between(previous.start + input->current.split, text_end(previous)));
    size_t unbroken = block->bytes.length, lines = 0;
    bool is_first = !input->started;
    while (!input->ended) {
        Text added = read_more(input, block);
        if (memchr(added.start, '\n', added.length) || memchr(added.start, '\r', added.length)) {
            unbroken = 0;
            lines += split_lines(input, block, added.start, false);
            bool needs_many = !is_first && block->bytes.length < LARGE_BLOCK_BYTES;
            if (is_only_line_ends(added) || lines >= (needs_many ? MANY_LINES : FEWEST_LINES) ||
                block->bytes.length >> 20 >= LIMIT_LINE_MIB)
                break;
        } else if ((unbroken += added.length) >> 20 >= LIMIT_LINE_MIB) {
            fail("%s: a line after line %zu is longer than the limit of %d MiB; check that this is "
                 "a text table",
                 input->name, input->line_number, LIMIT_LINE_MIB);
        }
    }
    block->count = split_lines(input, block, block->bytes.bytes + block->split, true);
    input->has_ahead = true;
}

Lines input_peek(Input *input)
{
    while (input->taken == input->current.count && (input->has_ahead || !input->ended)) {
        if (!input->has_ahead)
            read_ahead(input);
        LineBlock spent = input->current;
        input->current = input->ahead;
        input->ahead = spent;
        input->has_ahead = false;
        input->taken = 0;
    }
    size_t count = input->current.count - input->taken;
    return (Lines){count ? input->current.lines + input->taken : nullptr, count};
}

void input_skip(Input *input, size_t count)
{
    input->taken += count;
}

bool input_line(Input *input, Line *line)
{
    Lines lines = input_peek(input);
    if (lines.count) {
        *line = lines.lines[0];
        input_skip(input, 1);
    }
    return lines.count > 0;
}

ParsedLines input_parse(Input *input, const LineParser *parser, size_t most)
{
    Lines block = input_peek(input);
    size_t count = size_min(block.count, most), size = parser->result_size;
    size_t task = count / (TASKS_PER_THREAD * threads_count()) + 1;
    input_skip(input, count);
    if (count * size > input->results_bytes)
        input->results = memory_resize(input->results, input->results_bytes = 2 * count * size, 1);
    char *results = input->results;
    ParsedLines parsed = {block.lines, count, results};
    _Atomic size_t tasks_left = (count + task - 1) / task;
#pragma omp parallel if (!parser->is_serial && input->current.bytes.length > READ_BYTES / 8)
    {
        ParseScratch *scratch = &input->scratch[threads_index()];
        arena_free(&scratch->arena);
        if (threads_index() == 0 && !input->has_ahead && !input->ended)
            read_ahead(input);
#pragma omp for schedule(dynamic) nowait
        for (size_t from = 0; from < count; from += task) {
            for (size_t i = from; i < size_min(from + task, count); i++)
                parser->parse(parser->context, block.lines[i].text, i, results + i * size, scratch);
            if (parser->gather && atomic_fetch_sub(&tasks_left, 1) == 1)
                parser->gather(parser->context, parsed);
        }
    }
    return parsed;
}
