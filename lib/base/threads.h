/* The few OpenMP calls in use, so that a build without OpenMP runs on one thread. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <stddef.h>

/* OMP_NUM_THREADS if it is set, else the CPUs allowed, at most 8. */
size_t threads_default(void);

void threads_use(size_t count);

/* The size of the next parallel region, and the caller's place in the current one. */
size_t threads_count(void);
size_t threads_index(void);

#endif
