/* Fills a batch's module groups and writes their scripts, from the highest level down. */
#include "lsystem/batched/batch.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ARENA_BYTES = 24 * BALE_MEBIBYTE,
    LONGEST_SCRIPT = 1024,
    COLUMNS_PER_STEP = 30, /* the most that one makes as it is drawn */
    NARROW = 128,          /* lanes; with more, interleaving siblings costs more than it saves */
    RECORDS_IN_LANES = BALE_MOST_RECORDS - BALE_LONGEST_PIECE
};

static size_t longest_script(const bale_rules *rules)
{
    const bale_grammar *grammar = rules->system.grammar;
    size_t longest = BALE_LARGEST_INLINED;
    for (const bale_rule *rule = grammar->rules; rule < grammar->rules + grammar->rule_count; rule++) {
        size_t steps = 0;
        for (uint32_t i = rule->successor.first; i < rule->successor.end; i++)
            steps += BALE_MAX(rules->signatures[grammar->modules[i].signature].inlined_size, 1);
        longest = BALE_MAX(longest, steps);
    }
    return longest;
}

bool bale_can_batch(const bale_rules *rules) { return longest_script(rules) <= LONGEST_SCRIPT; }

static size_t inputs_size(const bale_rules *rules)
{
    return (1 + (size_t)rules->most_arity) * BALE_MODULE_STRIDE * sizeof(double);
}

/* The most that one step can take from the arena, with the module group that it may start. */
static size_t step_size(const bale_subtree_batch *batch)
{
    return sizeof(bale_step) + sizeof(bale_module_group) + sizeof(bale_rule_group) + 3 * inputs_size(batch->rules) +
           (size_t)3 * BALE_TURTLE_COLUMNS * bale_column_size(BALE_F64, BALE_TILE_MODULES);
}

bale_status bale_batch_prepare(bale_subtree_batch *batch, bale_deriver *deriver, bale_backend backend,
                               bale_precision precision)
{
    const bale_rules *rules = deriver->rules;
    const bale_precision in_lanes = bale_sums_motions(rules) ? BALE_F64 : precision; /* sums would drift in f32 */
    *batch = (bale_subtree_batch){rules,
                                  deriver,
                                  in_lanes,
                                  .operations = bale_operation_kernels_for(backend, in_lanes),
                                  .kernels = bale_batch_kernels_for(backend, in_lanes),
                                  .f32_kernels = bale_batch_kernels_for(backend, BALE_F32)};
    batch->arena = (bale_arena){bale_allocate_sparse(ARENA_BYTES + step_size(batch), 1), 0, ARENA_BYTES};
    const size_t columns = BALE_MOST_NESTED_SCRIPTS * (longest_script(rules) + 2) * COLUMNS_PER_STEP;
    batch->scratch.base = bale_allocate_sparse(columns * bale_column_size(in_lanes, BALE_TILE_MODULES), 1);
    batch->saved = calloc(BALE_MOST_NESTED_SCRIPTS * longest_script(rules), sizeof *batch->saved);
    batch->filling = calloc(rules->system.grammar->signature_count + 1, 2 * sizeof(bale_module_group *));
    return batch->arena.base && batch->scratch.base && batch->saved && batch->filling ? BALE_OK : bale_out_of_memory();
}

void bale_batch_free(bale_subtree_batch *batch)
{
    free(batch->arena.base);
    free(batch->scratch.base);
    free(batch->saved);
    free((void *)batch->filling);
}

void bale_batch_begin(bale_subtree_batch *batch, bool skips_branches)
{
    for (const bale_module_group *group = batch->waiting; group; group = group->after)
        batch->filling[2 * group->signature + group->needs_exit] = NULL;
    batch->first = batch->last = batch->waiting = NULL;
    batch->spare_inputs = NULL;
    batch->arena.used = batch->records = 0;
    batch->length = 0;
    batch->overflows = false;
    batch->skips_branches = skips_branches;
}

static bool has_room(bale_subtree_batch *batch)
{
    batch->overflows |= batch->arena.used > batch->arena.size ||
                        batch->records > BALE_MIN(batch->rules->granularity.batch_records, RECORDS_IN_LANES);
    return !batch->overflows;
}

bale_column bale_shared_column(const bale_subtree_batch *batch, bale_arena *arena, double value)
{
    void *vector = bale_arena_take(arena, BALE_WIDEST_VECTOR);
    for (size_t lane = 0; batch->precision == BALE_F32 && lane < BALE_WIDEST_VECTOR / sizeof(float); lane++)
        ((float *)vector)[lane] = (float)value;
    for (size_t lane = 0; batch->precision == BALE_F64 && lane < BALE_WIDEST_VECTOR / sizeof(double); lane++)
        ((double *)vector)[lane] = value;
    return (bale_column){vector, 0};
}

static double *take_inputs(bale_subtree_batch *batch)
{
    double *inputs = batch->spare_inputs;
    if (!inputs)
        return bale_arena_take(&batch->arena, inputs_size(batch->rules));
    memcpy((void *)&batch->spare_inputs, inputs, sizeof(double *));
    return inputs;
}

static void give_back(bale_subtree_batch *batch, double *inputs)
{
    memcpy(inputs, (const void *)&batch->spare_inputs, sizeof(double *));
    batch->spare_inputs = inputs;
}

static double *parameter_of(double *inputs, size_t k) { return inputs + (1 + k) * BALE_MODULE_STRIDE; }

/* Module groups wait in the order of their levels, so that each is as full as it can be when its turn comes. */
static void queue(bale_subtree_batch *batch, bale_module_group *group)
{
    group->before = batch->last;
    while (group->before && group->before->level < group->level)
        group->before = group->before->before;
    bale_module_group **link = group->before ? &group->before->after : &batch->first;
    group->after = *link;
    *link = group;
    *(group->after ? &group->after->before : &batch->last) = group;
    if (batch->waiting == group->after)
        batch->waiting = group;
}

static bale_module_group *group_for(bale_subtree_batch *batch, uint32_t signature, int64_t level, bool needs_exit,
                                    size_t count)
{
    bale_module_group **filling = &batch->filling[2 * signature + needs_exit];
    if (!*filling || (*filling)->level != level || (*filling)->count + count > BALE_TILE_MODULES) {
        *filling = bale_arena_take(&batch->arena, sizeof(bale_module_group));
        memset(*filling, 0, offsetof(bale_module_group, sum));
        (*filling)->level = level;
        (*filling)->signature = signature;
        (*filling)->needs_exit = needs_exit;
        (*filling)->inputs = take_inputs(batch);
        queue(batch, *filling);
    }
    (*filling)->count += (uint32_t)count;
    return *filling;
}

bale_deferred_subtree bale_batch_add(bale_subtree_batch *batch, const bale_string *string, size_t at, int64_t level,
                                     bool needs_exit)
{
    if (!has_room(batch))
        return (bale_deferred_subtree){0};
    const uint32_t signature = bale_signature_at(string, at);
    bale_module_group *group =
        group_for(batch, signature, bale_next_level(batch->rules, signature, level), needs_exit, 1);
    const uint32_t lane = group->count - 1;
    if (string->ids)
        memcpy(group->inputs + lane, &string->ids[at], sizeof(double));
    for (uint32_t k = 0; k < batch->rules->signatures[signature].arity; k++)
        parameter_of(group->inputs, k)[lane] = string->values[string->starts[at] + k];
    return (bale_deferred_subtree){group, lane};
}

/* A module in each lane, as a rule gives them. */
typedef struct {
    uint32_t signature;
    int64_t level; /* at which it is next rewritten, or 0 */
    bool needs_exit;
    size_t count;
    bale_column parameters[BALE_MAX_PARAMETERS];
    const uint64_t *parent_ids;
    const bale_step *sibling; /* the previous sibling, whose lanes alternate with its own */
    uint32_t siblings;
    uint32_t place; /* in the successor; UINT32_MAX if it keeps those ids */
} modules;

static void store_inputs(const bale_subtree_batch *batch, const modules *m, double *inputs)
{
    const bale_rule_machine *machine = &batch->deriver->machine;
    if (batch->rules->has_chance && m->place == UINT32_MAX)
        memcpy(inputs, m->parent_ids, m->count * sizeof(uint64_t));
    else if (batch->rules->has_chance)
        machine->chance->descend(m->parent_ids, machine->key, m->place, (uint64_t *)inputs, m->count);
    for (uint32_t k = 0; k < batch->rules->signatures[m->signature].arity; k++) {
        bale_column columns[2] = {m->parameters[k]};
        double vector[BALE_WIDEST_VECTOR / sizeof(double)];
        for (size_t lane = 0; !columns[0].wrap && lane < BALE_COUNT_OF(vector); lane++)
            vector[lane] = bale_lane_of(m->parameters[k], 0);
        bale_set_column(&columns[0], columns[0].wrap ? columns[0].data : vector, columns[0].wrap);
        bale_set_column(&columns[1], parameter_of(inputs, k), SIZE_MAX);
        machine->operations->run[BALE_OP_TO_F32](columns, (const uint32_t[]){0, 1}, m->count);
    }
}

static bale_status make_command(bale_subtree_batch *batch, const modules *m, bale_step *step)
{
    const bale_turtle_command *command = step->command = &batch->rules->signatures[m->signature].command;
    const bale_column given = m->parameters[command->parameter];
    double size = 0;
    if (command->reads && given.wrap) {
        step->argument =
            (bale_column){bale_arena_take(&batch->arena, bale_column_size(batch->precision, m->count)), SIZE_MAX};
        size = batch->kernels->store(step->argument.data, given.data, command->value, m->count);
    } else if (command->opcode != BALE_TURTLE_PUSH && command->opcode != BALE_TURTLE_POP) {
        const double value = command->value * (command->reads ? bale_round_f32(bale_lane_of(given, 0)) : 1);
        step->argument = bale_shared_column(batch, &batch->arena, value);
        size = fabs(value) * (double)m->count;
    }
    step->first_record = (uint32_t)batch->records;
    batch->records += command->opcode >= BALE_TURTLE_FORWARD ? bale_room_for_records(m->count) : 0;
    batch->length += bale_draws_segment(command) ? size : 0;
    return isfinite(size) && command->opcode != BALE_TURTLE_REFUSE
               ? BALE_OK
               : bale_refuse_signature(&batch->rules->system, m->signature);
}

/* Copies those lanes, or with NULL the first `count`, to every `stride`th lane. */
static void copy_inputs(const bale_subtree_batch *batch, uint32_t signature, double *to, size_t stride,
                        const double *from, const uint16_t *lanes, size_t count)
{
    for (size_t k = !batch->rules->has_chance; k <= batch->rules->signatures[signature].arity; k++)
        for (size_t i = 0, first = k * BALE_MODULE_STRIDE; i < count; i++)
            memcpy(to + first + i * stride, from + first + (lanes ? lanes[i] : i), sizeof *to);
}

/* Puts a step before *link, and moves that on. */
static bale_status add_step(bale_subtree_batch *batch, const modules *m, bale_step ***link)
{
    if (!has_room(batch))
        return BALE_OK;
    bale_step *step = bale_arena_take(&batch->arena, sizeof *step);
    *step = (bale_step){.next = **link, .needs_exit = m->needs_exit, .signature = m->signature, .level = m->level};
    **link = step;
    *link = &step->next;
    if (m->level == 0)
        return make_command(batch, m, step);
    if (batch->rules->signatures[m->signature].inlined_size) {
        step->inputs = take_inputs(batch);
        store_inputs(batch, m, step->inputs);
        return BALE_OK;
    }
    step->stride = m->siblings;
    step->group = m->sibling ? m->sibling->group
                             : group_for(batch, m->signature, m->level, m->needs_exit, m->count * m->siblings);
    step->first_lane = m->sibling ? m->sibling->first_lane + 1 : step->group->count - (uint32_t)m->count * m->siblings;
    if (m->siblings == 1) {
        store_inputs(batch, m, step->group->inputs + step->first_lane);
        return BALE_OK;
    }
    double *inputs = take_inputs(batch);
    store_inputs(batch, m, inputs);
    copy_inputs(batch, m->signature, step->group->inputs + step->first_lane, m->siblings, inputs, NULL, m->count);
    give_back(batch, inputs);
    return BALE_OK;
}

/* Whether a module changes anything that is drawn. If so, what comes before it in its branch does too. */
static bool matters(const bale_rules *rules, uint32_t signature, int64_t level, bool needs_exit)
{
    const bale_turtle_opcode opcode = rules->signatures[signature].command.opcode;
    return level > 0 || opcode >= BALE_TURTLE_FORWARD || (needs_exit && opcode != BALE_TURTLE_NOTHING);
}

typedef struct {
    int64_t level;
    bool matters, needs_exit;
    const bale_step *step;
} lookahead;

/* Finds which modules of a successor matter, going backward. Returns the results of the rule that those need. */
static bale_results look_ahead(const bale_subtree_batch *batch, bale_range successor, int64_t level, bool needs_exit,
                               lookahead *ahead)
{
    const bale_rules *rules = batch->rules;
    const bale_module *all = rules->system.grammar->modules + successor.first;
    uint32_t closers[LONGEST_SCRIPT];
    size_t depth = 0;
    bale_results wanted = 0;
    for (uint32_t j = bale_count_of(successor); j-- > 0;) {
        const bale_turtle_opcode opcode = rules->signatures[all[j].signature].command.opcode;
        lookahead *p = &ahead[j];
        *p = (lookahead){bale_next_level(rules, all[j].signature, level), false, needs_exit, NULL};
        if (opcode == BALE_TURTLE_POP) {
            closers[depth++] = j;
            needs_exit = false;
        } else if (opcode == BALE_TURTLE_PUSH && depth > 0) {
            lookahead *closer = &ahead[closers[--depth]];
            p->matters = closer->matters = needs_exit;
            needs_exit |= closer->needs_exit;
        } else if (!(batch->skips_branches && depth > 0) && matters(rules, all[j].signature, p->level, needs_exit)) {
            p->matters = needs_exit = true;
            for (uint32_t i = all[j].arguments.first; i < all[j].arguments.end; i++)
                wanted |=
                    rules->compiled.result_of[i] == BALE_NO_RESULT ? 0 : bale_result_bit(rules->compiled.result_of[i]);
        }
    }
    return wanted;
}

static bool are_siblings(const bale_module *successor, const lookahead *ahead, uint32_t one, uint32_t other)
{
    return ahead[other].matters && successor[one].signature == successor[other].signature &&
           ahead[one].needs_exit == ahead[other].needs_exit;
}

/* Siblings are modules of one successor that go to the same module group. While a batch is narrow, their lanes
 * alternate. That keeps the lanes in the order of the string, and so consecutive draw records in the same cache lines.
 * A choice among rules would mix them anyway. */
static void find_siblings(const bale_rule *rule, const bale_module *successor, const lookahead *ahead, modules *m)
{
    const uint32_t length = m->level > 0 && bale_always_applies(rule) ? bale_count_of(rule->successor) : 0;
    m->siblings = 0;
    m->sibling = NULL;
    for (uint32_t j = 0; j < length && m->siblings * m->count <= NARROW; j++) {
        if (!are_siblings(successor, ahead, m->place, j))
            continue;
        m->siblings++;
        m->sibling = j < m->place ? ahead[j].step : m->sibling;
    }
    if (m->siblings == 0 || m->siblings * m->count > NARROW) {
        m->siblings = 1;
        m->sibling = NULL;
    }
}

static void give_inputs(const bale_subtree_batch *batch, uint32_t signature, int64_t level, double *inputs)
{
    bale_deriver_enter(batch->deriver, level);
    batch->deriver->machine.ids = (const uint64_t *)inputs;
    for (uint32_t k = 0; k < batch->rules->signatures[signature].arity; k++)
        bale_set_formal(&batch->deriver->machine, k, parameter_of(inputs, k));
}

/* Adds the steps of a rule's successor, for the modules whose inputs the machine has. */
static bale_status apply(bale_subtree_batch *batch, uint32_t number, size_t count, bool needs_exit, bale_step **link)
{
    const bale_rules *rules = batch->rules;
    const bale_rule_machine *machine = &batch->deriver->machine;
    const bale_rule *rule = &rules->system.grammar->rules[number];
    const bale_range successor = rule->successor;
    lookahead ahead[LONGEST_SCRIPT];
    const bale_results wanted = look_ahead(batch, successor, batch->deriver->level - 1, needs_exit, ahead);
    bale_rule_machine_run(machine, rules->compiled.entries[number].successor, wanted, count);
    modules m;
    m.count = count;
    m.parent_ids = machine->ids;
    for (m.place = 0; m.place < bale_count_of(successor); m.place++) {
        const bale_module *module = &rules->system.grammar->modules[successor.first + m.place];
        if (!ahead[m.place].matters)
            continue;
        m.signature = module->signature;
        m.level = ahead[m.place].level;
        m.needs_exit = ahead[m.place].needs_exit;
        m.parameters[0] = (bale_column){0};
        for (uint32_t i = module->arguments.first, k = 0; i < module->arguments.end; i++, k++) {
            const uint32_t result = rules->compiled.result_of[i];
            m.parameters[k] = result == BALE_NO_RESULT ? (bale_column){&rules->system.values[i], 0}
                                                       : bale_result_column(machine, result);
        }
        find_siblings(rule, module - m.place, ahead, &m);
        bale_step *const *added = link;
        BALE_TRY(add_step(batch, &m, &link));
        ahead[m.place].step = *added;
    }
    return BALE_OK;
}

static bale_status leave_alone(bale_subtree_batch *batch, const bale_module_group *group, double *inputs,
                               bale_rule_group *rule_group)
{
    const bale_rules *rules = batch->rules;
    modules m = {group->signature,
                 bale_next_level(rules, group->signature, bale_level_after_failure(rules, group->level)),
                 group->needs_exit,
                 rule_group->count,
                 .parent_ids = (const uint64_t *)inputs,
                 .siblings = 1,
                 .place = UINT32_MAX};
    for (uint32_t k = 0; k < rules->signatures[m.signature].arity; k++)
        m.parameters[k] = (bale_column){parameter_of(inputs, k), SIZE_MAX};
    return matters(rules, m.signature, m.level, m.needs_exit)
               ? add_step(batch, &m, &(bale_step **){&rule_group->script})
               : BALE_OK;
}

/* An inlined module needs no module group: its rules are applied in its parent's lanes. */
static bale_status expand_inlined(bale_subtree_batch *batch, bale_rule_group *rule_group)
{
    const bale_rules *rules = batch->rules;
    for (bale_step **link = &rule_group->script; *link && !batch->overflows;) {
        const bale_step inlined = **link;
        if (!inlined.inputs) {
            link = &(*link)->next;
            continue;
        }
        *link = inlined.next;
        give_inputs(batch, inlined.signature, inlined.level, inlined.inputs);
        const uint32_t number =
            rules->order[rules->signatures[inlined.signature].rules[batch->deriver->pass.kind].first];
        BALE_TRY(apply(batch, number, rule_group->count, inlined.needs_exit, link));
        give_back(batch, inlined.inputs);
    }
    return BALE_OK;
}

/* `choice` is a rule's number from 1, or 0. */
static bale_status derive_rule_group(bale_subtree_batch *batch, bale_module_group *group, uint32_t choice,
                                     const uint16_t *lanes, size_t count)
{
    bale_rule_group *rule_group = bale_arena_take(&batch->arena, sizeof *rule_group);
    *rule_group = (bale_rule_group){.next = group->rule_groups, .count = (uint32_t)count};
    group->rule_groups = rule_group;
    double *inputs = group->inputs;
    if (count < group->count) {
        rule_group->lanes = memcpy(bale_arena_take(&batch->arena, count * sizeof *lanes), lanes, count * sizeof *lanes);
        inputs = take_inputs(batch);
        copy_inputs(batch, group->signature, inputs, 1, group->inputs, lanes, count);
    }
    give_inputs(batch, group->signature, group->level, inputs);
    BALE_TRY(choice ? apply(batch, choice - 1, count, group->needs_exit, &rule_group->script)
                    : leave_alone(batch, group, inputs, rule_group));
    if (inputs != group->inputs)
        give_back(batch, inputs);
    return expand_inlined(batch, rule_group);
}

static bale_status choose_rules(bale_subtree_batch *batch, bale_module_group *group)
{
    const bale_rules *rules = batch->rules;
    give_inputs(batch, group->signature, group->level, group->inputs);
    const bale_range own = rules->signatures[group->signature].rules[batch->deriver->pass.kind];
    if (bale_always_applies(&rules->system.grammar->rules[rules->order[own.first]]))
        return derive_rule_group(batch, group, rules->order[own.first] + 1, NULL, group->count);
    bale_choices choices;
    bale_clear_choices(&choices, group->count);
    for (uint32_t i = own.first; i < own.end; i++)
        bale_try_rule(batch->deriver, rules->order[i], group->count, &choices);
    for (uint32_t i = own.first, rest = group->count; i <= own.end && rest > 0 && has_room(batch); i++) {
        const uint32_t choice = i < own.end ? rules->order[i] + 1 : 0;
        uint16_t lanes[BALE_TILE_MODULES];
        const uint32_t count = batch->deriver->machine.chance->list_lanes(&choices, choice, group->count, lanes);
        rest -= count;
        if (count > 0)
            BALE_TRY(derive_rule_group(batch, group, choice, lanes, count));
    }
    return BALE_OK;
}

static void make_columns(bale_subtree_batch *batch, bale_turtles *turtles, size_t first, size_t end, size_t count)
{
    turtles->more_records = turtles->more_depth = 0;
    for (size_t k = first; k < end; k++)
        turtles->of[k] =
            (bale_column){bale_arena_take(&batch->arena, bale_column_size(batch->precision, count)), SIZE_MAX};
}

bale_status bale_batch_derive(bale_subtree_batch *batch)
{
    while (batch->waiting && has_room(batch)) {
        bale_module_group *group = batch->waiting;
        bale_module_group **filling = &batch->filling[2 * group->signature + group->needs_exit];
        *filling = *filling == group ? NULL : *filling;
        batch->waiting = group->after;
        batch->level = group->level;
        make_columns(batch, &group->sum, group->needs_exit ? 0 : BALE_NEXT_RECORD, BALE_NEXT_RECORD + 1, group->count);
        make_columns(batch, &group->entry, 0, BALE_TURTLE_COLUMNS, group->count);
        BALE_TRY(choose_rules(batch, group));
        give_back(batch, group->inputs);
    }
    has_room(batch);
    return BALE_OK;
}
