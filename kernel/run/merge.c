#include "run/merge.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/paths.h"
#include "run/kind.h"
#include "store/provenance.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { USUAL_OPEN_FILES = 1024, READERS_OWN_FILES = 24 };

bool bale_has_too_many_shards(const char *path, size_t count)
{
    struct rlimit limit = {.rlim_cur = USUAL_OPEN_FILES};
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && count + READERS_OWN_FILES < BALE_MIN(limit.rlim_cur, USUAL_OPEN_FILES))
        return false;
    bale_set_message("%s: warning: a reader such as h5py keeps all %zu shards open, and reads as NaN any that its "
                     "limit on open files does not allow; raise that with  ulimit -n %zu,  or merge them with --copy",
                     path, count, 2 * count + 100);
    return true;
}

bale_status bale_merge_shards(bale_output *output, const char *const *paths, size_t count, const char *home)
{
    bale_shards shards;
    bale_status status = bale_shards_gather(&shards, paths, count, output->path, home);
    if (status == BALE_OK) {
        bale_file_info whole = *shards.of->info;
        whole.shards = shards.list;
        whole.shard_count = 1;
        status = bale_output_close(output, bale_kind_of_file(whole.kind)->merge(output, &shards, &whole));
    }
    bale_shards_free(&shards);
    return status;
}

bale_status bale_check_copy(const bale_output *output, const bale_file_info *source, uint64_t digest)
{
    if (digest == bale_digest_of(source))
        return BALE_OK;
    return bale_fail(BALE_EFILE, "cannot write %s: its source changed while it was read", output->path);
}

bale_status bale_check_room_for_copy(const bale_output *output, const bale_file_info *copy, double size)
{
    double room = 0;
    BALE_TRY(bale_free_disk(output->path, &room));
    if (size <= room || copy->compressed)
        return BALE_OK;
    return bale_fail(BALE_EFILE, "the copy needs %s of disk space, but only %s is free", bale_bytes_text(size).text,
                     bale_bytes_text(room).text);
}

/* Writes a file again as one that stands alone, through the writers that a run uses. */
static bale_status copy_into(bale_output *output, const char *path, bool compress)
{
    /* The copy gets checksums of its own, which would hide any damage. */
    BALE_TRY(bale_file_verify(path, NULL));
    bale_file_info *source = NULL;
    BALE_TRY(bale_read_provenance(path, &source));
    bale_file_info copy = *source;
    copy.shards = (char[]){""};
    copy.compressed = compress;
    const bale_status status = bale_kind_of_file(source->kind)->copy(output, path, source, &copy);
    bale_file_free_info(source);
    return status;
}

static bale_status is_whole(const char *path, bool *whole)
{
    bale_file_info *info = NULL;
    BALE_TRY(bale_read_provenance(path, &info));
    *whole = info->shard_count == 1;
    bale_file_free_info(info);
    return BALE_OK;
}

/* Shards are copied through a merged file that is never given a name. */
static bale_status copy_paths(bale_output *output, const char *const *paths, size_t count, bool compress)
{
    bool whole = false;
    BALE_TRY(count == 1 ? is_whole(*paths, &whole) : BALE_OK);
    if (whole)
        return copy_into(output, *paths, compress);
    char *name = bale_path_with_ending(output->path, ".merged");
    if (!name)
        return bale_out_of_memory();
    bale_output merged = {name, *paths, .force = true};
    bale_status status = bale_output_claim(&merged);
    if (status == BALE_OK)
        status = bale_merge_shards(&merged, paths, count, NULL);
    if (status == BALE_OK)
        status = copy_into(output, merged.partial.path, compress);
    bale_output_end(&merged, BALE_STOPPED);
    free(name);
    return status;
}

static bale_status check_output(const char *output, const char *const *paths, size_t count)
{
    char *partial = bale_partial_path(output);
    bale_status status = partial ? BALE_OK : bale_out_of_memory();
    for (size_t i = 0; i < count && status == BALE_OK; i++) {
        status = paths[i] ? bale_check_target(output, paths[i], true) : bale_null_argument();
        if (status == BALE_OK)
            status = bale_check_target(partial, paths[i], true);
    }
    free(partial);
    return status;
}

bale_status bale_file_merge(const char *const *shards, size_t count, const char *output,
                            const bale_merge_options *options)
{
    if (!shards || !output)
        return bale_null_argument();
    const bale_merge_options given = options ? *options : (bale_merge_options){0};
    if (count == 0)
        return bale_fail(BALE_EARGUMENT, "there are no shards to merge");
    if (given.compress && !given.copy)
        return bale_fail(BALE_EARGUMENT, "a merged file holds no data to compress, unless --copy is given");
    BALE_TRY(check_output(output, shards, count));
    bale_output file = {output, *shards, .force = given.force,
                        .compression_threads = given.compress ? bale_default_threads() : 0};
    bale_status status = bale_output_claim(&file);
    if (status == BALE_OK)
        status = given.copy ? copy_paths(&file, shards, count, given.compress)
                            : bale_merge_shards(&file, shards, count, NULL);
    BALE_TRY(bale_output_end(&file, status));
    if (!given.copy && given.warn && bale_has_too_many_shards(output, count))
        given.warn(given.context, bale_message());
    return BALE_OK;
}
