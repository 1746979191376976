/* Recognises raw counts, on which ROMA would only measure library size. */
#ifndef ROMA_COUNTS_H
#define ROMA_COUNTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Judges by the listed rows of a matrix, which may have been centred by rows, columns or both. */
bool counts_suspected(const double *values, size_t columns, const uint32_t *rows, size_t count);

/* The same for the values of a sparse matrix, whose centring is only implicit. */
bool counts_suspected_in_entries(const double *values, size_t count, size_t rows);

#endif
