#include "base/host.h"

#include <bale/backend.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>

/* Copies what follows `key` on the first line of a file that holds it. */
static bool find_line(const char *path, const char *key, char *rest, size_t size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[PATH_MAX];
    const char *found = NULL;
    while (!found && fgets(line, sizeof line, file))
        found = strstr(line, key);
    fclose(file);
    if (!found)
        return false;
    found += strlen(key);
    found += strspn(found, ": \t");
    snprintf(rest, size, "%.*s", (int)strcspn(found, "\n"), found);
    return true;
}

/* Infinite if the file is missing or says "max". */
static double read_limit(const char *path, const char *key)
{
    char text[64];
    if (!find_line(path, key, text, sizeof text))
        return INFINITY;
    char *end = NULL;
    const unsigned long long limit = strtoull(text, &end, 10);
    return end == text ? (double)INFINITY : (double)limit;
}

/* Schedulers set their limit on the job's group, which may be any ancestor of ours. */
static double group_limit(const char *controller, const char *mount, const char *file)
{
    char group[PATH_MAX / 2];
    if (!find_line("/proc/self/cgroup", controller, group, sizeof group))
        return INFINITY;
    double least = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        least = fmin(least, read_limit(path, ""));
    }
    return least;
}

double bale_free_memory(void)
{
    double least = 1024 * read_limit("/proc/meminfo", "MemAvailable");
    least = fmin(least, group_limit("0::", "/sys/fs/cgroup", "memory.max"));
    least = fmin(least, group_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        least = fmin(least, (double)limit.rlim_cur);
    return least;
}

double bale_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void bale_processor_name(char name[64])
{
    /* ARM's cpuinfo has no name. */
    struct utsname system;
    if (!find_line("/proc/cpuinfo", "model name", name, 64))
        snprintf(name, 64, "%.63s", uname(&system) == 0 ? system.machine : "unknown");
}
