#include "base/options.h"
#include "io/matrix.h"
#include "io/samples.h"
#include "stats/center.h"

enum { BY_ROWS, BY_COLUMNS, BY_BOTH };
enum { SCALE_NONE, SCALE_ROWS, SCALE_COLUMNS };

typedef struct {
    Centering how;
    const char *samples, *within;
} CenterSettings;

static Invocation read_options(CenterSettings *settings, int argc, char **argv)
{
    *settings = (CenterSettings){};
    int by = BY_ROWS, scale = SCALE_NONE;
    const Option options[] = {
        {"by", "rows|columns|both", "what to centre on its mean", .choice = &by},
        {"scale", "none|rows|columns", "what to scale to unit standard deviation afterwards",
         .choice = &scale},
        {"samples", "FILE", "a sample sheet, for --within", .input = &settings->samples,
         .needs = "within"},
        {"within", "COLUMN", "centre each row within each batch that this column names",
         .text = &settings->within, .needs = "samples"},
        {0},
    };
    const Command command = {
        .name = "mat-center",
        .purpose = "Centre a matrix by rows, by columns or by both, and optionally scale it.",
        .example = "mat-center --by both expr.tsv > centered.tsv\n"
                   "mat-center --samples samples.tsv --within batch expr.tsv > centered.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (settings->within && by == BY_COLUMNS)
        fail_usage("--within centres rows; use it with --by rows or --by both");
    settings->how = (Centering){by != BY_COLUMNS && !settings->within, by != BY_ROWS,
                                scale == SCALE_ROWS, scale == SCALE_COLUMNS};
    return invocation;
}

/* Without --within, there are none. */
static Groups read_batches(const CenterSettings *settings, const Names *samples, const char *file)
{
    if (!settings->within)
        return (Groups){};
    SampleSheet sheet = samples_read(settings->samples, samples, file);
    Groups batches = samples_groups(&sheet, samples_column(&sheet, settings->within, "--within"));
    const char *sheet_file = sheet.table.layout.file;
    size_t alone = 0;
    for (size_t j = 0; j < samples->count; j++) {
        if (batches.of[j] == NOT_FOUND)
            fail("%s: sample '%.60s' has no '%.60s'; give every sample a batch, or remove it from "
                 "the matrix",
                 sheet_file, names_at(samples, j), settings->within);
        alone += batches.sizes[batches.of[j]] == 1;
    }
    if (alone == samples->count)
        fail("%s: every sample has its own '%.60s', so only zeros would be left; name a column of "
             "batches with --within",
             sheet_file, settings->within);
    if (alone)
        message_warning(
            "%s: %zu sample%s alone in a batch, and so all zeros; check the spelling of "
            "'%.60s'",
            sheet_file, alone, alone == 1 ? " is" : "s are", settings->within);
    samples_free(&sheet);
    return batches;
}

static void summarise(size_t rows, size_t columns, const Groups *batches, const char *ending)
{
    Buffer within = {};
    if (batches->of)
        buffer_printf(&within, ", centred within %zu batch%s", batches->names.count,
                      batches->names.count == 1 ? "" : "es");
    message_summary("%zu row%s x %zu samples in and out%s; %s", rows, plural(rows), columns,
                    buffer_string(&within), ending);
    buffer_free(&within);
}

static void center_dense(MatrixReader *reader, Matrix *matrix, const Groups *batches, Centering how,
                         int digits, Output *output)
{
    bool streaming = !how.center_columns && !how.scale_columns;
    if (streaming)
        output_hold_back(output);
    while (!streaming && matrix_append_block(reader, SIZE_MAX).count)
        continue;
    matrix_write_header(matrix, output);
    size_t rows = 0, constant = 0;
    do {
        if (batches->of)
            center_within(matrix->values, matrix->rows, matrix->columns, batches->of,
                          batches->names.count);
        constant += center_matrix(matrix->values, matrix->rows, matrix->columns, how);
        matrix_write_rows(matrix, digits, output);
        rows += matrix->rows;
    } while (matrix_next_block(reader).count);
    matrix_close(reader);
    output_finish(output);

    Buffer ending = {};
    buffer_printf(&ending, "%zu constant row%s written as zeros", constant, plural(constant));
    summarise(rows, matrix->columns, batches, buffer_string(&ending));
    buffer_free(&ending);
}

/* Rows that are centred within batches are centred as a whole too, so no batches change nothing. */
static void mark_batches(Matrix *sparse, const Groups *batches)
{
    if (sparse->batches && !batches->of)
        return;
    if (sparse->batch_names.count > 1)
        fail("%s: this is centred within batches already, and the sparse form holds one centring; "
             "centre once, by a column that combines both",
             sparse->file);
    names_free(&sparse->batch_names);
    RESIZE(sparse->batches, sparse->columns);
    for (size_t j = 0; j < sparse->columns; j++)
        sparse->batches[j] = (uint32_t)names_add(&sparse->batch_names,
                                                 batches->of ? batches->names.texts[batches->of[j]]
                                                             : text_of("all"));
}

static void center_sparse(MatrixReader *reader, Matrix *matrix, const Groups *batches,
                          Centering how, Output *output)
{
    if (how.center_columns || how.scale_columns || how.scale_rows)
        fail("%s: the sparse form can record only a centring of rows; leave out --by and --scale, "
             "or use mat-import --to dense first",
             matrix->file);
    mark_batches(matrix, batches);
    output_hold_back(output);
    matrix_write_header(matrix, output);
    Buffer text = {};
    size_t rows = 0;
    for (Lines block; (block = matrix_next_block(reader)).count; rows += block.count) {
        for (size_t i = 0; i < block.count; i++) {
            buffer_add_text(&text, block.lines[i].text);
            buffer_add_char(&text, '\n');
        }
        output_write(output, &text);
    }
    matrix_close(reader);
    output_finish(output);
    summarise(rows, matrix->columns, batches, "sparse, so the centring is implicit");
    buffer_free(&text);
}

int main(int argc, char **argv)
{
    CenterSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output);
    Matrix matrix;
    MatrixReader *reader =
        matrix_open(input_open(invocation.input), MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE, &matrix);
    matrix_require_samples(&matrix, 2, "centring");
    Groups batches = read_batches(&settings, &matrix.samples, matrix.file);
    if (matrix_is_sparse(&matrix))
        center_sparse(reader, &matrix, &batches, settings.how, output);
    else
        center_dense(reader, &matrix, &batches, settings.how, invocation.digits, output);
    samples_free_groups(&batches);
    matrix_free(&matrix);
    return EXIT_SUCCESS;
}
