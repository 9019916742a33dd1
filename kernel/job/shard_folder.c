#include "job/shard_folder.h"

#include "base/memory.h"
#include "base/paths.h"
#include "io/merge.h"
#include "io/provenance.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *working, *final, *replaced;
} folders;

typedef bale_status folder_task(bale_output *top, const folders *f, void *context);

static bale_status with_folders(bale_output *top, folder_task *task, void *context)
{
    const folders f = {bale_beside(top->path, ".partial.shards"), bale_beside(top->path, ".shards"),
                       bale_beside(top->path, ".replaced.shards")};
    const bale_status status = f.working && f.final && f.replaced ? task(top, &f, context) : bale_out_of_memory();
    free(f.working);
    free(f.final);
    free(f.replaced);
    return status;
}

char *bale_shard_path(const char *output, bale_share share)
{
    char *folder = bale_beside(output, ".partial.shards");
    char *path = folder ? bale_format("%s/%" PRIu64 "-of-%" PRIu64 "%s", folder, share.index, share.count,
                                      bale_extension_for(output))
                        : NULL;
    free(folder);
    return path;
}

static bool exists(const char *path) { return access(path, F_OK) == 0; }

/* Whatever bale did not put there stays, and so then does the folder. */
static void remove_shards(const char *folder)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (fnmatch("[0-9]*-of-[0-9]*.vtkhdf", entry->d_name, 0) == 0 ||
            fnmatch("[0-9]*-of-[0-9]*.h5", entry->d_name, 0) == 0 ||
            fnmatch("[0-9]*-of-[0-9]*.partial.checkpoint*", entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
}

static bale_status move(const char *from, const char *to)
{
    return rename(from, to) == 0 ? BALE_OK : bale_write_failure(to, errno);
}

static bale_status refuse_to_replace(const folders *f)
{
    return bale_fail(BALE_EFILE,
                     "%s holds the data of an earlier run, which its merged file needs even if that has been renamed; "
                     "choose another output, or --force replaces them",
                     f->final);
}

static bale_status check(bale_output *top, const folders *f, void *unused)
{
    (void)unused;
    if (exists(f->final) && !top->force && top->shard_count <= 1)
        return refuse_to_replace(f);
    return BALE_OK;
}

bale_status bale_check_shard_folder(bale_output *top) { return with_folders(top, check, NULL); }

static bool has_been_merged(const bale_output *top)
{
    bale_file_info *info = NULL;
    const bool is_merged = bale_read_provenance(top->partial.path, &info) == BALE_OK && info->complete;
    bale_file_free_info(info);
    return is_merged;
}

static bale_status open_folder(bale_output *top, const folders *f, void *count)
{
    /* It was killed between naming the folder and naming the file. Otherwise that folder is an older output's. */
    if (top->shard_count > 1 && !exists(f->working) && exists(f->final) && has_been_merged(top))
        BALE_TRY(move(f->final, f->working));
    if (top->shard_count <= 1 && top->force)
        remove_shards(f->working);
    if (mkdir(f->working, 0777) != 0 && errno != EEXIST)
        return bale_write_failure(f->working, errno);
    top->shard_count = *(const uint64_t *)count;
    return bale_output_save_notes(top);
}

bale_status bale_open_shard_folder(bale_output *top, uint64_t count) { return with_folders(top, open_folder, &count); }

static bale_status merge_files(bale_output *top, const folders *f, char **paths, double *bytes)
{
    for (uint64_t i = 0; i < top->shard_count; i++) {
        paths[i] = bale_shard_path(top->path, (bale_share){i, top->shard_count});
        if (!paths[i])
            return bale_out_of_memory();
        *bytes += bale_size_on_disk(paths[i]);
    }
    bale_shards shards;
    bale_status status = bale_shards_gather(&shards, (const char *const *)paths, top->shard_count, top->path, f->final);
    if (status == BALE_OK)
        status = bale_merge_into(top, &shards);
    bale_shards_free(&shards);
    return status;
}

/* An earlier output's shards go only once all that replaces them is on the disk. */
static bale_status merge(bale_output *top, const folders *f, void *bytes)
{
    char **paths = calloc(top->shard_count, sizeof *paths);
    const bale_status status = paths ? merge_files(top, f, paths, bytes) : bale_out_of_memory();
    bale_free_paths(paths, top->shard_count);
    BALE_TRY(status);
    BALE_TRY(bale_partial_sync(&top->partial));
    if (exists(f->final)) {
        remove_shards(f->replaced);
        BALE_TRY(top->force ? move(f->final, f->replaced) : refuse_to_replace(f));
    }
    BALE_TRY(move(f->working, f->final));
    remove_shards(f->replaced);
    return BALE_OK;
}

bale_status bale_merge_shard_folder(bale_output *top, double *bytes) { return with_folders(top, merge, bytes); }

bool bale_drop_shard_folder(const bale_output *top)
{
    char *folder = bale_beside(top->path, ".partial.shards");
    const bool is_gone = folder && rmdir(folder) == 0;
    free(folder);
    return is_gone;
}

static bale_status clear(bale_output *top, const folders *f, void *has_orphans)
{
    remove_shards(f->working);
    *(bool *)has_orphans = exists(f->final);
    bale_set_message("%s: warning: it no longer uses the shards in %s", top->path, f->final);
    return BALE_OK;
}

bool bale_clear_shard_folder(bale_output *top)
{
    bool has_orphans = false;
    with_folders(top, clear, &has_orphans);
    return has_orphans;
}
