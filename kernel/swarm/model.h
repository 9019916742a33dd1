/* A compiled model, and what binding it to options gives. */
#ifndef BALE_SWARM_MODEL_H
#define BALE_SWARM_MODEL_H

#include "base/accumulator.h"
#include "geom/shape.h"
#include "ir/swarm_program.h"
#include "swarm/state/starts.h"

#include <bale/swarm.h>

typedef struct bale_native_state bale_native_state;

struct bale_model {
    bale_syntax syntax;
    bale_swarm_program programs[2];    /* without `travelled`, which is empty if the model reads it, and with it */
    bale_native_state *_Atomic native; /* a list, which its swarms add to and share */
};

/* Every input to a swarm, with nothing left to default. */
typedef struct {
    const bale_syntax *syntax;
    const bale_swarm_program *program;
    double *values;            /* from bale_program_bind */
    double *params;            /* by slot */
    bale_shape **shapes;       /* by site; NULL for planes, cylinders, and shapes that differ between turtles */
    bale_native_state *native; /* or NULL */
    bale_walls walls;
    bale_accumulator_layout layout;
    bale_starts starts;
    size_t held, block_size, frames_per_sweep; /* from bale_divide_swarm */
    bool keeps_wraps;
    int64_t turtles, steps, every;
    size_t first_turtle, end_turtle; /* those that are run, which may be one shard of them */
    double timestep;
    uint64_t seed, first_id;
    bale_precision precision, store;
    bale_backend backend;
    int threads;
} bale_binding;

/* Free the binding even if this fails. */
bale_status bale_bind(const bale_model *model, const bale_swarm_options *options, bale_binding *binding);
bale_status bale_bind_shapes(bale_binding *binding);
bale_status bale_bind_stat_slots(bale_binding *binding);
void bale_binding_free(bale_binding *binding);

#endif
