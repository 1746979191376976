/* The inputs and results of one analysis, each read when a figure first asks for it. Asking for one
 * that was not given fails with the name of its option. Once read, threads may ask at once. */
#ifndef VIEW_ANALYSIS_H
#define VIEW_ANALYSIS_H

#include "base/options.h"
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
    const char *folder, *scores, *level, *activity, *genes, *null, *groups, *dropped;
    const char *matrix, *samples, *by, *ranks, *columns, *coordinates;
    StringList sets;
    int run;
    int transform; /* 0 for the run's, or 1 + a Transform */
    double alpha;  /* 0 for the run's */
    bool ignore_case;
} Sources;

/* The options that gsa-plot and gsa-report have in common. */
/* clang-format off */
#define SOURCES_OPTIONS(sources)                                                                   \
    {"matrix", "FILE", "the matrix that pc1-score read", .input = &(sources)->matrix},             \
    {"sets", "GMT", "the gene sets; may be repeated", .inputs = &(sources)->sets},                 \
    {"samples", "FILE", "the sample sheet", .input = &(sources)->samples},                 \
    {"by", "COLUMN", "the sheet's column of groups, or of numbers for a trend",                    \
     .text = &(sources)->by},                                                                      \
    {"coordinates", "X,Y", "the sheet's columns that place the cells (default: UMAP or t-SNE)",    \
     .text = &(sources)->coordinates},                                                             \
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
    double *numbers;  /* nullptr unless it is a trend */
    double low, high; /* of the numbers */
} SampleColumn;

typedef struct {
    uint32_t set, gene;
    float weight;
    float score;    /* how much it drives the set; 0 if that is not known */
    float pc1, pc2; /* from pc1-score --genes */
    bool outlier;   /* left out of the activity's fit */
    bool is_driver;
} GeneRow;

/* The members of the sets. Start from {file}. */
typedef struct {
    const char *file;
    Names sets, genes;
    GeneRow *rows; /* by set, then by falling score */
    size_t count;
    bool has_negative; /* weights */
    size_t *starts;    /* of each set's rows, and the end of the last */
} GeneTable;

typedef struct {
    const GeneRow *rows;
    size_t count;
} GeneRows;

/* What logit-gsa read, on the scale of the fit. */
typedef struct {
    Measurements measurements;
    Universe universe;
    Collection sets;
} RankedGenes;

/* Start from {}, and let the options fill in the sources. */
typedef struct {
    Sources sources;
    Record record;
    double alpha;
    Names measurements;  /* of MD-GSA */
    Terms pair;          /* the terms of the one or two that the patterns are of */
    bool has_other_rule; /* the table's patterns are not those of q < alpha */
    bool needs_all_sets; /* among the members, and not only those of the results */
    Results *results, *comparison;
    Matrix *scores, *matrix;
    Names samples; /* in the order of the sheet's arrays */
    SampleSheet *sheet;
    SampleColumn *by;
    GeneTable *members;
    struct SamplePca *pca; /* samples.c keeps it here */
    Pool *pool;
    RankedGenes *ranks;
    Arena arena;
} Analysis;

/* A place in the analysis for what has been read. */
#define KEEP(analysis, member)                                                                     \
    (*((analysis)->member = arena_new(&(analysis)->arena, sizeof *(analysis)->member)))

/* Takes what was not given from `folder`, which may be nullptr, and refuses an `output` that is one
 * of the files. */
void analysis_open(Analysis *analysis, const char *folder, const char *output);
void analysis_free(Analysis *analysis);

/* Returns `path`, or fails saying that `what` is needed. */
const char *analysis_require(const char *path, const char *what);

/* The patterns of two of the measurements, for the caller to free. */
Patterns analysis_call_pair(const Analysis *analysis, const char *x, const char *y);

/* The sets of --sets, for the caller to free. */
Collection analysis_read_sets(const Analysis *analysis, const Universe *universe);

/* Each is nullptr when there is none. The comparison is the test of the --by column. The main
 * results are set-compare's if there are any, since they answer the question that was asked. */
const Results *analysis_results(Analysis *analysis);
const Results *analysis_comparison(Analysis *analysis);
const Results *analysis_main_results(Analysis *analysis);
const SampleSheet *analysis_sheet(Analysis *analysis);
const SampleColumn *analysis_by(Analysis *analysis);

static inline bool analysis_is_mdgsa(Analysis *analysis)
{
    return analysis_results(analysis) && analysis->results->kind == RESULTS_MDGSA;
}

void analysis_free_column(SampleColumn *column);

/* The sets' scores in each sample: their levels, or else their activities. */
const Matrix *analysis_scores(Analysis *analysis);

static inline bool analysis_has_scores(const Analysis *analysis)
{
    return analysis->sources.level || analysis->sources.activity;
}

static inline const char *analysis_score_name(const Analysis *analysis)
{
    return analysis->sources.level ? "Level" : "Activity";
}

/* The mean score that the comparison has for a group of --by, or NaN. */
double analysis_group_mean(Analysis *analysis, const char *set, size_t group);

typedef struct {
    const char *group; /* nullptr if the comparison has no means */
    double mean;
} GroupMean;

/* The comparison's highest mean; or, with a `sign` of -1, its lowest. */
GroupMean analysis_highest_group(Analysis *analysis, const char *set, double sign);

const Matrix *analysis_matrix(Analysis *analysis);
const Pool *analysis_pool(Analysis *analysis);
const RankedGenes *analysis_ranks(Analysis *analysis);

/* members.c. With ranks, the genes are numbered as the measurements' are. */
bool analysis_has_members(Analysis *analysis);
const GeneTable *analysis_members(Analysis *analysis);
GeneRows analysis_members_of(Analysis *analysis, const char *set); /* none if they are not known */

/* Sorts the rows and marks the drivers; the analysis then owns the table. */
const GeneTable *analysis_keep_members(Analysis *analysis, GeneTable table);

/* The `leading` cell of a significant set in the main results, or empty. */
Text analysis_leading_genes(Analysis *analysis, const char *set);

/* Clusters the main results by shared genes, if set-collapse has not. */
void analysis_cluster(Analysis *analysis);

/* How the results were scored, or pc1-score's defaults. False if they do not say. */
bool analysis_model(Analysis *analysis, Model *model);

const char *analysis_label(Analysis *analysis, const char *set);

/* The number in `sets`, which are in `file`, of the one that --set means; nullptr means the first.
 */
size_t analysis_choose_set(Analysis *analysis, const char *wanted, const Names *sets,
                           const char *file);

#endif
