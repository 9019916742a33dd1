/* wall SHAPE ACTION [BLOCK], and the same for an obstacle. */
#include "lang/swarm/parser.h"

#include "base/memory.h"

static const char *const actions[BALE_ACTION_COUNT] = {"bounce", "stop", "wrap", "pass"};

bale_status bale_parse_wall(bale_parser *parser, bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    bale_wall_rule rule = {.keeps_in = bale_spells(parser->source, statement->at, "wall"),
                           .statement = (uint32_t)(statement - syntax->statements),
                           .number = syntax->wall_count + 1};
    BALE_TRY(bale_parse_expression(parser, &statement->arguments[0]));
    while (rule.action < BALE_ACTION_COUNT && !bale_parser_accept(parser, actions[rule.action]))
        rule.action++;
    if (rule.action == BALE_ACTION_COUNT)
        return bale_parser_expected(parser, "what happens at a hit: bounce, stop, wrap or pass");
    const bale_token *next = parser->token;
    while (next->kind == BALE_TOKEN_NEWLINE)
        next++;
    rule.has_block = bale_token_is(parser, next, "{");
    if (rule.action == BALE_PASS)
        rule.side = syntax->side_count++;
    syntax->var_slots = syntax->side_count;
    statement->symbol = syntax->wall_count;
    BALE_APPEND(syntax->walls, syntax->wall_count, rule);
    return BALE_OK;
}
