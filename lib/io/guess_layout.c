/* The part of guess.h that finds a table's header, row numbers and decimal mark. */
#include "base/limits.h"
#include "base/number.h"
#include "io/guess.h"

#include <ctype.h>

enum { JUDGED_ROWS = 500, JUDGED_CELLS = 20000, FEWEST_JUDGED = 20 };

/* One of a file's first lines, rewritten with tabs. */
typedef struct {
    Buffer cells;
    CellCounts counts;
    size_t index; /* in the input's block */
    size_t number;
} HeadLine;

typedef struct {
    const char *file;
    HeadLine *lines; /* those that are not blank */
    size_t count;
    size_t header; /* the header, or the first row if there is none */
    size_t first_row;
    bool is_short; /* R's header, which does not name the first column */
} TableHead;

static Text cell_of(const TableHead *head, size_t line, size_t column)
{
    return cells_at(buffer_text(&head->lines[line].cells), column);
}

static bool is_comment(const HeadLine *line)
{
    return text_starts_with(buffer_text(&line->cells), "#");
}

static bool has_space(Text text)
{
    return memchr(text.start, ' ', text.length);
}

static TableHead read_head(const char *file, Lines lines, char separator)
{
    TableHead head = {file, NEW(HeadLine, lines.count)};
    size_t rows = 0, cells = 0;
    for (size_t i = 0; i < lines.count && rows < JUDGED_ROWS; i++) {
        HeadLine *line = &head.lines[head.count];
        *line = (HeadLine){.index = i, .number = lines.lines[i].number};
        line->counts = cells_rewrite(lines.lines[i].text, separator, &line->cells);
        if (line->counts.filled == 0) {
            buffer_free(&line->cells);
            continue;
        }
        head.count++;
        rows += !is_comment(line);
        if ((cells += line->counts.count) > JUDGED_CELLS && rows >= FEWEST_JUDGED)
            break;
    }
    if (head.count == 0)
        fail("%s: it is empty; a table needs at least a header line", file);
    return head;
}

/* The widest that a third of the lines are, so that neither titles nor a ragged row count. */
static size_t usual_width(const TableHead *head)
{
    size_t best = 0, voters = 0;
    for (size_t i = 0; i < head->count; i++)
        voters += !is_comment(&head->lines[i]) && head->lines[i].counts.width > 1;
    for (size_t i = 0; i < head->count; i++) {
        size_t width = is_comment(&head->lines[i]) ? 0 : head->lines[i].counts.width, votes = 0;
        for (size_t j = 0; width > best && j < head->count; j++)
            votes += !is_comment(&head->lines[j]) && head->lines[j].counts.width >= width;
        best = 3 * votes > voters ? width : best;
    }
    return best;
}

/* The kinds of a line's cells after the first. Missing values are of no kind. */
typedef struct {
    size_t numbers, fractions, words;
    bool counts_upwards;
} CellKinds;

static CellKinds kinds_in(const TableHead *head, size_t line)
{
    CellKinds kinds = {.counts_upwards = true};
    if (line >= head->count)
        return kinds;
    Text rest = buffer_text(&head->lines[line].cells), cell;
    size_t least = 0, value = 0;
    for (text_split(&rest, '\t', &cell); text_split(&rest, '\t', &cell);) {
        Numeral numeral = cells_numeral(cell);
        kinds.numbers += numeral != NOT_NUMERAL;
        kinds.fractions += numeral > NUMERAL_WHOLE;
        kinds.words += numeral == NOT_NUMERAL && cells_is_text(cell);
        kinds.counts_upwards &= cell.length == 0 || (cells_count(cell, &value) && value >= least);
        least = value + 1;
    }
    return kinds;
}

static bool is_all_numbers(const TableHead *head, size_t line)
{
    CellKinds kinds = kinds_in(head, line);
    return kinds.numbers && !kinds.words;
}

static bool is_title(const TableHead *head, size_t at, size_t width)
{
    if (at + 1 == head->count)
        return false;
    const HeadLine *line = &head->lines[at];
    Text first = cell_of(head, at, 0), below = cell_of(head, at + 1, 0);
    /* With numbers on the next line, this is the last line that could be the header. */
    bool numbers_follow = !is_comment(line + 1) && kinds_in(head, at + 1).numbers;
    if (is_comment(line))
        return !numbers_follow || line->counts.width != width || width < 2 ||
               guess_names_ids(below) || below.length == 0;
    /* "Date:" and its value */
    if (line->counts.width < width && first.length && text_end(first)[-1] == ':')
        return true;
    /* A title may be cut into cells by its commas. The header shows itself by naming the ids. */
    if (!numbers_follow && (line->counts.filled == 1 || has_space(first)) && width > 1 &&
        line[1].counts.width >= width && guess_names_ids(below) && !has_space(below) &&
        !guess_names_ids(first))
        return true;
    if (line->counts.filled == 1 && width == 2)
        return !numbers_follow && line->counts.width == 1 &&
               (has_space(first) || kinds_in(head, at + 2).numbers);
    return line->counts.width + 1 < width &&
           (line->counts.filled == 1 || !numbers_follow || line[1].counts.width + 1 < width);
}

static bool is_one_short(const TableHead *head)
{
    size_t width = head->lines[head->header].counts.width, longer = 0, used = 0;
    for (size_t i = head->header + 1; i < head->count; i++) {
        longer += head->lines[i].counts.count > width;
        used += head->lines[i].counts.width == width + 1;
    }
    size_t rows = head->count - head->header - 1;
    /* Where every line is padded, only filled cells show the rows' length. */
    bool padded = head->lines[head->header].counts.count > width;
    return 2 * longer > rows && (padded ? 2 * used > rows : 10 * used > rows) &&
           cell_of(head, head->header, 0).length > 0;
}

/* Whether the line that would be the header is a gene and its values. */
static bool is_data(const TableHead *head)
{
    Text first = cell_of(head, head->header, 0), second = cell_of(head, head->header, 1);
    if (first.length == 0 || head->is_short)
        return false;
    bool names_ids = guess_names_ids(first) && !text_is(first, "SET"); /* which is a gene */
    if (head->lines[head->header].counts.count == 2) {
        bool is_spreadsheet_error =
            text_starts_with(second, "#") && strchr("!?", text_end(second)[-1]);
        if (cells_numeral(second) != NOT_NUMERAL)
            return !text_is_any_case(first, "gene");
        return !names_ids && is_all_numbers(head, head->header + 1) &&
               (!cells_is_text(second) || cells_name_is_missing(second) || is_spreadsheet_error);
    }
    /* Samples may be called 0, 6, 24, but only values with fractions tell them from counts. */
    CellKinds kinds = kinds_in(head, head->header), below = kinds_in(head, head->header + 1);
    return kinds.numbers && !kinds.words && !names_ids &&
           !(kinds.counts_upwards && kinds.numbers > 2 && 2 * below.fractions > below.numbers &&
             !kinds.fractions && islower((unsigned char)text_end(first)[-1]));
}

/* "about 4.3", "-2.1*" or ">10", but not "log2FC", "day 3" or "dose0.5". */
static bool is_damaged_number(Text cell)
{
    for (Text word; text_split(&cell, ' ', &word);) {
        const char *c = word.start, *end = text_end(word);
        while (c < end && !isalnum((unsigned char)*c))
            c++;
        const char *stop = number_scan(c, end, &(double){});
        if (stop && (c > word.start || memchr(c, '.', (size_t)(stop - c))))
            return true;
    }
    return false;
}

/* Whether what would pass for a ranking's header is more like a gene with a mistyped value. */
static bool is_damaged_first_row(const TableHead *head)
{
    static const char *const MEASURES[] = {"log",  "fc",     "stat",   "score", "rank",
                                           "fold", "metric", "weight", "val",   "effect"};
    const HeadLine *line = &head->lines[head->header];
    Text first = cell_of(head, head->header, 0), second = cell_of(head, head->header, 1);
    if (line->counts.count != 2 || head->is_short || is_comment(line) || first.length == 0 ||
        !is_all_numbers(head, head->first_row) || guess_names_ids(first) ||
        (cells_is_text(first) && !cells_is_text(cell_of(head, head->first_row, 0))))
        return false;
    char *id = text_copy(first), *value = text_copy(second);
    /* Capitals and digits, as in TP53, but not R's V1. */
    bool is_gene = strspn(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-") == first.length &&
                   strpbrk(id, "0123456789") && !strpbrk(value, "0123456789") && second.length > 1;
    for (size_t i = 0; i < COUNT_OF(MEASURES); i++)
        is_gene &= !strcasestr(value, MEASURES[i]);
    free(id);
    free(value);
    return is_gene || is_damaged_number(second);
}

static void find_header(TableHead *head)
{
    for (size_t width = usual_width(head); is_title(head, head->header, width);)
        head->header++;
    head->is_short = is_one_short(head);
    head->first_row = head->header + 1;
    /* The first half of a name that holds a line break would pass for a title or a short header. */
    for (size_t i = 1; i <= head->first_row && i < head->count; i++)
        if (text_count(buffer_text(&head->lines[i - 1].cells), '"') % 2 &&
            cells_ends_with_lone_quote(cell_of(head, i, 0)))
            fail_at((Place){head->file, head->lines[i - 1].number},
                    "a quote is not closed within its cell; close it, and keep a row on one line");

    const HeadLine *header = &head->lines[head->header];
    Text first = cell_of(head, head->header, 0);
    if (is_data(head)) {
        if (header->counts.width > 2)
            guess_fail_header((Place){head->file, header->number}, first);
        head->first_row = head->header;
    } else if (is_damaged_first_row(head)) {
        fail_at((Place){head->file, header->number, 2},
                "'%.*s' is not a number; correct the value of '%.*s', or call the first column "
                "'gene' if this line is the header",
                TEXT_SHOWN(cell_of(head, head->header, 1)), TEXT_SHOWN(first));
    } else if (head->is_short && (text_is_any_case(first, "gene") || text_is(first, "set")) &&
               cells_numeral(cell_of(head, head->first_row, 0)) == NOT_NUMERAL &&
               cells_numeral(cell_of(head, head->first_row, 1)) != NOT_NUMERAL) {
        fail_at((Place){head->file, head->lines[head->first_row].number},
                "%zu cells, but the header has %zu; name every column", header->counts.width + 1,
                header->counts.width);
    }
}

void guess_fail_header(Place place, Text first)
{
    fail_at(place,
            "'%.*s' is followed by numbers, which may be its values or the samples' names; add a "
            "header line, or call the first column 'gene' if this is one",
            TEXT_SHOWN(first));
}

/* R and pandas number the rows under no name, and put the real ids beside them. Once the rows are
 * sorted or filtered, only the next columns' names tell such numbers from Entrez ids. */
static bool has_row_numbers(const TableHead *head)
{
    static const char *const MAIN_IDS[] = {"id",     "gene",      "genes", "gene_id", "geneid",
                                           "sample", "sample_id", "set",   "names",   nullptr};
    static const char *const STACKED_BY[] = {"group", "cluster", nullptr};
    size_t first = 0, number = 0, rows = 0;
    bool text_beside = false, in_sequence = true;
    for (size_t i = head->first_row; i < head->count; i++) {
        if (is_comment(&head->lines[i]))
            continue;
        if (!cells_count(cell_of(head, i, 0), &number))
            return false;
        first = rows ? first : number;
        in_sequence &= number == first + rows++ && first <= 1;
        text_beside |= cells_is_text(cell_of(head, i, 1));
    }
    Text next = cell_of(head, head->header, !head->is_short);
    if (text_is_among(next, STACKED_BY))
        next = cell_of(head, head->header, 1 + !head->is_short);
    return head->count > head->first_row &&
           (in_sequence ? text_beside || guess_names_ids(next) : text_is_among(next, MAIN_IDS));
}

/* A spreadsheet's table need not start in its first column. */
static bool has_empty_margin(const TableHead *head)
{
    for (size_t i = head->header; i < head->count; i++)
        if (cell_of(head, i, 0).length)
            return false;
    return head->count > head->first_row && head->first_row > head->header;
}

static void name_columns(Layout *layout, const TableHead *head)
{
    /* What read.csv, readr, fread and pandas call an unnamed column, which is then saved again. */
    static const char *const MADE_UP[] = {"X", "V1", "...1", "Unnamed: 0", nullptr};
    const HeadLine *header = &head->lines[head->header];
    Text first = cell_of(head, head->header, 0);
    bool unnamed = head->is_short || first.length == 0, has_header = head->first_row > head->header;
    layout->row_numbers = header->counts.width + head->is_short > 1 &&
                          (((unnamed || text_is_among(first, MADE_UP)) && has_row_numbers(head)) ||
                           has_empty_margin(head));
    layout->unnamed_first = unnamed && !layout->row_numbers;
    layout->header_line = has_header ? header->number : 0;
    layout->width = has_header ? header->counts.width + head->is_short - layout->row_numbers : 2;
    if (layout->width > LIMIT_COLUMNS)
        fail_at((Place){head->file, header->number},
                "%zu columns are more than the limit of %d; split the table", layout->width,
                LIMIT_COLUMNS);
    layout_start(layout);
    Text rest = has_header ? buffer_text(&header->cells) : text_of("gene\tvalue"), cell;
    if ((layout->unnamed_first || layout->row_numbers) && !head->is_short)
        text_split(&rest, '\t', &cell);
    if (layout->unnamed_first)
        layout->names[0] = text_copy(text_of("id"));
    for (size_t i = layout->unnamed_first; i < layout->width; i++)
        layout->names[i] = text_copy(text_split(&rest, '\t', &cell) ? cell : text_of(""));
}

typedef struct {
    size_t numerals[NUMERAL_KINDS], words;
    size_t lists;    /* with a comma between two long whole numbers, as in 7157,1956 */
    size_t decimals; /* with a comma that cannot be a list's, as in 0,5 or -1,2 */
} CommaCounts;

static void count_commas(CommaCounts *counts, Text cell)
{
    enum { SHORTEST_ID = 3 };
    Numeral numeral = cells_numeral(cell);
    counts->numerals[numeral]++;
    counts->words += numeral == NOT_NUMERAL && cells_is_text(cell);
    if (numeral < NUMERAL_COMMA)
        return;
    const char *comma = memchr(cell.start, ',', cell.length);
    bool is_decimal = strchr("0-+,", *cell.start) || memchr(cell.start, 'e', cell.length) ||
                      memchr(cell.start, 'E', cell.length);
    counts->decimals += is_decimal;
    counts->lists +=
        !is_decimal && comma - cell.start >= SHORTEST_ID && text_end(cell) - comma > SHORTEST_ID;
}

/* Commas become points only where they are beyond doubt, as they may also join a list of ids. */
static void find_decimal_commas(Layout *layout, const TableHead *head)
{
    CommaCounts *columns = NEW(CommaCounts, layout->width);
    for (size_t i = head->first_row; i < head->count; i++) {
        Text rest = buffer_text(&head->lines[i].cells), cell;
        if (layout->row_numbers)
            text_split(&rest, '\t', &cell);
        for (size_t j = 0; j < layout->width && text_split(&rest, '\t', &cell); j++)
            count_commas(&columns[j], cell);
    }
    bool *numeric = NEW(bool, layout->width);
    size_t points = 0, commas = 0, unmistakable = 0, evidence = 0;
    for (size_t j = layout->width > 1; j < layout->width; j++) {
        const size_t *seen = columns[j].numerals;
        size_t own = seen[NUMERAL_COMMA] + seen[NUMERAL_COMMA_OR_THOUSANDS];
        if (guess_names_ids(text_of(layout->names[j])))
            continue;
        points += seen[NUMERAL_POINT];
        commas += own;
        unmistakable += seen[NUMERAL_COMMA];
        numeric[j] =
            !columns[j].words && !(own && own == columns[j].lists && own <= seen[NUMERAL_WHOLE]);
        evidence += numeric[j] ? 2 * columns[j].decimals + (own > seen[NUMERAL_WHOLE]) : 0;
    }
    free(columns);
    layout->decimal_comma = layout->separator == ';' ? commas >= points : unmistakable && !points;
    if (layout->decimal_comma && (layout->separator == ';' || evidence >= 2))
        layout->comma_columns = numeric;
    else
        free(numeric);
    if (layout->decimal_comma && commas)
        layout_note(layout, layout->comma_columns ? "has decimal commas"
                                                  : "has commas, read as decimal marks in numbers");
}

static void name_guesses(const Layout *layout, const TableHead *head)
{
    if (layout->separator != '\t')
        layout_note(layout, layout->separator == ','   ? "is separated by commas"
                            : layout->separator == ';' ? "is separated by semicolons"
                                                       : "is separated by spaces");
    for (size_t i = 0; i < head->header; i++)
        if (!is_comment(&head->lines[i]))
            layout_note(layout, "has a title above its header");
    if (!layout->header_line)
        layout_note(layout, "has no header");
    if (layout->row_numbers && !has_empty_margin(head))
        layout_note(layout, "has row numbers, left out");
}

Layout guess_layout_of_any(Input *input)
{
    Lines lines = input_peek(input);
    Layout layout = {.file = input_name(input), .separator = guess_separator(lines)};
    TableHead head = read_head(layout.file, lines, layout.separator);
    find_header(&head);
    const HeadLine *header = &head.lines[head.header];
    if (header->counts.open_quote)
        layout_fail_row(&layout, lines.lines[header->index]);
    name_columns(&layout, &head);
    name_guesses(&layout, &head);
    find_decimal_commas(&layout, &head);
    layout.verbatim = layout.separator == '\t' && !layout.row_numbers && !layout.comma_columns &&
                      text_equals(lines.lines[header->index].text, buffer_text(&header->cells));
    input_skip(input, header->index + (head.first_row > head.header));
    for (size_t i = 0; i < head.count; i++)
        buffer_free(&head.lines[i].cells);
    free(head.lines);
    return layout;
}

Layout guess_layout_without_header(Input *input)
{
    Lines lines = input_peek(input);
    Layout layout = {.file = input_name(input), .separator = guess_separator(lines)};
    Buffer cells = {};
    for (size_t i = 0; i < lines.count && layout.width == 0; i++)
        if (*lines.lines[i].text.start != '#')
            layout.width = cells_rewrite(lines.lines[i].text, layout.separator, &cells).width;
    layout.verbatim = layout.separator == '\t';
    layout_start(&layout);
    layout_number_columns(&layout);
    buffer_free(&cells);
    return layout;
}

Layout guess_layout(Input *input)
{
    Dialect dialect = guess_dialect(input);
    if (dialect != DIALECT_PLAIN && dialect <= DIALECT_SPARSE)
        guess_fail_dialect(input, dialect);
    return guess_layout_of_any(input);
}
