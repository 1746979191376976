/* Nulls as a table: size draw L1 gap shift model. */
#ifndef ROMA_SAVED_H
#define ROMA_SAVED_H

#include "roma/null.h"

/* Writes unsorted nulls whose draws are numbered from first + 1, and closes the output. */
void saved_write(const Nulls *nulls, Model model, size_t first, Output *output);

/* Adds the draws of all the files to empty `nulls`, and returns their model. Runs with different
 * seeds are pooled. Fails unless the models agree and every draw of every run is there once. */
Model saved_read(const char *const *paths, size_t count, Nulls *nulls);

#endif
