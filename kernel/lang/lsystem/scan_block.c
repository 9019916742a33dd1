/* The statements of a { } block. None is kept: an assignment names a node, and an `if` selects between those of its
 * two paths. */
#include "lang/lsystem/scanner.h"

#include "base/memory.h"

#include <stdlib.h>

static bale_status scan_statement(bale_scanner *s);

const char *bale_block_end(const char *open)
{
    size_t depth = 0;
    for (const char *at = open; *at; at = bale_starts_with(at, "//") ? bale_line_end(at) : at + 1) {
        depth = depth + (*at == '{') - (*at == '}');
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

static bool accept_assignment(bale_scanner *s)
{
    return bale_scanner_peek(s) == '=' && s->at[1] != '=' && bale_scanner_accept(s, "=");
}

bale_status bale_scan_for_globals(bale_scanner *s)
{
    s->in_block = true;
    for (int parentheses = 0; bale_scanner_peek(s);) {
        const bale_excerpt name = bale_name_at(s->at);
        parentheses += (*s->at == '(') - (*s->at == ')');
        s->at += BALE_MAX(name.length, 1);
        if (name.length > 0 && parentheses == 0 && accept_assignment(s))
            BALE_TRY(bale_declare_global(s, name));
    }
    s->in_block = false;
    return BALE_OK;
}

static bale_status assign(bale_scanner *s, bale_excerpt name, uint32_t node)
{
    const uint32_t variable = bale_find_variable(s, name);
    if (s->assigns_globals)
        BALE_TRY(bale_declare_global(s, name));
    else if (bale_find_formal(s, name) == s->formal_count && bale_find_global(s, name) < s->grammar->global_count)
        return bale_scanner_refuse(s, name, "'%.*s' is a global, and a rule that assigns to one is not supported",
                                   BALE_EXCERPT_TEXT(name));
    if (variable == BALE_MAX_VARIABLES)
        return bale_scanner_refuse(s, name, "a rule may have at most %d variables", BALE_MAX_VARIABLES);
    s->variables[variable] = (bale_variable){name, node};
    s->variable_count += variable == s->variable_count;
    return BALE_OK;
}

static bale_status refuse_statement(bale_scanner *s, bale_excerpt name)
{
    if (bale_scanner_accept(s, "(")) {
        BALE_TRY(bale_scan_call(s, name));
        return bale_scanner_refuse(s, name, "this value is not used; a statement is an assignment or an 'if'");
    }
    const char next = bale_scanner_peek(s);
    if (next == '[')
        return bale_refuse_array(s, name);
    if (bale_is_one_of(next, "+-*/") && (s->at[1] == '=' || s->at[1] == next))
        return bale_scanner_fail(s, s->at, s->at + 2, "there is no '%.2s'; write the whole, as in a = a + 1", s->at);
    return bale_scanner_fail(s, s->at, s->at, "expected '=' and a value");
}

static bale_status scan_assignment(bale_scanner *s, bale_excerpt name)
{
    static const char *const refused[] = {"while", "do", "for", "array", "external"};
    s->at += name.length;
    const bool assigns = accept_assignment(s);
    if (!assigns && bale_excerpt_is_among(name, refused, BALE_COUNT_OF(refused)))
        return bale_scanner_refuse(s, name, "'%.*s' is not supported", BALE_EXCERPT_TEXT(name));
    if (!assigns)
        return refuse_statement(s, name);
    s->in_assignment = true;
    BALE_TRY(bale_scan_expression(s, &(bale_expression){0}));
    s->in_assignment = false;
    BALE_TRY(assign(s, name, bale_scanner_last_node(s)));
    return bale_scanner_peek(s) == '}' ? BALE_OK : bale_scanner_expect(s, ";");
}

/* On a path that has not assigned it, a name keeps the meaning that it has outside the block, or else is 0. */
static bale_status settle(bale_scanner *s, bale_variable *variable, uint32_t *node)
{
    if (*node != BALE_UNASSIGNED)
        return BALE_OK;
    variable->node = BALE_UNASSIGNED;
    bale_node outer;
    if (!bale_resolve_name(s, variable->name, &outer))
        outer = (bale_node){.word = BALE_WORD_LITERAL, .at = outer.at};
    *node = s->grammar->node_count;
    return bale_grammar_add_node(s->grammar, outer);
}

/* `other` holds each variable's node on the path that is not being read. */
static bale_status scan_paths(bale_scanner *s, bale_expression condition, uint32_t *other)
{
    for (uint32_t i = 0; i < BALE_MAX_VARIABLES; i++)
        other[i] = i < s->variable_count ? s->variables[i].node : BALE_UNASSIGNED;
    BALE_TRY(scan_statement(s));
    for (uint32_t i = 0; i < s->variable_count; i++) {
        const uint32_t before = other[i];
        other[i] = s->variables[i].node;
        s->variables[i].node = before;
    }
    if (bale_scanner_accept(s, "else"))
        BALE_TRY(scan_statement(s));
    for (uint32_t i = 0; i < s->variable_count; i++) {
        bale_variable *variable = &s->variables[i];
        if (other[i] == variable->node)
            continue;
        bale_node choice = {
            .word = BALE_WORD_SELECT, .at = condition.at, .arguments = {condition.end - 1, other[i], variable->node}};
        BALE_TRY(settle(s, variable, &choice.arguments[1]));
        BALE_TRY(settle(s, variable, &choice.arguments[2]));
        BALE_TRY(bale_grammar_add_node(s->grammar, choice));
        variable->node = bale_scanner_last_node(s);
    }
    return BALE_OK;
}

static bale_status scan_if(bale_scanner *s)
{
    if (!bale_scanner_is_logo(s) && bale_scanner_peek(s) != '(')
        return bale_scanner_expect(s, "(");
    bale_expression condition;
    BALE_TRY(bale_scan_condition(s, &condition));
    uint32_t *other = malloc(BALE_MAX_VARIABLES * sizeof *other);
    const bale_status status = other ? scan_paths(s, condition, other) : bale_out_of_memory();
    free(other);
    return status;
}

static bale_status scan_braces(bale_scanner *s)
{
    const char *open = s->at++;
    while (!bale_scanner_accept(s, "}"))
        BALE_TRY(bale_scanner_peek(s) ? scan_statement(s)
                                      : bale_scanner_fail(s, open, open, "this '{' is never closed"));
    return BALE_OK;
}

static bale_status scan_statement(bale_scanner *s)
{
    BALE_TRY(bale_scanner_descend(s));
    const bale_excerpt name = bale_scanner_peek_name(s);
    if (bale_scanner_peek(s) == '{')
        BALE_TRY(scan_braces(s));
    else if (bale_scanner_accept(s, "if"))
        BALE_TRY(scan_if(s));
    else if (bale_excerpt_is(name, "else"))
        return bale_scanner_refuse(s, name, "this 'else' follows no 'if'");
    else if (name.length > 0)
        BALE_TRY(scan_assignment(s, name));
    else if (!bale_scanner_accept(s, ";"))
        return bale_scanner_fail(s, s->at, s->at, "expected a statement, such as  x = 1;");
    s->nesting--;
    return BALE_OK;
}

bale_status bale_scan_block(bale_scanner *s)
{
    s->in_block = true;
    BALE_TRY(scan_braces(s));
    s->in_block = false;
    return BALE_OK;
}
