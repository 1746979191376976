#include "import/import.h"

#include "base/limits.h"
#include "base/number.h"
#include "import/gct.h"
#include "import/geo.h"
#include "import/roles.h"
#include "io/entries.h"
#include "io/matrix.h"
#include "io/table.h"

#include <math.h>

enum { NAMES_SHOWN = 8 };

typedef struct {
    RowKind kind;
    size_t bad_column; /* NOT_FOUND when the values are good */
    Text row;
} ParsedLine;

typedef struct {
    _Alignas(64) Buffer cells;
    Buffer row;
    Arena kept;
} Scratch;

typedef struct {
    Imported imported;
    Layout layout;
    Role *roles;
    size_t id_column, capacity;
    bool transposed;
    Lines block;
    ParsedLine *parsed;
    Scratch *scratch; /* by thread */
} Reader;

/* Adds each value after a tab. Returns the column of a cell that is no number, or NOT_FOUND. */
static size_t copy_values(const Role *roles, Text row, Buffer *out)
{
    const char *end = text_end(row);
    double value = 0;
    for (size_t column = 0; row.start; column++) {
        const char *stop = roles[column] == ROLE_VALUE ? number_scan(row.start, end, &value) : NULL;
        Text cell = {0};
        if (stop && stop < end && *stop == '\t') {
            cell = text_between(row.start, stop);
            row = text_between(stop + 1, end);
        } else {
            text_split(&row, '\t', &cell);
            if (roles[column] != ROLE_VALUE)
                continue;
            if (!number_parse_cell(cell = cells_bare(cell), &value))
                return column;
            cell = isnan(value) ? text_of("NA") : cell;
        }
        buffer_add_char(out, '\t');
        buffer_add_text(out, cell);
    }
    return NOT_FOUND;
}

static void parse_line(void *context, size_t i)
{
    Reader *reader = context;
    Scratch *scratch = &reader->scratch[threads_index()];
    ParsedLine *parsed = &reader->parsed[i];
    Text row = {0};
    parsed->kind =
        layout_clean_row(&reader->layout, reader->block.lines[i].text, &scratch->cells, &row);
    if (parsed->kind != ROW_DATA)
        return;
    scratch->row.length = 0;
    buffer_add_text(&scratch->row, cells_at(row, reader->id_column));
    parsed->bad_column = copy_values(reader->roles, row, &scratch->row);
    parsed->row =
        (Text){text_keep(buffer_text(&scratch->row), &scratch->kept), scratch->row.length};
}

static Text clean_again(Reader *reader, Line line)
{
    Text row = {0};
    layout_clean_row(&reader->layout, line.text, &reader->scratch->cells, &row);
    return row;
}

static void add_sample(Reader *reader, Text id, Line line)
{
    Imported *imported = &reader->imported;
    Place place = layout_place(&reader->layout, line.number, reader->id_column);
    table_add_id(&imported->ids, id, place);
    Text rest = clean_again(reader, line), cell;
    for (size_t i = 0; imported->left_out.length && text_split(&rest, '\t', &cell); i++)
        if (reader->roles[i] == ROLE_ANNOTATION)
            labels_set(&imported->labels, text_of(reader->layout.names[i]), imported->count,
                       cells_bare(cell), place);
}

static void add_row(Reader *reader, const ParsedLine *parsed, Line line)
{
    Imported *imported = &reader->imported;
    const Layout *layout = &reader->layout;
    if (parsed->kind == ROW_BAD)
        layout_fail_row(layout, line);
    if (parsed->kind == ROW_BLANK)
        return;
    if (parsed->bad_column != NOT_FOUND) {
        Text cell = cells_at(clean_again(reader, line), parsed->bad_column);
        fail_at(layout_place(layout, line.number, parsed->bad_column),
                "'%.*s' is not a number; correct it, write NA, or --drop the column",
                TEXT_SHOWN(cell));
    }
    Text id = cells_at(parsed->row, 0);
    if (reader->transposed)
        add_sample(reader, id, line);
    else if (names_find(&imported->ids, id) == NOT_FOUND)
        table_add_id(&imported->ids, id, layout_place(layout, line.number, reader->id_column));
    RESERVE(imported->rows, reader->capacity, imported->count + 1);
    imported->rows[imported->count++] = parsed->row;
}

static void read_rows(Reader *reader, Input *input)
{
    Imported *imported = &reader->imported;
    size_t capacity = 0, threads = threads_count();
    bool is_geo = imported->dialect == DIALECT_GEO, ended = false;
    reader->scratch = memory_new_aligned(threads, sizeof(Scratch));
    while ((reader->block = input_block(input)).count) {
        RESERVE(reader->parsed, capacity, reader->block.count);
        input_work(input, reader->block.count, parse_line, reader);
        for (size_t i = 0; i < reader->block.count; i++) {
            Line line = reader->block.lines[i];
            if (ended && reader->parsed[i].kind != ROW_BLANK)
                fail_at(layout_place(&reader->layout, line.number, NOT_FOUND),
                        "text follows the end of the table; import one series matrix at a time");
            if (is_geo && geo_ends_table(line.text))
                ended = true;
            else
                add_row(reader, &reader->parsed[i], line);
        }
    }
    if (is_geo && !ended)
        fail("%s: no line !series_matrix_table_end, so it is cut off; download it again",
             imported->file);
    imported->arenas = NEW(Arena, threads);
    for (size_t i = 0; i < threads; i++) {
        imported->arenas[i] = reader->scratch[i].kept;
        buffer_free(&reader->scratch[i].cells);
        buffer_free(&reader->scratch[i].row);
    }
    free(reader->scratch);
    free(reader->parsed);
}

static void check_accessions(const Layout *layout, const Names *accessions)
{
    for (size_t i = 0; i < accessions->count; i++)
        if (i + 1 >= layout->width || !text_is(accessions->texts[i], layout->names[i + 1]))
            fail_at(layout_place(layout, layout->header_line, NOT_FOUND),
                    "sample %.60s is not where !Sample_geo_accession has it; use the file as GEO "
                    "gives it",
                    names_at(accessions, i));
}

static void choose_columns(Reader *reader, Lines rows, size_t declared, ImportRules rules)
{
    const Layout *layout = &reader->layout;
    Imported *imported = &reader->imported;
    reader->roles = roles_assign(layout, rows, declared, rules);
    roles_name_values(layout, reader->roles, &imported->columns);
    if (imported->columns.count == 0)
        fail_at(layout_place(layout, layout->header_line, NOT_FOUND),
                "no column holds numbers; give a table with ids and then values");
    for (size_t i = 0, shown = 0; i < layout->width; i++) {
        if (reader->roles[i] == ROLE_ID)
            reader->id_column = i;
        else if (reader->roles[i] != ROLE_VALUE && shown++ <= NAMES_SHOWN)
            buffer_printf(&imported->left_out, "%s%.60s", shown > 1 ? ", " : "",
                          shown > NAMES_SHOWN ? "..." : layout->names[i]);
    }
}

/* GCT and GEO number their labels by the columns of the file, some of which --drop may remove. */
static void drop_labels(Reader *reader, size_t first)
{
    Labels *labels = &reader->imported.labels;
    for (size_t c = 0; c < labels->names.count; c++) {
        LabelColumn *column = &labels->columns[c];
        size_t kept = 0;
        for (size_t i = 0; i < column->count && first + i < reader->layout.width; i++)
            if (reader->roles[first + i] == ROLE_VALUE)
                column->values[kept++] = column->values[i];
        column->count = kept;
    }
}

Imported import_read(Input *input, ImportRules rules)
{
    Reader reader = {.imported = {input_name(input), dialect_of(input_peek(input))},
                     .transposed = rules.transposed};
    Imported *imported = &reader.imported;
    bool is_gct = imported->dialect == DIALECT_GCT, is_geo = imported->dialect == DIALECT_GEO;
    Names accessions = {0};
    GctShape shape = is_gct ? gct_read_shape(input) : (GctShape){0};
    if (is_geo)
        geo_read_labels(input, &imported->labels, &accessions);
    reader.layout = layout_read_any(input);
    check_accessions(&reader.layout, &accessions);
    if (is_gct)
        gct_read_labels(input, &reader.layout, shape, &imported->labels);
    choose_columns(&reader, input_peek(input), is_gct || is_geo ? shape.row_labels : NOT_FOUND,
                   rules);
    drop_labels(&reader, 1 + shape.row_labels);
    if (rules.transposed)
        labels_free(&imported->labels);

    read_rows(&reader, input);
    if (is_gct && imported->count != shape.rows)
        fail("%s: %zu row%s, but %zu are declared; check that the file is whole, or correct its "
             "second line",
             imported->file, imported->count, plural(imported->count), shape.rows);
    names_free(&accessions);
    free(reader.roles);
    layout_free(&reader.layout);
    input_close(input);
    return *imported;
}

void import_free(Imported *imported)
{
    for (size_t i = 0; i < threads_count(); i++)
        arena_free(&imported->arenas[i]);
    free(imported->arenas);
    free(imported->rows);
    names_free(&imported->columns);
    names_free(&imported->ids);
    labels_free(&imported->labels);
    buffer_free(&imported->left_out);
    *imported = (Imported){0};
}

static void add_whole_row(Buffer *out, size_t row, const void *context)
{
    buffer_add_text(out, ((const Text *)context)[row]);
    buffer_add_char(out, '\n');
}

void import_write(const Imported *imported, Output *output)
{
    matrix_write_header("gene", &imported->columns, output);
    output_rows(output, imported->count, add_whole_row, imported->rows);
}

void import_write_transposed(const Imported *imported, Output *output)
{
    enum { WRITE_BYTES = 1 << 16 };
    matrix_write_header("gene", &imported->ids, output);
    const char **next = NEW(const char *, imported->count);
    for (size_t i = 0; i < imported->count; i++)
        next[i] = strchr(imported->rows[i].start, '\t');
    Buffer out = {0};
    for (size_t column = 0; column < imported->columns.count; column++) {
        buffer_add_text(&out, imported->columns.texts[column]);
        for (size_t i = 0; i < imported->count; i++) {
            const char *stop = strchrnul(next[i] + 1, '\t');
            buffer_add_text(&out, text_between(next[i], stop));
            next[i] = stop;
        }
        buffer_add_char(&out, '\n');
        if (out.length >= WRITE_BYTES || column + 1 == imported->columns.count)
            output_write(output, &out);
    }
    buffer_free(&out);
    free(next);
}

Sparse import_sparse(const Imported *imported, bool transposed)
{
    const Names *samples = transposed ? &imported->ids : &imported->columns;
    Sparse sparse = {imported->file, text_copy(text_of("gene")),
                     .rows = transposed ? imported->columns.count : imported->count,
                     .columns = samples->count};
    for (size_t j = 0; j < samples->count; j++)
        names_add(&sparse.samples, samples->texts[j]);
    sparse.row_ids = NEW(Text, sparse.rows);
    for (size_t i = 0; i < sparse.rows; i++) {
        size_t id = names_add(&sparse.ids, transposed ? imported->columns.texts[i]
                                                      : cells_at(imported->rows[i], 0));
        sparse.row_ids[i] = sparse.ids.texts[id];
    }
    Entries entries = entries_start(&sparse);
    for (size_t i = 0; i < imported->count; i++) {
        const char *c = strchr(imported->rows[i].start, '\t'), *end = text_end(imported->rows[i]);
        for (size_t j = 0; j < imported->columns.count; j++) {
            double value = 0;
            if (!(c = number_scan(c + 1, end, &value)) || isinf(value))
                fail("%s: row '%.*s' is missing or infinite in column '%.60s', which the sparse "
                     "form cannot hold; keep the table dense, or fill it with mat-impute",
                     imported->file, TEXT_SHOWN(cells_at(imported->rows[i], 0)),
                     names_at(&imported->columns, j));
            entries_add(&entries, transposed ? j : i, transposed ? i : j, value);
        }
    }
    entries_finish(&entries);
    return sparse;
}
