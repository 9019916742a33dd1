/* A set of spheres, of cylinders or of triangles, with its periodic images and its index. */
#ifndef BALE_LANG_SWARM_SET_H
#define BALE_LANG_SWARM_SET_H

#include "spatial/index.h"

/* The numbers of a member for the kernels. A round one has its centre and its radius, and then its axis unless all have
 * the same. A triangle has each corner followed by one part of its normal. */
enum { BALE_ROW_OF_NUMBERS = 4, BALE_TRIANGLE_NUMBERS = 3 * BALE_ROW_OF_NUMBERS };

typedef struct {
    size_t count;   /* of its members */
    uint32_t *rows; /* by member: the row or the triangle that it is, or is an image of */
    bale_bounds bounds;
    double size; /* of its largest number */
    bale_index index;
    void *rounded; /* in the run's precision */
    /* Of spheres or cylinders. The images of one row lie together. */
    bale_round *rounds;
    bool has_axes, has_one_axis;
    /* Of a mesh. If it is solid, its triangles face outward. */
    double (*corners)[3][3];
    uint32_t *body_of; /* by member. One on a face that wraps has a copy on the opposite face, with BALE_NO_ITEM. */
    bale_bounds *bodies;
    size_t body_count;
    bale_bvh body_tree;
    char flaw[400]; /* why it has no inside, or empty */
} bale_set;

static inline bool bale_has_inside(const bale_set *set) { return !*set->flaw; }

/* A turtle that a set keeps in belongs to a member if it is within this share of the size of the numbers from it. That
 * allows for starts that were written in f32. */
#define BALE_MEMBER_TOLERANCE 0x1p-18

/* A triangle is a thin prism to a turtle, which turns back where it enters that. So rounding never takes one to the
 * triangle itself, and no gap opens at an edge. Its half thickness is this share of the size of the numbers. */
#define BALE_MESH_THICKNESS(is_f32) ((is_f32) ? 0x1p-20 : 0x1p-47)
/* A turtle that has passed a triangle may have halted on the face of its prism. For one so near, the prism is thicker
 * by this factor, so that it passes again if it turns back. */
#define BALE_THICKER_WHEN_NEAR 1.5
/* Two triangles in one place are one surface if the cosine between their normals is under this. */
#define BALE_BACK_TO_BACK (-1 + 0x1p-12)

#endif
