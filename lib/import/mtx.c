#include "import/mtx.h"

#include "base/number.h"
#include "io/entries.h"

#include <math.h>

enum { LINES_AT_ONCE = 256, MOST_DIGITS = 15 };

typedef struct {
    uint32_t row, column; /* from 1; a row of 0 marks a line that is no entry */
    double value;
} Entry;

typedef struct {
    const char *file;
    size_t rows, columns, count; /* as declared */
    bool is_pattern;
    Lines block;
    Entry *parsed;
} Reader;

static const char *skip_blanks(const char *c, const char *end)
{
    while (c < end && (*c == ' ' || *c == '\t'))
        c++;
    return c;
}

static bool is_remark(Text line)
{
    Text word = text_take_word(&line);
    return word.length == 0 || *word.start == '%';
}

static void read_banner(Reader *reader, Input *input)
{
    Line line = {text_of("")};
    input_line(input, &line);
    Text rest = line.text, mark = text_take_word(&rest), object = text_take_word(&rest);
    Text format = text_take_word(&rest), field = text_take_word(&rest),
         symmetry = text_take_word(&rest);
    Place place = {reader->file, line.number};
    if (!text_is_any_case(mark, "%%MatrixMarket"))
        fail_at(place, "'%.*s' does not start a Matrix Market file; check the file",
                TEXT_SHOWN(line.text));
    reader->is_pattern = text_is_any_case(field, "pattern");
    if (!text_is_any_case(object, "matrix") || !text_is_any_case(format, "coordinate") ||
        !(reader->is_pattern || text_is_any_case(field, "integer") ||
          text_is_any_case(field, "real")) ||
        !text_is_any_case(symmetry, "general"))
        fail_at(place, "'%.*s' cannot be read; write it as 'matrix coordinate real general'",
                TEXT_SHOWN(line.text));
}

static void read_shape(Reader *reader, Input *input, const Sparse *sparse)
{
    Line line;
    do {
        if (!input_line(input, &line))
            fail("%s: it ends before its dimensions; copy the file again", reader->file);
    } while (is_remark(line.text));
    Text rest = line.text;
    Place place = {reader->file, line.number};
    if (!cells_count(text_take_word(&rest), &reader->rows) ||
        !cells_count(text_take_word(&rest), &reader->columns) ||
        !cells_count(text_take_word(&rest), &reader->count) || text_take_word(&rest).length)
        fail_at(place, "'%.*s' is not the numbers of rows, columns and entries; check the file",
                TEXT_SHOWN(line.text));
    if (!(reader->rows == sparse->rows && reader->columns == sparse->columns) &&
        !(reader->rows == sparse->columns && reader->columns == sparse->rows)) {
        entries_check_shape(reader->file, (double)reader->rows, (double)reader->columns);
        fail_at(place,
                "it declares %zu x %zu, but %zu genes and %zu cells are listed beside it; use the "
                "three files of one run, without header lines",
                reader->rows, reader->columns, sparse->rows, sparse->columns);
    }
    entries_require(reader->file, (double)reader->count);
}

static inline const char *scan_whole(const char *c, const char *end, uint64_t *whole)
{
    const char *stop = c + size_min((size_t)(end - c), MOST_DIGITS);
    uint64_t sum = 0;
    for (; c < stop && (unsigned)(*c - '0') < 10; c++)
        sum = 10 * sum + (unsigned)(*c - '0');
    *whole = sum;
    return c;
}

static inline Entry parse_entry(const Reader *reader, Text line)
{
    const char *end = text_end(line);
    uint64_t row = 0, column = 0, count = 0;
    const char *after_row = scan_whole(skip_blanks(line.start, end), end, &row);
    const char *second = skip_blanks(after_row, end);
    const char *after_column = scan_whole(second, end, &column);
    const char *c = skip_blanks(after_column, end);
    if (second == after_row || row > reader->rows || column - 1 >= reader->columns)
        return (Entry){0};
    Entry entry = {(uint32_t)row, (uint32_t)column, 1};
    if (reader->is_pattern)
        return c == end ? entry : (Entry){0};
    if (c == after_column || c == end)
        return (Entry){0};
    if (scan_whole(c, end, &count) == end)
        entry.value = (double)(int64_t)count;
    else if (!(c = number_scan(c, end, &entry.value)) || skip_blanks(c, end) < end ||
             isinf(entry.value))
        return (Entry){0};
    return entry;
}

static void parse_lines(void *context, size_t task)
{
    const Reader *reader = context;
    size_t first = task * LINES_AT_ONCE;
    for (size_t i = first; i < size_min(first + LINES_AT_ONCE, reader->block.count); i++)
        reader->parsed[i] = parse_entry(reader, reader->block.lines[i].text);
}

/* Returns how many the block held. */
static size_t add_block(const Reader *reader, Entries *entries)
{
    bool swapped = reader->rows != entries->sparse->rows;
    size_t count = 0;
    for (size_t i = 0; i < reader->block.count; i++) {
        Entry entry = reader->parsed[i];
        const Line *line = &reader->block.lines[i];
        count += entry.row != 0;
        if (entry.row)
            entries_add(entries, (swapped ? entry.column : entry.row) - 1,
                        (swapped ? entry.row : entry.column) - 1, entry.value);
        else if (!is_remark(line->text))
            fail_at((Place){reader->file, line->number},
                    "'%.*s' is not a row from 1 to %zu, a column from 1 to %zu and %s; check the "
                    "file",
                    TEXT_SHOWN(line->text), reader->rows, reader->columns,
                    reader->is_pattern ? "no more" : "a finite number");
    }
    return count;
}

void mtx_read(Input *input, Sparse *sparse)
{
    Reader reader = {input_name(input)};
    read_banner(&reader, input);
    read_shape(&reader, input, sparse);
    Entries entries = entries_start(sparse);
    size_t capacity = 0, count = 0;
    while (count <= reader.count && (reader.block = input_block(input)).count) {
        RESERVE(reader.parsed, capacity, reader.block.count);
        input_work(input, reader.block.count / LINES_AT_ONCE + 1, parse_lines, &reader);
        count += add_block(&reader, &entries);
    }
    if (count != reader.count)
        fail("%s: %zu entries are declared, but it holds %s%zu; check that the file is whole",
             reader.file, reader.count, count > reader.count ? "at least " : "", count);
    free(reader.parsed);
    input_close(input);
    entries_finish(&entries);
}
