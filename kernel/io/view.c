#include "io/view.h"

#include "base/paths.h"
#include "io/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The link is relative, so that the files can move together. */
bale_status bale_write_view_file(const char *source, const char *path,
                                 void (*put)(bale_h5 *h5, const char *source, const void *context), const void *context)
{
    BALE_TRY(bale_check_target(path, source, true));
    char *folder = bale_folder_of(path);
    char *link = folder ? bale_relative_path(folder, source) : NULL;
    free(folder);
    if (!link)
        return bale_write_failure(path, errno);
    char *draft = bale_draft_of(path);
    bale_store store = {.descriptor = draft ? open(draft, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1};
    bale_status status = store.descriptor < 0 ? bale_write_failure(path, errno) : BALE_OK;
    if (status == BALE_OK) {
        bale_h5 h5;
        if (bale_h5_write_to(&h5, path, &store) == BALE_OK)
            put(&h5, link, context);
        status = bale_h5_close(&h5);
        if (close(store.descriptor) != 0 && status == BALE_OK)
            status = bale_write_failure(path, errno);
    }
    free(store.records);
    free(link);
    return bale_publish_draft(draft, path, status);
}

bale_status bale_file_export_view(const char *source, const char *view_path, bool force)
{
    if (!source || !view_path)
        return bale_null_argument();
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(source, &info));
    bale_status status = bale_check_target(view_path, source, force);
    if (status == BALE_OK && info->kind == BALE_DATASET_FILE)
        status = bale_fail(BALE_EARGUMENT, "%s holds a dataset, whose samples are exported one at a time", source);
    if (status == BALE_OK)
        status = info->kind == BALE_FRACTAL_FILE ? bale_write_fractal_view(source, info, view_path)
                                                 : bale_write_swarm_view(source, info, view_path, force);
    bale_file_free_info(info);
    return status;
}
