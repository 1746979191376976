#include "io/layout.h"

#include "base/limits.h"
#include "base/names.h"
#include "base/number.h"
#include "io/dialect.h"
#include "io/survey.h"

enum { NAMES_SHOWN = 12 };

static void name_columns(Layout *layout, const TableStart *start)
{
    const SampleLine *header = &start->lines[start->header];
    bool has_header = start->first_row > start->header;
    Text rest = has_header ? buffer_text(&header->cells) : text_of("gene\tvalue"), cell;
    layout->header_line = has_header ? header->number : 0;
    layout->width = has_header ? header->counts.width + start->is_short - layout->row_numbers : 2;
    if (layout->width > LIMIT_COLUMNS)
        fail_at(layout_place(layout, header->number, NOT_FOUND),
                "%zu columns are more than the limit of %d; split the table", layout->width,
                LIMIT_COLUMNS);
    layout->names = NEW(char *, layout->width);
    if ((layout->unnamed_first || layout->row_numbers) && !start->is_short)
        text_split(&rest, '\t', &cell);
    if (layout->unnamed_first)
        layout->names[0] = text_copy(text_of("id"));
    for (size_t i = layout->unnamed_first; i < layout->width; i++)
        layout->names[i] = text_copy(text_split(&rest, '\t', &cell) ? cell : text_of(""));
}

Layout layout_read_any(Input *input)
{
    Lines lines = input_peek(input);
    Layout layout = {.file = input_name(input), .separator = cells_guess_separator(lines)};
    TableStart start = header_find(layout.file, lines, layout.separator);
    const SampleLine *header = &start.lines[start.header];
    if (header->counts.open_quote)
        layout_fail_row(&layout, lines.lines[header->index]);

    bool unnamed = start.is_short || header_cell(&start, start.header, 0).length == 0;
    bool may_number = unnamed || survey_made_up_name(header_cell(&start, start.header, 0));
    layout.row_numbers =
        header->counts.width + start.is_short > 1 &&
        ((may_number && survey_row_numbers(&start)) || survey_empty_margin(&start));
    layout.unnamed_first = unnamed && !layout.row_numbers;
    layout.decimal_comma = survey_decimal_commas(&start, layout.separator);
    survey_refuse_thousands(&start);
    layout.verbatim = layout.separator == '\t' && !layout.row_numbers && !layout.decimal_comma &&
                      text_equals(lines.lines[header->index].text, buffer_text(&header->cells));
    name_columns(&layout, &start);
    input_skip(input, header->index + (start.first_row > start.header));
    header_free(&start);
    return layout;
}

Layout layout_read(Input *input)
{
    Dialect dialect = dialect_of(input_peek(input));
    if (dialect != DIALECT_PLAIN)
        fail("%s: this is %s, not a plain table; convert it with mat-import%s", input_name(input),
             dialect_name(dialect), dialect == DIALECT_SPARSE ? " --to dense" : "");
    return layout_read_any(input);
}

void layout_free(Layout *layout)
{
    for (size_t i = 0; i < layout->width; i++)
        free(layout->names[i]);
    free(layout->names);
    *layout = (Layout){0};
}

/* Returns the number, from 1, of a cell such as 1.234 that may hold a thousands mark; else 0. */
static size_t convert_decimal_commas(const Layout *layout, Buffer *cells)
{
    Text rest = buffer_text(cells), cell;
    for (size_t column = 0; text_split(&rest, '\t', &cell); column++) {
        if (column <= layout->row_numbers && layout->width > 1)
            continue;
        Numeral kind = cells_numeral(cell);
        char *start = cells->bytes + (cell.start - cells->bytes);
        if (kind == NUMERAL_COMMA || kind == NUMERAL_COMMA_OR_THOUSANDS)
            *(char *)memchr(start, ',', cell.length) = '.';
        else if (kind == NUMERAL_POINT && survey_may_be_thousands(cell))
            return column + 1;
    }
    return 0;
}

static bool is_blank(Text line)
{
    for (const char *c = line.start; c < text_end(line); c++)
        if (*c != '\t' && *c != ' ')
            return false;
    return true;
}

RowKind layout_clean_row(const Layout *layout, Text line, Buffer *scratch, Text *row)
{
    if (layout->verbatim && *line.start != '#' && text_count(line, '\t') + 1 == layout->width) {
        *row = line;
        return is_blank(line) ? ROW_BLANK : ROW_DATA;
    }
    CellCounts counts = cells_rewrite(line, layout->separator, scratch);
    size_t width = layout->width + layout->row_numbers;
    if (counts.filled == 0 ||
        (*line.start == '#' && width > 1 &&
         (counts.filled == 1 || counts.count < width || cells_is_remark(line))))
        return ROW_BLANK;
    if (counts.open_quote || counts.count < width || counts.width > width ||
        (layout->decimal_comma && convert_decimal_commas(layout, scratch)))
        return ROW_BAD;
    *row = (Text){scratch->bytes, scratch->length - (counts.count - width)};
    Text number;
    if (layout->row_numbers)
        text_split(row, '\t', &number);
    return ROW_DATA;
}

void layout_fail_row(const Layout *layout, Line line)
{
    Buffer cells = {0};
    CellCounts counts = cells_rewrite(line.text, layout->separator, &cells);
    size_t width = layout->width + layout->row_numbers;
    Place place = {layout->file, line.number, counts.open_quote, NULL};
    if (counts.open_quote || (counts.count < width && text_count(line.text, '"') % 2))
        fail_at(place,
                "a quote is not closed within its cell; close it, and keep a row on one line");
    if (counts.count < width || counts.width > width)
        fail_at(
            place, "row '%.*s' has %zu cell%s, but the table has %zu columns; %s",
            TEXT_SHOWN(cells_at(buffer_text(&cells), 0)), counts.count, plural(counts.count), width,
            counts.count < width ? "write NA for a missing value, or check that the file is whole"
                                 : "quote a cell that holds the separator, or name every column");
    place.column = convert_decimal_commas(layout, &cells);
    fail_at(place, "'%.*s' is ambiguous among decimal commas; save numbers without thousands marks",
            TEXT_SHOWN(cells_at(buffer_text(&cells), place.column - 1)));
}

Place layout_place(const Layout *layout, size_t line, size_t column)
{
    if (column == NOT_FOUND)
        return (Place){.file = layout->file, .line = line};
    return (Place){layout->file, line, column + 1 + layout->row_numbers, layout->names[column]};
}

void layout_fail_number(Place place, Text cell)
{
    fail_at(place, "'%.*s' is not a number; %s", TEXT_SHOWN(cell),
            memchr(cell.start, ',', cell.length)
                ? "save numbers with one kind of decimal mark and no thousands marks"
                : "correct it, or write NA if it is missing; in a matrix, mat-import can drop a "
                  "column of text");
}

static size_t find_by(const Layout *layout, Text name, bool (*matches)(Text, const char *))
{
    size_t found = NOT_FOUND;
    for (size_t i = 0; i < layout->width; i++) {
        if (!matches(name, layout->names[i]))
            continue;
        if (found != NOT_FOUND)
            fail_at(layout_place(layout, layout->header_line, i),
                    "two columns are called '%.*s'; rename one", TEXT_SHOWN(name));
        found = i;
    }
    return found;
}

size_t layout_find(const Layout *layout, Text name)
{
    size_t found = find_by(layout, name, text_is);
    return found != NOT_FOUND ? found : find_by(layout, name, text_is_any_case);
}

size_t layout_require(const Layout *layout, Text name, const char *advice)
{
    size_t found = layout_find(layout, name);
    if (found != NOT_FOUND)
        return found;
    Buffer names = {0};
    for (size_t i = 0; i < size_min(layout->width, NAMES_SHOWN); i++)
        buffer_printf(&names, "%s%.60s", i ? ", " : "", layout->names[i]);
    fail_at(layout_place(layout, layout->header_line, NOT_FOUND), "no column '%.*s' among %s%s; %s",
            TEXT_SHOWN(name), buffer_string(&names), layout->width > NAMES_SHOWN ? ", ..." : "",
            advice);
}
