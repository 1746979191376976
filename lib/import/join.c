#include "import/readers.h"

#include "base/limits.h"
#include "import/entries.h"

/* Without the names and endings that programs give to all their files and folders. */
static Text strip_generic(Text path)
{
    static const char *const ENDINGS[] = {".gz",
                                          "quant.sf",
                                          "quant.genes.sf",
                                          "abundance.tsv",
                                          ".genes.results",
                                          ".isoforms.results",
                                          "ReadsPerGene.out.tab",
                                          "matrix.mtx",
                                          "filtered_feature_bc_matrix",
                                          "raw_feature_bc_matrix",
                                          "/outs",
                                          ".h5",
                                          ".h5ad",
                                          ".tsv",
                                          ".csv",
                                          ".txt",
                                          ".tab",
                                          ".counts",
                                          ".count",
                                          ".htseq",
                                          ".sf",
                                          "/.",
                                          "/",
                                          "_",
                                          "-"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS);) {
        bool ends = text_ends_with(path, ENDINGS[i]);
        path.length -= ends ? strlen(ENDINGS[i]) : 0;
        i = ends ? 0 : i + 1;
    }
    path.length -= path.length > 1 && text_ends_with(path, ".") && !text_ends_with(path, "..");
    return path;
}

static Text last_part(Text path)
{
    const char *slash = memrchr(path.start, '/', path.length);
    return slash ? text_between(slash + 1, text_end(path)) : path;
}

/* The file's own name, or that of the folder so many levels above it. */
static Text name_at_level(const char *path, size_t level, Arena *arena)
{
    Text rest = strip_generic(text_of(path));
    for (size_t i = 0; i < level; i++)
        rest = strip_generic(text_between(rest.start, last_part(rest).start));
    Text name = last_part(rest);
    if ((name.length == 0 || text_is(name, ".") || text_is(name, "..")) && *path != '/') {
        char *whole = realpath(path, nullptr);
        name = whole ? name_at_level(text_keep(text_of(whole), arena), level, arena) : text_of("");
        free(whole);
    }
    return name.length ? name : text_of("sample");
}

/* From the lowest level at which they all differ. */
static Names name_samples(char *const *paths, size_t count)
{
    enum { LEVELS = 5 };
    Arena arena = {};
    size_t clash = 0, other = 0;
    for (size_t level = 0; level < LEVELS; level++) {
        Names names = {};
        names_add(&names, name_at_level(paths[0], level, &arena));
        size_t at = 1, earlier = 0;
        while (at < count &&
               (earlier = names_add(&names, name_at_level(paths[at], level, &arena))) == at)
            at++;
        arena_free(&arena);
        for (size_t i = 0; i < names.count; i++)
            if (strpbrk(names_at(&names, i), "\t\r\n"))
                fail("%s: a sample's name cannot hold a tab or a line break; rename it", paths[i]);
        if (at == count)
            return names;
        clash = level ? clash : at;
        other = level ? other : earlier;
        names_free(&names);
    }
    fail("%s and %s would give their samples one name; give each once, or rename one", paths[other],
         paths[clash]);
}

static Text key_of(const Assay *assay, size_t row)
{
    const Feature *feature = assay->features ? &assay->features[row] : nullptr;
    return !feature ? assay->matrix.row_ids[row] : feature->id.length ? feature->id : feature->name;
}

[[noreturn]] static void fail_ids(Text id, const Assay *has, const Assay *lacks)
{
    fail("%s has '%.*s' among %zu ids, but %s, with %zu, does not; count all samples against one "
         "annotation, and check that both files are whole",
         has->matrix.file, TEXT_SHOWN(id), has->matrix.rows, lacks->matrix.file,
         lacks->matrix.rows);
}

static Names index_keys(const Assay *assay, const Assay *other)
{
    Names keys = {};
    for (size_t row = 0; row < assay->matrix.rows; row++)
        if (names_add(&keys, key_of(assay, row)) != row)
            fail("%s: id '%.*s' is repeated, so its rows cannot be matched with those of %s; merge "
                 "them with id-map --duplicates",
                 assay->matrix.file, TEXT_SHOWN(key_of(assay, row)), other->matrix.file);
    return keys;
}

/* Each of the part's rows in the first, for the caller to free; nullptr if they are in its order.
 */
static size_t *match_rows(const Assay *first, const Assay *part)
{
    size_t rows = part->matrix.rows, same = 0;
    while (rows == first->matrix.rows && same < rows &&
           text_equals(key_of(first, same), key_of(part, same)))
        same++;
    if (same == rows && rows == first->matrix.rows)
        return nullptr;
    Names ours = index_keys(first, part), theirs = index_keys(part, first);
    for (size_t row = 0; row < ours.count; row++)
        if (names_find(&theirs, ours.texts[row]) == NOT_FOUND)
            fail_ids(ours.texts[row], first, part);
    size_t *places = NEW(size_t, rows);
    for (size_t row = 0; row < rows; row++)
        if ((places[row] = names_find(&ours, theirs.texts[row])) == NOT_FOUND)
            fail_ids(theirs.texts[row], part, first);
    names_free(&ours);
    names_free(&theirs);
    return places;
}

static void add_columns(Matrix *joined, Labels *labels, const Assay *part, Text sample)
{
    const Matrix *matrix = &part->matrix;
    Place place = {matrix->file};
    Buffer name = {};
    for (size_t j = 0; j < matrix->columns; j++, name.length = 0) {
        size_t column = joined->columns++;
        if (labels->are_cells || matrix->columns == 1)
            buffer_add_text(&name, sample);
        if (labels->are_cells || matrix->columns > 1)
            buffer_printf(&name, "%s%s", name.length ? "_" : "", names_at(&matrix->samples, j));
        if (column >= LIMIT_COLUMNS)
            fail_at(place, "more cells than the limit of %d; join fewer", LIMIT_COLUMNS);
        if (names_add(&joined->samples, buffer_text(&name)) != column)
            fail_at(place, "sample '%.60s' is in an earlier file too; rename one",
                    buffer_string(&name));
        if (labels->are_cells)
            labels_set(labels, text_of("sample"), column, sample, place);
        for (size_t c = 0; c < part->labels.names.count; c++) {
            Text label = part->labels.names.texts[c];
            labels_set(labels,
                       labels->are_cells && text_is_any_case(label, "sample")
                           ? text_of("sample_label")
                           : label,
                       column, labels_at(&part->labels, c, j), place);
        }
    }
    buffer_free(&name);
}

static void add_part(Matrix *joined, Labels *labels, const Assay *first, const Assay *part,
                     Text sample)
{
    const Matrix *matrix = &part->matrix;
    if (matrix->batches || matrix_is_sparse(matrix) != labels->are_cells)
        fail("%s: it is centred, or only one of it and %s holds single cells; join like with like",
             matrix->file, first->matrix.file);
    if (part->strand && first->strand && part->strand != first->strand)
        fail("%s looks %s, but %s %s; choose one strand for all with --layer, or import them apart",
             first->matrix.file, first->strand, matrix->file, part->strand);
    size_t offset = joined->columns, *places = match_rows(first, part);
    add_columns(joined, labels, part, sample);
    for (size_t row = 0; row < matrix->rows; row++) {
        SparseRun held = matrix_held(matrix, row);
        for (size_t at = 0; at < held.count; at++)
            entries_add(joined, places ? places[row] : row, offset + matrix_column_at(held, at),
                        held.values[at]);
    }
    free(places);
}

Assay join_assays(char *const *paths, size_t count, AssayReader *read, void *context)
{
    Assay first = read(paths[0], context);
    if (count == 1 && !first.is_one_sample)
        return first;
    Names samples = name_samples(paths, count);
    Matrix joined = {first.matrix.file, .rows = first.matrix.rows, .columns = 1};
    Labels labels = {.are_cells = matrix_is_sparse(&first.matrix)};
    entries_start(&joined);
    joined.columns = 0;
    add_part(&joined, &labels, &first, &first, samples.texts[0]);
    for (size_t i = 1; i < count; i++) {
        Assay part = read(paths[i], context);
        add_part(&joined, &labels, &first, &part, samples.texts[i]);
        first.repeated_cells += part.repeated_cells;
        assay_free(&part);
        message_progress("reading", i + 1, count);
    }
    entries_finish(&joined);
    names_free(&samples);

    joined.corner = text_copy(text_of("gene"));
    joined.row_ids = NEW(Text, joined.rows);
    for (size_t row = 0; row < joined.rows && !first.features; row++) {
        size_t id = names_add(&joined.ids, first.matrix.row_ids[row]);
        joined.row_ids[row] = joined.ids.texts[id];
    }
    matrix_free(&first.matrix);
    labels_free(&first.labels);
    first.matrix = joined;
    first.labels = labels;
    first.is_table = !labels.are_cells;
    if (count > 1)
        buffer_printf(&first.source, " and %zu more", count - 1);
    return first;
}
