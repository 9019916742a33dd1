#include "base/host.h"

#include <bale/backend.h>
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>

/* Copies what follows `key` on the first line of a file that has it at the start, or anywhere if it starts with ':'. */
static bool find_line(const char *path, const char *key, char *rest, size_t size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[PATH_MAX];
    const char *found = NULL;
    while (!found && fgets(line, sizeof line, file))
        found = *key == ':' || strncmp(line, key, strlen(key)) == 0 ? strstr(line, key) : NULL;
    fclose(file);
    if (!found)
        return false;
    found += strlen(key);
    found += strspn(found, ": \t");
    snprintf(rest, size, "%.*s", (int)strcspn(found, "\n"), found);
    return true;
}

/* NaN if the file is missing, or says "max" or -1. */
static double read_number(const char *folder, const char *file, const char *key, int place)
{
    char path[PATH_MAX];
    char text[64];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    if (!find_line(path, key, text, sizeof text))
        return NAN;
    const char *start = place ? text + strcspn(text, " ") : text;
    char *end = NULL;
    const long long number = strtoll(start, &end, 10);
    return end == start || number < 0 ? (double)NAN : (double)number;
}

/* Files that are only cached give way to anything else. */
static double memory_in_v2(const char *group)
{
    const double cached =
        read_number(group, "memory.stat", "inactive_file", 0) + read_number(group, "memory.stat", "active_file", 0);
    return read_number(group, "memory.max", "", 0) - fmax(read_number(group, "memory.current", "", 0) - cached, 0);
}

static double memory_in_v1(const char *group)
{
    const double cached = read_number(group, "memory.stat", "total_inactive_file", 0) +
                          read_number(group, "memory.stat", "total_active_file", 0);
    return read_number(group, "memory.limit_in_bytes", "", 0) -
           fmax(read_number(group, "memory.usage_in_bytes", "", 0) - cached, 0);
}

static double cores_in_v2(const char *group)
{
    return read_number(group, "cpu.max", "", 0) / read_number(group, "cpu.max", "", 1);
}

static double cores_in_v1(const char *group)
{
    return read_number(group, "cpu.cfs_quota_us", "", 0) / read_number(group, "cpu.cfs_period_us", "", 0);
}

/* Schedulers set their limit on the job's group, which may be any ancestor of ours. */
static double least_in_groups(const char *root, const char *controller, const char *mount,
                              double (*allowance)(const char *group))
{
    char list[PATH_MAX / 4];
    char group[PATH_MAX / 4];
    snprintf(list, sizeof list, "%s/proc/self/cgroup", root);
    if (!find_line(list, controller, group, sizeof group))
        return INFINITY;
    double least = INFINITY;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX / 2];
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, mount, group);
        least = fmin(least, allowance(folder));
    }
    return least;
}

double bale_memory_in_groups(const char *root)
{
    return fmax(fmin(least_in_groups(root, "0::", "", memory_in_v2),
                     least_in_groups(root, ":memory:", "/memory", memory_in_v1)),
                0);
}

double bale_cores_in_groups(const char *root)
{
    return fmin(least_in_groups(root, "0::", "", cores_in_v2),
                fmin(least_in_groups(root, ":cpu,cpuacct:", "/cpu", cores_in_v1),
                     least_in_groups(root, ":cpu:", "/cpu", cores_in_v1)));
}

double bale_share_of_memory(int processes)
{
    double least =
        fmin(1024 * read_number("/proc", "meminfo", "MemAvailable", 0), bale_memory_in_groups("")) / processes;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        least = fmin(least, (double)limit.rlim_cur);
    return least;
}

double bale_free_memory(void) { return bale_share_of_memory(1); }

static double cores_in(const char *variable)
{
    const char *text = getenv(variable);
    const long count = text ? strtol(text, NULL, 10) : 0;
    return count > 0 ? (double)count : (double)INFINITY;
}

/* Found once, since every batch call asks. */
static struct {
    bool are_asked_for;
    double of_job, of_task;
} cores;

static void find_cores(void)
{
    cores.are_asked_for = getenv("OMP_NUM_THREADS");
    cores.of_job = fmin(bale_cores_in_groups(""), fmin(cores_in("SLURM_CPUS_ON_NODE"), cores_in("NSLOTS")));
    cores.of_task = cores_in("SLURM_CPUS_PER_TASK");
}

int bale_share_of_threads(int processes, double share_of_cores)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_cores);
    const int most = omp_get_max_threads();
    if (cores.are_asked_for)
        return most;
    const double own = floor(most * share_of_cores + 1e-6);
    return (int)fmax(fmin(fmin(own, cores.of_task), ceil(cores.of_job / processes)), 1);
}

int bale_default_threads(void) { return bale_share_of_threads(1, 1); }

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
