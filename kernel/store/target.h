/* Keeps an output from replacing a file that is still needed: the input, or a shard of some merged file. */
#ifndef BALE_STORE_TARGET_H
#define BALE_STORE_TARGET_H

#include "base/status.h"

#include <stdbool.h>

/* As bale_check_target. It also refuses a shard that the input reads, or that a merged file nearby does. Only a run
 * with the shard's own identity may make it again. `identity` may be NULL. */
bale_status bale_check_output(const char *path, const char *input, bool force, const char *identity);

/* Only refuses the input itself, and its shards. */
bale_status bale_check_not_read(const char *path, const char *input);

/* Whether a folder holds nothing but shards of that merged file, which are not the input, and which no other file
 * nearby reads. */
bool bale_owns_folder(const char *owner, const char *folder, const char *input);

#endif
