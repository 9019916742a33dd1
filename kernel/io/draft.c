#include "io/draft.h"

#include "base/memory.h"
#include "base/paths.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

char *bale_draft_of(const char *path) { return bale_format("%s.%d.partial", path, (int)getpid()); }

bale_status bale_publish_draft(char *draft, const char *path, bale_status status)
{
    if (status == BALE_OK && rename(draft, path) != 0)
        status = bale_write_failure(path, errno);
    if (status != BALE_OK && draft)
        remove(draft);
    free(draft);
    return status;
}

bale_status bale_write_stream(const char *path, bale_status (*write)(FILE *out, void *context), void *context)
{
    char *draft = bale_draft_of(path);
    FILE *out = draft ? fopen(draft, "we") : NULL;
    if (!out)
        return bale_publish_draft(draft, path, bale_write_failure(path, errno));
    bale_status status = write(out, context);
    const bool failed = ferror(out);
    if ((fclose(out) != 0 || failed) && status == BALE_OK)
        status = bale_write_failure(path, errno);
    return bale_publish_draft(draft, path, status);
}
