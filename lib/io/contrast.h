/* What is compared with what: weights on the groups, from --contrast, --each or the groups alone.
 */
#ifndef IO_CONTRAST_H
#define IO_CONTRAST_H

#include "io/variables.h"

typedef enum {
    CONTRAST_PAIR,       /* B-A */
    CONTRAST_REST,       /* B-rest */
    CONTRAST_ARITHMETIC, /* as the user wrote it */
    CONTRAST_TREND,      /* trend(COLUMN) */
    CONTRAST_ANY,        /* any(COLUMN): an F test */
} ContrastKind;

typedef struct {
    ContrastKind kind;
    const char *label;
    double *weights; /* by group, with a sum of 0; nullptr for a trend or an F test */
    size_t b, a;     /* the groups of the first two kinds */
} Contrast;

/* Returns `count` of them, all in the arena. `file` is the sheet. */
Contrast *contrasts_read(const DesignOptions *options, const Variables *variables, const char *file,
                         Arena *arena, size_t *count);

#endif
