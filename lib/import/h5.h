/* Single-cell experiments in HDF5: AnnData's h5ad, and 10x Genomics' versions 2 and 3. Every
 * failure ends the run with one line. */
#ifndef IMPORT_H5_H
#define IMPORT_H5_H

#include "import/assay.h"

/* Whether this is a regular file that starts as HDF5 does. Fails on one that was then gzipped. */
bool h5_is_at(const char *path);

/* Fails in a build without HDF5. */
Assay h5_read_assay(const char *path, const AssayRequest *request);

/* The rest is what the readers share. */
#ifdef WITH_HDF5
#include <hdf5.h>

/* H5Fclose() also closes the groups, datasets and attributes that were opened in it. */
hid_t h5_open_file(const char *path);

/* Names the object's file and path, then the fault. */
[[noreturn]] void h5_fail(hid_t object, const char *format, ...) PRINTF_LIKE(2);

/* A member of a group. The first gives a negative id if there is none, as does the third. */
hid_t h5_find(hid_t group, const char *name);
hid_t h5_require(hid_t group, const char *name);
hid_t h5_attribute(hid_t object, const char *name);

static inline bool h5_is_group(hid_t object)
{
    return object >= 0 && H5Iget_type(object) == H5I_GROUP;
}

/* Adds "a, b, c", or "none". The group may be negative. */
void h5_list(hid_t group, Buffer *out);

/* How many values a dataset or attribute has. */
size_t h5_count(hid_t array);

/* Fails after a dataset could not be read, and names a compression that we lack. */
[[noreturn]] void h5_fail_reading(hid_t dataset);

/* All values of a dataset or attribute, or of one field of its records unless `field` is nullptr.
 * Fails on any that is not a whole number. */
typedef struct {
    double *values; /* for the caller to free */
    size_t count;
} H5Numbers;
H5Numbers h5_whole_numbers(hid_t array, const char *field);

/* Strings, numbers or booleans as terminated texts; NaN is empty. The first gives them as they are
 * stored, and the second as h5_cell() does. */
typedef struct {
    Text *texts;
    size_t count;
} H5Texts;
H5Texts h5_texts(hid_t array, const char *field, Arena *arena);
H5Texts h5_cells(hid_t array, const char *field, Arena *arena);

/* Fit for a table: with spaces for control characters, and none around it. Not terminated. */
Text h5_cell(Text text, Arena *arena);

/* In h5matrix.c. Each fills in the entries of an assay whose features and cells are known. */

/* From a group's data, indices and indptr, whose runs are cells or else genes. */
void h5_read_compressed(hid_t group, bool by_cell, Matrix *matrix);

/* From a dataset of cells by genes. */
void h5_read_dense(hid_t dataset, Matrix *matrix);

/* The two dimensions in a dataset or attribute, once they are known to be within the limits. */
typedef struct {
    size_t genes, cells;
} H5Shape;
H5Shape h5_shape(hid_t array, bool cells_first, const char *file);
H5Shape h5_dense_shape(hid_t dataset, const char *file);

/* Fails unless an array has `count` values for `wanted` genes or cells, as `what` says. */
void h5_check_count(hid_t array, size_t count, size_t wanted, const char *what);

/* In h5ad.c. */
void h5_read_anndata(hid_t file, const AssayRequest *request, Assay *assay);

#endif
#endif
