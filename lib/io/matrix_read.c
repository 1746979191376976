/* The part of matrix.h that reads tables and the sparse form. */
#include "base/limits.h"
#include "base/number.h"
#include "io/matrix.h"
#include "io/table.h"

#include <math.h>
#include <sys/stat.h>

enum { STREAMED_IDS_CHECKED = 100000, BYTES_WORTH_CHECKING = 12000000 };

struct MatrixReader {
    Input *input;
    Matrix *matrix;
    unsigned flags;
    bool is_streaming;
    size_t row_capacity;
    /* Of a table. `roles` is nullptr for the sparse form. */
    Layout layout;
    ColumnRole *roles;
    size_t id_column;
    double *parsed; /* where the block's first row goes: into the matrix, or into `staged` */
    double *staged;
    size_t staged_capacity;
};

typedef struct {
    RowKind kind;
    size_t bad_column; /* or NOT_FOUND */
    Text cleaned, id, text;
} ParsedRow;

static bool has_flag(const MatrixReader *reader, unsigned flag)
{
    return reader->flags & flag;
}

static void add_sample(Matrix *matrix, Text name, Place place)
{
    if (name.length == 0)
        fail_at(place, "this sample has no name; name it or remove the column");
    if (names_add(&matrix->samples, name) != matrix->columns++)
        fail_at(place, "sample '%.*s' is repeated; give each its own name", TEXT_SHOWN(name));
}

MatrixReader *matrix_open_table(Input *input, Layout layout, ColumnRole *roles, unsigned flags,
                                Matrix *matrix)
{
    MatrixReader *reader = NEW(MatrixReader, 1);
    *matrix = (Matrix){
        layout.file,
        text_copy(text_of(layout.unnamed_first || *roles != ROLE_ID ? "gene" : layout.names[0]))};
    if (layout.decimal_comma) {
        RESIZE(layout.comma_columns, layout.width);
        layout.verbatim = false;
    }
    *reader = (MatrixReader){input, matrix, flags, .layout = layout};
    reader->roles = roles;
    for (size_t i = 0; i < layout.width; i++) {
        if (layout.decimal_comma)
            layout.comma_columns[i] = roles[i] == ROLE_VALUE;
        if (roles[i] == ROLE_ID)
            reader->id_column = i;
        else if (roles[i] == ROLE_VALUE)
            add_sample(matrix, text_of(layout.names[i]),
                       layout_place(&layout, layout.header_line, i));
    }
    if (matrix->columns == 0)
        fail_at(layout_place(&layout, layout.header_line, NOT_FOUND),
                "%s; a matrix has ids and then samples, separated by tabs, commas or semicolons",
                layout.width < 2 ? "only one column" : "no column holds a sample's numbers");
    if (flags & MATRIX_AS_SPARSE)
        matrix_make_sparse(matrix);
    return reader;
}

static void read_batches(Matrix *matrix, Line line)
{
    if (text_count(line.text, '\t') != matrix->columns)
        fail_at((Place){matrix->file, line.number},
                "this line needs a label for each of the %zu columns; run mat-center again",
                matrix->columns);
    matrix->batches = NEW(uint32_t, matrix->columns);
    Text cell;
    text_split(&line.text, '\t', &cell);
    for (size_t j = 0; text_split(&line.text, '\t', &cell); j++)
        matrix->batches[j] = (uint32_t)names_add(&matrix->batch_names, cells_bare(cell));
}

static void read_sparse_header(Input *input, Matrix *matrix)
{
    Line line = {};
    input_line(input, &line);
    Place place = {input_name(input), line.number};
    if (text_starts_with(line.text, SPARSE_CENTER_MARK))
        fail_at(place,
                "the line of sample names is missing before this one; keep both header lines");
    Text rest = text_between(line.text.start + strlen(SPARSE_MARK), text_end(line.text));
    Text cell = rest;
    text_split(&rest, '\t', &cell);
    *matrix = (Matrix){place.file, text_copy(text_trim(cell))};
    if (!rest.start || text_count(rest, '\t') >= LIMIT_COLUMNS)
        fail_at(place, "a sparse matrix names from 1 to %d columns after tabs; import it again",
                LIMIT_COLUMNS);
    for (place.column = 2; text_split(&rest, '\t', &cell); place.column++)
        add_sample(matrix, cells_bare(cell), place);
    matrix_make_sparse(matrix);
    Lines next = input_peek(input);
    if (next.count && text_starts_with(next.lines->text, SPARSE_CENTER_MARK) &&
        input_line(input, &line))
        read_batches(matrix, line);
}

MatrixReader *matrix_open(Input *input, unsigned flags, Matrix *matrix)
{
    Dialect dialect = guess_dialect(input);
    if (dialect && !(dialect == DIALECT_SPARSE && flags & MATRIX_MAY_BE_SPARSE))
        guess_fail_dialect(input, dialect);
    if (dialect == DIALECT_PLAIN) {
        Layout layout = guess_layout_of_any(input);
        ColumnRole *roles = guess_roles(&layout, input_peek(input), (RoleRules){});
        return matrix_open_table(input, layout, roles, flags, matrix);
    }
    read_sparse_header(input, matrix);
    MatrixReader *reader = NEW(MatrixReader, 1);
    *reader = (MatrixReader){input, matrix, flags};
    return reader;
}

const Layout *matrix_layout(const MatrixReader *reader)
{
    return &reader->layout;
}

void matrix_close(MatrixReader *reader)
{
    if (reader->roles)
        layout_refuse_thousands(&reader->layout);
    layout_free(&reader->layout);
    input_close(reader->input);
    free(reader->roles);
    free(reader->staged);
    free(reader);
}

/* `text` has room for the row's values as they are written, or is nullptr. */
static void parse_cells(const MatrixReader *reader, double *values, char *text, ParsedRow *parsed)
{
    const char *c = parsed->cleaned.start, *end = text_end(parsed->cleaned);
    bool may_miss = has_flag(reader, MATRIX_MAY_MISS);
    parsed->text.start = text;
    for (size_t column = 0; column < reader->layout.width; column++) {
        bool is_value = reader->roles[column] == ROLE_VALUE;
        const char *stop = is_value ? number_scan(c, end, values) : nullptr;
        Text cell = {c, stop ? (size_t)(stop - c) : 0};
        if (!stop || (stop < end && *stop != '\t')) {
            text_split(&(Text){c, (size_t)(end - c)}, '\t', &cell);
            stop = text_end(cell);
            cell = cells_bare(cell);
            if (column == reader->id_column)
                parsed->id = cell;
            if (is_value && (!number_parse_cell(cell, values) || (isnan(*values) && !may_miss)))
                parsed->bad_column = size_min(column, parsed->bad_column);
            cell = is_value && isnan(*values) ? text_of("NA") : cell;
        }
        c = stop + (stop < end);
        if (!is_value)
            continue;
        if (text) {
            *text = '\t';
            text = mempcpy(text + 1, cell.start, cell.length);
        } else if (isinf(*values)) {
            parsed->bad_column = size_min(column, parsed->bad_column);
        }
        values++;
    }
    parsed->text = text_between(parsed->text.start, text);
}

static void parse_table_row(void *context, Text line, size_t index, void *result,
                            ParseScratch *scratch)
{
    const MatrixReader *reader = context;
    size_t columns = reader->matrix->columns;
    ParsedRow *parsed = result;
    *parsed = (ParsedRow){.bad_column = NOT_FOUND};
    parsed->kind = layout_clean_row(&reader->layout, line, &scratch->cells, &parsed->cleaned);
    if (parsed->kind != ROW_DATA)
        return;
    if (parsed->cleaned.start != line.start)
        parsed->cleaned.start = text_keep(parsed->cleaned, &scratch->arena);
    size_t text_bytes = parsed->cleaned.length + strlen("NA") * columns + 1;
    parse_cells(reader, reader->parsed + index * columns,
                has_flag(reader, MATRIX_AS_TEXT) ? arena_new(&scratch->arena, text_bytes) : nullptr,
                parsed);
}

[[noreturn]] static void fail_value(const MatrixReader *reader, const ParsedRow *parsed,
                                    size_t line)
{
    Text cell = cells_at(parsed->cleaned, parsed->bad_column);
    Place place = layout_place(&reader->layout, line, parsed->bad_column);
    double value = 0;
    if (!number_parse_cell(cell, &value))
        layout_fail_number(place, cell);
    if (isnan(value))
        fail_at(place, "'%.*s' is a missing value%s; fill the gaps with mat-impute",
                TEXT_SHOWN(cell),
                has_flag(reader, MATRIX_AS_SPARSE) ? ", which the sparse form cannot hold" : "");
    fail_at(place, "'%.*s' is infinite; add a pseudocount before taking logs, or write NA",
            TEXT_SHOWN(cell));
}

static void add_id(MatrixReader *reader, Text id, Place place)
{
    Matrix *matrix = reader->matrix;
    table_limit_rows(matrix->rows, place);
    size_t known = matrix->ids.count ? names_find(&matrix->ids, id) : NOT_FOUND;
    bool is_remembered = !has_flag(reader, MATRIX_UNINDEXED) &&
                         (!reader->is_streaming || matrix->ids.count < STREAMED_IDS_CHECKED);
    if (known != NOT_FOUND ? !has_flag(reader, MATRIX_MAY_REPEAT) : is_remembered || !id.length)
        table_add_id(&matrix->ids, id, place);
    matrix->row_ids[matrix->rows++] = known != NOT_FOUND ? matrix->ids.texts[known]
                                      : is_remembered
                                          ? matrix->ids.texts[matrix->ids.count - 1]
                                          : (Text){text_keep(id, &matrix->arena), id.length};
}

static void reserve_rows(MatrixReader *reader, size_t more)
{
    Matrix *matrix = reader->matrix;
    if (matrix->rows + more <= reader->row_capacity)
        return;
    RESERVE(matrix->row_ids, reader->row_capacity, matrix->rows + more);
    if (has_flag(reader, MATRIX_AS_TEXT) && reader->roles)
        RESIZE(matrix->texts, reader->row_capacity);
    else if (matrix->sparse)
        sparse_add_rows(matrix->sparse, reader->row_capacity);
    else
        RESIZE(matrix->values, reader->row_capacity * matrix->columns);
}

static void store_values(MatrixReader *reader, const double *values, Text text)
{
    Matrix *matrix = reader->matrix;
    if (matrix->texts) {
        matrix->texts[matrix->rows] = (Text){text_keep(text, &matrix->arena), text.length};
    } else if (matrix->sparse) {
        matrix_store_nonzero(matrix, matrix->rows, values);
    } else if (values != matrix_row(matrix, matrix->rows)) {
        memcpy(matrix_row(matrix, matrix->rows), values, matrix->columns * sizeof *values);
    }
}

/* A line too short to hold a row must not make us set aside room for one. So it ends the block,
 * unless it is blank and can be skipped at once. */
static size_t count_table_lines(const MatrixReader *reader, size_t most)
{
    Buffer scratch = {};
    Lines block;
    size_t shortest = reader->matrix->columns;
    while ((block = input_peek(reader->input)).count && most > 1 &&
           block.lines->text.length < shortest &&
           layout_clean_row(&reader->layout, block.lines->text, &scratch, &(Text){}) == ROW_BLANK) {
        input_skip(reader->input, 1);
        most--;
    }
    buffer_free(&scratch);
    size_t count = 0;
    while (count < size_min(block.count, most) && block.lines[count++].text.length >= shortest)
        continue;
    return count;
}

static Lines append_table_rows(MatrixReader *reader, size_t most)
{
    Matrix *matrix = reader->matrix;
    size_t count = count_table_lines(reader, most);
    reserve_rows(reader, count);
    bool is_staged = matrix->texts || matrix->sparse;
    if (is_staged)
        RESERVE(reader->staged, reader->staged_capacity, count * matrix->columns);
    if (count)
        reader->parsed = is_staged ? reader->staged : matrix_row(matrix, matrix->rows);
    ParsedLines block = input_parse(
        reader->input, &(LineParser){parse_table_row, reader, sizeof(ParsedRow)}, count);
    for (size_t i = 0; i < block.count; i++) {
        const ParsedRow *parsed = (const ParsedRow *)block.results + i;
        size_t line = block.lines[i].number;
        if (parsed->kind == ROW_BAD)
            layout_fail_row(&reader->layout, block.lines[i]);
        if (parsed->kind == ROW_BLANK)
            continue;
        if (guess_is_total(&reader->layout, parsed->id)) {
            layout_note(&reader->layout, "has a row of totals, left out");
            continue;
        }
        if (parsed->bad_column != NOT_FOUND)
            fail_value(reader, parsed, line);
        layout_tally_thousands(&reader->layout, (Line){parsed->cleaned, line});
        store_values(reader, reader->parsed + i * matrix->columns, parsed->text);
        add_id(reader, parsed->id, layout_place(&reader->layout, line, reader->id_column));
    }
    return (Lines){block.lines, block.count};
}

/* The result is the number, from 1, of the first bad entry; or 0. */
static void parse_sparse_row(void *context, Text line, size_t index, void *result,
                             ParseScratch *scratch)
{
    const Matrix *matrix = context;
    const char *end = text_end(line), *c = memchr(line.start, '\t', line.length);
    /* Any entry after as many as there are columns is a bad one. */
    size_t most = size_min(line.length / 2, matrix->columns) + 1, count = 0, previous = 0;
    double *values = (void *)buffer_reserve(&scratch->cells, most * 2 * sizeof(double));
    uint32_t *indexes = (uint32_t *)(values + most);
    for (; c && c < end; count++) {
        size_t column = 0;
        for (c++; c < end && (unsigned)(*c - '0') < 10 && column <= matrix->columns; c++)
            column = 10 * column + (size_t)(*c - '0');
        c = c < end && *c == ':' ? number_scan(c + 1, end, &values[count]) : nullptr;
        if (!c || (c < end && *c != '\t') || column <= previous || column > matrix->columns ||
            isinf(values[count])) {
            *(size_t *)result = count + 1;
            return;
        }
        indexes[count] = (uint32_t)((previous = column) - 1);
    }
    *(size_t *)result = 0;
    sparse_store(matrix->sparse, matrix->rows + index, (SparseRun){count, indexes, values});
}

static Lines append_sparse_rows(MatrixReader *reader, size_t most)
{
    Matrix *matrix = reader->matrix;
    size_t count = size_min(input_peek(reader->input).count, most);
    reserve_rows(reader, count);
    ParsedLines block =
        input_parse(reader->input, &(LineParser){parse_sparse_row, matrix, sizeof(size_t)}, count);
    for (size_t i = 0; i < block.count; i++) {
        Line line = block.lines[i];
        size_t bad_entry = ((const size_t *)block.results)[i];
        Place place = {matrix->file, line.number, bad_entry + 1};
        if (text_starts_with(line.text, SPARSE_MARK))
            fail_at((Place){matrix->file, line.number},
                    "'%.*s' is a header among the rows; keep the header lines first, and give one "
                    "matrix at a time",
                    TEXT_SHOWN(cells_at(line.text, 0)));
        if (bad_entry)
            fail_at(
                place,
                "'%.*s' is not column:value, with columns rising from 1 to %zu; import it again",
                TEXT_SHOWN(cells_at(line.text, bad_entry)), matrix->columns);
        add_id(reader, cells_at(line.text, 0), place);
    }
    return (Lines){block.lines, block.count};
}

Lines matrix_append_block(MatrixReader *reader, size_t most)
{
    return (reader->roles ? append_table_rows : append_sparse_rows)(reader, most);
}

Lines matrix_next_block(MatrixReader *reader)
{
    reader->is_streaming = true;
    reader->matrix->rows = 0;
    arena_free(&reader->matrix->arena);
    return matrix_append_block(reader, SIZE_MAX);
}

/* The first rows show how much memory the rest of a file takes; a gzipped one takes more. */
static void require_whole_file(const Matrix *matrix, Lines first)
{
    struct stat status;
    const char *file = matrix->file;
    double text_bytes = 1, bytes = (double)sparse_bytes(matrix->sparse);
    for (size_t i = 0; i < first.count; i++)
        text_bytes += (double)first.lines[i].text.length + 1;
    bytes *= stat(file, &status) == 0 ? (double)status.st_size / text_bytes : 0;
    if (bytes > BYTES_WORTH_CHECKING)
        matrix_require_bytes(file, bytes, "this matrix");
}

Matrix matrix_read_from(Input *input, unsigned flags)
{
    Matrix matrix;
    MatrixReader *reader = matrix_open(input, flags, &matrix);
    if (!reader->roles)
        require_whole_file(&matrix, matrix_append_block(reader, SIZE_MAX));
    while (matrix_append_block(reader, SIZE_MAX).count)
        continue;
    matrix_close(reader);
    return matrix;
}

Matrix matrix_read(const char *path, unsigned flags)
{
    return matrix_read_from(input_open(path), flags);
}

void matrix_read_ids(const char *path, Names *ids, Names *columns)
{
    Input *input = input_open(path);
    if (guess_dialect(input) == DIALECT_SPARSE) {
        Matrix matrix;
        read_sparse_header(input, &matrix);
        for (size_t j = 0; j < matrix.columns; j++)
            names_add(columns, matrix.samples.texts[j]);
        for (Line line; input_line(input, &line);)
            names_add(ids, cells_at(line.text, 0));
        matrix_free(&matrix);
    } else {
        Layout layout = guess_layout(input);
        Buffer scratch = {};
        for (size_t i = 0; i < layout.width; i++)
            names_add(layout.width == 1 ? ids : columns, text_of(layout.names[i]));
        for (Line row; table_next_row(input, &layout, &scratch, &row);)
            names_add(ids, cells_at(row.text, 0));
        buffer_free(&scratch);
        layout_free(&layout);
    }
    input_close(input);
}
