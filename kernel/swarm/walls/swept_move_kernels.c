/* A move is tried against the walls in three stages: the whole tile by its clearance, then each vector by a cheap test,
 * and only then exactly. A turtle that hits nothing gets the same bits from all three. */
#include "swarm/walls/swept_move_lanes.h"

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

typedef enum { LAUNCH, RESUME_WITHOUT_DRAWS, RESUME_AFTER_DRAWS } flight_stage;

/* Flies those lanes of a vector that are near a wall, or else those that wait at one. */
static __attribute__((noinline)) void fly_lanes(const bale_flight *flight, size_t i, vmask near, flight_stage stage,
                                                bale_flight_outcome *outcome)
{
    vflight f = {.flying = near, .around = flight->around, .lanes = (real *)flight->tile + i, .outcome = outcome};
    if (stage != LAUNCH) {
        take_up(&f, stage == RESUME_AFTER_DRAWS);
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
    keep_off_high_faces(&f, near);
}

typedef enum { PACK, UNPACK } carrying;

BALE_INLINE void carry_columns(real *in_tile, real *packed, carrying way, size_t first, size_t end)
{
    for (size_t column = first; column < end; column++)
        (way == PACK ? packed : in_tile)[column * STRIDE] = (way == PACK ? in_tile : packed)[column * STRIDE];
}

/* What a flight or a block may change of one turtle. */
BALE_INLINE void carry_state(const bale_surroundings *around, real *in_tile, real *packed, carrying way)
{
    carry_columns(in_tile, packed, way, 0, BALE_COLUMN_LEFT);
    if (around->needs_frames)
        carry_columns(in_tile, packed, way, BALE_COLUMN_LEFT, BALE_POSE_COLUMNS);
    if (around->keeps_travelled)
        carry_columns(in_tile, packed, way, BALE_COLUMN_TRAVELLED, BALE_COLUMN_WRAPS);
    if (around->wraps)
        carry_columns(in_tile, packed, way, BALE_COLUMN_WRAPS, BALE_COLUMN_STOPPED);
    carry_columns(in_tile, packed, way, BALE_COLUMN_STOPPED, BALE_COLUMN_STOPPED + 1);
    carry_columns(in_tile, packed, way, BALE_COLUMN_VARS, BALE_COLUMN_VARS + (size_t)around->side_count);
}

BALE_INLINE void carry_vars(const bale_flight *flight, carrying way)
{
    const bale_packing *packing = flight->packing;
    for (size_t k = 0; k < packing->var_count; k++)
        for (size_t i = 0; i < packing->count; i++)
            carry_columns((real *)flight->tile + packing->lanes[i], (real *)packing->tile + i, way, packing->vars[k],
                          packing->vars[k] + (size_t)1);
}

static void unpack(const bale_flight *flight, bool after_blocks)
{
    const bale_surroundings around = *flight->around;
    const bale_packing *packing = flight->packing;
    for (size_t i = 0; i < packing->count; i++)
        carry_state(&around, (real *)flight->tile + packing->lanes[i], (real *)packing->tile + i, UNPACK);
    if (after_blocks)
        carry_vars(flight, UNPACK);
}

static bale_flight_outcome launch_packed(const bale_flight *flight)
{
    const bale_surroundings around = *flight->around;
    const uint8_t *lanes = flight->packing->lanes;
    bale_flight packed = *flight;
    packed.tile = flight->packing->tile;
    packed.count = flight->packing->count;
    _Alignas(BALE_WIDEST_VECTOR) real by[3][STRIDE];
    for (size_t k = 0; k < (flight->along_heading ? 1 : 3); k++) {
        v_store(by[k] + packed.count - packed.count % LANES, v_splat(0));
        for (size_t i = 0; i < packed.count; i++)
            by[k][i] = ((const real *)flight->by[k].data)[lanes[i] & flight->by[k].wrap];
        packed.by[k] = (bale_column){by[k], SIZE_MAX};
    }
    for (size_t i = 0; i < packed.count; i++)
        carry_state(&around, (real *)flight->tile + lanes[i], (real *)packed.tile + i, PACK);
    bale_flight_outcome outcome = {0};
    for (size_t i = 0; i < packed.count; i += LANES) {
        const vmask present = v_first_lanes(packed.count - i);
        lanes_set((real *)packed.tile + i, BALE_COLUMN_LIVE, v_one_where(present));
        fly_lanes(&packed, i, present, LAUNCH, &outcome);
    }
    if (outcome.waiting)
        carry_vars(flight, PACK);
    return outcome;
}

/* The lanes that may hit any of the walls. */
BALE_INLINE vmask near_any(const bale_flight *flight, const vleg *leg, size_t i)
{
    vmask near = v_less(v_splat(LONGEST_LEG), leg->length);
    for (size_t k = 0; k < flight->around->wall_count; k++) {
        const bale_wall *wall = &flight->around->walls[k];
        near = v_or(near, wall_is_near(wall, leg, side_of(wall, (const real *)flight->tile + i)));
    }
    return near;
}

/* Ends the moves that no wall is near, and returns a bit for each of the other lanes. */
BALE_INLINE unsigned move_if_free(const bale_flight *flight, bool along_heading, size_t i)
{
    const vleg leg = rough_leg(flight, along_heading, i);
    const vmask moving = movers(flight, i);
    const vmask sound = v_less(vec3_nan_if_not_finite(leg.start), leg.length);
    const vmask flying = v_and(v_and(moving, sound), near_any(flight, &leg, i));
    const vmask free = v_and(moving, v_not(flying));
    lanes_change_vector((real *)flight->tile + i, BALE_COLUMN_POSITION, free, leg.end);
    add_travel(flight, i, free);
    return v_lanes(flying);
}

BALE_INLINE bale_flight_outcome launch_as(const bale_flight *shared, bool along_heading)
{
    const bale_flight flight = *shared;
    uint8_t *lanes = flight.packing->lanes;
    size_t count = 0;
    for (size_t first = 0; first < flight.count; first += WORD_LANES) {
        uint64_t flying = 0;
        for (size_t i = first; i < BALE_MIN(flight.count, first + WORD_LANES); i += LANES)
            flying |= (uint64_t)move_if_free(&flight, along_heading, i) << (i - first);
        count = list_word(flying, first, flight.count, lanes, count);
    }
    flight.packing->count = 2 * count < flight.count ? count : 0;
    if (flight.packing->count > 0)
        return launch_packed(shared);
    bale_flight_outcome outcome = {0};
    for (size_t k = 0; k < count;) {
        const size_t i = (size_t)lanes[k] / LANES * LANES;
        vreal flying = v_splat(0);
        for (; k < count && lanes[k] < i + LANES; k++)
            flying[lanes[k] - i] = 1;
        fly_lanes(shared, i, v_not(v_is_zero(flying)), LAUNCH, &outcome);
    }
    return outcome;
}

static bale_flight_outcome launch(const bale_flight *flight)
{
    return flight->along_heading ? launch_as(flight, true) : launch_as(flight, false);
}

static bale_flight_outcome resume(const bale_flight *flight, bool after_draws)
{
    bale_flight_outcome outcome = {0};
    for (size_t i = 0; i < flight->count; i += LANES) {
        const vmask waiting = lanes_true((const real *)flight->tile + i, BALE_COLUMN_HIT_WALL);
        if (v_lanes(waiting))
            fly_lanes(flight, i, waiting, after_draws ? RESUME_AFTER_DRAWS : RESUME_WITHOUT_DRAWS, &outcome);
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

static bale_strays find_strays(const bale_flight *flight, double roundings)
{
    const bale_surroundings *around = flight->around;
    bale_strays strays = {.first = flight->count};
    for (size_t i = 0; i < flight->count; i += LANES) {
        unsigned any = 0;
        for (const bale_wall *wall = around->walls; wall < around->walls + around->wall_count; wall++) {
            if (wall->rule.action == BALE_PASS)
                continue;
            const unsigned beyond = v_lanes(v_is_negative(margin(wall, (const real *)flight->tile + i, -roundings)));
            if (beyond && i + (size_t)__builtin_ctz(beyond) < strays.first)
                strays = (bale_strays){strays.count, i + (size_t)__builtin_ctz(beyond), wall};
            any |= beyond;
        }
        strays.count += (size_t)__builtin_popcount(any);
    }
    return strays;
}

const bale_flight_kernels BALE_BUILD_NAME(bale_flight_kernels) = {launch,  resume,    unpack,     coast,
                                                                  longest, clearance, find_strays};
