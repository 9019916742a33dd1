/* A move is tried against the walls in three stages: the whole tile by its clearance, then each vector by a cheap test,
 * and only then exactly. A turtle that hits nothing gets the same bits from all three. */
#include "vm/flight_lanes.h"

enum { TILE_VECTORS = BALE_TILE_BYTES / sizeof(vreal) };

BALE_INLINE vec3 load_vector(const bale_flight *flight, size_t i)
{
    return (vec3){load_lanes(flight->by[0], i), load_lanes(flight->by[1], i), load_lanes(flight->by[2], i)};
}

BALE_INLINE vreal vec3_sum_of_sizes(vec3 a) { return v_abs(a.x) + v_abs(a.y) + v_abs(a.z); }

/* With no direction, and for `move` a length that is too long but needs no square root. */
BALE_INLINE vleg rough_leg(const bale_flight *flight, bool along_heading, size_t i)
{
    const real *lanes = (const real *)flight->tile + i;
    const vec3 start = lanes_get_vector(lanes, BALE_COLUMN_POSITION);
    if (!along_heading) {
        const vec3 by = load_vector(flight, i);
        return (vleg){.start = start, .end = vec3_add(start, by), .length = vec3_sum_of_sizes(by)};
    }
    const vreal distance = load_lanes(flight->by[0], i);
    return (vleg){.start = start,
                  .end = vec3_fma(distance, lanes_get_vector(lanes, BALE_COLUMN_HEADING), start),
                  .length = v_abs(distance)};
}

BALE_INLINE vreal true_length(const bale_flight *flight, size_t i)
{
    return flight->along_heading ? v_abs(load_lanes(flight->by[0], i)) : vec3_length(load_vector(flight, i));
}

BALE_INLINE vmask movers(const bale_flight *flight, size_t i)
{
    return v_and(v_not(v_is_zero(load_lanes(flight->mask, i))),
                 lanes_true((const real *)flight->tile + i, BALE_COLUMN_LIVE));
}

BALE_INLINE void add_travel(const bale_flight *flight, size_t i, vmask where)
{
    real *lanes = (real *)flight->tile + i;
    if (flight->around->keeps_travelled)
        lanes_change(lanes, BALE_COLUMN_TRAVELLED, where,
                     lanes_get(lanes, BALE_COLUMN_TRAVELLED) + true_length(flight, i));
}

static void coast(const bale_flight *shared)
{
    const bale_flight flight = *shared; /* a copy, which no store can be thought to change */
    for (size_t i = 0; i < flight.count; i += LANES) {
        const vmask moving = movers(&flight, i);
        if (!flight.along_heading)
            lanes_change_vector((real *)flight.tile + i, BALE_COLUMN_POSITION, moving,
                                rough_leg(&flight, false, i).end);
        add_travel(&flight, i, moving);
    }
}

/* Flies those lanes of a vector that are near a wall. */
static __attribute__((noinline)) void fly_lanes(const bale_flight *flight, size_t i, vmask near, bool resuming,
                                                bale_flight_outcome *outcome)
{
    vflight f = {.flying = near, .around = flight->around, .lanes = (real *)flight->tile + i, .outcome = outcome};
    if (resuming) {
        take_up(&f);
    } else if (flight->along_heading) {
        f.leg = rough_leg(flight, true, i);
        f.sense = v_select(v_is_negative(load_lanes(flight->by[0], i)), v_splat(-1), v_splat(1));
        f.leg.direction = vec3_scale(f.sense, lanes_get_vector(f.lanes, BALE_COLUMN_HEADING));
    } else {
        f.leg = rough_leg(flight, false, i);
        f.leg.length = true_length(flight, i);
        f.leg.direction = vec3_normalize(load_vector(flight, i));
    }
    fly(&f);
}

/* A wall at a time, so that the branches on its form are always the same. */
BALE_INLINE void find_near(const bale_flight *flight, bool along_heading, vmask *near)
{
    for (size_t k = 0; k < flight->around->wall_count; k++) {
        const bale_wall wall = flight->around->walls[k];
        for (size_t i = 0; i < flight->count; i += LANES) {
            const vleg leg = rough_leg(flight, along_heading, i);
            const vmask found = wall_is_near(&wall, &leg, side_of(&wall, (const real *)flight->tile + i));
            near[i / LANES] = v_or(found, k ? near[i / LANES] : v_less(v_splat(LONGEST_LEG), leg.length));
        }
    }
}

BALE_INLINE bale_flight_outcome launch_as(const bale_flight *shared, bool along_heading)
{
    const bale_flight flight = *shared;
    vmask near[TILE_VECTORS];
    uint8_t busy[TILE_VECTORS]; /* a list, which costs one mispredicted branch and not one for each entry */
    size_t busy_count = 0;
    find_near(&flight, along_heading, near);
    for (size_t i = 0; i < flight.count; i += LANES) {
        real *lanes = (real *)flight.tile + i;
        const vleg leg = rough_leg(&flight, along_heading, i);
        const vmask moving = movers(&flight, i);
        const vmask sound = v_less(vec3_nan_if_not_finite(leg.start), leg.length);
        const vmask flying = near[i / LANES] = v_and(v_and(moving, sound), near[i / LANES]);
        lanes_change_vector(lanes, BALE_COLUMN_POSITION, v_and(moving, v_not(flying)), leg.end);
        add_travel(&flight, i, v_and(moving, v_not(flying)));
        busy[busy_count] = (uint8_t)(i / LANES);
        busy_count += v_lanes(flying) != 0;
    }
    bale_flight_outcome outcome = {0};
    for (size_t k = 0; k < busy_count; k++)
        fly_lanes(shared, (size_t)busy[k] * LANES, near[busy[k]], false, &outcome);
    return outcome;
}

static bale_flight_outcome launch(const bale_flight *flight)
{
    return flight->along_heading ? launch_as(flight, true) : launch_as(flight, false);
}

static bale_flight_outcome resume(const bale_flight *flight)
{
    bale_flight_outcome outcome = {0};
    for (size_t i = 0; i < flight->count; i += LANES) {
        const vmask waiting = lanes_true((const real *)flight->tile + i, BALE_COLUMN_HIT_WALL);
        if (v_lanes(waiting))
            fly_lanes(flight, i, waiting, true, &outcome);
    }
    return outcome;
}

static double longest(const bale_flight *flight)
{
    const bale_column *by = flight->by;
    if (flight->along_heading && !by->wrap)
        return fabs((double)*(const real *)by->data);
    vreal most = v_splat(0);
    for (size_t i = 0; i < flight->count; i += LANES)
        most =
            v_max(flight->along_heading ? v_abs(load_lanes(*by, i)) : vec3_sum_of_sizes(load_vector(flight, i)), most);
    return v_largest_lane(most);
}

/* For live turtles, their gap to a wall, less so many times the scale of its rounding. NaN for the rest. */
BALE_INLINE vreal margin(const bale_wall *wall, const real *lanes, double roundings)
{
    const vec3 point = lanes_get_vector(lanes, BALE_COLUMN_POSITION);
    const vreal gap =
        v_fnma(v_splat(roundings), wall_rounding(wall, point), wall_gap(wall, point, side_of(wall, lanes)));
    return v_select(lanes_true(lanes, BALE_COLUMN_LIVE), gap, v_splat(NAN));
}

static double clearance(const bale_flight *flight, double needed)
{
    vreal least = v_splat(INFINITY);
    for (size_t i = 0; i < flight->count; i += LANES) {
        for (size_t k = 0; k < flight->around->wall_count; k++) {
            least = v_min(margin(&flight->around->walls[k], (const real *)flight->tile + i, 4), least);
            if (v_lanes(v_less(least, v_splat(needed))))
                return 0;
        }
    }
    return fmin(-v_largest_lane(-least), LONGEST_LEG);
}

static size_t find_stray(const bale_flight *flight, const bale_wall *wall)
{
    for (size_t i = 0; i < flight->count; i += LANES) {
        const unsigned strays = v_lanes(v_is_negative(margin(wall, (const real *)flight->tile + i, -1)));
        if (strays)
            return i + (size_t)__builtin_ctz(strays);
    }
    return flight->count;
}

const bale_flight_kernels BALE_BUILD_NAME(bale_flight_kernels) = {launch,  resume,    coast,
                                                                  longest, clearance, find_stray};
