#include "base/options.h"
#include "format/matrix.h"
#include "numeric/center.h"

enum { BY_ROWS, BY_COLUMNS, BY_BOTH };
enum { SCALE_NONE, SCALE_ROWS, SCALE_COLUMNS };

static Invocation read_options(Centering *how, int argc, char **argv)
{
    int by = BY_ROWS, scale = SCALE_NONE;
    const Option options[] = {
        {"by", "rows|columns|both", "what to centre on its mean", .choice = &by},
        {"scale", "none|rows|columns", "what to scale to unit standard deviation afterwards",
         .choice = &scale},
        {0},
    };
    const Command command = {
        .name = "mat-center",
        .purpose = "Centre a matrix by rows, by columns or by both, and optionally scale it.",
        .example = "mat-center --by both expr.tsv > centered.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    *how =
        (Centering){by != BY_COLUMNS, by != BY_ROWS, scale == SCALE_ROWS, scale == SCALE_COLUMNS};
    return invocation;
}

int main(int argc, char **argv)
{
    Centering how;
    Invocation invocation = read_options(&how, argc, argv);
    Output *output = output_open(invocation.output);
    Matrix matrix;
    MatrixReader *reader = matrix_open(input_open(invocation.input), MATRIX_MAY_MISS, &matrix);
    matrix_require_samples(&matrix, 2, "centring");

    bool streaming = !how.center_columns && !how.scale_columns;
    if (streaming)
        output_hold_back(output);
    else
        matrix_read_rest(reader);
    matrix_write_header(matrix.corner, &matrix.samples, output);
    size_t rows = 0, constant = 0;
    do {
        constant += center_matrix(matrix.values, matrix.rows, matrix.columns, how);
        matrix_write_rows(&matrix, invocation.digits, output);
        rows += matrix.rows;
    } while (matrix_read_block(reader));

    output_finish(output);
    message_summary("%zu row%s x %zu samples in and out; %zu constant row%s written as zeros", rows,
                    plural(rows), matrix.columns, constant, plural(constant));
    matrix_close(reader);
    matrix_free(&matrix);
    return EXIT_SUCCESS;
}
