#include "io/layout.h"

#include "base/number.h"

#include <stdio.h>

enum { NAMES_SHOWN = 12, ROWS_TALLIED_IN_FULL = 500, FEWEST_MARKED = 20, LARGEST_LOG = 30 };

/* What a column has shown of thousands marks. */
typedef struct {
    size_t marked; /* cells like 1.108 */
    bool has_hundreds, has_large_marked, has_unmarked_thousands;
    size_t line; /* of the first that is marked */
    char example[sizeof "999.999"];
} MarkedColumn;

struct ThousandsTally {
    bool has_fractions; /* which settles it for the whole table */
    size_t rows;
    MarkedColumn columns[];
};

void layout_start(Layout *layout)
{
    layout->names = NEW(char *, layout->width);
    layout->thousands =
        memory_new(1, sizeof *layout->thousands + layout->width * sizeof(MarkedColumn));
}

void layout_number_columns(Layout *layout)
{
    for (size_t i = 0; i < layout->width; i++)
        snprintf(RESIZE(layout->names[i], NUMBER_BYTES), NUMBER_BYTES, "column %zu", i + 1);
    layout->header_line = 0;
}

void layout_free(Layout *layout)
{
    for (size_t i = 0; i < layout->width; i++)
        free(layout->names[i]);
    free(layout->names);
    free(layout->comma_columns);
    free(layout->thousands);
    *layout = (Layout){};
}

/* Whether a cell is shaped like 1.108. */
static bool may_be_thousands(Text cell)
{
    enum { LONGEST = sizeof "999.999" - 1, GROUP = sizeof ".999" - 1 };
    return cell.length > GROUP && cell.length <= LONGEST && text_end(cell)[-GROUP] == '.' &&
           *cell.start >= '1' && *cell.start <= '9' && !memchr(cell.start, 'e', cell.length) &&
           !memchr(cell.start, 'E', cell.length);
}

void layout_tally_thousands(const Layout *layout, Line row)
{
    struct ThousandsTally *tally = layout->thousands;
    Text cell;
    if (tally->has_fractions || !text_split(&row.text, '\t', &cell) || !row.text.start ||
        (tally->rows++ > ROWS_TALLIED_IN_FULL && !memchr(row.text.start, '.', row.text.length)))
        return;
    for (MarkedColumn *column = tally->columns + 1; text_split(&row.text, '\t', &cell); column++) {
        double value = 0;
        if (!number_parse(cell = cells_bare(cell), &value))
            continue;
        if (may_be_thousands(cell)) {
            column->has_large_marked |= value > LARGEST_LOG;
            if (column->marked++ == 0) {
                column->line = row.number;
                memcpy(column->example, cell.start, cell.length);
            }
        } else if (value < 0 || memchr(cell.start, '.', cell.length)) {
            tally->has_fractions = true;
            return;
        } else {
            *(value < 1000 ? &column->has_hundreds : &column->has_unmarked_thousands) |=
                value >= 100;
        }
    }
}

void layout_refuse_thousands(const Layout *layout)
{
    for (size_t i = 1; i < layout->width && !layout->thousands->has_fractions; i++) {
        const MarkedColumn *column = &layout->thousands->columns[i];
        if (column->marked && !column->has_unmarked_thousands &&
            (column->has_hundreds || (column->has_large_marked && column->marked >= FEWEST_MARKED)))
            fail_at(layout_place(layout, column->line, i),
                    "'%s' may be a fraction or, as no value reaches 1000, in thousands; save "
                    "numbers without thousands marks, or with four decimals",
                    column->example);
    }
}

/* Returns the number, from 1, of a cell such as 1.234 that may hold a thousands mark; else 0. */
static size_t convert_decimal_commas(const Layout *layout, Buffer *cells)
{
    Text rest = buffer_text(cells), cell;
    for (size_t column = 0; text_split(&rest, '\t', &cell); column++) {
        if (column < layout->row_numbers || column - layout->row_numbers >= layout->width ||
            !layout->comma_columns[column - layout->row_numbers])
            continue;
        Numeral kind = cells_numeral(cell);
        char *start = cells->bytes + (cell.start - cells->bytes);
        if (kind == NUMERAL_COMMA || kind == NUMERAL_COMMA_OR_THOUSANDS)
            *(char *)memchr(start, ',', cell.length) = '.';
        else if (kind == NUMERAL_POINT && may_be_thousands(cell))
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
        (layout->comma_columns && convert_decimal_commas(layout, scratch)))
        return ROW_BAD;
    *row = (Text){scratch->bytes, scratch->length - (counts.count - width)};
    Text number;
    if (layout->row_numbers)
        text_split(row, '\t', &number);
    return ROW_DATA;
}

void layout_fail_row(const Layout *layout, Line line)
{
    Buffer cells = {};
    CellCounts counts = cells_rewrite(line.text, layout->separator, &cells);
    size_t width = layout->width + layout->row_numbers;
    Place place = {layout->file, line.number, counts.open_quote, nullptr};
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

void layout_note(const Layout *layout, const char *guess)
{
    const char *slash = strrchr(layout->file, '/');
    message_note("%.60s %s",
                 slash && !text_starts_with(text_of(layout->file), "/dev/") ? slash + 1
                                                                            : layout->file,
                 guess);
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
                : "correct it, write NA if it is missing, or drop its column with mat-import");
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

size_t layout_find_any(const Layout *layout, const char *const *names)
{
    size_t found = NOT_FOUND;
    while (*names && found == NOT_FOUND)
        found = layout_find(layout, text_of(*names++));
    return found;
}

size_t layout_require(const Layout *layout, Text name, const char *advice)
{
    size_t found = layout_find(layout, name);
    if (found != NOT_FOUND)
        return found;
    Buffer names = {};
    for (size_t i = 0; i < size_min(layout->width, NAMES_SHOWN); i++)
        buffer_printf(&names, "%s%.60s", i ? ", " : "", layout->names[i]);
    fail_at(layout_place(layout, layout->header_line, NOT_FOUND), "no column '%.*s' among %s%s; %s",
            TEXT_SHOWN(name), buffer_string(&names), layout->width > NAMES_SHOWN ? ", ..." : "",
            advice);
}
