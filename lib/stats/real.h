/* The sources in stats/fit.mk are compiled twice: in double precision for the observed sets, and in
 * single for random ones, which need only a few digits. A file that wants the latter defines
 * SINGLE_PRECISION before its includes. Exported names go through IN_PRECISION(). */
#ifndef STATS_REAL_H
#define STATS_REAL_H

#include "base/memory.h"

#include <float.h>
#include <math.h>

#ifdef SINGLE_PRECISION
typedef float Real;
#define IS_EXACT 0
#define REAL_EPSILON FLT_EPSILON
#define IN_PRECISION(name) name##_single
#define real_abs fabsf
#define real_sqrt sqrtf
#define REAL_NOISE 5e-5F /* in products of 16-bit rows */
#else
typedef double Real;
#define IS_EXACT 1
#define REAL_EPSILON DBL_EPSILON
#define IN_PRECISION(name) name##_double
#define real_abs fabs
#define real_sqrt sqrt
#define REAL_NOISE (16 * DBL_EPSILON)
#endif

/* Every array of Real is aligned, and padded with zeros to a whole number of vectors. */
enum { VECTOR_BYTES = 32, LANES = VECTOR_BYTES / sizeof(Real) };

static inline size_t real_padded(size_t count)
{
    return size_round_up(count, LANES);
}

static inline Real *real_new(size_t rows, size_t columns)
{
    return memory_new_aligned(rows, real_padded(columns) * sizeof(Real));
}

static inline Real real_min(Real a, Real b)
{
    return a < b ? a : b;
}

static inline Real real_max(Real a, Real b)
{
    return a > b ? a : b;
}

#endif
