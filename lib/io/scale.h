/* Whether a matrix is fit for the methods: on a log scale, and with no sample that is broken. */
#ifndef IO_SCALE_H
#define IO_SCALE_H

#include "io/matrix.h"

/* The option by which a user overrules scale_require_logs(). */
#define SCALE_ALLOW_OPTION(variable)                                                               \
    {"allow-counts", nullptr,                                                                      \
     "go on although the values do not look like logs, or a sample broken", .flag = (variable)}

/* What is wrong and its cure, for the caller to free; or nullptr. The matrix may be centred. */
char *scale_find_fault(const Matrix *matrix);

/* Fails on such a fault. */
void scale_require_logs(const Matrix *matrix);

/* Whether the values look like counts, TPM or intensities. */
bool scale_is_linear(const Matrix *matrix);

#endif
