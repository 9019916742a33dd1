/* wall SHAPE ACTION [BLOCK], and the same for an obstacle. */
#include "model/parser.h"

#include "base/memory.h"

static const char *const actions[BALE_ACTION_COUNT] = {"bounce", "stop", "wrap", "pass"};

bale_status bale_parse_wall(bale_parser *parser, bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    bale_wall_rule rule = {.keeps_in = bale_spells(parser->source, statement->at, "wall"),
                           .statement = (uint32_t)(statement - syntax->statements)};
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

    bale_wall_rule *walls = bale_grow(syntax->walls, syntax->wall_count, sizeof *walls);
    if (!walls)
        return bale_out_of_memory();
    syntax->walls = walls;
    statement->symbol = syntax->wall_count++;
    walls[statement->symbol] = rule;
    return BALE_OK;
}
