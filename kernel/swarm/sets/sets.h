/* Makes a model's sets and meshes ready for a run. That may take seconds, so its swarms share them. */
#ifndef BALE_SWARM_SETS_SETS_H
#define BALE_SWARM_SETS_SETS_H

#include "swarm/model.h"

/* All that a set depends on. */
typedef struct {
    const bale_model_input *input;
    bale_precision precision;
    bale_periodic_box box;
    bale_bounds domain; /* that the walls keep turtles in */
} bale_set_key;

bale_status bale_set_cache_create(bale_set_cache **cache);
void bale_set_cache_free(bale_set_cache *cache);

/* Any thread may call these. The second accepts NULL. */
bale_status bale_take_set(bale_set_cache *cache, const bale_set_key *key, const bale_set **set);
void bale_release_set(const bale_set *set);

/* Free it even if this fails. */
bale_status bale_set_build(bale_set *set, const bale_set_key *key);
void bale_set_free(bale_set *set);

#define BALE_SEAM_WIDTH 1e-6 /* as a share of the period: how near a mesh comes to a face that wraps to be on it */

/* A member or a body, shifted by whole periods. */
typedef struct {
    uint32_t of;
    double shift[3];
} bale_image;

/* Lists each member, and after it its images that reach into the box. One that is itself an image of an earlier one is
 * left out. With `bodies`, the members are balls around those. The caller frees *images, even on failure. */
bale_status bale_list_images(const bale_periodic_box *box, const bale_round *members, const bale_bounds *bodies,
                             size_t count, bale_image **images, size_t *image_count);

/* For a set of triangles that has its index: notes its flaw, or else turns each patch to face outward. */
bale_status bale_find_inside_of_mesh(bale_set *set, const bale_triangle_mesh *mesh, bale_precision precision);

#endif
