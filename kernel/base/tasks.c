#include "base/tasks.h"

#include "base/host.h"
#include "base/interrupt.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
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
    atomic_bool has_failed;
    atomic_flag is_noting_failure;
    size_t failed_task;
    bale_outcome failure; /* a message belongs to its thread, so it is copied here */
} shared_tasks;

/* That of the lowest task is kept, so that the number of threads does not change the message. */
static void note_failure(shared_tasks *shared, size_t number, bale_status status)
{
    while (atomic_flag_test_and_set(&shared->is_noting_failure))
        continue;
    if (!shared->has_failed || number < shared->failed_task) {
        shared->failure = bale_keep_outcome(status);
        shared->failed_task = number;
        shared->has_failed = true;
    }
    atomic_flag_clear(&shared->is_noting_failure);
}

static void take_tasks(shared_tasks *shared, int thread)
{
    for (size_t number; !shared->has_failed && !shared->is_paused && (number = shared->next++) < shared->end;) {
        bale_status status = bale_check_interrupt();
        if (status == BALE_OK)
            status = shared->task(shared->context, number, thread);
        if (status != BALE_OK)
            note_failure(shared, number, status);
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

bale_status bale_parallel_for_from(size_t *next, size_t end, int threads, bale_task *task, void *context,
                                   bale_pause pause)
{
    shared_tasks shared = {end, task, context, pause, *next, .is_noting_failure = ATOMIC_FLAG_INIT};
    if (threads == 1 || end - *next <= 1) {
        take_tasks(&shared, 0);
    } else {
        bale_interrupt *interrupt = bale_current_interrupt();
#pragma omp parallel num_threads(threads)
        take_tasks_in_team(&shared, interrupt);
    }
    *next = shared.next < end ? shared.next : end;
    return bale_recall_outcome(&shared.failure);
}

bale_status bale_parallel_for(size_t count, int threads, bale_task *task, void *context)
{
    if (threads > 1 && count > 1)
        return bale_parallel_for_from(&(size_t){0}, count, threads, task, context, (bale_pause){0});
    for (size_t number = 0; number < count; number++) {
        BALE_TRY(number ? bale_check_interrupt() : BALE_OK);
        BALE_TRY(task(context, number, 0));
    }
    return BALE_OK;
}
