/* The files and settings of a figure or a report: those that the user gave, and then those of the
 * folder that roma or md-gsa wrote. */
#ifndef VIEW_SOURCES_H
#define VIEW_SOURCES_H

#include "io/collection.h"
#include "mdgsa/transform.h"
#include "view/run.h"

/* Start from {0}, and let the options fill it in. NULL is a file that there is not. */
typedef struct {
    const char *scores, *activity, *genes, *null, *groups, *dropped;
    const char *matrix, *sets, *samples, *by, *ranks, *columns;
    int transform_choice; /* 0 for the run's, or 1 + a Transform */
    double alpha;
    bool ignore_case;

    Run run;
    Transform transform;
    bool has_own_alpha;
    Arena arena;
} Sources;

/* The options that gsa-plot and gsa-report have in common. */
/* clang-format off */
#define SOURCES_OPTIONS(sources)                                                                   \
    {"matrix", "FILE", "the matrix that pc1-score read", .input = &(sources)->matrix},             \
    {"sets", "GMT", "the gene sets", .input = &(sources)->sets},                                   \
    {"samples", "FILE", "a sample sheet, for --by", .input = &(sources)->samples, .needs = "by"},  \
    {"by", "COLUMN", "the sheet's column of groups, or of numbers for a trend",                    \
     .text = &(sources)->by, .needs = "samples"},                                                  \
    {"ranks", "FILE", "the table that logit-gsa read", .input = &(sources)->ranks},                \
    {"columns", "X,Y", "the measurements to show", .text = &(sources)->columns},                   \
    {"alpha", "LEVEL", "mark a set when its q is below this (default: the run's, or 0.05)",        \
     .real = &(sources)->alpha, .min = 1e-300, .max = 1},                                          \
    COLLECTION_CASE_OPTION(&(sources)->ignore_case)
/* clang-format on */

/* Takes what was not given from `folder`, which may be NULL, and refuses an `output` that is one of
 * its results. */
void sources_complete(Sources *sources, const char *folder, const char *output);
void sources_free(Sources *sources);

/* Returns `path`, or fails saying that `what` is needed. */
const char *sources_require(const char *path, const char *what);

#endif
