/* The processes that share a run. job/mpi.c makes one of a communicator, so that nothing else needs MPI. */
#ifndef BALE_JOB_TEAM_H
#define BALE_JOB_TEAM_H

#include "base/tasks.h"

#include <bale/dataset.h>
#include <bale/fractal_run.h>
#include <bale/ifs.h>
#include <bale/run.h>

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
    int node_size; /* how many of them are on this member's node */
};

/* bale_run and its like. The team may be NULL. */
bale_status bale_run_in_team(bale_team *team, const bale_model *model, const bale_run_options *options,
                             bale_result *result);
bale_status bale_fractal_run_in_team(bale_team *team, const bale_grammar *grammar,
                                     const bale_fractal_run_options *options, bale_fractal_result *result);
bale_status bale_ifs_run_in_team(bale_team *team, const bale_ifs *ifs, const bale_run_options *options,
                                 bale_result *result);
bale_status bale_dataset_run_in_team(bale_team *team, const bale_dataset_options *options, bale_dataset_result *result);

#endif
