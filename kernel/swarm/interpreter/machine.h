/* The interpreter. A machine runs a program over one tile of turtles, an instruction at a time.
 * Each thread has its own, and running allocates nothing. */
#ifndef BALE_SWARM_INTERPRETER_MACHINE_H
#define BALE_SWARM_INTERPRETER_MACHINE_H

#include "geom/shape.h"
#include "ir/program.h"
#include "swarm/stats/record.h"
#include "swarm/walls/swept_move.h"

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
    bale_surroundings around;
    const bale_stat_slot *stat_slots;
    uint64_t *accumulator; /* where RECORD enters values */
    double timestep;
    uint64_t seed;
    bool stops; /* whether the model can */
    bale_backend backend;
    bale_precision precision;
    /* The owner fills and empties the first registers, which are the columns. */
    uint64_t *ids;
    bale_column *registers;
    size_t count;

    uint64_t capped_moves; /* so far; the owner may reset it */
    uint32_t refused;      /* the statement of a REFUSE that has run, or 0 */
    bool is_abandoned;     /* for that, or by an interrupt */

    const bale_operation_kernels *operations;
    const bale_tile_kernels *kernels;
    const bale_swept_move_kernels *swept_moves;
    bale_column one;
    bale_packing *packing;
    void *tile;          /* the first column of the whole tile */
    uint64_t *other_ids; /* of the packed tile, or of the whole one while that is in use */
    bale_stopped *stopped;
    bale_draw_cache *caches; /* by register */
    bale_loop *loops;
    char *memory;
    uint64_t visit;
    uint64_t iterations; /* of all loops so far */
} bale_machine;

/* Bytes that a machine allocates. */
size_t bale_machine_size(const bale_program *program, bool stops);

/* Free the machine even if this fails. */
bale_status bale_machine_prepare(bale_machine *machine);
void bale_machine_free(bale_machine *machine);

/* Takes a new tile. Its owner then fills the columns. */
void bale_machine_enter(bale_machine *machine, const uint64_t *ids, size_t count);

/* Puts every turtle at the origin, with the world's axes as its frame, and all else 0. */
void bale_machine_reset(const bale_machine *machine);

/* Runs step 0. This and the next return early after an interrupt, and the machine is then of no further use. */
void bale_machine_start(bale_machine *machine);

/* Runs steps from + 1 to `to`, and returns the sum over them of the turtles that were live. */
uint64_t bale_machine_step(bale_machine *machine, int64_t from, int64_t to);

/* Enters the turtles in the means and histograms of a step. */
void bale_machine_measure(bale_machine *machine, int64_t step);

/* The live turtles that are past a wall by more than a share of the size of the numbers. */
bale_strays bale_machine_find_strays(const bale_machine *machine, double tolerance);

#endif
