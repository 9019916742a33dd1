#include "base/tasks.h"

#include "base/failure.h"

#include <omp.h>

typedef struct {
    size_t count;
    bale_task *task;
    void *context;
    _Atomic size_t next;
    bale_failure failure;
} shared_tasks;

static void take_tasks(shared_tasks *shared, int thread)
{
    for (size_t number; shared->failure.status == BALE_OK && (number = shared->next++) < shared->count;) {
        const bale_status status = shared->task(shared->context, number, thread);
        if (status != BALE_OK)
            bale_note_failure(&shared->failure, number, status);
    }
}

bale_status bale_share_out(size_t count, int threads, bale_task *task, void *context)
{
    if (threads == 1 || count <= 1) {
        for (size_t number = 0; number < count; number++)
            BALE_TRY(task(context, number, 0));
        return BALE_OK;
    }
    shared_tasks shared = {count, task, context, .failure = BALE_NO_FAILURE};
#pragma omp parallel num_threads(threads)
    take_tasks(&shared, omp_get_thread_num());
    return bale_failure_status(&shared.failure);
}
