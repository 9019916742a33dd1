#include "store/temporary_file.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bale_status add_draft(bale_drafts *drafts, const char *path, const char **draft)
{
    BALE_TRY(bale_check_interrupt());
    BALE_APPEND(drafts->of, drafts->count, (bale_draft){0});
    bale_draft *added = &drafts->of[drafts->count - 1];
    *added = (bale_draft){strdup(path), bale_format("%s.%d.partial", path, (int)getpid())};
    *draft = added->draft;
    return added->path && added->draft ? BALE_OK : bale_out_of_memory();
}

static bool share_folder(const char *path, const char *other)
{
    const size_t length = (size_t)(bale_name_of(path) - path);
    return other + length == bale_name_of(other) && memcmp(path, other, length) == 0;
}

bale_status bale_publish_drafts(bale_drafts *drafts, bale_status status)
{
    const bale_draft *of = drafts->of;
    for (size_t i = drafts->count; status == BALE_OK && drafts->count > 1 && i-- > 0;)
        if (unlink(of[i].path) != 0 && errno != ENOENT)
            status = bale_write_failure(of[i].path, errno);
    for (size_t i = 0; i < drafts->count; i++) {
        if (status == BALE_OK && rename(of[i].draft, of[i].path) != 0)
            status = bale_write_failure(of[i].path, errno);
        if (status == BALE_OK && (i + 1 == drafts->count || !share_folder(of[i].path, of[i + 1].path)))
            bale_sync_folder_of(of[i].path);
        if (status != BALE_OK && of[i].draft)
            unlink(of[i].draft);
        free(of[i].draft);
        free(of[i].path);
    }
    free(drafts->of);
    *drafts = (bale_drafts){0};
    return status;
}

bale_status bale_close_draft(FILE *out, const char *path, bale_status status)
{
    if (status == BALE_OK && (fflush(out) != 0 || ferror(out) || fsync(fileno(out)) != 0))
        status = bale_write_failure(path, errno);
    if (fclose(out) != 0 && status == BALE_OK)
        status = bale_write_failure(path, errno);
    return status;
}

bale_status bale_write_stream(bale_drafts *drafts, const char *path, bale_status (*write)(FILE *out, void *context),
                              void *context)
{
    bale_drafts alone = {0};
    const char *draft = NULL;
    bale_status status = add_draft(drafts ? drafts : &alone, path, &draft);
    FILE *out = status == BALE_OK ? fopen(draft, "w+e") : NULL;
    if (out)
        status = bale_close_draft(out, path, write(out, context));
    else if (status == BALE_OK)
        status = bale_write_failure(path, errno);
    return bale_publish_drafts(&alone, status);
}
