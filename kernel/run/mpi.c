/* A communicator of MPI ranks. No geometry passes between them: only statuses, counts, accumulators and the prepass of
 * a rehearsal. */
#include "run/mpi.h"

#include "base/host.h"
#include "base/memory.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ABORT_TAG, ALLREDUCE_TAG, LARGEST_MESSAGE = 1 << 30, NANOSECONDS_BETWEEN_LOOKS = 200000 };

/* An abort goes to rank 0, which passes it on once. So a signal that reaches every rank costs two messages for each. */
typedef struct {
    bale_communicator communicator;
    MPI_Comm ranks;
    bale_outcome verdict;
    bool is_aborted;
    int aborts_sent; /* to rank 0; or by it, to each of the others */
    int aborts_received;
} mpi_communicator;

static bool check(mpi_communicator *t, int result)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    if (result != MPI_SUCCESS && t->verdict.status != BALE_EMPI) {
        MPI_Error_string(result, text, &(int){0});
        t->verdict = bale_keep_outcome(bale_fail(BALE_EMPI, "MPI failed on rank %d: %s", t->communicator.rank, text));
    }
    return t->verdict.status != BALE_EMPI;
}

static void signal_abort(bale_communicator *communicator)
{
    mpi_communicator *t = (mpi_communicator *)communicator;
    for (int rank = communicator->rank == 0;
         !t->is_aborted && rank < (communicator->rank == 0 ? communicator->size : 1); rank++) {
        MPI_Request request = MPI_REQUEST_NULL;
        // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that a request may be freed unawaited
        if (check(t, MPI_Isend(NULL, 0, MPI_BYTE, rank, ABORT_TAG, t->ranks, &request)))
            check(t, MPI_Request_free(&request));
        t->aborts_sent = 1;
        // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
    }
    t->is_aborted = true;
}

static bool receive_abort(mpi_communicator *t)
{
    t->aborts_received++;
    return check(t, MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, ABORT_TAG, t->ranks, MPI_STATUS_IGNORE));
}

static bool is_aborted(bale_communicator *communicator)
{
    mpi_communicator *t = (mpi_communicator *)communicator;
    int has_come = 0;
    /* The first look may only make MPI fetch the message. */
    for (int looks = 0; looks < 2 && !t->is_aborted && !has_come; looks++)
        t->is_aborted = !check(t, MPI_Iprobe(MPI_ANY_SOURCE, ABORT_TAG, t->ranks, &has_come, MPI_STATUS_IGNORE));
    if (has_come && receive_abort(t) && communicator->rank == 0)
        signal_abort(communicator);
    t->is_aborted |= has_come;
    return t->is_aborted;
}

/* Without spinning, since ranks that still work may need the core. */
static bool wait_for_all(mpi_communicator *t, bale_pause while_waiting)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int have_come = 0;
    check(t, MPI_Ibarrier(t->ranks, &request));
    while (check(t, MPI_SUCCESS) && check(t, MPI_Test(&request, &have_come, MPI_STATUS_IGNORE)) && !have_come) {
        is_aborted(&t->communicator);
        if (while_waiting.must_stop)
            while_waiting.must_stop(while_waiting.context);
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_LOOKS}, NULL);
    }
    return have_come;
}

static bale_status barrier(bale_communicator *communicator, bale_status status, bale_pause while_waiting)
{
    mpi_communicator *t = (mpi_communicator *)communicator;
    BALE_TRY(bale_recall_outcome(&t->verdict));
    bale_outcome outcome = bale_keep_outcome(status);
    if (status != BALE_OK)
        signal_abort(communicator);
    /* A rank that was only told to stop gives way to the one whose failure that came from. */
    int gravest = status == BALE_OK ? INT_MAX : communicator->rank + (status == BALE_STOPPED ? communicator->size : 0);
    if (wait_for_all(t, while_waiting) &&
        check(t, MPI_Allreduce(MPI_IN_PLACE, &gravest, 1, MPI_INT, MPI_MIN, t->ranks)) && gravest != INT_MAX &&
        check(t, MPI_Bcast(&outcome, sizeof outcome, MPI_BYTE, gravest % communicator->size, t->ranks)))
        t->verdict = outcome;
    return bale_recall_outcome(&t->verdict);
}

typedef enum { SEND, RECEIVE, BROADCAST } transfer;

static bool move_bytes(mpi_communicator *t, transfer how, int rank, char *bytes, size_t size)
{
    for (size_t done = 0; done < size && check(t, MPI_SUCCESS); done += LARGEST_MESSAGE) {
        const int count = (int)BALE_MIN(size - done, LARGEST_MESSAGE);
        if (how == SEND)
            check(t, MPI_Send(bytes + done, count, MPI_BYTE, rank, ALLREDUCE_TAG, t->ranks));
        else if (how == RECEIVE)
            check(t, MPI_Recv(bytes + done, count, MPI_BYTE, rank, ALLREDUCE_TAG, t->ranks, MPI_STATUS_IGNORE));
        else
            check(t, MPI_Bcast(bytes + done, count, MPI_BYTE, rank, t->ranks));
    }
    return check(t, MPI_SUCCESS);
}

/* Up a binomial tree to rank 0, and from there to all. */
static bale_status allreduce(bale_communicator *communicator, void *bytes, size_t size, bale_reducer *add,
                             const void *context)
{
    mpi_communicator *t = (mpi_communicator *)communicator;
    char *other = malloc(size + 1);
    if (barrier(communicator, other ? BALE_OK : bale_out_of_memory(), (bale_pause){0}) == BALE_OK && other) {
        int span = 1;
        for (; span < communicator->size && !(communicator->rank & span); span *= 2)
            if (communicator->rank + span < communicator->size &&
                move_bytes(t, RECEIVE, communicator->rank + span, other, size))
                add(bytes, other, size, context);
        if (communicator->rank > 0)
            move_bytes(t, SEND, communicator->rank - span, bytes, size);
        move_bytes(t, BROADCAST, 0, bytes, size);
    }
    free(other);
    return bale_recall_outcome(&t->verdict);
}

/* It has a communicator of its own, so that its messages cannot meet the caller's. */
static bale_status assemble(mpi_communicator *t, MPI_Comm ranks)
{
    *t = (mpi_communicator){{0, 1, signal_abort, is_aborted, barrier, allreduce, 0, 1}, .ranks = MPI_COMM_NULL};
    if (check(t, MPI_Comm_dup(ranks, &t->ranks)) && check(t, MPI_Comm_set_errhandler(t->ranks, MPI_ERRORS_RETURN)) &&
        check(t, MPI_Comm_rank(t->ranks, &t->communicator.rank)))
        check(t, MPI_Comm_size(t->ranks, &t->communicator.size));
    return bale_recall_outcome(&t->verdict);
}

/* Every abort that was sent must be received. */
static bale_status disband(mpi_communicator *t, bale_status status)
{
    const bale_outcome outcome = bale_keep_outcome(status);
    const bool is_first = t->communicator.rank == 0;
    int sent[] = {is_first ? t->aborts_sent : 0, is_first ? 0 : t->aborts_sent};
    if (check(t, MPI_SUCCESS) && check(t, MPI_Allreduce(MPI_IN_PLACE, sent, 2, MPI_INT, MPI_SUM, t->ranks)))
        while (t->aborts_received < sent[is_first] && receive_abort(t))
            continue;
    const bool is_sound = check(t, MPI_SUCCESS) && check(t, MPI_Comm_free(&t->ranks));
    return bale_recall_outcome(is_sound ? &outcome : &t->verdict);
}

/* Ranks that may run on the same cores would otherwise each take them all. */
static int share_of_cores(mpi_communicator *t)
{
    cpu_set_t own;
    int takers[CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof own, &own) != 0) /* there are more cores than a set holds */
        memset(&own, UINT8_MAX, sizeof own);
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        takers[core] = CPU_ISSET(core, &own) != 0;
    MPI_Comm node = MPI_COMM_NULL;
    if (check(t, MPI_Comm_split_type(t->ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)) &&
        check(t, MPI_Comm_size(node, &t->communicator.node_size)) &&
        check(t, MPI_Allreduce(MPI_IN_PLACE, takers, CPU_SETSIZE, MPI_INT, MPI_SUM, node)))
        check(t, MPI_Comm_free(&node));
    double share = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, &own) ? 1.0 / takers[core] : 0;
    return bale_share_of_threads(t->communicator.node_size, share / CPU_COUNT(&own));
}

bale_status bale_mpi_drive(MPI_Comm ranks, const bale_kind *kind, const void *model, const void *options, void *result)
{
    mpi_communicator t;
    BALE_TRY(assemble(&t, ranks));
    t.communicator.threads = share_of_cores(&t);
    return disband(&t, bale_drive(&t.communicator, kind, model, options, result));
}

bale_status bale_mpi_agree(MPI_Comm ranks, bale_status status)
{
    mpi_communicator t;
    BALE_TRY(assemble(&t, ranks));
    return disband(&t, barrier(&t.communicator, status, (bale_pause){0}));
}
