#include "lang/swarm/checker.h"

bale_status bale_check_wall(bale_checker *checker, const bale_wall_rule *wall)
{
    bale_syntax *syntax = checker->syntax;
    const bale_expression shape = syntax->statements[wall->statement].arguments[0];
    BALE_TRY(bale_check_expression(checker, shape));
    const char type = bale_result_of(syntax, shape)->type;
    if (type == 'n' || type == 'v')
        return bale_source_fail(checker->source, shape.at, "this is %s, but " BALE_WHAT_SHAPES_ARE,
                                bale_type_name(type));
    if (wall->action == BALE_WRAP && (type != 'b' || !wall->keeps_in))
        return bale_source_fail(checker->source, shape.at, "only a wall that is a box can wrap, and this is %s",
                                wall->keeps_in ? bale_type_name(type) : "an obstacle");
    syntax->stops |= wall->action == BALE_STOP;
    syntax->wraps |= wall->action == BALE_WRAP;
    syntax->may_stray |= syntax->wraps && syntax->wall_count > 1;
    return BALE_OK;
}

static bool reads_frame(const bale_syntax *syntax, bale_expression expression)
{
    for (uint32_t i = expression.first; i < expression.end; i++) {
        const bale_node *node = &syntax->nodes[i];
        if (node->word == BALE_WORD_HEADING || node->word == BALE_WORD_LEFT || node->word == BALE_WORD_UP ||
            (node->word == BALE_WORD_NAME && syntax->symbols[node->symbol].from_frame))
            return true;
    }
    return false;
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
    return statement->kind == BALE_DO_LET || statement->kind == BALE_DO_ASSIGN;
}

void bale_describe_block(const bale_syntax *syntax, bale_wall_rule *wall)
{
    bale_statement *first = &syntax->statements[wall->statement + 1];
    const bale_statement *end = &syntax->statements[syntax->statements[wall->statement].end];
    for (bale_statement *statement = first; statement < end; statement++) {
        wall->turns |= bale_statement_turns(statement->kind) || statement->kind == BALE_DO_REDIRECT;
        wall->stops |= statement->kind == BALE_DO_STOP;
        wall->bounces |= statement->kind == BALE_DO_BOUNCE;
        wall->draws |= bale_expression_uses(syntax, statement->arguments[0], bale_word_draws) ||
                       bale_expression_uses(syntax, statement->arguments[1], bale_word_draws);
        statement->by_heading = steers_by_heading(syntax, statement);
        if (assigns(statement))
            syntax->symbols[statement->symbol].from_frame |= reads_frame(syntax, statement->arguments[0]);
    }
    for (const bale_statement *statement = first; statement < end; statement++)
        if (assigns(statement))
            syntax->symbols[statement->symbol].from_frame = false;
}
