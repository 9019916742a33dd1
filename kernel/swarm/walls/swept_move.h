/* Moves among walls. A swept move is one `fd`, `bk` or `move`, which goes from hit to hit until its length is spent. A
 * turtle that hits a wall with a block waits there, with the rest of its move in the HIT columns, until the interpreter
 * has run the block. */
#ifndef BALE_SWARM_WALLS_SWEPT_MOVE_H
#define BALE_SWARM_WALLS_SWEPT_MOVE_H

#include "lang/swarm/wall.h"
#include "swarm/interpreter/tile_kernels.h"

typedef struct {
    bale_walls walls;
    uint32_t side_count;
    bool compass, keeps_travelled, wraps, has_sets;
    bool needs_frames; /* whether a hit can use `left` or `up` */
} bale_wall_scene;

/* When few turtles are near a wall, they are packed into the first lanes of a second tile. They stay there for the
 * whole swept move, the walls' blocks included. */
typedef struct {
    void *tile;
    size_t count; /* 0 if the swept move is in the first tile */
    uint8_t lanes[BALE_MOST_LANES];
    uint32_t *vars; /* the columns of those that a block uses */
    size_t var_count;
} bale_packing;

typedef struct {
    const bale_wall_scene *scene;
    bale_packing *packing;
    void *tile; /* the first column */
    size_t count;
    /* Only for a new move. */
    bale_column mask;
    bale_column by[3]; /* a vector, or a distance along the heading */
    bool along_heading;
} bale_swept_move;

typedef struct {
    bool waiting;               /* whether any turtle is at a wall whose block must run */
    bool waiting_without_draws; /* whether any has come to one whose block draws nothing */
    bool stopped;               /* whether any has been marked as stopped */
    size_t capped;
} bale_swept_move_outcome;

typedef struct {
    /* Takes each turtle to the end of its move, or to a wall that has a block. */
    bale_swept_move_outcome (*begin)(const bale_swept_move *move);
    /* The same, after the wall's action, for those that were waiting at blocks that draw, or else at the others. */
    bale_swept_move_outcome (*resume)(const bale_swept_move *move, bool after_draws);
    /* Puts packed turtles back. */
    void (*unpack)(const bale_swept_move *move, bool after_blocks);
    /* What `begin` does if no wall is near, apart from a move along the heading, which a MOTION makes. */
    void (*free_move)(const bale_swept_move *move);
    /* At least the length of any turtle's move. */
    double (*longest)(const bale_swept_move *move);
    /* No more than any live turtle's distance from any wall. It gives up, with 0, on finding less than is needed. */
    double (*clearance)(const bale_swept_move *move, double needed);
    /* Finds the live turtles that are on the wrong side of a wall by more than so many roundings. */
    bale_wrong_side (*check_sides)(const bale_swept_move *move, double roundings);
} bale_swept_move_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_swept_move_kernels)

#endif
