/* The processes that share a run. run/mpi.c makes one of a communicator, so that nothing else needs MPI. */
#ifndef BALE_RUN_COMMUNICATOR_H
#define BALE_RUN_COMMUNICATOR_H

#include "base/tasks.h"

/* Adds another's bytes to one's own. The order must not matter. */
typedef void bale_pooler(void *own, const void *other, size_t size, const void *context);

typedef struct bale_team bale_team;

struct bale_team {
    int rank, size;
    /* Neither waits. An alarm tells the others to come to the next meeting. */
    void (*raise_alarm)(bale_team *team);
    bool (*is_alarmed)(bale_team *team);
    /* All make these calls in the same order. A meeting gives each the gravest status, with its message. After one that
     * is not BALE_OK, both return that at once, so a member that fails may skip to any later meeting. */
    bale_status (*meet)(bale_team *team, bale_status status, bale_pause while_waiting);
    bale_status (*pool)(bale_team *team, void *bytes, size_t size, bale_pooler *add, const void *context);
    int threads;   /* each one's share of its node's cores */
    int node_size; /* how many of them are on this member's node */
};

#endif
