/* The inputs and results of one analysis, each read when a figure first asks for it. Asking for one
 * that was not given fails with the name of its option. */
#ifndef VIEW_ANALYSIS_H
#define VIEW_ANALYSIS_H

#include "io/matrix.h"
#include "io/record.h"
#include "io/results.h"
#include "io/samples.h"
#include "mdgsa/measurements.h"
#include "mdgsa/pattern.h"
#include "roma/model.h"

enum { RUN_LAST, RUN_ROMA, RUN_MDGSA };

/* The files and settings that the user gave. analysis_open() adds those of a run's folder. */
typedef struct {
    const char *scores, *activity, *genes, *null, *groups, *dropped;
    const char *matrix, *sets, *samples, *by, *ranks, *columns;
    int run;
    int transform; /* 0 for the run's, or 1 + a Transform */
    double alpha;  /* 0 for the run's */
    bool ignore_case;
} Sources;

/* The options that gsa-plot and gsa-report have in common. */
/* clang-format off */
#define SOURCES_OPTIONS(sources)                                                                   \
    {"matrix", "FILE", "the matrix that pc1-score read", .input = &(sources)->matrix},             \
    {"sets", "GMT", "the gene sets", .input = &(sources)->sets},                                   \
    {"samples", "FILE", "a sample sheet, for --by", .input = &(sources)->samples},                 \
    {"by", "COLUMN", "the sheet's column of groups, or of numbers for a trend",                    \
     .text = &(sources)->by},                                                                      \
    {"ranks", "FILE", "the table that logit-gsa read", .input = &(sources)->ranks},                \
    {"columns", "X,Y", "the measurements to show", .text = &(sources)->columns},                   \
    {"transform", "auto|rank|standard|none", "as logit-gsa had it; auto is the run's, or rank",    \
     .choice = &(sources)->transform},                                                             \
    {"alpha", "LEVEL", "mark a set when its q is below this (default: the run's, or 0.05)",        \
     .real = &(sources)->alpha, .min = 1e-300, .max = 1},                                          \
    {"run", "last|roma|md-gsa", "whose results to show, in a folder that holds both",              \
     .choice = &(sources)->run},                                                            \
    COLLECTION_CASE_OPTION(&(sources)->ignore_case)
/* clang-format on */

/* The column of the sample sheet that --by names. */
typedef struct {
    const char *name;
    Groups groups;
    double *numbers; /* NULL unless it is a trend */
} SampleColumn;

typedef struct {
    size_t set, gene;
    double weight, pc1, pc2;
    bool outlier; /* left out of the activity's fit */
} GeneRow;

/* The table of pc1-score --genes. Start from {file}. */
typedef struct {
    const char *file;
    Names sets, genes;
    GeneRow *rows; /* by set, then by falling |pc1| */
    size_t count;
    size_t *starts; /* of each set's rows, and the end of the last */
} GeneTable;

/* What logit-gsa read, on the scale of the fit. */
typedef struct {
    Measurements measurements;
    Universe universe;
    Collection sets;
} RankedGenes;

/* Start from {0}, and let the options fill in the sources. */
typedef struct {
    Sources sources;
    Record record;
    double alpha;
    Terms pair;          /* the terms of the one or two measurements that are shown */
    bool has_other_rule; /* the table's patterns are not those of q < alpha */
    Results *results, *comparison;
    Matrix *activity;
    SampleColumn *by;
    GeneTable *genes;
    Pool *pool;
    RankedGenes *ranks;
    Arena arena;
} Analysis;

/* Takes what was not given from `folder`, which may be NULL, and refuses an `output` that is one of
 * the files. */
void analysis_open(Analysis *analysis, const char *folder, const char *output);
void analysis_free(Analysis *analysis);

/* Returns `path`, or fails saying that `what` is needed. */
const char *analysis_require(const char *path, const char *what);

/* These three are NULL when there is none. The last is the test of the second. */
const Results *analysis_results(Analysis *analysis);
const SampleColumn *analysis_by(Analysis *analysis);
const Results *analysis_comparison(Analysis *analysis);

const Matrix *analysis_activity(Analysis *analysis);
const GeneTable *analysis_genes(Analysis *analysis);
const Pool *analysis_pool(Analysis *analysis);
const RankedGenes *analysis_ranks(Analysis *analysis);

/* Sorts the rows and fills in `starts`; the analysis then owns the table. */
const GeneTable *analysis_keep_genes(Analysis *analysis, GeneTable genes);

/* How the results were scored, or pc1-score's defaults. False if they do not say. */
bool analysis_model(Analysis *analysis, Model *model);

const char *analysis_label(Analysis *analysis, const char *set);

/* The number in `sets`, which are in `file`, of the one that --set means; NULL means the first. */
size_t analysis_choose_set(Analysis *analysis, const char *wanted, const Names *sets,
                           const char *file);

#endif
