/* The interpreter. A machine runs a program over one tile of turtles, an instruction at a time.
 * Each thread has its own, and running allocates nothing. */
#ifndef BALE_VM_MACHINE_H
#define BALE_VM_MACHINE_H

#include "geom/shape.h"
#include "vm/program.h"
#include "vm/tile_kernels.h"

typedef struct {
    uint64_t key, index, end;
} bale_loop;

/* Which block of random values a draw's register holds. */
typedef struct {
    uint64_t loop_key, block;
    uint64_t visit; /* of a tile: another tile has other ids */
    char *values;
    double largest; /* a bound on the size of what the register holds, or infinity */
} bale_draw_cache;

typedef struct {
    /* Set by the owner. */
    const bale_program *program;
    const double *values; /* from bale_program_bind */
    bale_shape *const *shapes;
    uint64_t seed;
    bale_backend backend;
    bale_precision precision;
    /* The owner fills the ids and the first registers, which are the columns, and says how many lanes are turtles. */
    uint64_t *ids;
    bale_column *registers;
    size_t count;

    const bale_operation_kernels *operations;
    const bale_tile_kernels *kernels;
    bale_draw_cache *caches; /* by register */
    bale_loop *loops;
    char *memory;
    uint64_t visit;
} bale_machine;

static inline size_t bale_tile_lanes(bale_precision precision) { return BALE_TILE_BYTES / bale_real_size(precision); }

/* Bytes that a machine allocates. */
size_t bale_machine_size(const bale_program *program);

/* Free the machine even if this fails. */
bale_status bale_machine_prepare(bale_machine *machine);
void bale_machine_free(bale_machine *machine);

/* Runs step 0, which sets every column. */
void bale_machine_start(bale_machine *machine);

/* Runs steps from + 1 to `to`, and returns the sum over them of the turtles that were live. */
uint64_t bale_machine_step(bale_machine *machine, int64_t from, int64_t to);

#endif
