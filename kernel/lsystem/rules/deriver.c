#include "lsystem/rules/deriver.h"

#include "base/memory.h"

#include <string.h>

bale_status bale_deriver_prepare(bale_deriver *deriver, const bale_rules *rules, bale_backend backend)
{
    *deriver = (bale_deriver){.rules = rules, .level = -1};
    return bale_rule_machine_prepare(&deriver->machine, &rules->compiled, rules->bound, bale_kernel_backend(backend));
}

void bale_deriver_enter(bale_deriver *deriver, int64_t level)
{
    const bale_rules *rules = deriver->rules;
    if (level == deriver->level)
        return;
    const bale_pass pass = bale_pass_at(rules, level);
    for (uint32_t i = 0; pass.globals != deriver->pass.globals && i < rules->system.grammar->global_count; i++)
        bale_rule_machine_share(&deriver->machine, rules->compiled.first_global + i, pass.globals[i]);
    deriver->level = level;
    deriver->pass = pass;
    deriver->machine.key = pass.key;
}

void bale_clear_choices(bale_choices *choices, size_t count)
{
    const size_t bytes = BALE_DIVIDE_UP(count * sizeof(double), BALE_WIDEST_VECTOR) * BALE_WIDEST_VECTOR;
    memset(choices->rules, 0, bytes);
    memset(choices->weights, 0, bytes);
}

void bale_try_rule(const bale_deriver *deriver, uint32_t number, size_t count, bale_choices *choices)
{
    const bale_rule_machine *machine = &deriver->machine;
    const bale_rule *rule = &deriver->rules->system.grammar->rules[number];
    double ones[BALE_WIDEST_VECTOR / sizeof(double)] = {1, 1, 1, 1, 1, 1, 1, 1};
    /* The first rule has no other to compete with, so any draw will do, such as the weights so far. */
    const bale_range own =
        deriver->rules->signatures[deriver->rules->system.grammar->modules[rule->predecessor.first].signature]
            .rules[rule->kind];
    const bool draws = rule->weight.end && number != deriver->rules->order[own.first];
    bale_rule_machine_run(machine, machine->compiled->entries[number].test,
                          draws ? BALE_ALL_RESULTS : bale_result_bit(BALE_RESULT_SCORE), count);
    machine->chance->offer(
        number + 1, bale_always_applies(rule) ? (bale_column){ones, 0} : bale_result_column(machine, BALE_RESULT_SCORE),
        draws              ? bale_result_column(machine, BALE_RESULT_DRAW).data
        : rule->weight.end ? choices->weights
                           : NULL,
        choices, count);
}

static void evaluate_successor(const bale_deriver *deriver, uint32_t number, double *arguments)
{
    const bale_system *system = &deriver->rules->system;
    const bale_rule_program *compiled = deriver->machine.compiled;
    const bale_range range = bale_arguments_of(system->grammar, bale_rule_numbered(system->grammar, number)->successor);
    bale_rule_machine_run(&deriver->machine, compiled->entries[number].successor, BALE_ALL_RESULTS, 1);
    for (uint32_t i = range.first; i < range.end; i++) {
        const uint32_t result = compiled->result_of[i];
        *arguments++ = result == BALE_NO_RESULT
                           ? system->values[i]
                           : bale_round_f32(bale_lane_of(bale_result_column(&deriver->machine, result), 0));
    }
}

const bale_rule *bale_rewrite_module(bale_deriver *deriver, bale_single_module single, int64_t *level,
                                     double *arguments)
{
    const bale_rules *rules = deriver->rules;
    const bale_signature_facts *facts = &rules->signatures[single.signature];
    const uint64_t ids[BALE_WIDEST_VECTOR / sizeof(uint64_t)] = {single.id};
    deriver->machine.ids = ids;
    bale_choices choices;
    bale_clear_choices(&choices, 1);
    uint32_t choice = 0;
    for (*level = bale_next_level(rules, single.signature, *level); *level > 0;
         *level = bale_level_of_retry(rules, single.signature, *level)) {
        bale_deriver_enter(deriver, *level);
        for (uint32_t k = 0; k < facts->arity; k++)
            *bale_own_formal(&deriver->machine, k) = single.values[k];
        const bale_range candidates = facts->rules[deriver->pass.kind];
        for (uint32_t i = candidates.first; i < candidates.end; i++) {
            if (!bale_may_take(&rules->system.grammar->rules[rules->order[i]], choice, choices.weights[0]))
                continue;
            bale_try_rule(deriver, rules->order[i], 1, &choices);
            choice = (uint32_t)choices.rules[0];
        }
        if (choice) {
            evaluate_successor(deriver, choice - 1, arguments);
            break;
        }
    }
    deriver->machine.ids = NULL;
    return choice ? &rules->system.grammar->rules[choice - 1] : NULL;
}

void bale_evaluate_axiom(bale_deriver *deriver, double *arguments)
{
    static const uint64_t ids[BALE_WIDEST_VECTOR / sizeof(uint64_t)] = {0};
    deriver->machine.ids = ids;
    bale_deriver_enter(deriver, 0);
    evaluate_successor(deriver, deriver->rules->system.grammar->rule_count, arguments);
}
