/* The inputs and results of one analysis, each read when a figure first asks for it. Asking for one
 * that was not given fails with the name of its option. */
#ifndef FIGURE_ANALYSIS_H
#define FIGURE_ANALYSIS_H

#include "figure/findings.h"
#include "figure/run.h"
#include "format/collection.h"
#include "format/rows.h"
#include "format/samples.h"

/* The Transforms, after one that stands for whichever the run used. */
enum { SCALE_OF_RUN, SCALE_RANK, SCALE_STANDARD, SCALE_NONE };

/* What the user gave; NULL or 0 where nothing. */
typedef struct {
    const char *scores, *activity, *genes, *null, *groups, *dropped, *run;
    const char *matrix, *sets, *samples, *by, *ranks, *columns;
    int transform;
    double alpha;
    bool ignore_case;
} Sources;

/* The options that gsa-plot and gsa-report have in common. */
/* clang-format off */
#define ANALYSIS_OPTIONS(sources)                                                                     \
    {"matrix", "FILE", "the matrix that pc1-score read", .input = &(sources)->matrix},             \
    {"sets", "GMT", "the gene sets", .input = &(sources)->sets},                                   \
    {"samples", "FILE", "a sample sheet", .input = &(sources)->samples},                           \
    {"by", "COLUMN", "its column of groups, or of times", .text = &(sources)->by},                 \
    {"ranks", "FILE", "the table that logit-gsa read", .input = &(sources)->ranks},                \
    {"columns", "X,Y", "the measurements to show", .text = &(sources)->columns},                   \
    {"alpha", "Q", "the q-value below which to mark a set (default: the run's, or 0.05)",          \
     .real = &(sources)->alpha, .min = 1e-300, .max = 1},                                          \
    COLLECTION_CASE_OPTION(&(sources)->ignore_case)
/* clang-format on */

/* The column of the sample sheet that --by names. */
typedef struct {
    const char *name;
    Groups groups;   /* for text */
    double *numbers; /* or NULL */
} Annotation;

/* The genes that have each of one or two measurements, on the scale of the fit. */
typedef struct {
    Table table;
    const char *names[2];
    double *values[2];
    size_t count; /* of measurements */
    int transform;
    Names genes;
    Universe universe;
} Measures;

/* Start from {sources}, then call analysis_open(). It must not move afterwards. */
typedef struct {
    Sources sources;
    Run run;
    bool has_own_alpha;
    Findings *findings, *comparison;
    Rows *activity;
    Annotation *annotation;
    Measures *measures;
    Collection *sets;
    struct Projections *projections;
    Arena arena;
} Analysis;

/* Takes the results that were not given from `folder`, which may be NULL, and refuses an `output`
 * that is one of them. */
void analysis_open(Analysis *analysis, const char *folder, const char *output);
void analysis_free(Analysis *analysis);

/* Returns `path`, or fails saying that `what` is needed. */
const char *analysis_require(const char *path, const char *what);

const Findings *analysis_findings(Analysis *analysis);
const Matrix *analysis_activity(Analysis *analysis); /* its values come from the next */
const double *analysis_activity_row(Analysis *analysis, size_t row); /* until the next call */
Measures *analysis_measures(Analysis *analysis);

/* The GMT, cut to the universe of the first call. */
const Collection *analysis_sets(Analysis *analysis, Universe *universe);

/* These two are NULL when there is none. The second is mat-compare's test of the annotation. */
const Annotation *analysis_annotation(Analysis *analysis);
const Findings *analysis_comparison(Analysis *analysis);

/* The row of the set in the results, or NOT_FOUND, as when there are none; and its label. */
size_t analysis_row(Analysis *analysis, const char *set);
const char *analysis_label(Analysis *analysis, const char *set);

/* The number in `sets`, which are in `file`, of the one that --set means. NULL is the leading set.
 */
size_t analysis_choose_set(Analysis *analysis, const char *wanted, const Names *sets,
                           const char *file);

#endif
