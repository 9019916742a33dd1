#include "io/draft.h"

#include "base/memory.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bale_status write_failure(const char *path)
{
    return bale_fail(BALE_EFILE, "cannot write %s: %s", path, strerror(errno));
}

char *bale_draft_of(const char *path) { return bale_format("%s.%d.partial", path, (int)getpid()); }

bale_status bale_publish_draft(char *draft, const char *path, bale_status status)
{
    if (status == BALE_OK && rename(draft, path) != 0)
        status = write_failure(path);
    if (status != BALE_OK && draft)
        remove(draft);
    free(draft);
    return status;
}

bale_status bale_write_text(const char *path, bale_status (*write)(FILE *out, void *context), void *context)
{
    char *draft = bale_draft_of(path);
    FILE *out = draft ? fopen(draft, "we") : NULL;
    if (!out)
        return bale_publish_draft(draft, path, write_failure(path));
    bale_status status = write(out, context);
    const bool failed = ferror(out);
    if ((fclose(out) != 0 || failed) && status == BALE_OK)
        status = write_failure(path);
    return bale_publish_draft(draft, path, status);
}
