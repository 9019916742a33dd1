/* A sweep takes every turtle of a swarm to one step, on all threads.
 *
 * Threads claim blocks of turtles. A block goes a tile at a time, and a tile runs all its steps while it is in the
 * first-level cache. A thread that has finished a block hands its rows to the sink while the others compute. */
#ifndef BALE_SWARM_SWEEP_H
#define BALE_SWARM_SWEEP_H

#include "swarm/field.h"

#include <bale/run.h>

/* What to hand to a sink, and the room in which each thread gathers it. */
typedef struct {
    bale_field_source fields[BALE_MAX_FIELDS];
    size_t field_count;
    size_t kept;
    bale_sink sink;
    char *buffers;
} bale_recorder;

typedef struct {
    int64_t to;
    /* These may be left out. */
    const bale_recorder *recorder;
    bale_frame frame;
    void (*progress)(void *context, double turtle_steps_done); /* called on the calling thread */
    void *context;
    bool check_finite;
    /* Results. */
    uint64_t turtle_steps;
    uint64_t poses_not_finite, vars_not_finite;
} bale_sweep;

/* Bytes for a recorder's buffers. */
size_t bale_recorder_size(const bale_recorder *recorder, const bale_binding *binding);

/* Fails only if the sink does, and the swarm is then of no further use. */
bale_status bale_sweep_run(bale_swarm *swarm, bale_sweep *sweep);

#endif
