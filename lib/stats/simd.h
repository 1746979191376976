/* Vector loops that are chosen at run time, so that one build is both portable and fast. */
#ifndef STATS_SIMD_H
#define STATS_SIMD_H

#include <stdlib.h> /* defines __GLIBC__ */

/* Put before a static function whose loops are worth AVX2; or WIDELY_, AVX-512. The choice is made
 * by glibc's ifunc, which runs before ThreadSanitizer is ready: such a build defines
 * NO_VECTOR_CLONES. */
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(NO_VECTOR_CLONES)
#define VECTORISED
#define WIDELY_VECTORISED
#else
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#define WIDELY_VECTORISED                                                                          \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

/* For a helper of a VECTORISED function, which must be compiled into each of its clones. */
#define INLINED static inline __attribute__((always_inline))

/* For short arrays of any alignment, where a BLAS call would cost more than the sum. */
INLINED double simd_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

#endif
