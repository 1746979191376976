#include "io/cells.h"

#include "base/number.h"

#include <math.h>

/* The quote that ends a cell which opens with one, or nullptr. */
static const char *closing_quote(const char *opening, const char *end, char separator)
{
    const char *c = opening + 1;
    while ((c = memchr(c, '"', (size_t)(end - c))) && c + 1 < end && c[1] == '"')
        c += 2;
    if (!c)
        return nullptr;
    const char *after = c + 1;
    while (separator != ' ' && after < end && *after == ' ')
        after++;
    return after == end || *after == separator ? c : nullptr;
}

static void add_content(Buffer *out, Text content, bool quoted)
{
    content = text_trim(content);
    char *start = buffer_reserve(out, content.length), *to = start;
    for (const char *c = content.start; c < text_end(content); c++) {
        *to++ = (char)(*c == '\t' ? ' ' : *c);
        c += quoted && *c == '"';
    }
    out->length += (size_t)(to - start);
}

CellCounts cells_rewrite(Text line, char separator, Buffer *out)
{
    CellCounts counts = {};
    line = separator == ' ' ? text_trim(line) : line;
    out->length = 0;
    for (const char *c = line.start, *end = text_end(line);; c++) {
        while (c < end && *c == ' ')
            c++;
        bool opens = c < end && *c == '"';
        const char *closing = opens ? closing_quote(c, end, separator) : nullptr;
        const char *stop = closing ? closing : c;
        while (stop < end && *stop != separator)
            stop++;
        size_t before = out->length;
        add_content(out, closing ? text_between(c + 1, closing) : text_between(c, stop), closing);
        counts.count++;
        if (out->length > before) {
            counts.filled++;
            counts.width = counts.count;
        }
        if (opens && !closing && !counts.open_quote && (separator == ',' || separator == ';'))
            counts.open_quote = counts.count;
        if (stop == end)
            return counts;
        buffer_add_char(out, '\t');
        c = stop;
    }
}

bool cells_is_remark(Text line)
{
    return text_starts_with(line, "# ") || text_starts_with(line, "##");
}

bool cells_ends_with_lone_quote(Text cell)
{
    return text_count(cell, '"') % 2 && text_end(cell)[-1] == '"';
}

Text cells_bare(Text cell)
{
    cell = text_trim(cell);
    if (cell.length >= 2 && *cell.start == '"' && text_end(cell)[-1] == '"')
        return text_trim((Text){cell.start + 1, cell.length - 2});
    return cell;
}

Text cells_at(Text line, size_t column)
{
    Text cell = {};
    for (size_t i = 0; i <= column; i++)
        if (!text_split(&line, '\t', &cell))
            return text_of("");
    return cells_bare(cell);
}

bool cells_count(Text cell, size_t *count)
{
    double value = 0;
    if (!number_parse(cell, &value) || value < 0 || value != floor(value))
        return false;
    *count = (size_t)fmin(value, 1e18);
    return true;
}

Numeral cells_numeral(Text cell)
{
    char copy[2 * NUMBER_BYTES];
    double value = 0;
    if (cell.length == 0 || cell.length > sizeof copy)
        return NOT_NUMERAL;
    if (number_parse_cell(cell, &value) && !isnan(value))
        return memchr(cell.start, '.', cell.length) ? NUMERAL_POINT : NUMERAL_WHOLE;
    char *comma = memchr(memcpy(copy, cell.start, cell.length), ',', cell.length);
    if (!comma)
        return NOT_NUMERAL;
    *comma = '.';
    if (!number_parse((Text){copy, cell.length}, &value))
        return NOT_NUMERAL;
    bool groups_three = copy + cell.length - comma == 4 && fabs(value) >= 1 && fabs(value) < 1000;
    return groups_three ? NUMERAL_COMMA_OR_THOUSANDS : NUMERAL_COMMA;
}

bool cells_is_text(Text cell)
{
    return cells_numeral(cell) == NOT_NUMERAL && !number_parse_cell(cell, &(double){});
}

bool cells_name_is_missing(Text cell)
{
    static const char *const MISSING[] = {"", "NA", "NaN", "#N/A", "N/A", "<NA>", "-", "---"};
    for (size_t i = 0; i < COUNT_OF(MISSING); i++)
        if (text_is(cell, MISSING[i]))
            return true;
    return false;
}
