/* The part of guess.h that tells a file's format and separator. */
#include "base/number.h"
#include "io/guess.h"

enum { JUDGED_LINES = 200, PREAMBLE_LINES = 4, HEADER_BYTES = 200 };

static bool is_separated_by(Text line, char separator)
{
    bool quoted = false;
    line = text_trim(line);
    for (const char *c = line.start; c < text_end(line); c++) {
        quoted ^= *c == '"' && separator != '\t';
        if (*c == separator && !quoted)
            return true;
    }
    return false;
}

/* Whether each comma is in a number after a semicolon, as in "TP53;1,5;-0,25". */
static bool has_only_decimal_commas(Text line)
{
    bool in_number = false;
    for (const char *c = line.start; c < text_end(line); c++) {
        if (*c == ',' && !in_number)
            return false;
        in_number = *c == ';' || (in_number && strchr("0123456789+- \"", *c));
    }
    return true;
}

char guess_separator(Lines lines)
{
    enum { TAB, SEMICOLON, COMMA, SPACE, KINDS };
    static const char SEPARATORS[KINDS] = {'\t', ';', ',', ' '};
    size_t votes[KINDS] = {0}, last_run[KINDS] = {0}, voters = 0;
    for (size_t i = 0; i < lines.count && voters < JUDGED_LINES; i++) {
        Text line = text_trim(lines.lines[i].text);
        if (line.length == 0 || *line.start == '#')
            continue;
        voters++;
        for (size_t kind = 0; kind < KINDS; kind++) {
            bool separated = is_separated_by(line, SEPARATORS[kind]) &&
                             !(kind == COMMA && has_only_decimal_commas(line));
            votes[kind] += separated;
            last_run[kind] = separated ? last_run[kind] + 1 : 0;
        }
    }

    size_t best = votes[SEMICOLON] >= votes[COMMA] ? SEMICOLON : COMMA;
    /* A short table may have more lines of title than rows, but it ends with its rows. */
    if (2 * votes[TAB] >= voters || last_run[TAB] >= 2)
        return '\t';
    if (2 * votes[best] >= voters || last_run[best] >= 2)
        return SEPARATORS[best];
    return votes[TAB] == 0 && votes[SPACE] + 1 >= voters && 3 * votes[SPACE] > 2 * voters ? ' '
                                                                                          : '\t';
}

Text guess_first_cell(Text line)
{
    size_t length = 0;
    while (length < line.length && !strchr("\t,;", line.start[length]))
        length++;
    return cells_bare((Text){line.start, length});
}

static bool is_featurecounts_header(Text line)
{
    const char *wanted = "GeneidChrStartEndStrandLength";
    for (size_t i = 0; i < size_min(line.length, HEADER_BYTES) && *wanted; i++)
        if (!strchr("\t,; \"", line.start[i]) && strncasecmp(line.start + i, wanted++, 1) != 0)
            return false;
    return !*wanted;
}

Dialect guess_dialect(Input *input)
{
    Lines lines = input_peek(input);
    if (lines.count == 0)
        return DIALECT_PLAIN;
    if (text_starts_with(lines.lines[0].text, SPARSE_MARK))
        return DIALECT_SPARSE;
    Text first = guess_first_cell(lines.lines[0].text);
    if (text_is(first, "#1.2") || text_is(first, "#1.3"))
        return DIALECT_GCT;
    if (text_starts_with(first, "!Series_") || text_starts_with(first, "!Sample_") ||
        text_is(first, "!series_matrix_table_begin"))
        return DIALECT_GEO;
    for (size_t i = 0; i < size_min(lines.count, PREAMBLE_LINES); i++)
        if (is_featurecounts_header(lines.lines[i].text))
            return DIALECT_FEATURECOUNTS;
    return DIALECT_PLAIN;
}

const char *guess_dialect_name(Dialect dialect)
{
    static const char *const NAMES[] = {"a plain table", "a GCT file", "a GEO series matrix",
                                        "a featureCounts table", "a sparse matrix"};
    return NAMES[dialect];
}

static bool has_extension(const Input *input, const char *extension)
{
    const char *found = strcasestr(input_name(input), extension);
    return found && (!found[strlen(extension)] || !strcasecmp(found + strlen(extension), ".gz"));
}

/* Its second line is all descriptions, where GMT has a set's name and members. */
bool guess_is_gmx(Input *input)
{
    Lines lines = input_peek(input);
    if (has_extension(input, ".gmx") || lines.count < 3)
        return has_extension(input, ".gmx");
    Buffer cells = {0};
    char separator = guess_separator(lines);
    cells_rewrite(lines.lines[1].text, (char)(separator == ' ' ? '\t' : separator), &cells);
    size_t described = 0, count = 0;
    for (Text rest = buffer_text(&cells), cell; text_split(&rest, '\t', &cell);) {
        count += cell.length > 0;
        described += text_is_any_case(cell, "na") || text_starts_with(cell, "http") ||
                     memchr(cell.start, ' ', cell.length);
    }
    buffer_free(&cells);
    return count > 1 && described == count && *lines.lines[0].text.start != '#' &&
           *lines.lines[1].text.start != '#' &&
           text_count(lines.lines[0].text, separator) + 1 >= count &&
           !memchr(lines.lines[2].text.start, ' ', text_trim(lines.lines[2].text).length);
}

/* Whether the line could be a set: no number describes it, and no member is a fraction. */
static bool could_be_set(Text line)
{
    Text cell;
    for (size_t column = 0; text_split(&line, '\t', &cell); column++) {
        Numeral kind = column ? cells_numeral(cells_bare(cell)) : NOT_NUMERAL;
        if (kind != NOT_NUMERAL && (column == 1 || kind != NUMERAL_WHOLE))
            return false;
    }
    return true;
}

/* A table's rows are of one length, and its header is at most one cell shorter. */
bool guess_is_gmt(Input *input)
{
    if (has_extension(input, ".gmt") || has_extension(input, ".gmx"))
        return true;
    if (guess_dialect(input) != DIALECT_PLAIN)
        return false;
    Lines lines = input_peek(input);
    size_t judged = 0, changes = 0, previous = 0, first_width = 0, wider = 0;
    for (size_t i = 0; i < size_min(lines.count, JUDGED_LINES); i++) {
        Text line = lines.lines[i].text;
        size_t tabs = text_count(line, '\t'), width = tabs + 1;
        for (; line.length && text_end(line)[-1] == '\t'; line.length--)
            width--;
        if (*line.start == '#' || width < 3)
            continue;
        first_width = judged ? first_width : width;
        wider += width > first_width + 1;
        if (!could_be_set(line))
            return false;
        bool short_header = judged == 1 && tabs == previous + 1;
        changes += judged++ > 0 && tabs != previous && !short_header;
        previous = tabs;
    }
    return wider > 1 || (4 * changes >= judged && changes > 0);
}
