/* The netlib CBLAS interface. Call blas_prepare() before anything in it. */
#ifndef NUMERIC_BLAS_H
#define NUMERIC_BLAS_H

#include <cblas.h>

/* Keeps the BLAS on its caller's thread: ours divide the work, the same way for any count. */
void blas_prepare(void);

#endif
