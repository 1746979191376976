/* The `model` token, which says how a score or a saved draw was made and from what data.
 * gsatools(7) gives its fields. Users store it, so a field's meaning must never change. */
#ifndef ROMA_MODEL_H
#define ROMA_MODEL_H

#include "roma/score.h"
#include "roma/strata.h"

typedef enum {
    STATISTIC_L1,
    STATISTIC_GAP,
    STATISTIC_SHIFT,
    STATISTIC_CONCORDANCE,
    STATISTICS
} Statistic;

/* As the columns of pc1-score have it. */
const char *statistic_name(Statistic statistic);

/* A bit for each statistic that is tested. */
typedef unsigned Tests;
enum { ALL_TESTS = (1 << STATISTICS) - 1, FIT_TESTS = (1 << STATISTIC_CONCORDANCE) - 1 };

static inline Tests test_of(Statistic statistic)
{
    return 1U << statistic;
}

/* From names between commas. 0 if one is not a statistic's. */
Tests tests_parse(Text names);

/* What the null must know of a set's weights. All zero when they are all the same. */
typedef struct {
    size_t opposed; /* with weights of one magnitude, how many have the rarer sign */
    uint64_t hash;  /* with others, a hash of them that ignores their order and a change of sign */
} Weighting;

typedef enum { SIZES_LADDER, SIZES_EXACT, SIZES_GRID } SizeRule;

constexpr double LEAST_MIN_P = 1e-15;

typedef struct {
    FitRule rule;
    bool as_is, ignore_case;
    uint64_t data;
    Weighting weighting;
    uint64_t members; /* in a score, model_hash_set() if the weights are not all the same; else 0 */
    Text strata;      /* in a score, the counts of strata_add_counts(); 0.1.1 wrote none */

    /* In a saved null only. */
    SizeRule sizes;
    MatchRule match;
    Tests tests;
    size_t seed, draws;
    uint64_t set; /* the key of the one set that a row is about; else 0 */
    bool partial; /* a shard */
    double min_p; /* how far the tails are followed; 0 for plain draws alone */
} Model;

/* A hash as a token holds it: shorter, and never 0. */
uint64_t model_shorten(uint64_t hash);

/* Sets the model's `weighting` and `members`. */
void model_describe_set(Model *model, const GeneSet *set, const Names *genes);

/* Of a set's members and weights, whatever their order. */
uint64_t model_hash_set(const GeneSet *set, const Names *genes);

void model_add_token(Buffer *out, const Model *model);

/* Goes on with the field that tells a set's strata. */
void model_add_strata(Buffer *out, const Strata *strata, const GeneSet *set);

/* The result points into the token. Fails at `place` if this is no token. */
Model model_parse(Text token, Place place);

/* Whether two were fitted by the same rule to the same data. */
bool model_same_fit(const Model *a, const Model *b);

#endif
