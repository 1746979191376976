/* Nulls as a table: size draw L1 gap shift model. In a tail's rows, draw reads like "p=0.001". */
#ifndef ROMA_SAVED_H
#define ROMA_SAVED_H

#include "roma/null.h"

/* First the draws of unsorted nulls, numbered from first + 1; then the tails, which closes it. */
void saved_write_draws(const Nulls *nulls, Model model, size_t first, Output *output);
void saved_write_tails(const Nulls *nulls, Model model, Output *output);

/* Adds the draws of all the files to empty `nulls`, and returns their model. Runs with different
 * seeds are pooled. Fails unless the models agree and every draw of every run is there once. */
Model saved_read(const char *const *paths, size_t count, Nulls *nulls);

#endif
