#include "io/view.h"

#include "base/paths.h"
#include "io/draft.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The link is relative, so that the files can move together. */
bale_status bale_write_view_file(const char *source, const char *path,
                                 void (*put)(bale_h5 *h5, const char *source, const void *context), const void *context)
{
    BALE_TRY(bale_check_target(path, source, true));
    char *folder = bale_folder_of(path);
    char *link = folder ? bale_relative_path(folder, source) : NULL;
    free(folder);
    if (!link)
        return bale_fail(BALE_EFILE, "cannot write %s: %s", path, strerror(errno));
    char *draft = bale_draft_of(path);
    bale_h5 h5;
    if (draft && bale_h5_create(&h5, draft) == BALE_OK)
        put(&h5, link, context);
    free(link);
    return bale_publish_draft(draft, path, draft ? bale_h5_close(&h5) : bale_out_of_memory());
}

bale_status bale_file_export_view(const char *path, const char *view_path, bool force)
{
    if (!path || !view_path)
        return bale_null_argument();
    const char *const source = path;
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(source, &info));
    bale_status status = bale_check_target(view_path, source, force);
    if (status == BALE_OK)
        status = info->is_fractal ? bale_write_fractal_view(source, info, view_path)
                                  : bale_write_swarm_view(source, info, view_path, force);
    bale_file_free_info(info);
    return status;
}
