/* Finds what a wall's block can do. */
#include "lang/swarm/checker.h"

/* It marks the nodes, for the calls that take them as arguments. */
static bool reads_frame(const bale_syntax *syntax, bale_expression expression)
{
    bool any = false;
    for (uint32_t i = expression.first; i < expression.end; i++) {
        bale_node *node = &syntax->nodes[i];
        node->from_frame = node->word == BALE_WORD_HEADING || node->word == BALE_WORD_LEFT ||
                           node->word == BALE_WORD_UP ||
                           (node->word == BALE_WORD_NAME && syntax->symbols[node->symbol].from_frame);
        for (size_t k = 0; k < bale_word_arity(node->word); k++)
            node->from_frame |= syntax->nodes[node->arguments[k]].from_frame;
        any |= node->from_frame;
    }
    return any;
}

static bool steers(const bale_statement *statement)
{
    return statement->kind == BALE_DO_BOUNCE || statement->kind == BALE_DO_REDIRECT ||
           (bale_statement_turns(statement->kind) && statement->kind != BALE_DO_ROLL);
}

static bool steers_by_heading(const bale_syntax *syntax, const bale_statement *statement)
{
    const bale_statement_kind kind = statement->kind;
    if (kind == BALE_DO_IF) {
        const bool by_frame = reads_frame(syntax, statement->arguments[0]);
        for (const bale_statement *inner = statement + 1; by_frame && inner < &syntax->statements[statement->end];
             inner++)
            if (steers(inner))
                return true;
        return false;
    }
    if (kind == BALE_DO_FACE || kind == BALE_DO_REDIRECT || (kind == BALE_DO_AIM && !statement->signature[1]))
        return reads_frame(syntax, statement->arguments[0]);
    return steers(statement) && kind != BALE_DO_BOUNCE;
}

static bool assigns(const bale_statement *statement)
{
    return statement->kind == BALE_DO_LET || statement->kind == BALE_DO_ASSIGN ||
           (statement->kind == BALE_DO_RETURN && *statement->signature);
}

void bale_describe_block(const bale_syntax *syntax, bale_wall_rule *wall)
{
    bale_statement *first = &syntax->statements[wall->block_statement + 1];
    const bale_statement *end = &syntax->statements[syntax->statements[wall->block_statement].end];
    for (bale_statement *statement = first; statement < end; statement++) {
        wall->turns |= bale_statement_turns(statement->kind) || statement->kind == BALE_DO_REDIRECT;
        wall->stops |= statement->kind == BALE_DO_STOP;
        wall->bounces |= statement->kind == BALE_DO_BOUNCE;
        wall->draws |= bale_expression_uses(syntax, statement->arguments[0], bale_word_draws) ||
                       bale_expression_uses(syntax, statement->arguments[1], bale_word_draws);
        statement->by_heading = steers_by_heading(syntax, statement);
        const bool from_frame = reads_frame(syntax, statement->arguments[0]);
        if (assigns(statement))
            syntax->symbols[statement->symbol].from_frame |= from_frame;
    }
    for (const bale_statement *statement = first; statement < end; statement++)
        if (assigns(statement))
            syntax->symbols[statement->symbol].from_frame = false;
}
