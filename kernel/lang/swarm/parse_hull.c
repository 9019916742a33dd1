/* The argument of hull(...), which is a list of any length or a file. It becomes a chain of nodes. */
#include "lang/swarm/parser.h"

#include "base/memory.h"
#include "base/paths.h"

#include <stdlib.h>
#include <string.h>

static bale_status read_table(bale_parser *parser, bale_span quoted)
{
    bale_syntax *syntax = parser->syntax;
    BALE_APPEND(syntax->tables, syntax->table_count, (bale_model_table){0});
    bale_model_table *table = &syntax->tables[syntax->table_count - 1];
    table->name = strndup(parser->source->text + quoted.offset + 1, quoted.length - 2);
    if (!table->name)
        return bale_out_of_memory();
    const char *model = parser->source->name;
    const int folder_length = *table->name == '/' ? 0 : (int)(bale_name_of(model) - model);
    table->path = bale_format("%.*s%s", folder_length, model, table->name);
    const bale_status status = table->path ? bale_read_points(table->path, &table->points) : bale_out_of_memory();
    return status == BALE_EFILE ? bale_source_fail(parser->source, quoted, "%s", bale_message()) : status;
}

bale_status bale_parse_vertices(bale_parser *parser)
{
    const bale_token *first = parser->token;
    if (first->kind == BALE_TOKEN_TEXT) {
        parser->token++;
        BALE_TRY(read_table(parser, first->at));
        return bale_parser_add(
            parser,
            (bale_node){.word = BALE_WORD_VERTEX_FILE, .at = first->at, .site = parser->syntax->table_count - 1});
    }
    if (bale_token_is(parser, first, ")"))
        return bale_source_fail(parser->source, first->at,
                                "a hull needs at least one vertex, or a file's name in quotes");
    uint32_t list = 0;
    for (bale_word word = BALE_WORD_FIRST_VERTEX; word == BALE_WORD_FIRST_VERTEX || bale_parser_accept(parser, ",");
         word = BALE_WORD_NEXT_VERTEX) {
        bale_expression vertex;
        BALE_TRY(bale_parse_expression(parser, &vertex));
        BALE_TRY(
            bale_parser_add(parser, (bale_node){.word = word, .at = vertex.at, .arguments = {vertex.end - 1, list}}));
        list = vertex.end;
    }
    return BALE_OK;
}
