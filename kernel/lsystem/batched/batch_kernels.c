/* Runs a group's script for a few vectors of turtles at a time, so that they stay in the first-level cache. */
#include "lsystem/batched/batch.h"

#include "geom/column_lanes.h"
#include "geom/frame.h"
#include "simd/interleave.h"
#include "simd/pack.h"

#include <string.h>

#if BALE_REAL_BITS == 64
/* The sum has as many parts on every back end, so that it rounds alike. */
enum { PARTS = 8, VECTORS = PARTS / LANES };

static double store_arguments(float *to, bale_column from, double sign, size_t count)
{
    vreal sums[VECTORS] = {0};
    memset(to + count / PARTS * PARTS, 0, BALE_SPARE_LANES * sizeof *to);
    for (size_t first = 0; first < count; first += PARTS) {
        BALE_UNROLL
        for (size_t k = 0, i = first; k < VECTORS; k++, i += LANES) {
            vreal values = load_lanes(from, i);
            if (first + PARTS > count)
                values = v_select(v_first_lanes(count - BALE_MIN(i, count)), values, v_splat(0));
            const vnarrow rounded = __builtin_convertvector((vwide)values, vnarrow) * (float)sign;
            *(vnarrow *)(to + i) = rounded;
            sums[k] += v_abs((vreal)v_widen(rounded));
        }
    }
    double parts[PARTS];
    memcpy(parts, sums, sizeof parts);
    return ((parts[0] + parts[4]) + (parts[2] + parts[6])) + ((parts[1] + parts[5]) + (parts[3] + parts[7]));
}

static void pack(double *to, const double *from, const uint64_t *lanes, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        const unsigned chosen = v_lanes_at(lanes, i);
        v_store(to, v_pack(v_load(from + i), v_packing(chosen)));
        to += __builtin_popcount(chosen);
    }
}
#endif

/* A number of a turtle, for each of the vectors that are in hand. */
typedef vreal column[BALE_VECTORS_AT_ONCE];

typedef struct {
    const bale_subtree_batch *batch;
    const bale_rules *rules;
    const bale_group *group;
    column (*turtles)[BALE_TURTLE_NUMBERS];
    size_t lane, vectors; /* the first in hand, and how many there are */
    bool is_summing;
} run;

#define EACH_VECTOR(r, v) for (size_t v = 0; (v) < (r).vectors; (v)++)

static const uint8_t first_numbers[BALE_TURTLE_PARTS] = {BALE_HEADING, BALE_LEFT,  BALE_UP,    BALE_POSITION,
                                                         BALE_LINK,    BALE_WIDTH, BALE_COLOR, BALE_ELASTICITY};

BALE_INLINE column *source(run r, const bale_step *step, size_t part)
{
    return r.turtles[step->nesting.sources[part]] + first_numbers[part];
}
BALE_INLINE column *target(run r, const bale_step *step, size_t part)
{
    return r.turtles[step->nesting.target] + first_numbers[part];
}
BALE_INLINE vec3 load3(column *from, size_t v) { return (vec3){from[0][v], from[1][v], from[2][v]}; }

BALE_INLINE void store3(column *to, size_t v, vec3 a)
{
    to[0][v] = a.x;
    to[1][v] = a.y;
    to[2][v] = a.z;
}

typedef struct {
    column *axes[3];
} frame_columns;

BALE_INLINE frame_columns source_frame(run r, const bale_step *step)
{
    return (frame_columns){
        {source(r, step, BALE_PART_HEADING), source(r, step, BALE_PART_LEFT), source(r, step, BALE_PART_UP)}};
}

BALE_INLINE vframe load_frame(frame_columns from, size_t v)
{
    return (vframe){load3(from.axes[0], v), load3(from.axes[1], v), load3(from.axes[2], v)};
}

BALE_INLINE void store_frame(column *to, size_t v, vframe frame)
{
    store3(to + BALE_HEADING, v, frame.heading);
    store3(to + BALE_LEFT, v, frame.left);
    store3(to + BALE_UP, v, frame.up);
}

/* A step's argument. */
typedef struct {
    const float *lanes; /* or NULL */
    vreal constant;
} argument;

BALE_INLINE argument argument_of(run r, const bale_step *step)
{
    return (argument){
        step->column == BALE_NO_COLUMN ? NULL : r.group->arguments + (size_t)step->column * r.group->stride + r.lane,
        v_splat(step->command.value)};
}

BALE_INLINE vreal load_argument(argument a, size_t v)
{
    return a.lanes ? BY_PRECISION(v_load(a.lanes + v * LANES), (vreal)v_widen(*(const vnarrow *)(a.lanes + v * LANES)))
                   : a.constant;
}

BALE_INLINE void turn(run r, const bale_step *step)
{
    const argument degrees = argument_of(r, step);
    const vangle constant = {v_splat(step->command.cosine), v_splat(step->command.sine)};
    const size_t axes[] = {step->command.from / 3U, step->command.to / 3U};
    column *from[] = {source(r, step, axes[0]), source(r, step, axes[1])};
    column *to[] = {target(r, step, axes[0]), target(r, step, axes[1])};
    EACH_VECTOR (r, v) {
        const vangle angle = degrees.lanes ? v_sincos(load_argument(degrees, v)) : constant;
        BALE_UNROLL
        for (size_t k = 0; k < 3; k++) {
            vreal pair[] = {from[0][k][v], from[1][k][v]};
            frame_swing(&pair[0], &pair[1], angle);
            to[0][k][v] = pair[0];
            to[1][k][v] = pair[1];
        }
    }
}

BALE_INLINE void bend(run r, const bale_step *step)
{
    const double *tropism = r.rules->system.tropism;
    const vec3 direction = vec3_splat(tropism[0], tropism[1], tropism[2]);
    const bool leans = r.rules->system.grammar->bends_after;
    const frame_columns from = source_frame(r, step);
    column *to = target(r, step, BALE_PART_HEADING);
    const vreal *elasticity = *source(r, step, BALE_PART_ELASTICITY);
    EACH_VECTOR (r, v) {
        const vec3 pull = vec3_scale(elasticity[v], direction);
        vframe frame = load_frame(from, v);
        if (leans) {
            frame_lean(&frame.heading, &frame.up, pull);
            frame_lean(&frame.heading, &frame.left, pull);
        }
        store_frame(to, v, leans ? frame : frame_bend(frame, pull));
    }
}

BALE_INLINE void level(run r, const bale_step *step)
{
    const int axis = bale_vertical_of(r.rules->system.grammar);
    const vec3 vertical = vec3_splat(0, axis == 1, axis == 2);
    const frame_columns from = source_frame(r, step);
    column *to = target(r, step, BALE_PART_HEADING);
    EACH_VECTOR (r, v) {
        const vframe frame = load_frame(from, v);
        const vec3 across = vec3_cross(vertical, frame.heading);
        const vreal sine = v_sqrt(vec3_dot(across, across));
        const vec3 left = vec3_scale(v_splat(1) / sine, across);
        const vmask stays = v_less(sine, v_splat(BALE_NEARLY_VERTICAL));
        store3(to + BALE_LEFT, v, vec3_select(stays, frame.left, left));
        store3(to + BALE_UP, v, vec3_select(stays, frame.up, vec3_cross(frame.heading, left)));
    }
}

BALE_INLINE vreal broken(vreal link) { return v_floor(link * v_splat(0.5)) * v_splat(2) + v_splat(1); }

BALE_INLINE vreal link_of(run r, const bale_step *step, size_t v)
{
    const vreal link = (*source(r, step, BALE_PART_LINK))[v];
    return step->nesting.is_broken ? broken(link) : link;
}

BALE_INLINE vreal depth_of(run r, const bale_step *step, size_t v)
{
    return r.turtles[0][BALE_DEPTH][v] + v_splat(step->nesting.depth);
}

/* The first turtle's number counts only the records of subtrees. */
BALE_INLINE vreal entry_of(run r, const bale_step *step, size_t v)
{
    return r.turtles[0][BALE_NEXT_ENTRY][v] + v_splat((int32_t)step->record);
}

/* That of a vector's first lane. They are numbered in the order in which they are drawn, so each vector that is stored
 * replaces what the one before has written past its last lane. */
BALE_INLINE size_t record_of(run r, const bale_step *step, size_t v)
{
    const size_t lane = r.lane + v * LANES;
    const size_t first = lane & -r.batch->lanes_at_once;
    return r.group->first_record + first * r.group->script->record_count +
           step->record * BALE_MIN(r.group->count - first, r.batch->lanes_at_once) + lane - first;
}

/* As bale_change_after, for the width or the colour. */
BALE_INLINE void change(run r, const bale_step *step, size_t part, size_t v, vreal by, vreal value)
{
    (*target(r, step, part))[v] = v_max((*source(r, step, part))[v] + by, value);
    if (r.is_summing)
        r.turtles[0][BALE_WIDTH_STEP + part - BALE_PART_WIDTH][v] += by;
}

BALE_INLINE void change_appearance(run r, const bale_step *step)
{
    const bool is_width = bale_changes(&step->command, BALE_TURTLE_SET_WIDTH);
    const vreal least = v_splat(is_width ? 0 : -INFINITY);
    const argument given = argument_of(r, step);
    const size_t part = is_width ? BALE_PART_WIDTH : BALE_PART_COLOR;
    EACH_VECTOR (r, v) {
        if (step->command.reads)
            change(r, step, part, v, v_splat(-INFINITY), v_max(load_argument(given, v), least));
        else
            change(r, step, part, v, given.constant, least);
    }
}

BALE_INLINE void change_elasticity(run r, const bale_step *step)
{
    const argument given = argument_of(r, step);
    const vreal *before = *source(r, step, BALE_PART_ELASTICITY);
    vreal *after = *target(r, step, BALE_PART_ELASTICITY);
    EACH_VECTOR (r, v) {
        if (step->command.opcode == BALE_TURTLE_ADD_ELASTICITY)
            after[v] = before[v] + given.constant;
        else
            after[v] = load_argument(given, v);
    }
}

/* Adds a subtree's motion. Where no axis turns, all of that is along the heading. */
BALE_INLINE void move_by(run r, const bale_step *step, size_t v, const vreal *sum)
{
    const vec3 position = load3(source(r, step, BALE_PART_POSITION), v);
    if (r.rules->turns_axis) {
        const vframe frame = load_frame(source_frame(r, step), v);
        store3(target(r, step, BALE_PART_POSITION), v,
               vec3_add(position, frame_to_world(frame, vec3_from(sum + BALE_POSITION))));
        store_frame(target(r, step, BALE_PART_HEADING), v, frame_compose(frame, frame_from(sum)));
    } else {
        store3(target(r, step, BALE_PART_POSITION), v,
               vec3_fma(sum[BALE_POSITION], load3(source(r, step, BALE_PART_HEADING), v), position));
    }
    const vreal link = link_of(r, step, v);
    (*target(r, step, BALE_PART_LINK))[v] =
        v_select(v_is_negative(sum[BALE_LINK]), v_select(v_equal(sum[BALE_LINK], v_splat(-1)), broken(link), link),
                 sum[BALE_LINK]);
    if (r.rules->changes_width)
        change(r, step, BALE_PART_WIDTH, v, sum[BALE_WIDTH_STEP], sum[BALE_WIDTH]);
    if (r.rules->changes_color)
        change(r, step, BALE_PART_COLOR, v, sum[BALE_COLOR_STEP], sum[BALE_COLOR]);
}

/* Counts a subtree's draw records, and takes the turtles past it if they are to move. */
BALE_INLINE void step_over(run r, const bale_step *step, size_t v, bool moves)
{
    const bale_column_list *columns = &r.batch->sum_columns[true];
    vreal sum[BALE_TURTLE_NUMBERS];
    vreal first[] = {v_splat(0), v_splat(bale_empty_sum[BALE_LINK]),
                     v_splat(0)}; /* the columns that every such sum has */
    for (size_t k = BALE_COUNT_OF(first); moves && k < columns->count; k++)
        sum[columns->numbers[k]] = v_splat(bale_empty_sum[columns->numbers[k]]);
    for (bale_group_packing *packing = r.group->packings[step->column]; packing; packing = packing->next) {
        const unsigned lanes = v_lanes_at(packing->lanes, r.lane + v * LANES);
        const vpacking how = v_unpacking(lanes);
        const vmask where = v_mask_of(lanes);
        const size_t stride = packing->group->stride;
        const real *sums =
            (const real *)(r.is_summing ? packing->group->sums : packing->group->rounded_sums) + packing->at;
        BALE_UNROLL
        for (size_t k = 0; k < BALE_COUNT_OF(first); k++)
            first[k] = k == 0 || moves ? v_select(where, v_unpack(v_load(sums + k * stride), how), first[k]) : first[k];
        for (size_t k = BALE_COUNT_OF(first); moves && k < columns->count; k++) {
            vreal *own = &sum[columns->numbers[k]];
            *own = v_select(where, v_unpack(v_load(sums + k * stride), how), *own);
        }
        packing->at += (uint32_t)__builtin_popcount(lanes);
    }
    sum[BALE_LINK] = first[1];
    sum[BALE_POSITION] = first[2];
    if (moves)
        move_by(r, step, v, sum);
    r.turtles[0][BALE_NEXT_ENTRY][v] += first[0];
}

static void rewind_packings(const bale_group *group)
{
    for (size_t i = 0; i < group->script->subtree_count; i++)
        for (bale_group_packing *packing = group->packings[i]; packing; packing = packing->next)
            packing->at = packing->first;
}

typedef BY_PRECISION(int32_t, int64_t) whole_number;

BALE_INLINE void scatter_entries(real *to, const real *entries, const whole_number *places, size_t count)
{
#pragma GCC unroll 16
    for (size_t lane = 0; lane < count; lane++)
        memcpy(to + 2 * (ptrdiff_t)places[lane], entries + 2 * lane, 2 * sizeof *to);
}

BALE_INLINE void put_colors(int32_t *to, vreal colors)
{
    if (v_all(v_less(v_abs(colors), v_splat(0x1p30))))
        v_store_truncated(to, colors);
    else
        for (size_t lane = 0; lane < LANES; lane++)
            to[lane] = bale_color_of(colors[lane]);
}

BALE_INLINE void put_records(run r, const bale_step *step, size_t v, vec3 position, const bale_record_list *list)
{
    const size_t first = record_of(r, step, v);
    const double *origin = r.batch->origin;
    const vec3 point = vec3_add(position, vec3_splat(origin[0], origin[1], origin[2]));
    const vreal radius = bale_draws_segment(&step->command)
                             ? v_max((*source(r, step, BALE_PART_WIDTH))[v] * v_splat(0.5), v_splat(0))
                             : v_splat(BALE_NO_RADIUS);
    vreal points[4];
    v_interleave_four((vreal[]){point.x, point.y, point.z, radius}, points);
    BALE_UNROLL
    for (size_t k = 0; k < 4; k++)
        v_store((real *)list->points + 4 * first + k * LANES, points[k]);
    v_store_truncated(list->depths + first, depth_of(r, step, v));
    if (list->has_colors)
        put_colors(list->colors + first, (*source(r, step, BALE_PART_COLOR))[v]);

    const vreal tag = link_of(r, step, v) * v_splat(1 << BALE_KIND_BITS) + v_splat(step->command.record);
    real entries[2 * LANES];
    whole_number places[LANES];
    v_store_for_scalars(entries, V_SHUFFLE(tag, v_count_from(first), V_ZIP, 0));
    v_store_for_scalars(entries + LANES, V_SHUFFLE(tag, v_count_from(first), V_ZIP, 1));
    v_store_for_scalars(places, v_from_bits(v_whole(entry_of(r, step, v))));
    __asm__("" : "+m"(entries), "+m"(places)); /* loads are cheaper than taking lanes from registers */
    const size_t count = BALE_MIN(r.group->count - r.lane - v * LANES, LANES);
    if (count == LANES)
        scatter_entries(list->entries, entries, places, LANES);
    else
        scatter_entries(list->entries, entries, places, count);
}

/* Or a command of a polygon, whose distance is 0. With no list, it leaves no record. */
BALE_INLINE void forward(run r, const bale_step *step, const bale_record_list *list)
{
    const bool moves = step->command.opcode == BALE_TURTLE_FORWARD;
    const bool bends = moves && list && r.rules->bends;
    const bool bends_first = bends && !r.rules->system.grammar->bends_after;
    const argument distance = argument_of(r, step);
    column *heading = bends_first ? target(r, step, BALE_PART_HEADING) : source(r, step, BALE_PART_HEADING);
    column *from = source(r, step, BALE_PART_POSITION);
    column *to = target(r, step, BALE_PART_POSITION);
    if (bends_first)
        bend(r, step);
    EACH_VECTOR (r, v) {
        const vec3 position = vec3_fma(load_argument(distance, v), load3(heading, v), load3(from, v));
        if (list)
            put_records(r, step, v, position, list);
        if (moves && step->needs_exit) {
            store3(to, v, position);
            (*target(r, step, BALE_PART_LINK))[v] = v_splat(2) * v_count_from(record_of(r, step, v));
        }
    }
    if (bends && !bends_first && step->needs_exit)
        bend(r, step);
}

BALE_INLINE void sum_vectors(run r)
{
    const bale_script *script = r.group->script;
    for (const bale_step *step = script->summed; step; step = step->next_summed) {
        if (step->command.opcode == BALE_TURTLE_SUBTREE && step->is_on_axis) {
            EACH_VECTOR (r, v)
                step_over(r, step, v, true);
        } else if (step->command.opcode == BALE_TURTLE_SUBTREE) {
            EACH_VECTOR (r, v)
                step_over(r, step, v, false);
        } else if (step->command.opcode == BALE_TURTLE_FORWARD) {
            forward(r, step, NULL);
        } else if (step->command.opcode == BALE_TURTLE_TURN) {
            turn(r, step);
        } else if (step->command.opcode >= BALE_TURTLE_SET_WIDTH) {
            change_appearance(r, step);
        }
    }
    EACH_VECTOR (r, v) {
        r.turtles[0][BALE_NEXT_ENTRY][v] += v_splat((int32_t)script->record_count);
        if (script->key.needs_exit && script->ends_broken)
            r.turtles[0][BALE_LINK][v] = broken(r.turtles[0][BALE_LINK][v]);
    }
}

/* Takes the next vectors in hand. */
BALE_INLINE bool has_more(run *r)
{
    r->lane += r->vectors * LANES;
    r->vectors =
        r->lane < r->group->count ? BALE_MIN((r->group->count - r->lane + LANES - 1) / LANES, BALE_VECTORS_AT_ONCE) : 0;
    return r->vectors > 0;
}

static void sum_up(const bale_subtree_batch *batch, const bale_group *group)
{
    const bale_column_list *columns = &batch->sum_columns[group->script->key.needs_exit];
    run r = {batch, batch->rules, group, batch->stack, .is_summing = true};
    for (size_t k = 0; group->script->key.needs_exit && !r.rules->turns_axis && k < BALE_POSE_NUMBERS; k++)
        for (size_t v = 0; v < BALE_VECTORS_AT_ONCE; v++)
            r.turtles[0][k][v] = v_splat(bale_empty_sum[k]);
    rewind_packings(group);
    while (has_more(&r)) {
        for (size_t k = 0; k < columns->count; k++)
            EACH_VECTOR (r, v)
                r.turtles[0][columns->numbers[k]][v] = v_splat(bale_empty_sum[columns->numbers[k]]);
        sum_vectors(r);
        for (size_t k = 0; k < columns->count; k++) {
            const size_t first = k * group->stride + r.lane;
            const bool rounds = BALE_REAL_BITS == 64 && group->rounded_sums != group->sums;
            const vreal *found = r.turtles[0][columns->numbers[k]];
            EACH_VECTOR (r, v) {
                v_store((real *)group->sums + first + v * LANES, found[v]);
                if (rounds)
                    *(vnarrow *)((float *)group->rounded_sums + first + v * LANES) =
                        __builtin_convertvector((vwide)found[v], vnarrow);
            }
        }
    }
}

BALE_INLINE void pack_turtles(run r, const vreal *turtle, unsigned lanes, real *to, size_t stride, size_t room)
{
    const bale_column_list *columns = &r.batch->turtle_columns;
    const vpacking how = v_packing(lanes);
    BALE_UNROLL
    for (size_t k = 0; k < BALE_WIDTH; k++, to += stride)
        v_replace_first(to, room, v_pack(turtle[k], how));
    BALE_UNROLL
    for (size_t k = BALE_WIDTH; k <= BALE_ELASTICITY; k++) {
        if (columns->has[k]) {
            v_replace_first(to, room, v_pack(turtle[k], how));
            to += stride;
        }
    }
}

/* A store must not pass the end of its packing's lanes, since those that follow may have been written. */
BALE_INLINE void enter_subtrees(run r, const bale_step *step, size_t v)
{
    vreal turtle[BALE_ELASTICITY + 1];
    frame_to(turtle, load_frame(source_frame(r, step), v));
    vec3_to(turtle + BALE_POSITION, load3(source(r, step, BALE_PART_POSITION), v));
    turtle[BALE_LINK] = link_of(r, step, v);
    turtle[BALE_NEXT_ENTRY] = entry_of(r, step, v);
    turtle[BALE_DEPTH] = depth_of(r, step, v);
    BALE_UNROLL
    for (size_t part = BALE_PART_WIDTH; part < BALE_TURTLE_PARTS; part++)
        turtle[first_numbers[part]] = (*source(r, step, part))[v];
    for (const bale_group_packing *packing = r.group->packings[step->column]; packing; packing = packing->next) {
        const unsigned lanes = v_lanes_at(packing->lanes, r.lane + v * LANES);
        real *to = (real *)packing->group->turtles + packing->at;
        if (lanes && !V_HAS_MASKED_STORE && packing->at + LANES <= packing->end)
            pack_turtles(r, turtle, lanes, to, packing->group->stride, LANES);
        else if (lanes)
            pack_turtles(r, turtle, lanes, to, packing->group->stride, (size_t)__builtin_popcount(lanes));
    }
}

BALE_INLINE void draw_vectors(run r, const bale_record_list *list)
{
    for (const bale_step *step = r.group->script->steps; step; step = step->next) {
        switch (step->command.opcode) {
        case BALE_TURTLE_SUBTREE:
            EACH_VECTOR (r, v) {
                enter_subtrees(r, step, v);
                if (step->needs_exit && step->next)
                    step_over(r, step, v, true);
                else
                    step_over(r, step, v, false);
            }
            break;
        case BALE_TURTLE_TURN: turn(r, step); break;
        case BALE_TURTLE_FORWARD:
        case BALE_TURTLE_POLYGON: forward(r, step, list); break;
        case BALE_TURTLE_LEVEL: level(r, step); break;
        case BALE_TURTLE_ELASTICITY:
        case BALE_TURTLE_ADD_ELASTICITY: change_elasticity(r, step); break;
        default: change_appearance(r, step);
        }
    }
}

static void draw(bale_subtree_batch *batch, const bale_group *group, bale_record_list *list)
{
    const bale_column_list *columns = &batch->turtle_columns;
    run r = {batch, batch->rules, group, .turtles = batch->stack};
    for (size_t v = 0; v < BALE_VECTORS_AT_ONCE; v++) {
        r.turtles[0][BALE_WIDTH][v] = v_splat(bale_round_f32(r.rules->system.width));
        r.turtles[0][BALE_COLOR][v] = r.turtles[0][BALE_ELASTICITY][v] = v_splat(0);
    }
    rewind_packings(group);
    for (size_t i = 0; i < group->script->subtree_count; i++)
        for (const bale_group_packing *packing = group->packings[i]; packing; packing = packing->next)
            bale_turtles_of(batch, packing->group);
    vreal deepest = v_splat(0);
    while (has_more(&r)) {
        EACH_VECTOR (r, v) {
            const real *from = (const real *)group->turtles + r.lane + v * LANES;
            const size_t stride = group->stride;
            BALE_UNROLL
            for (size_t k = 0; k < BALE_WIDTH; k++, from += stride)
                r.turtles[0][k][v] = v_load(from);
            for (size_t k = BALE_WIDTH; k < columns->count; k++, from += stride)
                r.turtles[0][columns->numbers[k]][v] = v_load(from);
            deepest = v_max(deepest, r.turtles[0][BALE_DEPTH][v]);
        }
        draw_vectors(r, list);
    }
    if (group->script->deepest >= 0)
        list->totals.deepest =
            BALE_MAX(list->totals.deepest, (uint32_t)v_largest_lane(deepest) + (uint32_t)group->script->deepest);
}

const bale_batch_kernels BALE_BUILD_NAME(bale_batch_kernels) = {LANES, BY_PRECISION(NULL, store_arguments),
                                                                BY_PRECISION(NULL, pack), sum_up, draw};
