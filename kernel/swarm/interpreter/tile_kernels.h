/* The kernels that only the interpreter uses. Like the operations, they work in whole vectors. */
#ifndef BALE_SWARM_INTERPRETER_TILE_KERNELS_H
#define BALE_SWARM_INTERPRETER_TILE_KERNELS_H

#include "ir/instruction.h"

/* The size of one register of a tile, and the distance between two. The gap keeps registers from lying a multiple of
 * 4096 bytes apart, where x86 mistakes a load from one for a load of what it has just stored to another. */
enum { BALE_REGISTER_STRIDE = BALE_TILE_BYTES + BALE_WIDEST_VECTOR };
enum { BALE_MOST_LANES = BALE_TILE_BYTES / sizeof(float) };

typedef struct {
    uint64_t key, block;  /* as in simd/stream.h */
    const uint64_t *keys; /* for each lane, in place of that one; or NULL */
    const uint64_t *ids;
    bool ids_are_near;             /* their high words are the same */
    bale_column first, second;     /* the draw's inputs, which have lanes only if the keys do */
    void *values;                  /* a register for each value of the block */
    size_t first_value, end_value; /* those that are needed */
} bale_draw;

/* What only the running machine knows of a MOTION. */
typedef struct {
    size_t count;
    uint64_t times;          /* more than 1 only if it is steady */
    bool masked;             /* whether its mask leaves out any turtle */
    bool turns_only;         /* its move is made by a swept move */
    double largest_angle[2]; /* a bound on the size of each angle that is in degrees, or infinity */
} bale_motion_call;

/* Copies of the turtles that have stopped, whose lanes run on. */
typedef struct {
    uint32_t *columns; /* that may change, beside the pose */
    size_t column_count;
    void *rows; /* the pose and those columns, for each */
    size_t count;
    uint8_t lanes[BALE_MOST_LANES];
} bale_stopped;

/* Some lanes of a tile, and the second set of registers, whose first lanes stand for them. */
typedef struct {
    const bale_column *whole, *packed;
    const uint64_t *ids;
    uint64_t *packed_ids;
    size_t count;
    uint8_t lanes[BALE_MOST_LANES + BALE_WIDEST_VECTOR];
} bale_packed_lanes;

typedef struct {
    size_t lanes; /* of a vector */
    /* Applies a MOTION to the pose, which is the first twelve registers. */
    void (*move)(const bale_column *registers, const bale_instruction *motion, const bale_motion_call *call);
    /* The same for those lanes, with its operands in the second set. */
    void (*move_lanes)(const bale_packed_lanes *lanes, const bale_instruction *motion);
    void (*draw[BALE_EXPONENTIAL + 1])(const bale_draw *draw, size_t count);
    /* Whether any of the first `count` lanes is zero, or is not. */
    bool (*has_zero)(bale_column flags, size_t count);
    bool (*has_true)(bale_column flags, size_t count);
    /* Lists the latter, and returns how many there are. It repeats the last, up to a whole vector. */
    size_t (*list_true)(bale_column flags, size_t count, uint8_t *lanes);
    /* Copy some registers to the second set, with the ids, and back. */
    void (*gather)(const bale_packed_lanes *lanes, const uint32_t *registers, size_t register_count);
    void (*scatter)(const bale_packed_lanes *lanes, const uint32_t *registers, size_t register_count);
    /* Stops the live turtles of a mask at that step and time, and returns how many there were. */
    size_t (*stop)(void *tile, bale_column mask, size_t count, const double clock[2], bale_stopped *kept);
    /* Copies those that had stopped before. */
    void (*keep_stopped)(void *tile, size_t count, bale_stopped *kept);
    /* Puts them back as they were. */
    void (*restore)(void *tile, const bale_stopped *kept);
    /* Works out LIVE from STOPPED, and returns how many turtles are. */
    size_t (*find_live)(void *tile, size_t count);
    /* Sets the lanes of a mask. */
    void (*set)(void *column, bale_column mask, size_t count, double value);
    /* Every lane of one vector. */
    void (*fill)(void *vector, double value);
} bale_tile_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_tile_kernels)

#endif
