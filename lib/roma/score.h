/* ROMA's scores of observed sets. */
#ifndef ROMA_SCORE_H
#define ROMA_SCORE_H

#include "roma/pool.h"

typedef enum { CENTER_FIXED, CENTER_STANDARD } CenterRule;

typedef struct {
    CenterRule center;
    double z_max; /* 0 keeps every gene */
} FitRule;

constexpr double DEFAULT_BACKING = 0.3;

typedef struct {
    FitRule rule;
    double backing;  /* the |cosine| with another member at which an outlier returns; 1 for never */
    bool level_only; /* no component is fitted */
} ScoreRule;

typedef struct {
    double pc1, pc2; /* projections on the activity's fit, in the data's units */
    double z;        /* NaN when z_max is 0 */
    bool outlier;    /* left out of L1, the gap and the shift */
    bool returned;   /* an outlier that is in the activity's fit all the same */
} MemberScore;

typedef struct {
    bool varies; /* about the centre; if the genes do not, nothing else is set */
    double concordance;

    /* Of the set without its outliers. */
    size_t kept;
    double l1, l2, gap, shift;

    /* Of the activity. */
    bool by_signs; /* oriented by the written weights, not by all members */
    double agreement;
    double center_r; /* its correlation with the global centre; NaN if that is zero */
    size_t top_member, top_sample;
    double top_share, top_sample_share; /* of the component's squared loadings */
} Score;

/* Where the details of a fit go, one per member. Any may be nullptr. */
typedef struct {
    MemberScore *members;
    double *activity, *level; /* the factors by which the rows, in the data's units, add up to it */
} ScoreDetails;

/* One per thread, for sets of 3 to `largest_set` genes that all vary. */
typedef struct Scorer Scorer;
Scorer *scorer_new(const Pool *pool, ScoreRule rule, size_t largest_set);
void scorer_free(Scorer *scorer);

Score scorer_score(Scorer *scorer, const GeneSet *set, ScoreDetails details);

/* Scores all the sets on all threads, each into its own place in the two arrays. */
void score_sets(const Pool *pool, ScoreRule rule, KeptSets kept, const ScoreDetails *details,
                Score *scores);

#endif
