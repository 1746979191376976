/* The netlib CBLAS interface. Call blas_prepare() before anything in it. */
#ifndef STATS_BLAS_H
#define STATS_BLAS_H

#include <cblas.h>

/* Keeps the BLAS on its caller's thread: ours divide the work, the same way for any count. */
void blas_prepare(void);

#endif
