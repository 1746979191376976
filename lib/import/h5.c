#include "import/h5.h"

#ifdef WITH_HDF5
#include "base/limits.h"
#include "base/number.h"

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <lzf.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 1024, NAME_BYTES = 200, NAMES_LISTED = 20, FILTER_LZF = 32000 };

/* What one value may take beside its own bytes, once it is text. */
enum { TEXT_OVERHEAD = 48, BYTES_WORTH_CHECKING = 1 << 24 };

/* h5py's filter. Its third parameter is the size of a chunk; it returns 0 on failure. */
static size_t decompress_lzf(unsigned flags, size_t count, const unsigned *parameters, size_t bytes,
                             size_t *room, void **buffer)
{
    size_t size = count > 2 && parameters[2] ? parameters[2] : *room;
    for (; flags & H5Z_FLAG_REVERSE && size && size <= UINT_MAX; size *= 2) {
        void *chunk = H5allocate_memory(size, false);
        size_t length = chunk ? lzf_decompress(*buffer, (unsigned)bytes, chunk, (unsigned)size) : 0;
        H5free_memory(length ? *buffer : chunk);
        if (length) {
            *buffer = chunk;
            *room = size;
        }
        /* A chunk of strings holds references to them, which are larger than h5py reckons. */
        if (length || !chunk || errno != E2BIG)
            return length;
    }
    return 0;
}

hid_t h5_open_file(const char *path)
{
    /* A failure is to give our one line, without the library's trace or its farewell at exit. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5Zregister(
        &(H5Z_class2_t){H5Z_CLASS_T_VERS, FILTER_LZF, 0, 1, "lzf", .filter = decompress_lzf});
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    if (file < 0)
        fail("%s: this HDF5 file is cut off, damaged, or open for writing elsewhere; close it or "
             "copy it again",
             path);
    return file;
}

void h5_fail(hid_t object, const char *format, ...)
{
    char file[PATH_MAX] = "", name[NAME_BYTES] = "", fault[MESSAGE_BYTES];
    H5Fget_name(object, file, sizeof file);
    H5Iget_name(object, name, sizeof name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    fail("%s%s%s: %s", file, strlen(name) > 1 ? ", " : "", strlen(name) > 1 ? name : "", fault);
}

hid_t h5_find(hid_t group, const char *name)
{
    if (group < 0 || H5Lexists(group, name, H5P_DEFAULT) <= 0)
        return H5I_INVALID_HID;
    hid_t member = H5Oopen(group, name, H5P_DEFAULT);
    if (member < 0)
        h5_fail(group, "'%.60s' is damaged; copy the file again", name);
    return member;
}

hid_t h5_require(hid_t group, const char *name)
{
    hid_t member = h5_find(group, name);
    if (member < 0)
        h5_fail(group, "'%.60s' is missing; write the file again", name);
    return member;
}

hid_t h5_attribute(hid_t object, const char *name)
{
    return H5Aexists(object, name) > 0 ? H5Aopen(object, name, H5P_DEFAULT) : H5I_INVALID_HID;
}

void h5_list(hid_t group, Buffer *out)
{
    char name[NAME_BYTES];
    hsize_t i = 0;
    for (; i <= NAMES_LISTED && H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, i, name,
                                                   sizeof name, H5P_DEFAULT) > 0;
         i++)
        buffer_printf(out, "%s%s", i ? ", " : "", i < NAMES_LISTED ? name : "...");
    buffer_add(out, i ? "" : "none");
}

static bool is_attribute(hid_t array)
{
    return H5Iget_type(array) == H5I_ATTR;
}

size_t h5_count(hid_t array)
{
    hid_t space = is_attribute(array) ? H5Aget_space(array) : H5Dget_space(array);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    if (count < 0)
        h5_fail(array, "this is not an array; write the file again");
    return (size_t)count;
}

void h5_fail_reading(hid_t dataset)
{
    hid_t creation = H5Dget_create_plist(dataset);
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[NAME_BYTES] = "";
        H5Z_filter_t filter = H5Pget_filter2(creation, (unsigned)i, nullptr, nullptr, nullptr,
                                             sizeof name, name, nullptr);
        if (H5Zfilter_avail(filter) <= 0)
            h5_fail(dataset,
                    "it is compressed with %.30s, which HDF5 reads only with a plugin; write the "
                    "file again with compression=\"gzip\"",
                    name);
    }
    h5_fail(dataset, "its values are damaged or of the wrong type; write or copy the file again");
}

/* The bounds of a matrix's rows are one more than the rows. */
static size_t count_within_limit(hid_t array)
{
    size_t count = h5_count(array);
    if (count > LIMIT_ROWS + 1)
        h5_fail(array, "it declares %zu values, but the limit is %d; check the file", count,
                LIMIT_ROWS);
    return count;
}

/* For the caller to free. A zero follows the values. */
static void *read_all(hid_t array, const char *field, hid_t type, size_t count)
{
    size_t size = H5Tget_size(type);
    double bytes = (double)count * (double)(2 * size + TEXT_OVERHEAD);
    if (bytes > BYTES_WORTH_CHECKING)
        memory_require(bytes, "a column of this HDF5 file");
    void *values = memory_new(count + 1, size);
    hid_t wanted = field ? H5Tcreate(H5T_COMPOUND, size) : H5Tcopy(type);
    if (field)
        H5Tinsert(wanted, field, 0, type);
    if (count &&
        (is_attribute(array) ? H5Aread(array, wanted, values)
                             : H5Dread(array, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)) < 0)
        h5_fail_reading(array);
    H5Tclose(wanted);
    return values;
}

H5Numbers h5_whole_numbers(hid_t array, const char *field)
{
    size_t count = count_within_limit(array);
    double *values = read_all(array, field, H5T_NATIVE_DOUBLE, count);
    for (size_t i = 0; i < count; i++)
        if (values[i] != floor(values[i]))
            h5_fail(array, "%g is not a whole number; write the file again", values[i]);
    return (H5Numbers){values, count};
}

static Text keep(Text text, Arena *arena)
{
    return (Text){text_keep(text, arena), text.length};
}

static void read_strings(hid_t array, const char *field, hid_t type, H5Texts out, Arena *arena)
{
    hid_t native = H5Tget_native_type(type, H5T_DIR_DEFAULT);
    void *values = read_all(array, field, native, out.count);
    size_t size = H5Tget_size(native);
    bool variable = H5Tis_variable_str(native) > 0;
    for (size_t i = 0; i < out.count; i++) {
        char *string = variable ? ((char **)values)[i] : (char *)values + i * size;
        Text text = !string    ? text_of("")
                    : variable ? text_of(string)
                               : (Text){string, strnlen(string, size)};
        out.texts[i] = keep(text, arena);
        if (variable)
            H5free_memory(string);
    }
    free(values);
    H5Tclose(native);
}

static void read_integers(hid_t array, const char *field, hid_t type, H5Texts out, Arena *arena)
{
    bool is_unsigned = H5Tget_sign(type) == H5T_SGN_NONE;
    long long *values =
        read_all(array, field, is_unsigned ? H5T_NATIVE_ULLONG : H5T_NATIVE_LLONG, out.count);
    for (size_t i = 0; i < out.count; i++) {
        char text[NUMBER_BYTES];
        snprintf(text, sizeof text, is_unsigned ? "%llu" : "%lld", values[i]);
        out.texts[i] = keep(text_of(text), arena);
    }
    free(values);
}

/* With the fewest digits that give the same number back. h5py writes booleans as an enum. */
static void read_reals(hid_t array, const char *field, hid_t type, H5Texts out, Arena *arena)
{
    double *values = read_all(array, field, H5T_NATIVE_DOUBLE, out.count);
    bool is_boolean = H5Tget_class(type) == H5T_ENUM, is_float = H5Tget_size(type) <= sizeof(float);
    for (size_t i = 0; i < out.count; i++) {
        char room[NUMBER_BYTES];
        Text text = text_of(!is_boolean ? "" : values[i] != 0 ? "TRUE" : "FALSE");
        double again = NAN;
        for (int digits = is_float ? FLT_DIG : DBL_DIG;
             !is_boolean && !isnan(values[i]) && digits <= NUMBER_MAX_DIGITS &&
             (is_float ? (float)again : again) != values[i];
             digits++) {
            text = text_between(room, number_format(room, values[i], digits));
            number_parse(text, &again);
        }
        out.texts[i] = keep(text, arena);
    }
    free(values);
}

H5Texts h5_texts(hid_t array, const char *field, Arena *arena)
{
    H5Texts out = {.count = count_within_limit(array)};
    out.texts = arena_new(arena, out.count * sizeof(Text));
    hid_t whole = is_attribute(array) ? H5Aget_type(array) : H5Dget_type(array);
    hid_t type = field ? H5Tget_member_type(whole, (unsigned)H5Tget_member_index(whole, field))
                       : H5Tcopy(whole);
    H5T_class_t class = H5Tget_class(type);
    if (class == H5T_STRING)
        read_strings(array, field, type, out, arena);
    else if (class == H5T_INTEGER)
        read_integers(array, field, type, out, arena);
    else if (class == H5T_FLOAT || (class == H5T_ENUM && H5Tget_member_index(type, "TRUE") >= 0))
        read_reals(array, field, type, out, arena);
    else
        h5_fail(array, "%s%sthese are not text, numbers or booleans; remove or convert them",
                field ? field : "", field ? ": " : "");
    H5Tclose(type);
    H5Tclose(whole);
    return out;
}

Text h5_cell(Text text, Arena *arena)
{
    char *copy = nullptr;
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.start[i] < ' ') {
            copy = copy ? copy : text_keep(text, arena);
            copy[i] = ' ';
        }
    return text_trim(copy ? (Text){copy, text.length} : text);
}

H5Texts h5_cells(hid_t array, const char *field, Arena *arena)
{
    H5Texts cells = h5_texts(array, field, arena);
    for (size_t i = 0; i < cells.count; i++)
        cells.texts[i] = h5_cell(cells.texts[i], arena);
    return cells;
}

#endif
