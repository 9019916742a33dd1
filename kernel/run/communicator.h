/* The processes that share a run. run/mpi.c makes one of a communicator, so that nothing else needs MPI. */
#ifndef BALE_RUN_COMMUNICATOR_H
#define BALE_RUN_COMMUNICATOR_H

#include "base/tasks.h"

/* Adds another's bytes to one's own. The order must not matter. */
typedef void bale_reducer(void *own, const void *other, size_t size, const void *context);

typedef struct bale_communicator bale_communicator;

struct bale_communicator {
    int rank, size;
    /* Neither waits. An abort tells the others to come to the next barrier. */
    void (*signal_abort)(bale_communicator *communicator);
    bool (*is_aborted)(bale_communicator *communicator);
    /* All make these calls in the same order. A barrier gives each the gravest status, with its message. After one that
     * is not BALE_OK, both return that at once, so a member that fails may skip to any later barrier. */
    bale_status (*barrier)(bale_communicator *communicator, bale_status status, bale_pause while_waiting);
    bale_status (*allreduce)(bale_communicator *communicator, void *bytes, size_t size, bale_reducer *add,
                             const void *context);
    int threads;   /* each one's share of its node's cores */
    int node_size; /* how many of them are on this member's node */
};

#endif
