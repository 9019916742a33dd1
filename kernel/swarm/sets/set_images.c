/* The periodic images of a set's members. Each is found as that of a single wall is. */
#include "swarm/sets/sets.h"

#include "swarm/walls/walls.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const bale_periodic_box *box;
    const bale_round *members;
    const bale_bounds *bodies;
    size_t count;
    bale_bvh anchors;
    bool *is_left_out;
    bale_image *images;
    size_t image_count;
} image_search;

static bale_wall wall_of(const image_search *s, bale_image image)
{
    const bale_round *round = &s->members[image.of];
    bale_wall wall = {.kind = bale_largest3(round->axis) > 0 ? BALE_WALL_CYLINDER : BALE_WALL_SPHERE,
                      .outer_radius = round->radius};
    for (size_t k = 0; k < 3; k++) {
        wall.centre[k] = round->centre[k] + image.shift[k];
        wall.axis[k] = round->axis[k];
        wall.low[k] = (s->bodies ? s->bodies[image.of].low[k] : round->centre[k] - round->radius) + image.shift[k];
        wall.high[k] = (s->bodies ? s->bodies[image.of].high[k] : round->centre[k] + round->radius) + image.shift[k];
    }
    wall.size = bale_largest3(wall.centre) + round->radius;
    return wall;
}

/* Around a point that is the same for walls that coincide: a centre, or the point of an axis nearest the origin. */
static bale_bounds anchor_of(const bale_wall *wall)
{
    const double along = bale_dot3(wall->centre, wall->axis);
    const double margin = 1e-4 * wall->outer_radius + 1e-8 * wall->size;
    bale_bounds bounds;
    for (size_t k = 0; k < 3; k++) {
        bounds.low[k] = wall->centre[k] - along * wall->axis[k] - margin;
        bounds.high[k] = bounds.low[k] + 2 * margin;
    }
    return bounds;
}

static bale_status index_anchors(image_search *s)
{
    bale_bounds *anchors = calloc(s->count, sizeof *anchors);
    for (uint32_t i = 0; anchors && i < s->count; i++) {
        const bale_wall wall = wall_of(s, (bale_image){.of = i});
        anchors[i] = anchor_of(&wall);
    }
    const bale_status status = anchors ? bale_bvh_build(&s->anchors, anchors, s->count) : bale_out_of_memory();
    free(anchors);
    return status;
}

/* Of two members that are images of each other, the later is left out. */
static void leave_out_duplicate(const image_search *s, uint32_t member, const bale_wall *image)
{
    const bale_bounds anchor = anchor_of(image);
    bale_bvh_search search;
    bale_bvh_begin_in(&s->anchors, &anchor, &search);
    for (uint32_t other; (other = bale_bvh_next(&s->anchors, 1, &search)) != BALE_NO_ITEM;) {
        const bale_wall written = wall_of(s, (bale_image){.of = other});
        if (other != member && !s->is_left_out[other] && bale_walls_coincide(&written, image))
            s->is_left_out[BALE_MAX(other, member)] = true;
    }
}

/* A body that spans the box along an axis, as a tube or a sheet may, has no images that way. */
static bale_status add_images(image_search *s, uint32_t member)
{
    const size_t first = s->image_count;
    const bale_wall own = wall_of(s, (bale_image){.of = member});
    bale_periodic_box box = *s->box;
    for (size_t k = 0; s->bodies && k < 3; k++) {
        const double period = box.high[k] - box.low[k];
        const double tolerance = BALE_SEAM_WIDTH * period;
        box.repeats[k] &= own.low[k] > box.low[k] + tolerance || own.high[k] < box.high[k] - tolerance;
        if (box.repeats[k] && own.high[k] - own.low[k] > period + tolerance)
            return bale_fail(BALE_EARGUMENT,
                             "this is wider along %c than the box that wraps, but does not reach both its faces, so "
                             "turtles would wrap into it",
                             "xyz"[k]);
    }
    bale_shift_range shifts = {0};
    if (box.repeats[0] || box.repeats[1] || box.repeats[2])
        BALE_TRY(bale_find_shifts(&own, &box, &shifts));
    BALE_APPEND(s->images, s->image_count, (bale_image){.of = member});
    for (size_t i = 0; i < bale_count_shifts(&shifts); i++) {
        bale_image image = {.of = member};
        bale_nth_shift(&shifts, &box, i, image.shift);
        const bale_wall wall = wall_of(s, image);
        bool is_new = true;
        for (size_t k = first; k < (own.kind == BALE_WALL_CYLINDER ? s->image_count : first + 1) && is_new; k++) {
            const bale_wall earlier = wall_of(s, s->images[k]);
            is_new = !bale_walls_coincide(&earlier, &wall);
        }
        if (!is_new)
            continue;
        BALE_TRY(s->anchors.nodes ? BALE_OK : index_anchors(s));
        leave_out_duplicate(s, member, &wall);
        BALE_APPEND(s->images, s->image_count, image);
    }
    s->image_count = s->is_left_out[member] ? first : s->image_count;
    return BALE_OK;
}

bale_status bale_list_images(const bale_periodic_box *box, const bale_round *members, const bale_bounds *bodies,
                             size_t count, bale_image **images, size_t *image_count)
{
    image_search s = {box, members, bodies, count, .is_left_out = calloc(count, sizeof *s.is_left_out)};
    bale_status status = s.is_left_out ? BALE_OK : bale_out_of_memory();
    for (uint32_t i = 0; i < count && status == BALE_OK && s.image_count <= BALE_MOST_MEMBERS; i++) {
        status = s.is_left_out[i] ? BALE_OK : add_images(&s, i);
        if (status == BALE_EARGUMENT)
            bale_set_message("in %s %u, counting from 0: %s", bodies ? "body" : "row", i, bale_message());
    }
    free(s.anchors.nodes);
    free(s.is_left_out);
    *images = s.images;
    *image_count = s.image_count;
    return status;
}
