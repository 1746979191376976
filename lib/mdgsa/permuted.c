#include "mdgsa/permuted.h"

#include "io/match.h"
#include "io/matrix.h"

#include <math.h>

/* With fewer shuffles as extreme as this, p comes from a tail fitted to the top twentieth. */
enum { ENOUGH_TO_COUNT = 10, TAIL_SHARE = 20, SHORTEST_TAIL = 25, LONGEST_TAIL = 100 };

/* That tail falls exponentially in this power of the statistic. Against up to 10,000 shuffles of
 * real matrices, 1.5 gave p < 1e-4 at most 0.6 times as often as it may, and 2 up to 1.3 times. */
constexpr double TAIL_POWER = 1.5;

/* The statistics may have been printed to fewer digits on their way into the gene table. */
constexpr double SAME_STATISTIC = 1e-3;

/* A shuffle may repeat the observed labels, and must then count although its fit is rough. */
constexpr double TIE = 1e-2;

/* One measurement under every shuffle. Column 0 of the matrix is the observed one. */
typedef struct {
    Matrix matrix;
    size_t *rows; /* by gene */
} Shuffled;

static Shuffled read_shuffled(const Measurements *measurements, size_t variable, const char *path,
                              bool ignore_case)
{
    const Table *table = &measurements->table;
    size_t column = measurements->columns[variable];
    Shuffled shuffled = {matrix_read(path, MATRIX_MAY_MISS),
                         NEW(size_t, measurements->genes.count)};
    const Matrix *matrix = &shuffled.matrix;
    if (matrix->columns < 2 || strcasecmp(names_at(&matrix->samples, 0), "stat") != 0)
        fail("%s: it has no columns stat, perm1...; give the output of mat-compare --permute",
             matrix->file);
    Universe universe = {matrix->file, &matrix->ids};
    if (ignore_case)
        match_ignore_case(&universe);
    double *observed = table_numbers(table, column);
    for (size_t gene = 0; gene < measurements->genes.count; gene++) {
        size_t row = measurements->rows[gene];
        size_t at = shuffled.rows[gene] = match_find(&universe, measurements->genes.texts[gene]);
        if (at == NOT_FOUND || !(fabs(*matrix_row(matrix, at) - observed[row]) <=
                                 SAME_STATISTIC * (1 + fabs(observed[row]))))
            fail_at(table_place(table, row, column),
                    "gene '%s' %s %s; give --permuted once for each measurement, in their order, "
                    "from the comparisons that made them",
                    names_at(&measurements->genes, gene),
                    at == NOT_FOUND ? "is not in" : "has another statistic in", matrix->file);
    }
    free(observed);
    match_free(&universe);
    return shuffled;
}

static void take_shuffle(const Shuffled *shuffled, size_t shuffle, const Measurements *measurements,
                         double *values)
{
    for (size_t gene = 0; gene < measurements->genes.count; gene++) {
        double value = matrix_row(&shuffled->matrix, shuffled->rows[gene])[1 + shuffle];
        /* A gene that a shuffle leaves untestable shows no effect in it. */
        values[gene] = isnan(value) ? 0 : value;
    }
    transform_values(values, measurements->genes.count, measurements->transform);
}

typedef struct {
    size_t as_extreme;
    float *top; /* the largest statistics, rising */
} Tally;

static void add_to_tally(Tally *tally, size_t length, double z, double observed)
{
    /* A fit that failed counts against the set. */
    if (!(z < observed - TIE))
        tally->as_extreme++;
    if (!(z > tally->top[0]))
        return;
    size_t at = 0;
    for (; at + 1 < length && tally->top[at + 1] < z; at++)
        tally->top[at] = tally->top[at + 1];
    tally->top[at] = (float)z;
}

static double p_of_tally(const Tally *tally, size_t length, size_t shuffles, double observed)
{
    double counted = (double)(1 + tally->as_extreme) / (double)(1 + shuffles);
    size_t tail = length - 1;
    if (tally->as_extreme >= ENOUGH_TO_COUNT || tail < SHORTEST_TAIL)
        return counted;
    double start = pow(tally->top[0], TAIL_POWER), excess = 0;
    for (size_t i = 1; i < length; i++)
        excess += pow(tally->top[i], TAIL_POWER) - start;
    if (excess == 0)
        return counted;
    /* The exponential's predictive tail, which allows for the error in its fitted rate. */
    double beyond = pow(1 + (pow(observed, TAIL_POWER) - start) / excess, -(double)tail);
    double fitted = (double)length / (double)(1 + shuffles) * beyond;
    return tally->as_extreme ? fmax(fitted, counted) : fmin(fitted, counted);
}

size_t permuted_p_values(const Measurements *measurements, ShuffleFiles files, LogitTest test,
                         const SignedSet *sets, size_t count, SetResult *results)
{
    Formula formula = measurements->formula;
    Shuffled shuffled[MOST_MEASUREMENTS] = {};
    for (size_t v = 0; v < formula.measurements; v++) {
        shuffled[v] = read_shuffled(measurements, v, files.paths[v], files.ignore_case);
        if (shuffled[v].matrix.columns != shuffled[0].matrix.columns)
            fail("%s and %s hold different numbers of shuffles; give mat-compare one --permute N",
                 shuffled[0].matrix.file, shuffled[v].matrix.file);
    }
    size_t shuffles = shuffled[0].matrix.columns - 1, genes = measurements->genes.count;
    size_t tests = formula.measurements * (formula.measurements + 3) / 2 + 1;
    size_t length = 1 + size_min(shuffles / TAIL_SHARE, LONGEST_TAIL);
    size_t cells = (formula.measurements + formula.covariates) * genes;
    double *values = memcpy(NEW(double, cells), measurements->values, cells * sizeof(double));
    Tally *tallies = NEW(Tally, count * tests);
    float *tops = NEW(float, (count * tests * length));
    for (size_t i = 0; i < count * tests; i++)
        tallies[i].top = tops + i * length;

    for (size_t shuffle = 0; shuffle < shuffles; shuffle++) {
        message_progress("fitting shuffles", shuffle, shuffles);
#pragma omp parallel for
        for (size_t v = 0; v < formula.measurements; v++)
            take_shuffle(&shuffled[v], shuffle, measurements, values + v * genes);
        LogitModels models = logit_models_new(formula, values, genes);
        SetResult *refitted = models.full.collinear
                                  ? nullptr
                                  : logit_fit_sets(&models, test, FIT_ROUGHLY, sets, count);
        for (size_t i = 0; i < count * tests; i++)
            add_to_tally(&tallies[i], length,
                         refitted ? refitted[i / tests].terms[i % tests].z : NAN,
                         results[i / tests].terms[i % tests].z);
        free(refitted);
        logit_models_free(&models);
    }
    for (size_t i = 0; i < count * tests; i++) {
        TermResult *term = &results[i / tests].terms[i % tests];
        term->p = isnan(term->z) ? NAN : p_of_tally(&tallies[i], length, shuffles, term->z);
    }
    for (size_t v = 0; v < formula.measurements; v++) {
        matrix_free(&shuffled[v].matrix);
        free(shuffled[v].rows);
    }
    free(values);
    free(tallies);
    free(tops);
    return shuffles;
}
