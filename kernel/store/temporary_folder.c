#include "store/temporary_folder.h"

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

static bale_status check_contents(FTS *tree, const char *path, bool force, bool (*is_own)(const char *name))
{
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        const bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
        if (entry->fts_info == FTS_NS)
            return entry->fts_errno == ENOENT ? BALE_OK : bale_write_failure(path, entry->fts_errno);
        if (entry->fts_level == 0 && !is_folder)
            return bale_fail(BALE_EFILE, "cannot write %s: it is a file or a link, and a folder is needed", path);
        if (entry->fts_level > 0 && !force)
            return bale_fail(BALE_EFILE, "%s exists already; --force replaces it", path);
        if (!is_folder && (entry->fts_info != FTS_F || !is_own(entry->fts_name)))
            return bale_fail(BALE_EFILE, "cannot replace %s: it holds %s, which no export has written", path,
                             entry->fts_path);
    }
    return BALE_OK;
}

bale_status bale_begin_folder(bale_temporary_folder *folder, const char *path, bool force,
                              bool (*is_own)(const char *name))
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    *folder = (bale_temporary_folder){strndup(path, length), NULL};
    if (folder->path && strspn(bale_name_of(folder->path), ".") == strlen(bale_name_of(folder->path)))
        return bale_fail(BALE_EARGUMENT, "the output '%s' names no folder of its own", path);
    FTS *tree = folder->path ? open_tree(folder->path) : NULL;
    if (!tree)
        return bale_out_of_memory();
    const bale_status status = check_contents(tree, path, force, is_own);
    fts_close(tree);
    BALE_TRY(status);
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
