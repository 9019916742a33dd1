/* A move is tried against the walls in three stages: the whole tile by its clearance, then each vector by a cheap test,
 * and only then exactly. A turtle that hits nothing gets the same bits from all three. */
#include "swarm/walls/swept_move_lanes.h"

BALE_INLINE vec3 load_vector(const bale_swept_move *swept_move, size_t i)
{
    return (vec3){load_lanes(swept_move->by[0], i), load_lanes(swept_move->by[1], i), load_lanes(swept_move->by[2], i)};
}

BALE_INLINE vreal vec3_sum_of_sizes(vec3 a) { return v_abs(a.x) + v_abs(a.y) + v_abs(a.z); }

/* With no direction, and for `move` a length that is too long but needs no square root. */
BALE_INLINE vleg rough_segment(const bale_swept_move *swept_move, bool along_heading, size_t i)
{
    const real *lanes = (const real *)swept_move->tile + i;
    const vec3 start = lanes_get_vector(lanes, BALE_COLUMN_POSITION);
    if (!along_heading) {
        const vec3 by = load_vector(swept_move, i);
        return (vleg){.start = start, .end = vec3_add(start, by), .length = vec3_sum_of_sizes(by)};
    }
    const vreal distance = load_lanes(swept_move->by[0], i);
    return (vleg){.start = start,
                  .end = vec3_fma(distance, lanes_get_vector(lanes, BALE_COLUMN_HEADING), start),
                  .length = v_abs(distance)};
}

BALE_INLINE vreal true_length(const bale_swept_move *swept_move, size_t i)
{
    return swept_move->along_heading ? v_abs(load_lanes(swept_move->by[0], i))
                                     : vec3_length(load_vector(swept_move, i));
}

BALE_INLINE vmask movers(const bale_swept_move *swept_move, size_t i)
{
    return v_and(v_not(v_is_zero(load_lanes(swept_move->mask, i))),
                 lanes_true((const real *)swept_move->tile + i, BALE_COLUMN_LIVE));
}

BALE_INLINE void add_travel(const bale_swept_move *swept_move, size_t i, vmask where)
{
    real *lanes = (real *)swept_move->tile + i;
    if (swept_move->around->keeps_travelled)
        lanes_change(lanes, BALE_COLUMN_TRAVELLED, where,
                     lanes_get(lanes, BALE_COLUMN_TRAVELLED) + true_length(swept_move, i));
}

static void free_move(const bale_swept_move *shared)
{
    const bale_swept_move swept_move = *shared; /* a copy, which no store can be thought to change */
    for (size_t i = 0; i < swept_move.count; i += LANES) {
        const vmask moving = movers(&swept_move, i);
        if (!swept_move.along_heading)
            lanes_change_vector((real *)swept_move.tile + i, BALE_COLUMN_POSITION, moving,
                                rough_segment(&swept_move, false, i).end);
        add_travel(&swept_move, i, moving);
    }
}

typedef enum { LAUNCH, RESUME_WITHOUT_DRAWS, RESUME_AFTER_DRAWS } swept_move_stage;

/* Flies those lanes of a vector that are near a wall, or else those that wait at one. */
static __attribute__((noinline)) void fly_lanes(const bale_swept_move *swept_move, size_t i, vmask near,
                                                swept_move_stage stage, bale_swept_move_outcome *outcome)
{
    vflight f = {
        .moving = near, .around = swept_move->around, .lanes = (real *)swept_move->tile + i, .outcome = outcome};
    if (stage != LAUNCH) {
        take_up(&f, stage == RESUME_AFTER_DRAWS);
    } else if (swept_move->along_heading) {
        f.segment = rough_segment(swept_move, true, i);
        f.sense = v_select(v_is_negative(load_lanes(swept_move->by[0], i)), v_splat(-1), v_splat(1));
        f.segment.direction = vec3_scale(f.sense, lanes_get_vector(f.lanes, BALE_COLUMN_HEADING));
    } else {
        f.segment = rough_segment(swept_move, false, i);
        f.segment.length = true_length(swept_move, i);
        f.segment.direction = vec3_normalize(load_vector(swept_move, i));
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

/* What a swept move or a block may change of one turtle. */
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

BALE_INLINE void carry_vars(const bale_swept_move *swept_move, carrying way)
{
    const bale_packing *packing = swept_move->packing;
    for (size_t k = 0; k < packing->var_count; k++)
        for (size_t i = 0; i < packing->count; i++)
            carry_columns((real *)swept_move->tile + packing->lanes[i], (real *)packing->tile + i, way,
                          packing->vars[k], packing->vars[k] + (size_t)1);
}

static void unpack(const bale_swept_move *swept_move, bool after_blocks)
{
    const bale_surroundings around = *swept_move->around;
    const bale_packing *packing = swept_move->packing;
    for (size_t i = 0; i < packing->count; i++)
        carry_state(&around, (real *)swept_move->tile + packing->lanes[i], (real *)packing->tile + i, UNPACK);
    if (after_blocks)
        carry_vars(swept_move, UNPACK);
}

static bale_swept_move_outcome launch_packed(const bale_swept_move *swept_move)
{
    const bale_surroundings around = *swept_move->around;
    const uint8_t *lanes = swept_move->packing->lanes;
    bale_swept_move packed = *swept_move;
    packed.tile = swept_move->packing->tile;
    packed.count = swept_move->packing->count;
    _Alignas(BALE_WIDEST_VECTOR) real by[3][STRIDE];
    for (size_t k = 0; k < (swept_move->along_heading ? 1 : 3); k++) {
        v_store(by[k] + packed.count - packed.count % LANES, v_splat(0));
        for (size_t i = 0; i < packed.count; i++)
            by[k][i] = ((const real *)swept_move->by[k].data)[lanes[i] & swept_move->by[k].wrap];
        packed.by[k] = (bale_column){by[k], SIZE_MAX};
    }
    for (size_t i = 0; i < packed.count; i++)
        carry_state(&around, (real *)swept_move->tile + lanes[i], (real *)packed.tile + i, PACK);
    bale_swept_move_outcome outcome = {0};
    for (size_t i = 0; i < packed.count; i += LANES) {
        const vmask present = v_first_lanes(packed.count - i);
        lanes_set((real *)packed.tile + i, BALE_COLUMN_LIVE, v_one_where(present));
        fly_lanes(&packed, i, present, LAUNCH, &outcome);
    }
    if (outcome.waiting)
        carry_vars(swept_move, PACK);
    return outcome;
}

/* The lanes that may hit any of the walls. */
BALE_INLINE vmask near_any(const bale_swept_move *swept_move, const vleg *segment, size_t i)
{
    vmask near = v_less(v_splat(LONGEST_SEGMENT), segment->length);
    for (size_t k = 0; k < swept_move->around->wall_count; k++) {
        const bale_wall *wall = &swept_move->around->walls[k];
        near = v_or(near, wall_is_near(wall, segment, side_of(wall, (const real *)swept_move->tile + i)));
    }
    return near;
}

/* Ends the moves that no wall is near, and returns a bit for each of the other lanes. */
BALE_INLINE unsigned move_if_free(const bale_swept_move *swept_move, bool along_heading, size_t i)
{
    const vleg segment = rough_segment(swept_move, along_heading, i);
    const vmask moving = movers(swept_move, i);
    const vmask sound = v_less(vec3_nan_if_not_finite(segment.start), segment.length);
    const vmask near = v_and(v_and(moving, sound), near_any(swept_move, &segment, i));
    const vmask free = v_and(moving, v_not(near));
    lanes_change_vector((real *)swept_move->tile + i, BALE_COLUMN_POSITION, free, segment.end);
    add_travel(swept_move, i, free);
    return v_lanes(near);
}

BALE_INLINE bale_swept_move_outcome launch_as(const bale_swept_move *shared, bool along_heading)
{
    const bale_swept_move swept_move = *shared;
    uint8_t *lanes = swept_move.packing->lanes;
    size_t count = 0;
    for (size_t first = 0; first < swept_move.count; first += WORD_LANES) {
        uint64_t moving = 0;
        for (size_t i = first; i < BALE_MIN(swept_move.count, first + WORD_LANES); i += LANES)
            moving |= (uint64_t)move_if_free(&swept_move, along_heading, i) << (i - first);
        count = list_word(moving, first, swept_move.count, lanes, count);
    }
    swept_move.packing->count = 2 * count < swept_move.count ? count : 0;
    if (swept_move.packing->count > 0)
        return launch_packed(shared);
    bale_swept_move_outcome outcome = {0};
    for (size_t k = 0; k < count;) {
        const size_t i = (size_t)lanes[k] / LANES * LANES;
        vreal moving = v_splat(0);
        for (; k < count && lanes[k] < i + LANES; k++)
            moving[lanes[k] - i] = 1;
        fly_lanes(shared, i, v_not(v_is_zero(moving)), LAUNCH, &outcome);
    }
    return outcome;
}

static bale_swept_move_outcome launch(const bale_swept_move *swept_move)
{
    return swept_move->along_heading ? launch_as(swept_move, true) : launch_as(swept_move, false);
}

static bale_swept_move_outcome resume(const bale_swept_move *swept_move, bool after_draws)
{
    bale_swept_move_outcome outcome = {0};
    for (size_t i = 0; i < swept_move->count; i += LANES) {
        const vmask waiting = lanes_true((const real *)swept_move->tile + i, BALE_COLUMN_HIT_WALL);
        if (v_lanes(waiting))
            fly_lanes(swept_move, i, waiting, after_draws ? RESUME_AFTER_DRAWS : RESUME_WITHOUT_DRAWS, &outcome);
    }
    return outcome;
}

static double longest(const bale_swept_move *swept_move)
{
    const bale_column *by = swept_move->by;
    if (swept_move->along_heading && !by->wrap)
        return fabs((double)*(const real *)by->data);
    vreal most = v_splat(0);
    for (size_t i = 0; i < swept_move->count; i += LANES)
        most =
            v_max(swept_move->along_heading ? v_abs(load_lanes(*by, i)) : vec3_sum_of_sizes(load_vector(swept_move, i)),
                  most);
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

static double clearance(const bale_swept_move *swept_move, double needed)
{
    vreal least = v_splat(INFINITY);
    for (size_t i = 0; i < swept_move->count; i += LANES) {
        for (size_t k = 0; k < swept_move->around->wall_count; k++) {
            least = v_min(margin(&swept_move->around->walls[k], (const real *)swept_move->tile + i, 4), least);
            if (v_lanes(v_less(least, v_splat(needed))))
                return 0;
        }
    }
    return fmin(-v_largest_lane(-least), LONGEST_SEGMENT);
}

static bale_strays find_strays(const bale_swept_move *swept_move, double roundings)
{
    const bale_surroundings *around = swept_move->around;
    bale_strays strays = {.first = swept_move->count};
    for (size_t i = 0; i < swept_move->count; i += LANES) {
        unsigned any = 0;
        for (const bale_wall *wall = around->walls; wall < around->walls + around->wall_count; wall++) {
            if (wall->rule.action == BALE_PASS)
                continue;
            const unsigned beyond =
                v_lanes(v_is_negative(margin(wall, (const real *)swept_move->tile + i, -roundings)));
            if (beyond && i + (size_t)__builtin_ctz(beyond) < strays.first)
                strays = (bale_strays){strays.count, i + (size_t)__builtin_ctz(beyond), wall};
            any |= beyond;
        }
        strays.count += (size_t)__builtin_popcount(any);
    }
    return strays;
}

const bale_swept_move_kernels BALE_BUILD_NAME(bale_swept_move_kernels) = {launch,  resume,    unpack,     free_move,
                                                                          longest, clearance, find_strays};
