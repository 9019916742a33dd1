/* An export is written under another name first, so that a failure leaves an older one as it was. */
#ifndef BALE_STORE_TEMPORARY_FILE_H
#define BALE_STORE_TEMPORARY_FILE_H

#include "base/status.h"

#include <stdio.h>

typedef struct {
    char *path, *temporary;
} bale_temporary;

/* The files of one export. Start with zeros. */
typedef struct {
    bale_temporary *of;
    size_t count;
} bale_temporaries;

/* Gives them their names if the status is good, and otherwise removes them. Of several, all the older files go first,
 * so that not even a kill leaves some of each. */
bale_status bale_publish_temporaries(bale_temporaries *temporaries, bale_status status);

/* Syncs and closes a temporary file's stream, and reports any failure to write it. */
bale_status bale_close_temporary(FILE *out, const char *path, bale_status status);

/* Writes any file, text or not. `write` need not check the stream. If `temporaries` is NULL, it is published at
 * once. */
bale_status bale_write_stream(bale_temporaries *temporaries, const char *path,
                              bale_status (*write)(FILE *out, void *context), void *context);

#endif
