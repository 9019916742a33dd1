/* A compiled model, and what binding it to options gives. */
#ifndef BALE_SWARM_MODEL_H
#define BALE_SWARM_MODEL_H

#include "base/accumulator.h"
#include "geom/shape.h"
#include "ir/swarm_program.h"
#include "lang/swarm/bound_data.h"
#include "swarm/state/starts.h"

#include <bale/swarm.h>

typedef struct bale_native_state bale_native_state;
typedef struct bale_set_cache bale_set_cache;
typedef struct bale_ensemble bale_ensemble;

struct bale_model {
    bale_syntax syntax;
    bale_swarm_program programs[2];    /* without `travelled`, which is empty if the model reads it, and with it */
    bale_native_state *_Atomic native; /* a list, which its swarms add to and share */
    bale_set_cache *sets;              /* the same */
};

/* Every input to a swarm, with nothing left to default. */
typedef struct {
    const bale_syntax *syntax;
    const bale_swarm_program *program;
    bale_set_cache *sets;
    double *inputs;                /* to bale_program_bind */
    double *values;                /* from bale_program_bind */
    double *params;                /* by slot */
    bale_shape **shapes;           /* by site; NULL for planes, cylinders, and shapes that differ between turtles */
    bale_native_state *native;     /* or NULL */
    const bale_ensemble *ensemble; /* whose joint swarm this is, or NULL */
    bale_walls walls;
    bale_bound_data data;
    double grid_memory;
    bool streams_grids;
    bale_accumulator_layout layout;
    bale_starts starts;
    size_t held, block_size, frames_per_sweep; /* from bale_divide_swarm */
    bool in_batches;                           /* the same */
    bool keeps_wraps;
    int64_t turtles, steps, every;   /* the last as in swarm/schedule.h */
    size_t first_turtle, end_turtle; /* those that are run, which may be one shard of them */
    double timestep;
    uint64_t seed, first_id;
    bale_precision precision, store;
    bale_backend backend;
    int threads;
} bale_binding;

/* Free the binding even if this fails. */
bale_status bale_bind(const bale_model *model, const bale_swarm_options *options, bale_binding *binding);
void bale_binding_free(bale_binding *binding);

/* The same binding with some params changed. Its counts, seed and timestep stay, and it cannot start turtles.
 * Free it even if this fails. */
bale_status bale_rebind(const bale_binding *old, const bale_parameter *parameters, size_t count, bale_binding *binding);

/* Changes only the values, which is quick. It is enough unless the params also shape something else. */
bale_status bale_change_values(bale_binding *binding, const bale_parameter *parameters, size_t count);

/* From the text, or from the file `name` if there is no text. kernel_length is as in bale_syntax. */
bale_status bale_create_model(const char *text, const char *name, const bale_model_data *data, size_t data_count,
                              uint32_t kernel_length, bale_model **result);

bale_status bale_find_parameter(const bale_syntax *syntax, const char *name, const bale_symbol **symbol);

/* The stages of binding. */
double bale_bound_cell(const void *context, size_t number, size_t cell);
bale_status bale_check_bound_indices(const bale_binding *binding);
bale_status bale_bind_data(bale_binding *binding);
bale_status bale_bind_shapes(bale_binding *binding);
bale_status bale_bind_stat_slots(bale_binding *binding);
void bale_free_bound_data(bale_binding *binding);
void bale_free_bound_shapes(bale_binding *binding);

/* After a sweep with steps. Returns the most slices that it has had to take of any grid. */
size_t bale_release_idle_grids(const bale_binding *binding);

#endif
