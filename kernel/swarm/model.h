/* A compiled model, and what binding it to options gives. */
#ifndef BALE_SWARM_MODEL_H
#define BALE_SWARM_MODEL_H

#include "geom/shape.h"
#include "vm/swarm_program.h"

#include <bale/swarm.h>

enum { BALE_MAX_THREADS = 4096 };

struct bale_model {
    bale_syntax syntax;
    bale_swarm_program programs[2]; /* without `travelled`, and with it */
};

/* Every input to a swarm, with nothing left to default. */
typedef struct {
    const bale_syntax *syntax;
    const bale_swarm_program *program;
    double *values;      /* from bale_program_bind */
    double *params;      /* by slot */
    bale_shape **shapes; /* by site; NULL for planes, and for shapes that differ between turtles */
    int64_t turtles, steps, every;
    double timestep;
    uint64_t seed, first_id;
    bale_precision precision;
    bale_backend backend;
    int threads;
} bale_binding;

/* Free the binding even if this fails. */
bale_status bale_bind(const bale_model *model, const bale_swarm_options *options, bale_binding *binding);
bale_status bale_bind_shapes(bale_binding *binding);
void bale_binding_free(bale_binding *binding);

#endif
