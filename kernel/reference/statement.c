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

void bale_reference_fail(bale_reference *reference, bale_status failure)
{
    reference->failure = failure;
    reference->is_abandoned = true;
}

/* A turtle that has stopped still calls functions, for its later vars and its statistics. */
static bool is_running(const bale_reference *reference)
{
    return (!reference->stopped || reference->open_functions) && !reference->leaving && !reference->failure;
}

bool bale_reference_goes_on(bale_reference *reference)
{
    reference->iterations++;
    reference->is_abandoned |= reference->iterations == reference->most_iterations ||
                               (reference->iterations % ITERATIONS_BETWEEN_POLLS == 0 && bale_is_interrupted());
    return is_running(reference) && !reference->is_abandoned;
}

double bale_reference_count(const bale_reference *reference, const bale_node *node, double value)
{
    const bool is_coarse = reference->precision == BALE_F32 && bale_is_varying_quotient(node);
    return value + fmin(value * BALE_QUOTIENT_TOLERANCE(is_coarse), BALE_MOST_COUNT_SHORTFALL);
}

static void run_body(bale_reference *reference, uint32_t index)
{
    bale_reference_run_block(reference, index + 1, reference->syntax->statements[index].end);
}

static void arrive_at(bale_reference *reference, const bale_statement *statement)
{
    reference->leaving = reference->leaving == statement ? NULL : reference->leaving;
}

static void loop(bale_reference *reference, uint32_t index)
{
    const bale_statement *statement = &reference->syntax->statements[index];
    const bale_expression argument = statement->arguments[0];
    const bool is_while = statement->kind == BALE_DO_WHILE;
    const uint64_t outer_key = reference->key;
    const uint64_t outer_index = reference->index;
    const double count = is_while ? 0x1p63
                                  : bale_reference_count(reference, bale_result_of(reference->syntax, argument),
                                                         bale_reference_evaluate(reference, argument).part[0]);
    for (uint64_t i = 0; isfinite(count) && (double)(i + 1) <= count && bale_reference_goes_on(reference); i++) {
        reference->key = bale_branch_key(outer_key, outer_index);
        reference->index = i;
        if (is_while && bale_reference_evaluate(reference, argument).part[0] == 0)
            break;
        run_body(reference, index);
    }
    arrive_at(reference, statement);
    reference->key = outer_key;
    reference->index = outer_index;
}

void bale_reference_call(bale_reference *reference, uint32_t statement)
{
    const bale_statement *call = &reference->syntax->statements[statement];
    reference->open_functions += call->kind == BALE_DO_FUNCTION;
    run_body(reference, statement);
    reference->open_functions -= call->kind == BALE_DO_FUNCTION;
    arrive_at(reference, call);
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

static void record(bale_reference *reference, uint32_t statistic, bale_triple value, bale_expression weight_given)
{
    if (!reference->accumulator)
        return;
    const bale_stat_slot *slot = &reference->stat_slots[statistic];
    double weight = bale_is_given_in_text(weight_given) ? bale_reference_evaluate(reference, weight_given).part[0] : 1;
    for (int k = 0; k < 3 && reference->precision == BALE_F32; k++) {
        value.part[k] = bale_scalar_f32(value.part[k]);
        weight = bale_scalar_f32(weight);
    }
    if (slot->kind == BALE_MEAN)
        bale_enter_mean(slot, reference->accumulator, slot->bins ? reference->index : 0, value.part);
    else if (slot->cell_count)
        bale_enter_point(slot, reference->accumulator, reference->cell_writer, value.part, weight);
    else
        bale_enter_binned(slot, reference->accumulator, value.part[0], weight);
}

static void advect(bale_reference *reference, uint32_t index, bale_triple by)
{
    if (isfinite(by.part[0]) && isfinite(by.part[1]) && isfinite(by.part[2])) {
        bale_reference_move(reference, index, by, false);
        return;
    }
    reference->left_flow++;
    bale_reference_stop(reference);
}

static void turn(bale_reference *reference, const bale_statement *statement, bale_triple value)
{
    if (statement->initialises && reference->given_pose[3])
        return;
    double angle = statement->reversed ? -value.part[0] : value.part[0];
    if (statement->signature[0] == 'v')
        angle =
            statement->signature[1] ? bale_reference_evaluate(reference, statement->arguments[1]).part[0] : INFINITY;
    (reference->syntax->compass ? turn_compass : turn_local)(&reference->pose, statement->kind, value, angle,
                                                             reference->precision);
}

static void run_statement(bale_reference *reference, uint32_t index)
{
    const bale_statement *statement = &reference->syntax->statements[index];
    if (statement->kind == BALE_DO_REPEAT || statement->kind == BALE_DO_WHILE) {
        loop(reference, index);
        return;
    }
    const bale_triple value = bale_reference_evaluate(reference, statement->arguments[0]);
    const double amount = statement->reversed ? -value.part[0] : value.part[0];
    if (reference->is_moving && (bale_statement_turns(statement->kind) || statement->kind == BALE_DO_REDIRECT))
        bale_reference_steer(reference, index, value);
    switch (statement->kind) {
    case BALE_DO_VAR:
    case BALE_DO_LET:
    case BALE_DO_ASSIGN: assign(reference, statement, value); break;
    case BALE_DO_START:
    case BALE_DO_STEP: run_body(reference, index); break;
    case BALE_DO_IF:
        bale_reference_check_heading(reference, index);
        if (amount != 0)
            bale_reference_run_block(reference, index + 1, statement->otherwise);
        else
            bale_reference_run_block(reference, statement->otherwise, statement->end);
        break;
    case BALE_DO_FUNCTION: break;
    case BALE_DO_CALL: bale_reference_call(reference, index); break;
    case BALE_DO_RETURN:
    case BALE_DO_BREAK:
        if (*statement->signature)
            assign(reference, statement, value);
        reference->leaving = statement->jumps ? &reference->syntax->statements[statement->target] : NULL;
        break;
    case BALE_DO_ADVECT: advect(reference, index, value); break;
    case BALE_DO_FORWARD: bale_reference_move(reference, index, (bale_triple){{amount}}, true); break;
    case BALE_DO_MOVE: bale_reference_move(reference, index, value, false); break;
    case BALE_DO_GOTO: jump(reference, index, value); break;
    case BALE_DO_ADD: record(reference, statement->symbol, value, statement->arguments[1]); break;
    case BALE_DO_STOP: bale_reference_stop(reference); break;
    case BALE_DO_BOUNCE: reference->move.bounces = true; break;
    case BALE_DO_HALT: reference->move.halts = true; break;
    case BALE_DO_REDIRECT:
        if (!reference->move.is_move)
            turn(reference, &(bale_statement){BALE_DO_FACE, .signature = "v"},
                 bale_triple_mix(reference->move.sense, value, 0, value));
        break;
    default: turn(reference, statement, value); break;
    }
}

void bale_reference_run_block(bale_reference *reference, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end && is_running(reference); i = reference->syntax->statements[i].end)
        run_statement(reference, i);
}

static void set_clock(bale_reference *reference, int64_t step)
{
    reference->step = (double)step;
    reference->time = bale_time_at(step, reference->timestep);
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

static void measure(bale_reference *reference, uint32_t statistic)
{
    const bale_statistic_rule *rule = &reference->syntax->statistics[statistic];
    if (!bale_is_given_in_text(rule->condition) || bale_reference_evaluate(reference, rule->condition).part[0] != 0)
        record(reference, statistic, bale_reference_evaluate(reference, rule->value), rule->weight);
}

/* The means count as the iterations of a loop. */
static void measure_each(bale_reference *reference, uint32_t statistic)
{
    const bale_symbol *k = &reference->syntax->symbols[reference->syntax->statistics[statistic].index_symbol];
    const uint64_t outer_key = reference->key;
    const uint64_t outer_index = reference->index;
    reference->key = bale_branch_key(outer_key, outer_index);
    for (reference->index = 0; reference->index < reference->stat_slots[statistic].bins; reference->index++) {
        *bale_reference_variable(reference, k) = (double)reference->index;
        measure(reference, statistic);
    }
    reference->key = outer_key;
    reference->index = outer_index;
}

void bale_reference_measure(bale_reference *reference, int64_t step)
{
    set_clock(reference, step);
    if (reference->stopped) {
        reference->step = reference->stop_step;
        reference->time = reference->stop_time;
    }
    for (uint32_t i = 0; i < reference->syntax->statistic_count; i++) {
        const bale_statistic_rule *rule = &reference->syntax->statistics[i];
        if (rule->kind != BALE_TALLY)
            (rule->index.length ? measure_each : measure)(reference, i);
    }
}

uint64_t bale_reference_step(bale_reference *reference, int64_t from, int64_t to)
{
    int64_t step = from;
    while (step < to && bale_reference_goes_on(reference))
        run_step(reference, ++step);
    return (uint64_t)(step - from);
}
