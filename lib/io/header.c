#include "io/header.h"

#include "base/number.h"

#include <ctype.h>
#include <math.h>

enum { SAMPLED_ROWS = 500, SAMPLED_CELLS = 20000, FEWEST_SAMPLED = 20 };

bool header_names_ids(Text name)
{
    static const char *const WORDS[] = {"id",       "ids",    "gene",   "genes",   "geneid",
                                        "name",     "symbol", "probe",  "feature", "entrez",
                                        "entrezid", "set",    "sample", "ensembl", NULL};
    for (const char *c = name.start, *start = c; c <= text_end(name); c++) {
        if (c < text_end(name) && isalnum((unsigned char)*c))
            continue;
        /* "gene_1" and "sample 2" are ids themselves. */
        if (c < text_end(name) && isdigit((unsigned char)text_end(name)[-1]))
            return false;
        if (text_is_among(text_between(start, c), WORDS))
            return true;
        start = c + 1;
    }
    return false;
}

Text header_cell(const TableStart *start, size_t line, size_t column)
{
    return cells_at(buffer_text(&start->lines[line].cells), column);
}

static bool is_comment(const SampleLine *line)
{
    return text_starts_with(buffer_text(&line->cells), "#");
}

static void take_sample(TableStart *start, Lines lines, char separator)
{
    start->lines = NEW(SampleLine, lines.count);
    size_t rows = 0, cells = 0;
    for (size_t i = 0; i < lines.count && rows < SAMPLED_ROWS; i++) {
        SampleLine *line = &start->lines[start->count];
        *line = (SampleLine){.index = i, .number = lines.lines[i].number};
        line->counts = cells_rewrite(lines.lines[i].text, separator, &line->cells);
        if (line->counts.filled == 0) {
            buffer_free(&line->cells);
            continue;
        }
        start->count++;
        rows += !is_comment(line);
        if ((cells += line->counts.count) > SAMPLED_CELLS && rows >= FEWEST_SAMPLED)
            break;
    }
}

/* The widest that a good share of the lines are, so that neither titles nor a ragged row count. */
static size_t usual_width(const TableStart *start)
{
    size_t best = 0, voters = 0;
    for (size_t i = 0; i < start->count; i++)
        voters += !is_comment(&start->lines[i]) && start->lines[i].counts.width > 1;
    for (size_t i = 0; i < start->count; i++) {
        size_t width = is_comment(&start->lines[i]) ? 0 : start->lines[i].counts.width, votes = 0;
        for (size_t j = 0; width > best && j < start->count; j++)
            votes += !is_comment(&start->lines[j]) && start->lines[j].counts.width >= width;
        best = 3 * votes > voters ? width : best;
    }
    return best;
}

/* Whether cells after the first are numbers: all that are not missing (`every`), or any. */
static bool holds_numbers(const SampleLine *line, bool every)
{
    size_t numbers = 0, words = 0;
    Text rest = buffer_text(&line->cells), cell;
    for (text_split(&rest, '\t', &cell); text_split(&rest, '\t', &cell);) {
        double missing = 0;
        if (cells_numeral(cell) != NOT_NUMERAL)
            numbers++;
        else
            words += !number_parse_cell(cell, &missing);
    }
    return numbers > 0 && !(every && words > 0);
}

/* A title may be cut into cells by its commas. The header shows itself by naming the ids. */
static bool is_title_over_ids(const TableStart *start, size_t at, size_t width)
{
    const SampleLine *line = &start->lines[at];
    Text first = header_cell(start, at, 0), below = header_cell(start, at + 1, 0);
    return (line->counts.filled == 1 || memchr(first.start, ' ', first.length)) && width > 1 &&
           line[1].counts.width >= width && header_names_ids(below) &&
           !memchr(below.start, ' ', below.length) && !header_names_ids(first);
}

static bool is_above_header(const TableStart *start, size_t at, size_t width)
{
    const SampleLine *line = &start->lines[at];
    if (at + 1 == start->count)
        return false;
    /* With numbers on the next line, this is the last line that could be the header. */
    bool last_chance = !is_comment(line + 1) && holds_numbers(line + 1, false);
    if (is_comment(line))
        return !last_chance || line->counts.width != width || width < 2 ||
               header_names_ids(header_cell(start, at + 1, 0)) ||
               header_cell(start, at + 1, 0).length == 0;
    /* "Date:" and its value */
    Text first = header_cell(start, at, 0);
    if (line->counts.width < width && first.length && text_end(first)[-1] == ':')
        return true;
    if (!last_chance && is_title_over_ids(start, at, width))
        return true;
    if (line->counts.filled == 1 && width == 2)
        return !last_chance && line->counts.width == 1 &&
               (memchr(line->cells.bytes, ' ', line->cells.length) ||
                (at + 2 < start->count && holds_numbers(line + 2, false)));
    return line->counts.width + 1 < width &&
           (line->counts.filled == 1 || !last_chance || line[1].counts.width + 1 < width);
}

/* Samples may be called 1, 2, 3 or 0, 6, 24; a row of data seldom counts upwards. */
static bool counts_upwards(const SampleLine *line)
{
    Text rest = buffer_text(&line->cells), cell;
    double previous = -1, value = 0;
    for (text_split(&rest, '\t', &cell); text_split(&rest, '\t', &cell) && cell.length;) {
        if (!number_parse(cell, &value) || value <= previous || value != floor(value))
            return false;
        previous = value;
    }
    return line->counts.width > 3;
}

static bool is_spreadsheet_error(Text cell)
{
    return text_starts_with(cell, "#") && strchr("!?", text_end(cell)[-1]);
}

static bool lacks_header(const TableStart *start)
{
    const SampleLine *line = &start->lines[start->header];
    Text first = header_cell(start, start->header, 0);
    if (line->counts.count == 2 && first.length && !start->is_short) {
        /* A ranking may start with the gene SET, or with one that has no value. */
        Text second = header_cell(start, start->header, 1);
        double missing = 0;
        bool numbers_follow = start->header + 1 < start->count && holds_numbers(line + 1, true);
        if ((cells_numeral(second) != NOT_NUMERAL && !text_is_any_case(first, "gene")) ||
            (numbers_follow && !header_names_ids(first) &&
             (cells_name_is_missing(second) || number_parse_cell(second, &missing) ||
              is_spreadsheet_error(second))))
            return true;
    }
    return holds_numbers(line, true) && first.length && !header_names_ids(first) &&
           !start->is_short && !counts_upwards(line);
}

static bool has_digit(Text text)
{
    for (const char *c = text.start; c < text_end(text); c++)
        if (isdigit((unsigned char)*c))
            return true;
    return false;
}

/* "about 4.3", "-2.1*" or ">10", but not "log2FC", "day 3" or "dose0.5". */
static bool is_spoilt_number(Text cell)
{
    for (Text word; text_split(&cell, ' ', &word);) {
        double value = 0;
        const char *c = word.start, *end = text_end(word);
        while (c < end && !isalnum((unsigned char)*c))
            c++;
        const char *stop = number_scan(c, end, &value);
        if (stop && (c > word.start || memchr(c, '.', (size_t)(stop - c))))
            return true;
    }
    return false;
}

/* Whether what would pass for a ranking's header is more like a gene with a mistyped value. */
static bool is_spoilt_first_row(const TableStart *start)
{
    const SampleLine *line = &start->lines[start->header];
    if (line->counts.count != 2 || start->is_short || start->first_row == start->count ||
        is_comment(line) || !holds_numbers(line + 1, true))
        return false;
    Text first = header_cell(start, start->header, 0), value = header_cell(start, start->header, 1);
    Text below = header_cell(start, start->first_row, 0);
    if (first.length == 0 || header_names_ids(first) ||
        (cells_numeral(first) == NOT_NUMERAL && cells_numeral(below) != NOT_NUMERAL))
        return false;
    /* V1 and V2, or Column1 and Column2 */
    bool numbered = value.length == first.length && text_end(first)[-1] == '1' &&
                    memcmp(first.start, value.start, first.length - 1) == 0;
    return is_spoilt_number(value) ||
           (has_digit(first) && !numbered && !memchr(first.start, ' ', first.length) &&
            isalnum((unsigned char)*first.start) && !text_is(first, "V1"));
}

static bool is_one_short(const TableStart *start)
{
    size_t width = start->lines[start->header].counts.width, longer = 0, used = 0;
    for (size_t i = start->header + 1; i < start->count; i++) {
        longer += start->lines[i].counts.count > width;
        used += start->lines[i].counts.width == width + 1;
    }
    size_t rows = start->count - start->header - 1;
    /* Where every line is padded, only filled cells show the rows' length. */
    bool padded = start->lines[start->header].counts.count > width;
    return 2 * longer > rows && (padded ? 2 * used > rows : 10 * used > rows) &&
           header_cell(start, start->header, 0).length > 0;
}

/* The first half of a name that holds a line break would pass for a title or a short header. */
static void refuse_broken_quote(const TableStart *start)
{
    for (size_t i = 1; i <= start->first_row && i < start->count; i++)
        if (text_count(buffer_text(&start->lines[i - 1].cells), '"') % 2 &&
            cells_ends_with_lone_quote(header_cell(start, i, 0)))
            fail_at((Place){start->file, start->lines[i - 1].number},
                    "a quote is not closed within its cell; close it, and keep a row on one line");
}

TableStart header_find(const char *file, Lines lines, char separator)
{
    TableStart start = {.file = file};
    take_sample(&start, lines, separator);
    if (start.count == 0)
        fail("%s: it is empty; a table needs at least a header line", file);
    size_t width = usual_width(&start);
    while (is_above_header(&start, start.header, width))
        start.header++;
    start.is_short = is_one_short(&start);
    start.first_row = start.header + 1;

    const SampleLine *header = &start.lines[start.header];
    Place place = {.file = file, .line = header->number};
    Text first = header_cell(&start, start.header, 0);
    refuse_broken_quote(&start);
    if (lacks_header(&start)) {
        if (header->counts.width > 2)
            fail_at(place,
                    "'%.*s' is followed by numbers where the header should be; add a header line, "
                    "or call its first column 'gene' if this is one",
                    TEXT_SHOWN(first));
        start.first_row = start.header;
    } else if (is_spoilt_first_row(&start)) {
        place.column = 2;
        fail_at(place,
                "'%.*s' is not a number; correct the value of '%.*s', or call the first column "
                "'gene' if this line is the header",
                TEXT_SHOWN(header_cell(&start, start.header, 1)), TEXT_SHOWN(first));
    } else if (start.is_short && (text_is_any_case(first, "gene") || text_is(first, "set")) &&
               cells_numeral(header_cell(&start, start.first_row, 0)) == NOT_NUMERAL &&
               cells_numeral(header_cell(&start, start.first_row, 1)) != NOT_NUMERAL) {
        place.line = start.lines[start.first_row].number;
        fail_at(place, "%zu cells, but the header has %zu; name every column",
                header->counts.width + 1, header->counts.width);
    }
    return start;
}

void header_free(TableStart *start)
{
    for (size_t i = 0; i < start->count; i++)
        buffer_free(&start->lines[i].cells);
    free(start->lines);
}
