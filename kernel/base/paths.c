#include "base/paths.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

const char *bale_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *bale_folder_of(const char *path)
{
    const size_t length = (size_t)(bale_name_of(path) - path);
    return length ? strndup(path, length) : strdup("./");
}

char *bale_path_named_in(const char *file, const char *path, size_t length)
{
    return bale_format("%.*s%.*s", *path == '/' ? 0 : (int)(bale_name_of(file) - file), file, (int)length, path);
}

bool bale_ends_with(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) && strcmp(path + strlen(path) - strlen(ending), ending) == 0;
}

void bale_remove_numbered(const char *format, const char *folder, int64_t number)
{
    for (bool removed = true; removed; number++) {
        char *path = bale_format(format, folder, number);
        removed = path && unlink(path) == 0;
        free(path);
    }
}

char *bale_path_with_ending(const char *path, const char *ending)
{
    static const char extension[] = ".vtkhdf";
    const size_t stem = strlen(path) - (bale_ends_with(path, extension) ? strlen(extension) : 0);
    return bale_format("%.*s%s", (int)stem, path, ending);
}

const char *bale_extension_for(const char *output) { return bale_ends_with(output, ".h5") ? ".h5" : ".vtkhdf"; }

char *bale_dataset_path(const char *folder, const bale_job_options *job)
{
    const char *slash = bale_ends_with(folder, "/") ? "" : "/";
    return job->shard_count
               ? bale_format("%s%sdataset.%" PRId64 "-of-%" PRId64 ".h5", folder, slash, job->shard, job->shard_count)
               : bale_format("%s%sdataset.h5", folder, slash);
}

char *bale_partial_path(const char *output)
{
    char ending[32];
    snprintf(ending, sizeof ending, ".partial%s", bale_extension_for(output));
    return bale_path_with_ending(output, ending);
}

bool bale_exists(const char *path) { return access(path, F_OK) == 0; }

bool bale_is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool bale_is_folder(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

bale_status bale_list_folder(const char *folder, int (*is_wanted)(const struct dirent *entry), char ***paths,
                             size_t *count)
{
    struct dirent **entries = NULL;
    const int found = scandir(folder, &entries, is_wanted, versionsort);
    if (found < 0)
        return bale_fail(BALE_EFILE, "cannot read %s: %s", folder, strerror(errno));
    *paths = calloc((size_t)found + 1, sizeof **paths);
    *count = 0;
    for (int i = 0; i < found; i++) {
        char *path = *paths ? bale_format("%s/%s", folder, entries[i]->d_name) : NULL;
        if (path)
            (*paths)[(*count)++] = path;
        free(entries[i]);
    }
    free((void *)entries);
    return *paths && *count == (size_t)found ? BALE_OK : bale_out_of_memory();
}

void bale_free_paths(char **paths, size_t count)
{
    for (size_t i = 0; paths && i < count; i++)
        free(paths[i]);
    free((void *)paths);
}

void bale_sync_folder_of(const char *path)
{
    char *folder = bale_folder_of(path);
    const int descriptor = folder ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
    free(folder);
}

/* Both are absolute, and the folder ends with a slash. */
static char *climb_and_descend(const char *folder, const char *file)
{
    size_t common = 0;
    for (size_t i = 0; folder[i] && folder[i] == file[i]; i++)
        common = folder[i] == '/' ? i + 1 : common;
    char *path = strdup(file + common);
    for (const char *slash = strchr(folder + common, '/'); slash && path; slash = strchr(slash + 1, '/')) {
        char *shorter = path;
        path = bale_format("../%s", shorter);
        free(shorter);
    }
    return path;
}

char *bale_relative_path(const char *from_folder, const char *to_file)
{
    char *from = realpath(from_folder, NULL);
    char *home = from ? bale_folder_of(to_file) : NULL;
    char *real_home = home ? realpath(home, NULL) : NULL;
    /* The file may itself be a link, which then moves with its folder. */
    char *to = real_home
                   ? bale_format("%s%s%s", real_home, bale_ends_with(real_home, "/") ? "" : "/", bale_name_of(to_file))
                   : NULL;
    char *folder = to ? bale_format("%s%s", from, bale_ends_with(from, "/") ? "" : "/") : NULL;
    char *path = folder ? climb_and_descend(folder, to) : NULL;
    free(from);
    free(home);
    free(real_home);
    free(to);
    free(folder);
    return path;
}

bale_status bale_check_target(const char *path, const char *input, bool force)
{
    struct stat target;
    if (!*bale_name_of(path))
        return bale_fail(BALE_EARGUMENT, "the output '%s' names no file", path);
    if (lstat(path, &target) != 0)
        return errno == ENOENT ? BALE_OK : bale_write_failure(path, errno);
    if (S_ISLNK(target.st_mode))
        return bale_fail(BALE_EFILE, "cannot write %s: it is a symbolic link; give the path that it points to", path);
    if (!S_ISREG(target.st_mode))
        return bale_fail(BALE_EFILE, "cannot write %s: it is a folder or a device", path);
    if (bale_is_same_file(path, input))
        return bale_fail(BALE_EFILE, "cannot write %s: it is the input", path);
    return force ? BALE_OK : bale_fail(BALE_EFILE, "%s exists already; --force replaces it", path);
}

double bale_size_on_disk(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? (double)file.st_size : 0;
}

bale_status bale_free_disk(const char *path, double *bytes)
{
    char *folder = bale_folder_of(path);
    if (!folder)
        return bale_out_of_memory();
    struct statvfs disk;
    bale_status status = BALE_OK;
    if (statvfs(folder, &disk) != 0)
        status = bale_fail(BALE_EFILE, "cannot write in %s: %s", folder, strerror(errno));
    else /* some network file systems report no size at all */
        *bytes = disk.f_blocks ? (double)disk.f_bavail * (double)disk.f_frsize : (double)INT64_MAX;
    free(folder);
    return status;
}
