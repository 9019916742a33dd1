/* A sweep takes every turtle of a swarm through one or more frames, on all threads.
 *
 * Threads claim blocks of turtles. A block goes a tile at a time, and a tile runs all its steps while it is in the
 * first-level cache. A thread that has finished a block hands its rows to the sink while the others compute.
 * Where turtles can stop, a block goes in rounds of a few steps, and is compacted after each. */
#ifndef BALE_SWARM_SWEEP_H
#define BALE_SWARM_SWEEP_H

#include "swarm/state/field.h"

#include <bale/run.h>

/* What to hand to a sink, and the room in which each thread gathers it. */
typedef struct {
    bale_field_source fields[BALE_MAX_FIELDS];
    size_t field_count;
    size_t kept;
    bale_sink sink;
    char *buffers;
} bale_recorder;

typedef enum {
    BALE_MEASURE_NONE,
    BALE_MEASURE_ALL,
    BALE_MEASURE_CHANGES /* a turtle that has stopped is entered once, in a cumulative accumulator */
} bale_measuring;

typedef struct {
    uint64_t turtle_steps;
    uint64_t poses_not_finite, vars_not_finite;
    uint64_t running; /* turtles that have not stopped, if any can */
    uint64_t strays;  /* those of them on the wrong side of a wall */
} bale_sweep_counts;

typedef struct {
    int64_t steps[BALE_MOST_FRAMES_PER_SWEEP]; /* of each frame */
    size_t frame_count;                        /* at most the binding's frames_per_sweep */
    /* These may be left out. */
    bale_measuring measuring;
    uint64_t *totals;              /* an accumulator for each frame, whose cells take the place of the swarm's own */
    const bale_recorder *recorder; /* of the last frame */
    bale_frame frame;
    void (*progress)(void *context, double turtle_steps_done); /* called on the calling thread */
    void *context;
    bool is_last; /* so that it counts how the turtles end */
    /* Results. */
    bale_sweep_counts counts;
} bale_sweep;

/* Bytes for one turtle in one frame, and for all the recorder's buffers. */
size_t bale_row_bytes(const bale_recorder *recorder, const bale_binding *binding);
size_t bale_recorder_size(const bale_recorder *recorder, const bale_binding *binding);

/* Fails if the sink does, if a turtle starts on the wrong side of a wall, if a statement cannot be obeyed, or at an
 * interrupt. The swarm is then of no further use. */
bale_status bale_sweep_run(bale_swarm *swarm, bale_sweep *sweep);

/* Its live turtles that are on the wrong side of a wall. */
size_t bale_count_strays(const bale_swarm *swarm);

#endif
