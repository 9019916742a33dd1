/* Walls and obstacles: as written, and once the params are known. The reference and the kernels both use these. */
#ifndef BALE_LANG_SWARM_WALL_H
#define BALE_LANG_SWARM_WALL_H

#include "lang/swarm/set.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { BALE_BOUNCE, BALE_STOP, BALE_WRAP, BALE_PASS, BALE_ACTION_COUNT } bale_action;

/* What the text alone says. */
typedef struct {
    bale_action action;
    bool keeps_in, has_block;
    bool turns, stops, bounces, draws; /* whether its block can */
    uint32_t statement;
    uint32_t block_number, block_statement; /* of the wall whose block it runs, which may be an earlier one */
    uint32_t number;                        /* among the model's walls, from 1 */
    /* A `pass`, and a set that keeps turtles in, has a var slot that says where each turtle is. That has the `image` or
     * the member that the turtle is in, from 1, or -1 if it is outside them all, or 0 if that is not known. Of a mesh
     * it has the last triangle crossed, from 1, and negative if that was to its back. */
    bool has_side;
    uint32_t side;
} bale_wall_rule;

static inline bool bale_owns_block(const bale_wall_rule *rule)
{
    return rule->has_block && rule->block_number == rule->number;
}

typedef enum {
    BALE_WALL_FACES,
    BALE_WALL_BOX,
    BALE_WALL_SET,
    BALE_WALL_MESH,
    BALE_WALL_SPHERE,
    BALE_WALL_CYLINDER
} bale_wall_kind;

typedef struct {
    bale_wall_rule rule;
    bale_wall_kind kind;
    /* Of a plane, a box or a hull: the inside is n.x >= d for each (n, d).
     * A box's are low x, high x, low y and so on. */
    double (*faces)[4];
    bool *sealed; /* by face: whether another body lies against it, so that nothing can slide along it */
    size_t face_count;
    /* Balls within it and around it, which for a sphere or a cylinder are the surface. A plane has none. */
    double centre[3], inner_radius, outer_radius;
    double axis[3];         /* a unit one, or zero */
    double low[3], high[3]; /* its bounds, unless it is endless */
    /* A wall and its periodic images form a linked list, by their indices among all the walls. */
    uint32_t image;                   /* which of them this is, from 1 */
    uint32_t first_image, next_image; /* the second is 0 at the end */
    bool lies_on_seam;   /* it has a face on a face of the box that wraps, so a turtle that wraps is on it again */
    double size;         /* of its largest number, which sets the size of rounding errors */
    const bale_set *set; /* of a set or a mesh, which holds its own images */
    void *rounded;       /* all these numbers in the run's precision, for the kernels */
} bale_wall;

/* The box that wraps. Another wall may keep turtles from its faces, and it then does not repeat along that axis. */
typedef struct {
    double low[3], high[3];
    double below_high[3]; /* the nearest number in the run's precision */
    bool repeats[3];
} bale_periodic_box;

/* A model's walls in the order written, and then their periodic images. */
typedef struct {
    bale_wall *of;
    size_t count;
    bale_periodic_box box;
    /* Where there are many obstacles, they are found through an index. The rest come first in `order`. */
    uint32_t *order;
    size_t direct_count;
    bale_index *index;   /* or NULL */
    double indexed_size; /* the largest of theirs */
} bale_walls;

enum {
    BALE_MOST_HITS = 1 << 20,  /* in one move */
    BALE_MOST_STALLS = 1 << 12 /* hits in a row that leave the rest of the move no shorter */
};

/* A turtle leaves a surface at no less than this angle, in radians, so that rounding cannot turn it back. Inside a
 * curved one the least is larger, or a turtle that grazes it would bounce without end. */
#define BALE_LEAST_ANGLE(is_f32) ((is_f32) ? 0x1p-20 : 0x1p-49)
#define BALE_LEAST_CURVED_ANGLE(is_f32) ((is_f32) ? 0x1p-12 : 0x1p-16)

/* A turtle that is put within this fraction of the size of the numbers from a surface is taken to be on it. */
#define BALE_WALL_TOLERANCE(is_f32) ((is_f32) ? 0x1p-20 : 0x1p-44)

/* A `move` is along the heading if the two directions are no further apart than this. */
#define BALE_ALONG_HEADING 3e-3

static inline bool bale_is_round(const bale_wall *wall) { return wall->kind >= BALE_WALL_SPHERE; }

static inline bale_round bale_round_of(const bale_wall *wall)
{
    return (bale_round){{wall->centre[0], wall->centre[1], wall->centre[2]},
                        wall->outer_radius,
                        {wall->axis[0], wall->axis[1], wall->axis[2]}};
}

static inline bool bale_is_set(const bale_wall *wall)
{
    return wall->kind == BALE_WALL_SET || wall->kind == BALE_WALL_MESH;
}

static inline bool bale_has_images(const bale_wall *wall) { return wall->image > 1 || wall->next_image; }

/* NULL after the last. */
static inline const bale_wall *bale_next_image(const bale_wall *walls, const bale_wall *wall)
{
    return wall->next_image ? &walls[wall->next_image] : NULL;
}

/* The live turtles on the wrong side of a wall: how many, the first of them, and its wall. */
typedef struct {
    size_t count, first;
    const bale_wall *wall;
} bale_wrong_side;

#endif
