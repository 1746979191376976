#include "io/survey.h"

#include "base/number.h"

/* R and pandas write 1, 2, 3... or 0, 1, 2... under no name, and the real ids beside them. Once the
 * rows are sorted or filtered, only the next column's name tells such numbers from Entrez ids. */
bool survey_row_numbers(const TableStart *start)
{
    static const char *const MAIN_IDS[] = {"id",     "gene",      "genes", "gene_id", "geneid",
                                           "sample", "sample_id", "set",   NULL};
    Text second_name = header_cell(start, start->header, start->is_short ? 0 : 1);
    size_t first = 0, number = 0;
    bool text_beside = false, in_sequence = true;
    for (size_t i = start->first_row; i < start->count; i++) {
        if (text_starts_with(header_cell(start, i, 0), "#"))
            continue;
        if (!cells_count(header_cell(start, i, 0), &number))
            return false;
        first = i == start->first_row ? number : first;
        in_sequence &= first <= 1 && number == first + (i - start->first_row);
        double value = 0;
        Text beside = header_cell(start, i, 1);
        text_beside |= cells_numeral(beside) == NOT_NUMERAL && !number_parse_cell(beside, &value);
    }
    return start->count > start->first_row &&
           (in_sequence ? text_beside || header_names_ids(second_name)
                        : text_is_among(second_name, MAIN_IDS));
}

/* A spreadsheet's table need not start in its first column. */
bool survey_empty_margin(const TableStart *start)
{
    for (size_t i = start->header; i < start->count; i++)
        if (header_cell(start, i, 0).length)
            return false;
    return start->count > start->first_row && start->first_row > start->header;
}

/* What read.csv, readr, fread and pandas call an unnamed column, which is then saved again. */
bool survey_made_up_name(Text name)
{
    static const char *const MADE_UP[] = {"X", "V1", "...1", "Unnamed: 0", NULL};
    return text_is_among(name, MADE_UP);
}

bool survey_may_be_thousands(Text cell)
{
    enum { LONGEST = sizeof "999.999" - 1, GROUP = sizeof ".999" - 1 };
    size_t sign = *cell.start == '-';
    return cell.length > GROUP + sign && cell.length <= LONGEST + sign &&
           text_end(cell)[-GROUP] == '.' && cell.start[sign] != '0' &&
           !memchr(cell.start, 'e', cell.length) && !memchr(cell.start, 'E', cell.length);
}

/* Counts that run into the hundreds and never reach 1000, among which stands 1.108. */
void survey_refuse_thousands(const TableStart *start)
{
    enum { FEWEST_HUNDREDS = 5 };
    size_t hundreds = 0, wholes = 0, points = 0;
    Place place = {.file = start->file};
    Text example = text_of("");
    for (size_t i = start->first_row; i < start->count; i++) {
        Text rest = buffer_text(&start->lines[i].cells), cell;
        text_split(&rest, '\t', &cell);
        for (size_t column = 2, count = 0; text_split(&rest, '\t', &cell); column++) {
            if (cells_numeral(cell) == NOT_NUMERAL)
                continue;
            bool suspect = survey_may_be_thousands(cell);
            if (!suspect && !(cells_count(cell, &count) && count < 1000))
                return;
            wholes += !suspect;
            hundreds += !suspect && count >= 100;
            if (suspect && points++ == 0) {
                place = (Place){start->file, start->lines[i].number, column};
                example = cell;
            }
        }
    }
    if (points && hundreds >= FEWEST_HUNDREDS && wholes > 2 * points)
        fail_at(place,
                "'%.*s' among whole numbers below 1000 may be in thousands; save numbers without "
                "thousands marks, or with four decimals",
                TEXT_SHOWN(example));
}

bool survey_decimal_commas(const TableStart *start, char separator)
{
    size_t seen[NUMERAL_KINDS] = {0};
    for (size_t i = start->first_row; i < start->count; i++) {
        Text rest = buffer_text(&start->lines[i].cells), cell;
        /* The first cell is an id, unless it is the only one. */
        if (start->lines[i].counts.count > 1)
            text_split(&rest, '\t', &cell);
        while (text_split(&rest, '\t', &cell))
            seen[cells_numeral(cell)]++;
    }
    if (separator == ';')
        return seen[NUMERAL_COMMA] + seen[NUMERAL_COMMA_OR_THOUSANDS] >= seen[NUMERAL_POINT];
    return seen[NUMERAL_COMMA] > 0 && seen[NUMERAL_POINT] == 0;
}
