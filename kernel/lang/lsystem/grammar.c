/* A grammar's arrays, as the readers fill them. */
#include "lang/lsystem/grammar.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bale_status bale_grammar_add_module(bale_grammar *grammar, const char *name, bale_meaning meaning, bale_span at)
{
    enum { MOST_LETTERS = 1000 };
    uint32_t letter = 0;
    while (letter < grammar->letter_count && strcmp(grammar->letters[letter].name, name) != 0)
        letter++;
    if (letter == MOST_LETTERS)
        return bale_source_fail(&grammar->source, at, "a model may have at most %d different symbols", MOST_LETTERS);
    if (letter == grammar->letter_count) {
        bale_letter added = {.meaning = meaning};
        snprintf(added.name, sizeof added.name, "%s", name);
        BALE_APPEND(grammar->letters, grammar->letter_count, added);
    }
    const bale_range none = {grammar->argument_count, grammar->argument_count};
    BALE_APPEND(grammar->modules, grammar->module_count,
                ((bale_module){.letter = letter, .at = at, .arguments = none}));
    return BALE_OK;
}

bale_status bale_grammar_add_argument(bale_grammar *grammar, bale_expression argument)
{
    BALE_APPEND(grammar->arguments, grammar->argument_count, argument);
    grammar->modules[grammar->module_count - 1].arguments.end++;
    return BALE_OK;
}

bale_status bale_grammar_add_node(bale_grammar *grammar, bale_node node)
{
    enum { MOST_NODES = 1 << 22 };
    if (grammar->node_count == MOST_NODES)
        return bale_fail(BALE_EMODEL, "%s:1:1: error: a model may have at most %d numbers, names and operators",
                         grammar->source.name, MOST_NODES);
    node.is_random = bale_word_draws(node.word);
    node.is_rounded = node.word == BALE_WORD_NAME && node.site != BALE_NAME_OF_DEFINE;
    for (size_t i = 0; i < bale_word_arity(node.word); i++) {
        bale_node *argument = &grammar->nodes[node.arguments[i]];
        node.is_random |= argument->is_random;
        node.is_rounded |= argument->is_rounded;
        argument->is_compared |= bale_word_compares(node.word);
    }
    node.varies = node.is_random || node.is_rounded;
    node.pi_power = bale_pi_power(&node, grammar->nodes);
    node.type = 'n';
    node.width = BALE_NUMBER;
    BALE_APPEND(grammar->nodes, grammar->node_count, node);
    return BALE_OK;
}

bale_status bale_grammar_add_rule(bale_grammar *grammar, bale_rule rule)
{
    if (grammar->rule_count == BALE_MAX_RULES)
        return bale_source_fail(&grammar->source, rule.at, "a model may have at most %d rules", BALE_MAX_RULES);
    BALE_APPEND(grammar->rules, grammar->rule_count, rule);
    return BALE_OK;
}

/* `known` holds one more than the number of each signature that has been met. */
static bale_status number_signatures(bale_grammar *grammar, uint32_t (*known)[BALE_MAX_PARAMETERS + 1])
{
    for (uint32_t i = 0; i < grammar->module_count; i++) {
        bale_module *module = &grammar->modules[i];
        const bale_signature form = {module->letter, bale_count_of(module->arguments)};
        if (!known[form.letter][form.arity]) {
            BALE_APPEND(grammar->signatures, grammar->signature_count, form);
            known[form.letter][form.arity] = grammar->signature_count;
        }
        module->form = known[form.letter][form.arity] - 1;
    }
    return BALE_OK;
}

bale_status bale_grammar_find_signatures(bale_grammar *grammar)
{
    uint32_t(*known)[BALE_MAX_PARAMETERS + 1] = calloc(grammar->letter_count + 1, sizeof *known);
    const bale_status status = known ? number_signatures(grammar, known) : bale_out_of_memory();
    free(known);
    return status;
}

void bale_grammar_free(bale_grammar *grammar)
{
    if (!grammar)
        return;
    for (uint32_t i = 0; i < grammar->define_count; i++)
        free(grammar->defines[i].name);
    free(grammar->defines);
    free(grammar->assignments);
    free(grammar->rules);
    free(grammar->nodes);
    free(grammar->arguments);
    free(grammar->modules);
    free(grammar->signatures);
    free(grammar->letters);
    free(grammar->entry);
    bale_source_free(&grammar->view);
    bale_source_free(&grammar->source);
    free(grammar);
}

const char *bale_grammar_warning(const bale_grammar *grammar, size_t index)
{
    return grammar && index < grammar->source.warning_count ? grammar->source.warnings[index] : NULL;
}

void bale_warn_of_default_angle(const bale_grammar *grammar, bale_warner warner)
{
    if (grammar->bare_turn.length == 0)
        return;
    bale_source_describe(&grammar->source, grammar->bare_turn, "warning",
                         "nothing sets the angle, so this turns by 45 degrees; add a line such as  angle: 90");
    bale_pass_on(warner);
}
