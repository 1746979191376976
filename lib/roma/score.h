/* ROMA's scores of observed sets. */
#ifndef ROMA_SCORE_H
#define ROMA_SCORE_H

#include "roma/pool.h"

typedef enum { CENTER_FIXED, CENTER_STANDARD } CenterRule;

typedef struct {
    CenterRule center;
    double z_max; /* 0 keeps every gene */
} FitRule;

typedef struct {
    double pc1, pc2; /* projections, in the data's units */
    double z;        /* NaN when z_max is 0 */
    bool outlier;
} MemberScore;

typedef struct {
    size_t kept;
    double l1, l2, gap, shift; /* l1 is 0 if the kept genes do not vary, and nothing else is set */
    bool by_signs;             /* oriented by the written weights, not by all members */
    double agreement;
    double center_r; /* the activity's correlation with the global centre; NaN if that is zero */
} Score;

/* Where the details of a fit go. Any may be NULL. */
typedef struct {
    MemberScore *members;  /* one per member */
    double *components[2]; /* unit vectors over the samples: the activity, and PC2 (0 at rank 1) */
} ScoreDetails;

/* One per thread, for sets of 3 to `largest_set` genes that all vary. */
typedef struct Scorer Scorer;
Scorer *scorer_new(const Pool *pool, FitRule rule, size_t largest_set);
void scorer_free(Scorer *scorer);

Score scorer_score(Scorer *scorer, const GeneSet *set, ScoreDetails details);

/* Scores all the sets on all threads, each into its own place in the two arrays. */
void score_sets(const Pool *pool, FitRule rule, KeptSets kept, const ScoreDetails *details,
                Score *scores);

#endif
