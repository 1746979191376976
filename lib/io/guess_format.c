/* The part of guess.h that tells a file's format and separator. */
#include "base/number.h"
#include "io/guess.h"

#include <ctype.h>

enum { JUDGED_LINES = 200, PREAMBLE_LINES = 8, HEADER_BYTES = 2000, KEY_BYTES = 24 };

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
    size_t votes[KINDS] = {}, last_run[KINDS] = {}, voters = 0;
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

Text guess_run_name(Text path)
{
    static const char *const EXTENSIONS[] = {"raw", "d", "mzML", "mzXML", "wiff", "dia", nullptr};
    for (const char *dot; (dot = memrchr(path.start, '.', path.length)) && dot > path.start &&
                          text_is_among(text_between(dot + 1, text_end(path)), EXTENSIONS);)
        path = text_between(path.start, dot);
    return path;
}

/* By the columns that a program's header has, in any order, however their words are joined. */
static Dialect dialect_of_header(Text line)
{
    static const struct {
        Dialect dialect;
        const char *columns[7];
    } HEADERS[] = {
        {DIALECT_FEATURECOUNTS, {"Geneid", "Chr", "Start", "End", "Strand", "Length"}},
        {DIALECT_SALMON, {"Name", "TPM", "NumReads"}},
        {DIALECT_KALLISTO, {"targetid", "estcounts", "tpm"}},
        {DIALECT_RSEM, {"geneid", "expectedcount", "TPM"}},
        {DIALECT_MAXQUANT, {"ProteinIDs", "MajorityproteinIDs"}},
        {DIALECT_DIANN, {"ProteinGroup", "Genes"}},
    };
    unsigned found[COUNT_OF(HEADERS)] = {};
    char key[KEY_BYTES];
    for (size_t i = 0, length = 0, end = size_min(line.length, HEADER_BYTES); i <= end; i++) {
        if (i < end && !strchr("\t,;", line.start[i])) {
            if (isalnum((unsigned char)line.start[i]) && length < sizeof key)
                key[length++] = line.start[i];
            continue;
        }
        for (size_t h = 0; length && isalpha((unsigned char)*key) && h < COUNT_OF(HEADERS); h++) {
            size_t at = text_find_word((Text){key, length}, HEADERS[h].columns);
            found[h] |= at == NOT_FOUND ? 0 : 1U << at;
            if (found[h] && !(found[h] & (found[h] + 1)) &&
                !HEADERS[h].columns[__builtin_popcount(found[h])])
                return HEADERS[h].dialect;
        }
        length = 0;
    }
    Text last = cells_bare(line);
    return text_is(guess_first_cell(line), "Genes") && guess_run_name(last).length < last.length
               ? DIALECT_DIANN
               : DIALECT_PLAIN;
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
    if (text_is(first, "N_unmapped"))
        return DIALECT_STAR;
    Dialect dialect = DIALECT_PLAIN;
    for (size_t i = 0; i < size_min(lines.count, PREAMBLE_LINES) && !dialect; i++)
        dialect = dialect_of_header(lines.lines[i].text);
    return dialect;
}

void guess_fail_dialect(Input *input, Dialect dialect)
{
    fail("%s: this is %s, not a plain %s; convert it with mat-import%s", input_name(input),
         guess_dialect_name(dialect), dialect > DIALECT_SPARSE ? "matrix" : "table",
         dialect == DIALECT_SPARSE ? " --to dense" : "");
}

static Text first_uncommented(Lines lines)
{
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.lines[i].text.start != '#' && guess_first_cell(lines.lines[i].text).length)
            return lines.lines[i].text;
    return text_of("");
}

bool guess_is_gtf(Input *input)
{
    Text attributes = cells_at(first_uncommented(input_peek(input)), 8);
    if (text_starts_with(attributes, "ID="))
        fail("%s: this is GFF3; give the GTF file of the same release", input_name(input));
    return memmem(attributes.start, attributes.length, "gene_id ", strlen("gene_id "));
}

bool guess_is_count_list(Input *input)
{
    Lines lines = input_peek(input);
    Buffer cells = {};
    size_t width = cells_rewrite(first_uncommented(lines), guess_separator(lines), &cells).width;
    Text row = buffer_text(&cells);
    bool is_list = width >= 2 && !guess_names_ids(cells_at(row, 0)) &&
                   cells_count(cells_at(row, width - 1), &(size_t){});
    for (size_t i = 1; is_list && i + 1 < width; i++)
        is_list = cells_numeral(cells_at(row, i)) == NOT_NUMERAL;
    /* A header may end in a sample's number. Then numbers stand below its other names. */
    cells_rewrite(lines.count ? lines.lines[lines.count / 2].text : text_of(""),
                  guess_separator(lines), &cells);
    for (size_t i = 1; is_list && i < width; i++)
        is_list = cells_numeral(cells_at(buffer_text(&cells), i)) ==
                  (i + 1 < width ? NOT_NUMERAL : NUMERAL_WHOLE);
    buffer_free(&cells);
    return is_list;
}

const char *guess_dialect_name(Dialect dialect)
{
    static const char *const NAMES[] = {"a plain table",       "a GCT file",
                                        "a GEO series matrix", "a featureCounts table",
                                        "a sparse matrix",     "a salmon file",
                                        "a kallisto file",     "an RSEM file",
                                        "STAR's gene counts",  "MaxQuant's protein groups",
                                        "a DIA-NN matrix"};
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
    Buffer cells = {};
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
