/* An export is written under another name first, so that a failure leaves an older one as it was. */
#ifndef BALE_STORE_TEMPORARY_FILE_H
#define BALE_STORE_TEMPORARY_FILE_H

#include "base/status.h"

#include <stdio.h>

typedef struct {
    char *path, *draft;
} bale_draft;

/* The files of one export. Start with zeros. */
typedef struct {
    bale_draft *of;
    size_t count;
} bale_drafts;

/* Gives them their names if the status is good, and otherwise removes them. Of several, all the older files go first,
 * so that not even a kill leaves some of each. */
bale_status bale_publish_drafts(bale_drafts *drafts, bale_status status);

/* Syncs and closes a draft's stream, and reports any failure to write it. */
bale_status bale_close_draft(FILE *out, const char *path, bale_status status);

/* For anything that a stream can write, text or not. The writer need not check the stream. With no drafts to join, the
 * file is published at once. */
bale_status bale_write_stream(bale_drafts *drafts, const char *path, bale_status (*write)(FILE *out, void *context),
                              void *context);

#endif
