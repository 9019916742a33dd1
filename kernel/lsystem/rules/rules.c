#include "lsystem/rules/rules.h"

#include "base/memory.h"
#include "lsystem/rules/rule_machine.h"
#include "simd/stream.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GLOBAL_VALUES = 1 << 24, AXIOM_ROW = 0, HOMOMORPHISM_ROW, FIRST_STEP_ROW };

static bale_range *rules_like(const bale_rules *rules, const bale_rule *rule)
{
    return &rules->forms[rules->system.grammar->modules[rule->predecessor.first].form].rules[rule->kind];
}

static void put_in_order(const bale_rules *rules)
{
    const bale_grammar *grammar = rules->system.grammar;
    for (uint32_t i = 0; i < grammar->rule_count; i++)
        rules_like(rules, &grammar->rules[i])->end++;
    uint32_t next = 0;
    for (uint32_t i = 0; i < grammar->form_count * BALE_RULE_KINDS; i++) {
        bale_range *range = &rules->forms[i / BALE_RULE_KINDS].rules[i % BALE_RULE_KINDS];
        const uint32_t count = range->end;
        *range = (bale_range){next, next};
        next += count;
    }
    for (uint32_t i = 0; i < grammar->rule_count; i++)
        rules->order[rules_like(rules, &grammar->rules[i])->end++] = i;
}

static void run_block(const bale_rules *rules, bale_rule_machine *machine, bale_block_kind kind, int64_t step,
                      double *globals)
{
    const bale_grammar *grammar = rules->system.grammar;
    const bale_range assignments = grammar->blocks[kind].assignments;
    for (uint32_t i = 0; i < grammar->global_count; i++)
        bale_rule_machine_share(machine, rules->compiled.first_global + i, globals[i]);
    machine->key = 1 + kind + bale_pass_key(rules->system.seed, (uint64_t)step, 0);
    bale_rule_machine_run(machine, rules->compiled.blocks[kind], BALE_ALL_RESULTS, 1);
    for (uint32_t i = assignments.first; i < assignments.end; i++)
        globals[grammar->assignments[i].global] =
            bale_stored(bale_lane_of(bale_result_column(machine, i - assignments.first), 0));
}

static bale_status run_blocks(const bale_rules *rules, int64_t steps)
{
    static const uint64_t no_ids[BALE_WIDEST_VECTOR / sizeof(uint64_t)];
    const size_t count = rules->system.grammar->global_count;
    double *now = rules->globals + HOMOMORPHISM_ROW * count;
    bale_rule_machine machine;
    const bale_status status =
        bale_rule_machine_prepare(&machine, &rules->compiled, rules->bound, BALE_BACKEND_PORTABLE);
    if (status == BALE_OK) {
        machine.ids = no_ids;
        run_block(rules, &machine, BALE_START, 0, now);
        memcpy(rules->globals, now, count * sizeof *now);
        for (int64_t step = 1; step <= steps; step++) {
            run_block(rules, &machine, BALE_START_EACH, step, now);
            memcpy(now + (size_t)step * count, now, count * sizeof *now);
            run_block(rules, &machine, BALE_END_EACH, step, now);
        }
        run_block(rules, &machine, BALE_END, 0, now);
    }
    bale_rule_machine_free(&machine);
    return status;
}

static bale_status bind_globals(bale_rules *rules)
{
    const bale_grammar *grammar = rules->system.grammar;
    const size_t count = grammar->global_count;
    rules->changes_globals = bale_count_of(grammar->blocks[BALE_START_EACH].assignments) ||
                             bale_count_of(grammar->blocks[BALE_END_EACH].assignments);
    const int64_t steps = rules->changes_globals ? rules->system.depths[BALE_PRODUCTION] : 0;
    if (steps * (int64_t)count > MOST_GLOBAL_VALUES)
        return bale_fail(BALE_EMEMORY, "the globals of %s are kept for each step, and at most %zu steps fit",
                         grammar->source.name, MOST_GLOBAL_VALUES / count);
    rules->globals = calloc(((size_t)steps + FIRST_STEP_ROW) * count + 1, sizeof(double));
    if (!rules->globals)
        return bale_out_of_memory();
    return count > 0 ? run_blocks(rules, steps) : BALE_OK;
}

bale_status bale_rules_bind(bale_rules *rules, const bale_grammar *grammar, const bale_fractal_options *options)
{
    *rules = (bale_rules){.grain = bale_usual_grain};
    BALE_TRY(bale_system_bind(&rules->system, grammar, options));
    BALE_TRY(bale_rule_program_compile(&rules->compiled, grammar));
    rules->bound = calloc(rules->compiled.program.value_count + 1, sizeof *rules->bound);
    rules->forms = calloc(grammar->form_count + 1, sizeof *rules->forms);
    rules->order = calloc(grammar->rule_count + 1, sizeof *rules->order);
    rules->glances = calloc(grammar->rule_count + 1, sizeof *rules->glances);
    if (!rules->bound || !rules->glances || !rules->forms || !rules->order)
        return bale_out_of_memory();
    bale_program_bind(&rules->compiled.program, rules->system.defines, rules->bound);
    put_in_order(rules);
    BALE_TRY(bind_globals(rules));
    return bale_study_rules(rules);
}

void bale_rules_free(bale_rules *rules)
{
    free(rules->bound);
    free(rules->forms);
    free(rules->order);
    free(rules->glances);
    free(rules->globals);
    bale_rule_program_free(&rules->compiled);
    bale_system_free(&rules->system);
}

bale_pass bale_pass_at(const bale_rules *rules, int64_t level)
{
    const bale_system *system = &rules->system;
    const int64_t passes = 1 + system->depths[BALE_DECOMPOSITION];
    const int64_t before = bale_top_level(rules) - level;
    const bale_rule_kind kind = bale_kind_at(system, level);
    int64_t step = 0;
    int64_t pass = 0;
    size_t row = AXIOM_ROW;
    if (kind != BALE_HOMOMORPHISM) {
        step = 1 + before / passes;
        pass = before % passes;
        row = rules->changes_globals ? FIRST_STEP_ROW + (size_t)step - 1 : AXIOM_ROW;
    } else if (level > 0) {
        pass = 1 + system->depths[BALE_HOMOMORPHISM] - level;
        row = HOMOMORPHISM_ROW;
    }
    return (bale_pass){kind, bale_pass_key(system->seed, (uint64_t)step, (uint64_t)pass),
                       rules->globals + row * system->grammar->global_count};
}

int64_t bale_next_level(const bale_rules *rules, uint32_t form, int64_t level)
{
    const bale_range *by_kind = rules->forms[form].rules;
    const int64_t *depths = rules->system.depths;
    const int64_t above = level - depths[BALE_HOMOMORPHISM];
    const int64_t passes = 1 + depths[BALE_DECOMPOSITION];
    if (above > 0 && passes > 1 && bale_count_of(by_kind[BALE_DECOMPOSITION]))
        return level - (above % passes == 0 && !bale_count_of(by_kind[BALE_PRODUCTION]));
    if (above >= passes && bale_count_of(by_kind[BALE_PRODUCTION]))
        return passes > 1 ? level - above % passes : level;
    return bale_count_of(by_kind[BALE_HOMOMORPHISM]) ? BALE_MIN(level, depths[BALE_HOMOMORPHISM]) : 0;
}

int64_t bale_level_after_failure(const bale_rules *rules, int64_t level)
{
    const int64_t *depths = rules->system.depths;
    if (!rules->fails_for_good)
        return level - 1;
    if (level <= depths[BALE_HOMOMORPHISM])
        return 0;
    if (!depths[BALE_DECOMPOSITION])
        return depths[BALE_HOMOMORPHISM];
    const int64_t decompositions_left = (level - depths[BALE_HOMOMORPHISM]) % (1 + depths[BALE_DECOMPOSITION]);
    return level - BALE_MAX(decompositions_left, 1);
}
