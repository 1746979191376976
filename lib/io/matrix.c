#include "io/matrix.h"

#include "base/limits.h"
#include "base/number.h"
#include "io/table.h"

#include <math.h>

enum { STREAMED_IDS_CHECKED = 100000 };

typedef struct {
    RowKind kind;
    size_t bad_column; /* from 1; 0 when the values are good */
    Text id;
} ParsedLine;

/* Padded, so that two threads never write to one cache line. */
typedef struct {
    _Alignas(64) Buffer cells;
    Arena ids;
} Scratch;

struct MatrixReader {
    Input *input;
    Layout layout;
    Matrix *matrix;
    unsigned allowed;
    size_t row_capacity;
    Lines block;
    ParsedLine *parsed;
    size_t parsed_capacity;
    Scratch *scratch; /* by thread */
};

MatrixReader *matrix_open(Input *input, unsigned allowed, Matrix *matrix)
{
    MatrixReader *reader = NEW(MatrixReader, 1);
    *reader = (MatrixReader){input, layout_read(input), matrix, allowed,
                             .scratch = memory_new_aligned(threads_count(), sizeof(Scratch))};
    const Layout *layout = &reader->layout;
    if (layout->width < 2)
        fail_at(layout_place(layout, layout->header_line, NOT_FOUND),
                "only one column; a matrix has ids and then samples, separated by tabs, commas or "
                "semicolons");
    *matrix = (Matrix){layout->file,
                       text_copy(text_of(layout->unnamed_first ? "gene" : layout->names[0])),
                       .columns = layout->width - 1};
    for (size_t i = 1; i < layout->width; i++) {
        Place place = layout_place(layout, layout->header_line, i);
        if (!*layout->names[i])
            fail_at(place, "this sample has no name; name it or remove the column");
        if (names_add(&matrix->samples, text_of(layout->names[i])) != i - 1)
            fail_at(place, "sample '%.60s' is repeated; give each its own name", layout->names[i]);
    }
    return reader;
}

void matrix_close(MatrixReader *reader)
{
    for (size_t i = 0; i < threads_count(); i++) {
        buffer_free(&reader->scratch[i].cells);
        arena_free(&reader->scratch[i].ids);
    }
    free(reader->scratch);
    free(reader->parsed);
    layout_free(&reader->layout);
    input_close(reader->input);
    free(reader);
}

/* Returns the number, from 1, of the first cell that is not allowed, or 0. */
static size_t parse_values(Text cells, double *values, size_t count, bool may_miss)
{
    const char *c = cells.start, *end = text_end(cells);
    for (size_t i = 0; i < count; i++) {
        const char *stop = number_scan(c, end, &values[i]);
        if (!stop || (stop < end && *stop != '\t')) {
            Text rest = text_between(c, end), cell = rest;
            text_split(&rest, '\t', &cell);
            if (!number_parse_cell(cells_bare(cell), &values[i]) || (isnan(values[i]) && !may_miss))
                return i + 1;
            stop = text_end(cell);
        }
        if (isinf(values[i]))
            return i + 1;
        c = stop + (stop < end);
    }
    return 0;
}

static void parse_line(void *context, size_t i)
{
    MatrixReader *reader = context;
    const Matrix *matrix = reader->matrix;
    Scratch *scratch = &reader->scratch[threads_index()];
    ParsedLine *parsed = &reader->parsed[i];
    Text row = {0}, id = {0};
    parsed->kind =
        layout_clean_row(&reader->layout, reader->block.lines[i].text, &scratch->cells, &row);
    if (parsed->kind != ROW_DATA)
        return;
    text_split(&row, '\t', &id);
    id = cells_bare(id);
    parsed->id = (Text){text_keep(id, &scratch->ids), id.length};
    parsed->bad_column = parse_values(row, matrix_row(matrix, matrix->rows + i), matrix->columns,
                                      reader->allowed & MATRIX_MAY_MISS);
}

static _Noreturn void fail_value(MatrixReader *reader, Line line, size_t column)
{
    Text row = {0};
    layout_clean_row(&reader->layout, line.text, &reader->scratch->cells, &row);
    Text cell = cells_at(row, column);
    Place place = layout_place(&reader->layout, line.number, column);
    double value = 0;
    if (!number_parse_cell(cell, &value))
        layout_fail_number(place, cell);
    if (isnan(value))
        fail_at(place, "'%.*s' is a missing value; fill the gaps with mat-impute",
                TEXT_SHOWN(cell));
    fail_at(place, "'%.*s' is infinite; add a pseudocount before taking logs, or write NA",
            TEXT_SHOWN(cell));
}

static Text register_id(MatrixReader *reader, Text id, size_t line, bool streaming)
{
    Names *ids = &reader->matrix->ids;
    bool known = names_find(ids, id) != NOT_FOUND;
    if (known ? !(reader->allowed & MATRIX_MAY_REPEAT)
              : !streaming || ids->count < STREAMED_IDS_CHECKED || id.length == 0)
        table_add_id(ids, id, layout_place(&reader->layout, line, 0));
    return streaming ? id : ids->texts[known ? names_find(ids, id) : ids->count - 1];
}

/* Or each would be a block of its own. */
static Lines peek_past_short_blanks(MatrixReader *reader)
{
    Lines block;
    Text row;
    while ((block = input_peek(reader->input)).count &&
           block.lines->text.length < reader->matrix->columns &&
           layout_clean_row(&reader->layout, block.lines->text, &reader->scratch->cells, &row) ==
               ROW_BLANK)
        input_skip(reader->input, 1);
    return block;
}

static bool append_block(MatrixReader *reader, bool streaming)
{
    Matrix *matrix = reader->matrix;
    for (size_t i = 0; i < threads_count(); i++)
        arena_free(&reader->scratch[i].ids);
    /* A line too short to hold a row must not make us set aside room for one. */
    Lines block = peek_past_short_blanks(reader);
    for (size_t i = 0; i < block.count; i++)
        if (block.lines[i].text.length < matrix->columns)
            block.count = i + 1;
    input_skip(reader->input, block.count);
    reader->block = block;

    size_t first = matrix->rows;
    if (first + block.count > reader->row_capacity) {
        RESERVE(matrix->row_ids, reader->row_capacity, first + block.count);
        RESIZE(matrix->values, reader->row_capacity * matrix->columns);
    }
    RESERVE(reader->parsed, reader->parsed_capacity, block.count);
    input_work(reader->input, block.count, parse_line, reader);

    for (size_t i = 0; i < block.count; i++) {
        const ParsedLine *parsed = &reader->parsed[i];
        if (parsed->kind == ROW_BAD)
            layout_fail_row(&reader->layout, block.lines[i]);
        if (parsed->kind == ROW_BLANK)
            continue;
        if (parsed->bad_column)
            fail_value(reader, block.lines[i], parsed->bad_column);
        if (matrix->rows != first + i)
            memcpy(matrix_row(matrix, matrix->rows), matrix_row(matrix, first + i),
                   matrix->columns * sizeof(double));
        matrix->row_ids[matrix->rows++] =
            register_id(reader, parsed->id, block.lines[i].number, streaming);
    }
    return block.count > 0;
}

void matrix_read_rest(MatrixReader *reader)
{
    while (append_block(reader, false))
        continue;
}

bool matrix_read_block(MatrixReader *reader)
{
    reader->matrix->rows = 0;
    return append_block(reader, true);
}

Matrix matrix_read(const char *path, unsigned allowed)
{
    return matrix_read_from(input_open(path), allowed);
}

Matrix matrix_read_from(Input *input, unsigned allowed)
{
    Matrix matrix;
    MatrixReader *reader = matrix_open(input, allowed, &matrix);
    matrix_read_rest(reader);
    matrix_close(reader);
    return matrix;
}

void matrix_free(Matrix *matrix)
{
    free(matrix->corner);
    names_free(&matrix->samples);
    names_free(&matrix->ids);
    free(matrix->row_ids);
    free(matrix->values);
    *matrix = (Matrix){0};
}

void matrix_require_samples(const Matrix *matrix, size_t fewest, const char *purpose)
{
    if (matrix->columns < fewest)
        fail("%s: only %zu sample%s, and %s needs at least %zu; give a matrix with samples in "
             "columns",
             matrix->file, matrix->columns, plural(matrix->columns), purpose, fewest);
}

void matrix_write_header(const char *corner, const Names *samples, Output *output)
{
    Buffer header = {0};
    buffer_add(&header, corner);
    for (size_t i = 0; i < samples->count; i++)
        buffer_cell(&header, names_at(samples, i));
    buffer_add_char(&header, '\n');
    output_write(output, &header);
    buffer_free(&header);
}

typedef struct {
    const Matrix *matrix;
    int digits;
} Printing;

static void add_row(Buffer *out, size_t row, const void *context)
{
    const Printing *printing = context;
    const Matrix *matrix = printing->matrix;
    buffer_add_text(out, matrix->row_ids[row]);
    buffer_cell_numbers(out, matrix_row(matrix, row), matrix->columns, printing->digits);
    buffer_add_char(out, '\n');
}

void matrix_write_rows(const Matrix *matrix, int digits, Output *output)
{
    output_rows(output, matrix->rows, add_row, &(Printing){matrix, digits});
}

void matrix_write(const Matrix *matrix, int digits, Output *output)
{
    matrix_write_header(matrix->corner, &matrix->samples, output);
    matrix_write_rows(matrix, digits, output);
}
