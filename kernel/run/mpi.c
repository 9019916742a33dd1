/* bale_communicator over MPI. No geometry passes between ranks: only statuses, counts, accumulators and prepasses. */
#include "run/mpi.h"

#include "base/host.h"
#include "base/memory.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ABORT_TAG, ALLREDUCE_TAG, LARGEST_MESSAGE = 1 << 30, POLL_NANOSECONDS = 200000 };

/* An abort goes to rank 0, which passes it on once. So a signal that reaches every rank costs two messages for each. */
typedef struct {
    bale_communicator communicator;
    MPI_Comm ranks;
    bale_outcome failure;
    bool is_aborted;
    int aborts_sent; /* to rank 0; or by it, to each of the others */
    int aborts_received;
} mpi_communicator;

static bool check(mpi_communicator *mpi, int result)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    if (result != MPI_SUCCESS && mpi->failure.status != BALE_EMPI) {
        MPI_Error_string(result, text, &(int){0});
        mpi->failure =
            bale_keep_outcome(bale_fail(BALE_EMPI, "MPI failed on rank %d: %s", mpi->communicator.rank, text));
    }
    return mpi->failure.status != BALE_EMPI;
}

static void signal_abort(bale_communicator *communicator)
{
    mpi_communicator *mpi = (mpi_communicator *)communicator;
    for (int rank = communicator->rank == 0;
         !mpi->is_aborted && rank < (communicator->rank == 0 ? communicator->size : 1); rank++) {
        MPI_Request request = MPI_REQUEST_NULL;
        // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that a request may be freed unawaited
        if (check(mpi, MPI_Isend(NULL, 0, MPI_BYTE, rank, ABORT_TAG, mpi->ranks, &request)))
            check(mpi, MPI_Request_free(&request));
        mpi->aborts_sent = 1;
        // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
    }
    mpi->is_aborted = true;
}

static bool receive_abort(mpi_communicator *mpi)
{
    mpi->aborts_received++;
    return check(mpi, MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, ABORT_TAG, mpi->ranks, MPI_STATUS_IGNORE));
}

static bool is_aborted(bale_communicator *communicator)
{
    mpi_communicator *mpi = (mpi_communicator *)communicator;
    int has_message = 0;
    /* The first probe may only make MPI fetch the message. */
    for (int probes = 0; probes < 2 && !mpi->is_aborted && !has_message; probes++)
        mpi->is_aborted =
            !check(mpi, MPI_Iprobe(MPI_ANY_SOURCE, ABORT_TAG, mpi->ranks, &has_message, MPI_STATUS_IGNORE));
    if (has_message && receive_abort(mpi) && communicator->rank == 0)
        signal_abort(communicator);
    mpi->is_aborted |= has_message;
    return mpi->is_aborted;
}

/* Without spinning, since ranks that still work may need the core. */
static bool wait_for_all(mpi_communicator *mpi, bale_pause while_waiting)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int all_arrived = 0;
    check(mpi, MPI_Ibarrier(mpi->ranks, &request));
    while (check(mpi, MPI_SUCCESS) && check(mpi, MPI_Test(&request, &all_arrived, MPI_STATUS_IGNORE)) && !all_arrived) {
        is_aborted(&mpi->communicator);
        if (while_waiting.must_stop)
            while_waiting.must_stop(while_waiting.context);
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    return all_arrived;
}

static bale_status barrier(bale_communicator *communicator, bale_status status, bale_pause while_waiting)
{
    mpi_communicator *mpi = (mpi_communicator *)communicator;
    BALE_TRY(bale_recall_outcome(&mpi->failure));
    bale_outcome outcome = bale_keep_outcome(status);
    if (status != BALE_OK)
        signal_abort(communicator);
    /* A rank that was only told to stop gives way to the one whose failure that came from. */
    int first_failed =
        status == BALE_OK ? INT_MAX : communicator->rank + (status == BALE_STOPPED ? communicator->size : 0);
    if (wait_for_all(mpi, while_waiting) &&
        check(mpi, MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, mpi->ranks)) &&
        first_failed != INT_MAX &&
        check(mpi, MPI_Bcast(&outcome, sizeof outcome, MPI_BYTE, first_failed % communicator->size, mpi->ranks)))
        mpi->failure = outcome;
    return bale_recall_outcome(&mpi->failure);
}

typedef enum { SEND, RECEIVE, BROADCAST } transfer;

static bool move_bytes(mpi_communicator *mpi, transfer how, int rank, char *bytes, size_t size)
{
    for (size_t done = 0; done < size && check(mpi, MPI_SUCCESS); done += LARGEST_MESSAGE) {
        const int count = (int)BALE_MIN(size - done, LARGEST_MESSAGE);
        if (how == SEND)
            check(mpi, MPI_Send(bytes + done, count, MPI_BYTE, rank, ALLREDUCE_TAG, mpi->ranks));
        else if (how == RECEIVE)
            check(mpi, MPI_Recv(bytes + done, count, MPI_BYTE, rank, ALLREDUCE_TAG, mpi->ranks, MPI_STATUS_IGNORE));
        else
            check(mpi, MPI_Bcast(bytes + done, count, MPI_BYTE, rank, mpi->ranks));
    }
    return check(mpi, MPI_SUCCESS);
}

/* Up a binomial tree to rank 0, and from there to all. */
static bale_status allreduce(bale_communicator *communicator, void *bytes, size_t size, bale_reducer *add,
                             const void *context)
{
    mpi_communicator *mpi = (mpi_communicator *)communicator;
    char *other = malloc(size + 1);
    if (barrier(communicator, other ? BALE_OK : bale_out_of_memory(), (bale_pause){0}) == BALE_OK && other) {
        int span = 1;
        for (; span < communicator->size && !(communicator->rank & span); span *= 2)
            if (communicator->rank + span < communicator->size &&
                move_bytes(mpi, RECEIVE, communicator->rank + span, other, size))
                add(bytes, other, size, context);
        if (communicator->rank > 0)
            move_bytes(mpi, SEND, communicator->rank - span, bytes, size);
        move_bytes(mpi, BROADCAST, 0, bytes, size);
    }
    free(other);
    return bale_recall_outcome(&mpi->failure);
}

/* It duplicates the caller's communicator, so that their messages cannot be confused. */
static bale_status open_communicator(mpi_communicator *mpi, MPI_Comm ranks)
{
    *mpi = (mpi_communicator){{0, 1, signal_abort, is_aborted, barrier, allreduce, 0, 1}, .ranks = MPI_COMM_NULL};
    if (check(mpi, MPI_Comm_dup(ranks, &mpi->ranks)) &&
        check(mpi, MPI_Comm_set_errhandler(mpi->ranks, MPI_ERRORS_RETURN)) &&
        check(mpi, MPI_Comm_rank(mpi->ranks, &mpi->communicator.rank)))
        check(mpi, MPI_Comm_size(mpi->ranks, &mpi->communicator.size));
    return bale_recall_outcome(&mpi->failure);
}

/* Every abort that was sent must be received. */
static bale_status close_communicator(mpi_communicator *mpi, bale_status status)
{
    const bale_outcome outcome = bale_keep_outcome(status);
    const bool is_first = mpi->communicator.rank == 0;
    int sent[] = {is_first ? mpi->aborts_sent : 0, is_first ? 0 : mpi->aborts_sent};
    if (check(mpi, MPI_SUCCESS) && check(mpi, MPI_Allreduce(MPI_IN_PLACE, sent, 2, MPI_INT, MPI_SUM, mpi->ranks)))
        while (mpi->aborts_received < sent[is_first] && receive_abort(mpi))
            continue;
    const bool is_valid = check(mpi, MPI_SUCCESS) && check(mpi, MPI_Comm_free(&mpi->ranks));
    return bale_recall_outcome(is_valid ? &outcome : &mpi->failure);
}

/* Ranks that may run on the same cores would otherwise each take them all. */
static int share_of_cores(mpi_communicator *mpi)
{
    cpu_set_t own;
    int ranks_on_core[CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof own, &own) != 0) /* there are more cores than a set holds */
        memset(&own, UINT8_MAX, sizeof own);
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        ranks_on_core[core] = CPU_ISSET(core, &own) != 0;
    MPI_Comm node = MPI_COMM_NULL;
    if (check(mpi, MPI_Comm_split_type(mpi->ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)) &&
        check(mpi, MPI_Comm_size(node, &mpi->communicator.node_size)) &&
        check(mpi, MPI_Allreduce(MPI_IN_PLACE, ranks_on_core, CPU_SETSIZE, MPI_INT, MPI_SUM, node)))
        check(mpi, MPI_Comm_free(&node));
    double share = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        share += CPU_ISSET(core, &own) ? 1.0 / ranks_on_core[core] : 0;
    return bale_share_of_threads(mpi->communicator.node_size, share / CPU_COUNT(&own));
}

bale_status bale_mpi_drive(MPI_Comm ranks, const bale_kind *kind, const void *model, const void *options, void *result)
{
    mpi_communicator mpi;
    BALE_TRY(open_communicator(&mpi, ranks));
    mpi.communicator.threads = share_of_cores(&mpi);
    return close_communicator(&mpi, bale_drive(&mpi.communicator, kind, model, options, result));
}

bale_status bale_mpi_agree(MPI_Comm ranks, bale_status status)
{
    mpi_communicator mpi;
    BALE_TRY(open_communicator(&mpi, ranks));
    return close_communicator(&mpi, barrier(&mpi.communicator, status, (bale_pause){0}));
}
