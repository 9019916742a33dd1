/* An export is written under another name first, so that a failure leaves an older one as it was. */
#ifndef BALE_IO_DRAFT_H
#define BALE_IO_DRAFT_H

#include "base/status.h"

#include <stdio.h>

/* NULL if out of memory. */
char *bale_draft_of(const char *path);

/* Renames the draft if the status is good, and otherwise removes it. Frees its name. */
bale_status bale_publish_draft(char *draft, const char *path, bale_status status);

/* Both, for anything that a stream can write, text or not. The writer need not check the stream. */
bale_status bale_write_stream(const char *path, bale_status (*write)(FILE *out, void *context), void *context);

#endif
