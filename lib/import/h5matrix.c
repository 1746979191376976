/* The part of h5.h that reads a matrix's entries, a slab at a time. */
#include "import/h5.h"

#include "base/limits.h"

#ifdef WITH_HDF5
#include "import/entries.h"

#include <math.h>

enum { SLAB_VALUES = 1 << 20 };

H5Shape h5_shape(hid_t array, bool cells_first, const char *file)
{
    if (h5_count(array) != 2)
        h5_fail(array, "the shape is not two numbers; write the file again");
    H5Numbers shape = h5_whole_numbers(array, nullptr);
    double genes = shape.values[cells_first], cells = shape.values[!cells_first];
    free(shape.values);
    entries_check_shape(file, genes, cells);
    return (H5Shape){(size_t)genes, (size_t)cells};
}

H5Shape h5_dense_shape(hid_t dataset, const char *file)
{
    hsize_t sizes[2] = {};
    hid_t space = H5Dget_space(dataset);
    if (H5Sget_simple_extent_ndims(space) != 2)
        h5_fail(dataset, "this is not a matrix; choose another with --layer or --raw");
    H5Sget_simple_extent_dims(space, sizes, nullptr);
    H5Sclose(space);
    entries_check_shape(file, (double)sizes[1], (double)sizes[0]);
    return (H5Shape){sizes[1], sizes[0]};
}

void h5_check_count(hid_t array, size_t count, size_t wanted, const char *what)
{
    if (count != wanted)
        h5_fail(array, "%zu values for %zu %s; write the file again", count, wanted, what);
}

/* The values of a vector from `first` on, or whole rows of a matrix. `width` is 0 for a vector. */
static void read_slab(hid_t dataset, size_t first, size_t count, size_t width, double *values)
{
    hsize_t start[2] = {first, 0}, sizes[2] = {count, width};
    int rank = width ? 2 : 1;
    hid_t from = H5Dget_space(dataset), to = H5Screate_simple(rank, sizes, nullptr);
    if (H5Sget_simple_extent_ndims(from) != rank ||
        H5Sselect_hyperslab(from, H5S_SELECT_SET, start, nullptr, sizes, nullptr) < 0 ||
        H5Dread(dataset, H5T_NATIVE_DOUBLE, to, from, H5P_DEFAULT, values) < 0)
        h5_fail_reading(dataset);
    H5Sclose(from);
    H5Sclose(to);
}

/* A whole number of the dataset's chunks, so that none is unpacked twice. */
static size_t slab_length(hid_t dataset, size_t length, size_t width)
{
    hsize_t chunk[2] = {1, 1};
    hid_t creation = H5Dget_create_plist(dataset);
    if (H5Pget_layout(creation) == H5D_CHUNKED)
        H5Pget_chunk(creation, 2, chunk);
    H5Pclose(creation);
    size_t slab = size_min(size_round_up(SLAB_VALUES / width + 1, size_max(chunk[0], 1)), length);
    memory_require(2.0 * sizeof(double) * (double)slab * (double)width, "a chunk of this matrix");
    return slab;
}

static inline void add_entry(Matrix *matrix, hid_t dataset, size_t gene, size_t cell, double value)
{
    if (!isfinite(value))
        h5_fail(dataset,
                "gene %zu has %g in cell '%.60s'; choose a matrix without gaps, with --layer or "
                "--raw",
                gene + 1, value, names_at(&matrix->samples, cell));
    entries_add(matrix, gene, cell, value);
}

/* Where each run starts, and the last ends. For the caller to free. */
static double *read_starts(hid_t group, size_t runs, size_t stored)
{
    hid_t dataset = h5_require(group, "indptr");
    h5_check_count(dataset, h5_count(dataset), runs + 1, "bounds");
    double *starts = h5_whole_numbers(dataset, nullptr).values;
    bool rising = starts[0] == 0 && starts[runs] <= (double)stored;
    for (size_t i = 0; i < runs; i++)
        rising &= starts[i] <= starts[i + 1];
    if (!rising)
        h5_fail(dataset, "these do not rise from 0 to the %zu entries; write the file again",
                stored);
    return starts;
}

void h5_read_compressed(hid_t group, bool by_cell, Matrix *matrix)
{
    hid_t data = h5_require(group, "data"), indices = h5_require(group, "indices");
    size_t runs = by_cell ? matrix->columns : matrix->rows;
    size_t across = by_cell ? matrix->rows : matrix->columns;
    h5_check_count(indices, h5_count(indices), h5_count(data), "entries");
    double *starts = read_starts(group, runs, h5_count(data));
    entries_require(matrix->file, starts[runs]);

    size_t count = (size_t)starts[runs], slab = slab_length(data, count, 1), run = 0;
    double *values = NEW(double, slab), *places = NEW(double, slab);
    entries_start(matrix);
    for (size_t first = 0; first < count; first += slab) {
        size_t length = size_min(slab, count - first);
        read_slab(data, first, length, 0, values);
        read_slab(indices, first, length, 0, places);
        for (size_t i = 0; i < length; i++) {
            while ((double)(int64_t)(first + i) >= starts[run + 1])
                run++;
            if (!(places[i] >= 0 && places[i] < (double)across) ||
                places[i] != (double)(int64_t)places[i])
                h5_fail(indices, "%.15g is not from 0 to %zu; write the file again", places[i],
                        across - 1);
            size_t place = (size_t)(int64_t)places[i];
            add_entry(matrix, data, by_cell ? place : run, by_cell ? run : place, values[i]);
        }
    }
    free(starts);
    free(values);
    free(places);
    entries_finish(matrix);
}

void h5_read_dense(hid_t dataset, Matrix *matrix)
{
    size_t genes = matrix->rows, cells = matrix->columns, slab = slab_length(dataset, cells, genes);
    double *values = NEW(double, (slab * genes));
    entries_start(matrix);
    for (size_t first = 0; first < cells; first += slab) {
        size_t length = size_min(slab, cells - first), filled = 0;
        read_slab(dataset, first, length, genes, values);
        /* The first cells show how full the rest will be. */
        if (first == 0) {
            for (size_t i = 0; i < length * genes; i++)
                filled += values[i] != 0;
            entries_require(matrix->file, (double)filled * (double)cells / (double)length);
        }
        for (size_t cell = 0; cell < length; cell++)
            for (size_t gene = 0; gene < genes; gene++)
                if (values[cell * genes + gene] != 0)
                    add_entry(matrix, dataset, gene, first + cell, values[cell * genes + gene]);
    }
    free(values);
    entries_finish(matrix);
}

#endif
