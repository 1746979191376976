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

enum { MOST_THREADS_UNASKED = 8, PATH_BYTES = 1024 };

static const char OWN_CGROUPS[] = "/proc/self/cgroup", CGROUP_ROOT[] = "/sys/fs/cgroup";

constexpr double KIB = 1024;
constexpr double GIB = 1 << 30;

/* The number after `label` at the start of a line, or `otherwise`. */
static double read_number(const char *path, const char *label, double otherwise)
{
    FILE *file = fopen(path, "r");
    char line[256], *end = nullptr;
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

/* A file of the control group in `folder`, as a number. It is infinite if absent, "max" or -1. */
static double read_limit(const char *folder, const char *file, const char *label)
{
    char path[2 * PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    double limit = read_number(path, label, INFINITY);
    return limit > 0 ? limit : INFINITY;
}

/* Each reads the files of both versions; a folder has only one's. */
static double memory_limit_in(const char *folder)
{
    return fmin(read_limit(folder, "memory.max", ""),
                read_limit(folder, "memory.limit_in_bytes", ""));
}

static double cpu_limit_in(const char *folder)
{
    char label[32];
    double quota = read_limit(folder, "cpu.max", ""); /* "QUOTA PERIOD" */
    snprintf(label, sizeof label, "%.0f ", quota);
    if (isfinite(quota))
        return quota / read_limit(folder, "cpu.max", label);
    quota = read_limit(folder, "cpu.cfs_quota_us", "");
    return isfinite(quota) ? quota / read_limit(folder, "cpu.cfs_period_us", "") : INFINITY;
}

/* A line of `membership` reads "4:cpu,cpuacct:/path", or "0::/path" in version 2. Slurm and
 * containers set their limits on that group or on one above it. */
static double least_limit(const char *membership, const char *root, double (*in)(const char *))
{
    double limit = INFINITY;
    FILE *file = fopen(membership, "r");
    for (char line[PATH_BYTES], folder[3 * PATH_BYTES / 2];
         file && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (!rest ||
            (*controllers && !strstr(controllers, "memory") && !strstr(controllers, "cpu")))
            continue;
        for (char *cut = strchr(rest, '\n'); cut; cut = strrchr(rest, '/')) {
            *cut = '\0';
            snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, rest);
            limit = fmin(limit, in(folder));
        }
    }
    if (file)
        fclose(file);
    return limit;
}

double cgroup_memory(const char *membership, const char *root)
{
    return least_limit(membership, root, memory_limit_in);
}

double cgroup_cpus(const char *membership, const char *root)
{
    return least_limit(membership, root, cpu_limit_in);
}

void memory_require(double bytes, const char *job)
{
    double held = KIB * read_number("/proc/self/status", "VmRSS:", 0);
    double room = fmin(KIB * read_number("/proc/meminfo", "MemAvailable:", INFINITY),
                       cgroup_memory(OWN_CGROUPS, CGROUP_ROOT) - held);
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
 * that the rest of a pipeline needs: on 2 cores a small pc1-score | null-grid took four times the
 * CPU. Under `ulimit -v` those threads also wait for ever for their buffers. Shown one CPU,
 * OpenBLAS starts none and libgomp sleeps. */
static cpu_set_t allowed_cpus;

static void hide_cpus(int, char **, char **environment)
{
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

[[gnu::section(".preinit_array"),
  gnu::used]] static void (*const BEFORE_LIBRARIES)(int, char **, char **) = hide_cpus;

[[gnu::constructor]] static void show_cpus(void)
{
    if (CPU_COUNT(&allowed_cpus) == 0)
        return;
    sched_setaffinity(0, sizeof allowed_cpus, &allowed_cpus);
    if (!getenv("OMP_NUM_THREADS"))
        omp_set_num_threads(CPU_COUNT(&allowed_cpus));
}

size_t threads_default(void)
{
    if (getenv("OMP_NUM_THREADS"))
        return size_min(threads_count(), LIMIT_THREADS);
    double quota = ceil(cgroup_cpus(OWN_CGROUPS, CGROUP_ROOT));
    return size_min(threads_count(), (size_t)fmin(fmax(quota, 1), MOST_THREADS_UNASKED));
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
