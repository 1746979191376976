#include "import/assay.h"

#include "base/limits.h"
#include "io/match.h"

#include <math.h>

Assay assay_start(const char *file)
{
    return (Assay){{file, text_copy(text_of("gene"))}};
}

void assay_add_feature(Assay *assay, Text id, Text name, Text type)
{
    Matrix *matrix = &assay->matrix;
    if (id.length + name.length == 0)
        fail("%s: gene %zu has no name; give it one", matrix->file, matrix->rows + 1);
    if (matrix->rows >= LIMIT_ROWS)
        fail("%s: more genes than the limit of %d; check the file", matrix->file, LIMIT_ROWS);
    name = name.length ? name : id;
    RESERVE(assay->features, assay->capacity, matrix->rows + 1);
    assay->features[matrix->rows++] = (Feature){{text_keep(id, &assay->arena), id.length},
                                                {text_keep(name, &assay->arena), name.length},
                                                names_add(&assay->types, type)};
}

/* Adds `name`, with _ and the number after it for as long as it is taken. */
static Text add_distinct(Names *names, Text name, size_t number)
{
    Buffer longer = {};
    buffer_add_text(&longer, name);
    for (size_t next = names->count; names_add(names, buffer_text(&longer)) != next;)
        buffer_printf(&longer, "_%zu", number);
    buffer_free(&longer);
    return names->texts[names->count - 1];
}

void assay_add_cell(Assay *assay, Text name)
{
    Matrix *matrix = &assay->matrix;
    if (name.length == 0)
        fail("%s: cell %zu has no name; give it one", matrix->file, matrix->columns + 1);
    if (matrix->columns >= LIMIT_COLUMNS)
        fail("%s: more cells than the limit of %d; give a filtered matrix", matrix->file,
             LIMIT_COLUMNS);
    assay->repeated_cells +=
        add_distinct(&matrix->samples, name, ++matrix->columns).length > name.length;
}

/* Where no type says Gene Expression, all that are not known to be something else are genes. */
static bool *find_gene_types(const Assay *assay)
{
    static const char *const GENES[] = {"Gene Expression", "Gene_Expression", "GEX", "RNA",
                                        nullptr};
    static const char *const OTHERS[] = {"Antibody Capture",
                                         "CRISPR Guide Capture",
                                         "Multiplexing Capture",
                                         "Antigen Capture",
                                         "Peaks",
                                         "Custom",
                                         "ADT",
                                         "HTO",
                                         "ATAC",
                                         "Protein",
                                         "Protein Expression",
                                         nullptr};
    const Names *types = &assay->types;
    size_t named = 0, codes = 0;
    for (size_t i = 0; i < types->count; i++) {
        named += text_is_among(types->texts[i], GENES);
        codes += cells_count(types->texts[i], &(size_t){});
    }
    if (codes > 1 && !named)
        fail("%s: the features' types are codes, which do not say which are genes; write them as "
             "words, or keep only the genes",
             assay->matrix.file);
    bool *is_gene = NEW(bool, types->count);
    for (size_t i = 0; i < types->count; i++)
        is_gene[i] =
            named ? text_is_among(types->texts[i], GENES) || cells_name_is_missing(types->texts[i])
                  : !text_is_among(types->texts[i], OTHERS);
    return is_gene;
}

void assay_keep_genes(Assay *assay)
{
    Matrix *matrix = &assay->matrix;
    matrix->row_ids = NEW(Text, matrix->rows);
    bool *is_gene = find_gene_types(assay);
    size_t before = matrix->rows, kept = 0;
    bool *keep = NEW(bool, before);
    for (size_t row = 0; row < before; row++)
        if ((keep[row] = is_gene[assay->features[row].type]))
            assay->features[kept++] = assay->features[row];
    if (kept == 0)
        fail("%s: no feature has the type Gene Expression; give the matrix of a gene expression "
             "library",
             matrix->file);
    if (kept < before) {
        matrix_keep(matrix, keep, nullptr);
        buffer_printf(&assay->notes, "; %zu feature%s other than gene expression left out",
                      before - kept, plural(before - kept));
    }
    free(keep);
    free(is_gene);
}

static void name_rows(Assay *assay)
{
    Matrix *matrix = &assay->matrix;
    size_t *owners = NEW(size_t, matrix->rows);
    double *largest = NEW(double, matrix->rows); /* or NaN, until a second row has the name */
    for (size_t row = 0; row < matrix->rows; row++) {
        size_t next = matrix->ids.count, name = names_add(&matrix->ids, assay->features[row].name);
        if (name != next && isnan(largest[name]))
            largest[name] = matrix_row_total(matrix, owners[name]);
        double total = name == next ? NAN : matrix_row_total(matrix, row);
        if (name == next || total > largest[name]) {
            owners[name] = row;
            largest[name] = total;
        }
    }
    size_t distinct = matrix->ids.count, repeats = matrix->rows - distinct;
    Buffer longer = {};
    for (size_t row = 0; row < matrix->rows; row++) {
        const Feature *feature = &assay->features[row];
        size_t name = names_find(&matrix->ids, feature->name);
        longer.length = 0;
        buffer_add_text(&longer, feature->name);
        if (feature->id.length && !text_equals(feature->id, feature->name))
            buffer_printf(&longer, "_%s", feature->id.start);
        matrix->row_ids[row] = owners[name] == row
                                   ? matrix->ids.texts[name]
                                   : add_distinct(&matrix->ids, buffer_text(&longer), row + 1);
    }
    if (repeats)
        buffer_printf(&assay->notes, "; %zu gene%s with a repeated name renamed, as in '%.60s'",
                      repeats, plural(repeats), names_at(&matrix->ids, distinct));
    buffer_free(&longer);
    free(owners);
    free(largest);
}

void assay_finish(Assay *assay)
{
    Matrix *matrix = &assay->matrix;
    if (assay->features) {
        RESIZE(matrix->row_ids, matrix->rows);
        name_rows(assay);
        free(assay->features);
        assay->features = nullptr;
    }
    size_t repeats = matrix->rows - size_min(matrix->ids.count, matrix->rows);
    if (repeats)
        message_warning("%s: %zu row%s an earlier id; merge them with id-map --duplicates",
                        matrix->file, repeats, repeats == 1 ? " repeats" : "s repeat");
    match_warn_of_dates(matrix->file, &matrix->ids);
    if (assay->repeated_cells)
        message_warning(
            "%s: %zu cell%s had an earlier cell's name, and got its own number after it",
            matrix->file, assay->repeated_cells, plural(assay->repeated_cells));
}

void assay_make_sparse(Assay *assay)
{
    Matrix *matrix = &assay->matrix;
    if (!matrix_is_sparse(matrix))
        matrix_make_sparse(matrix);
    for (size_t row = 0; row < matrix->rows; row++) {
        SparseRun held = sparse_row(matrix->sparse, row);
        for (size_t at = 0; at < held.count; at++)
            if (isnan(held.values[at]))
                fail("%s: sample '%.60s' has a missing value, which neither the sparse form nor a "
                     "sum can hold; fill the gaps with mat-impute",
                     matrix->file, names_at(&matrix->samples, held.indexes[at]));
    }
}

void assay_free(Assay *assay)
{
    matrix_free(&assay->matrix);
    labels_free(&assay->labels);
    buffer_free(&assay->source);
    buffer_free(&assay->notes);
    free(assay->features);
    names_free(&assay->types);
    arena_free(&assay->arena);
}
