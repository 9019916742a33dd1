/* Numbered tasks, shared among threads. */
#ifndef BALE_BASE_TASKS_H
#define BALE_BASE_TASKS_H

#include "base/status.h"

#include <stddef.h>

/* Thread 0 is the caller's. */
typedef bale_status bale_task(void *context, size_t number, int thread);

/* They are begun in order, and none after a failure, so the failure that is returned is that of the lowest number.
 * With one thread or one task, OpenMP is never called. */
bale_status bale_share_out(size_t count, int threads, bale_task *task, void *context);

#endif
