/* A folder of exported files is written under another name first, so that none is ever left half written. */
#ifndef BALE_STORE_TEMPORARY_FOLDER_H
#define BALE_STORE_TEMPORARY_FOLDER_H

#include "base/status.h"

#include <stdbool.h>

typedef struct {
    char *path, *temporary;
} bale_temporary_folder;

/* It refuses a path that is taken, unless by an empty folder, or with force by an export that is as it was written. End
 * it even if this fails. */
bale_status bale_begin_folder(bale_temporary_folder *folder, const char *path, bool force);

/* Gives it its name if the status is good, and otherwise removes it. */
bale_status bale_end_folder(bale_temporary_folder *folder, bale_status status);

#endif
