#include "lsystem/rules/rules.h"

#include "base/memory.h"
#include "lsystem/rules/rule_machine.h"
#include "simd/stream.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GLOBAL_VALUES = 1 << 24, AXIOM_ROW = 0, HOMOMORPHISM_ROW, FIRST_STEP_ROW };

static bool uses_any(const bale_grammar *grammar, bale_meaning first, bale_meaning last)
{
    for (uint32_t number = 0; number <= grammar->rule_count; number++) {
        const bale_range successor = bale_rule_numbered(grammar, number)->successor;
        for (uint32_t i = successor.first; i < successor.end; i++) {
            const bale_meaning meaning = grammar->letters[grammar->modules[i].letter].meaning;
            if (meaning >= first && meaning <= last)
                return true;
        }
    }
    return false;
}

static bool uses(const bale_grammar *grammar, bale_meaning meaning) { return uses_any(grammar, meaning, meaning); }

static void analyze_scalar_commands(bale_rules *rules)
{
    const bale_system *system = &rules->system;
    const bale_grammar *grammar = system->grammar;
    for (uint32_t i = 0; i < grammar->tropism_count; i++)
        rules->has_tropisms |=
            system->tropisms[i].elasticity != 0 || uses_any(grammar, BALE_SET_TROPISM, BALE_LOWER_TROPISM);
    if (grammar->wall)
        rules->scalar_reason = "it has a wall";
    else if (rules->has_tropisms)
        rules->scalar_reason = "its tropisms act as in cpfg";
    else if (uses_any(grammar, BALE_JUMP, BALE_SAVE_FRAME))
        rules->scalar_reason = "it has @M, @R or @Tf";
    rules->is_absolute |= rules->scalar_reason != NULL;
    rules->has_shapes = uses_any(grammar, BALE_SPHERE, BALE_SURFACE);
    if (!rules->scalar_reason && rules->has_shapes)
        rules->scalar_reason = "it has spheres, discs or surfaces";
    rules->has_queries = uses_any(grammar, BALE_QUERY_HEADING, BALE_QUERY_POSITION);
}

static void analyze_signatures(bale_rules *rules)
{
    const bale_system *system = &rules->system;
    const bale_grammar *grammar = system->grammar;
    rules->has_polygons = uses(grammar, BALE_OPEN_POLYGON);
    rules->has_cut = uses(grammar, BALE_CUT);
    rules->has_brackets = uses(grammar, BALE_PUSH) || uses(grammar, BALE_POP);
    rules->bends = bale_has_tropism(system) && (system->elasticity != 0 || uses(grammar, BALE_SET_ELASTICITY));
    rules->is_absolute = rules->bends || uses(grammar, BALE_LEVEL);
    analyze_scalar_commands(rules);
    for (uint32_t signature = 0; signature < grammar->signature_count; signature++) {
        bale_signature_facts *facts = &rules->signatures[signature];
        facts->command = bale_turtle_command_of(system, signature, rules->has_polygons);
        facts->nesting =
            (int8_t)((facts->command.opcode == BALE_TURTLE_PUSH) - (facts->command.opcode == BALE_TURTLE_POP));
        facts->arity = grammar->signatures[signature].arity;
        facts->is_ignored = grammar->letters[grammar->signatures[signature].letter].is_ignored;
        for (bale_rule_kind kind = 0; kind < BALE_RULE_KINDS; kind++)
            facts->is_rewritten |= bale_count_of(facts->rules[kind]) > 0;
        rules->most_arity = BALE_MAX(rules->most_arity, facts->is_rewritten ? facts->arity : 0);
        rules->checks_commands |=
            facts->command.reads || facts->command.opcode == BALE_TURTLE_REFUSE || bale_reads_all(&facts->command);
        rules->changes_width |= bale_changes(&facts->command, BALE_TURTLE_SET_WIDTH);
        rules->changes_color |= bale_changes(&facts->command, BALE_TURTLE_SET_COLOR);
        rules->has_moves |= bale_leaves_record(&facts->command) && !bale_draws_segment(&facts->command);
        facts->failure_is_final = !rules->changes_globals;
    }
}

static bool pairs_up(const bale_rules *rules, bale_range modules, bale_meaning opener)
{
    const bale_grammar *grammar = rules->system.grammar;
    int64_t open = 0;
    for (uint32_t i = modules.first; i < modules.end && open >= 0; i++) {
        const uint32_t signature = grammar->modules[i].signature;
        const int change =
            (bale_meaning_of(grammar, signature) == opener) - (bale_meaning_of(grammar, signature) == opener + 1);
        if (change && rules->signatures[signature].is_rewritten)
            return false;
        open += change;
    }
    return open == 0;
}

static bool turns_outside_branches(const bale_rules *rules, bale_range modules)
{
    const bale_module *all = rules->system.grammar->modules;
    for (uint32_t i = modules.first, depth = 0; i < modules.end; i++) {
        const bale_turtle_opcode opcode = rules->signatures[all[i].signature].command.opcode;
        depth += (uint32_t)(opcode == BALE_TURTLE_PUSH) - (opcode == BALE_TURTLE_POP);
        if (opcode == BALE_TURTLE_TURN && depth == 0)
            return true;
    }
    return false;
}

/* `by_chance` gets, for each node, whether it depends on a draw. */
static void analyze_rule(bale_rules *rules, const bale_rule *rule, bool *by_chance)
{
    const bale_grammar *grammar = rules->system.grammar;
    const bool is_axiom = rule == &grammar->axiom;
    for (uint32_t i = rule->nodes.first; i < rule->nodes.end; i++) {
        const bale_node *node = &grammar->nodes[i];
        const bool is_variable = node->word == BALE_WORD_NAME && node->site == BALE_NAME_OF_VARIABLE;
        by_chance[i] = bale_word_draws(node->word);
        for (size_t k = 0; k < (is_variable ? 1 : bale_word_arity(node->word)); k++)
            by_chance[i] |= by_chance[node->arguments[k]];
        rules->has_chance |= by_chance[i] && !is_axiom;
        rules->has_parameters |= node->varies;
    }
    rules->has_chance |= rule->weight.end > 0;
    rules->has_parameters |= !bale_always_applies(rule);
    if ((rule->condition.end && by_chance[rule->condition.end - 1]) ||
        (rule->weight.end && by_chance[rule->weight.end - 1]))
        rules->failure_is_final =
            rules->signatures[grammar->modules[rule->predecessor.first].signature].failure_is_final = false;
    rules->turns_axis |= !is_axiom && (turns_outside_branches(rules, rule->predecessor) ||
                                       turns_outside_branches(rules, rule->successor));
    rules->has_context |= bale_count_of(rule->left) || bale_count_of(rule->right);
    rules->has_long_predecessors |= bale_count_of(rule->predecessor) > 1;
    rules->is_paired &=
        pairs_up(rules, rule->successor, BALE_PUSH) && pairs_up(rules, rule->successor, BALE_OPEN_POLYGON);
    rules->longest = BALE_MAX(rules->longest, bale_count_of(rule->successor));
    rules->most_arguments = BALE_MAX(rules->most_arguments, bale_count_of(bale_arguments_of(grammar, rule->successor)));
}

/* The module of a context that is nearest to the predecessor, if a search for it finds whichever module counts. */
static uint16_t nearest_signature(const bale_rules *rules, bale_range context, uint32_t nearest)
{
    if (!bale_count_of(context) || rules->system.grammar->is_ring)
        return BALE_ANY_SIGNATURE;
    const uint32_t signature = rules->system.grammar->modules[nearest].signature;
    const bale_turtle_opcode opcode = rules->signatures[signature].command.opcode;
    return rules->signatures[signature].is_ignored || opcode == BALE_TURTLE_PUSH || opcode == BALE_TURTLE_POP
               ? BALE_ANY_SIGNATURE
               : (uint16_t)signature;
}

static bale_rule_filter filter_at(const bale_rules *rules, uint32_t number)
{
    const bale_rule *rule = &rules->system.grammar->rules[number];
    const bool is_short = bale_count_of(rule->predecessor) == 1;
    const uint16_t left = nearest_signature(rules, rule->left, rule->left.end - 1);
    const uint16_t right = is_short ? nearest_signature(rules, rule->right, rule->right.first) : BALE_ANY_SIGNATURE;
    return (bale_rule_filter){(uint16_t)number, left, right, bale_always_applies(rule),
                              is_short && bale_count_of(rule->left) == (left != BALE_ANY_SIGNATURE) &&
                                  bale_count_of(rule->right) == (right != BALE_ANY_SIGNATURE)};
}

/* For the rules of one signature and kind. If any has a test, all are tried in lanes, and there by a search. */
static void add_filters(bale_rules *rules, bale_range own)
{
    bool has_context = false;
    bool has_test = false;
    for (uint32_t place = own.first; place < own.end; place++) {
        const bale_rule_filter filter = rules->filters[place] = filter_at(rules, rules->order[place]);
        const bale_rule *rule = &rules->system.grammar->rules[filter.number];
        const bool own_context = bale_count_of(rule->left) || bale_count_of(rule->right);
        rules->filters_by[0] |= filter.left != BALE_ANY_SIGNATURE;
        rules->filters_by[1] |= filter.right != BALE_ANY_SIGNATURE;
        rules->searches_contexts |=
            own_context && (!filter.is_plain || rules->compiled.entries[filter.number].result_count);
        has_context |= own_context;
        has_test |= !filter.always_applies;
    }
    rules->searches_contexts |= has_context && has_test;
}

/* A bound on how many modules a signature can become, from those of its successors' signatures. */
static uint32_t size_of(const bale_rules *rules, uint32_t signature, const uint32_t *sizes)
{
    const bale_grammar *grammar = rules->system.grammar;
    uint32_t largest = 1;
    for (bale_rule_kind kind = 0; kind < BALE_RULE_KINDS; kind++) {
        const bale_range range = rules->signatures[signature].rules[kind];
        const bale_rule *rule = bale_count_of(range) ? &grammar->rules[rules->order[range.first]] : NULL;
        uint32_t size = rule && !bale_always_applies(rule) ? BALE_LARGEST_INLINED + 1 : 0;
        for (uint32_t i = rule ? rule->successor.first : 0; rule && i < rule->successor.end; i++)
            size = BALE_MIN(size + sizes[grammar->modules[i].signature], BALE_LARGEST_INLINED + 1);
        largest = BALE_MAX(largest, size);
    }
    return largest;
}

static void find_inlined_signatures(const bale_rules *rules, uint32_t *sizes)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t signature = 0; signature < rules->system.grammar->signature_count; signature++) {
            const uint32_t size = size_of(rules, signature, sizes);
            grew |= size > sizes[signature];
            sizes[signature] = size;
            rules->signatures[signature].inlined_size = size <= BALE_LARGEST_INLINED ? size : 0;
        }
    }
}

/* From the end back. `outer` is room to note, for each enclosing branch, whether anything is drawn after it. */
static bool grows_at_tips(const bale_rules *rules, const bale_rule *rule, bool *outer)
{
    bool draws_later = false;
    for (uint32_t i = rule->successor.end; i-- > rule->successor.first;) {
        const bale_signature_facts *facts = &rules->signatures[rules->system.grammar->modules[i].signature];
        if (!facts->inlined_size && (draws_later || !facts->grows_at_tips))
            return false;
        if (facts->command.opcode == BALE_TURTLE_POP) {
            *outer++ = draws_later;
            draws_later = false;
        } else if (facts->command.opcode == BALE_TURTLE_PUSH) {
            draws_later |= *--outer;
        } else {
            draws_later |= facts->is_rewritten || facts->command.opcode >= BALE_TURTLE_FORWARD;
        }
    }
    return true;
}

static void find_tip_signatures(bale_rules *rules, bool *room)
{
    const bale_grammar *grammar = rules->system.grammar;
    for (uint32_t signature = 0; signature < grammar->signature_count; signature++)
        rules->signatures[signature].grows_at_tips = true;
    rules->grows_at_tips = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (const bale_rule *rule = grammar->rules; rule < grammar->rules + grammar->rule_count; rule++) {
            bale_signature_facts *facts = &rules->signatures[grammar->modules[rule->predecessor.first].signature];
            if (facts->grows_at_tips && !facts->inlined_size && !grows_at_tips(rules, rule, room)) {
                facts->grows_at_tips = rules->grows_at_tips = false;
                changed = true;
            }
        }
    }
}

/* Fills in the facts and flags, once the rules are in order. */
static bale_status analyze_rules(bale_rules *rules)
{
    const bale_grammar *grammar = rules->system.grammar;
    bool *flags = calloc((size_t)grammar->node_count + grammar->module_count + 1, sizeof *flags);
    uint32_t *sizes = calloc(grammar->signature_count + 1, sizeof *sizes);
    const bale_status status = flags && sizes ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK) {
        analyze_signatures(rules);
        rules->is_paired = true;
        rules->failure_is_final = !rules->changes_globals;
        for (uint32_t number = 0; number <= grammar->rule_count; number++)
            analyze_rule(rules, bale_rule_numbered(grammar, number), flags);
        for (uint32_t signature = 0; signature < grammar->signature_count; signature++)
            for (bale_rule_kind kind = 0; kind < BALE_RULE_KINDS; kind++)
                add_filters(rules, rules->signatures[signature].rules[kind]);
    }
    if (status == BALE_OK && rules->is_paired) {
        find_inlined_signatures(rules, sizes);
        find_tip_signatures(rules, flags);
    }
    free(flags);
    free(sizes);
    return status;
}

static bale_range *rules_like(const bale_rules *rules, const bale_rule *rule)
{
    return &rules->signatures[rules->system.grammar->modules[rule->predecessor.first].signature].rules[rule->kind];
}

static void put_in_order(const bale_rules *rules)
{
    const bale_grammar *grammar = rules->system.grammar;
    for (uint32_t i = 0; i < grammar->rule_count; i++)
        rules_like(rules, &grammar->rules[i])->end++;
    uint32_t next = 0;
    for (uint32_t i = 0; i < grammar->signature_count * BALE_RULE_KINDS; i++) {
        bale_range *range = &rules->signatures[i / BALE_RULE_KINDS].rules[i % BALE_RULE_KINDS];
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
            bale_round_f32(bale_lane_of(bale_result_column(machine, i - assignments.first), 0));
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

bale_status bale_rules_bind(bale_rules *rules, const bale_grammar *grammar, const bale_rule_program *compiled,
                            const bale_fractal_options *options)
{
    *rules = (bale_rules){.granularity = bale_usual_granularity, .shares_program = compiled};
    BALE_TRY(bale_system_bind(&rules->system, grammar, options));
    if (compiled)
        rules->compiled = *compiled;
    else
        BALE_TRY(bale_rule_program_compile(&rules->compiled, grammar));
    rules->bound = calloc(rules->compiled.program.value_count + 1, sizeof *rules->bound);
    rules->signatures = calloc(grammar->signature_count + 1, sizeof *rules->signatures);
    rules->order = calloc(grammar->rule_count + 1, sizeof *rules->order);
    rules->filters = calloc(grammar->rule_count + 1, sizeof *rules->filters);
    if (!rules->bound || !rules->filters || !rules->signatures || !rules->order)
        return bale_out_of_memory();
    bale_rule_program_bind(&rules->compiled.program, grammar, rules->system.defines, rules->bound);
    put_in_order(rules);
    BALE_TRY(bind_globals(rules));
    return analyze_rules(rules);
}

void bale_rules_free(bale_rules *rules)
{
    free(rules->bound);
    free(rules->signatures);
    free(rules->order);
    free(rules->filters);
    free(rules->globals);
    if (!rules->shares_program)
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

int64_t bale_next_level(const bale_rules *rules, uint32_t signature, int64_t level)
{
    const bale_range *by_kind = rules->signatures[signature].rules;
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
    if (!rules->failure_is_final)
        return level - 1;
    if (level <= depths[BALE_HOMOMORPHISM])
        return 0;
    if (!depths[BALE_DECOMPOSITION])
        return depths[BALE_HOMOMORPHISM];
    const int64_t decompositions_left = (level - depths[BALE_HOMOMORPHISM]) % (1 + depths[BALE_DECOMPOSITION]);
    return level - BALE_MAX(decompositions_left, 1);
}

int64_t bale_level_of_retry(const bale_rules *rules, uint32_t signature, int64_t level)
{
    const bale_signature_facts *facts = &rules->signatures[signature];
    const int64_t drawing_level = rules->system.depths[BALE_HOMOMORPHISM];
    const bool has_both_kinds =
        bale_count_of(facts->rules[BALE_PRODUCTION]) && bale_count_of(facts->rules[BALE_DECOMPOSITION]);
    if (facts->failure_is_final && level <= drawing_level)
        return 0;
    return bale_next_level(rules, signature,
                           facts->failure_is_final && !has_both_kinds ? drawing_level
                                                                      : bale_level_after_failure(rules, level));
}
