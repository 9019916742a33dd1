#include "swarm/sets/solids.h"

#include "base/interrupt.h"
#include "swarm/sets/locate.h"

#include <stdlib.h>

enum { ROUNDS_OF_NARROWING = 4 };

/* Each coordinate is bounded by what the other two can add at most. */
static void narrow_by_face(bale_bounds *bounds, const double face[4])
{
    for (size_t k = 0; k < 3; k++) {
        double rest = face[3];
        for (size_t other = 0; other < 3; other++)
            if (other != k && face[other] != 0)
                rest -= face[other] * (face[other] > 0 ? bounds->high : bounds->low)[other];
        if (face[k] > 0)
            bounds->low[k] = fmax(bounds->low[k], rest / face[k]);
        if (face[k] < 0)
            bounds->high[k] = fmin(bounds->high[k], rest / face[k]);
    }
}

/* Of a shape that is not a plane. */
static bale_bounds bounds_in(const bale_wall *wall, const bale_bounds *domain)
{
    bale_bounds bounds = *domain;
    if (wall->kind == BALE_WALL_CYLINDER) {
        const bale_round round = bale_round_of(wall);
        return bale_bounds_of_round(&round, domain);
    }
    bale_bounds_clip(&bounds, wall->low, wall->high);
    return bounds;
}

static bool holds_turtles(const bale_wall *wall) { return wall->rule.keeps_in && wall->rule.action != BALE_PASS; }

bale_bounds bale_bounds_within_walls(const bale_walls *walls)
{
    bale_bounds bounds = BALE_ALL_SPACE;
    for (size_t i = 0; i < ROUNDS_OF_NARROWING * walls->count; i++) {
        const bale_wall *wall = &walls->of[i % walls->count];
        const double *face = wall->face_count == 1 && wall->rule.action != BALE_PASS ? *wall->faces : NULL;
        const double sign = wall->rule.keeps_in ? 1 : -1;
        if (face)
            narrow_by_face(&bounds, (const double[]){sign * face[0], sign * face[1], sign * face[2], sign * face[3]});
        else if (holds_turtles(wall) && !bale_is_set(wall))
            bounds = bounds_in(wall, &bounds);
    }
    return bounds;
}

/* An endless shape ends at the walls. Any other ends where the box that wraps does, since its images make up for that.
 */
static bale_bounds bounds_of_solid(const bale_walls *walls, const bale_solid *solid)
{
    const bale_set *set = solid->set;
    const bool is_endless = set ? set->has_axes : solid->is_free || solid->walls.of->kind == BALE_WALL_CYLINDER;
    bale_bounds domain = is_endless || solid->is_free ? bale_bounds_within_walls(walls) : BALE_ALL_SPACE;
    for (size_t k = 0; k < 3 && !is_endless && !solid->is_free; k++) {
        domain.low[k] = walls->box.repeats[k] ? walls->box.low[k] : domain.low[k];
        domain.high[k] = walls->box.repeats[k] ? walls->box.high[k] : domain.high[k];
    }
    bale_bounds bounds = solid->walls.count ? BALE_NO_BOUNDS : domain;
    for (size_t i = 0; i < solid->walls.count; i++) {
        const bale_bounds own = bounds_in(&solid->walls.of[i], &domain);
        if (own.low[0] <= own.high[0] && own.low[1] <= own.high[1] && own.low[2] <= own.high[2])
            bale_bounds_include(&bounds, own.low, own.high);
    }
    return bounds;
}

/* In a flat world, it is an area. */
static double volume_of(const bale_bounds *box, const bale_bounds *whole)
{
    double volume = 1;
    for (size_t k = 0; k < 3; k++) {
        if (box->high[k] < box->low[k])
            return 0;
        volume *= whole->low[k] == whole->high[k] ? 1 : box->high[k] - box->low[k];
    }
    return volume;
}

bale_status bale_bound_solid(const bale_binding *binding, const bale_node *query, bale_solid *solid)
{
    const bale_set *set = solid->set;
    const size_t count = !set ? 1 : (set->rounds ? set->count : set->body_count);
    solid->bounds = bounds_of_solid(&binding->walls, solid);
    solid->volumes = calloc(count, sizeof *solid->volumes);
    if (!solid->volumes)
        return bale_out_of_memory();
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        const bale_bounds box = bale_box_of_solid(solid, i);
        for (size_t k = 0; k < 3; k++)
            if (box.high[k] - box.low[k] == INFINITY)
                return bale_source_fail(&binding->syntax->source, query->at,
                                        "%s has no end along %c that bale can find, so it has no random point; a wall "
                                        "that is a box gives it one",
                                        solid->is_free ? "the free space" : "this shape", "xyz"[k]);
        solid->volumes[i] = total += volume_of(&box, &solid->bounds);
    }
    solid->box_count = total > 0 ? count : 0;
    return total > 0 ? BALE_OK : bale_refuse_empty_solid(binding->syntax, query, solid);
}

bool bale_is_in_solid(const bale_walls *walls, const bale_solid *solid, const double point[3], size_t *first)
{
    *first = 0;
    if (!isfinite(point[0] + point[1] + point[2]) || (solid->set && !bale_locate_in_set(solid->set, point, first)))
        return false;
    for (size_t i = 0; solid->is_free && i < walls->direct_count; i++) {
        const bale_wall *wall = &walls->of[walls->order[i]];
        if (!(wall->set && wall->set == solid->set && wall->rule.keeps_in) && bale_is_past_wall(wall, point, 0))
            return false;
    }
    if (solid->is_free)
        return !bale_indexed_wall_passed(walls, point, 0);
    for (size_t i = 0; i < solid->walls.count; i++)
        if (bale_depth_in_wall(&solid->walls.of[i], point) >= 0)
            return true;
    return solid->set != NULL;
}

bale_status bale_draw_point(const bale_binding *binding, const bale_node *query, uint64_t key, double point[3])
{
    const bale_solid *solid = &binding->data.solids[query->solid - 1];
    for (uint64_t i = 0; i < BALE_MOST_TRIES; i++) {
        size_t first = 0;
        const size_t box = bale_try_point(solid, key, i, binding->precision, point);
        if (bale_is_in_solid(&binding->walls, solid, point, &first) && first == box)
            return BALE_OK;
        BALE_TRY(bale_check_interrupt_at(i + 1));
    }
    return bale_refuse_empty_solid(binding->syntax, query, solid);
}
