#include "base/hash.h"
#include "base/number.h"
#include "base/options.h"
#include "io/matrix.h"
#include "stats/center.h"
#include "stats/impute.h"

#include <float.h>
#include <math.h>

enum { HIGHEST_RANK = 500, USUAL_DIGITS = 8 };

static Invocation read_options(size_t *rank, int *cause, int argc, char **argv)
{
    const char *wanted = "auto";
    const Option options[] = {
        {"rank", "K", "components to fit, or auto to choose by held-out cells", .text = &wanted},
        {"gaps", "auto|random|low",
         "whether cells are missing at random, or more often where values are low; auto learns it",
         .choice = cause},
        {0},
    };
    const Command command = {
        .name = "mat-impute",
        .purpose = "Fill a matrix's missing cells from a low-rank model, lower where gaps go with "
                   "low values, and leave the observed "
                   "cells as they are.",
        .example = "mat-impute expr.tsv > complete.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_SEED | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    double number = 0;
    if (strcmp(wanted, "auto") == 0)
        *rank = IMPUTE_AUTO;
    else if (number_parse(text_of(wanted), &number) && number == floor(number) && number >= 1 &&
             number <= HIGHEST_RANK)
        *rank = (size_t)number;
    else
        fail_usage("--rank cannot be '%.60s'; give auto or a whole number from 1 to %d", wanted,
                   HIGHEST_RANK);
    return invocation;
}

/* Returns the number dropped. */
static size_t drop_empty_rows(Matrix *matrix)
{
    size_t before = matrix->rows;
    bool *keep = NEW(bool, before);
    for (size_t i = 0; i < before; i++)
        for (size_t j = 0; !keep[i] && j < matrix->columns; j++)
            keep[i] = !isnan(matrix_row(matrix, i)[j]);
    matrix_keep(matrix, keep, nullptr);
    free(keep);
    if (before && matrix->rows == 0)
        fail("%s: it has no observed value to estimate from; check the matrix", matrix->file);
    return before - matrix->rows;
}

/* The number of missing cells before each row, and in all. Fails on an empty sample. */
static size_t *count_missing(const Matrix *matrix)
{
    enum { CELLS_WORTH_THREADS = 100000 };
    size_t *before = NEW(size_t, matrix->rows + 1);
#pragma omp parallel for if (matrix->rows * matrix->columns > CELLS_WORTH_THREADS)
    for (size_t i = 0; i < matrix->rows; i++)
        before[i + 1] =
            matrix->columns - center_extent(matrix_row(matrix, i), matrix->columns).count;
    for (size_t i = 0; i < matrix->rows; i++)
        before[i + 1] += before[i];
    for (size_t j = 0; matrix->rows > 0 && j < matrix->columns; j++)
        for (size_t i = 0; isnan(matrix_row(matrix, i)[j]);)
            if (++i == matrix->rows)
                fail("%s: sample '%.60s' has no observed value to estimate from; remove its column",
                     matrix->file, names_at(&matrix->samples, j));
    return before;
}

static uint64_t *hash_names(const Text *names, size_t count)
{
    uint64_t *keys = NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = hash_text(names[i]);
    return keys;
}

static Imputed impute(const Matrix *matrix, size_t rank, GapCause cause, uint64_t seed)
{
    matrix_require_samples(matrix, 3, "imputation");
    uint64_t *row_keys = hash_names(matrix->row_ids, matrix->rows);
    uint64_t *column_keys = hash_names(matrix->samples.texts, matrix->columns);
    Imputed imputed = impute_matrix(&(ImputeJob){matrix->values, matrix->rows, matrix->columns,
                                                 rank, row_keys, column_keys, seed, cause});
    if (rank != IMPUTE_AUTO && imputed.rank < rank)
        message_warning("this matrix has room for rank %zu at most, which was used in place of %zu",
                        imputed.rank, rank);
    if (!imputed.settled)
        message_warning("the fit was still moving when it stopped; use a lower --rank, or remove "
                        "the rows and samples that are mostly missing");
    free(row_keys);
    free(column_keys);
    return imputed;
}

/* Adds a cell that reads back as `value`, and returns the digits to try first for the next. */
static int add_exact_cell(Buffer *out, double value, int digits)
{
    buffer_add_char(out, '\t');
    char *start = buffer_reserve(out, NUMBER_BYTES);
    for (;; digits = digits < DBL_DIG ? DBL_DIG : digits + 1) {
        char *end = number_format(start, value, digits);
        double again = 0;
        if (digits == NUMBER_MAX_DIGITS || (number_scan(start, end, &again) && again == value)) {
            out->length += (size_t)(end - start);
            return digits < DBL_DIG ? digits : DBL_DIG;
        }
    }
}

typedef struct {
    const Matrix *matrix;
    const size_t *missing_before;
    const double *fills;
    int digits;
} Completed;

static void add_row(Buffer *out, size_t i, const void *context)
{
    const Completed *completed = context;
    const Matrix *matrix = completed->matrix;
    const double *row = matrix_row(matrix, i);
    size_t gap = completed->missing_before[i];
    /* Rounding the fills of a constant row would make it vary. */
    bool constant = !center_varies(center_extent(row, matrix->columns));
    int exact_digits = USUAL_DIGITS;
    buffer_add_text(out, matrix->row_ids[i]);
    for (size_t j = 0; j < matrix->columns; j++) {
        double value = isnan(row[j]) ? completed->fills[gap++] : row[j];
        if (isnan(row[j]) && !constant)
            buffer_cell_number(out, value, completed->digits);
        else
            exact_digits = add_exact_cell(out, value, exact_digits);
    }
    buffer_add_char(out, '\n');
}

static void summarise(const Matrix *matrix, size_t dropped, size_t missing, Imputed imputed)
{
    Buffer work = {};
    if (missing == 0)
        buffer_add(&work, "no missing cells");
    else
        buffer_printf(
            &work, "%zu missing cell%s (%.3g%%) filled at rank %zu", missing, plural(missing),
            100 * (double)missing / (double)(matrix->rows * matrix->columns), imputed.rank);
    if (!isnan(imputed.holdout_error))
        buffer_printf(&work, ", with an error of %.3g on held-out cells", imputed.holdout_error);
    if (imputed.is_low)
        buffer_printf(&work,
                      "; gaps go with low values, so they are filled low, %zu of them as absent "
                      "from like samples",
                      imputed.absent);
    if (dropped)
        buffer_printf(&work, "; dropped %zu row%s without a value", dropped, plural(dropped));
    message_summary("%zu row%s x %zu sample%s %s; %s", matrix->rows, plural(matrix->rows),
                    matrix->columns, plural(matrix->columns), dropped ? "out" : "in and out",
                    buffer_string(&work));
    buffer_free(&work);
}

int main(int argc, char **argv)
{
    size_t rank = 0;
    int cause = GAPS_AUTO;
    Invocation invocation = read_options(&rank, &cause, argc, argv);
    Output *output = output_open(invocation.output);
    Input *input = input_open(invocation.input);
    if (guess_dialect(input) == DIALECT_SPARSE)
        fail("%s: a sparse matrix has no missing values, since its zeros are measurements; skip "
             "mat-impute",
             input_name(input));
    Matrix matrix = matrix_read_from(input, MATRIX_MAY_MISS);
    size_t dropped = drop_empty_rows(&matrix);
    size_t *missing_before = count_missing(&matrix), missing = missing_before[matrix.rows];

    Imputed imputed = missing ? impute(&matrix, rank, (GapCause)cause, invocation.seed)
                              : (Imputed){.holdout_error = NAN};

    matrix_write_header(&matrix, output);
    output_rows(output, matrix.rows, add_row,
                &(Completed){&matrix, missing_before, imputed.fills, invocation.digits});
    output_finish(output);
    summarise(&matrix, dropped, missing, imputed);
    free(imputed.fills);
    free(missing_before);
    matrix_free(&matrix);
    return EXIT_SUCCESS;
}
