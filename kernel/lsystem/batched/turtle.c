#include "lsystem/batched/turtle.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NO_LINK = INT32_MIN + 1 /* which is broken already */,
    ANGLE_STRIDE = BALE_LONGEST_PIECE + BALE_WIDEST_VECTOR / sizeof(double)
};

bale_status bale_turtle_prepare(bale_turtle *turtle, const bale_rules *rules, bale_deriver *deriver,
                                const bale_fractal_plan *plan)
{
    *turtle = (bale_turtle){rules, bale_operation_kernels_for(plan->backend, BALE_F64),
                            .angles = reallocarray(NULL, ANGLE_STRIDE, 3 * sizeof(double)),
                            .roots = reallocarray(NULL, BALE_LONGEST_PIECE, sizeof(bale_batch_root))};
    if (!turtle->angles || !turtle->roots)
        return bale_out_of_memory();
    BALE_TRY(bale_record_list_init(&turtle->list, plan->backend, plan->precision));
    turtle->list.has_moves = rules->has_moves;
    turtle->list.has_colors = rules->changes_color;
    turtle->list.color = bale_color_of(bale_round_f32(rules->system.color));
    return deriver ? bale_batch_prepare(&turtle->batch, deriver, plan->backend, plan->precision) : BALE_OK;
}

void bale_turtle_free(bale_turtle *turtle)
{
    bale_record_list_free(&turtle->list);
    bale_batch_free(&turtle->batch);
    free(turtle->saved);
    free(turtle->joints);
    free(turtle->extras);
    free(turtle->angles);
    free(turtle->roots);
}

static bale_status make_room(bale_turtle *turtle, size_t needed)
{
    if (needed < turtle->room)
        return BALE_OK;
    const size_t room = 2 * needed + 1;
    bale_turtle_pose *saved = reallocarray(turtle->saved, room, sizeof *saved);
    turtle->saved = saved ? saved : turtle->saved;
    bale_joint *joints = reallocarray(turtle->joints, room, sizeof *joints);
    turtle->joints = joints ? joints : turtle->joints;
    bale_extra_state *extras = reallocarray(turtle->extras, turtle->rules->scalar_reason ? room : 1, sizeof *extras);
    turtle->extras = extras ? extras : turtle->extras;
    if (!saved || !joints || !extras)
        return bale_out_of_memory();
    turtle->room = room;
    return BALE_OK;
}

bale_status bale_turtle_start(bale_turtle *turtle, const bale_turtle_state *states, size_t count, size_t depth)
{
    BALE_TRY(make_room(turtle, count));
    for (size_t i = 0; i < count; i++) {
        turtle->now = (bale_turtle_pose){.elasticity = states[i].elasticity, states[i].width, states[i].color, NO_LINK};
        memcpy(turtle->now.pose, states[i].placement.of, sizeof turtle->now.pose);
        turtle->saved[i] = turtle->now;
        turtle->joints[i] = states[i].joint;
        if (turtle->rules->scalar_reason)
            turtle->extras[i] = states[i].extra;
    }
    turtle->saved_count = count - 1;
    turtle->base_depth = depth;
    turtle->length = 0;
    turtle->dropped_polygons = 0;
    return BALE_OK;
}

bale_turtle_state bale_turtle_state_at(const bale_turtle *turtle, size_t index)
{
    const bale_turtle_pose *which = index < turtle->saved_count ? &turtle->saved[index] : &turtle->now;
    bale_turtle_state state = {bale_empty_summary.placement,
                               which->elasticity,
                               which->width,
                               which->color,
                               turtle->joints[index],
                               turtle->rules->scalar_reason ? turtle->extras[index]
                                                            : (bale_extra_state){.is_dropped = false}};
    memcpy(state.placement.of, which->pose, sizeof which->pose);
    return state;
}

bool bale_is_at_tip(const bale_rules *rules, const bale_string *string, size_t at)
{
    while (++at < string->length && bale_opcode_at(rules, string, at) < BALE_TURTLE_PUSH)
        if (rules->signatures[bale_signature_at(string, at)].is_rewritten)
            return false;
    return at < string->length && bale_opcode_at(rules, string, at) == BALE_TURTLE_POP;
}

static inline size_t depth_of(const bale_turtle *turtle) { return turtle->base_depth + turtle->saved_count; }

/* Returns a link to it. */
static inline int32_t record(bale_turtle *turtle, const bale_turtle_command *command)
{
    if (turtle->skips_branches)
        return NO_LINK;
    const bale_turtle_pose *now = &turtle->now;
    const size_t depth = depth_of(turtle);
    const int32_t added = bale_add_record(&turtle->list, command->record, now->link, depth, now->color.value);
    if (depth > turtle->list.totals.deepest && bale_has_depth(command))
        turtle->list.totals.deepest = (uint32_t)depth;
    bale_set_record_point(&turtle->list, added, now->pose + BALE_POSITION,
                          bale_draws_segment(command) ? bale_radius_of(now->width.value) : BALE_NO_RADIUS);
    return 2 * added;
}

static inline void forward(bale_turtle *turtle, const bale_turtle_command *command, double distance)
{
    const bale_rules *rules = turtle->rules;
    double *pose = turtle->now.pose;
    if (rules->bends && !rules->system.grammar->bends_after)
        bale_bend(pose, turtle->now.elasticity, rules->system.tropism);
    for (int k = 0; k < 3; k++)
        pose[BALE_POSITION + k] += distance * pose[k];
    if (rules->bends && rules->system.grammar->bends_after)
        bale_lean(pose, turtle->now.elasticity, rules->system.tropism);
    turtle->length += bale_draws_segment(command) ? fabs(distance) : 0;
    turtle->now.link = record(turtle, command);
}

static inline void change_appearance(bale_turtle *turtle, const bale_turtle_command *command, double argument)
{
    const bool is_width = bale_changes(command, BALE_TURTLE_SET_WIDTH);
    const double least = is_width ? 0 : -INFINITY;
    bale_change *changed = is_width ? &turtle->now.width : &turtle->now.color;
    *changed = command->reads ? bale_set_to(BALE_MAX(argument, least))
                              : bale_change_after(*changed, (bale_change){argument, least});
    *(is_width ? &turtle->list.totals.has_radius : &turtle->list.totals.has_color) = true;
    turtle->now.link |= !is_width;
}

static inline void find_link(bale_turtle *turtle)
{
    if (turtle->now.link == NO_LINK && !turtle->skips_branches)
        turtle->now.link =
            bale_record_list_resume(&turtle->list, &turtle->joints[turtle->saved_count], depth_of(turtle));
}

static void enter_batch(bale_turtle *turtle, bale_batch_root root)
{
    const bale_turtle_pose *now = &turtle->now;
    double numbers[BALE_TURTLE_NUMBERS] = {
        [BALE_LINK] = now->link,         [BALE_NEXT_ENTRY] = turtle->list.count,  [BALE_WIDTH] = now->width.value,
        [BALE_COLOR] = now->color.value, [BALE_DEPTH] = (double)depth_of(turtle), [BALE_ELASTICITY] = now->elasticity};
    memcpy(numbers, now->pose, sizeof now->pose);
    bale_batch_enter(&turtle->batch, root, numbers);
}

static void step_over(bale_turtle *turtle, bale_batch_root root)
{
    if (!root.group)
        return;
    bale_turtle_pose *now = &turtle->now;
    double sum[BALE_TURTLE_NUMBERS];
    bale_batch_get_sum(&turtle->batch, root, sum);
    if (!turtle->skips_branches) {
        enter_batch(turtle, root);
        const int32_t link = (int32_t)sum[BALE_LINK];
        now->link = link < 0 ? now->link | (link & 1) : link;
        turtle->list.count += (int32_t)sum[BALE_NEXT_ENTRY];
    }
    if (!root.group->script->key.needs_exit)
        return;
    bale_placement outer = {{0}};
    bale_placement inner = {{0}};
    memcpy(outer.of, now->pose, sizeof now->pose);
    memcpy(inner.of, sum, sizeof now->pose);
    outer = bale_place(&outer, &inner);
    memcpy(now->pose, outer.of, sizeof now->pose);
    now->width = bale_change_after(now->width, (bale_change){sum[BALE_WIDTH_STEP], sum[BALE_WIDTH]});
    now->color = bale_change_after(now->color, (bale_change){sum[BALE_COLOR_STEP], sum[BALE_COLOR]});
}

static inline double argument_at(const bale_string *string, size_t at, const bale_turtle_command *command)
{
    return command->reads ? command->value * (double)string->values[string->starts[at] + command->parameter]
                          : command->value;
}

static bale_status place_shape(bale_turtle *turtle, uint32_t signature, const float *values)
{
    const bale_rules *rules = turtle->rules;
    const uint32_t arity = rules->signatures[signature].arity;
    bale_placed_shape shape = {.letter = bale_letter_of(rules->system.grammar, signature)};
    memcpy(shape.pose, turtle->now.pose, sizeof shape.pose);
    if (shape.letter->meaning == BALE_FLAT_DISC) {
        memcpy(shape.pose, bale_empty_summary.placement.of, BALE_POSITION * sizeof *shape.pose);
        shape.pose[BALE_POSITION + 2] = 0;
    }
    const bool is_round = shape.letter->meaning != BALE_SURFACE;
    double scale = arity ? *values : 1;
    if (is_round)
        scale = shape.radius =
            bale_radius_of(arity || !rules->system.grammar->has_width ? scale : turtle->now.width.value);
    if (scale == 0)
        return BALE_OK;
    static const size_t parameter_of_axis[] = {1, 0, 2};
    for (size_t k = 0; k < BALE_POSITION; k++)
        shape.pose[k] *= !is_round && arity >= 3 ? values[parameter_of_axis[k / 3]] : scale;
    BALE_APPEND(turtle->list.shapes, turtle->list.shape_count, shape);
    turtle->list.totals.has_radius |= is_round;
    record(turtle, &rules->signatures[signature].command);
    return BALE_OK;
}

static void shape_polygon(bale_turtle *turtle, const bale_turtle_command *command)
{
    if (command->record == BALE_RECORD_OPEN && (bale_is_dropped(turtle) || turtle->dropped_polygons))
        turtle->dropped_polygons++;
    else if (command->record == BALE_RECORD_CLOSE && turtle->dropped_polygons)
        turtle->dropped_polygons--;
    else if (command->record != BALE_RECORD_VERTEX || !bale_is_dropped(turtle))
        record(turtle, command);
}

/* For rules that have a scalar_reason. It sets *is_done, unless the module is left to execute_all. */
static bale_status execute_scalar(bale_turtle *turtle, const bale_string *string, size_t at, bool *is_done)
{
    static const bale_turtle_command move = {.opcode = BALE_TURTLE_JUMP, .record = BALE_RECORD_MOVE};
    const bale_rules *rules = turtle->rules;
    const uint32_t signature = string->signatures[at];
    const bale_turtle_command *command = &rules->signatures[signature].command;
    const float *values = bale_values_at(string, at);
    bale_turtle_pose *now = &turtle->now;
    bale_extra_state *extra = &turtle->extras[turtle->saved_count];
    *is_done = true;
    if (command->opcode == BALE_TURTLE_POLYGON) {
        shape_polygon(turtle, command);
    } else if (extra->is_dropped && (command->opcode >= BALE_TURTLE_FORWARD || bale_reads_all(command))) {
        return BALE_OK;
    } else if (command->opcode == BALE_TURTLE_FORWARD) {
        const bool draws = bale_draws_segment(command);
        const double distance =
            bale_move_forward(rules, now->pose, now->elasticity, extra, draws, argument_at(string, at, command));
        turtle->length += draws && !isnan(distance) ? fabs(distance) : 0;
        now->link = isnan(distance) ? now->link : record(turtle, command);
    } else if (command->opcode == BALE_TURTLE_SHAPE) {
        BALE_TRY(turtle->skips_branches ? BALE_OK : place_shape(turtle, signature, values));
        now->link =
            bale_move_past_surface(rules, signature, values, now->pose, extra) ? record(turtle, &move) : now->link;
    } else if (bale_reads_all(command)) {
        bale_steer(rules, signature, values, now->pose, extra);
        now->link = command->opcode == BALE_TURTLE_JUMP ? record(turtle, command) : now->link;
    } else {
        if (command->opcode == BALE_TURTLE_PUSH)
            extra[1] = *extra;
        *is_done = false;
    }
    return BALE_OK;
}

static inline __attribute__((always_inline)) bale_status execute_all(bale_turtle *turtle, bale_slice piece,
                                                                     bool is_scalar)
{
    const bale_string string = *piece.string;
    const bale_signature_facts *signatures = turtle->rules->signatures;
    const double *cosine = turtle->angles + ANGLE_STRIDE;
    const bale_batch_root *root = turtle->roots;
    double *pose = turtle->now.pose;
    for (size_t i = piece.first; i < piece.end; i++) {
        if (bale_is_deferred(&string, i)) {
            step_over(turtle, *root++);
            continue;
        }
        bool is_done = false;
        BALE_TRY(is_scalar ? execute_scalar(turtle, &string, i, &is_done) : BALE_OK);
        const bale_turtle_command *command = &signatures[string.signatures[i]].command;
        switch (is_done ? BALE_TURTLE_NOTHING : command->opcode) {
        case BALE_TURTLE_NOTHING: break;
        case BALE_TURTLE_TURN:
            bale_swing(pose + command->from, pose + command->to, command->reads ? *cosine : command->cosine,
                       command->reads ? cosine[ANGLE_STRIDE] : command->sine);
            cosine += command->reads;
            break;
        case BALE_TURTLE_FORWARD: forward(turtle, command, argument_at(&string, i, command)); break;
        case BALE_TURTLE_POLYGON: record(turtle, command); break;
        case BALE_TURTLE_PUSH:
            turtle->saved[turtle->saved_count++] = turtle->now;
            turtle->now.link |= 1;
            break;
        case BALE_TURTLE_POP:
            turtle->now = turtle->saved[--turtle->saved_count];
            find_link(turtle);
            break;
        case BALE_TURTLE_LEVEL: bale_level(pose, bale_vertical_of(turtle->rules->system.grammar)); break;
        case BALE_TURTLE_ELASTICITY: turtle->now.elasticity = argument_at(&string, i, command); break;
        case BALE_TURTLE_ADD_ELASTICITY: turtle->now.elasticity += command->value; break;
        default: change_appearance(turtle, command, argument_at(&string, i, command));
        }
    }
    return BALE_OK;
}

/* Does in lanes what it can beforehand: the cosines and sines of the turns, and the sums of the deferred subtrees. A
 * pose scan has no use for a subtree that nothing follows. */
static bale_status look_ahead(bale_turtle *turtle, bale_slice piece)
{
    const bale_rules *rules = turtle->rules;
    const bale_string *string = piece.string;
    size_t angles = 0;
    bale_batch_root *root = turtle->roots;
    const bool is_needed = turtle->batch.rules || rules->checks_commands;
    for (size_t i = piece.first; is_needed && i < piece.end; i++) {
        const bale_turtle_command *command = &rules->signatures[bale_signature_at(string, i)].command;
        if (bale_is_deferred(string, i)) {
            *root = (bale_batch_root){0};
            if (!turtle->skips_branches || string->deferrals[i].needs_exit)
                BALE_TRY(bale_batch_add(&turtle->batch, string, i, root));
            root++;
        } else if (bale_reads_all(command)) {
            BALE_TRY(bale_check_parameters(rules, string, i));
        } else if (command->reads || command->opcode == BALE_TURTLE_REFUSE) {
            turtle->angles[angles] = argument_at(string, i, command);
            if (!isfinite(turtle->angles[angles]) || command->opcode == BALE_TURTLE_REFUSE)
                return bale_refuse_signature(&rules->system, string->signatures[i]);
            angles += command->opcode == BALE_TURTLE_TURN;
        }
    }
    memset(turtle->angles + angles, 0, BALE_WIDEST_VECTOR);
    const bale_column columns[] = {{turtle->angles, SIZE_MAX},
                                   {turtle->angles + ANGLE_STRIDE, SIZE_MAX},
                                   {turtle->angles + (size_t)2 * ANGLE_STRIDE, SIZE_MAX}};
    turtle->operations->run[BALE_OP_SINCOS](columns, (const uint32_t[]){0, 1, 2}, angles);
    return bale_batch_derive(&turtle->batch);
}

/* Then keeps a joint for each turtle that stands on one of this piece's records. Those were the last saved. */
static bale_status lay_out(bale_turtle *turtle)
{
    BALE_TRY(bale_record_list_finish(&turtle->list));
    size_t first = turtle->saved_count;
    while (first > 0 && turtle->saved[first - 1].link != NO_LINK)
        first--;
    for (size_t i = first; i <= turtle->saved_count; i++) {
        bale_turtle_pose *which = i < turtle->saved_count ? &turtle->saved[i] : &turtle->now;
        turtle->joints[i] = bale_follow_link(&turtle->list, which->link, turtle->base_depth + i);
        which->link = NO_LINK;
    }
    return BALE_OK;
}

bale_status bale_turtle_walk(bale_turtle *turtle, bale_slice piece)
{
    bale_subtree_batch *batch = &turtle->batch;
    bale_batch_begin(batch, turtle->skips_branches);
    BALE_TRY(bale_check_nesting(turtle->rules, depth_of(turtle)));
    BALE_TRY(make_room(turtle, turtle->saved_count + piece.end - piece.first));
    const bool has_old_scripts = batch->scripts.arena.used > 0;
    bale_status status = look_ahead(turtle, piece);
    if (batch->scripts.arena.overflows && has_old_scripts) { /* which depend on the thread, and so must not count */
        bale_batch_begin(batch, turtle->skips_branches);
        status = look_ahead(turtle, piece);
    }
    if (status != BALE_OK)
        return bale_batch_overflows(batch) ? BALE_OK : status;
    turtle->list.stored = turtle->list.in_lanes = (int32_t)batch->records;
    turtle->list.stored += BALE_SPARE_LANES; /* which the batch's last vector may overwrite */
    find_link(turtle);
    BALE_TRY(turtle->rules->scalar_reason ? execute_all(turtle, piece, true) : execute_all(turtle, piece, false));
    if (turtle->skips_branches)
        return BALE_OK;
    bale_batch_draw(batch, &turtle->list);
    turtle->length += batch->length;
    turtle->list.totals.has_radius |= batch->changes_width;
    turtle->list.totals.has_color |= batch->changes_color;
    return lay_out(turtle);
}
