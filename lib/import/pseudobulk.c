#include "import/pseudobulk.h"

#include "io/samples.h"

void pseudobulk_add_sheet(Assay *assay, const char *path)
{
    SampleSheet sheet = samples_read(path, &assay->matrix.samples, assay->matrix.file);
    const Table *table = &sheet.table;
    for (size_t column = 0; column < table->layout.width; column++) {
        if (column == sheet.name_column)
            continue;
        Text name = text_of(table->layout.names[column]);
        size_t earlier = labels_find(&assay->labels, name);
        labels_clear(&assay->labels, earlier);
        name = earlier == NOT_FOUND ? name : assay->labels.names.texts[earlier];
        for (size_t cell = 0; cell < assay->matrix.columns; cell++)
            if (samples_has_value(&sheet, cell, column))
                labels_set(&assay->labels, name, cell, table_cell(table, sheet.rows[cell], column),
                           table_place(table, sheet.rows[cell], column));
    }
    samples_free(&sheet);
}

typedef struct {
    Names names;
    size_t *of;            /* by cell; NOT_FOUND for one that is left out */
    size_t *first, *sizes; /* by sum: its first cell, and how many it has */
    size_t left_out;
} Pseudobulks;

static Names distinct_labels(const Assay *assay, size_t column)
{
    Names seen = {};
    for (size_t cell = 0; cell < assay->matrix.columns; cell++)
        names_add(&seen, labels_at(&assay->labels, column, cell));
    return seen;
}

static size_t require_label(const Assay *assay, Text name, const char *option)
{
    size_t column = labels_find(&assay->labels, text_trim(name));
    if (column != NOT_FOUND) {
        Names seen = distinct_labels(assay, column);
        samples_refuse_near_twins(
            (Place){assay->matrix.file, .column_name = names_at(&assay->labels.names, column)},
            &seen);
        names_free(&seen);
        return column;
    }
    Buffer known = {};
    samples_add_list(&known, &assay->labels.names);
    fail("%s: the cells have no label '%.*s'%s%s; check %s, or give labels with --samples",
         assay->matrix.file, TEXT_SHOWN(name), known.length ? ", only " : "", buffer_string(&known),
         option);
}

static size_t mark_cells(const Assay *assay, size_t column, Text value, bool *marked)
{
    size_t count = 0;
    for (size_t cell = 0; cell < assay->matrix.columns; cell++)
        if (text_is_any_case(value, labels_at(&assay->labels, column, cell).start) && ++count)
            marked[cell] = true;
    return count;
}

static void mark_values(const Assay *assay, size_t column, Text values, bool *marked)
{
    if (mark_cells(assay, column, values, marked))
        return;
    for (Text value; text_split(&values, ',', &value);) {
        if (mark_cells(assay, column, text_trim(value), marked))
            continue;
        Names seen = distinct_labels(assay, column);
        Buffer known = {};
        samples_add_list(&known, &seen);
        fail("%s: no cell has '%.*s' as its %.60s, only %s; check --where", assay->matrix.file,
             TEXT_SHOWN(value), names_at(&assay->labels.names, column), buffer_string(&known));
    }
}

void pseudobulk_select(Assay *assay, const char *condition)
{
    Matrix *matrix = &assay->matrix;
    Text values = text_of(condition), name = values;
    if (text_split(&values, '=', &name) && (!values.start || !values.length))
        fail_usage("--where takes COLUMN=VALUE or COLUMN!=VALUE, not '%.60s'", condition);
    if (matrix->batches)
        fail("%s: this matrix is centred over all its cells; choose cells before mat-center",
             matrix->file);
    bool is_negated = text_ends_with(name, "!"), *kept = NEW(bool, matrix->columns);
    name.length -= is_negated;
    size_t column = require_label(assay, name, "--where"), before = matrix->columns;
    mark_values(assay, column, values, kept);
    for (size_t cell = 0; is_negated && cell < before; cell++)
        kept[cell] = !kept[cell] && labels_at(&assay->labels, column, cell).length;
    matrix_keep(matrix, nullptr, kept);
    labels_keep(&assay->labels, kept, before);
    free(kept);
    if (matrix->columns == 0)
        fail("%s: no cell has %.60s; check --where", matrix->file, condition);
    buffer_printf(&assay->notes, "; %zu of %zu have %.60s", matrix->columns, before, condition);
}

static Columns find_keys(const Assay *assay, const char *by)
{
    Text rest = text_of(by), name;
    Columns keys = {NEW(size_t, text_count(rest, ',') + 1), 0};
    while (text_split(&rest, ',', &name))
        keys.columns[keys.count++] = require_label(assay, name, "--sum-by");
    return keys;
}

/* False if the cell lacks one of the labels. */
static bool join_keys(const Labels *labels, Columns keys, size_t cell, char joint, Buffer *out)
{
    out->length = 0;
    for (size_t i = 0; i < keys.count; i++) {
        Text label = labels_at(labels, keys.columns[i], cell);
        if (label.length == 0)
            return false;
        buffer_add_text(out, label);
        buffer_add_char(out, joint);
    }
    out->length--;
    return true;
}

static Pseudobulks group_cells(const Assay *assay, const char *by)
{
    size_t cells = assay->matrix.columns;
    Pseudobulks sums = {.of = NEW(size_t, cells), NEW(size_t, cells), NEW(size_t, cells)};
    Columns keys = find_keys(assay, by);
    Names distinct = {};
    Buffer key = {};
    for (size_t cell = 0; cell < cells; cell++) {
        bool labelled = join_keys(&assay->labels, keys, cell, '\t', &key);
        size_t sum = sums.of[cell] = labelled ? names_add(&distinct, buffer_text(&key)) : NOT_FOUND;
        sums.left_out += !labelled;
        if (!labelled || sums.sizes[sum]++)
            continue;
        sums.first[sum] = cell;
        join_keys(&assay->labels, keys, cell, '_', &key);
        if (names_add(&sums.names, buffer_text(&key)) != sum)
            fail("%s: two different groups would both be named '%.60s'; rename their labels",
                 assay->matrix.file, buffer_string(&key));
    }
    if (sums.names.count == 0)
        fail("%s: no cell has all of the labels %s; check --sum-by", assay->matrix.file, by);
    buffer_free(&key);
    names_free(&distinct);
    free(keys.columns);
    return sums;
}

static bool is_shared(const Labels *labels, size_t column, const Pseudobulks *sums, size_t cells)
{
    for (size_t cell = 0; cell < cells; cell++)
        if (sums->of[cell] != NOT_FOUND &&
            !text_equals(labels_at(labels, column, cell),
                         labels_at(labels, column, sums->first[sums->of[cell]])))
            return false;
    return true;
}

static Labels label_sums(const Assay *assay, const Pseudobulks *sums)
{
    const Labels *old = &assay->labels;
    Place place = {assay->matrix.file};
    Labels labels = {};
    for (size_t c = 0; c < old->names.count; c++)
        if (!text_is_any_case(old->names.texts[c], "cells") &&
            is_shared(old, c, sums, assay->matrix.columns))
            for (size_t sum = 0; sum < sums->names.count; sum++)
                labels_set(&labels, old->names.texts[c], sum, labels_at(old, c, sums->first[sum]),
                           place);
    Buffer size = {};
    for (size_t sum = 0; sum < sums->names.count; sum++, size.length = 0) {
        buffer_printf(&size, "%zu", sums->sizes[sum]);
        labels_set(&labels, text_of("cells"), sum, buffer_text(&size), place);
    }
    buffer_free(&size);
    return labels;
}

typedef struct {
    const Pseudobulks *sums;
    bool *has_others; /* by row: values that are no counts */
} Summing;

/* In place, since a row has no more sums than entries. */
static size_t sum_row(size_t row, uint32_t *indexes, double *values, size_t count,
                      const void *context)
{
    const Summing *summing = context;
    const Pseudobulks *sums = summing->sums;
    double *totals = NEW(double, sums->names.count);
    bool all_counts = true;
    for (size_t at = 0; at < count; at++) {
        all_counts &= matrix_is_count(values[at]);
        if (sums->of[indexes[at]] != NOT_FOUND)
            totals[sums->of[indexes[at]]] += values[at];
    }
    summing->has_others[row] = !all_counts;
    size_t kept = 0;
    for (uint32_t sum = 0; sum < sums->names.count; sum++)
        if (totals[sum] != 0) {
            indexes[kept] = sum;
            values[kept++] = totals[sum];
        }
    free(totals);
    return kept;
}

/* Returns whether all values were counts. */
static bool sum_rows(Matrix *matrix, const Pseudobulks *sums)
{
    Summing summing = {sums, NEW(bool, matrix->rows)};
    sparse_edit(matrix->sparse, matrix->rows, sums->names.count, sum_row, &summing);
    bool all_counts = !memchr(summing.has_others, true, matrix->rows);
    free(summing.has_others);
    return all_counts;
}

void pseudobulk_sum(Assay *assay, const char *by)
{
    Matrix *matrix = &assay->matrix;
    if (matrix->batches)
        fail("%s: this matrix is centred, so its sums mean nothing; sum the raw counts",
             matrix->file);
    assay_make_sparse(assay);
    Pseudobulks sums = group_cells(assay, by);
    Labels labels = label_sums(assay, &sums);
    if (!sum_rows(matrix, &sums))
        message_warning("%s: these are not all whole counts; if they are normalised, sum the raw "
                        "counts instead, which in h5ad may be under --layer or --raw",
                        matrix->file);
    buffer_printf(&assay->notes, "; %zu cell%s summed", matrix->columns - sums.left_out,
                  plural(matrix->columns - sums.left_out));
    if (sums.left_out)
        buffer_printf(&assay->notes, ", %zu without a label left out", sums.left_out);
    labels_free(&assay->labels);
    assay->labels = labels;
    assay->is_table = true;
    names_free(&matrix->samples);
    matrix->samples = sums.names;
    matrix->columns = sums.names.count;
    free(sums.of);
    free(sums.first);
    free(sums.sizes);
}
