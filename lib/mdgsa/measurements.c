#include "mdgsa/measurements.h"

#include "base/memory.h"
#include "stats/blas.h"
#include "stats/center.h"
#include "stats/competitive.h"

#include <math.h>

void transform_values(double *values, size_t count, Transform transform)
{
    if (transform == TRANSFORM_STANDARD)
        center_matrix(values, 1, count, (Centering){.center_rows = true, .scale_rows = true});
    else if (transform == TRANSFORM_RANK)
        competitive_normal_scores(values, count);
}

static bool lists(Columns list, size_t column)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.columns[i] == column)
            return true;
    return false;
}

/* The column se_X of measurement X, or NOT_FOUND. */
static size_t errors_of(const Layout *layout, size_t column)
{
    for (size_t i = 1; i < layout->width; i++)
        if (strncmp(layout->names[i], "se_", 3) == 0 &&
            strcmp(layout->names[i] + 3, layout->names[column]) == 0)
            return i;
    return NOT_FOUND;
}

static Columns remaining_columns(const Layout *layout, Columns covariates)
{
    Columns rest = {NEW(size_t, layout->width), 0};
    for (size_t i = 1; i < layout->width; i++)
        if (!lists(covariates, i) && strcasecmp(layout->names[i], "description") != 0 &&
            strncmp(layout->names[i], "se_", 3) != 0)
            rest.columns[rest.count++] = i;
    if (rest.count == 0)
        fail("%s: there is no column of measurements; give a table of ids and one or more numbers "
             "for each",
             layout->file);
    size_t with_errors = 0;
    while (with_errors < size_min(rest.count, MOST_MEASUREMENTS + 1) &&
           errors_of(layout, rest.columns[with_errors]) != NOT_FOUND)
        with_errors++;
    if (rest.count > 2 && with_errors < size_min(rest.count, MOST_MEASUREMENTS + 1))
        fail_usage(
            "%s has %zu columns besides the ids; name the measurements, as in --columns %s,%s",
            layout->file, rest.count, layout->names[rest.columns[0]],
            layout->names[rest.columns[1]]);
    /* This refuses a repeated name. */
    for (size_t i = 0; i < rest.count; i++)
        layout_find(layout, text_of(layout->names[rest.columns[i]]));
    return rest;
}

static Columns fitted_columns(const Layout *layout, const char *const names[2])
{
    Columns own = {NEW(size_t, 2), names[1] ? 2 : 1};
    for (size_t i = 0; i < own.count; i++)
        own.columns[i] =
            layout_require(layout, text_of(names[i]), "give the table that logit-gsa read");
    return own;
}

static void choose_columns(Measurements *measurements, MeasurementChoice choice)
{
    const Table *table = &measurements->table;
    Columns covariates = table_columns(table, choice.covariates, "--covariates");
    Columns own = choice.fitted[0] ? fitted_columns(&table->layout, choice.fitted)
                  : choice.columns ? table_columns(table, choice.columns, "--columns")
                                   : remaining_columns(&table->layout, covariates);
    if (own.count > MOST_MEASUREMENTS || covariates.count > MOST_COVARIATES)
        fail_usage("a model takes at most %d measurements and %d covariates", MOST_MEASUREMENTS,
                   MOST_COVARIATES);
    for (size_t i = 0; i < own.count; i++) {
        const char *name = table->layout.names[own.columns[i]];
        if (lists(covariates, own.columns[i]))
            fail_usage("'%s' is in both --columns and --covariates; choose one", name);
        if (!choice.fitted[0] && strcmp(name, "joint") == 0)
            fail_at(layout_place(&table->layout, 0, own.columns[i]),
                    "p_joint is the test of all terms, so no measurement can have this name; "
                    "rename it");
    }
    measurements->formula = (Formula){own.count, covariates.count, choice.quadratic};
    memcpy(measurements->columns, own.columns, own.count * sizeof(size_t));
    memcpy(measurements->columns + own.count, covariates.columns,
           covariates.count * sizeof(size_t));
    free(own.columns);
    free(covariates.columns);
}

static void keep_complete_rows(Measurements *measurements, double *const *columns, size_t variables)
{
    const Table *table = &measurements->table;
    Names all = table_ids(table, 0);
    size_t count = 0;
    measurements->rows = NEW(size_t, table->count);
    for (size_t row = 0; row < table->count; row++) {
        bool complete = true;
        for (size_t v = 0; v < variables; v++)
            complete &= !isnan(columns[v][row]);
        measurements->rows[count] = row;
        count += complete;
    }
    if (count == table->count) {
        measurements->genes = all;
        return;
    }
    for (size_t gene = 0; gene < count; gene++)
        names_add(&measurements->genes, all.texts[measurements->rows[gene]]);
    names_free(&all);
}

static void take_variable(Measurements *measurements, size_t variable, const double *column)
{
    const Table *table = &measurements->table;
    size_t genes = measurements->genes.count, at = measurements->columns[variable];
    double *values = measurements_values(measurements, variable);
    for (size_t gene = 0; gene < genes; gene++) {
        size_t row = measurements->rows[gene];
        values[gene] = column[row];
        if (measurements->transform != TRANSFORM_RANK && !(fabs(values[gene]) < 1e154))
            fail_at(table_place(table, row, at),
                    "'%.*s' is infinite or too large to fit; use --transform rank",
                    TEXT_SHOWN(table_cell(table, row, at)));
    }
    Extent extent = center_extent(values, genes);
    if (isinf(extent.high) || isinf(extent.low) ? extent.high == extent.low
                                                : !center_varies(extent))
        fail_at(layout_place(&table->layout, 0, at),
                "this column is constant, so it cannot tell genes apart; leave it out");
}

/* The mean squared error over the variance of the values as they were read, at most 1. */
static double find_noise_share(const Measurements *measurements, size_t variable)
{
    const Table *table = &measurements->table;
    size_t column = errors_of(&table->layout, measurements->columns[variable]);
    if (column == NOT_FOUND)
        return 0;
    const double *values = measurements_values(measurements, variable);
    double *errors = table_numbers(table, column);
    double count = 0, mean = 0, squares = 0, known = 0, noise = 0;
    for (size_t gene = 0; gene < measurements->genes.count; gene++) {
        double error = errors[measurements->rows[gene]], distance = values[gene] - mean;
        if (!isfinite(distance))
            continue;
        mean += distance / ++count;
        squares += distance * (values[gene] - mean);
        known += isfinite(error) != 0;
        noise += isfinite(error) ? error * error : 0;
    }
    free(errors);
    return known > 0 ? fmin(1, noise / known / (squares / (count - 1))) : 0;
}

Measurements measurements_read(const char *path, MeasurementChoice choice)
{
    Measurements measurements = {table_read(path), .transform = choice.transform};
    const Table *table = &measurements.table;
    choose_columns(&measurements, choice);
    size_t variables = measurements.formula.measurements + measurements.formula.covariates;
    double *columns[MOST_MEASUREMENTS + MOST_COVARIATES] = {nullptr};
    for (size_t v = 0; v < variables; v++)
        columns[v] = table_numbers(table, measurements.columns[v]);
    keep_complete_rows(&measurements, columns, variables);

    size_t genes = measurements.genes.count;
    if (genes < 2)
        fail("%s: %zu of its %zu genes have every value; give a table of all measured genes",
             table->layout.file, genes, table->count);
    measurements.values = NEW(double, (variables * genes));
    for (size_t v = 0; v < variables; v++) {
        take_variable(&measurements, v, columns[v]);
        if (v < measurements.formula.measurements)
            measurements.noise_shares[v] = find_noise_share(&measurements, v);
        free(columns[v]);
    }
#pragma omp parallel for if (genes > 1000)
    for (size_t v = 0; v < variables; v++)
        transform_values(measurements_values(&measurements, v), genes, choice.transform);
    return measurements;
}

void measurements_free(Measurements *measurements)
{
    table_free(&measurements->table);
    names_free(&measurements->genes);
    free(measurements->rows);
    free(measurements->values);
}

void measurements_add_term(Buffer *out, const Measurements *measurements, ModelTerm term)
{
    for (size_t k = 0; k < term.count; k++)
        buffer_printf(out, "%s%s", k ? ":" : "",
                      measurements_name(measurements, term.variables[k]));
}

LogitModels measurements_models(const Measurements *measurements)
{
    blas_prepare();
    const char *file = measurements->table.layout.file;
    LogitModels models =
        logit_models_new(measurements->formula, measurements->values, measurements->genes.count);
    const LogitModel *model = &models.full;
    if (model->genes <= model->size)
        fail("%s: %zu genes are too few for a model of %zu terms; give a table of all measured "
             "genes",
             file, model->genes, model->size);
    if (model->collinear) {
        Buffer term = {};
        measurements_add_term(&term, measurements, model->terms[model->collinear]);
        fail("%s: '%s' is collinear with the model's other terms%s, so its effect cannot be told "
             "apart; leave a column out",
             file, buffer_string(&term),
             measurements->transform == TRANSFORM_RANK ? " once ranked" : "");
    }
    return models;
}
