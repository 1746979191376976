#include "base/limits.h"

#include "base/memory.h"
#include "base/message.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#define omp_set_num_threads(count) ((void)(count))
#endif

enum { MOST_THREADS_UNASKED = 8 };

static const double KIB = 1024, GIB = 1 << 30;

/* The number after `label` at the start of a line, or `otherwise`. */
static double read_number(const char *path, const char *label, double otherwise)
{
    FILE *file = fopen(path, "r");
    char line[256], *end = NULL;
    double found = otherwise;
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0) {
            double value = strtod(line + strlen(label), &end);
            found = end > line + strlen(label) ? value : otherwise;
            break;
        }
    if (file)
        fclose(file);
    return found;
}

/* Slurm and containers set memory.max on the process's control group or on one above it. */
static double control_group_limit(void)
{
    char group[1024] = "", path[sizeof group + 64];
    FILE *file = fopen("/proc/self/cgroup", "r");
    while (file && fgets(group, sizeof group, file) && strncmp(group, "0::", 3) != 0)
        continue;
    if (file)
        fclose(file);
    double limit = INFINITY;
    for (char *cut = strchr(group, '\n'); cut; cut = strrchr(group, '/')) {
        *cut = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group + strspn(group, "0:"));
        limit = fmin(limit, read_number(path, "", INFINITY));
    }
    return limit;
}

void memory_require(double bytes, const char *job)
{
    double held = KIB * read_number("/proc/self/status", "VmRSS:", 0);
    double room = fmin(KIB * read_number("/proc/meminfo", "MemAvailable:", INFINITY),
                       control_group_limit() - held);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        room = fmin(room,
                    (double)limit.rlim_cur - KIB * read_number("/proc/self/status", "VmSize:", 0));
    if (bytes > room)
        fail("%s needs about %.2f GiB of memory, but only %.2f GiB can be had; allow more, or keep "
             "fewer genes or cells",
             job, (held + bytes) / GIB, (held + fmax(room, 0)) / GIB);
}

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
