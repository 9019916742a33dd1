/* Numbered tasks, shared among threads. */
#ifndef BALE_BASE_TASKS_H
#define BALE_BASE_TASKS_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

/* Thread 0 is the caller's. */
typedef bale_status bale_task(void *context, size_t number, int thread);

/* They are begun in order, and none after a failure, so the failure that is returned is that of the lowest number.
 * With one thread or one task, OpenMP is never called. */
bale_status bale_parallel_for(size_t count, int threads, bale_task *task, void *context);

/* Tells a long piece of work when to pause. Both are called on the calling thread, and may be NULL. */
typedef struct {
    bool (*is_due)(void *context);    /* to return at the next point from which it can go on */
    bool (*must_stop)(void *context); /* even where what it has done would be lost */
    void *context;
} bale_pause;

static inline bool bale_is_due(bale_pause pause) { return pause.is_due && pause.is_due(pause.context); }

static inline bale_status bale_check_stop(bale_pause pause)
{
    return pause.must_stop && pause.must_stop(pause.context) ? bale_stopped() : BALE_OK;
}

/* Does tasks from *next on, and at least one, until a pause is due. All those before *next are then done. */
bale_status bale_parallel_for_from(size_t *next, size_t end, int threads, bale_task *task, void *context,
                                   bale_pause pause);

#endif
