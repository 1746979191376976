/* What a run may use: sizes of input, memory and CPUs. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stddef.h>

/* Sizes past which input is refused. gsatools(7) lists them for users. */
enum {
    LIMIT_LINE_MIB = 128,
    LIMIT_IDLE_LINES = 2000000, /* blank lines and comments in a row; a worksheet has half that */
    LIMIT_COLUMNS = 10000000,
    LIMIT_P_COLUMNS = 10000,
    LIMIT_ROWS = 200000000,
    LIMIT_SET_SIZE = 1000000,
    LIMIT_ONTOLOGY_LEVELS = 1000,
    LIMIT_DRAWS = 100000000,
    LIMIT_SHARDS = 100000,
    LIMIT_THREADS = 256,
};

/* The bytes and CPUs that control groups, version 1 or 2, allow; or infinity. `membership` is a
 * file like /proc/self/cgroup, and `root` a folder like /sys/fs/cgroup. */
double cgroup_memory(const char *membership, const char *root);
double cgroup_cpus(const char *membership, const char *root);

/* Fails at once if `bytes` more would not fit in what the machine, the control group and ulimit
 * allow, saying that `job` needs them. */
void memory_require(double bytes, const char *job);

/* OMP_NUM_THREADS if it is set, else the CPUs that affinity and quotas allow, at most 8. */
size_t threads_default(void);

void threads_use(size_t count);

/* The size of the next parallel region, and the caller's place in the current one. */
size_t threads_count(void);
size_t threads_index(void);

#endif
