#include "io/dialect.h"

#include "io/cells.h"

enum { LINES_SEARCHED = 4, HEADER_BYTES = 200 };

Text dialect_first_word(Text line)
{
    size_t length = 0;
    while (length < line.length && !strchr("\t,;", line.start[length]))
        length++;
    return cells_bare((Text){line.start, length});
}

static bool is_featurecounts_header(Text line)
{
    static const char NAMES[] = "GeneidChrStartEndStrandLength";
    const char *wanted = NAMES;
    for (size_t i = 0; i < size_min(line.length, HEADER_BYTES) && *wanted; i++)
        if (!strchr("\t,; \"", line.start[i]) && strncasecmp(line.start + i, wanted++, 1) != 0)
            return false;
    return !*wanted;
}

Dialect dialect_of(Lines lines)
{
    if (lines.count == 0)
        return DIALECT_PLAIN;
    if (text_starts_with(lines.lines[0].text, DIALECT_SPARSE_MARK))
        return DIALECT_SPARSE;
    Text first = dialect_first_word(lines.lines[0].text);
    if (text_is(first, "#1.2") || text_is(first, "#1.3"))
        return DIALECT_GCT;
    if (text_starts_with(first, "!Series_") || text_starts_with(first, "!Sample_") ||
        text_is(first, "!series_matrix_table_begin"))
        return DIALECT_GEO;
    for (size_t i = 0; i < size_min(lines.count, LINES_SEARCHED); i++)
        if (is_featurecounts_header(lines.lines[i].text))
            return DIALECT_FEATURECOUNTS;
    return DIALECT_PLAIN;
}

const char *dialect_name(Dialect dialect)
{
    static const char *const NAMES[] = {"a plain table", "a GCT file", "a GEO series matrix",
                                        "a featureCounts table", "a sparse matrix"};
    return NAMES[dialect];
}
