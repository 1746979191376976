#include "experiment.h"

#include <hdf5.h>
#include <math.h>

enum { GENES = 3, CELLS = 4, MOST_VALUES = GENES * CELLS + 1, LONGEST_TEXT = 16 };

typedef struct {
    const char *name;
    size_t count;
    double numbers[MOST_VALUES];
    const char *texts[MOST_VALUES]; /* if the first is set, in place of the numbers */
    size_t width;                   /* of a matrix; else 0 */
    bool is_boolean;
} Array;

/* The next byte, cut to a number below `count`; 0 once none is left. */
static size_t choose(Text *bytes, size_t count)
{
    if (bytes->length == 0)
        return 0;
    bytes->length--;
    return (unsigned char)*bytes->start++ % count;
}

/* Never on ASCII, so that any text is the seed of a sound file. */
static bool goes_wrong(Text *bytes)
{
    return choose(bytes, 256) > 127;
}

static void spoil_values(Text *bytes, Array *array)
{
    static const double NUMBERS[] = {0, 1, 2, 3, 4, 7, -1, -2, 0.5, -0.5, 2.5, 1e12, 1e308, NAN};
    static const char *const TEXTS[] = {"",       " ",          "A",     "A ",    "A_2",
                                        "a\tb\n", "sample",     "codes", ".",     "/X",
                                        "Peaks",  "csc_matrix", "kind",  "ENSG2", "_index"};
    while (goes_wrong(bytes)) {
        size_t at = choose(bytes, MOST_VALUES);
        array->numbers[at] = NUMBERS[choose(bytes, COUNT_OF(NUMBERS))];
        array->texts[at] = array->texts[0] ? TEXTS[choose(bytes, COUNT_OF(TEXTS))] : nullptr;
    }
    if (goes_wrong(bytes))
        array->count = choose(bytes, MOST_VALUES + 1);
    if (goes_wrong(bytes))
        array->texts[0] = array->texts[0] ? nullptr : "1";
}

static hid_t new_enum(const char *zero, const char *one)
{
    hid_t type = H5Tenum_create(H5T_NATIVE_INT8);
    H5Tenum_insert(type, zero, &(int8_t){});
    H5Tenum_insert(type, one, &(int8_t){1});
    return type;
}

static hid_t choose_type(Text *bytes, const Array *array)
{
    if (goes_wrong(bytes)) {
        hid_t odd[] = {new_enum("low", "high"), H5Tvlen_create(H5T_NATIVE_INT), H5T_STD_REF_OBJ,
                       H5Tarray_create2(H5T_NATIVE_INT, 1, (hsize_t[]){2}), H5T_STD_B8LE};
        return odd[choose(bytes, COUNT_OF(odd))];
    }
    hid_t numeric[] = {H5T_STD_I64LE, H5T_STD_I8LE,   H5T_STD_I32BE,
                       H5T_STD_U64LE, H5T_IEEE_F32LE, H5T_IEEE_F64BE};
    if (!array->texts[0])
        return array->is_boolean ? new_enum("FALSE", "TRUE")
                                 : numeric[choose(bytes, COUNT_OF(numeric))];
    hid_t type = H5Tcopy(H5T_C_S1);
    size_t length = LONGEST_TEXT - (goes_wrong(bytes) ? choose(bytes, LONGEST_TEXT) : 0);
    H5Tset_size(type, choose(bytes, 2) ? length : H5T_VARIABLE);
    H5Tset_strpad(type, (H5T_str_t)choose(bytes, 3));
    return type;
}

/* Into an attribute, a dataset, or one field of its records. Odd types keep their zeros. */
static void write_values(hid_t object, const char *field, const Array *array, hid_t stored)
{
    char padded[MOST_VALUES][LONGEST_TEXT + 1] = {""};
    int8_t flags[MOST_VALUES];
    for (size_t i = 0; i < MOST_VALUES; i++) {
        strncpy(padded[i], array->texts[i] ? array->texts[i] : "", LONGEST_TEXT);
        flags[i] = (int8_t)(array->numbers[i] != 0);
    }
    H5T_class_t class = H5Tget_class(stored);
    hid_t type = H5Tcopy(class == H5T_STRING || class == H5T_ENUM ? stored : H5T_NATIVE_DOUBLE);
    const void *values = class == H5T_ENUM ? (const void *)flags : array->numbers;
    if (H5Tis_variable_str(type) > 0)
        values = array->texts;
    else if (class == H5T_STRING && H5Tset_size(type, sizeof *padded) >= 0)
        values = padded;
    hid_t record = H5Tcreate(H5T_COMPOUND, H5Tget_size(type));
    H5Tinsert(record, field ? field : "", 0, type);
    /* The default would clear a mebibyte for each array. */
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_buffer(transfer, 4096, nullptr, nullptr);
    if (H5Iget_type(object) == H5I_ATTR)
        H5Awrite(object, type, values);
    else
        H5Dwrite(object, field ? record : type, H5S_ALL, H5S_ALL, transfer, values);
}

static hid_t choose_space(Text *bytes, const Array *array)
{
    hsize_t sizes[] = {array->count / size_max(array->width, 1), size_max(array->width, 1), 1};
    if (!goes_wrong(bytes))
        return H5Screate_simple(array->width ? 2 : 1, sizes, nullptr);
    size_t rank = choose(bytes, COUNT_OF(sizes) + 2);
    return rank > COUNT_OF(sizes) ? H5Screate(H5S_NULL)
                                  : H5Screate_simple((int)rank, sizes, nullptr);
}

/* Whether the member is left out, or something else was put in its place. */
static bool is_replaced(Text *bytes, hid_t parent, const char *name)
{
    if (!goes_wrong(bytes))
        return false;
    size_t kind = choose(bytes, 6);
    hid_t chunked = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(chunked, 1, (hsize_t[]){2});
    if (kind == 1)
        H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    else if (kind == 2)
        H5Tcommit2(parent, name, H5Tcopy(H5T_NATIVE_INT), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    else if (kind == 3)
        H5Lcreate_soft(choose(bytes, 2) ? "/nowhere" : ".", parent, name, H5P_DEFAULT, H5P_DEFAULT);
    else if (kind > 3)
        H5Dcreate2(parent, name, H5T_NATIVE_INT,
                   H5Screate_simple(1, (hsize_t[]){kind == 4 ? CELLS : 1000000000000}, nullptr),
                   H5P_DEFAULT, chunked, H5P_DEFAULT);
    return true;
}

static void add_attribute(Text *bytes, hid_t parent, Array array)
{
    if (goes_wrong(bytes))
        return;
    spoil_values(bytes, &array);
    hid_t type = choose_type(bytes, &array), space = choose_space(bytes, &array);
    write_values(H5Acreate2(parent, array.name, type, space, H5P_DEFAULT, H5P_DEFAULT), nullptr,
                 &array, type);
}

static void add_dataset(Text *bytes, hid_t parent, Array array)
{
    if (is_replaced(bytes, parent, array.name))
        return;
    spoil_values(bytes, &array);
    hid_t type = choose_type(bytes, &array), space = choose_space(bytes, &array);
    hid_t dataset =
        H5Dcreate2(parent, array.name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    write_values(dataset, nullptr, &array, type);
}

/* Negative if it was replaced, so that nothing is added to it. */
static hid_t add_group(Text *bytes, hid_t parent, const char *name)
{
    return is_replaced(bytes, parent, name)
               ? H5I_INVALID_HID
               : H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
}

static Array named(const char *name, Array array)
{
    array.name = name;
    return array;
}

static const Array IDS = {"gene_ids", GENES, .texts = {"ENSG1", "ENSG2", "ENSG3"}},
                   SYMBOLS = {"symbol", GENES, .texts = {"A", "B", "A"}},
                   TYPES = {"feature_types", GENES, .texts = {"Gene Expression", "", "Peaks"}},
                   BARCODES = {"barcodes", CELLS, .texts = {"A", "B", "C", "D"}},
                   CODES = {"kind", CELLS, {1, 0, 1, 0}}, KINDS = {"kind", 2, .texts = {"T", "B"}},
                   SCORES = {"score", CELLS, {0.1, 2, 2, NAN}},
                   FLAGS = {"mask", CELLS, {0, 1}, .is_boolean = true};

static void add_entries(Text *bytes, hid_t group, bool by_cell)
{
    add_dataset(bytes, group, (Array){"data", 5, {1, 2, 3, 4, 5}});
    add_dataset(bytes, group, (Array){"indices", 5, {0, 2, 1, 1, 0}});
    add_dataset(bytes, group, (Array){"indptr", (by_cell ? CELLS : GENES) + 1, {0, 2, 2, 5, 5}});
}

static void write_tenx(Text *bytes, hid_t file, bool old)
{
    hid_t group = add_group(bytes, file, old ? "counts" : "matrix");
    add_entries(bytes, group, true);
    add_dataset(bytes, group, (Array){"shape", 2, {GENES, CELLS}});
    add_dataset(bytes, group, BARCODES);
    hid_t features = old ? group : add_group(bytes, group, "features");
    add_dataset(bytes, features, named(old ? "genes" : "id", IDS));
    add_dataset(bytes, features, named(old ? "gene_names" : "name", SYMBOLS));
    add_dataset(bytes, features, named("feature_type", TYPES));
}

static void add_matrix(Text *bytes, hid_t parent, const char *name)
{
    size_t form = choose(bytes, 3);
    if (form == 2) {
        add_dataset(bytes, parent, (Array){name, GENES * CELLS, {1, 0, 2, 3}, .width = GENES});
        return;
    }
    hid_t group = add_group(bytes, parent, name);
    add_attribute(bytes, group, (Array){"encoding-type", 1, .texts = {form ? "csc" : "csr"}});
    add_attribute(bytes, group, (Array){"shape", 2, {CELLS, GENES}});
    add_entries(bytes, group, form == 0);
}

/* As anndata 0.6 wrote a table. The first column is the index. */
static void add_records(Text *bytes, hid_t parent, const char *name, Array columns[3])
{
    enum { FIELD_BYTES = 32 };
    if (is_replaced(bytes, parent, name))
        return;
    hid_t record = H5Tcreate(H5T_COMPOUND, 3 * FIELD_BYTES), types[3];
    columns[2].name = goes_wrong(bytes) ? "a\tb\n" : columns[2].name;
    for (size_t i = 0; i < 3; i++) {
        spoil_values(bytes, &columns[i]);
        types[i] = choose_type(bytes, &columns[i]);
        H5Tinsert(record, columns[i].name, i * FIELD_BYTES, types[i]);
    }
    hid_t dataset = H5Dcreate2(parent, name, record, choose_space(bytes, columns), H5P_DEFAULT,
                               H5P_DEFAULT, H5P_DEFAULT);
    for (size_t i = 0; i < 3; i++)
        write_values(dataset, columns[i].name, &columns[i], types[i]);
}

/* As later versions do. The other columns are for the caller to add. */
static hid_t add_frame(Text *bytes, hid_t parent, const char *name, const Array columns[3])
{
    hid_t group = add_group(bytes, parent, name);
    add_attribute(bytes, group, (Array){"_index", 1, .texts = {"_index"}});
    add_attribute(bytes, group,
                  (Array){"column-order", 2, .texts = {columns[1].name, columns[2].name}});
    add_dataset(bytes, group, named("_index", columns[0]));
    return group;
}

static void write_h5ad(Text *bytes, hid_t file, size_t version)
{
    size_t place = choose(bytes, 3);
    bool raw = place == 1, by_id = choose(bytes, 2);
    hid_t parent = place == 0 ? file : add_group(bytes, file, raw ? "raw" : "layers");
    add_matrix(bytes, parent, place == 2 ? "counts" : "X");
    Array var[] = {by_id ? IDS : SYMBOLS, by_id ? SYMBOLS : IDS, TYPES};
    Array obs[] = {BARCODES, CODES, SCORES};
    if (version == 6) {
        add_records(bytes, file, raw ? "raw.var" : "var", var);
        add_records(bytes, file, "obs", obs);
        add_dataset(bytes, add_group(bytes, file, "uns"), named("kind_categories", KINDS));
        return;
    }
    hid_t genes = add_frame(bytes, raw ? parent : file, "var", var);
    add_dataset(bytes, genes, var[1]);
    add_dataset(bytes, genes, var[2]);
    hid_t cells = add_frame(bytes, file, "obs", obs);
    if (version == 7) {
        add_dataset(bytes, cells, CODES);
        add_dataset(bytes, add_group(bytes, cells, "__categories"), KINDS);
        add_dataset(bytes, cells, SCORES);
        return;
    }
    hid_t kind = add_group(bytes, cells, "kind"), score = add_group(bytes, cells, "score");
    add_dataset(bytes, kind, named("codes", CODES));
    add_dataset(bytes, kind, named("categories", KINDS));
    add_dataset(bytes, score, named("values", SCORES));
    add_dataset(bytes, score, FLAGS);
}

void experiment_write(const char *path, Text bytes)
{
    /* H5close() closes all that is open: what a refusal left, and then what we made. */
    H5close();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    if (file < 0)
        abort();
    size_t format = choose(&bytes, 5);
    if (format < 3)
        write_h5ad(&bytes, file, 6 + format);
    else
        write_tenx(&bytes, file, format == 3);
    H5close();
}
