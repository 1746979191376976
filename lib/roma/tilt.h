/* Laws over genes that favour some by their variance, by known factors.
 *
 * Extreme sets seldom look like random ones. Many hinge on two or three of the most variable genes,
 * one of which hides the others from outlier removal, and uniform draws would hardly ever meet. */
#ifndef ROMA_TILT_H
#define ROMA_TILT_H

#include "roma/trial.h"

enum { BANDS = 20 };

/* The pool's rows in bands of like variance, the most variable first and in the narrowest. */
typedef struct {
    uint8_t *band_of;          /* by row */
    size_t first_ranks[BANDS]; /* among all the rows */
    uint32_t *rows;            /* by stratum, and within one by band */
    size_t count;
    size_t starts[MOST_STRATA * BANDS + 1];
} Bands;

Bands bands_new(const TrialData *data);
void bands_free(Bands *bands);

/* The sets that a null is made of. */
typedef struct {
    const Bands *bands;
    Recipe recipe;
    size_t size;
} Family;

typedef struct {
    double factors[BANDS];
    double running[MOST_STRATA][BANDS]; /* the sum of the factors of the rows up to a band's end */
} Tilt;

/* Favours the genes that a random set seldom outranks, by that rarity to a power. */
Tilt tilt_to_rare(const Family *family, double power);

/* Favours all genes by the inverse of their rank. */
Tilt tilt_to_top(const Family *family);

/* Moves `guess` towards the genes of some of the `sets`, which `chosen` lists with their weights.
 * So many of them are worth one independent set. */
Tilt tilt_learn(const Tilt *guess, const Family *family, const uint32_t *sets, const Ranked *chosen,
                size_t count, double per_independent);

static inline double tilt_factor(const Tilt *tilt, const Family *family, uint32_t gene)
{
    return tilt->factors[family->bands->band_of[gene]];
}

/* A gene for that position of a set. False if it is among the first `count` of `genes`. */
bool tilt_draw_gene(const Tilt *tilt, const Family *family, Random *random, size_t position,
                    const uint32_t *genes, size_t count, uint32_t *gene);

void tilt_draw_set(const Tilt *tilt, const Family *family, Random *random, uint32_t *genes);

/* How much likelier tilt_draw_set() is than a uniform draw to give these genes in this order. */
double tilt_ratio(const Tilt *tilt, const Family *family, const uint32_t *genes);

#endif
