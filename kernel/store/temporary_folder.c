#include "store/temporary_folder.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static FTS *open_tree(char *path) { return fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL); }

static void remove_tree(char *path)
{
    FTS *tree = open_tree(path);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));)
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
    if (tree)
        fts_close(tree);
}

/* A folder's marker has a hash of the paths and sizes of all its other files. So only what an export wrote is ever
 * replaced. */
#define MARKER ".bale-export"

typedef struct {
    bool has_entries, has_marker;
    uint64_t hash, marked;
} listing;

static bale_status list_tree(FTS *tree, const char *path, listing *found)
{
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        const bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
        if (entry->fts_info == FTS_NS)
            return entry->fts_errno == ENOENT ? BALE_OK : bale_write_failure(path, entry->fts_errno);
        if (entry->fts_level == 0 && !is_folder)
            return bale_fail(BALE_EFILE, "cannot write %s: it is a file or a link, and a folder is needed", path);
        found->has_entries |= entry->fts_level > 0;
        const char *within = entry->fts_path + strlen(path);
        FILE *marker =
            entry->fts_info == FTS_F && strcmp(within, "/" MARKER) == 0 ? fopen(entry->fts_path, "re") : NULL;
        if (marker) {
            found->has_marker = fread(&found->marked, sizeof found->marked, 1, marker) == 1;
            fclose(marker);
        } else if (!is_folder) {
            found->hash += bale_hash_bytes(within, strlen(within), (uint64_t)entry->fts_statp->st_size);
        }
    }
    return BALE_OK;
}

static bale_status list_folder(char *path, listing *found)
{
    *found = (listing){0};
    FTS *tree = open_tree(path);
    if (!tree)
        return bale_out_of_memory();
    const bale_status status = list_tree(tree, path, found);
    fts_close(tree);
    return status;
}

static bale_status check_replaceable(char *path, bool force)
{
    listing found;
    BALE_TRY(list_folder(path, &found));
    if (!found.has_entries)
        return BALE_OK;
    if (!found.has_marker || found.marked != found.hash)
        return bale_fail(BALE_EFILE, "cannot replace %s: %s; choose another folder", path,
                         found.has_marker ? "its files have changed since it was exported"
                                          : "it holds files that no export has written");
    return force ? BALE_OK : bale_fail(BALE_EFILE, "%s exists already; --force replaces it", path);
}

static bale_status put_marker(const bale_temporary_folder *folder)
{
    listing found;
    BALE_TRY(list_folder(folder->temporary, &found));
    char *path = bale_format("%s/" MARKER, folder->temporary);
    FILE *out = path ? fopen(path, "we") : NULL;
    if (out)
        fwrite(&found.hash, sizeof found.hash, 1, out);
    const bale_status status = out && bale_close_stream(out) ? BALE_OK : bale_write_failure(folder->path, errno);
    free(path);
    return status;
}

bale_status bale_begin_folder(bale_temporary_folder *folder, const char *path, bool force)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    *folder = (bale_temporary_folder){strndup(path, length), NULL};
    if (folder->path && strspn(bale_name_of(folder->path), ".") == strlen(bale_name_of(folder->path)))
        return bale_fail(BALE_EARGUMENT, "the output '%s' names no folder of its own", path);
    BALE_TRY(folder->path ? check_replaceable(folder->path, force) : bale_out_of_memory());
    char *temporary = bale_format("%s.%d.partial", folder->path, (int)getpid());
    if (temporary && mkdir(temporary, 0777) == 0) {
        folder->temporary = temporary;
        return BALE_OK;
    }
    const int error = errno;
    free(temporary);
    return bale_write_failure(path, error);
}

/* One sync of the file system costs far less than one of each file. */
static bale_status publish(const bale_temporary_folder *folder, char *older)
{
    BALE_TRY(put_marker(folder));
    BALE_TRY(check_replaceable(folder->path, true)); /* which may have changed meanwhile */
    const int descriptor = open(folder->temporary, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const int error = descriptor < 0 || syncfs(descriptor) != 0 ? errno : 0;
    if (descriptor >= 0)
        close(descriptor);
    if (error)
        return bale_write_failure(folder->path, error);
    const bool has_older = rename(folder->path, older) == 0;
    if (rename(folder->temporary, folder->path) != 0) {
        const bale_status status = bale_write_failure(folder->path, errno);
        if (has_older)
            rename(older, folder->path);
        return status;
    }
    bale_sync_folder_of(folder->path);
    if (has_older)
        remove_tree(older);
    return BALE_OK;
}

bale_status bale_end_folder(bale_temporary_folder *folder, bale_status status)
{
    char *older = status == BALE_OK ? bale_format("%s.older", folder->temporary) : NULL;
    if (status == BALE_OK)
        status = older ? publish(folder, older) : bale_out_of_memory();
    if (status != BALE_OK && folder->temporary)
        remove_tree(folder->temporary);
    free(older);
    free(folder->temporary);
    free(folder->path);
    return status;
}
