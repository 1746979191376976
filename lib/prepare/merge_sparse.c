/* The part of merge.h for a sparse matrix. Sums and means keep an implicit centring valid. */
#include "prepare/merge.h"

/* The rows of new id i are rows[starts[i]] to rows[starts[i + 1] - 1]. */
typedef struct {
    const Sparse *sparse;
    const Names *names;
    MergeRule rule;
    int digits, exact_digits;
    size_t *order, count; /* the new ids, as they first appear */
    size_t *starts, *rows;
} Merging;

static NewNames names_of_row(const Sparse *sparse, const Renaming *renaming, size_t row)
{
    return renaming->of[names_find(&sparse->ids, sparse->row_ids[row])];
}

static void group_rows(Merging *merging, const Renaming *renaming)
{
    const Sparse *sparse = merging->sparse;
    size_t names = renaming->names.count, *starts = NEW(size_t, names + 2);
    merging->order = NEW(size_t, names);
    for (size_t row = 0; row < sparse->rows; row++) {
        NewNames new = names_of_row(sparse, renaming, row);
        for (size_t i = new.first; i < new.first + new.count; i++)
            if (starts[renaming->targets[i] + 2]++ == 0)
                merging->order[merging->count++] = renaming->targets[i];
    }
    for (size_t name = 0; name < names; name++)
        starts[name + 2] += starts[name + 1];
    merging->rows = NEW(size_t, starts[names + 1]);
    for (size_t row = 0; row < sparse->rows; row++) {
        NewNames new = names_of_row(sparse, renaming, row);
        for (size_t i = new.first; i < new.first + new.count; i++)
            merging->rows[starts[renaming->targets[i] + 1]++] = row;
    }
    merging->starts = starts;
}

static void refuse_collisions(const Merging *merging, size_t collisions)
{
    for (size_t i = 0; i < merging->count; i++) {
        size_t name = merging->order[i], first = merging->starts[name];
        const Text *ids = merging->sparse->row_ids;
        if (merging->starts[name + 1] - first > 1)
            fail("%s: '%.*s' and '%.*s' would both be '%.60s' (%zu collision%s in all); choose "
                 "--duplicates sum (counts), max-mean (expression), mean or first",
                 merging->sparse->file, TEXT_SHOWN(ids[merging->rows[first]]),
                 TEXT_SHOWN(ids[merging->rows[first + 1]]), names_at(merging->names, name),
                 collisions, plural(collisions));
    }
}

static void add_combined(Buffer *out, const Merging *merging, const size_t *rows, size_t count)
{
    const Sparse *sparse = merging->sparse;
    double *sums = NEW(double, sparse->columns);
    for (size_t i = 0; i < count; i++)
        for (size_t at = sparse->starts[rows[i]]; at < sparse->starts[rows[i] + 1]; at++)
            sums[sparse->indexes[at]] += sparse->values[at];
    for (size_t j = 0; j < sparse->columns; j++)
        if (sums[j] != 0)
            sparse_add_entry(out, j, sums[j] / (merging->rule == MERGE_MEAN ? (double)count : 1),
                             merging->digits);
    free(sums);
}

static void add_row(Buffer *out, size_t i, const void *context)
{
    const Merging *merging = context;
    const Sparse *sparse = merging->sparse;
    size_t name = merging->order[i], count = merging->starts[name + 1] - merging->starts[name];
    const size_t *rows = merging->rows + merging->starts[name];
    buffer_add_text(out, merging->names->texts[name]);
    if (count > 1 && (merging->rule == MERGE_SUM || merging->rule == MERGE_MEAN)) {
        add_combined(out, merging, rows, count);
    } else {
        size_t best = rows[0];
        for (size_t k = 1; merging->rule == MERGE_MAX_MEAN && k < count; k++)
            if (sparse_row_total(sparse, rows[k]) > sparse_row_total(sparse, best))
                best = rows[k];
        for (size_t at = sparse->starts[best]; at < sparse->starts[best + 1]; at++)
            sparse_add_entry(out, sparse->indexes[at], sparse->values[at], merging->exact_digits);
    }
    buffer_add_char(out, '\n');
}

MergeCounts merge_write_sparse(const Sparse *sparse, const Renaming *renaming, MergeRule rule,
                               int digits, Output *output)
{
    Merging merging = {sparse, &renaming->names, rule, digits, sparse_exact_digits(sparse)};
    group_rows(&merging, renaming);
    MergeCounts counts = {merging.count, merging.starts[renaming->names.count] - merging.count};
    if (rule == MERGE_REFUSE)
        refuse_collisions(&merging, counts.merged);
    if (rule == MERGE_MAX_MEAN && sparse->batches && counts.merged)
        fail("%s: this matrix is centred, so every row's mean is 0; run id-map before mat-center",
             sparse->file);
    sparse_write_header(sparse, output);
    output_rows(output, merging.count, add_row, &merging);
    free(merging.order);
    free(merging.starts);
    free(merging.rows);
    return counts;
}
