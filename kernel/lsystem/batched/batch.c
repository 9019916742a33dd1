/* Fills a batch's groups from the highest level down, and has the kernels go through them. */
#include "lsystem/batched/batch.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ARENA_BYTES = 16 * BALE_MEBIBYTE,
    SCRIPT_BYTES = 4 * BALE_MEBIBYTE,
    STACK_BYTES = BALE_DEEPEST_SCRIPT * BALE_TURTLE_NUMBERS * BALE_VECTORS_AT_ONCE * BALE_WIDEST_VECTOR,
    RECORDS_IN_LANES = BALE_MOST_RECORDS - BALE_LONGEST_PIECE - BALE_SPARE_LANES,
    MOST_LEVELS = 1024 /* along which the rounding of f32 may gather */
};

static void list_columns(bale_column_list *list, bool are_needed, size_t first, size_t count)
{
    for (size_t k = first; are_needed && k < first + count; k++) {
        list->numbers[list->count++] = (uint8_t)k;
        list->has[k] = true;
    }
}

static void choose_columns(bale_subtree_batch *batch)
{
    const bale_rules *rules = batch->rules;
    bale_column_list *turtle = &batch->turtle_columns;
    list_columns(turtle, true, 0, BALE_WIDTH);
    list_columns(turtle, rules->changes_width, BALE_WIDTH, 1);
    list_columns(turtle, rules->changes_color, BALE_COLOR, 1);
    list_columns(turtle, rules->bends, BALE_ELASTICITY, 1);
    list_columns(&batch->sum_columns[false], true, BALE_NEXT_ENTRY, 1);
    bale_column_list *sum = &batch->sum_columns[true];
    *sum = batch->sum_columns[false];
    list_columns(sum, true, BALE_LINK, 1);
    list_columns(sum, true, BALE_POSITION, rules->turns_axis ? 3 : 1);
    list_columns(sum, rules->turns_axis, 0, BALE_POSITION);
    for (size_t k = 0; k < 2; k++) {
        list_columns(sum, k ? rules->changes_color : rules->changes_width, BALE_WIDTH + k, 1);
        list_columns(sum, k ? rules->changes_color : rules->changes_width, BALE_WIDTH_STEP + k, 1);
    }
}

bale_status bale_batch_prepare(bale_subtree_batch *batch, bale_deriver *deriver, bale_backend backend,
                               bale_precision precision)
{
    const bale_rules *rules = deriver->rules;
    char *memory = bale_allocate_sparse((size_t)ARENA_BYTES + SCRIPT_BYTES + STACK_BYTES, 1);
    *batch = (bale_subtree_batch){rules,
                                  deriver,
                                  backend,
                                  precision,
                                  bale_sums_motions(rules) ? BALE_F64 : precision, /* motions would drift in f32 */
                                  bale_batch_kernels_for(backend, BALE_F64),
                                  .memory = memory};
    if (!memory)
        return bale_out_of_memory();
    batch->arena = (bale_arena){memory, .size = ARENA_BYTES};
    batch->scripts.rules = rules;
    batch->scripts.arena = (bale_arena){memory + ARENA_BYTES, .size = SCRIPT_BYTES};
    batch->stack = memory + ARENA_BYTES + SCRIPT_BYTES;
    batch->lanes_at_once = BALE_VECTORS_AT_ONCE * bale_batch_kernels_for(backend, precision)->lanes;
    choose_columns(batch);
    return BALE_OK;
}

void bale_batch_free(bale_subtree_batch *batch) { free(batch->memory); }

void bale_batch_begin(bale_subtree_batch *batch, bool skips_branches)
{
    for (const bale_group *group = batch->waiting; group; group = group->after)
        group->script->filling = NULL;
    if (batch->scripts.arena.overflows)
        bale_clear_scripts(&batch->scripts);
    batch->arena.used = 0;
    batch->arena.overflows = false;
    memset(&batch->skips_branches, 0, sizeof *batch - offsetof(bale_subtree_batch, skips_branches));
    batch->skips_branches = skips_branches;
    batch->origin[0] = NAN;
}

/* Buffers are used again, the last first, while they are still in the cache. */
static void *take(bale_subtree_batch *batch, void **spare, size_t bytes)
{
    void *buffer = *spare;
    if (!buffer)
        return bale_arena_take(&batch->arena, bytes);
    memcpy((void *)spare, buffer, sizeof *spare);
    return buffer;
}

static void give_back(void **spare, void *buffer)
{
    memcpy(buffer, (const void *)spare, sizeof *spare);
    *spare = buffer;
}

static double *take_inputs(bale_subtree_batch *batch)
{
    return take(batch, &batch->spare_inputs,
                (1 + (size_t)batch->rules->most_arity) * BALE_MODULE_STRIDE * sizeof(double));
}

static double *parameter_of(double *inputs, size_t k) { return inputs + (1 + k) * BALE_MODULE_STRIDE; }

/* Modules that have yet to choose a rule come before those that have, at the same level. */
static int64_t rank_of(const bale_group *group)
{
    return 2 * group->script->key.level + (group->script->key.rule == BALE_NO_RULE);
}

/* Groups wait in the order of their levels, so that each is as full as it can be when its turn comes. */
static void queue(bale_subtree_batch *batch, bale_group *group)
{
    group->before = batch->last;
    while (group->before && rank_of(group->before) < rank_of(group))
        group->before = group->before->before;
    bale_group **link = group->before ? &group->before->after : &batch->first;
    group->after = *link;
    *link = group;
    *(group->after ? &group->after->before : &batch->last) = group;
    if (batch->waiting == group->after)
        batch->waiting = group;
}

/* Adds so many lanes to a script's group. NULL if the batch overflows. */
static bale_group *add_lanes(bale_subtree_batch *batch, bale_script *script, uint32_t count)
{
    if (!script->filling || script->filling->count + count > BALE_TILE_MODULES) {
        bale_group *group = bale_arena_take(&batch->arena, sizeof *group);
        double *inputs = take_inputs(batch);
        if (!group || !inputs)
            return NULL;
        *group = (bale_group){.script = script, .inputs = inputs};
        queue(batch, script->filling = group);
    }
    script->filling->count += count;
    return script->filling;
}

bale_status bale_batch_add(bale_subtree_batch *batch, const bale_string *string, size_t at, bale_batch_root *root)
{
    const bale_deferral deferral = string->deferrals[at];
    const bale_script_key key = {deferral.level, bale_signature_at(string, at), BALE_NO_RULE, deferral.needs_exit,
                                 batch->skips_branches};
    batch->level = key.level;
    bale_script *script = NULL;
    BALE_TRY(bale_find_script(&batch->scripts, key, &script));
    if (!(root->group = add_lanes(batch, script, 1)))
        return BALE_EMEMORY;
    root->lane = root->group->count - 1;
    memcpy(root->group->inputs + root->lane, string->ids ? &string->ids[at] : &(uint64_t){0}, sizeof(uint64_t));
    for (uint32_t k = 0; k < batch->rules->signatures[key.signature].arity; k++)
        parameter_of(root->group->inputs, k)[root->lane] = string->values[string->starts[at] + k];
    return BALE_OK;
}

static void give_inputs(const bale_subtree_batch *batch, const bale_step *step)
{
    bale_deriver_enter(batch->deriver, step->level);
    batch->deriver->machine.ids = (const uint64_t *)step->inputs;
    for (uint32_t k = 0; k < batch->rules->signatures[step->signature].arity; k++)
        bale_set_formal(&batch->deriver->machine, k, parameter_of(step->inputs, k));
}

/* Of a child, once its parent's rule has run. `vector` is room for one that is a constant. */
static bale_column parameter_column(const bale_subtree_batch *batch, const bale_step *parent, const bale_step *child,
                                    uint32_t k, double vector[BALE_WIDEST_VECTOR / sizeof(double)])
{
    if (!child->module)
        return (bale_column){parameter_of(parent->inputs, k), SIZE_MAX};
    const uint32_t argument = child->module->arguments.first + k;
    const uint32_t result = batch->rules->compiled.result_of[argument];
    if (result != BALE_NO_RESULT)
        return bale_result_column(&batch->deriver->machine, result);
    for (size_t lane = 0; lane < BALE_WIDEST_VECTOR / sizeof(double); lane++)
        vector[lane] = batch->rules->system.values[argument];
    return (bale_column){vector, 0};
}

static bale_status store_inputs(bale_subtree_batch *batch, const bale_step *parent, bale_step *child, size_t count)
{
    const bale_rule_machine *machine = &batch->deriver->machine;
    if (!(child->inputs = take_inputs(batch)))
        return BALE_EMEMORY;
    if (child->needs_ids && child->module)
        machine->chance->descend(machine->ids, machine->key, child->place, (uint64_t *)child->inputs, count);
    else if (child->needs_ids)
        memcpy(child->inputs, parent->inputs, count * sizeof(uint64_t));
    for (uint32_t k = 0; k < batch->rules->signatures[child->signature].arity; k++) {
        double vector[BALE_WIDEST_VECTOR / sizeof(double)];
        bale_column columns[2] = {parameter_column(batch, parent, child, k, vector)};
        bale_set_column(&columns[1], parameter_of(child->inputs, k), SIZE_MAX);
        machine->operations->run[BALE_OP_TO_F32](columns, (const uint32_t[]){0, 1}, count);
    }
    return BALE_OK;
}

static bale_status store_arguments(bale_subtree_batch *batch, const bale_group *group, const bale_step *parent,
                                   const bale_step *child)
{
    double vector[BALE_WIDEST_VECTOR / sizeof(double)];
    const double size = batch->f64_kernels->store_arguments(
        group->arguments + (size_t)child->column * group->stride,
        parameter_column(batch, parent, child, child->command.parameter, vector), child->command.value, group->count);
    batch->length += bale_draws_segment(&child->command) ? size : 0;
    return isfinite(size) ? BALE_OK : bale_refuse_signature(&batch->rules->system, child->signature);
}

static bale_status apply_rule(bale_subtree_batch *batch, const bale_group *group, const bale_step *step)
{
    give_inputs(batch, step);
    if (step->wanted)
        bale_rule_machine_run(&batch->deriver->machine, batch->rules->compiled.entries[step->rule].successor,
                              step->wanted, group->count);
    for (bale_step *child = step->children; child; child = child->sibling)
        BALE_TRY(child->level > 0 ? store_inputs(batch, step, child, group->count)
                                  : store_arguments(batch, group, step, child));
    return BALE_OK;
}

/* Adds those lanes of a subtree to the group of the script that they have chosen. */
static bale_status pack_lanes(bale_subtree_batch *batch, const bale_group *group, const bale_step *step,
                              bale_script *script, bale_group_packing *packing, uint32_t count)
{
    if (!(packing->group = add_lanes(batch, script, count)))
        return BALE_EMEMORY;
    packing->end = packing->group->count;
    packing->first = packing->end - count;
    packing->next = group->packings[step->column];
    group->packings[step->column] = packing;
    const size_t columns = script->own.children ? 1 + batch->rules->signatures[step->signature].arity : 0;
    for (size_t k = !script->own.needs_ids; k < columns; k++)
        batch->f64_kernels->pack(packing->group->inputs + k * BALE_MODULE_STRIDE + packing->first,
                                 step->inputs + k * BALE_MODULE_STRIDE, packing->lanes, group->count);
    return BALE_OK;
}

/* Choice `i` is one of the subtree's rules, or after them none. */
static bale_status find_choice(bale_subtree_batch *batch, const bale_step *step, uint32_t i, uint32_t rule)
{
    if (step->choices[i])
        return BALE_OK;
    const int64_t level =
        rule == BALE_NO_RULE ? bale_level_of_retry(batch->rules, step->signature, step->level) : step->level;
    return bale_find_script(&batch->scripts,
                            (bale_script_key){level, step->signature, rule, step->needs_exit, batch->skips_branches},
                            &step->choices[i]);
}

static bale_status choose_rules(bale_subtree_batch *batch, const bale_group *group, const bale_step *step)
{
    const bale_rules *rules = batch->rules;
    give_inputs(batch, step);
    const bale_range own = rules->signatures[step->signature].rules[batch->deriver->pass.kind];
    const uint32_t *numbers = rules->order + own.first;
    bale_choices choices;
    bale_clear_choices(&choices, group->count);
    /* The first rule that always applies gets the lanes that have no rule yet, and hides those after it. */
    uint32_t last = 0;
    for (bool has_weights = false; last < bale_count_of(own); last++) {
        const bale_rule *rule = &rules->system.grammar->rules[numbers[last]];
        if (bale_always_applies(rule) && !has_weights)
            break;
        has_weights |= rule->weight.end > 0;
        bale_try_rule(batch->deriver, numbers[last], group->count, &choices);
    }
    group->packings[step->column] = NULL;
    for (uint32_t i = 0, rest = group->count; rest > 0; i++) {
        bale_group_packing *packing = bale_arena_take(&batch->arena, sizeof *packing);
        if (!packing)
            return BALE_EMEMORY;
        const uint32_t count = batch->deriver->machine.chance->find_lanes(&choices, i < last ? numbers[i] + 1 : 0,
                                                                          group->count, packing->lanes);
        rest -= count;
        BALE_TRY(count ? find_choice(batch, step, i, i < bale_count_of(own) ? numbers[i] : BALE_NO_RULE) : BALE_OK);
        if (count && step->choices[i]->steps)
            BALE_TRY(pack_lanes(batch, group, step, step->choices[i], packing, count));
        else
            batch->arena.used = (size_t)((char *)packing - batch->arena.base);
    }
    return BALE_OK;
}

static size_t size_of_turtles(const bale_subtree_batch *batch, const bale_group *group)
{
    return batch->turtle_columns.count * group->stride * bale_real_size(batch->precision);
}

static void make_columns(bale_subtree_batch *batch, bale_group *group)
{
    const bale_script *script = group->script;
    bale_arena *arena = &batch->arena;
    while ((uint32_t)BALE_SPARE_LANES << group->size < group->count)
        group->size++;
    group->stride = ((uint32_t)BALE_SPARE_LANES << group->size) + BALE_SPARE_LANES;
    const size_t sums = batch->sum_columns[script->key.needs_exit].count * group->stride;
    group->arguments = bale_arena_take(arena, (size_t)script->argument_count * group->stride * sizeof(float));
    group->packings =
        (bale_group_packing **)bale_arena_take(arena, script->subtree_count * sizeof(bale_group_packing *));
    group->sums = bale_arena_take(arena, sums * bale_real_size(batch->sum_precision));
    group->rounded_sums =
        batch->sum_precision == batch->precision ? group->sums : bale_arena_take(arena, sums * sizeof(float));
    batch->turtle_bytes += size_of_turtles(batch, group);
    group->first_record = (uint32_t)batch->records;
    batch->records += (size_t)script->record_count * group->count;
    arena->overflows |= batch->records > BALE_MIN(batch->rules->granularity.batch_records, RECORDS_IN_LANES);
}

static bale_status derive_group(bale_subtree_batch *batch, bale_group *group)
{
    bale_script *script = group->script;
    make_columns(batch, group);
    if (batch->arena.overflows)
        return BALE_EMEMORY;
    batch->length += script->length * group->count;
    batch->changes_width |= script->changes_width;
    batch->changes_color |= script->changes_color;
    /* Kernels compute the rest of the last vector too, where stray bits could be slow numbers. */
    for (uint32_t k = 0; k < batch->rules->signatures[script->own.signature].arity; k++)
        memset(parameter_of(group->inputs, k) + group->count, 0, BALE_WIDEST_VECTOR);
    script->own.inputs = group->inputs;
    for (const bale_step *step = &script->own; step; step = step->next_rewritten) {
        BALE_TRY(step->choices ? choose_rules(batch, group, step) : apply_rule(batch, group, step));
        give_back(&batch->spare_inputs, step->inputs);
    }
    return BALE_OK;
}

bale_status bale_batch_derive(bale_subtree_batch *batch)
{
    while (batch->waiting) {
        bale_group *group = batch->waiting;
        const int64_t level = group->script->key.level;
        group->script->filling = group->script->filling == group ? NULL : group->script->filling;
        batch->waiting = group->after;
        batch->arena.overflows |= level != batch->level && ++batch->level_count > MOST_LEVELS;
        batch->level = level;
        BALE_TRY(derive_group(batch, group));
    }
    if (batch->arena.used + batch->turtle_bytes > batch->arena.size) {
        batch->arena.overflows = true;
        return BALE_EMEMORY;
    }
    for (const bale_group *group = batch->last; group; group = group->before)
        bale_batch_kernels_for(batch->backend, batch->sum_precision)->sum_up(batch, group);
    return BALE_OK;
}

void bale_batch_get_sum(const bale_subtree_batch *batch, bale_batch_root root, double sum[BALE_TURTLE_NUMBERS])
{
    const bale_column_list *columns = &batch->sum_columns[root.group->script->key.needs_exit];
    memcpy(sum, bale_empty_sum, sizeof bale_empty_sum);
    for (size_t k = 0; k < columns->count; k++)
        sum[columns->numbers[k]] =
            bale_real_get(root.group->sums, batch->sum_precision, k * root.group->stride + root.lane);
}

/* The arena has room, since deriving has allowed for them. */
void *bale_turtles_of(bale_subtree_batch *batch, bale_group *group)
{
    if (group->turtles)
        return group->turtles;
    const size_t size = bale_real_size(batch->precision);
    char *turtles = group->turtles = take(batch, &batch->spare_turtles[group->size], size_of_turtles(batch, group));
    const size_t last_vector = (group->count - 1) * size / BALE_WIDEST_VECTOR * BALE_WIDEST_VECTOR;
    for (size_t k = 0; turtles && k < batch->turtle_columns.count; k++)
        memset(turtles + k * group->stride * size + last_vector, 0, BALE_WIDEST_VECTOR);
    return turtles;
}

void bale_batch_enter(bale_subtree_batch *batch, bale_batch_root root, double turtle[BALE_TURTLE_NUMBERS])
{
    const bool is_first = isnan(batch->origin[0]);
    for (size_t k = 0; k < 3; k++) {
        double *position = &turtle[BALE_POSITION + k];
        if (is_first)
            batch->origin[k] =
                batch->precision == BALE_F32 && fabs(*position) < FLT_MAX ? bale_round_f32(*position) + 0 : 0;
        *position -= batch->origin[k];
    }
    void *turtles = bale_turtles_of(batch, root.group);
    for (size_t k = 0; k < batch->turtle_columns.count; k++)
        bale_real_set(turtles, batch->precision, k * root.group->stride + root.lane,
                      turtle[batch->turtle_columns.numbers[k]]);
}

void bale_batch_draw(bale_subtree_batch *batch, bale_record_list *list)
{
    for (const bale_group *group = batch->first; group; group = group->after) {
        bale_batch_kernels_for(batch->backend, batch->precision)->draw(batch, group, list);
        give_back(&batch->spare_turtles[group->size], group->turtles);
    }
}
