/* What is done to each measurement before the fit. */
#ifndef MDGSA_TRANSFORM_H
#define MDGSA_TRANSFORM_H

#include <stddef.h>

typedef enum { TRANSFORM_RANK, TRANSFORM_STANDARD, TRANSFORM_NONE } Transform;

/* In place. No value is NaN, and only ranks allow infinite ones. */
void transform_values(double *values, size_t count, Transform transform);

#endif
