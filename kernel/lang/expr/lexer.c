#include "lang/expr/lexer.h"

#include "base/memory.h"
#include "base/text.h"
#include "lang/excerpt.h"

#include <math.h>
#include <string.h>

/* Text pasted from a document has it. */
#define NO_BREAK_SPACE "\xC2\xA0"

static const char *skip_blanks(const char *text, bool in_parentheses)
{
    for (;;) {
        if (*text == '#')
            text += strcspn(text, "\n");
        else if (bale_starts_with(text, NO_BREAK_SPACE))
            text += strlen(NO_BREAK_SPACE);
        else if (bale_is_one_of(*text, BALE_BLANKS) || (*text == '\n' && in_parentheses))
            text++;
        else
            return text;
    }
}

static bale_status read_number(const bale_source *source, bale_token *token)
{
    const char *start = source->text + token->at.offset;
    char *end = NULL;
    token->kind = BALE_TOKEN_NUMBER;
    token->number = bale_strtod(start, &end);
    const size_t length = (size_t)(end - start);
    token->at.length = (uint32_t)(length + strspn(end, BALE_LETTERS BALE_DIGITS "."));
    if (token->at.length > length || strspn(start, BALE_DIGITS ".eE+-") < length)
        return bale_source_fail(source, token->at, "'%.*s' is not a number", BALE_SPAN_TEXT(source, token->at));
    if (isinf(token->number))
        return bale_source_fail(source, token->at, "this number is too large");
    return BALE_OK;
}

static bale_status read_sign(const bale_source *source, bale_token *token)
{
    static const char *const signs[] = {"<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "<", ">", "=", "+", "-",
                                        "*",  "/",  "^",  "(",  ")",  "[",  "]",  "{",  "}", ",", ";", "."};
    const char *text = source->text + token->at.offset;
    token->kind = BALE_TOKEN_SIGN;
    token->at.length = (uint32_t)bale_utf8_length(text);
    if (bale_starts_with(text, BALE_MINUS_SIGN)) {
        token->sign = "-";
        return BALE_OK;
    }
    for (size_t i = 0; i < BALE_COUNT_OF(signs); i++) {
        if (bale_starts_with(text, signs[i])) {
            token->sign = signs[i];
            token->at.length = (uint32_t)strlen(signs[i]);
            return BALE_OK;
        }
    }
    if (token->at.length == 0 || (unsigned char)*text < ' ')
        return bale_source_fail(source, token->at, "unexpected byte 0x%02X", (unsigned char)*text);
    const char *hint = "";
    if (bale_is_one_of(*text, "&|!"))
        hint = "; write and, or, not";
    else if (*text == '%')
        hint = "; write mod(a, b)";
    else if (*text == '?')
        hint = "; write select(condition, a, b)";
    return bale_source_fail(source, token->at, "unexpected character '%.*s'%s", BALE_SPAN_TEXT(source, token->at),
                            hint);
}

static bale_status read_token(const bale_source *source, bale_token *token)
{
    const char *text = source->text + token->at.offset;
    if (*text == '\0') {
        token->kind = BALE_TOKEN_END;
    } else if (*text == '\n') {
        token->kind = BALE_TOKEN_NEWLINE;
        token->at.length = 1;
    } else if (*text == '"') {
        token->kind = BALE_TOKEN_TEXT;
        token->at.length = 2 + (uint32_t)strcspn(text + 1, "\"\n");
        if (text[token->at.length - 1] != '"')
            return bale_source_fail(source, ((bale_span){token->at.offset, 1}), "this quote is never closed");
    } else if (bale_is_one_of(*text, BALE_LETTERS)) {
        token->kind = BALE_TOKEN_NAME;
        token->at.length = (uint32_t)strspn(text, BALE_LETTERS BALE_DIGITS);
    } else if (bale_is_one_of(text[*text == '.'], BALE_DIGITS)) {
        return read_number(source, token);
    } else {
        return read_sign(source, token);
    }
    return BALE_OK;
}

bale_status bale_tokenize(const bale_source *source, bale_token **tokens)
{
    *tokens = NULL;
    const char *text = source->text;
    long open_parentheses = 0;
    for (size_t count = 0;;) {
        text = skip_blanks(text, open_parentheses > 0);
        BALE_APPEND(*tokens, count, ((bale_token){.at.offset = (uint32_t)(text - source->text), .sign = ""}));
        bale_token *token = &(*tokens)[count - 1];
        BALE_TRY(read_token(source, token));
        if (token->kind == BALE_TOKEN_END)
            return BALE_OK;
        open_parentheses += bale_is_one_of(*token->sign, "([") - bale_is_one_of(*token->sign, ")]");
        text += token->at.length;
    }
}

bool bale_spells(const bale_source *source, bale_span at, const char *word)
{
    return bale_same_word(source->text + at.offset, at.length, word);
}
