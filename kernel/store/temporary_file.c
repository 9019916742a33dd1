#include "store/temporary_file.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bale_status add_temporary(bale_temporaries *temporaries, const char *path, const char **temporary)
{
    BALE_TRY(bale_check_interrupt());
    BALE_APPEND(temporaries->of, temporaries->count, (bale_temporary){0});
    bale_temporary *added = &temporaries->of[temporaries->count - 1];
    *added = (bale_temporary){strdup(path), bale_format("%s.%d.partial", path, (int)getpid())};
    *temporary = added->temporary;
    return added->path && added->temporary ? BALE_OK : bale_out_of_memory();
}

static bool share_folder(const char *path, const char *other)
{
    const size_t length = (size_t)(bale_name_of(path) - path);
    return other + length == bale_name_of(other) && memcmp(path, other, length) == 0;
}

bale_status bale_publish_temporaries(bale_temporaries *temporaries, bale_status status)
{
    const bale_temporary *of = temporaries->of;
    for (size_t i = temporaries->count; status == BALE_OK && temporaries->count > 1 && i-- > 0;)
        if (unlink(of[i].path) != 0 && errno != ENOENT)
            status = bale_write_failure(of[i].path, errno);
    for (size_t i = 0; i < temporaries->count; i++) {
        if (status == BALE_OK && rename(of[i].temporary, of[i].path) != 0)
            status = bale_write_failure(of[i].path, errno);
        if (status == BALE_OK && (i + 1 == temporaries->count || !share_folder(of[i].path, of[i + 1].path)))
            bale_sync_folder_of(of[i].path);
        if (status != BALE_OK && of[i].temporary)
            unlink(of[i].temporary);
        free(of[i].temporary);
        free(of[i].path);
    }
    free(temporaries->of);
    *temporaries = (bale_temporaries){0};
    return status;
}

bale_status bale_close_temporary(FILE *out, const char *path, bale_status status)
{
    if (status == BALE_OK && (fflush(out) != 0 || ferror(out) || fsync(fileno(out)) != 0))
        status = bale_write_failure(path, errno);
    if (fclose(out) != 0 && status == BALE_OK)
        status = bale_write_failure(path, errno);
    return status;
}

bale_status bale_write_stream(bale_temporaries *temporaries, const char *path,
                              bale_status (*write)(FILE *out, void *context), void *context)
{
    bale_temporaries alone = {0};
    const char *temporary = NULL;
    bale_status status = add_temporary(temporaries ? temporaries : &alone, path, &temporary);
    FILE *out = status == BALE_OK ? fopen(temporary, "w+e") : NULL;
    if (out)
        status = bale_close_temporary(out, path, write(out, context));
    else if (status == BALE_OK)
        status = bale_write_failure(path, errno);
    return bale_publish_temporaries(&alone, status);
}
