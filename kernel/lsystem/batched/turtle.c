#include "lsystem/batched/turtle.h"

#include "base/memory.h"
#include "geom/bend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_RECORD = INT32_MIN, ANGLE_STRIDE = BALE_LONGEST_PIECE + BALE_WIDEST_VECTOR / sizeof(double) };

bale_status bale_turtle_prepare(bale_turtle *turtle, const bale_rules *rules, bale_deriver *deriver,
                                const bale_fractal_plan *plan)
{
    *turtle = (bale_turtle){rules, bale_operation_kernels_for(plan->backend, BALE_F64),
                            .angles = calloc(ANGLE_STRIDE, 3 * sizeof(double)),
                            .subtrees = calloc(BALE_LONGEST_PIECE, sizeof(bale_deferred_subtree))};
    if (!turtle->angles || !turtle->subtrees)
        return bale_out_of_memory();
    BALE_TRY(bale_record_list_init(&turtle->list, plan->backend, plan->precision, rules->only_draws));
    return deriver ? bale_batch_prepare(&turtle->batch, deriver, plan->backend, plan->precision) : BALE_OK;
}

void bale_turtle_free(bale_turtle *turtle)
{
    bale_record_list_free(&turtle->list);
    bale_batch_free(&turtle->batch);
    free(turtle->saved);
    free(turtle->draw_states);
    free(turtle->angles);
    free(turtle->subtrees);
}

static bale_status make_room(bale_turtle *turtle, size_t needed)
{
    if (needed < turtle->room)
        return BALE_OK;
    const size_t room = 2 * needed + 1;
    bale_turtle_pose *saved = reallocarray(turtle->saved, room, sizeof *saved);
    turtle->saved = saved ? saved : turtle->saved;
    bale_draw_state *draw_states = reallocarray(turtle->draw_states, room, sizeof *draw_states);
    turtle->draw_states = draw_states ? draw_states : turtle->draw_states;
    if (!saved || !draw_states)
        return bale_out_of_memory();
    turtle->room = room;
    return BALE_OK;
}

bale_status bale_turtle_start(bale_turtle *turtle, const bale_turtle_state *states, size_t count, size_t depth)
{
    BALE_TRY(make_room(turtle, count));
    for (size_t i = 0; i < count; i++) {
        turtle->now = (bale_turtle_pose){.elasticity = states[i].elasticity, .last = NO_RECORD};
        memcpy(turtle->now.pose, states[i].placement.of, sizeof turtle->now.pose);
        turtle->saved[i] = turtle->now;
        turtle->draw_states[i] = states[i].draw_state;
    }
    turtle->saved_count = count - 1;
    turtle->base_depth = depth;
    turtle->length = 0;
    return BALE_OK;
}

bale_turtle_state bale_turtle_state_at(const bale_turtle *turtle, size_t index)
{
    const bale_turtle_pose *which = index < turtle->saved_count ? &turtle->saved[index] : &turtle->now;
    bale_turtle_state state = {bale_empty_summary.placement, which->elasticity, turtle->draw_states[index]};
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

static inline double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static inline void cross(const double *a, const double *b, double *product)
{
    for (int k = 0; k < 3; k++)
        product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

static inline void swing(double *restrict from, double *restrict to, double cosine, double sine)
{
    for (int k = 0; k < 3; k++) {
        const double swung = cosine * from[k] + sine * to[k];
        to[k] = cosine * to[k] - sine * from[k];
        from[k] = swung;
    }
}

/* As frame_lean does in lanes, toward up and then toward left. */
static void lean(bale_turtle_pose *now, const double tropism[3])
{
    for (int side = BALE_UP; side >= BALE_LEFT; side -= BALE_UP - BALE_LEFT) {
        const double sine = fmax(fmin(now->elasticity * dot(tropism, now->pose + side), 1), -1);
        swing(now->pose, now->pose + side, sqrt(1 - sine * sine), sine);
    }
}

/* As frame_bend does in lanes. */
static void bend(bale_turtle_pose *now, const double tropism[3])
{
    double *pose = now->pose;
    double leftward = now->elasticity * dot(tropism, pose + BALE_LEFT);
    double upward = now->elasticity * dot(tropism, pose + BALE_UP);
    double square = leftward * leftward + upward * upward;
    if (square > 1) {
        leftward /= sqrt(square);
        upward /= sqrt(square);
        square = 1;
    }
    double sine = 0;
    double versine = 0;
    for (size_t i = BALE_BEND_TERMS; i-- > 0;) {
        sine = sine * square + bale_sine_over_angle[i];
        versine = versine * square + bale_versine_over_square[i];
    }
    for (int k = 0; k < 3; k++) {
        const double side = leftward * pose[BALE_LEFT + k] + upward * pose[BALE_UP + k];
        const double lost = sine * pose[k] + versine * side;
        pose[k] += sine * side - versine * square * pose[k];
        pose[BALE_LEFT + k] -= leftward * lost;
        pose[BALE_UP + k] -= upward * lost;
    }
}

static void level(double *pose, int vertical_axis)
{
    double vertical[3] = {0};
    double across[3];
    vertical[vertical_axis] = 1;
    cross(vertical, pose, across);
    const double sine = sqrt(dot(across, across));
    if (sine < BALE_NEARLY_VERTICAL)
        return;
    for (int k = 0; k < 3; k++)
        pose[BALE_LEFT + k] = across[k] / sine;
    cross(pose, pose + BALE_LEFT, pose + BALE_UP);
}

static inline void record(bale_turtle *turtle, const double numbers[3], unsigned kind)
{
    if (!turtle->skips_branches)
        turtle->now.last =
            bale_put_record(&turtle->list, numbers, turtle->now.last, turtle->base_depth + turtle->saved_count, kind);
}

static inline void forward(bale_turtle *turtle, const bale_turtle_command *command, double distance)
{
    const bale_rules *rules = turtle->rules;
    double *pose = turtle->now.pose;
    if (rules->bends && !rules->system.grammar->bends_after)
        bend(&turtle->now, rules->system.tropism);
    for (int k = 0; k < 3; k++)
        pose[BALE_POSITION + k] += distance * pose[k];
    if (rules->bends && rules->system.grammar->bends_after)
        lean(&turtle->now, rules->system.tropism);
    turtle->length += bale_draws_segment(command) ? fabs(distance) : 0;
    record(turtle, pose + BALE_POSITION, command->record);
}

static inline void find_draw_state(bale_turtle *turtle)
{
    if (turtle->now.last == NO_RECORD && !turtle->skips_branches)
        turtle->now.last = bale_record_list_resume(&turtle->list, &turtle->draw_states[turtle->saved_count]);
}

static void step_over(bale_turtle *turtle, bale_deferred_subtree subtree)
{
    const bale_subtree_batch *batch = &turtle->batch;
    bale_turtle_pose *now = &turtle->now;
    if (!turtle->skips_branches) {
        for (size_t k = 0; k < BALE_POSE_NUMBERS; k++)
            bale_subtree_enter(batch, subtree, k, now->pose[k]);
        bale_subtree_enter(batch, subtree, BALE_LAST, now->last);
        bale_subtree_enter(batch, subtree, BALE_NEXT_RECORD, turtle->list.count);
        bale_subtree_enter(batch, subtree, BALE_DEPTH, (double)(turtle->base_depth + turtle->saved_count));
        bale_subtree_enter(batch, subtree, BALE_ELASTICITY, now->elasticity);
        turtle->list.count += bale_subtree_records(batch, subtree);
    }
    if (!subtree.group->needs_exit)
        return;
    bale_placement outer = {{0}};
    bale_placement inner = {{0}};
    memcpy(outer.of, now->pose, sizeof now->pose);
    for (size_t k = 0; k < BALE_POSE_NUMBERS; k++)
        inner.of[k] = bale_subtree_sum(batch, subtree, k);
    outer = bale_place(&outer, &inner);
    memcpy(now->pose, outer.of, sizeof now->pose);
    const int32_t last = (int32_t)bale_subtree_sum(batch, subtree, BALE_LAST);
    now->last = last < 0 || turtle->skips_branches ? now->last : last;
}

static inline double argument_at(const bale_string *string, size_t at, const bale_turtle_command *command)
{
    return command->reads ? command->value * (double)string->values[string->starts[at] + command->parameter]
                          : command->value;
}

static void execute_all(bale_turtle *turtle, bale_slice piece)
{
    const bale_string string = *piece.string;
    const bale_signature_facts *signatures = turtle->rules->signatures;
    const double *cosine = turtle->angles + ANGLE_STRIDE;
    const bale_deferred_subtree *subtree = turtle->subtrees;
    double *pose = turtle->now.pose;
    for (size_t i = piece.first; i < piece.end; i++) {
        if (string.signatures[i] >= BALE_DEFERRED) {
            step_over(turtle, *subtree++);
            continue;
        }
        const bale_turtle_command *command = &signatures[string.signatures[i]].command;
        switch (command->opcode) {
        case BALE_TURTLE_TURN:
            swing(pose + command->from, pose + command->to, command->reads ? *cosine : command->cosine,
                  command->reads ? cosine[ANGLE_STRIDE] : command->sine);
            cosine += command->reads;
            break;
        case BALE_TURTLE_FORWARD: forward(turtle, command, argument_at(&string, i, command)); break;
        case BALE_TURTLE_RECORD: record(turtle, (double[3]){argument_at(&string, i, command)}, command->record); break;
        case BALE_TURTLE_PUSH: turtle->saved[turtle->saved_count++] = turtle->now; break;
        case BALE_TURTLE_POP:
            turtle->now = turtle->saved[--turtle->saved_count];
            find_draw_state(turtle);
            break;
        case BALE_TURTLE_LEVEL: level(pose, bale_vertical_of(turtle->rules->system.grammar)); break;
        case BALE_TURTLE_ELASTICITY: turtle->now.elasticity = argument_at(&string, i, command); break;
        case BALE_TURTLE_ADD_ELASTICITY: turtle->now.elasticity += command->value; break;
        default: break;
        }
    }
}

/* Does in lanes what it can beforehand: the cosines and sines of the turns, and the sums of the deferred subtrees. */
static bale_status look_ahead(bale_turtle *turtle, bale_slice piece, int64_t subtree_level, bool *has_subtrees)
{
    const bale_rules *rules = turtle->rules;
    const bale_string *string = piece.string;
    size_t angles = 0;
    size_t subtrees = 0;
    for (size_t i = piece.first; i < piece.end; i++) {
        const bale_turtle_command *command = &rules->signatures[bale_signature_at(string, i)].command;
        if (string->signatures[i] >= BALE_DEFERRED) {
            if (subtrees == 0)
                bale_batch_begin(&turtle->batch, turtle->skips_branches);
            const bool needs_exit = bale_sums_motions(rules) && !bale_is_at_tip(rules, string, i);
            turtle->subtrees[subtrees++] = bale_batch_add(&turtle->batch, string, i, subtree_level, needs_exit);
        } else if (command->reads || command->opcode == BALE_TURTLE_REFUSE) {
            turtle->angles[angles] = argument_at(string, i, command);
            if (!isfinite(turtle->angles[angles]) || command->opcode == BALE_TURTLE_REFUSE)
                return bale_refuse_signature(&rules->system, string->signatures[i]);
            angles += command->opcode == BALE_TURTLE_TURN;
        }
    }
    const bale_column columns[] = {{turtle->angles, SIZE_MAX},
                                   {turtle->angles + ANGLE_STRIDE, SIZE_MAX},
                                   {turtle->angles + (size_t)2 * ANGLE_STRIDE, SIZE_MAX}};
    turtle->operations->run[BALE_OP_SINCOS](columns, (const uint32_t[]){0, 1, 2}, angles);
    *has_subtrees = subtrees > 0;
    return subtrees ? bale_batch_derive(&turtle->batch) : BALE_OK;
}

/* First keeps a draw state for each turtle that stands on one of this piece's records. Those were the last saved. */
static bale_status lay_out(bale_turtle *turtle)
{
    size_t first = turtle->saved_count;
    while (first > 0 && turtle->saved[first - 1].last != NO_RECORD)
        first--;
    for (size_t i = first; i <= turtle->saved_count; i++) {
        bale_turtle_pose *which = i < turtle->saved_count ? &turtle->saved[i] : &turtle->now;
        BALE_TRY(bale_record_list_reach(&turtle->list, which->last, &turtle->draw_states[i]));
        which->last = NO_RECORD;
    }
    return bale_record_list_finish(&turtle->list);
}

bale_status bale_turtle_walk(bale_turtle *turtle, bale_slice piece, int64_t subtree_level)
{
    bool has_subtrees = false;
    turtle->batch.overflows = false;
    BALE_TRY(bale_check_nesting(turtle->rules, turtle->base_depth + turtle->saved_count));
    BALE_TRY(make_room(turtle, turtle->saved_count + piece.end - piece.first));
    BALE_TRY(look_ahead(turtle, piece, subtree_level, &has_subtrees));
    if (turtle->batch.overflows)
        return BALE_OK;
    if (has_subtrees)
        bale_batch_sum_up(&turtle->batch);
    turtle->list.stored = has_subtrees ? (int32_t)turtle->batch.records : 0;
    find_draw_state(turtle);
    execute_all(turtle, piece);
    if (turtle->skips_branches)
        return BALE_OK;
    if (has_subtrees) {
        bale_batch_draw(&turtle->batch, &turtle->list);
        turtle->length += turtle->batch.length;
    }
    return lay_out(turtle);
}
