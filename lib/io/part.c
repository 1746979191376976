#include "io/part.h"

#include "base/limits.h"
#include "io/cells.h"

#include <inttypes.h>
#include <zlib.h>

enum { JOB_DIGITS = 16, SUM_DIGITS = 8 };

static uint64_t checksum(Text header, Text rows)
{
    uLong sum = crc32_z(0, (const Bytef *)header.start, header.length);
    return rows.length ? crc32_z(sum, (const Bytef *)rows.start, rows.length) : sum;
}

void part_write(Part part, Output *output, const char *header, size_t count, RowWriter *add_row,
                const void *context)
{
    if (part.shard.count == 0) {
        output_string(output, header);
        output_rows(output, count, add_row, context);
        return;
    }
    Buffer stamped = {}, rows = {};
    for (size_t row = 0; row < count; row++)
        add_row(&rows, row, context);
    buffer_printf(&stamped, "shard:%zu/%zu:%0*" PRIx64 ":%0*" PRIx64 ":%s", part.shard.number,
                  part.shard.count, JOB_DIGITS, part.job, SUM_DIGITS,
                  checksum(text_of(header), buffer_text(&rows)), header);
    output_write(output, &stamped);
    output_write(output, &rows);
    buffer_free(&stamped);
    buffer_free(&rows);
}

static bool take_count(Text *rest, char separator, size_t *count)
{
    Text field = {};
    return text_split(rest, separator, &field) && cells_count(field, count);
}

static bool take_hex(Text *rest, size_t digits, uint64_t *value)
{
    Text field = {};
    char copy[JOB_DIGITS + 1] = "";
    if (!text_split(rest, ':', &field) || field.length != digits)
        return false;
    *value = strtoull(memcpy(copy, field.start, digits), nullptr, 16);
    return strspn(copy, "0123456789abcdef") == digits;
}

static bool take_stamp(Text *rest, Part *part, uint64_t *sum)
{
    Text word = {};
    Shard *shard = &part->shard;
    return text_split(rest, ':', &word) && text_is(word, "shard") &&
           take_count(rest, '/', &shard->number) && take_count(rest, ':', &shard->count) &&
           take_hex(rest, JOB_DIGITS, &part->job) && take_hex(rest, SUM_DIGITS, sum) &&
           rest->start && shard->number >= 1 && shard->number <= shard->count &&
           shard->count <= LIMIT_SHARDS;
}

bool part_is_stamped(Text name)
{
    return take_stamp(&name, &(Part){}, &(uint64_t){});
}

static void add_line(Buffer *out, Text line)
{
    buffer_add_text(out, line);
    buffer_add_char(out, '\n');
}

PartFile part_read(const char *path)
{
    Input *input = input_open(path);
    PartFile read = {input_name(input)};
    Line line;
    uint64_t sum = 0;
    if (!input_line(input, &line))
        fail("%s: it is empty; run its shard again", read.file);
    if (text_starts_with(line.text, "size\tdraw\t"))
        fail("%s: these are null-grid's draws; merge them with null-grid --load", read.file);
    if (!take_stamp(&line.text, &read.part, &sum))
        fail_at((Place){read.file, line.number},
                "the header has no shard's stamp; give the files of pc1-score or logit-gsa "
                "--shard, as they were written");
    add_line(&read.header, line.text);
    for (; input_line(input, &line); read.count++)
        add_line(&read.rows, line.text);
    if (checksum(buffer_text(&read.header), buffer_text(&read.rows)) != sum)
        fail("%s: it is cut off or was changed; run shard %zu/%zu again", read.file,
             read.part.shard.number, read.part.shard.count);
    input_close(input);
    return read;
}
