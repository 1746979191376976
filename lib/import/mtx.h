/* Matrix Market's coordinate format, as in a 10x folder. */
#ifndef IMPORT_MTX_H
#define IMPORT_MTX_H

#include "io/sparse.h"

/* Reads all of the input, closes it, and fills in the entries of a matrix whose `rows` and
 * `columns` are set. The file must declare those dimensions; if it has them swapped, it is
 * transposed. */
void mtx_read(Input *input, Sparse *sparse);

#endif
