/* The interpreter. A machine runs a program over one tile of turtles, an instruction at a time.
 * Each thread has its own, and running allocates nothing. */
#ifndef BALE_SWARM_INTERPRETER_MACHINE_H
#define BALE_SWARM_INTERPRETER_MACHINE_H

#include "swarm/data/sample.h"
#include "swarm/ensemble.h"
#include "swarm/native.h"
#include "swarm/stats/record.h"
#include "swarm/walls/swept_move.h"

typedef struct {
    uint64_t key, index, end;
    uint64_t move; /* for the hits of one, its number from 1 */
} bale_loop;

/* Which block of random values a draw's register holds. */
typedef struct {
    uint64_t loop_key, block;
    uint64_t visit; /* of a tile: another tile has other ids */
    char *values;
    double largest; /* a bound on the size of what the register holds, or infinity */
} bale_draw_cache;

/* The turtles that instructions now act on. */
typedef struct {
    bale_column *registers;  /* the columns come first */
    bale_draw_cache *caches; /* by register */
    uint64_t *ids;
    size_t count;
    uint64_t visit; /* a new number whenever the ids change */
} bale_tile_view;

/* What a packed range of ir/packing.h runs on. Registers with no lanes are the same as in the first set. */
typedef struct {
    bale_column *registers;
    bale_draw_cache *caches;
    uint64_t *ids;
    const bale_loop *loop; /* around the range that is running, or NULL */
} bale_second_registers;

typedef struct {
    const bale_binding *binding;
    const bale_program *program;
    const bale_native_program *native; /* or NULL */
    const bale_instruction *code;      /* the native program's if there is one, from the end of any loop on */
    bale_precision precision;
    bale_wall_scene scene;
    uint64_t *accumulator; /* where RECORD enters values */
    const bale_cell_writer *cell_writer;
    bale_tile_view view;

    uint64_t capped_moves, left_flow; /* so far */
    bale_status failure;              /* with its message set */
    bool is_abandoned;                /* for that, or by an interrupt */

    const bale_operation_kernels *operations;
    const bale_tile_kernels *kernels;
    const bale_swept_move_kernels *wall_kernels;
    const bale_sample_kernels *data_kernels;
    bale_column one;
    bale_packing *packing;
    void *tile;          /* the first column of the whole tile */
    uint64_t *other_ids; /* of the packed tile, or of the whole one while that is in use */
    bale_second_registers second;
    bale_stopped *stopped;
    bale_loop *loops;
    char *memory;
    uint64_t visits;
    bool values_differ;  /* among an ensemble's turtles, so that every register but an equal bound one has lanes */
    bool ids_are_near;   /* as in bale_draw */
    uint64_t iterations; /* of all loops so far */
} bale_machine;

/* Runs a section of the program for steps from + 1 to `to`, and returns the sum over them of the turtles that were
 * live. It returns early after an interrupt, and the machine is then of no further use. */
uint64_t bale_machine_run(bale_machine *machine, bale_section section, uint64_t from, uint64_t to,
                          uint64_t *accumulator);

/* After the binding's values have changed. */
void bale_machine_take_values(const bale_machine *machine);

/* As in bale_engine. */
bale_wrong_side bale_machine_check_sides(void *engine, double tolerance);

#endif
