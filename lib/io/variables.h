/* The samples that take part in a comparison, and the sheet's columns as labels or as numbers. */
#ifndef IO_VARIABLES_H
#define IO_VARIABLES_H

#include "base/options.h"
#include "io/matrix.h"
#include "io/samples.h"

/* Free contrasts.items afterwards. */
typedef struct {
    const char *samples, *by, *adjust, *within, *unit, *factors, *numeric;
    StringList contrasts;
    bool each, plans_rest;
    int test; /* a CompareTest */
    bool needs_sign, is_shuffled;
} DesignOptions;

/* The options that every command which compares groups has in common. */
// clang-format off
#define DESIGN_OPTIONS(design)                                                                     \
    {"samples", "FILE", "the sample sheet", .input = &(design)->samples, .required = true},        \
    {"by", "COLUMN", "the sheet's column of groups, or of numbers for a trend; A:B crosses two",   \
     .text = &(design)->by, .required = true},                                                     \
    {"contrast", "B,A", "test group B minus group A, or arithmetic on groups; may be repeated",    \
     .texts = &(design)->contrasts},                                                               \
    {"each", nullptr, "test each group against the rest", .flag = &(design)->each},                   \
    {"adjust", "A,B", "allow for these columns: batches, pairs or covariates",                     \
     .text = &(design)->adjust},                                                                   \
    {"within", "COLUMN", "compare only within the batches or donors of this column",               \
     .text = &(design)->within},                                                                   \
    {"unit", "COLUMN", "the independent replicate, such as the donor of cells; or none",           \
     .text = &(design)->unit},                                                                     \
    {"factors", "A,B", "take the numbers in these columns as names of groups",                     \
     .text = &(design)->factors},                                                                  \
    {"numeric", "A,B", "take the numbers in these columns as quantities",                          \
     .text = &(design)->numeric}
// clang-format on

/* A column of the sheet, over the samples that take part. */
typedef struct {
    const char *name; /* nullptr if there is no such variable */
    size_t column;    /* NOT_FOUND for crossed columns */
    Groups groups;    /* over all of the matrix's samples */
    size_t *level;    /* numbered without gaps, in the groups' order */
    Names levels;     /* those that occur */
    double *numbers;  /* nullptr for a factor */
    bool is_within;   /* from --within, or what the matrix is centred within */
} Variable;

enum { VARIABLE_BY, VARIABLE_UNIT, VARIABLE_ADJUSTED };

typedef struct {
    Variable *items; /* in the order above */
    size_t count;
    size_t *samples; /* the matrix's columns that have a value in all of them */
    size_t sample_count;
    bool rows_are_centred;
} Variables;

Variables variables_read(const SampleSheet *sheet, const DesignOptions *options,
                         const Matrix *matrix);
void variables_free(Variables *variables);

#endif
