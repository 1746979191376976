#include "prepare/merge.h"

#include "base/number.h"

#include <math.h>

/* The rows that have one new id, as a list. */
typedef struct {
    size_t row, next;
} Link;

typedef struct {
    size_t first, last, count;
} Group;

typedef struct {
    double sum;
    size_t numbers, missing;
    Text first;
    bool differs, has_text;
} ColumnSum;

/* In a result table, a gene's mean is a column of its own. */
static const char *const MEANS[] = {"baseMean", "AveExpr", "logCPM", NULL};

static double mean_of_row(const MergedRows *merged, size_t row, size_t mean_column)
{
    double sum = 0, count = 0, value = 0;
    Text rest = merged->table->rows[row].text, cell;
    for (size_t column = 0; text_split(&rest, '\t', &cell); column++) {
        bool counts =
            mean_column == NOT_FOUND ? column != merged->id_column : column == mean_column;
        if (counts && number_parse(cells_bare(cell), &value)) {
            sum += value;
            count++;
        }
    }
    return count > 0 ? sum / count : -INFINITY;
}

static size_t row_of_largest_mean(const MergedRows *merged, const Link *links, size_t first)
{
    size_t mean_column = table_find_any(merged->table, MEANS), best = links[first].row;
    double largest = -INFINITY;
    for (size_t at = first; at != NOT_FOUND; at = links[at].next) {
        double mean = mean_of_row(merged, links[at].row, mean_column);
        best = mean > largest ? links[at].row : best;
        largest = fmax(mean, largest);
    }
    return best;
}

static void add_to_sums(const MergedRows *merged, size_t row, ColumnSum *sums)
{
    Text rest = merged->table->rows[row].text, cell;
    for (size_t column = 0; text_split(&rest, '\t', &cell); column++) {
        ColumnSum *sum = &sums[column];
        double value = 0;
        cell = cells_bare(cell);
        sum->first = sum->first.start ? sum->first : cell;
        sum->differs |= !text_equals(cell, sum->first);
        if (!number_parse_cell(cell, &value))
            sum->has_text = true;
        else if (isnan(value))
            sum->missing++;
        else
            sum->numbers++;
        sum->sum += isnan(value) ? 0 : value;
        if (sum->has_text && sum->differs && column != merged->id_column)
            fail_at(table_place(merged->table, row, column),
                    "'%.*s' cannot be merged with '%.*s'; use --duplicates max-mean or first, or "
                    "drop the column with mat-import",
                    TEXT_SHOWN(cell), TEXT_SHOWN(sum->first));
    }
}

static Text combine(MergedRows *merged, const Link *links, size_t first, MergeRule rule, int digits)
{
    size_t width = merged->table->layout.width;
    ColumnSum *sums = NEW(ColumnSum, width);
    for (size_t at = first; at != NOT_FOUND; at = links[at].next)
        add_to_sums(merged, links[at].row, sums);
    Buffer row = {0};
    for (const ColumnSum *sum = sums; sum < sums + width; sum++) {
        double value = rule == MERGE_MEAN ? sum->sum / (double)sum->numbers
                       : sum->missing     ? NAN
                                          : sum->sum;
        if (sum->has_text)
            buffer_add_text(&row, sum->first);
        else /* A sum of counts keeps every digit. */
            buffer_add_number(&row, value,
                              value == floor(value) && fabs(value) < 1e15 ? NUMBER_MAX_DIGITS
                                                                          : digits);
        buffer_add_char(&row, '\t');
    }
    Text kept = {text_keep(buffer_text(&row), &merged->arena), row.length - 1};
    buffer_free(&row);
    free(sums);
    return kept;
}

static Link *group_rows(MergedRows *merged, const size_t *id_of, const Renaming *renaming,
                        Group *groups)
{
    Link *links = NULL;
    size_t count = 0, capacity = 0;
    for (size_t row = 0; row < merged->table->count; row++) {
        NewNames names = id_of[row] == NOT_FOUND ? (NewNames){0} : renaming->of[id_of[row]];
        for (size_t i = 0; i < names.count; i++) {
            size_t name = renaming->targets[names.first + i];
            Group *group = &groups[name];
            RESERVE(links, capacity, count + 1);
            links[count] = (Link){row, NOT_FOUND};
            if (group->count++ == 0) {
                group->first = count;
                merged->order[merged->count++] = name;
            } else {
                links[group->last].next = count;
            }
            group->last = count++;
        }
    }
    merged->merged = count - merged->count;
    return links;
}

static _Noreturn void fail_collision(const MergedRows *merged, size_t name, size_t row,
                                     size_t other)
{
    const Table *table = merged->table;
    fail_at(table_place(table, other, merged->id_column),
            "'%.*s' and '%.*s' on line %zu would both be '%.60s' (%zu collision%s in all); choose "
            "--duplicates sum (counts), max-mean (expression or results), mean or first",
            TEXT_SHOWN(table_cell(table, other, merged->id_column)),
            TEXT_SHOWN(table_cell(table, row, merged->id_column)), table->rows[row].number,
            names_at(merged->names, name), merged->merged, plural(merged->merged));
}

MergedRows merge_rows(const Table *table, size_t id_column, const size_t *id_of,
                      const Renaming *renaming, MergeRule rule, int digits)
{
    size_t names = renaming->names.count;
    MergedRows merged = {table, id_column, &renaming->names, NEW(size_t, names), NEW(Text, names)};
    Group *groups = NEW(Group, names);
    Link *links = group_rows(&merged, id_of, renaming, groups);
    for (size_t i = 0; links && i < merged.count; i++) {
        size_t name = merged.order[i], first = groups[name].first;
        if (groups[name].count == 1 || rule == MERGE_FIRST || table->layout.width == 1)
            merged.rows[name] = table->rows[links[first].row].text;
        else if (rule == MERGE_REFUSE)
            fail_collision(&merged, name, links[first].row, links[links[first].next].row);
        else if (rule == MERGE_MAX_MEAN)
            merged.rows[name] = table->rows[row_of_largest_mean(&merged, links, first)].text;
        else
            merged.rows[name] = combine(&merged, links, first, rule, digits);
    }
    if (merged.merged && (rule == MERGE_SUM || rule == MERGE_MEAN) &&
        table_find_any(table, MEANS) != NOT_FOUND)
        message_warning("%s: a sum or mean of test results is not a test result; --duplicates "
                        "max-mean keeps the best-measured row whole",
                        table->layout.file);
    free(links);
    free(groups);
    return merged;
}

static void add_row(Buffer *out, size_t i, const void *context)
{
    const MergedRows *merged = context;
    size_t name = merged->order[i];
    Text row = merged->rows[name], rest = row, old = row;
    for (size_t column = 0; column <= merged->id_column; column++)
        text_split(&rest, '\t', &old);
    buffer_add_text(out, text_between(row.start, old.start));
    buffer_add_text(out, merged->names->texts[name]);
    buffer_add_text(out, text_between(text_end(old), text_end(row)));
    buffer_add_char(out, '\n');
}

void merge_write(const MergedRows *merged, Output *output)
{
    const Layout *layout = &merged->table->layout;
    bool unnamed = layout->unnamed_first || !layout->header_line;
    Buffer header = {0};
    buffer_add(&header, unnamed && merged->id_column == 0 &&
                                layout_find(layout, text_of("gene")) == NOT_FOUND
                            ? "gene"
                            : layout->names[0]);
    for (size_t i = 1; i < layout->width; i++)
        buffer_cell(&header, layout->names[i]);
    buffer_add_char(&header, '\n');
    output_write(output, &header);
    buffer_free(&header);
    output_rows(output, merged->count, add_row, merged);
}

void merge_free(MergedRows *merged)
{
    free(merged->order);
    free(merged->rows);
    arena_free(&merged->arena);
    *merged = (MergedRows){0};
}
