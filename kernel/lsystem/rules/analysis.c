/* What can be told from the rules alone, which decides how a fractal may be drawn. */
#include "lsystem/rules/rules.h"

#include "base/memory.h"

#include <stdlib.h>

static bool uses(const bale_grammar *grammar, bale_meaning meaning)
{
    for (uint32_t number = 0; number <= grammar->rule_count; number++) {
        const bale_range successor = bale_rule_numbered(grammar, number)->successor;
        for (uint32_t i = successor.first; i < successor.end; i++)
            if (grammar->letters[grammar->modules[i].letter].meaning == meaning)
                return true;
    }
    return false;
}

static void study_forms(bale_rules *rules)
{
    const bale_system *system = &rules->system;
    const bale_grammar *grammar = system->grammar;
    const bool has_polygons = uses(grammar, BALE_OPEN_POLYGON);
    rules->has_cut = uses(grammar, BALE_CUT);
    rules->has_brackets = uses(grammar, BALE_PUSH) || uses(grammar, BALE_POP);
    rules->bends = bale_has_tropism(system) && (system->elasticity != 0 || uses(grammar, BALE_SET_ELASTICITY));
    rules->is_absolute = rules->bends || uses(grammar, BALE_LEVEL);
    rules->only_draws = true;
    for (uint32_t form = 0; form < grammar->form_count; form++) {
        bale_form_facts *facts = &rules->forms[form];
        facts->deed = bale_deed_of(system, form, has_polygons);
        facts->arity = grammar->forms[form].arity;
        facts->is_ignored = grammar->letters[grammar->forms[form].letter].is_ignored;
        for (bale_rule_kind kind = 0; kind < BALE_RULE_KINDS; kind++)
            facts->is_rewritten |= bale_count_of(facts->rules[kind]) > 0;
        rules->most_arity = BALE_MAX(rules->most_arity, facts->is_rewritten ? facts->arity : 0);
        rules->changes_width |= bale_changes(&facts->deed, BALE_MARK_SET_WIDTH);
        rules->changes_color |= bale_changes(&facts->deed, BALE_MARK_SET_COLOR);
        rules->only_draws &= facts->deed.verb < BALE_VERB_FORWARD || facts->deed.mark == BALE_MARK_DRAW;
    }
}

static bool pairs_up(const bale_rules *rules, bale_range modules, bale_meaning opener)
{
    const bale_grammar *grammar = rules->system.grammar;
    int64_t open = 0;
    for (uint32_t i = modules.first; i < modules.end && open >= 0; i++) {
        const uint32_t form = grammar->modules[i].form;
        const int change = (bale_meaning_of(grammar, form) == opener) - (bale_meaning_of(grammar, form) == opener + 1);
        if (change && rules->forms[form].is_rewritten)
            return false;
        open += change;
    }
    return open == 0;
}

/* `by_chance` is by node. */
static void study_rule(bale_rules *rules, const bale_rule *rule, bool *by_chance)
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
    rules->has_parameters |= !bale_is_sure(rule);
    rules->fails_for_good &= !(rule->condition.end && by_chance[rule->condition.end - 1]) &&
                             !(rule->weight.end && by_chance[rule->weight.end - 1]);
    rules->has_context |= bale_count_of(rule->left) || bale_count_of(rule->right);
    rules->has_long_predecessors |= bale_count_of(rule->predecessor) > 1;
    rules->is_paired &=
        pairs_up(rules, rule->successor, BALE_PUSH) && pairs_up(rules, rule->successor, BALE_OPEN_POLYGON);
    rules->longest = BALE_MAX(rules->longest, bale_count_of(rule->successor));
    rules->most_arguments = BALE_MAX(rules->most_arguments, bale_count_of(bale_arguments_of(grammar, rule->successor)));
}

/* The module of a context that is nearest to the predecessor, if a search for it finds whichever module counts. */
static uint16_t nearest_form(const bale_rules *rules, bale_range context, uint32_t nearest)
{
    if (!bale_count_of(context))
        return BALE_ANY_FORM;
    const uint32_t form = rules->system.grammar->modules[nearest].form;
    const bale_verb verb = rules->forms[form].deed.verb;
    return rules->forms[form].is_ignored || verb == BALE_VERB_PUSH || verb == BALE_VERB_POP ? BALE_ANY_FORM
                                                                                            : (uint16_t)form;
}

static bale_rule_glance glance_at(const bale_rules *rules, uint32_t number)
{
    const bale_rule *rule = &rules->system.grammar->rules[number];
    const bool is_short = bale_count_of(rule->predecessor) == 1;
    const uint16_t left = nearest_form(rules, rule->left, rule->left.end - 1);
    const uint16_t right = is_short ? nearest_form(rules, rule->right, rule->right.first) : BALE_ANY_FORM;
    return (bale_rule_glance){(uint16_t)number, left, right, bale_is_sure(rule),
                              is_short && bale_count_of(rule->left) == (left != BALE_ANY_FORM) &&
                                  bale_count_of(rule->right) == (right != BALE_ANY_FORM)};
}

/* A bound on how many modules a form can become, from those of its successors' forms. */
static uint32_t size_of(const bale_rules *rules, uint32_t form, const uint32_t *sizes)
{
    const bale_grammar *grammar = rules->system.grammar;
    uint32_t largest = 1;
    for (bale_rule_kind kind = 0; kind < BALE_RULE_KINDS; kind++) {
        const bale_range range = rules->forms[form].rules[kind];
        const bale_rule *rule = bale_count_of(range) ? &grammar->rules[rules->order[range.first]] : NULL;
        uint32_t size = rule && !bale_is_sure(rule) ? BALE_LARGEST_RIGID + 1 : 0;
        for (uint32_t i = rule ? rule->successor.first : 0; rule && i < rule->successor.end; i++)
            size = BALE_MIN(size + sizes[grammar->modules[i].form], BALE_LARGEST_RIGID + 1);
        largest = BALE_MAX(largest, size);
    }
    return largest;
}

static void find_rigid_forms(const bale_rules *rules, uint32_t *sizes)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t form = 0; form < rules->system.grammar->form_count; form++) {
            const uint32_t size = size_of(rules, form, sizes);
            grew |= size > sizes[form];
            sizes[form] = size;
            rules->forms[form].rigid_size = size <= BALE_LARGEST_RIGID ? size : 0;
        }
    }
}

/* From the end back. `outer` is room to note, for each enclosing branch, whether anything is drawn after it. */
static bool grows_at_tips(const bale_rules *rules, const bale_rule *rule, bool *outer)
{
    bool draws_later = false;
    for (uint32_t i = rule->successor.end; i-- > rule->successor.first;) {
        const bale_form_facts *facts = &rules->forms[rules->system.grammar->modules[i].form];
        if (!facts->rigid_size && (draws_later || !facts->grows_at_tips))
            return false;
        if (facts->deed.verb == BALE_VERB_POP) {
            *outer++ = draws_later;
            draws_later = false;
        } else if (facts->deed.verb == BALE_VERB_PUSH) {
            draws_later |= *--outer;
        } else {
            draws_later |= facts->is_rewritten || facts->deed.verb >= BALE_VERB_FORWARD;
        }
    }
    return true;
}

static void find_tip_growers(bale_rules *rules, bool *room)
{
    const bale_grammar *grammar = rules->system.grammar;
    for (uint32_t form = 0; form < grammar->form_count; form++)
        rules->forms[form].grows_at_tips = true;
    rules->grows_at_tips = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (const bale_rule *rule = grammar->rules; rule < grammar->rules + grammar->rule_count; rule++) {
            bale_form_facts *facts = &rules->forms[grammar->modules[rule->predecessor.first].form];
            if (facts->grows_at_tips && !facts->rigid_size && !grows_at_tips(rules, rule, room)) {
                facts->grows_at_tips = rules->grows_at_tips = false;
                changed = true;
            }
        }
    }
}

bale_status bale_study_rules(bale_rules *rules)
{
    const bale_grammar *grammar = rules->system.grammar;
    bool *flags = calloc((size_t)grammar->node_count + grammar->module_count + 1, sizeof *flags);
    uint32_t *sizes = calloc(grammar->form_count + 1, sizeof *sizes);
    const bale_status status = flags && sizes ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK) {
        study_forms(rules);
        rules->is_paired = true;
        rules->fails_for_good = !rules->changes_globals;
        for (uint32_t number = 0; number <= grammar->rule_count; number++)
            study_rule(rules, bale_rule_numbered(grammar, number), flags);
        for (uint32_t i = 0; i < grammar->rule_count; i++)
            rules->glances[i] = glance_at(rules, rules->order[i]);
    }
    if (status == BALE_OK && rules->is_paired) {
        find_rigid_forms(rules, sizes);
        find_tip_growers(rules, flags);
    }
    free(flags);
    free(sizes);
    return status;
}
