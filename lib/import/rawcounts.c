#include "import/rawcounts.h"

enum { MANY_SAMPLES = 1000 };

/* No log2 of an expression value is this large, and no sequencer gives the second. */
static const double LARGEST_LOG = 30, LARGEST_COUNT = 1e15;

/* Returns the place of the first value that is no count, or NOT_FOUND. Fails if they are logs. */
static size_t find_non_count(const double *values, size_t count, const char *file)
{
    size_t fractions = 0, positive = 0;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (value < 0 || value > LARGEST_COUNT)
            return i;
        largest = value > largest ? value : largest;
        positive += value > 0;
        fractions += value != (double)(int64_t)value;
    }
    if (largest < LARGEST_LOG && 2 * fractions > positive)
        fail("%s: these are fractions no larger than %g, so they look like logs; give raw counts "
             "(in h5ad, often a --layer or --raw), or skip mat-norm",
             file, largest);
    return NOT_FOUND;
}

static _Noreturn void fail_non_count(const char *file, Text gene, const char *sample, double value)
{
    fail("%s: gene '%.*s' has %g in sample '%.60s', which is no count; give raw counts, or skip "
         "mat-norm if these are normalised",
         file, TEXT_SHOWN(gene), value, sample);
}

void rawcounts_require(const Matrix *matrix)
{
    if (matrix->columns > MANY_SAMPLES && matrix->columns > 10 * matrix->rows)
        message_warning("%s: %zu rows but %zu columns; if the samples are in rows, turn it with "
                        "mat-import --transpose",
                        matrix->file, matrix->rows, matrix->columns);
    size_t bad = find_non_count(matrix->values, matrix->rows * matrix->columns, matrix->file);
    if (bad != NOT_FOUND)
        fail_non_count(matrix->file, matrix->row_ids[bad / matrix->columns],
                       names_at(&matrix->samples, bad % matrix->columns), matrix->values[bad]);
}

void rawcounts_require_sparse(const Sparse *sparse)
{
    if (sparse->batches)
        fail("%s: this matrix is centred, so it holds no counts; run mat-norm before mat-center",
             sparse->file);
    size_t bad = find_non_count(sparse->values, sparse->starts[sparse->rows], sparse->file);
    for (size_t row = 0; bad != NOT_FOUND && row < sparse->rows; row++)
        if (bad < sparse->starts[row + 1])
            fail_non_count(sparse->file, sparse->row_ids[row],
                           names_at(&sparse->samples, sparse->indexes[bad]), sparse->values[bad]);
}

bool *rawcounts_find_genes(const Names *ids)
{
    static const char *const TALLIES[] = {"__no_feature",  "__ambiguous", "__too_low_aQual",
                                          "__not_aligned", "N_unmapped",  "N_multimapping",
                                          "N_noFeature",   "N_ambiguous", "__alignment_not_unique"};
    bool *keep = memset(NEW(bool, ids->count), true, ids->count);
    for (size_t i = 0; i < COUNT_OF(TALLIES); i++) {
        size_t row = names_find(ids, text_of(TALLIES[i]));
        if (row != NOT_FOUND)
            keep[row] = false;
    }
    return keep;
}
