#include "io/target.h"

#include "base/memory.h"
#include "base/paths.h"
#include "io/provenance.h"
#include "io/settings.h"
#include "io/shards.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

/* *count gets how many of a file's shards are at a path, or with `in_folder` lie in it. Any other file has none. */
static bale_status count_shards_at(const char *file, const char *path, bool in_folder, size_t *count)
{
    bale_file_info *info = NULL;
    *count = 0;
    const bale_status read = bale_is_hdf5(file) ? bale_read_provenance(file, &info) : BALE_EFILE;
    char *real = read == BALE_OK ? realpath(file, NULL) : NULL;
    bale_status status = read == BALE_EMEMORY ? read : BALE_OK;
    for (const char *line = real ? info->shards : ""; *line && status == BALE_OK;) {
        char *shard = bale_next_shard_path(real, &line);
        char *folder = shard ? bale_folder_of(shard) : NULL;
        status = folder ? BALE_OK : bale_out_of_memory();
        *count += folder && bale_exists(shard) && bale_is_same_file(in_folder ? folder : shard, path);
        free(folder);
        free(shard);
    }
    free(real);
    bale_file_free_info(info);
    return status;
}

static bale_status check_not_read_by(const char *file, const char *path, bool in_folder)
{
    size_t count = 0;
    BALE_TRY(count_shards_at(file, path, in_folder, &count));
    if (count == 0)
        return BALE_OK;
    while (strncmp(file, "./", 2) == 0)
        file += 2;
    return bale_fail(BALE_EFILE,
                     "cannot write %s: it is a shard of %s, which would lose those numbers; remove that first, or "
                     "choose another name",
                     path, file);
}

/* Not what is named as a shard, of which there may be thousands. */
static int may_be_merged(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return (bale_ends_with(name, ".vtkhdf") || bale_ends_with(name, ".hdf") || bale_ends_with(name, ".h5")) &&
           fnmatch("*[0-9]-of-[0-9]*", name, 0) != 0 && !strstr(name, ".partial.");
}

/* In the folder that lies so far from the path's own. `except` may be NULL. */
static bale_status check_neighbours(const char *path, bool in_folder, const char *way, const char *except)
{
    char *folder = bale_format("%.*s%s", (int)(bale_name_of(path) - path), path, way);
    char **files = NULL;
    size_t count = 0;
    bale_status status = folder ? bale_list_folder(folder, may_be_merged, &files, &count) : bale_out_of_memory();
    status = status == BALE_EFILE ? BALE_OK : status; /* one that cannot be listed */
    for (size_t i = 0; i < count && status == BALE_OK; i++)
        if (!except || !bale_is_same_file(files[i], except))
            status = check_not_read_by(files[i], path, in_folder);
    bale_free_paths(files, count);
    free(folder);
    return status;
}

static bale_status is_shard_of_another_run(const char *path, const char *settings, bool *is_other)
{
    bale_file_info *info = NULL;
    const bale_status read = bale_is_hdf5(path) ? bale_read_provenance(path, &info) : BALE_EFILE;
    *is_other = read == BALE_OK && info->shard_count > 1;
    char *theirs = *is_other ? bale_settings_of(info, bale_share_in(info)) : NULL;
    bale_file_free_info(info);
    if (read == BALE_EMEMORY || (*is_other && !theirs))
        return bale_out_of_memory();
    *is_other = *is_other && !(settings && strcmp(settings, theirs) == 0);
    free(theirs);
    return BALE_OK;
}

bale_status bale_check_not_read(const char *path, const char *input)
{
    BALE_TRY(bale_check_target(path, input, true));
    return bale_exists(path) ? check_not_read_by(input, path, false) : BALE_OK;
}

bale_status bale_check_output(const char *path, const char *input, bool force, const char *settings)
{
    bool is_other = false;
    BALE_TRY(bale_check_not_read(path, input));
    BALE_TRY(force ? is_shard_of_another_run(path, settings, &is_other) : bale_check_target(path, input, false));
    BALE_TRY(is_other ? check_neighbours(path, false, ".", NULL) : BALE_OK);
    return is_other ? check_neighbours(path, false, "..", NULL) : BALE_OK;
}

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

bool bale_owns_folder(const char *merged_path, const char *folder)
{
    struct stat merged;
    struct stat entry;
    char **files = NULL;
    size_t count = 0;
    size_t own = 0;
    const bool owns = stat(merged_path, &merged) == 0 && merged.st_nlink == 1 && lstat(folder, &entry) == 0 &&
                      S_ISDIR(entry.st_mode) && bale_list_folder(folder, is_entry, &files, &count) == BALE_OK &&
                      count_shards_at(merged_path, folder, true, &own) == BALE_OK && own == count;
    bale_free_paths(files, count);
    return owns && check_neighbours(folder, true, ".", merged_path) == BALE_OK;
}
