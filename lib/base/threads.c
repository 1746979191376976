#include "base/threads.h"

#include "base/memory.h"
#include "base/size_limits.h"

#include <sched.h>
#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#define omp_set_num_threads(count) ((void)(count))
#endif

enum { MOST_THREADS_UNASKED = 8 };

/* OpenBLAS and libgomp count the CPUs as they load, before main() could set any variable. OpenBLAS
 * then starts threads that we never use, and both spin for milliseconds when idle, on the cores
 * that the rest of a pipeline needs. Shown one CPU, the first starts none and the second sleeps. */
static cpu_set_t allowed_cpus;

static void hide_cpus(int argc, char **argv, char **environment)
{
    (void)argc;
    (void)argv;
    int cpu = sched_getcpu();
    if (cpu < 0 || sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus) != 0)
        return;
    /* A user who tunes the runtime may be binding its threads to the CPUs that it sees. */
    for (char **entry = environment; *entry; entry++)
        if (strncmp(*entry, "OMP_P", 5) == 0 || strncmp(*entry, "GOMP_", 5) == 0) {
            CPU_ZERO(&allowed_cpus);
            return;
        }
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const BEFORE_LIBRARIES)(int, char **, char **) = hide_cpus;

__attribute__((constructor)) static void show_cpus(void)
{
    if (CPU_COUNT(&allowed_cpus) == 0)
        return;
    sched_setaffinity(0, sizeof allowed_cpus, &allowed_cpus);
    if (!getenv("OMP_NUM_THREADS"))
        omp_set_num_threads(CPU_COUNT(&allowed_cpus));
}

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
