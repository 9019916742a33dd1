#include "export/view.h"

#include "base/paths.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    const char *path, *link;
    void (*put)(bale_h5 *h5, const char *source, const void *context);
    const void *context;
} view_file;

static bale_status write_h5(FILE *out, void *context)
{
    const view_file *view = context;
    bale_file_store store = {.descriptor = fileno(out)};
    bale_h5 h5;
    if (bale_h5_write_to(&h5, view->path, &store) == BALE_OK)
        view->put(&h5, view->link, view->context);
    const bale_status status = bale_h5_close(&h5);
    free(store.records);
    return status;
}

/* The link is relative, so that the files can move together. It leads to the source itself, and not to a symbolic link,
 * beside which a reader would look for the shards. */
bale_status bale_write_view_file(bale_temporaries *temporaries, const char *source, const char *path,
                                 void (*put)(bale_h5 *h5, const char *source, const void *context), const void *context)
{
    BALE_TRY(bale_check_target(path, source, true));
    char *folder = bale_folder_of(path);
    char *real = folder ? realpath(source, NULL) : NULL;
    char *link = real ? bale_relative_path(folder, real) : NULL;
    const bale_status status =
        link ? bale_write_stream(temporaries, path, write_h5, &(view_file){path, link, put, context})
             : bale_write_failure(path, errno);
    free(link);
    free(real);
    free(folder);
    return status;
}
