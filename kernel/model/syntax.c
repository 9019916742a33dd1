#include "model/syntax.h"

#include "model/checker.h"
#include "model/parser.h"

#include <stdlib.h>
#include <string.h>

const char *const bale_setting_names[BALE_SETTING_COUNT] = {"turtles", "steps", "every", "timestep", "seed"};

bale_status bale_syntax_parse(bale_syntax *syntax)
{
    bale_token *tokens = NULL;
    bale_status status = bale_tokenize(&syntax->source, &tokens);
    if (status == BALE_OK)
        status = bale_parse_swarm(&(bale_parser){.syntax = syntax, .source = &syntax->source, .token = tokens});
    free(tokens);
    return status == BALE_OK ? bale_check_swarm(syntax) : status;
}

void bale_syntax_free(bale_syntax *syntax)
{
    for (uint32_t i = 0; i < syntax->symbol_count; i++)
        free(syntax->symbols[i].name);
    for (uint32_t i = 0; i < syntax->table_count; i++) {
        free(syntax->tables[i].name);
        free(syntax->tables[i].path);
        free(syntax->tables[i].points.rows);
    }
    free(syntax->tables);
    free(syntax->symbols);
    free(syntax->statements);
    free(syntax->nodes);
    bale_source_free(&syntax->source);
}

const bale_node *bale_syntax_find_use(const bale_syntax *syntax, bale_word word)
{
    for (uint32_t i = 0; i < syntax->node_count; i++)
        if (syntax->nodes[i].word == word)
            return &syntax->nodes[i];
    return NULL;
}

const bale_symbol *bale_syntax_find_symbol(const bale_syntax *syntax, bale_statement_kind kind, const char *name)
{
    for (uint32_t i = 0; i < syntax->symbol_count; i++)
        if (syntax->symbols[i].kind == kind && strcmp(syntax->symbols[i].name, name) == 0)
            return &syntax->symbols[i];
    return NULL;
}

void bale_syntax_offer_symbols(const bale_syntax *syntax, bale_statement_kind kind, bale_spelling *spelling)
{
    for (uint32_t i = 0; i < syntax->symbol_count; i++)
        if (syntax->symbols[i].kind == kind)
            bale_spelling_offer(spelling, syntax->symbols[i].name);
}
