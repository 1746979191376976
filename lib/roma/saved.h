/* Nulls as a table: size draw L1 gap shift model concordance. null-grid(1) describes its rows.
 *
 * A shared null is saved as its draws. Draws that were made for one set alone would be far too
 * many, so what they said of it is saved in their place, under a key that stands for the set. */
#ifndef ROMA_SAVED_H
#define ROMA_SAVED_H

#include "roma/null.h"

/* First the header and the draws of unsorted nulls, numbered from first + 1; then any verdicts. */
void saved_write_draws(const Nulls *nulls, Model model, size_t first, Output *output);
void saved_add_verdict(Buffer *out, const Model *model, size_t size, const Verdict *verdict);

typedef struct {
    size_t size, runs;
    Verdict verdict;
} SavedVerdict;

typedef struct {
    Model model; /* its tests are 0 if the files have no rows */
    size_t runs; /* with different seeds, which are pooled */
    bool is_old; /* saved by 0.1.1 */
    Nulls nulls;
    Names keys;
    SavedVerdict *verdicts; /* by key */
} Saved;

/* Fails unless the files' models agree and every draw of every run is there once. */
Saved saved_read(const char *const *paths, size_t count);
void saved_free(Saved *saved);

/* nullptr unless every run has it. */
const Verdict *saved_find(const Saved *saved, uint64_t key);

/* The p that 0.1.1 gave from the tail levels that it saved, for a set with few hits among the
 * sorted draws. It is NaN if they end before the observed value and before min_p. */
PValue saved_follow_levels(Saved *saved, Blend own, Weighting weighting, Statistic statistic,
                           double observed, PValue *deepest);

typedef struct {
    size_t size;
    bool own; /* the null of one set: matched, or with unequal weights */
    double quantiles[QUANTILES];
} SavedBand;

/* Of each null's L1 or concordance, by rising size, for the caller to free. */
SavedBand *saved_read_bands(const char *path, bool concordance, Model *model, size_t *count);

#endif
