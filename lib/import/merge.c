#include "import/merge.h"

#include "base/number.h"

#include <math.h>

Merge merge_plan(const Renaming *renaming, const size_t *id_of, size_t rows, MergeRule rule,
                 int digits)
{
    size_t names = renaming->names.count, *starts = NEW(size_t, names + 2);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; id_of[row] != NOT_FOUND && i < renaming->of[id_of[row]].count; i++)
            starts[renaming_target(renaming, id_of[row], i) + 2]++;
    for (size_t name = 0; name < names; name++)
        starts[name + 2] += starts[name + 1];
    size_t *grouped = NEW(size_t, starts[names + 1]);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; id_of[row] != NOT_FOUND && i < renaming->of[id_of[row]].count; i++)
            grouped[starts[renaming_target(renaming, id_of[row], i) + 1]++] = row;
    return (Merge){rule, digits, &renaming->names, starts, grouped, starts[names] - names};
}

void merge_free(Merge *merge)
{
    free(merge->starts);
    free(merge->rows);
    *merge = (Merge){};
}

typedef struct {
    const size_t *rows;
    size_t count;
} RowGroup;

static RowGroup group_of(const Merge *merge, size_t name)
{
    return (RowGroup){merge->rows + merge->starts[name],
                      merge->starts[name + 1] - merge->starts[name]};
}

[[noreturn]] static void fail_collision(const Merge *merge, size_t name, Place place, Text id,
                                        Text earlier)
{
    fail_at(place,
            "'%.*s' and the earlier '%.*s' would both be '%.60s' (%zu collision%s in all); choose "
            "--duplicates sum (counts), max-mean (expression or results), mean or first",
            TEXT_SHOWN(id), TEXT_SHOWN(earlier), names_at(merge->names, name), merge->merged,
            plural(merge->merged));
}

typedef struct {
    const Merge *merge;
    const Table *table;
    size_t id_column;
    Text *rows; /* by new id: a row of the table, or a merged one; both still hold an old id */
    Arena arena;
    ColumnRole *roles;
} MergedTable;

typedef struct {
    double sum;
    size_t numbers, missing;
    Text first;
    bool differs, has_text;
} ColumnSum;

/* In a result table, a gene's mean is a column of its own. */
static const char *const MEANS[] = {"baseMean", "AveExpr", "logCPM", nullptr};

static double mean_of_row(const MergedTable *merged, size_t row, size_t mean_column)
{
    double sum = 0, count = 0, value = 0;
    Text rest = merged->table->rows[row].text, cell;
    for (size_t column = 0; text_split(&rest, '\t', &cell); column++) {
        bool counts = mean_column == NOT_FOUND ? merged->roles[column] == ROLE_VALUE ||
                                                     merged->roles[column] == ROLE_STATISTIC
                                               : column == mean_column;
        if (counts && number_parse(cells_bare(cell), &value)) {
            sum += value;
            count++;
        }
    }
    return count > 0 ? sum / count : -INFINITY;
}

static size_t row_of_largest_mean(const MergedTable *merged, RowGroup group)
{
    size_t mean_column = table_find_any(merged->table, MEANS), best = group.rows[0];
    double largest = -INFINITY;
    for (size_t i = 0; i < group.count; i++) {
        double mean = mean_of_row(merged, group.rows[i], mean_column);
        best = mean > largest ? group.rows[i] : best;
        largest = fmax(mean, largest);
    }
    return best;
}

static void add_to_sums(const MergedTable *merged, size_t row, ColumnSum *sums)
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

static Text combine(MergedTable *merged, RowGroup group)
{
    const Merge *merge = merged->merge;
    size_t width = merged->table->layout.width;
    ColumnSum *sums = NEW(ColumnSum, width);
    for (size_t i = 0; i < group.count; i++)
        add_to_sums(merged, group.rows[i], sums);
    Buffer row = {};
    for (const ColumnSum *sum = sums; sum < sums + width; sum++) {
        double value = merge->rule == MERGE_MEAN ? sum->sum / (double)sum->numbers
                       : sum->missing            ? NAN
                                                 : sum->sum;
        if (sum->has_text || merged->roles[sum - sums] == ROLE_ANNOTATION)
            buffer_add_text(&row, sum->first);
        else /* A sum of counts keeps every digit. */
            buffer_add_number(&row, value,
                              matrix_is_count(fabs(value)) ? NUMBER_MAX_DIGITS : merge->digits);
        buffer_add_char(&row, '\t');
    }
    Text kept = {text_keep(buffer_text(&row), &merged->arena), row.length - 1};
    buffer_free(&row);
    free(sums);
    return kept;
}

static Text merge_group(MergedTable *merged, size_t name)
{
    const Table *table = merged->table;
    MergeRule rule = merged->merge->rule;
    RowGroup group = group_of(merged->merge, name);
    if (group.count == 1 || rule == MERGE_FIRST || table->layout.width == 1)
        return table->rows[group.rows[0]].text;
    if (rule == MERGE_REFUSE)
        fail_collision(merged->merge, name, table_place(table, group.rows[1], merged->id_column),
                       table_cell(table, group.rows[1], merged->id_column),
                       table_cell(table, group.rows[0], merged->id_column));
    return rule == MERGE_MAX_MEAN ? table->rows[row_of_largest_mean(merged, group)].text
                                  : combine(merged, group);
}

static void add_table_row(Buffer *out, size_t name, const void *context)
{
    const MergedTable *merged = context;
    Text row = merged->rows[name], rest = row, old = row;
    for (size_t column = 0; column <= merged->id_column; column++)
        text_split(&rest, '\t', &old);
    buffer_add_text(out, text_between(row.start, old.start));
    buffer_add_text(out, merged->merge->names->texts[name]);
    buffer_add_text(out, text_between(text_end(old), text_end(row)));
    buffer_add_char(out, '\n');
}

static void write_header(const Layout *layout, size_t id_column, Output *output)
{
    bool unnamed = (layout->unnamed_first || !layout->header_line) && id_column == 0;
    Buffer header = {};
    buffer_add(&header, unnamed && layout_find(layout, text_of("gene")) == NOT_FOUND
                            ? "gene"
                            : layout->names[0]);
    for (size_t i = 1; i < layout->width; i++)
        buffer_cell(&header, layout->names[i]);
    buffer_add_char(&header, '\n');
    output_write(output, &header);
    buffer_free(&header);
}

void merge_write_table(const Merge *merge, const Table *table, size_t id_column, Output *output)
{
    size_t count = merge->names->count;
    MergedTable merged = {merge, table, id_column, NEW(Text, count),
                          .roles = NEW(ColumnRole, table->layout.width)};
    for (size_t i = 0; i < table->layout.width; i++)
        merged.roles[i] = i == id_column ? ROLE_ID : guess_role_by_name(&table->layout, i);
    for (size_t name = 0; name < count; name++)
        merged.rows[name] = merge_group(&merged, name);
    if (merge->merged && (merge->rule == MERGE_SUM || merge->rule == MERGE_MEAN) &&
        table_find_any(table, MEANS) != NOT_FOUND)
        message_warning("%s: a sum or mean of test results is not a test result; --duplicates "
                        "max-mean keeps the best-measured row whole",
                        table->layout.file);
    write_header(&table->layout, id_column, output);
    output_rows(output, count, add_table_row, &merged);
    free(merged.rows);
    free(merged.roles);
    arena_free(&merged.arena);
}

typedef struct {
    const Merge *merge;
    const Matrix *sparse;
    int exact_digits;
} MergedMatrix;

/* Sums and means keep an implicit centring valid. */
static void add_combined(Buffer *out, const Merge *merge, const Matrix *sparse, RowGroup group)
{
    double *sums = NEW(double, sparse->columns);
    for (const size_t *row = group.rows; row < group.rows + group.count; row++) {
        SparseRun held = sparse_row(sparse->sparse, *row);
        for (size_t at = 0; at < held.count; at++)
            sums[held.indexes[at]] += held.values[at];
    }
    double divisor = merge->rule == MERGE_MEAN ? (double)group.count : 1;
    for (size_t j = 0; j < sparse->columns; j++)
        if (sums[j] != 0)
            matrix_add_entry(out, j, sums[j] / divisor, merge->digits);
    free(sums);
}

static void add_sparse_row(Buffer *out, size_t name, const void *context)
{
    const MergedMatrix *merged = context;
    const Merge *merge = merged->merge;
    const Matrix *sparse = merged->sparse;
    RowGroup group = group_of(merge, name);
    buffer_add_text(out, merge->names->texts[name]);
    if (group.count > 1 && (merge->rule == MERGE_SUM || merge->rule == MERGE_MEAN)) {
        add_combined(out, merge, sparse, group);
    } else {
        size_t best = group.rows[0];
        for (size_t i = 1; merge->rule == MERGE_MAX_MEAN && i < group.count; i++)
            if (matrix_row_total(sparse, group.rows[i]) > matrix_row_total(sparse, best))
                best = group.rows[i];
        SparseRun held = sparse_row(sparse->sparse, best);
        for (size_t at = 0; at < held.count; at++)
            matrix_add_entry(out, held.indexes[at], held.values[at], merged->exact_digits);
    }
    buffer_add_char(out, '\n');
}

void merge_write_sparse(const Merge *merge, const Matrix *sparse, Output *output)
{
    for (size_t name = 0; merge->rule == MERGE_REFUSE && name < merge->names->count; name++) {
        RowGroup group = group_of(merge, name);
        if (group.count > 1)
            fail_collision(merge, name, (Place){sparse->file}, sparse->row_ids[group.rows[1]],
                           sparse->row_ids[group.rows[0]]);
    }
    if (merge->rule == MERGE_MAX_MEAN && sparse->batches && merge->merged)
        fail("%s: this matrix is centred, so every row's mean is 0; run id-map before mat-center",
             sparse->file);
    matrix_write_header(sparse, output);
    output_rows(output, merge->names->count, add_sparse_row,
                &(MergedMatrix){merge, sparse, matrix_exact_digits(sparse)});
}
