/* The limits of control groups, from a tree of files like the kernel's. */
#include "support.h"

#include "base/host.h"

#include <sys/stat.h>

#define V2 "sys/fs/cgroup/job/"
#define MEMORY "sys/fs/cgroup/memory/job/"
#define CPU "sys/fs/cgroup/cpu/job/"

static void save(const char *name, const char *text)
{
    char path[200];
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
        snprintf(path, sizeof path, "%.*s", (int)(slash - name), name);
        mkdir(path, 0700);
    }
    FILE *file = fopen(name, "we");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_tightest_ancestor_counts_less_what_it_uses(void **state)
{
    (void)state;
    assert_true(isinf(bale_memory_in_groups(".")) && isinf(bale_cores_in_groups(".")));
    save("proc/self/cgroup", "0::/job/step\n");
    save(V2 "step/memory.max", "max\n");
    save(V2 "step/cpu.max", "max 100000\n");
    assert_true(isinf(bale_memory_in_groups(".")) && isinf(bale_cores_in_groups(".")));
    save(V2 "memory.max", "1000\n");
    save(V2 "memory.current", "700\n");
    save(V2 "memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n");
    save(V2 "cpu.max", "250000 100000\n");
    assert_true(bale_memory_in_groups(".") == 600 && bale_cores_in_groups(".") == 2.5);
}

static void version_1_has_other_files(void **state)
{
    (void)state;
    save("proc/self/cgroup", "5:cpuset:/\n4:memory:/job\n3:cpu,cpuacct:/job\n");
    save(MEMORY "memory.limit_in_bytes", "1000\n");
    save(MEMORY "memory.usage_in_bytes", "900\n");
    save(MEMORY "memory.stat", "total_inactive_file 200\ntotal_active_file 100\n");
    save(CPU "cpu.cfs_period_us", "100000\n");
    save(CPU "cpu.cfs_quota_us", "-1\n");
    assert_true(bale_memory_in_groups(".") == 400 && isinf(bale_cores_in_groups(".")));
    save(CPU "cpu.cfs_quota_us", "300000\n");
    assert_true(bale_cores_in_groups(".") == 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_ancestor_counts_less_what_it_uses),
                                       cmocka_unit_test(version_1_has_other_files)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
