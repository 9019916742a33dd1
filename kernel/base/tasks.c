#include "base/tasks.h"

#include "base/failure.h"

#include <omp.h>

typedef struct {
    size_t end;
    bale_task *task;
    void *context;
    bale_pause pause;
    _Atomic size_t next;
    atomic_bool is_paused;
    bale_failure failure;
} shared_tasks;

static void take_tasks(shared_tasks *shared, int thread)
{
    for (size_t number;
         shared->failure.status == BALE_OK && !shared->is_paused && (number = shared->next++) < shared->end;) {
        const bale_status status = shared->task(shared->context, number, thread);
        if (status != BALE_OK)
            bale_note_failure(&shared->failure, number, status);
        else if (thread == 0 && bale_is_due(shared->pause))
            shared->is_paused = true;
    }
}

bale_status bale_share_out_from(size_t *next, size_t end, int threads, bale_task *task, void *context, bale_pause pause)
{
    shared_tasks shared = {end, task, context, pause, *next, .failure = BALE_NO_FAILURE};
    if (threads == 1 || end - *next <= 1) {
        take_tasks(&shared, 0);
    } else {
#pragma omp parallel num_threads(threads)
        take_tasks(&shared, omp_get_thread_num());
    }
    *next = shared.next < end ? shared.next : end;
    return bale_failure_status(&shared.failure);
}

bale_status bale_share_out(size_t count, int threads, bale_task *task, void *context)
{
    if (threads > 1 && count > 1)
        return bale_share_out_from(&(size_t){0}, count, threads, task, context, (bale_pause){0});
    for (size_t number = 0; number < count; number++)
        BALE_TRY(task(context, number, 0));
    return BALE_OK;
}
