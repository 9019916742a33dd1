#include "base/interrupt.h"

#include "base/host.h"

#include <math.h>

#define SECONDS_BETWEEN_POLLS 0.05

static _Thread_local bale_interrupt *current;

void bale_interrupt_init(bale_interrupt *interrupt, bool (*must_stop)(void *context), void *context, double grace)
{
    *interrupt = (bale_interrupt){
        must_stop, context, pthread_self(), grace, bale_now() + SECONDS_BETWEEN_POLLS, .deadline = INFINITY};
}

bale_interrupt *bale_swap_interrupt(bale_interrupt *interrupt)
{
    bale_interrupt *before = current;
    current = interrupt;
    return before;
}

bale_interrupt *bale_current_interrupt(void) { return current; }

static bool is_owner(void) { return current && pthread_equal(current->owner, pthread_self()); }

static void poll_owner(bale_interrupt *interrupt)
{
    const double now = bale_now();
    if (now >= interrupt->next_poll && isinf(interrupt->deadline)) {
        interrupt->next_poll = now + SECONDS_BETWEEN_POLLS;
        if (interrupt->must_stop(interrupt->context))
            interrupt->deadline = now + interrupt->grace;
    }
    if (now >= interrupt->deadline)
        interrupt->has_fired = true;
}

bool bale_is_interrupted(void)
{
    if (is_owner())
        poll_owner(current);
    return current && current->has_fired;
}

bool bale_is_asked_to_stop(void)
{
    return bale_is_interrupted() || (is_owner() && current->must_stop(current->context));
}
