/* Giving up the work in hand, when a run has been asked to stop and does not soon reach a checkpoint.
 *
 * A thread has at most one interrupt, which the tasks that it shares out inherit. So any long loop can ask, however
 * deep it lies. What has been given up is lost as by a kill: no checkpoint may be made of it. */
#ifndef BALE_BASE_INTERRUPT_H
#define BALE_BASE_INTERRUPT_H

#include "base/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool (*must_stop)(void *context); /* called only on the thread that began it */
    void *context;
    pthread_t owner;
    double grace; /* seconds that the work is given to reach a pause, where nothing is lost */
    double next_poll, deadline;
    atomic_bool has_fired;
} bale_interrupt;

void bale_interrupt_init(bale_interrupt *interrupt, bool (*must_stop)(void *context), void *context, double grace);

/* Gives the calling thread an interrupt, or none, and returns the one that it had. */
bale_interrupt *bale_swap_interrupt(bale_interrupt *interrupt);
bale_interrupt *bale_current_interrupt(void);

/* It may read the clock, so ask no more than once a microsecond. Once true, it stays so. */
bool bale_is_interrupted(void);

/* Whether the run has been asked to stop, though its grace may not have passed. It asks afresh. */
bool bale_is_asked_to_stop(void);

static inline bale_status bale_check_interrupt(void) { return bale_is_interrupted() ? bale_stopped() : BALE_OK; }

/* For a loop whose iterations are short: it asks at every 4,096th, from the first on. */
static inline bale_status bale_check_interrupt_at(uint64_t iteration)
{
    return iteration % 4096 ? BALE_OK : bale_check_interrupt();
}

#endif
