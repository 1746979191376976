/* The part of guess.h that finds the ids in a table of results, and the names in a sample sheet. */
#include "io/guess.h"

enum { COLUMNS_SEARCHED = 1000, ROWS_SEARCHED = 1000, FEWEST_JUDGED = 10 };

size_t guess_stacking_column(const Layout *layout)
{
    static const char *const PARTS[] = {"contrast",   "cluster",   "group",    "comparison",
                                        "cluster_id", "cell_type", "celltype", nullptr};
    return layout_find_any(layout, PARTS);
}

/* How the cells of a column pair up with the samples. */
typedef struct {
    size_t *rows; /* by sample; the first that names it, or NOT_FOUND */
    size_t matches;
    bool repeats;
} NameMatch;

static NameMatch pair_names(Lines rows, size_t column, const Names *samples)
{
    NameMatch match = {NEW(size_t, samples->count)};
    for (size_t i = 0; i < samples->count; i++)
        match.rows[i] = NOT_FOUND;
    for (size_t row = 0; row < rows.count; row++) {
        size_t sample = names_find(samples, cells_at(rows.lines[row].text, column));
        if (sample != NOT_FOUND && match.rows[sample] == NOT_FOUND) {
            match.rows[sample] = row;
            match.matches++;
        } else {
            match.repeats |= sample != NOT_FOUND;
        }
    }
    return match;
}

static bool names_a_sample(Lines rows, size_t column, const Names *samples, size_t most)
{
    for (size_t row = 0; row < size_min(most, rows.count); row++)
        if (names_find(samples, cells_at(rows.lines[row].text, column)) != NOT_FOUND)
            return true;
    return false;
}

/* 2 for a column called sample or cell_id, 1 for id or name, and 0 for sample_no or anything else.
 */
static int rank_of_heading(const char *heading)
{
    static const char *const SAMPLE[] = {"sample", "samples", "sampleid", "samplename",
                                         "cell",   "barcode", "library",  nullptr};
    static const char *const NAME[] = {"id", "name", nullptr};
    int rank = 0;
    for (Text rest = text_of(heading), word; (word = text_take_letters(&rest)).length;) {
        if (text_is_among(word, SAMPLE))
            rank = 2;
        else if (text_is_among(word, NAME))
            rank = rank ? rank : 1;
        else
            return 0;
    }
    return rank;
}

static bool disagree(NameMatch a, NameMatch b, size_t samples)
{
    for (size_t i = 0; i < samples; i++)
        if (a.rows[i] != b.rows[i] && a.rows[i] != NOT_FOUND && b.rows[i] != NOT_FOUND)
            return true;
    return false;
}

/* The column that holds most of the names, unless another fits too and joins them differently: then
 * their headings decide. */
size_t guess_name_column(const Layout *layout, Lines rows, const Names *samples,
                         const char *matrix_file)
{
    size_t width = size_min(layout->width, COLUMNS_SEARCHED), best = 0;
    NameMatch *found = NEW(NameMatch, width);
    for (size_t column = 0; column < width; column++) {
        bool complete = found[best].matches == samples->count;
        if (names_a_sample(rows, column, samples, complete ? ROWS_SEARCHED : rows.count))
            found[column] = pair_names(rows, column, samples);
        best = found[column].matches > found[best].matches ? column : best;
    }
    size_t most = found[best].matches, rival = NOT_FOUND;
    if (most == 0) {
        Text ours = rows.count ? cells_at(rows.lines[0].text, 0) : text_of("");
        Text theirs = samples->count ? samples->texts[0] : text_of("");
        fail("%s: no column holds the sample names of %s, such as '%.*s' (the first row starts "
             "with '%.*s'); spell the names alike in both, with samples in the matrix's columns",
             layout->file, matrix_file, TEXT_SHOWN(theirs), TEXT_SHOWN(ours));
    }
    for (size_t column = 0; column < width; column++) {
        if (2 * found[column].matches <= most || found[column].repeats ||
            !disagree(found[column], found[best], samples->count))
            continue;
        int lead = rank_of_heading(layout->names[column]) - rank_of_heading(layout->names[best]);
        if (lead > 0 || found[best].repeats)
            best = column, rival = NOT_FOUND;
        else if (lead == 0)
            rival = column;
    }
    if (rival != NOT_FOUND)
        fail("%s: columns '%s' and '%s' both hold the sample names of %s, in different rows; call "
             "the right one 'sample', or remove the other",
             layout->file, layout->names[best], layout->names[rival], matrix_file);
    if (best > 0)
        message_note("sample names from column '%.60s'", layout->names[best]);
    for (size_t column = 0; column < width; column++)
        free(found[column].rows);
    free(found);
    return best;
}

/* Whether the first column holds 1 to n, or 0 to n - 1, in any order: a sorted data frame's. */
static bool holds_row_numbers(Lines rows)
{
    for (size_t row = 0, number = 0; row < rows.count; row++)
        if (!cells_count(cells_at(rows.lines[row].text, 0), &number) || number > rows.count)
            return false;
    return true;
}

static bool holds_fractions(Lines rows, size_t column)
{
    size_t fractions = 0;
    for (size_t row = 0; row < rows.count; row++)
        fractions += cells_numeral(cells_at(rows.lines[row].text, column)) == NUMERAL_POINT;
    return 2 * fractions > rows.count;
}

/* R makes row names unique by adding to them, as in CD74.1, and pandas numbers the rows. */
static bool supersedes_row_names(const Layout *layout, Lines rows, size_t column)
{
    if (column == NOT_FOUND || column == 0 || !layout->unnamed_first)
        return false;
    for (size_t row = 0; strcmp(layout->names[column], "names") != 0 && row < rows.count; row++) {
        Text made = cells_at(rows.lines[row].text, 0), own = cells_at(rows.lines[row].text, column);
        if (made.length < own.length || !text_equals((Text){made.start, own.length}, own))
            return false;
    }
    return true;
}

size_t guess_id_column(const Layout *layout, Lines rows)
{
    static const char *const OWN[] = {"names", "gene", nullptr};
    size_t own = layout_find_any(layout, OWN);
    if (supersedes_row_names(layout, rows, own) ||
        (own != NOT_FOUND && guess_stacking_column(layout) == 0))
        return own;
    bool first_is_no_id =
        (layout->unnamed_first && holds_row_numbers(rows)) || holds_fractions(rows, 0);
    size_t named = 1;
    while (named < layout->width && !guess_names_ids(text_of(layout->names[named])))
        named++;
    if (first_is_no_id && named < layout->width)
        return named;
    if (first_is_no_id && rows.count >= FEWEST_JUDGED)
        fail_at(layout_place(layout, rows.lines->number, 0),
                "'%.*s' and the numbers below it are not gene ids; save the table with its ids, or "
                "name their column with --id",
                TEXT_SHOWN(cells_at(rows.lines[0].text, 0)));
    return 0;
}
