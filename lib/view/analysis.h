/* The inputs and results of one analysis, each read when a figure first asks for it. Asking for one
 * that was not given fails with the name of its option. */
#ifndef VIEW_ANALYSIS_H
#define VIEW_ANALYSIS_H

#include "io/matrix.h"
#include "io/samples.h"
#include "mdgsa/measurements.h"
#include "roma/model.h"
#include "view/findings.h"
#include "view/sources.h"

/* The column of the sample sheet that --by names. */
typedef struct {
    const char *name;
    Groups groups;   /* for text */
    double *numbers; /* or NULL */
} Annotation;

/* The table of pc1-score --genes. */
typedef struct {
    Table table;
    size_t gene_column;
    double *pc1, *pc2;
    Names sets;
    size_t *set_of; /* by row */
} GeneTable;

/* What it takes to fit a set again as pc1-score did. */
typedef struct {
    Pool pool;
    Universe universe;
    Collection sets;
    FitRule rule;
} RomaInput;

/* What logit-gsa read, cut to one or two measurements and on the scale of the fit. */
typedef struct {
    Measurements measurements;
    Universe universe;
    Collection sets;
} MdgsaInput;

/* Start from {sources}, once they are complete. */
typedef struct {
    Sources sources;
    Findings *findings, *comparison;
    Matrix *activity;
    Annotation *annotation;
    GeneTable *genes;
    RomaInput *roma;
    MdgsaInput *mdgsa;
    Arena arena;
} Analysis;

void analysis_free(Analysis *analysis);

const Findings *analysis_findings(Analysis *analysis);
const Matrix *analysis_activity(Analysis *analysis); /* its values come from the next */
const double *analysis_activity_row(Analysis *analysis, size_t row); /* until the next call */
const GeneTable *analysis_genes(Analysis *analysis);
const RomaInput *analysis_roma(Analysis *analysis);
const MdgsaInput *analysis_mdgsa(Analysis *analysis);

/* How the results were scored; false if there are none, or they do not say. */
bool analysis_model(Analysis *analysis, Model *model);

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
const GeneSet *analysis_choose_members(Analysis *analysis, const char *wanted,
                                       const Collection *sets);

#endif
