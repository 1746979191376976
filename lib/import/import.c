#include "import/readers.h"

#include "base/limits.h"
#include "import/entries.h"
#include "io/table.h"

enum { NUMBERS_IN_1_2 = 2, NUMBERS_IN_1_3 = 4 };

typedef struct {
    size_t rows, samples;
    size_t row_labels;    /* columns between the id and the samples */
    size_t sample_labels; /* rows between the header and the values */
} GctShape;

static GctShape read_gct_shape(Input *input)
{
    Line line = {text_of(""), 1};
    input_line(input, &line);
    bool has_labels = text_is(guess_first_cell(line.text), "#1.3");
    if (!input_line(input, &line))
        line.text = text_of("");

    /* Version 1.2 always has one column of descriptions. */
    size_t numbers[NUMBERS_IN_1_3] = {0, 0, !has_labels, 0};
    size_t wanted = has_labels ? NUMBERS_IN_1_3 : NUMBERS_IN_1_2;
    Buffer cells = {};
    cells_rewrite(line.text, guess_separator((Lines){&line, 1}), &cells);
    Place place = {.file = input_name(input), .line = line.number};
    for (size_t i = 0; i < wanted; i++) {
        Text cell = cells_at(buffer_text(&cells), i);
        int limit = i == 0 ? LIMIT_ROWS : LIMIT_COLUMNS;
        if (!cells_count(cell, &numbers[i]))
            fail_at(place, "'%.*s' is not a size; the second line of this GCT needs %zu numbers",
                    TEXT_SHOWN(cell), wanted);
        if (numbers[i] > (size_t)limit)
            fail_at(place, "the declared size %.*s is past the limit of %d; check the file",
                    TEXT_SHOWN(cell), limit);
    }
    buffer_free(&cells);
    return (GctShape){numbers[0], numbers[1], numbers[2], numbers[3]};
}

static void read_gct_labels(Input *input, const Layout *layout, GctShape shape, Labels *labels)
{
    size_t first = 1 + shape.row_labels;
    if (layout->width != first + shape.samples)
        fail_at(layout_place(layout, layout->header_line, NOT_FOUND),
                "%zu columns, but %zu samples are declared after %zu of annotation; correct the "
                "second line",
                layout->width, shape.samples, first);
    Buffer scratch = {};
    for (size_t i = 0; i < shape.sample_labels; i++) {
        Line row;
        if (!table_next_row(input, layout, &scratch, &row))
            fail("%s: it ends within its sample labels; check that the file is whole",
                 layout->file);
        Text name = cells_at(row.text, 0), cell;
        for (size_t column = 0; text_split(&row.text, '\t', &cell); column++) {
            cell = cells_bare(cell);
            /* "na" and -666 are how GCT's writers mark a missing label. */
            if (column >= first && !text_is(cell, "na") && !text_is(cell, "-666"))
                labels_set(labels, name, column - first, cell,
                           layout_place(layout, row.number, column));
        }
    }
    buffer_free(&scratch);
}

/* Samples need not list the same characteristics in the same order, so each cell names its own:
 * "tissue: liver". */
static void add_characteristic(Labels *labels, Text field, size_t sample, Text cell, Place place)
{
    const char *colon = memchr(cell.start, ':', cell.length);
    bool has_key = colon && colon > cell.start;
    Buffer name = {};
    buffer_add_text(&name, has_key ? text_trim(text_between(cell.start, colon))
                                   : text_of("characteristics"));
    if (text_is(field, "!Sample_characteristics_ch2"))
        buffer_add(&name, "_ch2");
    labels_set(labels, buffer_text(&name), sample,
               has_key ? text_trim(text_between(colon + 1, text_end(cell))) : cell, place);
    buffer_free(&name);
}

/* Returns the number of samples on the line. */
static size_t read_geo_line(Text cells, Labels *labels, Names *accessions, Place place)
{
    Text field = {}, cell;
    text_split(&cells, '\t', &field);
    field = cells_bare(field);
    size_t filled = 0;
    for (size_t sample = 0; text_split(&cells, '\t', &cell); sample++) {
        filled = text_trim(cell).length ? sample + 1 : filled;
        cell = cells_bare(cell);
        if (text_is(field, "!Sample_geo_accession") && cell.length)
            names_add(accessions, cell);
        else if (text_is(field, "!Sample_title"))
            labels_set(labels, text_of("title"), sample, cell, place);
        else if (text_is(field, "!Sample_source_name_ch1"))
            labels_set(labels, text_of("source"), sample, cell, place);
        else if (text_is(field, "!Sample_source_name_ch2"))
            labels_set(labels, text_of("source_ch2"), sample, cell, place);
        else if (text_starts_with(field, "!Sample_characteristics_ch"))
            add_characteristic(labels, field, sample, cell, place);
    }
    return filled;
}

/* GEO puts submitters' text between quotes as it is, with its own quotes and line breaks. */
static void read_geo_labels(Input *input, Labels *labels, Names *accessions)
{
    char separator = guess_separator(input_peek(input));
    Buffer whole = {}, cells = {};
    for (Line line; input_line(input, &line) && line.number <= LIMIT_IDLE_LINES;) {
        Place place = {input_name(input), line.number};
        if (text_is(guess_first_cell(line.text), "!series_matrix_table_begin")) {
            buffer_free(&whole);
            buffer_free(&cells);
            return;
        }
        if (!text_starts_with(guess_first_cell(line.text), "!Sample_"))
            continue;
        whole.length = 0;
        buffer_add_text(&whole, line.text);
        for (Lines next; (next = input_peek(input)).count && whole.length >> 20 < LIMIT_LINE_MIB &&
                         !text_starts_with(guess_first_cell(next.lines->text), "!");
             input_skip(input, 1))
            buffer_printf(&whole, " %.*s", (int)next.lines->text.length, next.lines->text.start);
        if (separator != '\t')
            cells_rewrite(buffer_text(&whole), separator, &cells);
        size_t count = read_geo_line(buffer_text(separator == '\t' ? &whole : &cells), labels,
                                     accessions, place);
        if (accessions->count && count > accessions->count &&
            text_starts_with(guess_first_cell(buffer_text(&whole)), "!Sample_characteristics"))
            fail_at(place, "%zu labels for %zu samples; remove any tab within a label", count,
                    accessions->count);
    }
    fail("%s: no line !series_matrix_table_begin; download the whole series matrix file",
         input_name(input));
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

static void read_geo_rows(Input *input, MatrixReader *reader)
{
    Lines block;
    size_t rows = 0;
    do {
        if (!(block = input_peek(input)).count)
            fail("%s: no line !series_matrix_table_end, so it is cut off; download it again",
                 input_name(input));
        for (rows = 0; rows < block.count && !text_is(guess_first_cell(block.lines[rows].text),
                                                      "!series_matrix_table_end");)
            rows++;
    } while (rows && matrix_append_block(reader, rows).count);
    input_skip(input, 1);
    for (Line line; input_line(input, &line);)
        if (guess_first_cell(line.text).length && *line.text.start != '#')
            fail_at((Place){input_name(input), line.number},
                    "text follows the end of the table; import one series matrix at a time");
}

/* Without what aligners and samtools put after a sample's name. */
static Text strip_suffixes(Text path)
{
    static const char *const SUFFIXES[] = {
        ".bam",   ".sam", ".cram",          ".sorted", "_sorted", ".sort", ".markdup",
        ".dedup", ".out", ".sortedByCoord", "Aligned", ".",       "_",     "/"};
    for (size_t i = 0; i < COUNT_OF(SUFFIXES);) {
        size_t length = strlen(SUFFIXES[i]);
        bool ends = path.length > length && text_ends_with(path, SUFFIXES[i]);
        path.length -= ends ? length : 0;
        i = ends ? 0 : i + 1;
    }
    return path;
}

/* The file's name (0), its folder's (1), or the path without suffixes (2). */
static Text shorten(const char *name, int attempt)
{
    if (!guess_is_alignment_file(name))
        return text_of(name);
    Text path = strip_suffixes(text_of(name));
    const char *slash = memrchr(path.start, '/', path.length);
    if (attempt == 1 && slash && slash > path.start) {
        path = text_between(path.start, slash);
        slash = memrchr(path.start, '/', path.length);
    }
    return slash && attempt < 2 ? text_between(slash + 1, text_end(path)) : path;
}

/* Paths of alignment files lose as much as leaves them distinct. */
static void shorten_names(Layout *layout, const ColumnRole *roles)
{
    for (int attempt = 0; attempt <= 2; attempt++) {
        Names names = {};
        size_t count = 0;
        for (size_t i = 0; i < layout->width; i++)
            if (roles[i] == ROLE_VALUE && ++count)
                names_add(&names, shorten(layout->names[i], attempt));
        bool distinct = names.count == count;
        for (size_t i = 0, next = 0; distinct && i < layout->width; i++)
            if (roles[i] == ROLE_VALUE) {
                free(layout->names[i]);
                layout->names[i] = text_copy(names.texts[next++]);
            }
        names_free(&names);
        if (distinct)
            return;
    }
}

/* In a table with samples in rows, the annotation is their labels. */
static void read_row_labels(MatrixReader *reader, const ColumnRole *roles, Labels *labels)
{
    const Layout *layout = matrix_layout(reader);
    Buffer scratch = {};
    size_t sample = 0, id = 0;
    while (roles[id] != ROLE_ID)
        id++;
    for (Lines block; (block = matrix_append_block(reader, SIZE_MAX)).count;)
        for (const Line *line = block.lines; line < block.lines + block.count; line++) {
            Text row, cell;
            if (layout_clean_row(layout, line->text, &scratch, &row) != ROW_DATA ||
                guess_is_total(layout, cells_at(row, id)))
                continue;
            for (size_t i = 0; text_split(&row, '\t', &cell); i++)
                if (roles[i] == ROLE_ANNOTATION)
                    labels_set(labels, text_of(layout->names[i]), sample, cells_bare(cell),
                               layout_place(layout, line->number, i));
            sample++;
        }
    buffer_free(&scratch);
}

static void transpose_texts(const Matrix *matrix, Matrix *turned)
{
    const char **next = NEW(const char *, matrix->rows);
    for (size_t i = 0; i < matrix->rows; i++)
        next[i] = matrix->texts[i].start;
    turned->texts = NEW(Text, turned->rows);
    Buffer text = {};
    for (size_t row = 0; row < turned->rows; row++, text.length = 0) {
        for (size_t i = 0; i < matrix->rows; i++) {
            const char *stop = strchrnul(next[i] + 1, '\t');
            buffer_add_text(&text, text_between(next[i], stop));
            next[i] = stop;
        }
        turned->texts[row] = (Text){text_keep(buffer_text(&text), &turned->arena), text.length};
    }
    buffer_free(&text);
    free(next);
}

static void transpose(Matrix *matrix)
{
    Matrix turned = {
        matrix->file,    matrix->corner, matrix->ids, matrix->samples, NEW(Text, matrix->columns),
        matrix->columns, matrix->rows};
    memcpy(turned.row_ids, turned.ids.texts, turned.rows * sizeof(Text));
    if (matrix_is_sparse(matrix)) {
        entries_start(&turned);
        for (size_t row = 0; row < matrix->rows; row++) {
            SparseRun held = sparse_row(matrix->sparse, row);
            for (size_t at = 0; at < held.count; at++)
                entries_add(&turned, held.indexes[at], row, held.values[at]);
        }
        entries_finish(&turned);
    } else if (!matrix->texts) {
        turned.values = NEW(double, (turned.rows * turned.columns));
        for (size_t at = 0; at < turned.rows * turned.columns; at++)
            turned.values[at] = matrix_row(matrix, at % turned.columns)[at / turned.columns];
    } else {
        transpose_texts(matrix, &turned);
    }
    matrix->corner = nullptr;
    matrix->ids = matrix->samples = (Names){};
    matrix_free(matrix);
    *matrix = turned;
}

Assay import_table(Input *input, RoleRules rules, unsigned flags)
{
    Assay assay = {};
    Matrix *matrix = &assay.matrix;
    Dialect dialect = guess_dialect(input);
    buffer_add(&assay.source, guess_dialect_name(dialect));
    Names accessions = {};
    GctShape shape = dialect == DIALECT_GCT ? read_gct_shape(input) : (GctShape){};
    if (dialect == DIALECT_GEO)
        read_geo_labels(input, &assay.labels, &accessions);
    Layout layout = guess_layout_of_any(input);
    check_accessions(&layout, &accessions);
    names_free(&accessions);
    if (dialect == DIALECT_GCT)
        read_gct_labels(input, &layout, shape, &assay.labels);

    rules.is_declared = dialect == DIALECT_GCT || dialect == DIALECT_GEO;
    rules.declared = shape.row_labels;
    ColumnRole *roles = guess_roles(&layout, input_peek(input), rules);
    shorten_names(&layout, roles);
    /* GCT and GEO number their labels by the file's columns, some of which --drop may remove. */
    bool *kept = NEW(bool, layout.width);
    for (size_t i = 1 + shape.row_labels; !rules.transposed && i < layout.width; i++)
        kept[i - 1 - shape.row_labels] = roles[i] == ROLE_VALUE;
    labels_keep(&assay.labels, kept, layout.width);
    free(kept);
    if (rules.transposed)
        labels_free(&assay.labels);

    MatrixReader *reader = matrix_open_table(
        input, layout, roles, flags | (rules.transposed ? 0 : MATRIX_MAY_REPEAT), matrix);
    if (dialect == DIALECT_GEO)
        read_geo_rows(input, reader);
    else if (rules.transposed)
        read_row_labels(reader, roles, &assay.labels);
    while (matrix_append_block(reader, SIZE_MAX).count)
        continue;
    matrix_close(reader);
    if (dialect == DIALECT_GCT && matrix->rows != shape.rows)
        fail("%s: %zu row%s, but %zu are declared; check that the file is whole, or correct its "
             "second line",
             matrix->file, matrix->rows, plural(matrix->rows), shape.rows);
    free(matrix->corner);
    matrix->corner = text_copy(text_of("gene"));
    if (rules.transposed)
        transpose(matrix);
    return assay;
}
