/* The sections of the report, for report_add(). */
#ifndef VIEW_SECTIONS_H
#define VIEW_SECTIONS_H

#include "view/figure.h"
#include "view/markup.h"

/* Every set that the page holds, strongest first. The table and the data keep this order. */
typedef struct {
    const char **names;
    size_t count;
} SetList;

/* What passing each of ROMA's tests means. The list ends with {0}. */
typedef struct {
    const char *test, *adjective, *meaning;
} RomaClaim;

extern const RomaClaim ROMA_CLAIMS[];

/* cards.c: one set in words, from its heading to its leading genes. Threads may call it at once. */
void card_add(Buffer *out, Analysis *analysis, const char *set);
void card_add_link(Buffer *out, const Results *results, size_t row);

/* Adds "up in B against A", or what else results_direction() means for that contrast. */
void card_add_direction(Buffer *out, const Results *comparison, size_t contrast,
                        const char *direction);

/* Whether the set's activity is a `contrast`, or rests on `one-gene` or `one-sample`. */
bool card_has_caution(const Results *results, size_t row, const char *caution);

/* answer.c: what was compared and what was found. */
void answer_add(Buffer *out, Analysis *analysis);

/* tables.c */
void tables_add_results(Buffer *out, Analysis *analysis, SetList sets);
void tables_add_dropped(Buffer *out, Analysis *analysis);

/* methods.c. The first says what MD-GSA's p-values allow for. */
typedef enum { NOISE_SAMPLES, NOISE_SHUFFLES, NOISE_ERRORS, NOISE_NONE, NOISE_UNKNOWN } NoiseSource;
NoiseSource methods_noise(const Analysis *analysis);
void methods_add_meaning(Buffer *out, Analysis *analysis);
void methods_add_run(Buffer *out, const Record *record);
void methods_add_citations(Buffer *out, Analysis *analysis);

/* data.c: what the page's script needs to open any set. It comes last, and fills the room left. */
void data_add(Buffer *out, Analysis *analysis, SetList sets);

/* The pairs of measurements that are drawn. False past the last. */
bool data_choose_pair(const Analysis *analysis, size_t number, FigureOptions *options);

#endif
