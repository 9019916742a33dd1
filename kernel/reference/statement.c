/* The reference's statements, steps and statistics. */
#include "base/interrupt.h"
#include "reference/geometry.h"
#include "simd/stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ITERATIONS_BETWEEN_POLLS = 256 };

bale_status bale_reference_prepare(bale_reference *reference)
{
    const bale_syntax *syntax = reference->syntax;
    reference->vars = calloc(syntax->var_slots + 1, sizeof *reference->vars);
    reference->lets = calloc(syntax->let_slots + 1, sizeof *reference->lets);
    reference->results = calloc(syntax->node_count + 1, sizeof *reference->results);
    if (!reference->vars || !reference->lets || !reference->results)
        return bale_out_of_memory();
    for (uint32_t i = 0; i < syntax->statement_count; i++)
        if (syntax->statements[i].kind == BALE_DO_SHAPE)
            bale_reference_evaluate(reference, syntax->statements[i].arguments[0]);
    return BALE_OK;
}

void bale_reference_free(bale_reference *reference)
{
    free(reference->vars);
    free(reference->lets);
    free(reference->results);
}

bool bale_reference_goes_on(bale_reference *reference)
{
    reference->iterations++;
    reference->is_abandoned |= reference->iterations == reference->most_iterations ||
                               (reference->iterations % ITERATIONS_BETWEEN_POLLS == 0 && bale_is_interrupted());
    return !reference->stopped && !reference->is_abandoned;
}

static void repeat(bale_reference *reference, uint32_t statement, double count)
{
    const bale_syntax *syntax = reference->syntax;
    const uint64_t outer_key = reference->key;
    const uint64_t outer_index = reference->index;
    const bool is_coarse = reference->precision == BALE_F32 &&
                           bale_is_varying_quotient(syntax, syntax->statements[statement].arguments[0]);
    count += fmin(count * BALE_QUOTIENT_TOLERANCE(is_coarse), BALE_MOST_COUNT_SHORTFALL);
    for (uint64_t i = 0; isfinite(count) && (double)(i + 1) <= count && bale_reference_goes_on(reference); i++) {
        reference->key = bale_branch_key(outer_key, outer_index);
        reference->index = i;
        bale_reference_run_block(reference, statement + 1, syntax->statements[statement].end);
    }
    reference->key = outer_key;
    reference->index = outer_index;
}

static void turn_local(bale_pose *pose, bale_statement_kind kind, bale_triple argument, double degrees,
                       bale_precision precision)
{
    switch (kind) {
    case BALE_DO_YAW: bale_pose_swing(&pose->heading, &pose->left, degrees); break;
    case BALE_DO_PITCH: bale_pose_swing(&pose->heading, &pose->up, degrees); break;
    case BALE_DO_ROLL: bale_pose_swing(&pose->left, &pose->up, degrees); break;
    case BALE_DO_ROTATE: bale_pose_rotate(pose, argument, degrees); break;
    case BALE_DO_AIM: bale_pose_face(pose, bale_triple_mix(1, argument, -1, pose->position), degrees, precision); break;
    default: bale_pose_face(pose, argument, INFINITY, precision); break;
    }
}

static void turn_compass(bale_pose *pose, bale_statement_kind kind, bale_triple argument, double degrees,
                         bale_precision precision)
{
    bale_pose turned = *pose;
    switch (kind) {
    case BALE_DO_YAW: bale_pose_compass_turn(pose, degrees, 0); break;
    case BALE_DO_PITCH: bale_pose_compass_turn(pose, 0, degrees); break;
    case BALE_DO_FACE: bale_pose_compass_face(pose, argument); break;
    default:
        turn_local(&turned, kind, argument, degrees, precision);
        if (kind == BALE_DO_ROTATE ||
            (!(degrees <= 0) && bale_triple_length(bale_triple_mix(1, argument, -1, pose->position)) != 0))
            bale_pose_compass_face(pose, turned.heading);
        break;
    }
}

void bale_reference_stop(bale_reference *reference)
{
    reference->stopped = true;
    reference->stop_step = reference->step;
    reference->stop_time = reference->time;
}

static void assign(const bale_reference *reference, const bale_statement *statement, bale_triple value)
{
    const bale_symbol *symbol = &reference->syntax->symbols[statement->symbol];
    for (uint32_t k = 0; k < (uint32_t)symbol->width; k++)
        if (statement->kind != BALE_DO_VAR || !reference->given_vars[symbol->slot + k])
            bale_reference_variable(reference, symbol)[k] = value.part[k];
}

static void jump(bale_reference *reference, uint32_t index, bale_triple point)
{
    const bale_statement *statement = &reference->syntax->statements[index];
    const bale_triple from = reference->pose.position;
    if (reference->observe && bale_result_of(reference->syntax, statement->arguments[0])->reads_pose)
        reference->observe(reference->observer, index, from, bale_triple_mix(1, point, -1, from));
    for (int k = 0; k < 3; k++)
        if (!statement->initialises || !reference->given_pose[k])
            reference->pose.position.part[k] = point.part[k];
    bale_reference_forget_sides(reference);
}

static void record(const bale_reference *reference, uint32_t statistic, bale_triple value, bale_expression weight)
{
    if (!reference->accumulator)
        return;
    const bale_stat_slot *slot = &reference->stat_slots[statistic];
    if (slot->kind != BALE_MEAN)
        value.part[1] = weight.end > weight.first ? bale_reference_evaluate(reference, weight).part[0] : 1;
    for (int k = 0; k < 3 && reference->precision == BALE_F32; k++)
        value.part[k] = bale_scalar_f32(value.part[k]);
    if (slot->kind == BALE_MEAN)
        bale_enter_mean(slot, reference->accumulator, value.part);
    else
        bale_enter_binned(slot, reference->accumulator, value.part[0], value.part[1]);
}

static void run_statement(bale_reference *reference, uint32_t index)
{
    const bale_statement *statement = &reference->syntax->statements[index];
    const bale_triple value = bale_reference_evaluate(reference, statement->arguments[0]);
    double amount = statement->reversed ? -value.part[0] : value.part[0];
    bale_pose *pose = &reference->pose;
    const bool compass = reference->syntax->compass;
    if (reference->is_moving && (bale_statement_turns(statement->kind) || statement->kind == BALE_DO_REDIRECT))
        bale_reference_steer(reference, index, value);
    switch (statement->kind) {
    case BALE_DO_VAR:
    case BALE_DO_LET:
    case BALE_DO_ASSIGN: assign(reference, statement, value); break;
    case BALE_DO_START:
    case BALE_DO_STEP: bale_reference_run_block(reference, index + 1, statement->end); break;
    case BALE_DO_IF:
        bale_reference_check_heading(reference, index);
        if (amount != 0)
            bale_reference_run_block(reference, index + 1, statement->otherwise);
        else
            bale_reference_run_block(reference, statement->otherwise, statement->end);
        break;
    case BALE_DO_REPEAT: repeat(reference, index, amount); break;
    case BALE_DO_FORWARD: bale_reference_move(reference, index, (bale_triple){{amount}}, true); break;
    case BALE_DO_MOVE: bale_reference_move(reference, index, value, false); break;
    case BALE_DO_GOTO: jump(reference, index, value); break;
    case BALE_DO_ADD: record(reference, statement->symbol, value, statement->arguments[1]); break;
    case BALE_DO_STOP: bale_reference_stop(reference); break;
    case BALE_DO_BOUNCE: reference->move.bounces = true; break;
    case BALE_DO_HALT: reference->move.halts = true; break;
    case BALE_DO_REDIRECT:
        if (!reference->move.is_move)
            (compass ? turn_compass : turn_local)(pose, BALE_DO_FACE,
                                                  bale_triple_mix(reference->move.sense, value, 0, value), INFINITY,
                                                  reference->precision);
        break;
    default:
        if (statement->initialises && reference->given_pose[3])
            break;
        if (statement->signature[0] == 'v')
            amount = statement->signature[1] ? bale_reference_evaluate(reference, statement->arguments[1]).part[0]
                                             : INFINITY;
        (compass ? turn_compass : turn_local)(pose, statement->kind, value, amount, reference->precision);
        break;
    }
}

void bale_reference_run_block(bale_reference *reference, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end && !reference->stopped; i = reference->syntax->statements[i].end)
        run_statement(reference, i);
}

static void set_clock(bale_reference *reference, int64_t step)
{
    reference->step = (double)step;
    reference->time = (double)step * reference->timestep;
    reference->key = bale_branch_key(0, reference->seed);
    reference->index = (uint64_t)step - 1;
}

static void run_step(bale_reference *reference, int64_t step)
{
    set_clock(reference, step);
    reference->index += step == 0;
    const bale_statement *statements = reference->syntax->statements;
    for (uint32_t i = 0; i < reference->syntax->statement_count; i = statements[i].end) {
        const bale_statement_kind kind = statements[i].kind;
        if (step == 0 ? kind == BALE_DO_VAR || kind == BALE_DO_START : kind == BALE_DO_STEP)
            run_statement(reference, i);
    }
}

void bale_reference_reset(bale_reference *reference)
{
    reference->pose = (bale_pose){.heading = {{1, 0, 0}}, .left = {{0, 1, 0}}, .up = {{0, 0, 1}}};
    reference->wraps = (bale_triple){{0}};
    reference->stopped = false;
    reference->travelled = reference->stop_step = reference->stop_time = 0;
    memset(reference->vars, 0, reference->syntax->var_slots * sizeof *reference->vars);
}

void bale_reference_start(bale_reference *reference) { run_step(reference, 0); }

void bale_reference_measure(bale_reference *reference, int64_t step)
{
    set_clock(reference, step);
    if (reference->stopped) {
        reference->step = reference->stop_step;
        reference->time = reference->stop_time;
    }
    for (uint32_t i = 0; i < reference->syntax->statistic_count; i++) {
        const bale_statistic_rule *rule = &reference->syntax->statistics[i];
        const bool left_out =
            rule->condition.end > 0 && bale_reference_evaluate(reference, rule->condition).part[0] == 0;
        if (rule->kind != BALE_TALLY && !left_out)
            record(reference, i, bale_reference_evaluate(reference, rule->value), rule->weight);
    }
}

uint64_t bale_reference_step(bale_reference *reference, int64_t from, int64_t to)
{
    int64_t step = from;
    while (step < to && bale_reference_goes_on(reference))
        run_step(reference, ++step);
    return (uint64_t)(step - from);
}
