/* MD-GSA's gene table: the genes that have every value, and their transformed variables. */
#ifndef MDGSA_MEASUREMENTS_H
#define MDGSA_MEASUREMENTS_H

#include "io/table.h"
#include "mdgsa/logit.h"

#include <stddef.h>

typedef enum { TRANSFORM_RANK, TRANSFORM_STANDARD, TRANSFORM_NONE } Transform;

/* In place. No value is NaN, and only ranks allow infinite ones. */
void transform_values(double *values, size_t count, Transform transform);

typedef struct {
    const char *columns, *covariates; /* lists such as "A,B", or nullptr */
    const char *fitted[2]; /* in place of `columns`: one or two names from a table of results */
    bool quadratic;
    Transform transform;
} MeasurementChoice;

typedef struct {
    Table table;
    Formula formula;
    Transform transform;
    size_t columns[MOST_MEASUREMENTS + MOST_COVARIATES]; /* in the table, by variable */
    Names genes;
    size_t *rows;   /* in the table, by gene */
    double *values; /* a row for each variable */
    /* The share of each measurement's variance that its column se_NAME calls noise, or 0. */
    double noise_shares[MOST_MEASUREMENTS];
} Measurements;

Measurements measurements_read(const char *path, MeasurementChoice choice);
void measurements_free(Measurements *measurements);

static inline const char *measurements_name(const Measurements *measurements, size_t variable)
{
    return measurements->table.layout.names[measurements->columns[variable]];
}

static inline double *measurements_values(const Measurements *measurements, size_t variable)
{
    return measurements->values + variable * measurements->genes.count;
}

/* Fails if a term is constant or collinear with others. */
LogitModels measurements_models(const Measurements *measurements);

/* Adds "X" or "X:Y", by the columns' own names. */
void measurements_add_term(Buffer *out, const Measurements *measurements, ModelTerm term);

#endif
