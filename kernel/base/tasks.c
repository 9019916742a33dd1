#include "base/tasks.h"

#include "base/failure.h"
#include "base/host.h"
#include "base/interrupt.h"

#include <omp.h>
#include <sched.h>
#include <time.h>

#define SECONDS_OF_SPINNING 0.02

typedef struct {
    size_t end;
    bale_task *task;
    void *context;
    bale_pause pause;
    _Atomic size_t next;
    atomic_bool is_paused;
    atomic_int finished_threads;
    bale_failure failure;
} shared_tasks;

static void take_tasks(shared_tasks *shared, int thread)
{
    for (size_t number;
         shared->failure.status == BALE_OK && !shared->is_paused && (number = shared->next++) < shared->end;) {
        bale_status status = bale_check_interrupt();
        if (status == BALE_OK)
            status = shared->task(shared->context, number, thread);
        if (status != BALE_OK)
            bale_note_failure(&shared->failure, number, status);
        else if (thread == 0 && bale_is_due(shared->pause))
            shared->is_paused = true;
    }
}

/* In place of OpenMP's barrier, at which the caller's thread could not tell the others to give up. */
static void poll_until_finished(const shared_tasks *shared)
{
    const double began = bale_now();
    while (shared->finished_threads < omp_get_num_threads() && !bale_is_interrupted()) {
        if (bale_now() - began < SECONDS_OF_SPINNING)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

static void take_tasks_in_team(shared_tasks *shared, bale_interrupt *interrupt)
{
    bale_interrupt *own = bale_swap_interrupt(interrupt);
    take_tasks(shared, omp_get_thread_num());
    shared->finished_threads++;
    if (interrupt && omp_get_thread_num() == 0)
        poll_until_finished(shared);
    bale_swap_interrupt(own);
}

bale_status bale_share_out_from(size_t *next, size_t end, int threads, bale_task *task, void *context, bale_pause pause)
{
    shared_tasks shared = {end, task, context, pause, *next, .failure = BALE_NO_FAILURE};
    if (threads == 1 || end - *next <= 1) {
        take_tasks(&shared, 0);
    } else {
        bale_interrupt *interrupt = bale_current_interrupt();
#pragma omp parallel num_threads(threads)
        take_tasks_in_team(&shared, interrupt);
    }
    *next = shared.next < end ? shared.next : end;
    return bale_failure_status(&shared.failure);
}

bale_status bale_share_out(size_t count, int threads, bale_task *task, void *context)
{
    if (threads > 1 && count > 1)
        return bale_share_out_from(&(size_t){0}, count, threads, task, context, (bale_pause){0});
    for (size_t number = 0; number < count; number++) {
        BALE_TRY(number ? bale_check_interrupt() : BALE_OK);
        BALE_TRY(task(context, number, 0));
    }
    return BALE_OK;
}
