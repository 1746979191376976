#ifndef FUZZ_EXPERIMENT_H
#define FUZZ_EXPERIMENT_H

#include "base/text.h"

/* Writes a small h5ad or 10x file. It is always valid HDF5; the bytes choose its encoding, and
 * which of its arrays are missing or have another type, shape or value. */
void experiment_write(const char *path, Text bytes);

#endif
