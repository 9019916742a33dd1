/* What can only be judged once the whole of a cpfg or logo model has been read. */
#include "lang/lsystem/scanner.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    bool is_made;                      /* by the axiom, or by a rule for a signature that is */
    bool is_rewritten, is_matched;     /* by a rule's predecessor; by any part of a pattern */
    bool is_taken[BALE_RULE_KINDS];    /* by an earlier rule that always applies */
    bool has_weights[BALE_RULE_KINDS]; /* among the rules before that one */
} signature_use;

/* The axiom is the first. */
static bale_range successor_at(const bale_grammar *grammar, uint32_t index)
{
    return index == 0 ? grammar->axiom.successor : grammar->rules[index - 1].successor;
}

/* Its predecessor, between its contexts. */
static bale_range pattern_of(const bale_rule *rule)
{
    return (bale_range){rule->predecessor.first - bale_count_of(rule->left), rule->successor.first};
}

static void find_uses(bale_grammar *grammar, signature_use *uses)
{
    enum { MOST_PASSES = 64 }; /* after which every rule counts, so that a long chain of them takes no time */
    for (int pass = 0, grew = true; grew; pass++) {
        grew = false;
        for (uint32_t k = 0; k <= grammar->rule_count; k++) {
            if (k && pass < MOST_PASSES &&
                !uses[grammar->modules[grammar->rules[k - 1].predecessor.first].signature].is_made)
                continue;
            for (uint32_t i = successor_at(grammar, k).first; i < successor_at(grammar, k).end; i++) {
                grew |= !uses[grammar->modules[i].signature].is_made;
                uses[grammar->modules[i].signature].is_made = true;
            }
        }
    }
    for (uint32_t k = 0; k < grammar->rule_count; k++) {
        const bale_rule *rule = &grammar->rules[k];
        for (uint32_t i = pattern_of(rule).first; i < pattern_of(rule).end; i++)
            uses[grammar->modules[i].signature].is_matched = true;
        for (uint32_t i = rule->predecessor.first; i < rule->predecessor.end; i++) {
            bale_letter *letter = &grammar->letters[grammar->modules[i].letter];
            uses[grammar->modules[i].signature].is_rewritten = true;
            /* A word of the swarm's that has a rule is the user's own. */
            if (letter->meaning == BALE_UNSUPPORTED && bale_is_one_of(*letter->name, BALE_LETTERS))
                letter->meaning = BALE_INERT;
        }
    }
}

static bale_status check_elasticity(const bale_grammar *grammar, const bale_module *module)
{
    const bale_source *source = &grammar->source;
    const bale_letter *letter = &grammar->letters[module->letter];
    const uint32_t count = bale_count_of(module->arguments);
    const bool sets = strcmp(letter->name, "@Ts") == 0;
    if (sets && count != 1 && count != 2)
        return bale_source_fail(source, module->at, "'@Ts' takes an elasticity, as in @Ts(0.2) or @Ts(1, 0.2)");
    if (!grammar->tropism_count && !(sets && grammar->keys[BALE_KEY_TROPISM_X].source))
        return bale_source_fail(source, module->at, "'%s' needs a tropism, such as  tropism: 0, -1, 0", letter->name);
    if (count <= sets)
        return BALE_OK;
    const bale_expression first = grammar->arguments[module->arguments.first];
    const uint32_t most = BALE_MAX(grammar->tropism_count, 1);
    bool is_known = grammar->tropism_count && grammar->nodes[first.end - 1].word != BALE_WORD_LITERAL;
    for (uint32_t number = 1; number <= most; number++)
        is_known |= bale_is_literal(grammar, first, number);
    return is_known ? BALE_OK
                    : bale_source_fail(source, first.at, "this must be the number of a tropism, from 1 to %u", most);
}

static bale_status check_arity(const bale_grammar *grammar, const bale_module *module)
{
    const bale_letter *letter = &grammar->letters[module->letter];
    const uint32_t count = bale_count_of(module->arguments);
    if (bale_is_query(letter->meaning) && (count < 1 || count > 3))
        return bale_source_fail(&grammar->source, module->at, "a query needs parameters to fill, as in %s(0, 0, 0)",
                                letter->name);
    if ((letter->meaning == BALE_JUMP || letter->meaning == BALE_ORIENT) && count < 2)
        return bale_source_fail(&grammar->source, module->at, "'%s' takes a vector, as in %s(0, 1, 0)", letter->name,
                                letter->name);
    return BALE_OK;
}

static bale_status check_successor(const bale_grammar *grammar, const signature_use *uses, bale_range successor)
{
    for (uint32_t i = successor.first; i < successor.end; i++) {
        const bale_module *module = &grammar->modules[i];
        const bale_letter *letter = &grammar->letters[module->letter];
        if (letter->meaning == BALE_UNSUPPORTED && !uses[module->signature].is_rewritten)
            return bale_source_fail(&grammar->source, module->at, "'%s' would change the drawing, and is not supported",
                                    letter->name);
        if (bale_starts_with(letter->name, "@T") && bale_is_one_of(letter->name[2], "sid"))
            BALE_TRY(check_elasticity(grammar, module));
        BALE_TRY(uses[module->signature].is_rewritten && !bale_is_query(letter->meaning)
                     ? BALE_OK
                     : check_arity(grammar, module));
    }
    return BALE_OK;
}

/* Warns of the first module of the pattern that is never made, or only with another number of parameters. */
static bale_status warn_of_pattern(bale_grammar *grammar, const signature_use *uses, const bale_signature **made,
                                   const bale_rule *rule)
{
    for (uint32_t i = pattern_of(rule).first; i < pattern_of(rule).end; i++) {
        const bale_module *module = &grammar->modules[i];
        if (uses[module->signature].is_made)
            continue;
        const uint32_t count = bale_count_of(module->arguments);
        char text[200];
        const char *name = grammar->letters[module->letter].name;
        if (made[module->letter])
            snprintf(text, sizeof text, "this rule can never match: '%s' has %u parameter%s here, but is made with %u",
                     name, count, count == 1 ? "" : "s", made[module->letter]->arity);
        else
            snprintf(text, sizeof text, "this rule can never match, since nothing makes '%s'", name);
        return bale_source_warn(&grammar->source, module->at, text);
    }
    return BALE_OK;
}

/* A rule with a weight is still reached through an earlier one that has a weight. */
static bale_status warn_if_shadowed(bale_grammar *grammar, signature_use *uses, const bale_rule *rule)
{
    signature_use *use = &uses[grammar->modules[rule->predecessor.first].signature];
    const bool has_weight = rule->weight.end > rule->weight.first;
    if (use->is_taken[rule->kind])
        return has_weight && use->has_weights[rule->kind]
                   ? BALE_OK
                   : bale_source_warn(&grammar->source, rule->at,
                                      "this rule is never used, since an earlier one takes its symbol");
    use->has_weights[rule->kind] |= has_weight;
    use->is_taken[rule->kind] = !has_weight && rule->condition.end == rule->condition.first &&
                                bale_count_of(rule->left) + bale_count_of(rule->right) == 0 &&
                                bale_count_of(rule->predecessor) == 1;
    return BALE_OK;
}

static bool is_of_tube(const bale_letter *letter)
{
    return letter->meaning == BALE_DECORATION &&
           (bale_starts_with(letter->name, "@G") || bale_is_one_of(*letter->name, "{}"));
}

/* Why a decoration is skipped, as a number for each reason. */
static size_t reason_to_skip(const bale_letter *letter)
{
    return is_of_tube(letter) ? 0 : *letter->name == '~' ? 1 : bale_is_one_of(*letter->name, "#!") ? 2 : 3;
}

static bale_status warn_of_decorations(bale_grammar *grammar, const bale_signature **made)
{
    static const char *const reasons[] = {"bale draws the F and G of a generalised cylinder as round tubes, and skips",
                                          "no line such as  surface: l leaf.s 2  declares these, so bale skips",
                                          "widths in pixels are no lengths, so bale skips",
                                          "bale does not draw these, and skips"};
    for (size_t reason = 0; reason < BALE_COUNT_OF(reasons); reason++) {
        char text[200];
        snprintf(text, sizeof text, "%s", reasons[reason]);
        uint32_t first = grammar->letter_count;
        for (uint32_t i = 0; i < grammar->letter_count; i++) {
            const bale_letter *letter = &grammar->letters[i];
            if (!made[i] || letter->meaning != BALE_DECORATION || reason_to_skip(letter) != reason)
                continue;
            snprintf(text + strlen(text), sizeof text - strlen(text), " %s", letter->name);
            first = BALE_MIN(first, i);
        }
        uint32_t module = 0;
        while (module < grammar->module_count && grammar->modules[module].letter != first)
            module++;
        if (module < grammar->module_count)
            BALE_TRY(bale_source_warn(&grammar->source, grammar->modules[module].at, text));
    }
    return BALE_OK;
}

static bool is_angle_in_radians(const bale_grammar *grammar, bale_expression angle)
{
    return angle.end > angle.first && grammar->nodes[angle.end - 1].pi_power > 0;
}

static bale_status warn_of_angles(bale_grammar *grammar, const signature_use *uses, bale_range successor)
{
    const bool has_angle = grammar->keys[BALE_KEY_ANGLE].source || grammar->keys[BALE_KEY_ANGLE_FACTOR].source;
    for (uint32_t i = successor.first; i < successor.end; i++) {
        const bale_module *module = &grammar->modules[i];
        const bale_meaning meaning = grammar->letters[module->letter].meaning;
        if (meaning < BALE_TURN_LEFT || meaning > BALE_ROLL_RIGHT)
            continue;
        if (bale_count_of(module->arguments) > 0 &&
            is_angle_in_radians(grammar, grammar->arguments[module->arguments.first]))
            return bale_source_warn(&grammar->source, module->at, BALE_ANGLE_IN_RADIANS);
        if (bale_count_of(module->arguments) == 0 && !has_angle && !uses[module->signature].is_rewritten &&
            !grammar->bare_turn.length)
            grammar->bare_turn = module->at;
    }
    return BALE_OK;
}

static bool is_letter(const bale_letter *letter)
{
    return bale_lower(*letter->name) >= 'a' && bale_lower(*letter->name) <= 'z' && !letter->name[1];
}

/* Symbols that no rule has a use for, and that were probably meant to do something. */
static bale_status warn_of_strays(bale_grammar *grammar, signature_use *uses, bale_range successor)
{
    size_t idle = 0; /* scores the unused letters in a row: 3 for a small one, 2 for a capital */
    for (uint32_t i = successor.first; i < successor.end; i++) {
        const bale_module *module = &grammar->modules[i];
        const bale_letter *letter = &grammar->letters[module->letter];
        signature_use *use = &uses[module->signature];
        if (bale_is_one_of(*letter->name, "\"<>") && !use->is_matched) {
            char text[200];
            snprintf(text, sizeof text,
                     "'%s' scales the step in some programs, but does nothing here; give F a length, as in F(0.5)",
                     letter->name);
            use->is_matched = true; /* once is enough */
            BALE_TRY(bale_source_warn(&grammar->source, module->at, text));
        }
        const bool is_idle = letter->meaning == BALE_INERT && !use->is_matched;
        if (is_idle && *letter->name == '=')
            return bale_source_warn(
                &grammar->source, module->at,
                "this '=' is a symbol that does nothing; another rule or a setting needs a line of its own");
        if (!is_letter(letter) || (i > successor.first && module[-1].at.offset + 1 != module->at.offset))
            idle = 0;
        idle += is_letter(letter) && is_idle ? 2 + (size_t)(*letter->name >= 'a') : 0;
        if (idle >= 6)
            return bale_source_warn(
                &grammar->source, module->at,
                "each letter of this word is a symbol, and F, f, G and g among them move the turtle; "
                "use one letter, or  dialect: logo,  or put a comment on a line of its own");
    }
    return BALE_OK;
}

/* How cpfg would take a module, if not as bale does; or NULL. */
static const char *meaning_in_cpfg(const bale_grammar *grammar, const bale_module *module)
{
    const bale_letter *letter = &grammar->letters[module->letter];
    const uint32_t count = bale_count_of(module->arguments);
    if (*letter->name == '_' && !letter->name[1] && letter->meaning == BALE_INERT)
        return "in cpfg this sets the elasticity of 'tropism direction', which is not this model's tropism";
    if (strcmp(letter->name, "@Ts") == 0 && count == 1)
        return "bale sets the elasticity to this, whereas cpfg would set it to 0";
    if (*letter->name == '\'')
        return "bale changes the colour here, whereas cpfg does nothing";
    const bale_expression first = count ? grammar->arguments[module->arguments.first] : (bale_expression){0};
    const bool is_color = letter->meaning == BALE_NEXT_COLOR || letter->meaning == BALE_PREVIOUS_COLOR;
    if (is_color && first.end == first.first + 1 && grammar->nodes[first.first].word == BALE_WORD_LITERAL &&
        grammar->nodes[first.first].literal > UINT8_MAX)
        return "bale keeps this colour, whereas cpfg takes 256 from it";
    return NULL;
}

static bale_status warn_of_differences(bale_grammar *grammar, bale_range successor)
{
    for (uint32_t i = successor.first; grammar->is_labelled && i < successor.end; i++) {
        const char *text = meaning_in_cpfg(grammar, &grammar->modules[i]);
        if (text)
            return bale_source_warn(&grammar->source, grammar->modules[i].at, text);
    }
    return BALE_OK;
}

/* `made` gets, for each letter, the first of its signatures that is made, or NULL. */
static bale_status check_all(bale_grammar *grammar, signature_use *uses, const bale_signature **made)
{
    find_uses(grammar, uses);
    for (uint32_t signature = grammar->signature_count; signature-- > 0;)
        if (uses[signature].is_made)
            made[grammar->signatures[signature].letter] = &grammar->signatures[signature];
    for (uint32_t k = 0; k <= grammar->rule_count; k++)
        BALE_TRY(check_successor(grammar, uses, successor_at(grammar, k)));
    for (uint32_t k = 0; k < grammar->rule_count; k++) {
        BALE_TRY(warn_of_pattern(grammar, uses, made, &grammar->rules[k]));
        BALE_TRY(warn_if_shadowed(grammar, uses, &grammar->rules[k]));
    }
    for (uint32_t k = 0; k <= grammar->rule_count; k++) {
        BALE_TRY(warn_of_angles(grammar, uses, successor_at(grammar, k)));
        BALE_TRY(warn_of_differences(grammar, successor_at(grammar, k)));
        BALE_TRY(warn_of_strays(grammar, uses, successor_at(grammar, k)));
    }
    const bale_keyed_value *angle = &grammar->keys[BALE_KEY_ANGLE];
    if (angle->source == &grammar->source && is_angle_in_radians(grammar, angle->value))
        BALE_TRY(bale_source_warn(&grammar->source, angle->value.at, BALE_ANGLE_IN_RADIANS));
    return warn_of_decorations(grammar, made);
}

bale_status bale_grammar_check(bale_grammar *grammar)
{
    signature_use *uses = calloc(grammar->signature_count + 1, sizeof *uses);
    const bale_signature **made = (const bale_signature **)calloc(grammar->letter_count + 1, sizeof(bale_signature *));
    const bale_status status = uses && made ? check_all(grammar, uses, made) : bale_out_of_memory();
    free((void *)made);
    free(uses);
    return status;
}
