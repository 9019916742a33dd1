#include "store/shards.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/source.h"
#include "store/checkpoint/identity.h"
#include "store/hdf5/seal.h"
#include "store/provenance.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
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
