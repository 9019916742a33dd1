/* Text to tokens. */
#ifndef BALE_LANG_EXPR_LEXER_H
#define BALE_LANG_EXPR_LEXER_H

#include "base/source.h"

#include <stdbool.h>

typedef enum {
    BALE_TOKEN_END, /* of the text */
    BALE_TOKEN_NEWLINE,
    BALE_TOKEN_NUMBER,
    BALE_TOKEN_NAME,
    BALE_TOKEN_TEXT, /* with its quotes */
    BALE_TOKEN_SIGN  /* an operator or punctuation */
} bale_token_kind;

typedef struct {
    bale_token_kind kind;
    bale_span at;
    const char *sign; /* in ASCII */
    double number;
} bale_token;

/* Comments, and line ends inside parentheses or brackets, give no token. The last token is BALE_TOKEN_END.
 * The caller frees *tokens, even on failure. */
bale_status bale_tokenize(const bale_source *source, bale_token **tokens);

/* Whether a span spells a word, in any case. */
bool bale_spells(const bale_source *source, bale_span at, const char *word);

#endif
