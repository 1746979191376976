/* The part of h5.h that recognises a file, and reads 10x's. */
#include "import/h5.h"

#include <sys/stat.h>
#include <zlib.h>

bool h5_is_at(const char *path)
{
    static const char MAGIC[] = "\x89HDF";
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    char start[sizeof MAGIC] = "";
    gzFile file = gzopen(path, "rb");
    bool found = file && gzread(file, start, sizeof MAGIC - 1) > 0 && strcmp(start, MAGIC) == 0;
    if (found && !gzdirect(file))
        fail("%s: this is a gzipped HDF5 file, which cannot be read in place; gunzip it first",
             path);
    gzclose(file);
    return found;
}

#ifdef WITH_HDF5

enum { NAME_BYTES = 200 };

/* Version 3 has one group, "matrix", and version 2 has one for each genome. */
static hid_t choose_tenx_group(hid_t file, const char *genome)
{
    H5G_info_t contents = {};
    char only[NAME_BYTES] = "matrix";
    if (H5Gget_info(file, &contents) >= 0 && contents.nlinks == 1)
        H5Lget_name_by_idx(file, ".", H5_INDEX_NAME, H5_ITER_INC, 0, only, sizeof only,
                           H5P_DEFAULT);
    hid_t group = h5_find(file, genome ? genome : only);
    if (h5_is_group(group) && h5_find(group, "indptr") >= 0)
        return group;
    Buffer list = {};
    h5_list(file, &list);
    h5_fail(file,
            "it holds: %s; give an h5ad or a 10x feature-barcode matrix, and choose among genomes "
            "with --layer",
            buffer_string(&list));
}

static const Text *read_list(hid_t dataset, size_t wanted, const char *what, Arena *arena)
{
    h5_check_count(dataset, h5_count(dataset), wanted, what);
    return h5_cells(dataset, nullptr, arena).texts;
}

static void read_tenx(hid_t file, const AssayRequest *request, Assay *assay)
{
    hid_t group = choose_tenx_group(file, request->layer), features = h5_find(group, "features");
    if (request->raw || request->id_column)
        fail_usage("--raw and --id are for h5ad, but %s is a 10x file; leave them out",
                   assay->matrix.file);
    H5Shape shape = h5_shape(h5_require(group, "shape"), false, assay->matrix.file);
    Arena arena = {};
    bool old = features < 0;
    hid_t id_list = h5_require(group, old ? "genes" : "features/id");
    hid_t symbol_list = h5_require(group, old ? "gene_names" : "features/name");
    const Text *ids = read_list(id_list, shape.genes, "genes", &arena);
    const Text *names =
        request->naming == GENES_IDS ? ids : read_list(symbol_list, shape.genes, "genes", &arena);
    const Text *types =
        old ? nullptr
            : read_list(h5_require(features, "feature_type"), shape.genes, "genes", &arena);
    for (size_t i = 0; i < shape.genes; i++)
        assay_add_feature(assay, ids[i], names[i], types ? types[i] : text_of(""));
    const Text *cells = read_list(h5_require(group, "barcodes"), shape.cells, "cells", &arena);
    for (size_t i = 0; i < shape.cells; i++)
        assay_add_cell(assay, cells[i]);
    arena_free(&arena);
    h5_read_compressed(group, true, &assay->matrix);
    buffer_add(&assay->source, "10x HDF5");
}

Assay h5_read_assay(const char *path, const AssayRequest *request)
{
    Assay assay = assay_start(path);
    hid_t file = h5_open_file(path);
    (h5_find(file, "obs") < 0 ? read_tenx : h5_read_anndata)(file, request, &assay);
    H5Fclose(file);
    H5close();
    assay_keep_genes(&assay);
    return assay;
}

#else

Assay h5_read_assay(const char *path, const AssayRequest *)
{
    fail("%s: this is HDF5, but mat-import was built without that library; install libhdf5-dev, "
         "liblzf-dev and pkgconf, and run make again",
         path);
}

#endif
