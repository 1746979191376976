#include "base/threads.h"

#include "base/memory.h"
#include "base/size_limits.h"

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#define omp_set_num_threads(count) ((void)(count))
#endif

enum { MOST_THREADS_UNASKED = 8 };

size_t threads_default(void)
{
    return size_min(threads_count(),
                    getenv("OMP_NUM_THREADS") ? LIMIT_THREADS : MOST_THREADS_UNASKED);
}

void threads_use(size_t count)
{
    omp_set_num_threads((int)count);
}

size_t threads_count(void)
{
    return (size_t)omp_get_max_threads();
}

size_t threads_index(void)
{
    return (size_t)omp_get_thread_num();
}
