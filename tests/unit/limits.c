/* Control groups, in a made-up tree laid out as in the kernel's admin-guide/cgroup-v1 and -v2. */
#include "check.h"

#include "base/limits.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void put(const char *path, const char *text)
{
    char folder[100];
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

TEST(version_1_limits_come_from_the_group_or_one_above)
{
    put("one", "5:pids:/a\n4:memory:/job/step\n3:cpu,cpuacct:/job\n0::/\n");
    put("v1/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
    put("v1/memory/job/memory.limit_in_bytes", "1073741824\n");
    put("v1/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("v1/cpu,cpuacct/job/cpu.cfs_quota_us", "75000\n");
    put("v1/cpu,cpuacct/job/cpu.cfs_period_us", "50000\n");
    assert_near(cgroup_memory("one", "v1"), 0x1p30, 0);
    assert_near(cgroup_cpus("one", "v1"), 1.5, 0);
}

TEST(version_2_limits_too_and_none_is_infinite)
{
    put("two", "0::/job/step\n");
    put("v2/job/step/memory.max", "max\n");
    put("v2/job/step/cpu.max", "max 100000\n");
    assert_true(isinf(cgroup_memory("two", "v2")) && isinf(cgroup_cpus("two", "v2")));
    put("v2/memory.max", "4096\n");
    put("v2/job/cpu.max", "300000 100000\n");
    assert_near(cgroup_memory("two", "v2"), 4096, 0);
    assert_near(cgroup_cpus("two", "v2"), 3, 0);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_limits_come_from_the_group_or_one_above),
        cmocka_unit_test(version_2_limits_too_and_none_is_infinite),
    };
    char folder[] = "/tmp/gsatools-cgroup-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return EXIT_FAILURE;
    int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0 || failed;
}
