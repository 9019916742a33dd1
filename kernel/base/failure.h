/* One failure from among those of several threads. A message belongs to its thread, so it is copied here. */
#ifndef BALE_BASE_FAILURE_H
#define BALE_BASE_FAILURE_H

#include "base/status.h"

#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    _Atomic bale_status status;
    atomic_flag busy;
    size_t place;
    char message[BALE_MESSAGE_SIZE];
} bale_failure;

#define BALE_NO_FAILURE \
    { \
        .busy = ATOMIC_FLAG_INIT \
    }

/* The one with the lowest place is kept, so that threads need not change what is said. */
static inline void bale_note_failure(bale_failure *failure, size_t place, bale_status status)
{
    while (atomic_flag_test_and_set(&failure->busy))
        continue;
    if (failure->status == BALE_OK || place < failure->place) {
        snprintf(failure->message, sizeof failure->message, "%s", bale_message());
        failure->place = place;
        failure->status = status;
    }
    atomic_flag_clear(&failure->busy);
}

/* Once the threads have ended. */
static inline bale_status bale_failure_status(bale_failure *failure)
{
    const bale_status status = failure->status;
    return status == BALE_OK ? BALE_OK : bale_fail(status, "%s", failure->message);
}

#endif
