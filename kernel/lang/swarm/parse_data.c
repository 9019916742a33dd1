/* Parses tables and grids, and reads the files that a model names. */
#include "lang/swarm/parser.h"

#include "base/memory.h"
#include "base/paths.h"

#include <stdlib.h>
#include <string.h>

static bale_status add_input(bale_syntax *syntax, bale_data_kind kind)
{
    BALE_APPEND(syntax->inputs, syntax->input_count, (bale_model_input){.kind = kind});
    return BALE_OK;
}

/* The caller frees *text. */
static bale_status parse_quoted(bale_parser *parser, const char *what, char **text)
{
    if (parser->token->kind != BALE_TOKEN_TEXT)
        return bale_expected(parser, what);
    const bale_span quoted = parser->token++->at;
    *text = strndup(parser->source->text + quoted.offset + 1, quoted.length - 2);
    return *text ? BALE_OK : bale_out_of_memory();
}

/* From the caller's data of that name, or else from the file, whose path is relative to the model. */
static bale_status load(const bale_parser *parser, bale_model_input *input, bale_span at)
{
    const bale_model_data *given = NULL;
    for (size_t i = 0; i < parser->data_count; i++)
        given = strcmp(parser->data[i].name, input->name) == 0 ? &parser->data[i] : given;
    input->path = given ? NULL : bale_path_named_in(parser->source->name, input->name, strlen(input->name));
    const bale_status status = given || input->path ? bale_model_input_load(input, given) : bale_out_of_memory();
    return status == BALE_EFILE || status == BALE_EARGUMENT ? bale_source_fail(parser->source, at, "%s", bale_message())
                                                            : status;
}

bale_status bale_parse_file(bale_parser *parser, bale_data_kind kind, uint32_t *input)
{
    bale_syntax *syntax = parser->syntax;
    const bale_span at = parser->token->at;
    BALE_TRY(add_input(syntax, kind));
    bale_model_input *added = &syntax->inputs[syntax->input_count - 1];
    BALE_TRY(parse_quoted(parser, "a file's name in quotes", &added->name));
    for (*input = 0; *input + 1 < syntax->input_count; ++*input) {
        const bale_model_input *earlier = &syntax->inputs[*input];
        /* A hull's file is listed at each use, which the identities of older runs rely on. */
        if (kind != BALE_DATA_POINTS && earlier->kind == kind && earlier->name &&
            strcmp(earlier->name, added->name) == 0) {
            bale_model_input_free(added);
            syntax->input_count--;
            return BALE_OK;
        }
    }
    return load(parser, added, at);
}

/* "file", "u"[, "v"[, "w"]] [nearest] */
static bale_status parse_grid(bale_parser *parser, uint32_t *number)
{
    const bale_span at = parser->token->at;
    *number = parser->syntax->input_count;
    BALE_TRY(add_input(parser->syntax, BALE_DATA_GRID));
    bale_model_input *input = &parser->syntax->inputs[*number];
    BALE_TRY(parse_quoted(parser, "a file's name in quotes", &input->name));
    for (size_t k = 0; k < BALE_COUNT_OF(input->variables) && bale_accept(parser, ","); k++) {
        bale_skip_newlines(parser);
        BALE_TRY(parse_quoted(parser, "a variable's name in quotes", &input->variables[k]));
    }
    input->is_nearest = bale_accept(parser, "nearest");
    return load(parser, input, at);
}

/* [a, b, c], or a list of such rows. Returns how many entries it has in *count. */
static bale_status parse_list(bale_parser *parser, uint32_t number, bool is_row, size_t *count)
{
    const bale_token *open = parser->token++;
    const bool has_rows = !is_row && bale_token_is(parser, parser->token, "[");
    BALE_TRY(bale_descend(parser, &parser->open_parentheses));
    *count = 0;
    do {
        const bale_token *first = parser->token;
        size_t width = 1;
        bale_expression entry;
        if (has_rows && !bale_token_is(parser, first, "["))
            return bale_expected(parser, "a row in [ ]");
        BALE_TRY(has_rows ? parse_list(parser, number, true, &width) : bale_parse_expression(parser, &entry));
        bale_model_input *input = &parser->syntax->inputs[number];
        if (!has_rows)
            BALE_APPEND(input->entries, input->entry_count, entry.end - 1);
        if (!is_row && *count > 0 && width != input->table.columns)
            return bale_source_fail(parser->source, first->at, "this row has %zu numbers, but the first has %zu", width,
                                    input->table.columns);
        input->table.columns = is_row ? input->table.columns : width;
        ++*count;
    } while (bale_accept(parser, ",") && !bale_token_is(parser, parser->token, "]"));
    return bale_close_bracket(parser, open);
}

static bale_status parse_table(bale_parser *parser, uint32_t *number)
{
    if (parser->token->kind == BALE_TOKEN_TEXT)
        return bale_parse_file(parser, BALE_DATA_TABLE, number);
    if (!bale_token_is(parser, parser->token, "["))
        return bale_expected(parser, "a list such as [1, 2, 3], or a file's name in quotes");
    *number = parser->syntax->input_count;
    size_t rows = 0;
    BALE_TRY(add_input(parser->syntax, BALE_DATA_TABLE));
    BALE_TRY(parse_list(parser, *number, false, &rows));
    parser->syntax->inputs[*number].table.rows = rows;
    return BALE_OK;
}

bale_status bale_parse_data(bale_parser *parser, bale_statement *statement)
{
    const bool is_grid = bale_spells(parser->source, statement->at, "grid");
    BALE_TRY(bale_parse_name(parser, &statement->at));
    BALE_TRY(bale_expect_equals(parser));
    bale_node node = {is_grid ? BALE_WORD_GRID : BALE_WORD_TABLE, .at = statement->at};
    const uint32_t first = parser->syntax->node_count;
    BALE_TRY((is_grid ? parse_grid : parse_table)(parser, &node.symbol));
    statement->signature = "*";
    statement->arguments[0] = (bale_expression){first, parser->syntax->node_count + 1, statement->at};
    return bale_add_node(parser, node);
}
