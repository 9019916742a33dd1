#include "lsystem/batched/turtle.h"

#include "base/memory.h"
#include "geom/bend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GONE = INT32_MIN, ANGLE_STRIDE = BALE_LONGEST_PIECE + BALE_WIDEST_VECTOR / sizeof(double) };

bale_status bale_turtle_prepare(bale_turtle *turtle, const bale_rules *rules, bale_deriver *deriver,
                                const bale_fractal_plan *plan)
{
    *turtle = (bale_turtle){rules, bale_operation_kernels_for(plan->backend, BALE_F64),
                            .angles = calloc(ANGLE_STRIDE, 3 * sizeof(double)),
                            .buds = calloc(BALE_LONGEST_PIECE, sizeof(bale_bud))};
    if (!turtle->angles || !turtle->buds)
        return bale_out_of_memory();
    BALE_TRY(bale_trace_prepare(&turtle->trace, plan->backend, plan->precision, rules->only_draws));
    return deriver ? bale_batch_prepare(&turtle->batch, deriver, plan->backend, plan->precision) : BALE_OK;
}

void bale_turtle_free(bale_turtle *turtle)
{
    bale_trace_free(&turtle->trace);
    bale_batch_free(&turtle->batch);
    free(turtle->saved);
    free(turtle->footings);
    free(turtle->angles);
    free(turtle->buds);
}

static bale_status make_room(bale_turtle *turtle, size_t needed)
{
    if (needed < turtle->room)
        return BALE_OK;
    const size_t room = 2 * needed + 1;
    bale_stance *saved = reallocarray(turtle->saved, room, sizeof *saved);
    turtle->saved = saved ? saved : turtle->saved;
    bale_footing *footings = reallocarray(turtle->footings, room, sizeof *footings);
    turtle->footings = footings ? footings : turtle->footings;
    if (!saved || !footings)
        return bale_out_of_memory();
    turtle->room = room;
    return BALE_OK;
}

bale_status bale_turtle_start(bale_turtle *turtle, const bale_station *stations, size_t count, size_t depth)
{
    BALE_TRY(make_room(turtle, count));
    for (size_t i = 0; i < count; i++) {
        turtle->now = (bale_stance){.elasticity = stations[i].elasticity, .last = GONE};
        memcpy(turtle->now.pose, stations[i].placement.of, sizeof turtle->now.pose);
        turtle->saved[i] = turtle->now;
        turtle->footings[i] = stations[i].footing;
    }
    turtle->saved_count = count - 1;
    turtle->base_depth = depth;
    turtle->length = 0;
    return BALE_OK;
}

bale_station bale_turtle_station(const bale_turtle *turtle, size_t index)
{
    const bale_stance *stance = index < turtle->saved_count ? &turtle->saved[index] : &turtle->now;
    bale_station station = {bale_no_effect.placement, stance->elasticity, turtle->footings[index]};
    memcpy(station.placement.of, stance->pose, sizeof stance->pose);
    return station;
}

bool bale_is_at_tip(const bale_rules *rules, const bale_string *string, size_t at)
{
    while (++at < string->length && bale_verb_at(rules, string, at) < BALE_VERB_PUSH)
        if (rules->forms[bale_form_at(string, at)].is_rewritten)
            return false;
    return at < string->length && bale_verb_at(rules, string, at) == BALE_VERB_POP;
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
static void lean(bale_stance *now, const double tropism[3])
{
    for (int side = BALE_UP; side >= BALE_LEFT; side -= BALE_UP - BALE_LEFT) {
        const double sine = fmax(fmin(now->elasticity * dot(tropism, now->pose + side), 1), -1);
        swing(now->pose, now->pose + side, sqrt(1 - sine * sine), sine);
    }
}

/* As frame_bend does in lanes. */
static void bend(bale_stance *now, const double tropism[3])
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

static inline void mark(bale_turtle *turtle, const double numbers[3], unsigned kind)
{
    if (!turtle->spine_only)
        turtle->now.last =
            bale_put_mark(&turtle->trace, numbers, turtle->now.last, turtle->base_depth + turtle->saved_count, kind);
}

static inline void forward(bale_turtle *turtle, const bale_deed *deed, double distance)
{
    const bale_rules *rules = turtle->rules;
    double *pose = turtle->now.pose;
    if (rules->bends && !rules->system.grammar->bends_after)
        bend(&turtle->now, rules->system.tropism);
    for (int k = 0; k < 3; k++)
        pose[BALE_POSITION + k] += distance * pose[k];
    if (rules->bends && rules->system.grammar->bends_after)
        lean(&turtle->now, rules->system.tropism);
    turtle->length += bale_draws_segment(deed) ? fabs(distance) : 0;
    mark(turtle, pose + BALE_POSITION, deed->mark);
}

static inline void find_footing(bale_turtle *turtle)
{
    if (turtle->now.last == GONE && !turtle->spine_only)
        turtle->now.last = bale_trace_resume(&turtle->trace, &turtle->footings[turtle->saved_count]);
}

static void step_over(bale_turtle *turtle, bale_bud bud)
{
    const bale_bud_batch *batch = &turtle->batch;
    bale_stance *now = &turtle->now;
    if (!turtle->spine_only) {
        for (size_t k = 0; k < BALE_POSE_NUMBERS; k++)
            bale_bud_enter(batch, bud, k, now->pose[k]);
        bale_bud_enter(batch, bud, BALE_LAST, now->last);
        bale_bud_enter(batch, bud, BALE_NEXT_MARK, turtle->trace.count);
        bale_bud_enter(batch, bud, BALE_DEPTH, (double)(turtle->base_depth + turtle->saved_count));
        bale_bud_enter(batch, bud, BALE_ELASTICITY, now->elasticity);
        turtle->trace.count += bale_bud_marks(batch, bud);
    }
    if (!bud.tray->needs_exit)
        return;
    bale_placement outer = {{0}};
    bale_placement inner = {{0}};
    memcpy(outer.of, now->pose, sizeof now->pose);
    for (size_t k = 0; k < BALE_POSE_NUMBERS; k++)
        inner.of[k] = bale_bud_sum(batch, bud, k);
    outer = bale_place(&outer, &inner);
    memcpy(now->pose, outer.of, sizeof now->pose);
    const int32_t last = (int32_t)bale_bud_sum(batch, bud, BALE_LAST);
    now->last = last < 0 || turtle->spine_only ? now->last : last;
}

static inline double argument_at(const bale_string *string, size_t at, const bale_deed *deed)
{
    return deed->reads ? deed->value * (double)string->values[string->starts[at] + deed->parameter] : deed->value;
}

static void obey_all(bale_turtle *turtle, bale_slice piece)
{
    const bale_string string = *piece.string;
    const bale_form_facts *forms = turtle->rules->forms;
    const double *cosine = turtle->angles + ANGLE_STRIDE;
    const bale_bud *bud = turtle->buds;
    double *pose = turtle->now.pose;
    for (size_t i = piece.first; i < piece.end; i++) {
        if (string.forms[i] >= BALE_BUD) {
            step_over(turtle, *bud++);
            continue;
        }
        const bale_deed *deed = &forms[string.forms[i]].deed;
        switch (deed->verb) {
        case BALE_VERB_TURN:
            swing(pose + deed->from, pose + deed->to, deed->reads ? *cosine : deed->cosine,
                  deed->reads ? cosine[ANGLE_STRIDE] : deed->sine);
            cosine += deed->reads;
            break;
        case BALE_VERB_FORWARD: forward(turtle, deed, argument_at(&string, i, deed)); break;
        case BALE_VERB_NOTE: mark(turtle, (double[3]){argument_at(&string, i, deed)}, deed->mark); break;
        case BALE_VERB_PUSH: turtle->saved[turtle->saved_count++] = turtle->now; break;
        case BALE_VERB_POP:
            turtle->now = turtle->saved[--turtle->saved_count];
            find_footing(turtle);
            break;
        case BALE_VERB_LEVEL: level(pose, bale_vertical_of(turtle->rules->system.grammar)); break;
        case BALE_VERB_ELASTICITY: turtle->now.elasticity = argument_at(&string, i, deed); break;
        case BALE_VERB_ADD_ELASTICITY: turtle->now.elasticity += deed->value; break;
        default: break;
        }
    }
}

/* Does in lanes what it can beforehand: the cosines and sines of the turns, and the sums of the buds. */
static bale_status look_ahead(bale_turtle *turtle, bale_slice piece, int64_t bud_level, bool *has_buds)
{
    const bale_rules *rules = turtle->rules;
    const bale_string *string = piece.string;
    size_t angles = 0;
    size_t buds = 0;
    for (size_t i = piece.first; i < piece.end; i++) {
        const bale_deed *deed = &rules->forms[bale_form_at(string, i)].deed;
        if (string->forms[i] >= BALE_BUD) {
            if (buds == 0)
                bale_batch_begin(&turtle->batch, turtle->spine_only);
            const bool needs_exit = bale_sums_motions(rules) && !bale_is_at_tip(rules, string, i);
            turtle->buds[buds++] = bale_batch_add(&turtle->batch, string, i, bud_level, needs_exit);
        } else if (deed->reads || deed->verb == BALE_VERB_REFUSE) {
            turtle->angles[angles] = argument_at(string, i, deed);
            if (!isfinite(turtle->angles[angles]) || deed->verb == BALE_VERB_REFUSE)
                return bale_refuse_form(&rules->system, string->forms[i]);
            angles += deed->verb == BALE_VERB_TURN;
        }
    }
    const bale_column columns[] = {{turtle->angles, SIZE_MAX},
                                   {turtle->angles + ANGLE_STRIDE, SIZE_MAX},
                                   {turtle->angles + (size_t)2 * ANGLE_STRIDE, SIZE_MAX}};
    turtle->operations->run[BALE_OP_SINCOS](columns, (const uint32_t[]){0, 1, 2}, angles);
    *has_buds = buds > 0;
    return buds ? bale_batch_derive(&turtle->batch) : BALE_OK;
}

/* It keeps the footings of the turtles that stand on this piece's marks, which are the last to have been saved. */
static bale_status lay_out(bale_turtle *turtle)
{
    size_t first = turtle->saved_count;
    while (first > 0 && turtle->saved[first - 1].last != GONE)
        first--;
    for (size_t i = first; i <= turtle->saved_count; i++) {
        bale_stance *stance = i < turtle->saved_count ? &turtle->saved[i] : &turtle->now;
        BALE_TRY(bale_trace_reach(&turtle->trace, stance->last, &turtle->footings[i]));
        stance->last = GONE;
    }
    return bale_trace_finish(&turtle->trace);
}

bale_status bale_turtle_walk(bale_turtle *turtle, bale_slice piece, int64_t bud_level)
{
    bool has_buds = false;
    turtle->batch.overflows = false;
    BALE_TRY(bale_check_nesting(turtle->rules, turtle->base_depth + turtle->saved_count));
    BALE_TRY(make_room(turtle, turtle->saved_count + piece.end - piece.first));
    BALE_TRY(look_ahead(turtle, piece, bud_level, &has_buds));
    if (turtle->batch.overflows)
        return BALE_OK;
    if (has_buds)
        bale_batch_sum_up(&turtle->batch);
    turtle->trace.stored = has_buds ? (int32_t)turtle->batch.marks : 0;
    find_footing(turtle);
    obey_all(turtle, piece);
    if (turtle->spine_only)
        return BALE_OK;
    if (has_buds) {
        bale_batch_draw(&turtle->batch, &turtle->trace);
        turtle->length += turtle->batch.length;
    }
    return lay_out(turtle);
}
