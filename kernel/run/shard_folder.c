#include "run/shard_folder.h"

#include "base/memory.h"
#include "base/paths.h"
#include "run/merge.h"
#include "store/provenance.h"
#include "store/shards.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORKING ".partial.shards"

typedef struct {
    char *working, *final, *replaced;
} folders;

char *bale_shard_path(const char *output, bale_share share)
{
    char *folder = bale_path_with_ending(output, WORKING);
    char *path = folder ? bale_format("%s/%" PRIu64 "-of-%" PRIu64 "%s", folder, share.index, share.count,
                                      bale_extension_for(output))
                        : NULL;
    free(folder);
    return path;
}

/* Whatever bale did not put there stays, and so then does the folder. */
static void remove_shards(const char *folder)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (fnmatch("[0-9]*-of-[0-9]*.vtkhdf", entry->d_name, 0) == 0 ||
            fnmatch("[0-9]*-of-[0-9]*.h5", entry->d_name, 0) == 0 ||
            fnmatch("[0-9]*-of-[0-9]*.partial.checkpoint*", entry->d_name, 0) == 0 ||
            fnmatch("[0-9]*-of-[0-9]*.partial.lock", entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
}

static bale_status move(const char *from, const char *to)
{
    return rename(from, to) == 0 ? BALE_OK : bale_write_failure(to, errno);
}

char *bale_shard_folder_of(const char *merged_path)
{
    bale_file_info *info = NULL;
    const bool is_merged = bale_is_hdf5(merged_path) && bale_read_provenance(merged_path, &info) == BALE_OK &&
                           info->complete && *info->shards;
    char *folder = is_merged ? bale_next_shard_path(merged_path, &(const char *){info->shards}) : NULL;
    bale_file_free_info(info);
    if (folder && bale_name_of(folder) > folder)
        folder[bale_name_of(folder) - folder - 1] = '\0';
    if (folder && bale_ends_with(folder, ".shards"))
        return folder;
    free(folder);
    return NULL;
}

static bale_status open_folder(bale_output *whole, const char *working, uint64_t count)
{
    /* It was killed between naming the folder and naming the file. */
    char *named = whole->shard_count > 1 && !bale_exists(working) ? bale_shard_folder_of(whole->partial.path) : NULL;
    const bale_status status = named && bale_exists(named) ? move(named, working) : BALE_OK;
    free(named);
    BALE_TRY(status);
    if (whole->shard_count <= 1 && whole->force)
        remove_shards(working);
    if (mkdir(working, 0777) != 0 && errno != EEXIST)
        return bale_write_failure(working, errno);
    whole->shard_count = count;
    return bale_output_save_prepass(whole);
}

bale_status bale_open_shard_folder(bale_output *whole, uint64_t count)
{
    char *working = bale_path_with_ending(whole->path, WORKING);
    const bale_status status = working ? open_folder(whole, working, count) : bale_out_of_memory();
    free(working);
    return status;
}

/* One that is free, or that only the file which is being replaced has any use for. NULL if out of memory. */
static char *choose_final_name(const bale_output *whole, const char *input)
{
    for (unsigned number = 1;; number++) {
        char ending[32];
        snprintf(ending, sizeof ending, number > 1 ? ".%u.shards" : ".shards", number);
        char *name = bale_path_with_ending(whole->path, ending);
        if (!name || lstat(name, &(struct stat){0}) != 0 ||
            (whole->force && bale_owns_folder(whole->path, name, input)))
            return name;
        free(name);
    }
}

static bale_status merge_files(bale_output *whole, const folders *f, char **paths, double *bytes)
{
    for (uint64_t i = 0; i < whole->shard_count; i++) {
        paths[i] = bale_shard_path(whole->path, (bale_share){i, whole->shard_count});
        if (!paths[i])
            return bale_out_of_memory();
        *bytes += bale_size_on_disk(paths[i]);
    }
    return bale_merge_shards(whole, (const char *const *)paths, whole->shard_count, f->final);
}

/* An earlier output's shards go only once all that replaces them is on the disk. */
static bale_status merge(bale_output *whole, const folders *f, double *bytes)
{
    char **paths = calloc(whole->shard_count, sizeof *paths);
    const bale_status status = paths ? merge_files(whole, f, paths, bytes) : bale_out_of_memory();
    bale_free_paths(paths, whole->shard_count);
    BALE_TRY(status);
    BALE_TRY(bale_partial_sync(&whole->partial));
    if (bale_exists(f->final)) {
        remove_shards(f->replaced);
        BALE_TRY(move(f->final, f->replaced));
    }
    BALE_TRY(move(f->working, f->final));
    remove_shards(f->replaced);
    return BALE_OK;
}

bale_status bale_merge_shard_folder(bale_output *whole, const char *input, double *bytes)
{
    const folders f = {bale_path_with_ending(whole->path, WORKING), choose_final_name(whole, input),
                       bale_path_with_ending(whole->path, ".replaced.shards")};
    const bale_status status = f.working && f.final && f.replaced ? merge(whole, &f, bytes) : bale_out_of_memory();
    free(f.working);
    free(f.final);
    free(f.replaced);
    return status;
}

bool bale_drop_shard_folder(const bale_output *whole)
{
    char *folder = bale_path_with_ending(whole->path, WORKING);
    const bool is_gone = folder && rmdir(folder) == 0;
    free(folder);
    return is_gone;
}

void bale_clear_shard_folder(const bale_output *whole)
{
    char *folder = bale_path_with_ending(whole->path, WORKING);
    if (folder)
        remove_shards(folder);
    free(folder);
}
