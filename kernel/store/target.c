#include "store/target.h"

#include "base/memory.h"
#include "base/paths.h"
#include "store/checkpoint/identity.h"
#include "store/provenance.h"
#include "store/shards.h"

#include <fnmatch.h>
#include <glob.h>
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

/* Not what bale names as a shard, of which there may be thousands. */
static bool may_be_merged(const char *path)
{
    const char *name = bale_name_of(path);
    return fnmatch("[0-9]*-of-[0-9]*", name, 0) != 0 && fnmatch("*.[0-9]*-of-[0-9]*", name, 0) != 0 &&
           !strstr(name, ".partial.");
}

/* Of the path's folder, with what glob would take for a pattern escaped. NULL if out of memory. */
static char *pattern_of_folder(const char *path)
{
    char *pattern = calloc(2 * strlen(path) + 1, 1);
    for (char *end = pattern; end && path < bale_name_of(path); *end++ = *path++)
        if (strchr("\\*?[{", *path))
            *end++ = '\\';
    return pattern;
}

/* A shard does not know who reads it, so the likely places are searched. `except` may be NULL. */
static bale_status check_neighbours(const char *path, bool in_folder, const char *except)
{
    char *folder = pattern_of_folder(path);
    char *pattern = folder ? bale_format("%s{,../}{*,*/*.{vtkhdf,hdf,h5}}", folder) : NULL;
    glob_t found = {0};
    const bool is_listed = pattern && glob(pattern, GLOB_BRACE, NULL, &found) != GLOB_NOSPACE;
    bale_status status = is_listed ? BALE_OK : bale_out_of_memory();
    for (size_t i = 0; i < found.gl_pathc && status == BALE_OK; i++)
        if (may_be_merged(found.gl_pathv[i]) && !(except && bale_is_same_file(found.gl_pathv[i], except)))
            status = check_not_read_by(found.gl_pathv[i], path, in_folder);
    globfree(&found);
    free(pattern);
    free(folder);
    return status;
}

static bale_status is_shard_of_another_run(const char *path, const char *identity, bool *is_other)
{
    bale_file_info *info = NULL;
    bale_status status = bale_is_hdf5(path) ? bale_read_provenance(path, &info) : BALE_EFILE;
    const bool is_shard = status == BALE_OK && info->shard_count > 1;
    if (is_shard)
        status = identity ? bale_check_same_run(info, identity) : BALE_EFILE;
    bale_file_free_info(info);
    *is_other = is_shard && status != BALE_OK;
    return status == BALE_EMEMORY ? status : BALE_OK;
}

bale_status bale_check_not_read(const char *path, const char *input)
{
    BALE_TRY(bale_check_target(path, input, true));
    return bale_exists(path) ? check_not_read_by(input, path, false) : BALE_OK;
}

bale_status bale_check_output(const char *path, const char *input, bool force, const char *identity)
{
    bool is_other = false;
    BALE_TRY(bale_check_not_read(path, input));
    BALE_TRY(force ? is_shard_of_another_run(path, identity, &is_other) : bale_check_target(path, input, false));
    return is_other ? check_neighbours(path, false, NULL) : BALE_OK;
}

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

bool bale_owns_folder(const char *owner, const char *folder, const char *input)
{
    struct stat merged;
    struct stat entry;
    char **files = NULL;
    size_t count = 0;
    size_t own = 0;
    bool owns = stat(owner, &merged) == 0 && merged.st_nlink == 1 && lstat(folder, &entry) == 0 &&
                S_ISDIR(entry.st_mode) && bale_list_folder(folder, is_entry, &files, &count) == BALE_OK &&
                count_shards_at(owner, folder, true, &own) == BALE_OK && own == count;
    for (size_t i = 0; owns && input && i < count; i++)
        owns = !bale_is_same_file(files[i], input);
    bale_free_paths(files, count);
    return owns && (!input || check_not_read_by(input, folder, true) == BALE_OK) &&
           check_neighbours(folder, true, owner) == BALE_OK;
}
