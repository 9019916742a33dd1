/* An engine runs a swarm's model for the turtles that it holds: the interpreter a tile at a time, and the reference one
 * turtle. Each thread has its own. sweep.c drives them all alike. */
#ifndef BALE_SWARM_ENGINE_H
#define BALE_SWARM_ENGINE_H

#include "base/volume.h"
#include "swarm/model.h"

/* What has happened since the engine was made. */
typedef struct {
    uint64_t capped_moves, left_flow;
    bale_status failure; /* with its message set on the engine's thread */
    bool is_abandoned;   /* for that, or by an interrupt; the engine is then of no further use */
} bale_engine_report;

/* Bits for what the turtles are loaded for, so that an engine may leave out the columns that it will not read. */
enum { BALE_TO_STEP = 1, BALE_TO_MEASURE = 2, BALE_TO_CHECK_SIDES = 4 };

typedef struct {
    bool holds_tiles;
    bale_precision storage;                        /* of the columns, or 0 for the swarm's precision */
    size_t size;                                   /* of its state, which starts as zeros */
    double (*memory)(const bale_binding *binding); /* that it allocates; may be NULL */
    bale_status (*init)(void *engine, const bale_binding *binding, const bale_cell_writer *cell_writer);
    void (*free)(void *engine);

    /* Either takes slots [first, first + count). The first runs step 0. */
    void (*start)(void *engine, const bale_swarm *swarm, size_t first, size_t count, uint64_t *accumulator);
    void (*load)(void *engine, const bale_swarm *swarm, size_t first, size_t count, unsigned purposes);

    /* Runs steps from + 1 to `to`, and returns the sum over them of the turtles that were live. */
    uint64_t (*step)(void *engine, int64_t from, int64_t to, uint64_t *accumulator);
    /* Enters the turtles in the means and histograms of a step. */
    void (*measure)(void *engine, int64_t step, uint64_t *accumulator);
    /* Finds the live turtles that are past a wall by more than a share of the size of the numbers. */
    bale_wrong_side (*check_sides)(void *engine, double tolerance);
    /* Writes back to the columns what step 0 has set, or else what the steps have changed. */
    void (*store)(void *engine, const bale_swarm *swarm, size_t first, bool has_started);
    bale_engine_report (*report)(const void *engine);
} bale_engine;

extern const bale_engine bale_interpreter_engine, bale_reference_engine;

static inline const bale_engine *bale_engine_for(const bale_binding *binding)
{
    return binding->backend == BALE_BACKEND_REFERENCE ? &bale_reference_engine : &bale_interpreter_engine;
}

#endif
