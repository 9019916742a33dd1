/* The statements that hold expressions which vary: rules, the axiom, and the blocks that set globals. */
#include "lang/lsystem/reader.h"

#include "base/memory.h"

static void forget_names(bale_scanner *s) { s->formal_count = s->variable_count = 0; }

static bale_status read_pattern(bale_scanner *s, bale_rule *rule)
{
    BALE_TRY(bale_scan_modules(s, BALE_IN_PATTERN, &rule->predecessor));
    if (bale_scanner_accept(s, "<")) {
        rule->left = rule->predecessor;
        BALE_TRY(bale_scan_modules(s, BALE_IN_PATTERN, &rule->predecessor));
    }
    if (bale_scanner_accept(s, ">"))
        BALE_TRY(bale_scan_modules(s, BALE_IN_RIGHT_CONTEXT, &rule->right));
    if (bale_count_of(rule->predecessor) == 0)
        return bale_source_fail(s->source, rule->at, "this rule has no symbol to rewrite");
    /* Other programs take a weight there, which would pass for symbols that are never made. */
    const bale_module *last = &s->grammar->modules[rule->predecessor.end - 1];
    const bool ends_in_digit = bale_is_one_of(*s->grammar->letters[last->letter].name, BALE_DIGITS);
    for (const bale_module *module = s->grammar->modules + rule->predecessor.first + 1; module < last; module++)
        if (ends_in_digit && *s->grammar->letters[module->letter].name == '.')
            return bale_source_fail(s->source, module->at,
                                    "a weight goes at the end of its rule, as in  F --> FF : 0.33");
    return BALE_OK;
}

static bale_status read_any_block(bale_scanner *s)
{
    return bale_scanner_peek(s) == '{' ? bale_scan_block(s) : BALE_OK;
}

static bale_status read_condition(bale_scanner *s, bale_rule *rule)
{
    BALE_TRY(read_any_block(s));
    if (!strchr("{", bale_scanner_peek(s)) && !bale_scanner_accept(s, "*"))
        BALE_TRY(bale_scan_condition(s, &rule->condition));
    return read_any_block(s);
}

bale_status bale_read_rule(bale_reader *r, const char *arrow)
{
    bale_scanner *s = &r->scanner;
    const char *end = s->end;
    bale_rule rule = {.kind = r->section,
                      .at = bale_scanner_span(s, s->at, s->at),
                      .nodes.first = s->grammar->node_count,
                      .site = bale_scanner_take_sites(s)};
    s->end = arrow;
    BALE_TRY(read_pattern(s, &rule));
    if (bale_scanner_accept(s, ":"))
        BALE_TRY(read_condition(s, &rule));
    if (bale_scanner_peek(s))
        return bale_scanner_fail(s, s->at, s->at, "expected '-->'");
    s->at = bale_after_arrow(arrow);
    s->end = end;
    BALE_TRY(bale_scan_modules(s, BALE_IN_SUCCESSOR, &rule.successor));
    if (bale_scanner_accept(s, ":"))
        BALE_TRY(bale_scan_expression(s, &rule.weight));
    BALE_TRY(bale_scanner_expect_end(s));
    rule.nodes.end = s->grammar->node_count;
    forget_names(s);
    return bale_grammar_add_rule(s->grammar, rule);
}

bale_status bale_read_axiom(bale_reader *r)
{
    bale_scanner *s = &r->scanner;
    bale_rule *axiom = &s->grammar->axiom;
    if (r->has_axiom)
        return bale_scanner_refuse(s, r->key, "there is already an axiom; sub-L-systems are not supported");
    r->has_axiom = true;
    axiom->at = bale_scanner_span(s, r->key.text, bale_excerpt_end(r->key));
    axiom->nodes.first = s->grammar->node_count;
    BALE_TRY(bale_scan_modules(s, BALE_IN_SUCCESSOR, &axiom->successor));
    axiom->nodes.end = s->grammar->node_count;
    return bale_scanner_expect_end(s);
}

bale_status bale_read_global_block(bale_reader *r, bale_block_kind kind)
{
    bale_scanner *s = &r->scanner;
    bale_grammar *grammar = s->grammar;
    if (r->has_block[kind])
        return bale_scanner_refuse(s, r->key, "there is already a '%.*s' block", BALE_EXCERPT_TEXT(r->key));
    r->has_block[kind] = true;
    if (bale_scanner_peek(s) != '{')
        return bale_scanner_expect(s, "{");
    bale_global_block block = {.nodes.first = grammar->node_count, .assignments.first = grammar->assignment_count};
    s->assigns_globals = true;
    BALE_TRY(bale_scan_block(s));
    s->assigns_globals = false;
    for (uint32_t i = 0; i < s->variable_count; i++)
        BALE_APPEND(grammar->assignments, grammar->assignment_count,
                    ((bale_assignment){bale_find_global(s, s->variables[i].name), s->variables[i].node}));
    block.nodes.end = grammar->node_count;
    block.assignments.end = grammar->assignment_count;
    grammar->blocks[kind] = block;
    forget_names(s);
    bale_scanner_accept(s, ";");
    return bale_scanner_accept(s, "//") ? BALE_OK : bale_scanner_expect_end(s);
}
