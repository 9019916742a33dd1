/* A move is tried against the walls in three stages: the whole tile by its clearance, then each vector by a cheap test,
 * and only then exactly. A turtle that hits nothing gets the same bits from all three. */
#include "swarm/walls/swept_move_lanes.h"

BALE_INLINE vec3 load_vector(const bale_swept_move *move, size_t i)
{
    return (vec3){load_lanes(move->by[0], i), load_lanes(move->by[1], i), load_lanes(move->by[2], i)};
}

BALE_INLINE vreal vec3_sum_of_sizes(vec3 a) { return v_abs(a.x) + v_abs(a.y) + v_abs(a.z); }

/* With no true direction, and for `move` a length that is too long but needs no square root. */
BALE_INLINE vsegment rough_segment(const bale_swept_move *move, bool along_heading, size_t i)
{
    const real *lanes = (const real *)move->tile + i;
    const vec3 start = lanes_get_vector(lanes, BALE_COLUMN_POSITION);
    if (!along_heading) {
        const vec3 by = load_vector(move, i);
        return (vsegment){start, by, vec3_add(start, by), vec3_sum_of_sizes(by)};
    }
    const vreal distance = load_lanes(move->by[0], i);
    const vec3 heading = lanes_get_vector(lanes, BALE_COLUMN_HEADING);
    return (vsegment){start, heading, vec3_fma(distance, heading, start), v_abs(distance)};
}

BALE_INLINE vreal true_length(const bale_swept_move *move, size_t i)
{
    return move->along_heading ? v_abs(load_lanes(move->by[0], i)) : vec3_length(load_vector(move, i));
}

BALE_INLINE vmask movers(const bale_swept_move *move, size_t i)
{
    return v_and(v_not(v_is_zero(load_lanes(move->mask, i))),
                 lanes_true((const real *)move->tile + i, BALE_COLUMN_LIVE));
}

BALE_INLINE void add_travel(const bale_swept_move *move, size_t i, vmask where)
{
    real *lanes = (real *)move->tile + i;
    if (move->scene->keeps_travelled)
        lanes_change(lanes, BALE_COLUMN_TRAVELLED, where,
                     lanes_get(lanes, BALE_COLUMN_TRAVELLED) + true_length(move, i));
}

static void free_move(const bale_swept_move *shared)
{
    const bale_swept_move move = *shared; /* a copy, which no store can be thought to change */
    for (size_t i = 0; i < move.count; i += LANES) {
        const vmask moving = movers(&move, i);
        if (!move.along_heading)
            lanes_change_vector((real *)move.tile + i, BALE_COLUMN_POSITION, moving,
                                rough_segment(&move, false, i).end);
        add_travel(&move, i, moving);
    }
}

typedef enum { BEGIN, RESUME_WITHOUT_DRAWS, RESUME_AFTER_DRAWS } move_stage;

/* Traces those lanes of a vector that are near a wall, or else those that wait at one. */
static __attribute__((noinline)) void trace_lanes(const bale_swept_move *move, size_t i, vmask near, move_stage stage,
                                                  bale_swept_move_outcome *outcome)
{
    vswept_move m; /* as in hit_clear */
    m.sense = m.hits = m.stalls = m.wall = m.member = m.normal.x = m.normal.y = m.normal.z = v_splat(0);
    m.moving = near;
    m.waiting = v_not(v_every_lane());
    m.scene = move->scene;
    m.lanes = (real *)move->tile + i;
    m.outcome = outcome;
    if (stage != BEGIN) {
        resume_lanes(&m, stage == RESUME_AFTER_DRAWS);
    } else if (move->along_heading) {
        m.segment = rough_segment(move, true, i);
        m.sense = v_select(v_is_negative(load_lanes(move->by[0], i)), v_splat(-1), v_splat(1));
        m.segment.direction = vec3_scale(m.sense, lanes_get_vector(m.lanes, BALE_COLUMN_HEADING));
    } else {
        m.segment = rough_segment(move, false, i);
        m.segment.length = true_length(move, i);
        m.segment.direction = vec3_normalize(load_vector(move, i));
    }
    trace_hits(&m);
    keep_off_high_faces(&m, near);
}

typedef enum { PACK, UNPACK } copy_direction;

BALE_INLINE void copy_columns(real *in_tile, real *packed, copy_direction way, size_t first, size_t end)
{
    for (size_t column = first; column < end; column++)
        (way == PACK ? packed : in_tile)[column * STRIDE] = (way == PACK ? in_tile : packed)[column * STRIDE];
}

/* What a swept move or a block may change of one turtle. */
BALE_INLINE void copy_state(const bale_wall_scene *scene, real *in_tile, real *packed, copy_direction way)
{
    copy_columns(in_tile, packed, way, 0, BALE_COLUMN_LEFT);
    if (scene->needs_frames)
        copy_columns(in_tile, packed, way, BALE_COLUMN_LEFT, BALE_POSE_COLUMNS);
    if (scene->keeps_travelled)
        copy_columns(in_tile, packed, way, BALE_COLUMN_TRAVELLED, BALE_COLUMN_WRAPS);
    if (scene->wraps)
        copy_columns(in_tile, packed, way, BALE_COLUMN_WRAPS, BALE_COLUMN_STOPPED);
    copy_columns(in_tile, packed, way, BALE_COLUMN_STOPPED, BALE_COLUMN_STOPPED + 1);
    copy_columns(in_tile, packed, way, BALE_COLUMN_VARS, BALE_COLUMN_VARS + (size_t)scene->side_count);
}

BALE_INLINE void copy_vars(const bale_swept_move *move, copy_direction way)
{
    const bale_packing *packing = move->packing;
    for (size_t k = 0; k < packing->var_count; k++)
        for (size_t i = 0; i < packing->count; i++)
            copy_columns((real *)move->tile + packing->lanes[i], (real *)packing->tile + i, way, packing->vars[k],
                         packing->vars[k] + (size_t)1);
}

static void unpack(const bale_swept_move *move, bool after_blocks)
{
    const bale_wall_scene scene = *move->scene;
    const bale_packing *packing = move->packing;
    for (size_t i = 0; i < packing->count; i++)
        copy_state(&scene, (real *)move->tile + packing->lanes[i], (real *)packing->tile + i, UNPACK);
    if (after_blocks)
        copy_vars(move, UNPACK);
}

static bale_swept_move_outcome begin_packed(const bale_swept_move *move)
{
    const bale_wall_scene scene = *move->scene;
    const uint8_t *lanes = move->packing->lanes;
    bale_swept_move packed = *move;
    packed.tile = move->packing->tile;
    packed.count = move->packing->count;
    _Alignas(BALE_WIDEST_VECTOR) real by[3][STRIDE];
    for (size_t k = 0; k < (move->along_heading ? 1 : 3); k++) {
        v_store(by[k] + packed.count - packed.count % LANES, v_splat(0));
        for (size_t i = 0; i < packed.count; i++)
            by[k][i] = ((const real *)move->by[k].data)[lanes[i] & move->by[k].wrap];
        packed.by[k] = (bale_column){by[k], SIZE_MAX};
    }
    for (size_t i = 0; i < packed.count; i++)
        copy_state(&scene, (real *)move->tile + lanes[i], (real *)packed.tile + i, PACK);
    bale_swept_move_outcome outcome = {0};
    for (size_t i = 0; i < packed.count; i += LANES) {
        const vmask present = v_first_lanes(packed.count - i);
        lanes_set((real *)packed.tile + i, BALE_COLUMN_LIVE, v_one_where(present));
        trace_lanes(&packed, i, present, BEGIN, &outcome);
    }
    if (outcome.waiting)
        copy_vars(move, PACK);
    return outcome;
}

enum { TILE_WORDS = BALE_TILE_BYTES / sizeof(real) / WORD_LANES };

BALE_INLINE void mark_lanes(uint64_t bits[TILE_WORDS], size_t i, vmask lanes)
{
    bits[i / WORD_LANES] |= (uint64_t)v_lanes(lanes) << i % WORD_LANES;
}

/* These mark the lanes that may hit a wall. A wall at a time, so that its numbers stay in registers. */
BALE_INLINE void mark_near_wall(const bale_swept_move *move, bool along_heading, const bale_wall *wall,
                                uint64_t near[TILE_WORDS])
{
    for (size_t first = 0; first < move->count; first += WORD_LANES) {
        uint64_t word = 0;
        for (size_t i = first; i < BALE_MIN(move->count, first + WORD_LANES); i += LANES) {
            const vsegment segment = rough_segment(move, along_heading, i);
            word |= (uint64_t)v_lanes(wall_is_near(wall, &segment, side_of(wall, (const real *)move->tile + i)))
                    << (i - first);
        }
        near[first / WORD_LANES] |= word;
    }
}

static __attribute__((noinline)) void mark_near_index(const bale_swept_move *move, const bale_index *index, double size,
                                                      uint64_t near[TILE_WORDS])
{
    for (size_t i = 0; i < move->count; i += LANES) {
        const vsegment segment = rough_segment(move, move->along_heading, i);
        mark_lanes(near, i, index_is_near(index, &segment, search_margin(size, &segment)));
    }
}

static __attribute__((noinline)) void mark_near_rounds(const bale_swept_move *move, const bale_wall *wall,
                                                       uint64_t near[TILE_WORDS])
{
    for (size_t i = 0; i < move->count; i += LANES) {
        const vsegment segment = rough_segment(move, move->along_heading, i);
        mark_lanes(near, i,
                   rounds_are_near(wall, &segment, side_of_set(wall, (const real *)move->tile + i), movers(move, i)));
    }
}

BALE_INLINE void mark_near(const bale_swept_move *shared, const bale_swept_move *move, bool along_heading,
                           uint64_t near[TILE_WORDS])
{
    const bale_walls *walls = &move->scene->walls;
    for (size_t k = 0; k < walls->direct_count; k++) {
        const bale_wall *wall = &walls->of[walls->order[k]];
        if (wall->kind == BALE_WALL_SET)
            mark_near_rounds(shared, wall, near);
        else if (wall->kind == BALE_WALL_MESH)
            mark_near_index(shared, &wall->set->index, wall->size, near);
        else if (wall->face_count == 1 && wall->rule.action == BALE_PASS && wall->image == 1 &&
                 !wall->next_image) /* layers come many at a time */
            mark_near_wall(
                move, along_heading,
                &(const bale_wall){
                    {BALE_PASS, .side = wall->rule.side}, .face_count = 1, .image = 1, .rounded = wall->rounded},
                near);
        else
            mark_near_wall(move, along_heading, wall, near);
    }
    if (walls->index)
        mark_near_index(shared, walls->index, walls->indexed_size, near);
}

/* Ends the moves that no wall is near, and returns a bit for each of the other lanes. */
BALE_INLINE unsigned move_if_free(const bale_swept_move *move, bool along_heading, size_t i, unsigned near_lanes)
{
    const vsegment segment = rough_segment(move, along_heading, i);
    const vmask moving = movers(move, i);
    const vmask sound = v_less(vec3_nan_if_not_finite(segment.start), segment.length);
    const vmask near =
        v_and(v_and(moving, sound), v_or(v_mask_of(near_lanes), v_less(v_splat(LONGEST_SEGMENT), segment.length)));
    const vmask free = v_and(moving, v_not(near));
    lanes_change_vector((real *)move->tile + i, BALE_COLUMN_POSITION, free, segment.end);
    add_travel(move, i, free);
    return v_lanes(near);
}

BALE_INLINE bale_swept_move_outcome begin_as(const bale_swept_move *shared, bool along_heading)
{
    const bale_swept_move move = *shared;
    uint8_t *lanes = move.packing->lanes;
    size_t count = 0;
    uint64_t near[TILE_WORDS] = {0};
    mark_near(shared, &move, along_heading, near);
    for (size_t first = 0; first < move.count; first += WORD_LANES) {
        uint64_t moving = 0;
        for (size_t i = first; i < BALE_MIN(move.count, first + WORD_LANES); i += LANES)
            moving |= (uint64_t)move_if_free(&move, along_heading, i,
                                             (unsigned)(near[first / WORD_LANES] >> (i - first)) & ALL_LANES)
                      << (i - first);
        count = list_word(moving, first, move.count, lanes, count);
    }
    move.packing->count = 2 * count < move.count ? count : 0;
    if (move.packing->count > 0)
        return begin_packed(shared);
    bale_swept_move_outcome outcome = {0};
    for (size_t k = 0; k < count;) {
        const size_t i = (size_t)lanes[k] / LANES * LANES;
        vreal moving = v_splat(0);
        for (; k < count && lanes[k] < i + LANES; k++)
            moving[lanes[k] - i] = 1;
        trace_lanes(shared, i, v_not(v_is_zero(moving)), BEGIN, &outcome);
    }
    return outcome;
}

static bale_swept_move_outcome begin(const bale_swept_move *move)
{
    return move->along_heading ? begin_as(move, true) : begin_as(move, false);
}

static bale_swept_move_outcome resume(const bale_swept_move *move, bool after_draws)
{
    bale_swept_move_outcome outcome = {0};
    for (size_t i = 0; i < move->count; i += LANES) {
        const vmask waiting = lanes_true((const real *)move->tile + i, BALE_COLUMN_HIT_WALL);
        if (v_lanes(waiting))
            trace_lanes(move, i, waiting, after_draws ? RESUME_AFTER_DRAWS : RESUME_WITHOUT_DRAWS, &outcome);
    }
    return outcome;
}

static double longest(const bale_swept_move *move)
{
    const bale_column *by = move->by;
    if (move->along_heading && !by->wrap)
        return fabs((double)*(const real *)by->data);
    vreal most = v_splat(0);
    for (size_t i = 0; i < move->count; i += LANES)
        most = v_max(move->along_heading ? v_abs(load_lanes(*by, i)) : vec3_sum_of_sizes(load_vector(move, i)), most);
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

static double clearance(const bale_swept_move *move, double needed)
{
    const bale_walls *walls = &move->scene->walls;
    if (move->scene->has_sets || walls->index)
        return 0;
    vreal least = v_splat(INFINITY);
    for (size_t i = 0; i < move->count; i += LANES) {
        for (size_t k = 0; k < walls->count; k++) {
            least = v_min(margin(&walls->of[k], (const real *)move->tile + i, 4), least);
            if (v_lanes(v_less(least, v_splat(needed))))
                return 0;
        }
    }
    return fmin(-v_largest_lane(-least), LONGEST_SEGMENT);
}

/* The walls of a set or an index are tried a turtle at a time. */
static const bale_wall *first_passed(const bale_walls *walls, const real *turtle, double roundings,
                                     const bale_wall *first)
{
    const double tolerance = roundings * BALE_WALL_TOLERANCE(BALE_REAL_BITS == 32);
    double point[3];
    for (size_t k = 0; k < 3; k++)
        point[k] = turtle[(BALE_COLUMN_POSITION + k) * STRIDE];
    const bale_wall *indexed = bale_indexed_wall_passed(walls, point, tolerance);
    first = indexed && (!first || indexed < first) ? indexed : first;
    for (size_t k = 0; k < walls->direct_count; k++) {
        const bale_wall *wall = &walls->of[walls->order[k]];
        first = wall->set && (!first || wall < first) && bale_is_past_wall(wall, point, tolerance) ? wall : first;
    }
    return first;
}

static bale_wrong_side check_sides(const bale_swept_move *move, double roundings)
{
    const bale_walls *walls = &move->scene->walls;
    bale_wrong_side found = {0};
    for (size_t i = 0; i < move->count; i += LANES) {
        const real *lanes = (const real *)move->tile + i;
        const bale_wall *passed[LANES] = {0};
        unsigned suspects = move->scene->has_sets || walls->index ? v_lanes(lanes_true(lanes, BALE_COLUMN_LIVE)) : 0;
        for (size_t k = walls->direct_count; k-- > 0;) {
            const bale_wall *wall = &walls->of[walls->order[k]];
            unsigned beyond = wall->rule.action == BALE_PASS || wall->set
                                  ? 0
                                  : v_lanes(v_is_negative(margin(wall, lanes, -roundings)));
            for (suspects |= beyond; beyond; beyond &= beyond - 1)
                passed[__builtin_ctz(beyond)] = wall;
        }
        for (; suspects; suspects &= suspects - 1) {
            const size_t lane = (size_t)__builtin_ctz(suspects);
            const bale_wall *wall = first_passed(walls, lanes + lane, roundings, passed[lane]);
            if (wall && found.count++ == 0)
                found = (bale_wrong_side){1, i + lane, wall};
        }
    }
    return found;
}

const bale_swept_move_kernels BALE_BUILD_NAME(bale_swept_move_kernels) = {begin,   resume,    unpack,     free_move,
                                                                          longest, clearance, check_sides};
