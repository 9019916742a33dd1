/* Takes any kind of work through a run: alone or in a team, afresh or resumed, into one file or into shards.
 *
 * A team's shards lie in NAME.partial.shards until all are finished. Their number is that of the team that began them,
 * and a later team of any size takes them in turns. The first member keeps the checkpoint of the whole, and merges. */
#ifndef BALE_JOB_CONDUCTOR_H
#define BALE_JOB_CONDUCTOR_H

#include "base/interrupt.h"
#include "base/share.h"
#include "io/output.h"
#include "job/team.h"

#include <bale/file.h>

typedef struct {
    void *context;
    /* Every member calls these three. The first and the last may meet, and the last is called even if an earlier run
     * has done all the work. */
    bale_status (*prepare)(void *context);
    bale_status (*run_shard)(void *context, bale_share share, bale_output *output /* or NULL */);
    bale_status (*conclude)(void *context, const bale_file_info *written /* only for the first member; or NULL */);
} bale_work;

typedef struct {
    /* Set by the owner. */
    bale_team *team; /* or NULL */
    const bale_job_options *options;
    const char *path; /* or NULL */
    bool force, digest;
    void *context;
    void (*warn)(void *context, const char *warning);
    uint64_t fewest_shards; /* for work that is better in several files, even from one process; or 0 */
    const char *init;       /* a file of starts, which may be one of the output's shards; or NULL */

    const bale_file_info *info;
    bale_share asked;
    char *settings;
    bale_output top; /* the first member's */
    /* All members agree on these before they prepare. */
    struct {
        bool is_finished, is_continued;
        uint64_t shard_count; /* 1 unless the work has been divided */
    } state;
    double file_size; /* of what has been written, with its shards */
    bool is_stopping;
    double next_checkpoint;
    bale_interrupt interrupt, *outer_interrupt;
} bale_conductor;

/* Before the work is planned, so that a long plan can be given up too. bale_conduct must follow. */
void bale_heed_stops(bale_conductor *conductor);

/* `planned` is how this member has fared so far. If that is well, `info` has the run's settings. */
bale_status bale_conduct(bale_conductor *conductor, bale_status planned, const bale_file_info *info,
                         const bale_work *work);

/* While it prepares, and after a change to the `info` that it gave: the work then starts again with no notes. */
bale_status bale_revise_settings(bale_conductor *conductor);

/* The one that the options ask for. */
bale_status bale_asked_share(const bale_job_options *options, bale_share *share);

static inline bool bale_is_first(const bale_conductor *conductor)
{
    return !conductor->team || conductor->team->rank == 0;
}

static inline bale_share bale_share_of_member(const bale_conductor *conductor)
{
    const bale_team *team = conductor->team;
    return team ? (bale_share){(uint64_t)team->rank, (uint64_t)team->size} : bale_sole_share;
}

/* How often the work should ask whether a pause is due. It is infinite if none ever is. */
double bale_seconds_between_looks(const bale_conductor *conductor);
bale_pause bale_pause_of(bale_conductor *conductor);

/* At a pause: makes a checkpoint if there is an output. Returns BALE_STOPPED if the work must not go on. */
bale_status bale_rest(bale_conductor *conductor, bale_output *output, bale_carrier *carry, void *context);

/* Notes are what all members find out together before they write. They start as zeros, and are pooled with an OR.
 * The first call fills them from any checkpoint. The second is for each pause, and for when a member has done its
 * share. */
bale_status bale_adopt_notes(bale_conductor *conductor, void *notes, size_t size);
bale_status bale_pool_notes(bale_conductor *conductor, bale_status status);

/* These do nothing without a team. With no pooler, it is an OR. */
bale_status bale_meet(bale_conductor *conductor, bale_status status);
bale_status bale_pool(const bale_conductor *conductor, void *bytes, size_t size, bale_pooler *add, const void *context);

/* For counts of 64 bits. */
bale_pooler bale_add_words;

/* Gives all the members the first one's bytes. */
bale_status bale_spread(const bale_conductor *conductor, void *bytes, size_t size);

#endif
