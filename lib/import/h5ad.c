/* AnnData's files. Its tables obs and var have had three encodings. Up to version 0.6 they are
 * records, with categories in uns; in 0.7 they are groups, with categories in __categories; and
 * from 0.8 a categorical or nullable column is a group itself. */
#include "import/h5.h"

#ifdef WITH_HDF5

typedef struct {
    hid_t file, object;
    const char *index;
    Names columns; /* without the index */
    size_t rows;
    const char *what; /* "cells" or "genes" */
    Arena *arena;
} DataFrame;

/* The attribute of this name or else of the older one, as text. Empty if there is neither. */
static Text attribute_text(hid_t object, const char *name, const char *older, Arena *arena)
{
    hid_t attribute = h5_attribute(object, name);
    attribute = attribute < 0 && older ? h5_attribute(object, older) : attribute;
    return attribute >= 0 && h5_count(attribute) == 1 ? h5_texts(attribute, nullptr, arena).texts[0]
                                                      : text_of("");
}

static void list_fields(DataFrame *frame)
{
    hid_t type = H5Dget_type(frame->object);
    for (int i = 0; H5Tget_class(type) == H5T_COMPOUND && i < H5Tget_nmembers(type); i++) {
        char *name = H5Tget_member_name(type, (unsigned)i);
        if (i == 0)
            frame->index = text_keep(text_of(name), frame->arena);
        else
            names_add(&frame->columns, text_of(name));
        H5free_memory(name);
    }
    H5Tclose(type);
}

static DataFrame open_frame(hid_t file, const char *path, size_t rows, const char *what,
                            Arena *arena)
{
    DataFrame frame = {file,         h5_require(file, path), "",
                       .rows = rows, .what = what,           .arena = arena};
    if (h5_is_group(frame.object)) {
        frame.index = attribute_text(frame.object, "_index", nullptr, arena).start;
        hid_t order = h5_attribute(frame.object, "column-order");
        H5Texts names = order < 0 ? (H5Texts){} : h5_texts(order, nullptr, arena);
        for (size_t i = 0; i < names.count; i++)
            names_add(&frame.columns, names.texts[i]);
    } else {
        list_fields(&frame);
    }
    if (!*frame.index)
        h5_fail(frame.object, "this table has no index; write the file again with anndata");
    return frame;
}

/* An array, or a group of values and a mask. What is missing is empty. */
static H5Texts read_nullable(hid_t object, Arena *arena)
{
    if (!h5_is_group(object))
        return h5_cells(object, nullptr, arena);
    H5Texts values = h5_cells(h5_require(object, "values"), nullptr, arena);
    H5Numbers mask = h5_whole_numbers(h5_require(object, "mask"), nullptr);
    h5_check_count(object, mask.count, values.count, "values");
    for (size_t i = 0; i < mask.count; i++)
        if (mask.values[i] != 0)
            values.texts[i] = text_of("");
    free(mask.values);
    return values;
}

static H5Texts read_categorical(hid_t codes, const char *field, hid_t categories, Arena *arena)
{
    H5Texts names = read_nullable(categories, arena);
    H5Numbers numbers = h5_whole_numbers(codes, field);
    H5Texts column = {arena_new(arena, numbers.count * sizeof(Text)), numbers.count};
    for (size_t i = 0; i < numbers.count; i++) {
        double code = numbers.values[i];
        if (!(code >= -1 && code < (double)names.count))
            h5_fail(codes, "code %g is not one of %zu categories; write the file again", code,
                    names.count);
        column.texts[i] = code < 0 ? text_of("") : names.texts[(size_t)code];
    }
    free(numbers.values);
    return column;
}

static H5Texts read_field(const DataFrame *frame, const char *name)
{
    Buffer path = {};
    buffer_printf(&path, "uns/%s_categories", name);
    hid_t categories = h5_find(frame->file, buffer_string(&path));
    buffer_free(&path);
    return categories < 0 ? h5_cells(frame->object, name, frame->arena)
                          : read_categorical(frame->object, name, categories, frame->arena);
}

static H5Texts read_member(const DataFrame *frame, const char *name)
{
    hid_t member = h5_require(frame->object, name);
    hid_t codes = h5_is_group(member) ? h5_find(member, "codes") : member;
    hid_t categories = h5_is_group(member) ? h5_find(member, "categories")
                                           : h5_find(h5_find(frame->object, "__categories"), name);
    return codes < 0 || categories < 0 ? read_nullable(member, frame->arena)
                                       : read_categorical(codes, nullptr, categories, frame->arena);
}

static const Text *read_column(const DataFrame *frame, const char *name)
{
    H5Texts column = (h5_is_group(frame->object) ? read_member : read_field)(frame, name);
    h5_check_count(frame->object, column.count, frame->rows, frame->what);
    return column.texts;
}

/* The first of these columns that there is, or else the index. nullptr ends them. */
static const char *column_or_index(const DataFrame *frame, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; i < frame->columns.count; i++)
            if (text_is_any_case(frame->columns.texts[i], *names))
                return names_at(&frame->columns, i);
    return frame->index;
}

static const char *require_column(const DataFrame *frame, const char *name)
{
    if (strcmp(name, frame->index) == 0 || names_find(&frame->columns, text_of(name)) != NOT_FOUND)
        return name;
    Buffer list = {};
    for (size_t i = 0; i < frame->columns.count; i++)
        buffer_printf(&list, ", %s", names_at(&frame->columns, i));
    h5_fail(frame->object, "no column '%.60s' among %s%.400s; check --id", name, frame->index,
            buffer_string(&list));
}

static bool mostly_ensembl(const Text *ids, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += text_starts_with(ids[i], "ENS");
    return 2 * found > count;
}

static void read_genes(DataFrame var, const AssayRequest *request, Assay *assay)
{
    static const char *const IDS[] = {"gene_ids",   "gene_id",   "ensembl_id", "ensembl_ids",
                                      "feature_id", "Accession", nullptr};
    static const char *const SYMBOLS[] = {"feature_name", "gene_symbols", "gene_symbol", "symbol",
                                          "gene_name",    "gene_names",   nullptr};
    /* Not feature_type, which CELLxGENE uses for the gene's biotype. */
    static const char *const TYPES[] = {"feature_types", nullptr};
    bool index_is_ids = mostly_ensembl(read_column(&var, var.index), var.rows);
    const char *id_column = index_is_ids ? var.index : column_or_index(&var, IDS);
    const char *type_column = column_or_index(&var, TYPES);
    const char *name_column = request->id_column ? require_column(&var, request->id_column)
                              : request->naming == GENES_IDS ? id_column
                              : index_is_ids                 ? column_or_index(&var, SYMBOLS)
                                                             : var.index;
    if (request->naming == GENES_IDS && !request->id_column && name_column == var.index &&
        !index_is_ids)
        h5_fail(var.object, "no column is known to hold the genes' ids; name it with --id");
    const Text *ids = read_column(&var, id_column), *names = read_column(&var, name_column);
    const Text *types = type_column == var.index ? nullptr : read_column(&var, type_column);
    /* Old anndata left only the codes in raw's var, and their categories in the main one. */
    hid_t main_var = h5_find(var.file, "var");
    hid_t categories = h5_is_group(main_var) ? h5_find(main_var, *TYPES) : H5I_INVALID_HID;
    categories = h5_is_group(categories) ? h5_find(categories, "categories") : H5I_INVALID_HID;
    if (types && request->raw && categories >= 0 && h5_is_group(var.object) &&
        cells_count(*types, &(size_t){}))
        types =
            read_categorical(h5_require(var.object, type_column), nullptr, categories, var.arena)
                .texts;
    for (size_t i = 0; i < var.rows; i++)
        assay_add_feature(assay, ids[i], names[i], types ? types[i] : text_of(""));
    if (name_column != var.index)
        buffer_printf(&assay->notes, "; genes named by var's %.60s", name_column);
    names_free(&var.columns);
}

static void read_cells(DataFrame obs, bool wants_labels, Assay *assay)
{
    const Text *names = read_column(&obs, obs.index);
    for (size_t i = 0; i < obs.rows; i++)
        assay_add_cell(assay, names[i]);
    for (size_t c = 0; wants_labels && c < obs.columns.count; c++) {
        Arena arena = {};
        obs.arena = &arena;
        const Text *values = read_column(&obs, names_at(&obs.columns, c));
        Text name = h5_cell(obs.columns.texts[c], &arena);
        for (size_t i = 0; i < obs.rows; i++)
            labels_set(&assay->labels, name, i, values[i], (Place){assay->matrix.file});
        arena_free(&arena);
    }
    names_free(&obs.columns);
}

static void read_umap(hid_t file, Assay *assay)
{
    hid_t embeddings = h5_find(file, "obsm");
    hid_t umap = h5_is_group(embeddings) ? h5_find(embeddings, "X_umap") : H5I_INVALID_HID;
    size_t cells = assay->matrix.columns;
    if (umap < 0 || h5_is_group(umap) || h5_count(umap) < 2 * cells || h5_count(umap) % cells ||
        labels_find(&assay->labels, text_of("UMAP_1")) != NOT_FOUND)
        return;
    Arena arena = {};
    H5Texts values = h5_texts(umap, nullptr, &arena);
    for (size_t axis = 0; axis < 2; axis++)
        for (size_t i = 0; i < cells; i++)
            labels_set(&assay->labels, text_of(axis ? "UMAP_2" : "UMAP_1"), i,
                       h5_cell(values.texts[i * (values.count / cells) + axis], &arena),
                       (Place){assay->matrix.file});
    arena_free(&arena);
}

static hid_t choose_matrix(hid_t file, const AssayRequest *request)
{
    hid_t layers = h5_find(file, "layers"), raw = h5_find(h5_find(file, "raw"), "X");
    raw = raw < 0 ? h5_find(file, "raw.X") : raw;
    hid_t chosen = request->raw     ? raw
                   : request->layer ? h5_find(layers, request->layer)
                                    : h5_find(file, "X");
    if (chosen >= 0)
        return chosen;
    Buffer list = {};
    h5_list(layers, &list);
    h5_fail(file, "it has no %s%.60s; its layers for --layer are: %s%s",
            request->raw     ? "raw matrix"
            : request->layer ? "layer "
                             : "matrix X",
            request->layer ? request->layer : "", buffer_string(&list),
            raw < 0 ? "" : "; it has a matrix for --raw");
}

void h5_read_anndata(hid_t file, const AssayRequest *request, Assay *assay)
{
    Arena arena = {};
    Matrix *matrix = &assay->matrix;
    hid_t x = choose_matrix(file, request), sizes = h5_attribute(x, "shape");
    sizes = sizes < 0 ? h5_attribute(x, "h5sparse_shape") : sizes;
    Text encoding = attribute_text(x, "encoding-type", "h5sparse_format", &arena);
    bool by_cell = text_starts_with(encoding, "csr");
    if (h5_is_group(x) && (sizes < 0 || !(by_cell || text_starts_with(encoding, "csc"))))
        h5_fail(x, "'%.*s' is not a CSR, CSC or dense matrix; convert it", TEXT_SHOWN(encoding));
    H5Shape shape =
        h5_is_group(x) ? h5_shape(sizes, true, matrix->file) : h5_dense_shape(x, matrix->file);

    const char *var = !request->raw ? "var" : h5_find(file, "raw.var") < 0 ? "raw/var" : "raw.var";
    read_genes(open_frame(file, var, shape.genes, "genes", &arena), request, assay);
    read_cells(open_frame(file, "obs", shape.cells, "cells", &arena), request->wants_labels, assay);
    if (request->wants_labels)
        read_umap(file, assay);
    if (h5_is_group(x))
        h5_read_compressed(x, by_cell, matrix);
    else
        h5_read_dense(x, matrix);
    buffer_printf(&assay->source, "h5ad's %s%.60s",
                  request->raw     ? "raw matrix"
                  : request->layer ? "layer "
                                   : "X",
                  request->layer ? request->layer : "");
    arena_free(&arena);
}

#endif
