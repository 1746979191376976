#include "import/readers.h"

#include "base/number.h"
#include "import/entries.h"
#include "io/matrix.h"

#include <glob.h>
#include <math.h>
#include <sys/stat.h>

/* Matrix Market's coordinate format, as in a 10x folder. */

enum { MOST_DIGITS = 15 };

typedef struct {
    uint32_t row, column; /* from 1; a row of 0 marks a line that is no entry */
    double value;
} MtxEntry;

typedef struct {
    const char *file;
    size_t rows, columns, count; /* as declared */
    bool is_pattern;
} MtxHeader;

static const char *skip_blanks(const char *c, const char *end)
{
    while (c < end && (*c == ' ' || *c == '\t'))
        c++;
    return c;
}

static bool is_remark(Text line)
{
    Text word = text_take_word(&line);
    return word.length == 0 || *word.start == '%';
}

static void read_banner(MtxHeader *header, Input *input)
{
    /* SciPy writes unsigned-integer too. */
    static const char *const FIELDS[] = {"integer", "unsigned-integer", "real",
                                         "double",  "pattern",          nullptr};
    Line line = {text_of("")};
    input_line(input, &line);
    Text rest = line.text, mark = text_take_word(&rest), object = text_take_word(&rest);
    Text format = text_take_word(&rest), field = text_take_word(&rest),
         symmetry = text_take_word(&rest);
    Place place = {header->file, line.number};
    if (!text_is_any_case(mark, "%%MatrixMarket"))
        fail_at(place, "'%.*s' does not start a Matrix Market file; check the file",
                TEXT_SHOWN(line.text));
    header->is_pattern = text_is_any_case(field, "pattern");
    if (!text_is_any_case(object, "matrix") || !text_is_any_case(format, "coordinate") ||
        !text_is_among(field, FIELDS) || !text_is_any_case(symmetry, "general"))
        fail_at(place, "'%.*s' cannot be read; write it as 'matrix coordinate real general'",
                TEXT_SHOWN(line.text));
}

static void read_shape(MtxHeader *header, Input *input, const Matrix *sparse)
{
    Line line;
    do {
        if (!input_line(input, &line))
            fail("%s: it ends before its dimensions; copy the file again", header->file);
    } while (is_remark(line.text));
    Text rest = line.text;
    Place place = {header->file, line.number};
    if (!cells_count(text_take_word(&rest), &header->rows) ||
        !cells_count(text_take_word(&rest), &header->columns) ||
        !cells_count(text_take_word(&rest), &header->count) || text_take_word(&rest).length)
        fail_at(place, "'%.*s' is not the numbers of rows, columns and entries; check the file",
                TEXT_SHOWN(line.text));
    if (!(header->rows == sparse->rows && header->columns == sparse->columns) &&
        !(header->rows == sparse->columns && header->columns == sparse->rows)) {
        entries_check_shape(header->file, (double)header->rows, (double)header->columns);
        fail_at(place,
                "it declares %zu x %zu, but %zu genes and %zu cells are listed beside it; use the "
                "three files of one run, without header lines",
                header->rows, header->columns, sparse->rows, sparse->columns);
    }
    entries_require(header->file, (double)header->count);
}

static inline const char *scan_whole(const char *c, const char *end, uint64_t *whole)
{
    const char *stop = c + size_min((size_t)(end - c), MOST_DIGITS);
    uint64_t sum = 0;
    for (; c < stop && (unsigned)(*c - '0') < 10; c++)
        sum = 10 * sum + (unsigned)(*c - '0');
    *whole = sum;
    return c;
}

static inline MtxEntry parse_entry(const MtxHeader *header, Text line)
{
    const char *end = text_end(line);
    uint64_t row = 0, column = 0, count = 0;
    const char *after_row = scan_whole(skip_blanks(line.start, end), end, &row);
    const char *second = skip_blanks(after_row, end);
    const char *after_column = scan_whole(second, end, &column);
    const char *c = skip_blanks(after_column, end);
    if (second == after_row || row > header->rows || column - 1 >= header->columns)
        return (MtxEntry){};
    MtxEntry entry = {(uint32_t)row, (uint32_t)column, 1};
    if (header->is_pattern)
        return c == end ? entry : (MtxEntry){};
    if (c == after_column || c == end)
        return (MtxEntry){};
    if (scan_whole(c, end, &count) == end)
        entry.value = (double)(int64_t)count;
    else if (!(c = number_scan(c, end, &entry.value)) || skip_blanks(c, end) < end ||
             isinf(entry.value))
        return (MtxEntry){};
    return entry;
}

typedef struct {
    MtxHeader header;
    Matrix *sparse;
    size_t count;         /* of entries so far */
    const Line *bad_line; /* the first that is neither an entry nor a remark */
} MtxReader;

static void parse_line(void *context, Text line, size_t, void *result, ParseScratch *)
{
    *(MtxEntry *)result = parse_entry(&((const MtxReader *)context)->header, line);
}

static void add_block(void *context, ParsedLines block)
{
    MtxReader *reader = context;
    bool swapped = reader->header.rows != reader->sparse->rows;
    for (size_t i = 0; i < block.count && !reader->bad_line; i++) {
        MtxEntry entry = ((const MtxEntry *)block.results)[i];
        reader->count += entry.row != 0;
        if (entry.row)
            entries_add(reader->sparse, (swapped ? entry.column : entry.row) - 1,
                        (swapped ? entry.row : entry.column) - 1, entry.value);
        else if (!is_remark(block.lines[i].text))
            reader->bad_line = &block.lines[i];
    }
}

/* Reads all of the input, closes it, and fills in the entries of a matrix whose `rows` and
 * `columns` are set. The file must declare those dimensions; if it has them swapped, it is
 * transposed. */
static void mtx_read(Input *input, Matrix *sparse)
{
    MtxHeader header = {input_name(input)};
    read_banner(&header, input);
    read_shape(&header, input, sparse);
    entries_start(sparse);
    MtxReader reader = {header, sparse};
    LineParser parser = {parse_line, &reader, sizeof(MtxEntry), .gather = add_block};
    while (reader.count <= header.count && !reader.bad_line &&
           input_parse(input, &parser, SIZE_MAX).count)
        continue;
    if (reader.bad_line)
        fail_at((Place){header.file, reader.bad_line->number},
                "'%.*s' is not a row from 1 to %zu, a column from 1 to %zu and %s; check the file",
                TEXT_SHOWN(reader.bad_line->text), header.rows, header.columns,
                header.is_pattern ? "no more" : "a finite number");
    size_t count = reader.count;
    if (count != header.count)
        fail("%s: %zu entries are declared, but it holds %s%zu; check that the file is whole",
             header.file, header.count, count > header.count ? "at least " : "", count);
    input_close(input);
    entries_finish(sparse);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Where the matrix's own name starts: matrix.mtx after any prefix, or another name such as
 * STARsolo's spliced.mtx. nullptr if the path is no .mtx or .mtx.gz. */
static const char *find_own_name(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *extension = strstr(name, ".mtx"), *usual = strstr(name, "matrix.mtx");
    if (!extension || (extension[4] && strcmp(extension + 4, ".gz") != 0))
        return nullptr;
    return usual ? usual : name;
}

bool tenx_is_at(const char *path)
{
    return strcmp(path, "-") != 0 && (is_folder(path) || find_own_name(path));
}

/* Fails on a folder that is not 10x's, if it can say what the user may have meant. */
static void explain_folder(Text folder)
{
    static const char *const ZARR[] = {".zgroup", ".zattrs", "zarr.json"};
    static const char *const INSIDE[] = {"*.mtx*",          "*filtered*/matrix.mtx*",
                                         "*/matrix.mtx*",   "*/*filtered*/matrix.mtx*",
                                         "*/*/matrix.mtx*", "*.h5*"};
    Buffer pattern = {};
    for (const char *c = folder.start; c < text_end(folder); c++)
        buffer_printf(&pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    size_t length = pattern.length;
    for (size_t i = 0; i < COUNT_OF(ZARR) + COUNT_OF(INSIDE); i++, pattern.length = length) {
        glob_t found;
        buffer_add(&pattern, i < COUNT_OF(ZARR) ? ZARR[i] : INSIDE[i - COUNT_OF(ZARR)]);
        if (glob(buffer_string(&pattern), 0, nullptr, &found) != 0)
            continue;
        if (i < COUNT_OF(ZARR))
            fail("%.*s: this is a Zarr store, which cannot be read; save it with anndata's "
                 "write_h5ad()",
                 (int)folder.length, folder.start);
        fail("%.*s: there is no matrix.mtx in this folder itself; give the one that you want, such "
             "as %s",
             (int)folder.length, folder.start, found.gl_pathv[0]);
    }
    buffer_free(&pattern);
}

/* The file of this name or else of the older one, which may be nullptr; plain or else gzipped. */
static const char *find_part(Text prefix, const char *name, const char *older, Arena *arena)
{
    Buffer path = {};
    struct stat status;
    for (int i = 0; i < (older ? 4 : 2); i++) {
        path.length = 0;
        buffer_add_text(&path, prefix);
        buffer_printf(&path, "%s%s", i < 2 ? name : older, i % 2 ? ".gz" : "");
        if (stat(buffer_string(&path), &status) == 0) {
            const char *found = text_keep(buffer_text(&path), arena);
            buffer_free(&path);
            return found;
        }
    }
    if (strcmp(name, "matrix.mtx") == 0)
        explain_folder(prefix);
    fail("%.*s%s: no such file, gzipped or not; give a 10x folder such as "
         "filtered_feature_bc_matrix, or PREFIXmatrix.mtx beside PREFIXfeatures.tsv and "
         "PREFIXbarcodes.tsv",
         (int)prefix.length, prefix.start, name);
}

/* The next line that is not blank. */
static bool next_row(Input *input, Line *line)
{
    while (input_line(input, line)) {
        size_t tabs = text_count(line->text, '\t');
        if (tabs == 0 && text_count(line->text, ',') + text_count(line->text, ';'))
            fail_at((Place){input_name(input), line->number},
                    "'%.*s' is not separated by tabs; save the file as TSV",
                    TEXT_SHOWN(line->text));
        if (tabs + text_count(line->text, ' ') < line->text.length)
            return true;
    }
    return false;
}

static void read_features(Assay *assay, Input *input, GeneNaming naming)
{
    for (Line line; next_row(input, &line);) {
        Text id = cells_at(line.text, 0);
        assay_add_feature(assay, id, naming == GENES_IDS ? id : cells_at(line.text, 1),
                          cells_at(line.text, 2));
    }
    input_close(input);
}

static void read_barcodes(Assay *assay, Input *input)
{
    for (Line line; next_row(input, &line);)
        assay_add_cell(assay, cells_at(line.text, 0));
    input_close(input);
}

Assay tenx_read(const char *path, GeneNaming naming, Paths *paths)
{
    Assay assay = assay_start(path);
    bool in_folder = is_folder(path);
    Buffer start = {};
    buffer_add_text(&start, in_folder ? text_of(path) : text_between(path, find_own_name(path)));
    if (in_folder && path[strlen(path) - 1] != '/')
        buffer_add_char(&start, '/');
    Text prefix = buffer_text(&start);
    const char *parts[] = {in_folder ? find_part(prefix, "matrix.mtx", nullptr, &assay.arena)
                                     : path,
                           find_part(prefix, "features.tsv", "genes.tsv", &assay.arena),
                           find_part(prefix, "barcodes.tsv", nullptr, &assay.arena)};
    buffer_free(&start);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        paths_add_input(paths, parts[i]);

    read_features(&assay, input_open(parts[1]), naming);
    read_barcodes(&assay, input_open(parts[2]));
    mtx_read(input_open(parts[0]), &assay.matrix);
    buffer_add(&assay.source, "10x files");
    assay_keep_genes(&assay);
    return assay;
}
