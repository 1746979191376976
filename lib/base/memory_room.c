/* memory_require(): how much memory a job may still take. */
#include "base/memory.h"
#include "base/message.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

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
