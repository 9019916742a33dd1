#include "store/shards.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/source.h"
#include "store/checkpoint/identity.h"
#include "store/hdf5/seal.h"
#include "store/provenance.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { DIGEST_DIGITS = 16 };

static bale_status check_whole(const char *path, const bale_file_info *info)
{
    if (!info->complete)
        return bale_fail(BALE_EFILE, "cannot merge %s: its run has not finished; --resume goes on with it", path);
    if (*info->shards)
        return bale_fail(BALE_EFILE,
                         "cannot merge %s: it has been merged already; alone, --copy makes it stand by itself", path);
    bale_h5 h5;
    if (bale_h5_open(&h5, path) == BALE_OK)
        bale_check_seal(&h5);
    return bale_h5_close(&h5);
}

static bale_status check_alike(const bale_shard *first, const bale_shard *other)
{
    bale_file_info like_first = *other->info;
    like_first.compressed = first->info->compressed;
    const bale_share share = {0, (uint64_t)first->info->shard_count};
    char *ours = bale_identity_of(first->info, share);
    char *theirs = bale_identity_of(&like_first, share);
    bale_status status = ours && theirs ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK && !bale_identities_match(ours, first->path, theirs, other->path))
        status = bale_fail(BALE_EFILE, "cannot merge shards of different runs: %s", bale_message());
    else if (status == BALE_OK && first->info->shard_count != other->info->shard_count)
        status = bale_fail(BALE_EFILE,
                           "cannot merge shards of different runs: %s is one of %" PRId64 ", and %s is one of %" PRId64,
                           first->path, first->info->shard_count, other->path, other->info->shard_count);
    free(ours);
    free(theirs);
    return status;
}

static bale_status find_link(bale_shard *shard, const char *output, const char *home)
{
    char *folder = bale_folder_of(output);
    if (folder)
        shard->link = home ? bale_format("%s/%s", bale_name_of(home), bale_name_of(shard->path))
                           : bale_relative_path(folder, shard->path);
    free(folder);
    if (!shard->link)
        return bale_write_failure(output, errno);
    return strchr(shard->link, '\n') ? bale_fail(BALE_EARGUMENT, "a shard's path must not have a line end in it")
                                     : BALE_OK;
}

/* It takes the shard, unless it fails. */
static bale_status place(bale_shards *shards, const bale_shard *shard, const bale_shard **first)
{
    BALE_TRY(check_whole(shard->path, shard->info));
    if (*first) {
        BALE_TRY(check_alike(*first, shard));
    } else {
        shards->of = calloc((size_t)shard->info->shard_count, sizeof *shards->of);
        if (!shards->of)
            return bale_out_of_memory();
        shards->count = (size_t)shard->info->shard_count;
    }
    bale_shard *slot = &shards->of[shard->info->shard];
    if (slot->info)
        return bale_fail(BALE_EFILE, "cannot merge: shard %" PRId64 " is there twice, as %s and as %s",
                         shard->info->shard, slot->path, shard->path);
    *slot = *shard;
    *first = *first ? *first : slot;
    return BALE_OK;
}

static bale_status check_none_missing(const bale_shards *shards, size_t given)
{
    char numbers[100] = "";
    for (size_t i = 0, listed = 0; i < shards->count; i++) {
        const size_t length = strlen(numbers);
        if (!shards->of[i].info && listed++ <= 10)
            snprintf(numbers + length, sizeof numbers - length, listed > 10 ? ", ..." : ", %zu", i);
    }
    if (!*numbers)
        return BALE_OK;
    const size_t missing = shards->count - given;
    return bale_fail(BALE_EFILE,
                     "cannot merge: of %zu shards, %zu %s missing: number%s %s; --resume finishes any that is still "
                     "named as partial",
                     shards->count, missing, missing == 1 ? "is" : "are", missing == 1 ? "" : "s", numbers + 2);
}

static bale_status make_list(bale_shards *shards)
{
    size_t size = 1;
    for (size_t i = 0; i < shards->count; i++)
        size += strlen(shards->of[i].link) + DIGEST_DIGITS + 2;
    if (size > BALE_MAX_SOURCE_BYTES)
        return bale_fail(BALE_EARGUMENT, "the paths of the shards are too long; put the merged file beside them");
    char *next = shards->list = calloc(size, 1);
    for (size_t i = 0; next && i < shards->count; i++)
        next += sprintf(next, "%016" PRIx64 " %s\n", bale_digest_of(shards->of[i].info), shards->of[i].link);
    return next ? BALE_OK : bale_out_of_memory();
}

bale_status bale_shards_gather(bale_shards *shards, const char *const *paths, size_t count, const char *output,
                               const char *home)
{
    *shards = (bale_shards){0};
    const bale_shard *first = NULL;
    for (size_t i = 0; i < count; i++) {
        bale_shard shard = {.path = paths[i]};
        BALE_TRY(bale_read_provenance(shard.path, &shard.info));
        bale_status status = find_link(&shard, output, home);
        if (status == BALE_OK)
            status = place(shards, &shard, &first);
        if (status != BALE_OK) {
            free(shard.link);
            bale_file_free_info(shard.info);
            return status;
        }
    }
    BALE_TRY(check_none_missing(shards, count));
    return make_list(shards);
}

void bale_shards_free(bale_shards *shards)
{
    for (size_t i = 0; i < shards->count; i++) {
        free(shards->of[i].link);
        bale_file_free_info(shards->of[i].info);
    }
    free(shards->of);
    free(shards->list);
}

/* The digest alone would let through one with other parts or fields. */
static bale_status check_identity(const bale_file_info *whole, bale_share share, const char *digest,
                                  const bale_file_info *shard)
{
    bale_file_info like_whole = *shard;
    like_whole.compressed = whole->compressed;
    char *wanted = bale_identity_of(whole, share);
    char *found = bale_identity_of(&like_whole, bale_share_in(shard));
    bale_status status = wanted && found ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK && !bale_identities_match(wanted, "the merged file", found, "the shard"))
        status = BALE_EFILE;
    else if (status == BALE_OK &&
             (strncmp(shard->digest, digest, DIGEST_DIGITS) != 0 || !shard->complete || *shard->shards))
        status = bale_fail(BALE_EFILE, "their digests differ");
    free(wanted);
    free(found);
    return status;
}

typedef struct {
    const char *path;
    const bale_file_info *info;
    bale_shard_visitor *visit;
    void *context;
} shard_walk;

static bale_status visit_shard(const shard_walk *walk, bale_share share, const char *path, const char *digest)
{
    if (access(path, F_OK) != 0)
        return bale_fail(BALE_EFILE, "%s needs the shard %s, which is missing", walk->path, path);
    bale_file_info *shard = NULL;
    BALE_TRY(bale_read_provenance(path, &shard));
    bale_status status = check_identity(walk->info, share, digest, shard);
    if (status == BALE_EFILE)
        bale_set_message("%s needs the shard %s, which has been replaced by another: %s", walk->path, path,
                         bale_message());
    if (status == BALE_OK && walk->visit)
        status = walk->visit(walk->context, path, shard);
    bale_file_free_info(shard);
    return status;
}

char *bale_next_shard_path(const char *merged_path, const char **line)
{
    const char *text = *line;
    const int length = (int)strcspn(text, "\n");
    const int skipped = BALE_MIN(length, DIGEST_DIGITS + 1);
    *line += length + (text[length] == '\n');
    return bale_format("%.*s%.*s", (int)(bale_name_of(merged_path) - merged_path), merged_path, length - skipped,
                       text + skipped);
}

bale_status bale_each_shard(const char *path, const bale_file_info *info, bale_shard_visitor *visit, void *context)
{
    const shard_walk walk = {path, info, visit, context};
    char *real = realpath(path, NULL);
    bale_status status = real ? BALE_OK : bale_fail(BALE_EFILE, "cannot read %s: %s", path, strerror(errno));
    const char *line = info->shards;
    for (bale_share share = {0, (uint64_t)info->merged_shards}; share.index < share.count && status == BALE_OK;
         share.index++) {
        const char *digest = line;
        char *found = bale_next_shard_path(real, &line);
        status = found ? visit_shard(&walk, share, found, digest) : bale_out_of_memory();
        free(found);
    }
    free(real);
    return status;
}

bale_status bale_file_read_info(const char *path, bale_file_info **info)
{
    if (!path || !info)
        return bale_null_argument();
    BALE_TRY(bale_read_provenance(path, info));
    const bale_status status = bale_each_shard(path, *info, NULL, NULL);
    if (status != BALE_OK) {
        bale_file_free_info(*info);
        *info = NULL;
    }
    return status;
}
