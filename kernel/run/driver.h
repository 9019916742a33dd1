/* Takes any kind of work through a run: alone or on MPI ranks, afresh or resumed, into one file or into shards.
 *
 * A shard is a file with a share of the work. The first run fixes how many there are, and a resumed one with any number
 * of ranks takes them in turns. The first rank keeps the checkpoint of the whole, and merges the shards. */
#ifndef BALE_RUN_DRIVER_H
#define BALE_RUN_DRIVER_H

#include "base/interrupt.h"
#include "base/share.h"
#include "base/tasks.h"
#include "store/output.h"

#include <bale/file.h>

/* Adds another's bytes to one's own. The order must not matter. */
typedef void bale_reducer(void *own, const void *other, size_t size, const void *context);

typedef struct bale_communicator bale_communicator;

/* The ranks that share a run. run/mpi.c implements it, so that nothing else needs MPI. */
struct bale_communicator {
    int rank, size;
    /* Neither waits. An abort tells the others to come to the next barrier. */
    void (*signal_abort)(bale_communicator *communicator);
    bool (*is_aborted)(bale_communicator *communicator);
    /* All ranks make these calls in the same order. A barrier gives each the status and message of the lowest that
     * failed. From then on both return that at once, so a rank that fails may skip to any later barrier. */
    bale_status (*barrier)(bale_communicator *communicator, bale_status status, bale_pause while_waiting);
    bale_status (*allreduce)(bale_communicator *communicator, void *bytes, size_t size, bale_reducer *add,
                             const void *context);
    int threads;   /* this rank's share of its node's cores */
    int node_size; /* how many ranks are on this one's node */
};

typedef struct bale_kind bale_kind;

typedef struct {
    const bale_kind *kind;
    void *run;
    bale_communicator *communicator; /* or NULL */

    /* Set by the kind. */
    const bale_job_options *options;
    const char *path; /* or NULL */
    bool force, digest;
    void *context;
    void (*warn)(void *context, const char *warning);
    uint64_t fewest_shards;   /* for work that is better in several files, even from one process; or 0 */
    const char *init;         /* a file of starts, which may be one of the output's shards; or NULL */
    const char *changed_keys; /* as in bale_output */
    bale_file_info *info;     /* of the whole run, which the driver frees */

    bale_share asked;
    char *identity;
    bale_output whole; /* the output at `path`, which only the first rank has */
    /* All ranks agree on these before they prepare. */
    struct {
        bool is_finished, is_continued;
        uint64_t shard_count; /* 1 unless the work has been divided */
    } state;
    double file_size; /* of what has been written, with its shards */
    bool is_stopping;
    double next_checkpoint;
    bale_interrupt interrupt;
} bale_driver;

/* A whole run. The model, the options and the result are of the types that the kind's public function takes. The
 * communicator and the result may be NULL. */
bale_status bale_drive(bale_communicator *communicator, const bale_kind *kind, const void *model, const void *options,
                       void *result);

/* Takes what the options of every kind have, and from then on heeds a request to stop. */
#define bale_begin_run(driver, of, output) \
    bale_begin_run_with((driver), &(of)->job, (output), (of)->force, (of)->digest, bale_warner_of(of))
void bale_begin_run_with(bale_driver *driver, const bale_job_options *options, const char *path, bool force,
                         bool digest, bale_warner warner);

/* With none asked for, a rank takes its share of the cores. Otherwise 0 leaves it to OpenMP. */
static inline int bale_threads_for(const bale_driver *driver, int asked)
{
    return asked || !driver->communicator ? asked : driver->communicator->threads;
}

/* For a kind that changes its `info` while it prepares. The work then starts again, with no prepass. */
bale_status bale_revise_identity(bale_driver *driver);

/* The share that --shard asks for, or else all the work. */
bale_status bale_asked_share(const bale_job_options *options, bale_share *share);

static inline bale_share bale_share_of_rank(const bale_driver *driver)
{
    const bale_communicator *communicator = driver->communicator;
    return communicator ? (bale_share){(uint64_t)communicator->rank, (uint64_t)communicator->size} : bale_sole_share;
}

static inline bool bale_is_first_rank(const bale_driver *driver) { return bale_share_of_rank(driver).index == 0; }

/* The seconds between checks of whether a pause is due. It is infinite if none ever is. */
double bale_poll_interval(const bale_driver *driver);
bale_pause bale_pause_of(bale_driver *driver);

/* At a pause: makes a checkpoint if there is an output. Returns BALE_STOPPED if the work must not go on. */
bale_status bale_make_checkpoint(bale_driver *driver, bale_output *output, bale_serializer *serialize, void *context);

/* The first fills a prepass from any checkpoint. The second joins the ranks' shares of it, at each pause and when a
 * rank has done its own. */
bale_status bale_adopt_prepass(bale_driver *driver, const bale_prepass *prepass);

/* Before that, for a prepass that bale 0.1 did another way. Given a reason, it drops what has been written too. */
void bale_drop_prepass_of_format_1(bale_driver *driver, const char *against_data);
bale_status bale_allreduce_prepass(bale_driver *driver, bale_status status);

/* These do nothing without a communicator. With no reducer, it is an OR. */
bale_status bale_allreduce(const bale_driver *driver, void *bytes, size_t size, bale_reducer *add, const void *context);

/* For counts of 64 bits. */
bale_reducer bale_add_words;

/* Gives all ranks the first one's bytes. */
bale_status bale_broadcast(const bale_driver *driver, void *bytes, size_t size);

#endif
